//! Reading JSON strictly, deeply and with places.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::expr::MAX_NESTING;
use super::fault::{Fault, Path, Segment};

pub(super) const BOM: char = '\u{feff}';

/// A level of an expression takes two brackets, and a level of a sequence inside it four.
const MAX_BRACKETS: usize = 6 * MAX_NESTING + 16;

/// Deeper than this, the work moves to a stack that is known to be big enough.
const SHALLOW: usize = 64;

/// The offset of each byte of `text` that is outside strings and one of `{}[],:`.
pub(super) fn punctuation(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_string, mut escaped) = (false, false);
    text.bytes().enumerate().filter(move |&(_, byte)| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'{' | b'}' | b'[' | b']' | b',' | b':' => return !in_string,
            _ => {}
        }
        false
    })
}

/// Runs `work`, which may recurse as deep as `text` nests, or refuses a text that nests too deep.
pub(super) fn with_room_for<T: Send>(
    text: &str,
    work: impl FnOnce() -> Result<T, Fault> + Send,
) -> Result<T, Fault> {
    if depth(text)? <= SHALLOW {
        return work();
    }
    crate::support::on_deep_stack(work)
        .map_err(|error| Fault::at_byte(0, format!("no room to read so deep a pack: {error}")))?
}

fn depth(text: &str) -> Result<usize, Fault> {
    let (mut depth, mut deepest) = (0_usize, 0);
    for (offset, byte) in punctuation(text) {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_BRACKETS {
            let message = format!("nesting is deeper than the limit of {MAX_NESTING}");
            return Err(Fault::at_byte(offset, message));
        }
        deepest = deepest.max(depth);
    }
    Ok(deepest)
}

/// Parses a text whose depth is known to be safe.
pub(super) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Fault> {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    let mut reader = serde_json::Deserializer::from_str(body);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).and_then(|value| reader.end().map(|()| value)).map_err(|error| {
        let lines = body.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let lead = if error.is_data() { "" } else { "not valid JSON: " };
        let offset = text.floor_char_boundary(offset + text.len() - body.len());
        Fault::at_byte(offset, format!("{lead}{cause}"))
    })
}

/// The first line of the value at `path`, or of the last value on the way that exists.
pub(super) fn locate(text: &str, path: &Path) -> Range<usize> {
    let mut found = text.trim_start_matches(BOM).trim();
    for segment in &path.0 {
        let child = match segment {
            Segment::Key(key) => parse::<HashMap<String, &RawValue>>(found)
                .ok()
                .and_then(|members| members.get(key).copied()),
            Segment::Index(index) => {
                parse::<Vec<&RawValue>>(found).ok().and_then(|items| items.get(*index).copied())
            }
        };
        let Some(child) = child else { break };
        found = child.get();
    }
    let start = found.as_ptr().addr() - text.as_ptr().addr();
    start..start + found.lines().next().map_or(0, str::len)
}

/// A JSON value in which no object repeats a key. Parsers disagree on which of two would count, so
/// a reviewer could be shown one pack and the interpreter another.
pub(super) struct Strict(pub(super) Value);

impl<'de> Deserialize<'de> for Strict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Strict, D::Error> {
        deserializer.deserialize_any(StrictVisitor).map(Strict)
    }
}

struct StrictVisitor;

impl<'de> Visitor<'de> for StrictVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut array = Vec::new();
        while let Some(Strict(item)) = items.next_element()? {
            array.push(item);
        }
        Ok(Value::Array(array))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = members.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(de::Error::custom(format!("the key `{key}` is given twice")));
            }
            object.insert(key, members.next_value::<Strict>()?.0);
        }
        Ok(Value::Object(object))
    }
}
