//! Mutates one value in JSON Lines, since most changes to a single byte get no further than the
//! JSON parser.

use fastrand::Rng;
use serde_json::{Value, json};

pub fn mutate(input: &[u8], dice: &mut Rng) -> Option<Vec<u8>> {
    let rows = serde_json::Deserializer::from_slice(input).into_iter();
    let mut rows = Value::Array(rows.collect::<Result<_, _>>().ok()?);
    let other = pick(&mut rows, dice).clone();
    let value = pick(&mut rows, dice);
    match (dice.u8(..8), &mut *value) {
        (0..4, Value::Array(items)) if !items.is_empty() => {
            let item = items.swap_remove(dice.usize(..items.len()));
            for _ in 0..dice.u8(..3) {
                items.insert(dice.usize(..=items.len()), item.clone());
            }
        }
        (0..2, Value::Object(fields)) => fields.retain(|_, _| dice.u8(..4) > 0),
        (2..4, Value::Object(fields)) => fields.extend(other.as_object()?.clone()),
        (0, Value::String(text)) => *text += other.as_str()?,
        (1, Value::String(text)) => *text = text.repeat(dice.usize(..200)),
        (2, Value::String(text)) => {
            text.insert(0, dice.choice(['\0', '\n', '\r', '"', '[', '\u{85}', '\u{feff}'])?)
        }
        (4, _) => *value = value.to_string().into(),
        (5, _) => (0..dice.choice([1, 30, 120])?).for_each(|_| *value = json!({"a": value.take()})),
        (6, _) => {
            *value = dice.choice([
                json!(null),
                json!(true),
                json!([]),
                json!(-1),
                json!(1e300),
                json!(u64::MAX),
            ])?
        }
        _ => *value = other,
    }
    Some(rows.as_array()?.iter().flat_map(|row| format!("{row}\n").into_bytes()).collect())
}

/// Picks at random either a JSON value itself or any value inside it.
fn pick<'v>(value: &'v mut Value, dice: &mut Rng) -> &'v mut Value {
    let path = match &*value {
        _ if dice.u8(..6) == 0 => None,
        Value::Array(items) => dice.choice(0..items.len()).map(Ok),
        Value::Object(fields) => dice.choice(fields.keys()).cloned().map(Err),
        _ => None,
    };
    match path {
        Some(Ok(at)) => pick(&mut value[at], dice),
        Some(Err(key)) => pick(&mut value[key], dice),
        None => value,
    }
}
