//! What a code map may not hold, and what it keeps.

use serde_json::{Value, json};
use sparcwalk_isa::Abi;
use sparcwalk_walker::{
    Rules, SymbolTable,
    code_map::{CodeMap, CodeMapFile, Setting},
};

fn load(field: &str, entries: Value) -> Result<CodeMap, String> {
    let text = json!({ "format": 1, field: entries }).to_string();
    let file = CodeMapFile::parse(&text).map_err(|error| error.to_string())?;
    let (mut map, symbols) = (CodeMap::default(), &SymbolTable::default());
    let setting = Setting { symbols, abi: Abi::Bits32, rules: Rules::default() };
    map.add(file, setting).map_err(|error| error.to_string())?;
    Ok(map)
}

fn range(start: usize) -> Value {
    json!({ "start": start.to_string(), "end": (start + 1).to_string() })
}

fn generation(start: usize) -> Value {
    json!({ "name": "old", "range": range(start), "top": "0" })
}

#[test]
fn a_refusal_names_the_limit() {
    let scopes = (0..130).fold(json!(null), |caller, _| json!({ "caller": caller }));
    for (field, entries, cause) in [
        ("heap", (0..4097).map(range).collect(), "4097 ranges are over the limit of 4096"),
        ("generations", (0..257).map(generation).collect(), "over the limit of 256"),
        ("blobs", json!([{ "safepoints": [{ "state": scopes }] }]), "limit of 127 levels"),
    ] {
        let refusal = load(field, entries).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let refusal = CodeMapFile::parse(&" ".repeat((64 << 20) + 1)).unwrap_err();
    assert_eq!(refusal.cause, "larger than the limit of 67108864 bytes");
}

#[test]
fn a_generation_does_not_replace_another() {
    let refusal = load("generations", json!([generation(8), generation(8)])).unwrap_err();
    assert_eq!(refusal, "generation `old`: another generation has this start");
}

#[test]
fn a_map_of_nothing_but_generations_is_not_empty() {
    let map = load("generations", json!([generation(8)])).unwrap();
    assert_eq!(map.to_file(|_| true).unwrap().generations.len(), 1);
}

#[test]
fn lines_may_come_in_any_order() {
    let lines = json!([{ "bci": 9, "line": 30 }, { "bci": 2, "line": 10 }]);
    let map = load("methods", json!([{ "name": "m", "address": "8", "lines": lines }])).unwrap();
    assert_eq!([1, 8, 9].map(|bci| map.method("m").unwrap().line(bci)), [None, Some(10), Some(30)]);
}
