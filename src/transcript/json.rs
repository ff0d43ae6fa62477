//! JSON as people save it: parsing that mends what is harmless, and look-ups that ignore how a key
//! is spelled.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use serde_json::map::Entry;
use serde_json::{Map, Number, Value};

use super::encoding;

pub(super) type Object = Map<String, Value>;

const MAX_DEPTH: usize = 128;

/// What the APIs call a tool call's arguments.
pub(super) const ARGUMENTS: &[&str] = &["arguments", "args", "input", "tool.args", "tool_kwargs"];

/// Why a record could not be read.
pub(super) struct Fault {
    /// How many lines into the record.
    pub(super) lines: u64,
    pub(super) message: String,
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self { lines: 0, message }
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Value, Fault> {
    parse_with(bytes, |jiter| {
        let peek = jiter.peek()?;
        tree(jiter, peek, 0)
    })
}

/// Runs `read` over the whole of `bytes`; if that fails, once more on a mended copy.
pub(super) fn parse_with<T>(
    bytes: &[u8],
    read: impl Fn(&mut Jiter<'_>) -> Result<T, JiterError>,
) -> Result<T, Fault> {
    let attempt = |bytes: &[u8]| {
        // Python writes `NaN` for a missing number. No string outgrows the tape of a usual record.
        let tape = Vec::with_capacity(bytes.len().min(64 << 10));
        let mut jiter = Jiter::with_tape(bytes, tape).with_allow_inf_nan();
        read(&mut jiter).and_then(|value| jiter.finish().map(|()| value))
    };
    attempt(bytes).or_else(|_| {
        let mut mended = encoding::utf8(encoding::whole_characters(bytes))?.as_bytes().to_vec();
        crate::support::replace_lone_surrogates(&mut mended);
        attempt(&mended).map_err(|error| explain(&error, &mended))
    })
}

fn explain(error: &JiterError, bytes: &[u8]) -> Fault {
    use JsonErrorType::*;
    let (before, after) = bytes.split_at(error.index.min(bytes.len()));
    let cause = match (&error.error_type, after.trim_ascii()) {
        (JiterErrorType::JsonError(kind), rest) => match (kind, rest) {
            (EofWhileParsingList | EofWhileParsingObject, _)
            | (EofWhileParsingString | EofWhileParsingValue, _)
            | (ControlCharacterWhileParsingString, []) => {
                let lines = memchr::memchr_iter(b'\n', before.trim_ascii_end()).count() as u64;
                return Fault { lines, message: "the JSON is cut off before its end".to_owned() };
            }
            (RecursionLimitExceeded, _) => format!("nested deeper than the limit of {MAX_DEPTH}"),
            (ControlCharacterWhileParsingString, _) => {
                "a string has a raw line break or tab, or lacks its closing quote".to_owned()
            }
            (_, [b'\'', ..]) => "strings need double quotes, not single ones".to_owned(),
            (_, [0xe2, 0x80, 0x9c | 0x9d, ..]) => "strings need straight quotes".to_owned(),
            (_, [b'/' | b'#', ..]) => "JSON has no comments".to_owned(),
            _ => kind.to_string(),
        },
        (other, _) => other.to_string(),
    };
    let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let column = String::from_utf8_lossy(line).chars().count() + 1;
    Fault {
        lines: memchr::memchr_iter(b'\n', before).count() as u64,
        message: format!("invalid JSON at column {column}: {cause}"),
    }
}

/// Reads the value that `peek` starts. An integer too long for a number, such as a trace id,
/// becomes a string, and `NaN` becomes `null`. A call's arguments that repeat a key stay as they
/// were written, in a string, so that a guard sees that they do.
pub(super) fn tree(jiter: &mut Jiter<'_>, peek: Peek, depth: usize) -> Result<Value, JiterError> {
    subtree(jiter, peek, depth, &mut 0)
}

fn subtree(
    jiter: &mut Jiter<'_>,
    peek: Peek,
    depth: usize,
    repeats: &mut usize,
) -> Result<Value, JiterError> {
    if depth > MAX_DEPTH {
        let error_type = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
        return Err(JiterError { error_type, index: jiter.current_index() });
    }
    Ok(match peek {
        Peek::Null => jiter.known_null().map(|()| Value::Null)?,
        Peek::True | Peek::False => jiter.known_bool(peek)?.into(),
        Peek::String => jiter.known_str()?.into(),
        Peek::Array => {
            let mut items = Vec::new();
            let mut next = jiter.known_array()?;
            while let Some(peek) = next {
                items.push(subtree(jiter, peek, depth + 1, repeats)?);
                next = jiter.array_step()?;
            }
            Value::Array(items)
        }
        Peek::Object => {
            let mut object = Object::new();
            let mut next = jiter.known_object()?.map(str::to_owned);
            while let Some(key) = next {
                let peek = jiter.peek()?;
                let (start, earlier) = (jiter.current_index(), *repeats);
                let mut value = subtree(jiter, peek, depth + 1, repeats)?;
                if *repeats > earlier && value.is_object() && is_any(&key, ARGUMENTS) {
                    value = String::from_utf8_lossy(jiter.slice_to_current(start)).into();
                    *repeats = earlier;
                }
                *repeats += usize::from(insert(&mut object, key, value));
                next = jiter.next_key()?.map(str::to_owned);
            }
            Value::Object(object)
        }
        _ => number(&String::from_utf8_lossy(jiter.known_number_bytes(peek)?)),
    })
}

/// Whether the key was there already. The last value counts, as for most parsers, but others with
/// words are kept under `earlier KEY`, where they are reported as unread.
pub(super) fn insert(object: &mut Object, key: String, value: Value) -> bool {
    let (earlier, key) = match object.entry(key) {
        Entry::Vacant(entry) => {
            entry.insert(value);
            return false;
        }
        Entry::Occupied(entry) if *entry.get() == value => return true,
        Entry::Occupied(mut entry) => (entry.insert(value), format!("earlier {}", entry.key())),
    };
    if matches!(earlier, Value::String(_) | Value::Array(_) | Value::Object(_)) {
        match object.entry(key).or_insert(Value::Array(Vec::new())) {
            Value::Array(values) => values.push(earlier),
            other => *other = vec![other.take(), earlier].into(),
        }
    }
    true
}

fn number(digits: &str) -> Value {
    if digits.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()) {
        let integer = digits.parse().ok().and_then(Number::from_i128);
        return integer.map_or_else(|| digits.into(), Value::Number);
    }
    digits.parse::<f64>().map_or(Value::Null, Value::from)
}

/// Whether `written` is `name` in another style: `toolCalls`, `Tool Calls` and `TOOL_CALLS` are all
/// `tool_calls`.
pub(super) fn same_name(written: &str, name: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|b| !matches!(b, b'_' | b'-' | b' ')).map(|b| b.to_ascii_lowercase())
    }
    // Most look-ups are misses, which the first letter shows.
    let first = |name: &str| name.bytes().next().map(|letter| letter.to_ascii_lowercase());
    first(written) == first(name) && (written == name || letters(written).eq(letters(name)))
}

pub(super) fn is_any(written: &str, names: &[&str]) -> bool {
    names.iter().any(|name| same_name(written, name))
}

/// Look-ups that take any spelling of a key, and give `null` for what isn't there.
pub(super) trait Lookup {
    /// The value of a key, even if it is `null`.
    fn entry(&self, key: &str) -> Option<&Value>;

    fn at(&self, key: &str) -> &Value {
        self.entry(key).unwrap_or(&Value::Null)
    }

    fn has(&self, key: &str) -> bool {
        !self.at(key).is_null()
    }

    /// The first of these that is there.
    fn any(&self, keys: &[&str]) -> &Value {
        keys.iter().map(|key| self.at(key)).find(|value| !value.is_null()).unwrap_or(&Value::Null)
    }

    /// Empty unless it is a string.
    fn word(&self, key: &str) -> &str {
        self.at(key).as_str().unwrap_or_default()
    }

    /// Empty unless it is an array.
    fn list(&self, key: &str) -> &[Value] {
        self.at(key).as_array().map_or(&[], Vec::as_slice)
    }

    fn is_set(&self, key: &str) -> bool {
        boolean(self.at(key)) == Some(true)
    }

    /// The first of these that is a number or a string with something in it.
    fn id(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| match self.at(key) {
            Value::String(id) if !id.trim().is_empty() => Some(id.clone()),
            Value::Number(id) => Some(id.to_string()),
            _ => None,
        })
    }
}

impl Lookup for Value {
    fn entry(&self, key: &str) -> Option<&Value> {
        let object = self.as_object()?;
        let (written, value) = object.iter().find(|(written, _)| same_name(written, key))?;
        if written == key { Some(value) } else { object.get(key).or(Some(value)) }
    }
}

pub(super) fn boolean(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(value) => Some(*value),
        Value::String(_) | Value::Number(_) => match text(value).trim().to_lowercase().as_str() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" | "" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

/// A string as it is, nothing for `null`, and anything else as JSON.
pub(super) fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => Cow::Borrowed(""),
        Value::String(text) => Cow::Borrowed(text),
        _ => Cow::Owned(value.to_string()),
    }
}

/// The array or object that a string holds as JSON, as tables and spans store them; otherwise the
/// value itself.
pub(super) fn unquoted(value: &Value) -> Cow<'_, Value> {
    let json = value.as_str().filter(|text| text.trim_start().starts_with(['[', '{']));
    json.and_then(|json| parse(json.as_bytes()).ok()).map_or(Cow::Borrowed(value), Cow::Owned)
}

/// Describes a value for an error, briefly.
pub(super) fn sketch(value: &Value) -> String {
    match value {
        Value::Object(object) if object.is_empty() => "an empty object".to_owned(),
        Value::Object(object) => {
            let keys: Vec<_> = object.keys().take(6).map(|key| excerpt(key)).collect();
            let more = if object.len() > keys.len() { ", …" } else { "" };
            format!("an object with {}{more}", keys.join(", "))
        }
        Value::Array(_) => "an array".to_owned(),
        Value::String(text) => excerpt(text),
        _ => value.to_string(),
    }
}

/// The start of some text, quoted, with its control characters escaped.
pub(super) fn excerpt(text: &str) -> String {
    let end = text.char_indices().nth(40).map_or(text.len(), |(at, _)| at);
    format!("{:?}{}", &text[..end], if end < text.len() { "…" } else { "" })
}
