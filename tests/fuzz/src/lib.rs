//! Mutators that keep most of an input's structure, since changing bytes at random seldom gets past
//! a parser.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Deserializer, Value, json};

/// Half the time, changes one value of a series of JSON documents.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    mutate(data, size, max_size, seed, |bytes, rng| {
        let documents: Result<Value, _> =
            Deserializer::from_slice(bytes).into_iter::<Value>().collect();
        let mut documents = documents.ok()?;
        let other = pick(&mut documents, rng).clone();
        let place = pick(&mut documents, rng);
        match (rng.u8(..4), place) {
            (0, place) => *place = other,
            (1, Value::Array(items)) => items.insert(rng.usize(..=items.len()), other),
            (2, Value::Array(items)) => items.retain(|_| rng.u8(..4) > 0),
            (1, Value::Object(fields)) => fields.extend(other.as_object()?.clone()),
            (2, Value::Object(fields)) => fields.retain(|_, _| rng.u8(..4) > 0),
            (_, place) => {
                *place = rng.choice([
                    json!(null),
                    json!(""),
                    json!([]),
                    json!({}),
                    json!(0),
                    json!(-1),
                    json!(1e308),
                    json!(u64::MAX),
                    json!(true),
                    json!("é\n"),
                ])?
            }
        }
        Some(documents.as_array()?.iter().map(|document| format!("{document}\n")).collect())
    })
}

/// Half the time, puts one word or line of a text in the place of another.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    mutate(data, size, max_size, seed, |bytes, rng| {
        let ends: &[char] = if rng.bool() { &['\n'] } else { &[' ', '\n'] };
        let mut pieces: Vec<_> = str::from_utf8(bytes).ok()?.split_inclusive(ends).collect();
        let (piece, at) = (*rng.choice(&pieces)?, rng.usize(..pieces.len()));
        match rng.u8(..3) {
            0 => pieces[at] = piece,
            1 => pieces[at] = "",
            _ => pieces.insert(at, piece),
        }
        Some(pieces.concat())
    })
}

fn mutate(
    data: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    change: impl FnOnce(&[u8], &mut Rng) -> Option<String>,
) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let changed = if rng.bool() { change(&data[..size], &mut rng) } else { None };
    let Some(text) = changed.filter(|text| text.len() <= max_size) else {
        return fuzzer_mutate(data, size, max_size);
    };
    data[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

/// A value somewhere inside `value`.
fn pick<'a>(value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    fn places(value: &Value, pointer: String, found: &mut Vec<String>) {
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            places(item, format!("{pointer}/{index}"), found);
        }
        for (key, field) in value.as_object().into_iter().flatten() {
            places(
                field,
                format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")),
                found,
            );
        }
        found.push(pointer);
    }
    let mut found = Vec::new();
    places(value, String::new(), &mut found);
    value
        .pointer_mut(&found[rng.usize(..found.len())])
        .expect("the pointer was made from this value")
}
