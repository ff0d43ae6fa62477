//! LlamaIndex's `ChatMessage`, whose parts are `blocks`, each with a `block_type`.

use serde_json::Value;

use super::definition::{ALL_SHARED, Definition, Shape};
use super::langchain;
use crate::transcript::content::Content;
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    shares: ALL_SHARED,
    message: Some(Shape { matches, read }),
    part: Some(add_block),
    ..Definition::expecting("LlamaIndex messages with `role` and `blocks`")
};

fn matches(source: &Value) -> bool {
    source.at("blocks").is_array() && source.has("role") && source.any(message::TEXT_KEYS).is_null()
}

fn read(source: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let role = message::role(source.word("role"))?;
    let source = langchain::with_provider_fields(source);
    message::read_said(role, source.entry("blocks"), &source, reading, turns)
}

fn add_block(_: &str, block: &Value, content: &mut Content) -> bool {
    match block.word("block_type") {
        "thinking" => content.add_thinking(block),
        "tool_call" => content.add_call(block),
        "citable" => content.add_context(block.at("content")),
        "citation" => content.add_cited(block.at("cited_content").word("text")),
        _ => return false,
    }
    true
}
