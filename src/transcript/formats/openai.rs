//! OpenAI chat responses and streams, and the fine-tuning files that are not simply `messages`.

use serde_json::Value;

use super::definition::{ALL_SHARED, Definition, MaybeChunk, Shape};
use crate::message::Role;
use crate::transcript::annotations::one_or_many;
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::stream::{Chunk, Delta, Ending};
use crate::transcript::{Turn, content, message};

pub(super) const FORMAT: Definition = Definition {
    shares: ALL_SHARED,
    conversation: Some(Shape { matches, read }),
    chunk: Some(chunk),
    ..Definition::expecting("an OpenAI chat request with `messages`, or a response with `choices`")
};

fn matches(record: &Value) -> bool {
    record.list("choices").first().is_some_and(Value::is_object)
        || record.at("prompt").is_string() && record.any(&["completion", "response"]).is_string()
}

fn read(record: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    if let prompt @ Value::String(_) = record.at("prompt") {
        message::push_words(Role::User, prompt, reading, turns)?;
    }
    super::exchange::read_response(record, reading, turns)
}

/// Adds each choice of a response, or the preferred output of a preference file, as a reply.
pub(super) fn read_replies(
    record: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    for choice in record.list("choices").iter().filter(|choice| choice.is_object()) {
        // A legacy completion has its `text` in the choice itself.
        let reply = Some(choice.any(&["message", "delta"]))
            .filter(|reply| reply.is_object())
            .unwrap_or(choice);
        message::read_as(Role::Assistant, reply, reading, turns)?;
    }
    // Nobody was shown this one.
    reading.take(record.at("non_preferred_output"));
    message::read_all(record.list("preferred_output"), reading, turns)
}

fn chunk(record: &Value, _: &Reading<'_>) -> MaybeChunk {
    let choices = record.at("choices").as_array()?;
    let is_whole = |choice: &Value| choice.at("message").is_object() && !choice.has("delta");
    let is_legacy = record.word("object") == "text_completion" && !record.has("prompt");
    let is_chunk = choices.iter().any(|choice| choice.has("delta"))
        || choices.is_empty() && record.has("object")
        || is_legacy;
    if !is_chunk || record.has("messages") || choices.iter().any(is_whole) {
        return None;
    }
    Some(Ok(Chunk {
        stream: record.id(&["id"]),
        // A legacy chunk has the shape of a whole completion.
        ending: if is_legacy { Ending::TellsApart } else { Ending::Marked },
        deltas: choices.iter().map(delta).collect(),
        ..Chunk::default()
    }))
}

fn delta(choice: &Value) -> Delta {
    let index = |item: &Value| item.at("index").as_u64().unwrap_or_default();
    let ends = !choice.word("finish_reason").is_empty();
    let (piece, mut delta) =
        (choice.at("delta"), Delta { choice: index(choice), ends, ..Delta::default() });
    delta.content.add(piece.at("content"));
    let audio = piece.at("audio").word("transcript");
    for text in [piece.word("refusal"), audio, choice.word("text")] {
        delta.content.add_piece(text);
    }
    let calls = one_or_many(piece.any(&["tool_calls", "function_call"]));
    delta.calls = calls.iter().map(|call| (index(call), content::call(call))).collect();
    delta
}
