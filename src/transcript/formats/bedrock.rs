//! Amazon Bedrock: the Converse API, whose blocks and events are told apart by their one key, and
//! the model invocation log, which wraps the bodies of any of its APIs.

use serde_json::Value;

use super::definition::{ALL_SHARED, Definition, MaybeChunk, Shape};
use super::exchange;
use crate::message::Role;
use crate::transcript::content::{self, Content};
use crate::transcript::json::{self, Lookup};
use crate::transcript::reading::Reading;
use crate::transcript::stream::{Chunk, Delta};
use crate::transcript::warning::Note;
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    shares: ALL_SHARED,
    conversation: Some(Shape { matches, read }),
    part: Some(add_block),
    chunk: Some(chunk),
    ..Definition::expecting("a Converse request or response, or a model invocation log")
};

fn matches(record: &Value) -> bool {
    is_invocation(record) || record.at("output").at("message").has("role") && !record.has("request")
}

fn is_invocation(record: &Value) -> bool {
    record.word("schema_type") == "ModelInvocationLog"
        || record.at("input").has("input_body_json")
        || record.at("output").has("output_body_json")
}

fn read(record: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    if !is_invocation(record) {
        return exchange::read(record, reading, turns);
    }
    let (input, output) = (record.at("input"), record.at("output"));
    reading.take_keys(record, &["identity", "request_metadata"]);
    if input.has("input_body_s3_path") || output.has("output_body_s3_path") {
        reading.note(Note::new("s3", "a body is stored in S3, not in the log, and was not read"));
    }
    let request = json::unquoted(input.at("input_body_json"));
    if !exchange::read_request(&request, reading, turns)? {
        let prompt = request.any(&["prompt", "input_text"]);
        if prompt.is_string() {
            message::push_words(Role::User, prompt, reading, turns)?;
        }
    }
    let response = json::unquoted(output.at("output_body_json"));
    let mut completion = Content::default();
    add_completion(&response, &mut completion);
    if completion.is_blank() {
        return exchange::read_body(&response, reading, turns).map(drop);
    }
    message::push(Role::Assistant, completion, &Value::Null, reading, turns)
}

/// The text of the models that only complete a prompt, whole or as a list of chunks.
fn add_completion(body: &Value, content: &mut Content) {
    match body {
        Value::Array(chunks) => chunks.iter().for_each(|chunk| add_completion(chunk, content)),
        _ if body.has("results") => add_completion(body.at("results"), content),
        _ => {
            let text = body.any(&["completion", "generation", "output_text"]);
            content.add_piece(text.as_str().unwrap_or_default());
        }
    }
}

fn add_block(kind: &str, block: &Value, content: &mut Content) -> bool {
    if !kind.is_empty() {
        return false;
    } else if block.has("tool_use") {
        content.add_call(block.at("tool_use"));
    } else if let result @ Value::Object(_) = block.at("tool_result") {
        let output = match result.list("content") {
            [only] if only.has("json") => only.at("json"),
            _ => result.at("content"),
        };
        content.add_result(result.id(&["tool_use_id"]), None, output);
    } else if block.has("citations_content") {
        let generated = block.at("citations_content").list("content").iter();
        generated.for_each(|part| content.add_cited(part.word("text")));
    } else if block.has("reasoning_content") {
        content.add_thinking(block.at("reasoning_content"));
    } else if block.has("guard_content") {
        content.add_text(block.at("guard_content").at("text").word("text"));
    } else if block.has("document") {
        content.add_context(block.at("document").at("source").any(&["text", "content"]));
    } else if block.has("search_result") {
        content.add_context(block.at("search_result").at("content"));
    } else {
        return false;
    }
    true
}

fn chunk(event: &Value, reading: &Reading<'_>) -> MaybeChunk {
    let (name, body) = event.as_object().filter(|keys| keys.len() == 1)?.iter().next()?;
    let mut delta = Delta::default();
    let index = body.at("content_block_index").as_u64().unwrap_or_default();
    let piece = body.any(&["start", "delta"]);
    match name.as_str() {
        "contentBlockStart" | "contentBlockDelta" if piece.has("tool_use") => {
            delta.calls.push((index, content::call(piece.at("tool_use"))));
        }
        "contentBlockDelta" => {
            delta.content.add_piece(piece.word("text"));
            reading.take(piece.at("citation"));
        }
        "messageStop" => delta.ends = true,
        "messageStart" | "contentBlockStart" | "contentBlockStop" => {}
        "metadata" if body.has("usage") => {}
        _ => return None,
    }
    Some(Ok(Chunk { begins: name == "messageStart", ..Chunk::of(delta) }))
}
