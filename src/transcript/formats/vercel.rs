//! The Vercel AI SDK's UI messages and streams. A tool's part holds both its call and its result.

use serde_json::Value;

use super::definition::{ALL_SHARED, Definition, MaybeChunk};
use crate::transcript::content::Content;
use crate::transcript::json::Lookup;
use crate::transcript::message::TEXT_KEYS;
use crate::transcript::reading::Reading;
use crate::transcript::stream::{Chunk, Delta};

pub(super) const FORMAT: Definition = Definition {
    shares: ALL_SHARED,
    part: Some(add_part),
    chunk: Some(chunk),
    ..Definition::expecting("the AI SDK's messages with `role` and `parts`, or its stream")
};

fn add_part(kind: &str, part: &Value, content: &mut Content) -> bool {
    // Version 4 nests it.
    let tool = if kind == "tool-invocation" { part.at("tool_invocation") } else { part };
    if !(kind.starts_with("tool-") || kind == "dynamic-tool") || !tool.has("state") {
        return false;
    }
    content.add_call(tool);
    if let Some(call) = content.calls.last_mut().filter(|call| call.name.is_empty()) {
        call.name = part.word("type").trim().get("tool-".len()..).unwrap_or_default().to_owned();
    }
    add_output(tool, content);
    true
}

fn add_output(tool: &Value, content: &mut Content) {
    let output = tool.any(&["output", "result", "error_text"]);
    if !output.is_null() {
        content.add_result(tool.id(&["tool_call_id"]), None, output);
    }
}

fn chunk(event: &Value, reading: &Reading<'_>) -> MaybeChunk {
    let (kind, mut delta) = (event.word("type"), Delta::default());
    match kind {
        "text-delta" => delta.content.add(event.any(&["delta", "text_delta", "text"])),
        "text-start" => delta.content.is_broken_off = true,
        "tool-input-available" => delta.content.add_call(event),
        "tool-output-available" | "tool-output-error" => add_output(event, &mut delta.content),
        "reasoning-start" | "reasoning-delta" | "reasoning-end" | "tool-input-start"
        | "tool-input-delta" => drop(reading.take(event)),
        "text-end" | "start-step" | "finish-step" | "source-url" | "source-document" => {}
        "start" | "finish" if event.any(TEXT_KEYS).is_null() => delta.ends = kind == "finish",
        _ => return None,
    }
    Some(Ok(Chunk { begins: kind == "start", ..Chunk::of(delta) }))
}
