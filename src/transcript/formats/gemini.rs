//! Gemini's `generateContent`, whose parts are told apart by their keys rather than by a type.

use serde_json::Value;

use super::definition::{Definition, MaybeChunk, Shape, Shared};
use crate::message::{Role, ToolCall};
use crate::transcript::annotations::one_or_many;
use crate::transcript::content::Content;
use crate::transcript::json::{self, Lookup};
use crate::transcript::reading::Reading;
use crate::transcript::stream::{Chunk, Delta, Ending};
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    shares: &[Shared::Messages, Shared::Exchange],
    conversation: Some(Shape { matches, read }),
    part: Some(add_part),
    chunk: Some(chunk),
    ..Definition::expecting("a Gemini request with `contents`, or a response with `candidates`")
};

/// A request of one turn may leave out its role.
pub(in crate::transcript) const DEFAULT_ROLE: Role = Role::User;

fn matches(record: &Value) -> bool {
    let is_candidate = |first: &Value| first.has("content") || first.has("finish_reason");
    record.has("contents")
        || record.has("prompt_feedback")
        || record.list("candidates").first().is_some_and(is_candidate)
}

fn read(record: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let settings = if record.has("config") { record.at("config") } else { record };
    message::push_instructions(settings.at("system_instruction"), reading, turns);
    for (index, content) in one_or_many(record.at("contents")).iter().enumerate() {
        match content {
            Value::String(_) => {
                message::push(DEFAULT_ROLE, Content::of(content), content, reading, turns)?
            }
            _ => message::read_nth(index, content, reading, turns)?,
        }
    }
    // A blocked candidate has no content.
    for candidate in record.list("candidates").iter().filter(|candidate| candidate.has("content")) {
        message::read_as(Role::Assistant, candidate.at("content"), reading, turns)?;
    }
    super::exchange::read_response(record, reading, turns)
}

/// The SDKs keep each chunk of a stream as a part, and join parts with nothing between.
pub(in crate::transcript) fn reply(parts: &[Value]) -> Content {
    let mut content = Content::default();
    for part in parts {
        let is_words = !part.has("type") && !part.is_set("thought");
        let text = part.at("text").as_str().filter(|_| is_words);
        let starts_anew = |text: &str| {
            content.text.ends_with(['.', '!', '?', ':']) && text.starts_with(char::is_uppercase)
        };
        match text.filter(|text| !starts_anew(text) && content.calls.is_empty()) {
            Some(text) => content.add_piece(text),
            None => content.add(part),
        }
    }
    content
}

fn add_part(kind: &str, part: &Value, content: &mut Content) -> bool {
    if !kind.is_empty() {
        return false;
    } else if part.is_set("thought") {
        content.add_thinking(part);
    } else if let call @ Value::Object(_) = part.any(&["function_call", "tool_call"]) {
        content.add_call(call);
    } else if let response @ Value::Object(_) = part.any(&["function_response", "tool_response"]) {
        content.add_result(response.id(&["id"]), response.id(&["name"]), response.at("response"));
    } else if part.has("executable_code") {
        let code = part.at("executable_code").word("code");
        content.taken.text(code);
        content.calls.push(ToolCall::new("code_execution", code));
    } else if part.has("code_execution_result") {
        let output = part.at("code_execution_result").at("output");
        content.add_result(None, Some("code_execution".to_owned()), output);
    } else if part.has("parts") {
        content.add(part.at("parts"));
    } else {
        return false;
    }
    true
}

/// A stream is a series of responses, of which only the last says why the model stopped.
fn chunk(record: &Value, _: &Reading<'_>) -> MaybeChunk {
    let candidates = record.at("candidates").as_array()?;
    if !matches(record) || record.has("contents") || record.has("role") || record.has("messages") {
        return None;
    }
    let delta = |(position, candidate): (u64, &Value)| {
        let said = candidate.at("content");
        Delta {
            choice: candidate.at("index").as_u64().unwrap_or(position),
            content: if said.has("parts") { reply(said.list("parts")) } else { Content::of(said) },
            ends: !matches!(
                &*json::text(candidate.at("finish_reason")),
                "" | "0" | "FINISH_REASON_UNSPECIFIED"
            ),
            ..Delta::default()
        }
    };
    Some(Ok(Chunk {
        stream: record.id(&["response_id"]),
        ending: Ending::TellsApart,
        deltas: (0..).zip(candidates).map(delta).collect(),
        ..Chunk::default()
    }))
}
