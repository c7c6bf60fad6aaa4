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

/// An address within the objects of a managed heap, as `nursery+0x40`.
pub(crate) fn heap_place(address: Addr, run: &Run<'_>) -> Option<String> {
    let mut generations = run.walker.code_map().generations();
    let home = generations.find(|it| it.range.get().contains(&address))?;
    Some(format!("{}+{:#x}", printable(&home.name), address.since(home.range.get().start)))
}

/// The address of a card's or a deck's mark, by the part of the heap that it stands for.
pub(crate) fn card_place(address: Addr, run: &Run<'_>) -> Option<String> {
    run.walker.code_map().generations().find_map(|generation| {
        let (tables, range) = (generation.cards.as_ref()?, generation.range.get());
        let card = u64::from(tables.card_size);
        let deck = card * u64::from(tables.deck_cards);
        [("card", &tables.cards, card), ("deck", &tables.decks, deck)].into_iter().find_map(
            |(name, table, size)| {
                let offset = address.0.checked_sub(table.get().0)?.checked_mul(size)?;
                let is_within = offset < range.end.0.saturating_sub(range.start.0);
                is_within
                    .then(|| format!("the {name} of {}+{offset:#x}", printable(&generation.name)))
            },
        )
    })
}

/// Where the source of a method may be, and what was compiled from it.
pub(crate) struct SourceSearch {
    /// The file's name, after its package's folders.
    pub name: String,
    pub paths: Vec<PathBuf>,
    pub class_file: PathBuf,
    package: String,
}

impl SourceSearch {
    /// For the method with this title, whose class names `file` as its source.
    pub fn new(title: &str, file: &str, run: &Run<'_>) -> SourceSearch {
        let mut parts = title.rsplitn(3, '.').skip(1);
        let (class, package) = (parts.next().unwrap_or(""), parts.next().unwrap_or(""));
        let folder: PathBuf = package.split('.').collect();
        let named = Path::new(&run.program().name);
        let main = run.program().class_path().map_or("", |it| it.main_class());
        let is_class = named.extension().is_some_and(|it| it.eq_ignore_ascii_case("class"));
        let up = if is_class { main.matches('/').count() } else { 0 };
        let root = (0..up).fold(named.with_file_name(""), |root, _| root.join(".."));
        let roots = [root.as_path()].into_iter().chain(SOURCE_ROOTS.map(Path::new));
        let in_package = roots.map(|root| root.join(&folder).join(file));
        SourceSearch {
            name: folder.join(file).to_string_lossy().replace('\\', "/"),
            paths: [named.with_file_name(file)].into_iter().chain(in_package).collect(),
            class_file: root.join(&folder).join(format!("{class}.class")),
            package: package.to_owned(),
        }
    }

    /// Whether a file declares the package, and so is not another's of the same name.
    pub fn is_met_by(&self, source: &[u8]) -> bool {
        let text = String::from_utf8_lossy(source);
        let mut rest = text.trim_start_matches('\u{feff}').trim_start();
        while let Some((_, after)) = (rest.strip_prefix("/*").and_then(|it| it.split_once("*/")))
            .or_else(|| rest.strip_prefix("//")?.split_once(['\n', '\r']))
        {
            rest = after.trim_start();
        }
        let declared = rest.strip_prefix("package").and_then(|it| it.split_once(';'));
        declared.map_or(String::new(), |(name, _)| name.split_whitespace().collect())
            == self.package
    }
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
