//! What turns one JSON value into another. `page/moments.js` applies it.
//!
//! `[value]` replaces, `[]` removes, `[start, count, items]` splices a list, and an object
//! patches the members or items that it names.

use serde_json::{Map, Value, json};

/// `None` if the two are equal.
pub(crate) fn between(old: &Value, new: &Value) -> Option<Value> {
    let members: Map<String, Value> = match (old, new) {
        _ if old == new => return None,
        (Value::Object(old), Value::Object(new)) => {
            let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
            keys.filter_map(|key| Some((key.clone(), member(old.get(key), new.get(key))?)))
                .collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let pairs = old.iter().zip(new).enumerate();
            pairs
                .filter_map(|(at, (old, new))| Some((at.to_string(), between(old, new)?)))
                .collect()
        }
        (Value::Array(old), Value::Array(new)) => return Some(splice(old, new)),
        _ => return Some(json!([new])),
    };
    Some(Value::Object(members))
}

/// As [`between`], for a member that may come or go.
pub(crate) fn member(old: Option<&Value>, new: Option<&Value>) -> Option<Value> {
    match (old, new) {
        (Some(old), Some(new)) => between(old, new),
        (None, Some(new)) => Some(json!([new])),
        (Some(_), None) => Some(json!([])),
        (None, None) => None,
    }
}

fn splice(old: &[Value], new: &[Value]) -> Value {
    let is_same = |(old, new): &(&Value, &Value)| old == new;
    let start = old.iter().zip(new).take_while(is_same).count();
    let (old, new) = (&old[start..], &new[start..]);
    let kept = old.iter().rev().zip(new.iter().rev()).take_while(is_same).count();
    json!([start, old.len() - kept, &new[..new.len() - kept]])
}
