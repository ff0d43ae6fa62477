//! LangChain messages, as `messages_to_dict`, `dumpd` and `model_dump` write them.

use serde_json::Value;

use super::definition::{Definition, MaybeChunk, Shape, Shared};
use super::langgraph;
use crate::message::Role;
use crate::transcript::content::{self, Content};
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::stream::{Chunk, Delta, Ending};
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    shares: &[Shared::Chat, Shared::Messages],
    message: Some(Shape { matches, read }),
    chunk: Some(chunk),
    log: Some(langgraph::log),
    ..Definition::expecting("LangChain messages with `type` and `data`, or `lc` and `kwargs`")
};

fn matches(source: &Value) -> bool {
    opened(source).is_some()
}

/// A message's class or type, and its fields.
fn opened(source: &Value) -> Option<(&str, &Value)> {
    let kind = source.word("type");
    // The last step of a path such as `["langchain", "schema", "messages", "AIMessage"]`.
    let class = || source.list("id").last().and_then(Value::as_str).unwrap_or_default();
    if source.has("lc") && class().contains("Message") && source.at("kwargs").is_object() {
        Some((class(), source.at("kwargs")))
    } else if kind.is_empty() {
        None
    } else if source.at("data").entry("content").is_some() {
        Some((kind, source.at("data")))
    } else {
        let is_flat = source.has("additional_kwargs") && !source.has("role")
            || kind.ends_with("Message")
            || kind.ends_with("MessageChunk");
        (is_flat && source.entry("content").is_some() && !source.has("source"))
            .then_some((kind, source))
    }
}

fn read(source: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let Some((kind, fields)) = opened(source) else { return Ok(()) };
    let role = match kind.trim_end_matches("Chunk").trim_end_matches("Message") {
        "remove" | "Remove" => return Ok(()),
        _ if fields.has("role") => message::role(fields.word("role"))?,
        name => message::role(name)?,
    };
    // Middleware writes the model's summary of the past under the user's role.
    let is_injected = role == Role::User && fields.at("additional_kwargs").has("lc_source");
    // A tool's artifact is never sent to the model. The chunks repeat the calls.
    reading.take_keys(fields, &["artifact", "tool_call_chunks"]);
    let role = if is_injected { Role::System } else { role };
    message::read_as(role, &with_provider_fields(fields), reading, turns)
}

/// Older versions keep the provider's own form of calls and refusals, and nothing else.
pub(super) fn with_provider_fields(fields: &Value) -> Value {
    let (extra, mut merged) = (fields.at("additional_kwargs"), fields.clone());
    let has_calls = !fields.list("tool_calls").is_empty()
        || fields.list("blocks").iter().any(|block| block.word("block_type") == "tool_call");
    if let Some(object) = merged.as_object_mut() {
        if !has_calls {
            let calls = extra.any(&["tool_calls", "function_call"]);
            object.insert("tool_calls".to_owned(), calls.clone());
        }
        for key in ["refusal", "tool_call_id"].into_iter().filter(|key| !fields.has(key)) {
            object.insert(key.to_owned(), extra.at(key).clone());
        }
    }
    merged
}

/// Chunks share their message's id. One alone may be all of them added up.
fn chunk(source: &Value, reading: &Reading<'_>) -> MaybeChunk {
    let (_, fields) = opened(source).filter(|(kind, _)| *kind == "AIMessageChunk")?;
    let mut delta = Delta { content: Content::of(fields.at("content")), ..Delta::default() };
    let pieces = fields.list("tool_call_chunks");
    if pieces.is_empty() {
        fields.list("tool_calls").iter().for_each(|call| delta.content.add_call(call));
    } else {
        // The blocks of the content have the same calls.
        delta.content.calls.clear();
        let index = |piece: &Value| piece.at("index").as_u64().unwrap_or_default();
        delta.calls = pieces.iter().map(|piece| (index(piece), content::call(piece))).collect();
        reading.take_keys(fields, &["tool_calls", "invalid_tool_calls"]);
    }
    reading.take(fields.at("additional_kwargs").at("tool_calls"));
    delta.ends = fields.word("chunk_position") == "last";
    Some(Ok(Chunk {
        stream: fields.id(&["id"]),
        ending: Ending::Unmarked,
        source: fields.clone(),
        ..Chunk::of(delta)
    }))
}
