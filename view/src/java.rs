//! What a page and a trace know of managed code: its names, and where its source may be.

use std::path::{Path, PathBuf};

use sparcwalk_classes::mnemonic;
use sparcwalk_dumps::ManagedStats;
use sparcwalk_isa::Addr;
use sparcwalk_session::Run;
use sparcwalk_walker::{Target, printable};

/// Where source lies by custom, under the working directory.
const SOURCE_ROOTS: [&str; 3] = [".", "src", "src/main/java"];

/// The routine that `pc` is in, and its start: a blob, or a template of our own interpreter.
pub(crate) fn routine_at(pc: Addr, run: &Run<'_>) -> Option<(String, Addr)> {
    let blob = run.walker.code_map().blob_at(pc)?;
    let templates = (0..=u8::MAX).zip(&blob.bytecode_entries).filter(|_| run.vm().is_some());
    let template = templates.filter(|(_, start)| start.get() <= pc).max_by_key(|it| it.1.get());
    Some(match template {
        Some((opcode, start)) => (mnemonic(opcode).to_owned(), start.get()),
        None => (printable(&blob.name), blob.code().start),
    })
}

/// The files that may hold the source of a method with this title and source file.
pub(crate) fn source_paths(title: &str, file: &str, run: &Run<'_>) -> Vec<PathBuf> {
    let package: PathBuf = title.rsplitn(3, '.').nth(2).unwrap_or("").split('.').collect();
    let beside = Path::new(&run.program().name).with_file_name(file);
    [beside]
        .into_iter()
        .chain(SOURCE_ROOTS.map(|root| Path::new(root).join(&package).join(file)))
        .collect()
}

/// What the runtime did in the trap that has just been answered, if it was `vm_service`'s.
pub(crate) fn tell_service(before: ManagedStats, caller: Option<Addr>, run: &Run<'_>) -> String {
    let service = caller.and_then(|pc| routine_at(pc, run));
    let mut text = service
        .map_or("called the runtime".into(), |(name, _)| format!("called the runtime for {name}"));
    let now = run.stats().managed.unwrap_or_default();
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
pub(crate) fn caller(run: &Run<'_>) -> Option<Addr> {
    let thread = run.machine.thread();
    let is_in_service = run.walker.code_map().blob_at(thread.pc()).is_none();
    thread.true_frames().nth(usize::from(is_in_service)).map(|frame| frame.pc)
}
