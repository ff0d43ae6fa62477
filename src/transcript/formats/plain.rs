//! The plain transcript, `{"messages": […]}`, which is also an OpenAI or Anthropic request.
//!
//! This is the format of bulk work, so it is read straight from the parser. Only what is not a
//! role, a text, an id or signals becomes a tree, and goes to the readers that every format shares.

use jiter::{Jiter, JiterError, Peek};
use serde_json::Value;

use super::definition::{Definition, Shape, Shared, conversation, shares, unrecognised};
use super::exchange;
use crate::message::{Message, Role};
use crate::transcript::annotations::one_or_many;
use crate::transcript::json::{self, Fault, Lookup, Object};
use crate::transcript::reading::{Reading, Step};
use crate::transcript::record::Draft;
use crate::transcript::warning::Note;
use crate::transcript::{ReadOptions, Turn, message, unsaid};

pub(super) const FORMAT: Definition = Definition {
    shares: &[Shared::Chat, Shared::Messages],
    conversation: Some(Shape { matches, read }),
    outranks_messages: true,
    ..Definition::expecting("an object with `messages`, or messages with `role` and `content`")
};

pub(super) const MESSAGE_LINES: Definition = Definition {
    shares: &[Shared::Messages],
    ..Definition::expecting("a message with `role` and `content`")
};

/// Other names that data sets give to `messages`.
const ALIASES: &[&str] = &[
    "conversation",
    "turns",
    "dialog",
    "dialogue",
    "chat",
    "history",
    "chat_history",
    "transcript",
];

fn messages(record: &Value) -> Option<&Value> {
    if record.is_array() {
        return Some(record);
    }
    let is_messages = |list: &&Value| list.get(0).is_some_and(message::is_message);
    record.entry("messages").or_else(|| ALIASES.iter().map(|key| record.at(key)).find(is_messages))
}

fn matches(record: &Value) -> bool {
    messages(record).is_some()
}

fn read(record: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let messages = json::unquoted(messages(record).unwrap_or(&Value::Null));
    if !messages.is_array() && !messages.is_object() {
        return Err(format!("`messages` must be an array, not {}", json::sketch(&messages)));
    }
    let mut own = Vec::new();
    message::read_all(one_or_many(&messages), reading, &mut own)?;
    surround(record, own, reading, turns)
}

/// Puts the instructions before a request's messages, and a response logged with it after them.
fn surround(
    record: &Value,
    messages: Vec<Turn>,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    message::push_instructions(record.any(&["system", "system_prompt"]), reading, turns);
    turns.extend(messages);
    exchange::read_response(record, reading, turns)
}

/// Whether a record is sure to be one conversation, or one error. It looks no further than the key
/// that says so, and a wrong "no" only costs time.
pub(super) fn is_conversation(bytes: &[u8], options: &ReadOptions) -> bool {
    let look = || -> Result<bool, JiterError> {
        let mut jiter = Jiter::new(bytes);
        let mut key = jiter.next_object_bytes()?;
        while let Some(name) = key {
            match name {
                b"messages" => return Ok(!starts_typed(&mut jiter).unwrap_or(false)),
                b"choices" if memchr::memmem::find(bytes, b"\"message\"").is_none() => {
                    return Ok(false);
                }
                b"role" | b"type" => return Ok(false),
                b"mapping" | b"chat_messages" | b"choices" => {
                    let is_chunk = memchr::memmem::find(bytes, b"\"delta\"").is_some();
                    return Ok(!is_chunk && matches!(jiter.peek()?, Peek::Array | Peek::Object));
                }
                b"conversations" => {
                    jiter.next_array()?;
                    return Ok(matches!(jiter.next_object_bytes()?, Some(b"from" | b"role")));
                }
                _ => jiter.next_skip()?,
            }
            key = jiter.next_key_bytes()?;
        }
        Ok(false)
    };
    shares(options, Shared::Chat) && look().unwrap_or(false)
}

/// Whether the first message has a type and no role, as LangChain's do, whose conversations may go
/// on in the next record.
fn starts_typed(jiter: &mut Jiter<'_>) -> Result<bool, JiterError> {
    jiter.next_array()?;
    let (mut key, mut is_typed) = (jiter.next_object_bytes()?, false);
    while let Some(name) = key {
        if name == b"role" {
            return Ok(false);
        }
        is_typed |= name == b"type";
        jiter.next_skip()?;
        key = jiter.next_key_bytes()?;
    }
    Ok(is_typed)
}

/// Parses a record that [`is_conversation`].
pub(in crate::transcript) fn parse_conversation(
    bytes: &[u8],
    options: &ReadOptions,
) -> Result<Draft, Fault> {
    let (messages, mut rest) = json::parse_with(bytes, |jiter| parse_record(jiter, options))?;
    let (messages, mut notes) = match messages.transpose()? {
        Some((turns, notes)) if is_usual(&rest) => {
            let id = take_id(&mut rest, options);
            return Ok(Draft { id, fields: rest, turns, notes, ..Draft::default() });
        }
        Some((turns, notes)) => (Some(turns), notes),
        None => (None, Vec::new()),
    };
    let (record, reading) = (Value::Object(rest), Reading::new(options));
    let draft = if let Some(messages) = messages {
        // The rest may repeat a message.
        messages.iter().for_each(|turn| reading.take_text(&turn.message.content));
        let mut turns = Vec::new();
        surround(&record, messages, &reading, &mut turns)?;
        Draft::new(&record, turns, options)?
    } else {
        let unknown = || Err(unrecognised(&json::sketch(&record), options));
        conversation(&record, &reading).unwrap_or_else(unknown)?
    };
    notes.extend(reading.finish(&[], &record));
    Ok(Draft { notes, ..draft })
}

type Messages = Result<(Vec<Turn>, Vec<Note>), String>;

/// The messages, if there is an array of them, and the rest of the record.
fn parse_record(
    jiter: &mut Jiter<'_>,
    options: &ReadOptions,
) -> Result<(Option<Messages>, Object), JiterError> {
    let (mut messages, mut rest) = (None, Object::new());
    let mut key = jiter.next_object()?.map(Key::new);
    while let Some(name) = key {
        match (name, jiter.peek()?) {
            (Key::Messages, Peek::Array) => {
                let parsed = parse_messages(jiter, options)?;
                let twice = || Err("the record has `messages` twice".to_owned());
                messages = Some(if messages.is_none() { parsed } else { twice() });
            }
            (name, peek) => _ = json::insert(&mut rest, name.into(), json::tree(jiter, peek, 1)?),
        }
        key = jiter.next_key()?.map(Key::new);
    }
    Ok((messages, rest))
}

fn parse_messages(jiter: &mut Jiter<'_>, options: &ReadOptions) -> Result<Messages, JiterError> {
    let (mut turns, mut notes, mut outcome) = (Vec::with_capacity(2), Vec::new(), Ok(()));
    let (mut next, mut index) = (jiter.known_array()?, 0);
    // The unusual messages since the last usual one, which may be the chunks of one reply.
    let mut others = Vec::new();
    loop {
        let parsed = next.map(|peek| parse_message(jiter, peek, options)).transpose()?;
        if !others.is_empty() && !matches!(parsed, Some(Parsed::Other(_))) {
            let (reading, first) = (Reading::new(options), index - others.len());
            outcome =
                outcome.and_then(|()| message::read_from(first, &others, &reading, &mut turns));
            notes.extend(reading.finish_list(&[Step::Key("messages")], first, &others));
            others.clear();
        }
        match parsed {
            Some(Parsed::Usual(message)) => turns.push(message.into()),
            Some(Parsed::Other(value)) => others.push(value),
            None => return Ok(outcome.map(|()| (turns, notes))),
        }
        (next, index) = (jiter.array_step()?, index + 1);
    }
}

enum Parsed {
    Usual(Message),
    Other(Value),
}

fn parse_message(
    jiter: &mut Jiter<'_>,
    peek: Peek,
    options: &ReadOptions,
) -> Result<Parsed, JiterError> {
    if peek != Peek::Object {
        return json::tree(jiter, peek, 2).map(Parsed::Other);
    }
    let (mut role, mut content, mut rest) = (None, None::<String>, Object::new());
    let mut key = jiter.known_object()?.map(Key::new);
    while let Some(name) = key {
        match (name, jiter.peek()?) {
            (Key::Content, Peek::String) if content.is_none() && !rest.contains_key("content") => {
                content = Some(jiter.known_str()?.to_owned());
            }
            (Key::Role, Peek::String) => {
                let word = jiter.known_str()?;
                role = Role::from_word(word);
                if role.is_none() {
                    rest.insert(Key::Role.into(), word.into());
                }
            }
            (name, peek) => {
                // A second `content` comes after the first, whatever their types.
                if let Some(first) = content.take_if(|_| matches!(name, Key::Content)) {
                    json::insert(&mut rest, Key::Content.into(), first.into());
                }
                json::insert(&mut rest, name.into(), json::tree(jiter, peek, 3)?);
            }
        }
        key = jiter.next_key()?.map(Key::new);
    }
    Ok(match (role, content) {
        (Some(role), Some(content))
            if is_usual(&rest) && !(role == Role::Assistant && unsaid::may_have(&content)) =>
        {
            let id = take_id(&mut rest, options);
            Parsed::Usual(Message { id, fields: rest, ..Message::new(role, content) })
        }
        (role, content) => {
            rest.extend(role.map(|role| (Key::Role.into(), role.as_str().into())));
            rest.extend(content.map(|content| (Key::Content.into(), content.into())));
            Parsed::Other(rest.into())
        }
    })
}

/// Whether the other fields of a message or conversation need no interpreting.
fn is_usual(rest: &Object) -> bool {
    rest.iter().all(|(key, value)| match (key.as_str(), value) {
        ("signals" | "metadata", Value::Object(_)) => true,
        ("id", Value::String(id)) => !id.trim().is_empty(),
        _ => false,
    })
}

fn take_id(rest: &mut Object, options: &ReadOptions) -> Option<String> {
    let is_signal = options.keep_fields.iter().any(|field| field == "id");
    match if is_signal { rest.get("id").cloned() } else { rest.remove("id") } {
        Some(Value::String(id)) => Some(id),
        _ => None,
    }
}

/// A key, kept without an allocation if it is a usual one.
enum Key {
    Messages,
    Role,
    Content,
    Other(String),
}

impl Key {
    fn new(key: &str) -> Key {
        match key {
            "messages" => Key::Messages,
            "role" => Key::Role,
            "content" => Key::Content,
            _ => Key::Other(key.to_owned()),
        }
    }
}

impl From<Key> for String {
    fn from(key: Key) -> String {
        match key {
            Key::Messages => "messages".to_owned(),
            Key::Role => "role".to_owned(),
            Key::Content => "content".to_owned(),
            Key::Other(key) => key,
        }
    }
}
