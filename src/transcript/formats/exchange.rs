//! A request and its response in one record, as proxies log them and the batch APIs wrap them.

use serde_json::Value;

use super::definition::{self, Shape, is_lone_message, shape_of};
use super::{anthropic, openai};
use crate::message::Role;
use crate::transcript::json::{self, Lookup};
use crate::transcript::reading::Reading;
use crate::transcript::{ReadOptions, Turn, message};

pub(super) const SHAPE: Shape = Shape { matches, read };

const REQUEST_KEYS: &[&str] = &["request", "body", "params", "input"];
const RESPONSE_KEYS: &[&str] = &["response", "result", "completion", "reply", "answer", "output"];

fn matches(record: &Value) -> bool {
    let is_body = |key: &&str| shape_of(record.at(key), &ReadOptions::default()).is_some();
    let holds_object = |key: &&&str| record.at(key).is_object();
    REQUEST_KEYS.iter().chain(RESPONSE_KEYS).filter(holds_object).any(is_body)
        || anthropic::is_response(record.any(RESPONSE_KEYS))
        || anthropic::is_response(record.at("result").at("message"))
}

pub(super) fn read(
    record: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    let request = REQUEST_KEYS.iter().map(|key| record.at(key)).find(|body| body.is_object());
    if let Some(request) = request {
        if !read_request(request, reading, turns)? {
            return Err(format!("the request is {}", json::sketch(request)));
        }
    } else if let prompt @ Value::String(_) = record.any(&["prompt", "input"]) {
        message::push_words(Role::User, prompt, reading, turns)?;
    }
    read_response(record, reading, turns)
}

/// Whether the body had a known shape.
pub(super) fn read_request(
    body: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<bool, String> {
    let shape = shape_of(body, &ReadOptions::default()).filter(|_| body.is_object());
    shape.map_or(Ok(false), |shape| (shape.read)(body, reading, turns).map(|()| true))
}

/// Adds the response that was logged beside a request, if there is one.
pub(super) fn read_response(
    record: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    read_response_under(RESPONSE_KEYS, record, reading, turns)
}

/// As [`read_response`], for a format that has read `output` itself.
pub(super) fn read_response_but_output(
    record: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    read_response_under(&RESPONSE_KEYS[..RESPONSE_KEYS.len() - 1], record, reading, turns)
}

fn read_response_under(
    keys: &[&str],
    record: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    openai::read_replies(record, reading, turns)?;
    for response in keys.iter().map(|key| record.at(key)).filter(|value| !value.is_null()) {
        if read_body(response, reading, turns)? {
            return Ok(());
        }
    }
    // Text beside a request is its reply only if the messages leave room for one.
    let is_answered = turns.last().is_some_and(|turn| turn.message.is_reply());
    let mut texts = keys.iter().filter(|key| **key != "result").map(|key| record.at(key));
    match texts.find(|text| text.is_string()).filter(|_| !is_answered) {
        Some(text) => message::push_words(Role::Assistant, text, reading, turns),
        None => Ok(()),
    }
}

/// Reads a response, whole or as its chunks, and says whether it had a known shape.
pub(super) fn read_body(
    body: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<bool, String> {
    let is_chunk = |item: &Value| definition::chunk(item, reading, |_| true).is_some();
    match body {
        Value::Array(items)
            if items.first().is_some_and(|it| message::is_message(it) || is_chunk(it)) =>
        {
            message::read_all(items, reading, turns)?;
        }
        Value::Object(_) if is_lone_message(body) => message::read(body, reading, turns)?,
        Value::Object(_) if read_request(body, reading, turns)? => {}
        Value::Object(_) if is_chunk(body) => {
            message::read_all(std::slice::from_ref(body), reading, turns)?;
        }
        Value::String(events) if events.starts_with("data:") || events.starts_with("event:") => {
            let data = events.lines().filter_map(|line| line.strip_prefix("data:"));
            let data = data.map(str::trim).filter(|data| *data != "[DONE]");
            let chunks: Result<Value, _> = data.map(|data| json::parse(data.as_bytes())).collect();
            let Ok(chunks) = chunks else { return Ok(false) };
            let is_read = read_body(&chunks, reading, turns)?;
            if is_read {
                reading.take(body);
            }
            return Ok(is_read);
        }
        _ => return Ok(false),
    }
    Ok(true)
}
