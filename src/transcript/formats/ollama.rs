//! Ollama's `/api/chat` and `/api/generate`, where each line is a piece until `done` is true. A
//! request, and a chat's response that was not streamed, need no reader of their own.

use serde_json::Value;

use super::definition::{ALL_SHARED, Definition, MaybeChunk};
use crate::message::Role;
use crate::transcript::content::Content;
use crate::transcript::json::Lookup;
use crate::transcript::message::role_named;
use crate::transcript::reading::Reading;
use crate::transcript::stream::{Chunk, Delta, Ending};

pub(super) const FORMAT: Definition = Definition {
    shares: ALL_SHARED,
    chunk: Some(chunk),
    ..Definition::expecting("Ollama's lines with `done`, and `message` or `response`")
};

fn chunk(record: &Value, _: &Reading<'_>) -> MaybeChunk {
    let (ends, message) = (record.at("done").as_bool()?, record.at("message"));
    let is_chat = role_named(message.word("role")) == Some(Role::Assistant);
    if !is_chat && (!record.at("response").is_string() || record.has("prompt")) {
        return None;
    }
    let said = if is_chat { message.at("content") } else { record.at("response") };
    let mut content = Content::of(said);
    message.list("tool_calls").iter().for_each(|call| content.add_call(call));
    Some(Ok(Chunk {
        // Only the model's name tells one stream from another.
        stream: record.id(&["model"]).or(Some(String::new())),
        ending: if is_chat { Ending::TellsApart } else { Ending::Marked },
        ..Chunk::of(Delta { content, ends, ..Delta::default() })
    }))
}
