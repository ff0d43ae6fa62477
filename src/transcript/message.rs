//! Reads one JSON message of any shape. Shapes are told apart message by message, because logs mix
//! them freely.

use foldhash::HashSet;
use serde_json::Value;

use super::annotations::{annotate, one_or_many};
use super::content::Content;
use super::formats::{self, gemini, sharegpt};
use super::json::{self, Lookup};
use super::reading::Reading;
use super::stream::Streams;
use super::{Turn, unsaid};
use crate::message::{Message, Role};

pub(super) const ROLE_KEYS: &[&str] = &["role", "from", "speaker", "sender", "author"];
pub(super) const TEXT_KEYS: &[&str] =
    &["content", "parts", "text", "message", "utterance", "body", "value"];

pub(super) fn role_named(name: &str) -> Option<Role> {
    const NAMES: &[(Role, &[&str])] = &[
        (Role::User, &["user", "human", "prompter", "customer"]),
        (Role::Assistant, &["assistant", "ai", "model", "gpt", "bot", "chatbot", "agent"]),
        (Role::Assistant, &["ai_assistant", "chatgpt", "claude", "gemini", "bard", "bing"]),
        (Role::System, &["system", "developer"]),
        (Role::Tool, &["tool", "function", "observation", "ipython", "tool_result"]),
        (Role::Tool, &["function_response", "tool_response"]),
    ];
    NAMES.iter().find(|(_, names)| json::is_any(name.trim(), names)).map(|(role, _)| *role)
}

pub(super) fn role(name: &str) -> Result<Role, String> {
    role_named(name).ok_or_else(|| {
        format!("unknown role {}; expected user, assistant, system or tool", json::excerpt(name))
    })
}

/// The name of a message's role. `author` may be a person's name beside a `sender` that is a role.
pub(super) fn role_name(source: &Value) -> Option<&str> {
    let names = || {
        let values = ROLE_KEYS.iter().map(|key| source.at(key));
        values.filter_map(|value| value.as_str().or_else(|| value.any(&["role", "value"]).as_str()))
    };
    let known = || names().find(|name| role_named(name).is_some());
    let typed = || Some(source.word("type")).filter(|name| role_named(name).is_some());
    source.at("role").as_str().or_else(known).or_else(typed).or_else(|| names().next())
}

/// The message inside a log line such as `{"timestamp": …, "message": {"role": …}}`.
fn wrapped(source: &Value) -> Option<&Value> {
    Some(source.at("message")).filter(|inner| inner.has("role") || formats::is_message(inner))
}

pub(super) fn is_message(source: &Value) -> bool {
    let has_text = || TEXT_KEYS.iter().any(|key| source.entry(key).is_some());
    source.has("role")
        || role_name(source).is_some() && has_text()
        || source.at("parts").is_array()
        || wrapped(source).is_some()
        || formats::is_message(source)
}

/// Reads a list of messages and of the chunks of streamed ones, naming the one that is at fault.
pub(super) fn read_all(
    messages: &[Value],
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    read_from(0, messages, reading, turns)
}

/// As [`read_all`], for the stretch of a list that starts at the index `first`.
pub(super) fn read_from(
    first: usize,
    messages: &[Value],
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    let mut streams = Streams::default();
    let take = |streams: &mut Streams, turns: &mut Vec<Turn>| {
        let mut joined = streams.take().into_iter();
        joined
            .try_for_each(|joined| joined.map(|it| turns.extend(it.turns)).map_err(|(_, why)| why))
    };
    for (index, message) in (first..).zip(messages) {
        if let Some(chunk) = formats::chunk(message, reading, |_| true) {
            streams.add(0, &Value::Null, chunk?, reading);
        } else {
            streams.finish(reading);
            take(&mut streams, turns)?;
            read_nth(index, message, reading, turns)?;
        }
    }
    streams.finish(reading);
    take(&mut streams, turns)
}

pub(super) fn read_nth(
    index: usize,
    source: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    if source.is_null() {
        return Ok(());
    }
    read(source, reading, turns).map_err(|why| format!("message {}: {why}", index + 1))
}

pub(super) fn read(
    source: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    if let Some(read) = formats::message_reader(source) {
        return read(source, reading, turns);
    }
    if let Some(inner) = wrapped(source) {
        // What stands beside the message, such as its signals, is the message's too.
        let mut merged = source.as_object().cloned().unwrap_or_default();
        merged.retain(|key, _| !json::is_any(key, &["message", "type"]));
        merged.extend(inner.as_object().cloned().unwrap_or_default());
        return read(&merged.into(), reading, turns);
    }
    match role_name(source) {
        Some(name) if sharegpt::is_call(name) => {
            push(Role::Assistant, sharegpt::calls(source), source, reading, turns)
        }
        Some(name) => read_as(role(name)?, source, reading, turns),
        None if source.at("parts").is_array() => {
            read_as(gemini::DEFAULT_ROLE, source, reading, turns)
        }
        None => Err(format!("expected `role` and `content`, but found {}", json::sketch(source))),
    }
}

/// Reads a message whose role is already known.
pub(super) fn read_as(
    role: Role,
    source: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    let said = TEXT_KEYS.iter().map(|key| source.at(key)).find(|value| !is_empty(value));
    read_said(role, said, source, reading, turns)
}

/// Reads a message whose role and content have both been found.
pub(super) fn read_said(
    role: Role,
    said: Option<&Value>,
    source: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    let mut content = match said {
        Some(Value::Array(parts)) if role == Role::Assistant && source.has("parts") => {
            gemini::reply(parts)
        }
        said => said.map(|said| Content::said_by(role, said)).unwrap_or_default(),
    };
    if let Some(said) = said {
        if role == Role::Tool && content.results.is_empty() {
            content = Content::default();
            content.text = content.take_output(said);
        } else if is_structured(said, &content) {
            content.text = reading.take(said).to_string();
        }
    }
    if content.text.is_empty() {
        content.add_text(source.word("refusal"));
        content.add_text(source.at("audio").word("transcript"));
    }
    for key in ["tool_calls", "function_call"] {
        let calls = json::unquoted(source.at(key));
        let calls = one_or_many(&calls).iter().filter(|call| call.is_object());
        calls.for_each(|call| content.add_call(call));
    }
    if said.is_none() && content.is_blank() {
        check_no_text_is_missed(source)?;
    }
    push(role, content, source, reading, turns)
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

/// Whether the content is a model's structured output, stored as an object rather than as text.
fn is_structured(said: &Value, content: &Content) -> bool {
    said.is_object() && content.is_blank() && !content.has_thinking && !said.has("type")
}

/// A message whose words are under a key that we don't know must not pass as a blank one.
fn check_no_text_is_missed(source: &Value) -> Result<(), String> {
    const WORDLESS: &[&str] = &[
        "id",
        "uuid",
        "turn_id",
        "name",
        "type",
        "status",
        "model",
        "timestamp",
        "created_at",
        "tool_call_id",
        "conversation_id",
        "session_id",
        "finish_reason",
        "reasoning",
        "reasoning_content",
    ];
    if TEXT_KEYS.iter().any(|key| source.entry(key).is_some()) {
        return Ok(());
    }
    let mut entries = source.as_object().into_iter().flatten();
    let unknown = |key: &str| !json::is_any(key, WORDLESS) && !json::is_any(key, ROLE_KEYS);
    match entries.find(|(key, value)| value.is_string() && unknown(key)) {
        Some((key, _)) => Err(format!("expected `content`, but found {}", json::excerpt(key))),
        None => Ok(()),
    }
}

/// Adds the turns that one message comes to: its own, and one for each tool result in it.
pub(super) fn push(
    role: Role,
    mut content: Content,
    source: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    content.account(reading);
    let Content { mut text, mut calls, results, context, mut has_thinking, .. } = content;
    // A record may repeat the whole of what it also has in parts.
    reading.take_text(&text);
    if role == Role::Assistant {
        has_thinking |= unsaid::remove(&mut text);
    } else if role != Role::Tool && !calls.is_empty() {
        turns.push(Message { calls: std::mem::take(&mut calls), ..Message::assistant("") }.into());
    }
    let is_carrier = has_thinking || !results.is_empty() || !context.is_empty();
    // Tools that ran on the server came before the words that draw on them.
    let answered: HashSet<_> = results.iter().map(|result| &result.answers).collect();
    let finished: Vec<_> = calls.extract_if(.., |call| answered.contains(&call.id)).collect();
    if !finished.is_empty() {
        turns.push(Message { calls: finished, ..Message::assistant("") }.into());
    }
    turns.extend(results.into_iter().map(Turn::from));
    let has_own_turn = !(is_carrier && text.trim().is_empty() && calls.is_empty());
    turns.extend(context.into_iter().map(|text| Message::system(text).into()));
    if has_own_turn {
        let mut turn = Turn::from(Message::new(role, text));
        annotate(&mut turn, source, reading)?;
        for candidate in one_or_many(&json::unquoted(source.at("candidates"))) {
            reading.take_keys(candidate, &["summary", "quote", "target"]);
        }
        match role {
            Role::Assistant => turn.message.calls = calls,
            Role::Tool => {
                turn.message.answers = source.id(&["tool_call_id", "call_id", "tool_use_id"]);
                turn.message.tool_name = source.id(&["name", "tool_name"]);
            }
            Role::System | Role::User => {}
        }
        turns.push(turn);
    }
    Ok(())
}

/// Adds a turn for words that stand with no message around them.
pub(super) fn push_words(
    role: Role,
    said: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    push(role, Content::said_by(role, said), &Value::Null, reading, turns)
}

/// Adds a system turn for instructions that an API takes beside the messages.
pub(super) fn push_instructions(
    instructions: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) {
    let mut content = Content::of(instructions);
    content.account(reading);
    if !content.text.trim().is_empty() {
        turns.push(Message::system(content.text).into());
    }
}
