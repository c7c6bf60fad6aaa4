//! Names from a guest stay text, and stay short.

use sparcwalk_isa::Addr;
use sparcwalk_walker::{Symbol, SymbolKind, SymbolTable, demangled, printable};

#[test]
fn marks_that_reorder_or_hide_are_spelled_out() {
    assert_eq!(printable("é\u{200f}\u{202e}\u{feff}\x1b\n"), r"é\u{200f}\u{202e}\u{feff}\u{1b}\n");
}

#[test]
fn a_name_that_demangles_exponentially_stays_mangled() {
    // Each parameter is a `P` of two of the parameter before it.
    let doubled = |times: usize| {
        let parameters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ".chars().take(times);
        parameters.fold("_Z1f1PIiiE".to_owned(), |name, n| format!("{name}S_IS{n}_S{n}_E"))
    };
    assert_eq!(demangled(&doubled(1)), "f(P<int, int>, P<P<int, int>, P<int, int> >)");
    assert_eq!(demangled(&doubled(36)), doubled(36));
}

#[test]
fn a_source_name_finds_its_overloads_and_no_longer_name() {
    let symbol = |(name, address): (&str, u64)| Symbol {
        name: name.into(),
        address: Addr(address),
        size: 0,
        kind: SymbolKind::Data,
        global: true,
    };
    let symbols = [("_Z1fi", 4), ("_Z1fd", 8), ("_Z2fgi", 12), ("_ZN1f1xE", 16)].map(symbol);
    let table = SymbolTable::new(symbols.into(), &[], &[]);
    assert_eq!(table.addresses_of("f"), Ok(vec![Addr(4), Addr(8)]));
    assert_eq!(table.addresses_of("f(double)"), Ok(vec![Addr(8)]));
    assert_eq!(table.addresses_of("f::x"), Ok(vec![Addr(16)]));
}
