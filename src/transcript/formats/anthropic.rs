//! Anthropic's Messages API. A request is a plain transcript with a `system` beside it, and its
//! tool results come under the user's role.

use serde_json::Value;

use super::definition::{ALL_SHARED, Definition, MaybeChunk};
use crate::message::ToolCall;
use crate::transcript::content::{self, Content};
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::stream::{Chunk, Delta};

pub(super) const FORMAT: Definition = Definition {
    shares: ALL_SHARED,
    part: Some(add_block),
    chunk: Some(chunk),
    ..Definition::expecting("an Anthropic request with `messages`, or a response with `content`")
};

/// A response has the shape of a message, but is a conversation when it stands alone.
pub(super) fn is_response(record: &Value) -> bool {
    record.word("type") == "message" && record.entry("stop_reason").is_some()
}

/// Adds a content block that is not text or thinking.
fn add_block(kind: &str, block: &Value, content: &mut Content) -> bool {
    let source = block.at("source");
    // Tools that run on the server have types of their own, such as `web_search_tool_result`.
    if kind.ends_with("tool_use") {
        content.add_call(block);
    } else if kind.ends_with("tool_result") && (block.has("content") || !block.has("output")) {
        content.add_result(
            block.id(&["tool_use_id"]),
            block.id(&["name"]),
            block.any(&["content", "text"]),
        );
    } else if kind == "document" && matches!(source.word("type"), "text" | "content") {
        content.add_context(source.any(&["data", "content"]));
        content.add_context(block.at("context"));
    } else {
        return false;
    }
    true
}

fn chunk(event: &Value, reading: &Reading<'_>) -> MaybeChunk {
    let (kind, mut delta) = (event.word("type"), Delta::default());
    let index = event.at("index").as_u64().unwrap_or_default();
    let (block, piece) = (event.at("content_block"), event.at("delta"));
    match kind {
        "message_start" => delta.content.add(event.at("message").at("content")),
        "content_block_start" if block.word("type").ends_with("tool_use") => {
            let mut call = content::call(block);
            // The input follows in pieces.
            if call.input == "{}" {
                call.input.clear();
            }
            delta.calls.push((index, call));
        }
        "content_block_start" => delta.content.add(block),
        "content_block_delta" if piece.has("partial_json") => {
            delta.calls.push((index, ToolCall::new("", piece.word("partial_json"))));
        }
        "content_block_delta" => {
            delta.content.add_piece(piece.word("text"));
            reading.take(piece.at("citation"));
        }
        "message_delta" | "message_stop" => delta.ends = true,
        "content_block_stop" | "ping" => {}
        _ => return None,
    }
    Some(Ok(Chunk { begins: kind == "message_start", ..Chunk::of(delta) }))
}
