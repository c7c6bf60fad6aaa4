//! The copies and parts that an optimiser makes of a function, each under a name of its own.

use rustc_hash::FxHashSet;
use sparcwalk_isa::Addr;

use super::{CodeSection, Symbol, SymbolKind, SymbolTable, discover::Listing};

/// What GCC and then LLVM put after a dot. Each may have a number after it, or a number may stand
/// alone.
const TAGS: [&str; 13] = [
    "clone",
    "cold",
    "constprop",
    "isra",
    "localalias",
    "lto_priv",
    "part",
    "__part",
    "__uniq",
    "argelim",
    "argprom",
    "llvm",
    "specialized",
];

/// A function's name, demangled or not, less what an optimiser adds: `parse` for
/// `parse.constprop.0`, and `f(int)` for `f(int) [clone .cold]`.
pub fn without_clone_suffix(mut name: &str) -> &str {
    let is_added = |word: &str| {
        TAGS.contains(&word) || !word.is_empty() && word.bytes().all(|it| it.is_ascii_digit())
    };
    loop {
        let split = match name.strip_suffix(']') {
            Some(inner) => inner.rsplit_once(" [clone ."),
            None => name.rsplit_once('.'),
        };
        match split {
            Some((rest, suffix)) if !rest.is_empty() && suffix.split('.').all(is_added) => {
                name = rest;
            }
            _ => return name,
        }
    }
}

fn has_tag(symbol: &Symbol, tag: &str) -> bool {
    symbol.name[without_clone_suffix(&symbol.name).len()..].split('.').any(|word| word == tag)
}

impl SymbolTable {
    /// Where a call of the source function `name` begins: in it, or in a clone of it.
    ///
    /// A `.part` is the rest of a call that began elsewhere. It counts only if that beginning has
    /// been inlined, and the caller does not know where: `knows_inlined` says that it does.
    pub fn entries_of(&self, name: &str, knows_inlined: bool) -> Vec<Addr> {
        let is_entry = |symbol: &&Symbol| {
            let is_lone_part = !knows_inlined && self.lone_parts.contains(&symbol.address);
            !has_tag(symbol, "cold") && (is_lone_part || !has_tag(symbol, "part"))
        };
        let clones = self.by_source_name(name).into_iter().filter(|it| it.is_clone());
        let all = self.named(name).into_iter().filter(|it| !it.is_clone()).chain(clones);
        all.filter(is_entry).map(|symbol| symbol.address).collect()
    }

    /// The `.part`s that are the only copy of their function, or that another function calls.
    pub(super) fn find_lone_parts(&self, code: &[CodeSection<'_>]) -> FxHashSet<Addr> {
        let parts = || self.symbols.iter().filter(|it| it.is_clone() && has_tag(it, "part"));
        let is_alone = |part: &&Symbol| self.exactly(without_clone_suffix(&part.name)).count() == 0;
        let mut lone: FxHashSet<Addr> = parts().filter(is_alone).map(|it| it.address).collect();
        let starts: FxHashSet<Addr> = parts().map(|part| part.address).collect();
        let source_at = |at| Some(without_clone_suffix(self.function_at(at)?.name.as_deref()?));
        if !starts.is_empty() {
            let is_from_other = |(site, target): &(Addr, Addr)| {
                starts.contains(target) && source_at(*site) != source_at(*target)
            };
            lone.extend(Listing::new(code).calls().filter(is_from_other).map(|(_, target)| target));
        }
        lone
    }
}

impl Symbol {
    /// Whether it names a copy or a part that an optimiser made of a function.
    pub fn is_clone(&self) -> bool {
        self.kind == SymbolKind::Function && without_clone_suffix(&self.name) != self.name
    }
}
