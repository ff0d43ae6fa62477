//! Gemini's Interactions API: an `input`, and the `steps` that followed. At first these were
//! `outputs`, the parts of one reply.

use serde_json::Value;

use super::definition::{ALL_SHARED, Definition, MaybeChunk, Shape};
use crate::message::Role;
use crate::transcript::content::Content;
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::stream::{Chunk, Delta};
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    shares: ALL_SHARED,
    conversation: Some(Shape { matches, read }),
    outranks_messages: true,
    message: Some(Shape { matches: is_step, read: read_step }),
    part: Some(add_part),
    chunk: Some(chunk),
    ..Definition::expecting("a Gemini interaction with `steps` or `outputs`")
};

fn matches(record: &Value) -> bool {
    let is_typed = |key| record.list(key).first().is_some_and(|first| first.has("type"));
    let is_interaction = || record.has("status") || record.has("model") || record.has("agent");
    let is_likely = (is_typed("steps") || is_typed("outputs"))
        && is_interaction()
        && record.any(message::TEXT_KEYS).is_null();
    (is_likely || record.list("steps").iter().any(is_step)) && !record.has("type")
}

fn read(record: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    message::push_instructions(record.at("system_instruction"), reading, turns);
    let (input, steps) = (record.at("input"), record.list("steps"));
    let first = steps.first().filter(|step| step.word("type") == "user_input");
    // The steps of a stored interaction start with its input.
    if first.is_some_and(|step| Content::of(step.at("content")).text == Content::of(input).text) {
        reading.take(input);
    } else if record.list("input").iter().any(|item| item.has("role") || is_step(item)) {
        read_steps(record.list("input"), reading, turns)?;
    } else if !input.is_null() {
        message::push_words(Role::User, input, reading, turns)?;
    }
    read_steps(steps, reading, turns)?;
    if steps.is_empty() {
        message::push_words(Role::Assistant, record.at("outputs"), reading, turns)?;
    }
    Ok(())
}

fn read_steps(steps: &[Value], reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    for (index, step) in steps.iter().enumerate() {
        if step.has("role") || is_step(step) {
            message::read_nth(index, step, reading, turns)?;
            continue;
        }
        // Thoughts, calls and results are as they are among parts.
        let content = Content::of(step);
        if content.has_thinking || !content.is_blank() {
            message::push(Role::Assistant, content, &Value::Null, reading, turns)?;
        }
    }
    Ok(())
}

fn is_step(source: &Value) -> bool {
    matches!(source.word("type"), "user_input" | "model_output") && source.has("content")
}

fn read_step(step: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let role = if step.word("type") == "user_input" { Role::User } else { Role::Assistant };
    message::read_as(role, step, reading, turns)
}

/// The tools that run on the server, such as `google_search_call` and `google_search_result`.
fn add_part(kind: &str, part: &Value, content: &mut Content) -> bool {
    if let Some(tool) = kind.strip_suffix("_call").filter(|_| part.has("arguments")) {
        content.add_call(part);
        if let Some(call) = content.calls.last_mut().filter(|call| call.name.is_empty()) {
            tool.clone_into(&mut call.name);
        }
    } else if kind.ends_with("_result") && part.has("call_id") && part.has("result") {
        content.add_result(part.id(&["call_id"]), part.id(&["name"]), part.at("result"));
    } else {
        return false;
    }
    true
}

fn chunk(event: &Value, _: &Reading<'_>) -> MaybeChunk {
    let (subject, stage) = event.word("event_type").split_once('.')?;
    if !matches!(subject, "interaction" | "step" | "content") {
        return None;
    }
    let piece = event.at("delta");
    let mut delta = Delta::default();
    if piece.word("type").starts_with("thought") {
        delta.content.add_thinking(piece);
    } else {
        delta.content.add(piece);
    }
    delta.ends = subject == "interaction" && stage.starts_with("complete");
    let begins = subject == "interaction" && matches!(stage, "start" | "created");
    Some(Ok(Chunk { begins, ..Chunk::of(delta) }))
}
