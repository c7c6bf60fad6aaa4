//! What a page and a trace know of managed code: its names, and where its source may be.

use std::path::{Path, PathBuf};

use sparcwalk_classes::mnemonic;
use sparcwalk_frames::{Addr, Target, dump::ManagedStats, printable};

use crate::Session;

/// Where source lies by custom, under the working directory.
const SOURCE_ROOTS: [&str; 3] = [".", "src", "src/main/java"];

/// The routine that `pc` is in, and its start: a blob, or a template of our own interpreter.
pub(super) fn routine_at(pc: Addr, session: &Session<'_>) -> Option<(String, Addr)> {
    let blob = session.walker.code_map().blob_at(pc)?;
    let templates = (0..=u8::MAX).zip(&blob.bytecode_entries).filter(|_| session.vm().is_some());
    let template = templates.filter(|(_, start)| start.get() <= pc).max_by_key(|it| it.1.get());
    Some(match template {
        Some((opcode, start)) => (mnemonic(opcode).to_owned(), start.get()),
        None => (printable(&blob.name), blob.code().start),
    })
}

/// The files that may hold the source of a method with this title and source file.
pub(super) fn source_paths(title: &str, file: &str, session: &Session<'_>) -> Vec<PathBuf> {
    let package: PathBuf = title.rsplitn(3, '.').nth(2).unwrap_or("").split('.').collect();
    let beside = Path::new(&session.program().name).with_file_name(file);
    [beside]
        .into_iter()
        .chain(SOURCE_ROOTS.map(|root| Path::new(root).join(&package).join(file)))
        .collect()
}

/// What the runtime did in the trap that has just been answered, if it was `vm_service`'s.
pub(super) fn tell_service(
    before: ManagedStats,
    caller: Option<Addr>,
    session: &Session<'_>,
) -> String {
    let service = caller.and_then(|pc| routine_at(pc, session));
    let mut text = service
        .map_or("called the runtime".into(), |(name, _)| format!("called the runtime for {name}"));
    let now = session.stats().managed.unwrap_or_default();
    let deeds = [
        (now.collections > before.collections, "collected garbage"),
        (now.compilations > before.compilations, "compiled a method"),
        (now.deopts > before.deopts, "laid out the interpreter frames for a deoptimized one"),
    ];
    for (_, deed) in deeds.iter().filter(|(is_done, _)| *is_done) {
        text += &format!("; it {deed}");
    }
    text
}

/// The call that the running thread's youngest frame came from.
pub(super) fn caller(session: &Session<'_>) -> Option<Addr> {
    let thread = session.machine.thread();
    let is_in_service = session.walker.code_map().blob_at(thread.pc()).is_none();
    thread.true_frames().nth(usize::from(is_in_service)).map(|frame| frame.pc)
}
