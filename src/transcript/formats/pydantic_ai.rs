//! Pydantic AI's messages. They have a `kind` in place of a role, and a request's parts are the
//! system's, the user's and the tools' together.

use serde_json::Value;

use super::definition::{ALL_SHARED, Definition, Shape};
use crate::message::Role;
use crate::transcript::content::Content;
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    shares: ALL_SHARED,
    message: Some(Shape { matches, read }),
    part: Some(add_part),
    ..Definition::expecting("Pydantic AI messages with `kind` and `parts`")
};

fn matches(source: &Value) -> bool {
    matches!(source.word("kind"), "request" | "response") && source.at("parts").is_array()
}

fn read(source: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let role = if source.word("kind") == "request" { Role::User } else { Role::Assistant };
    let content = Content::said_by(role, source.at("parts"));
    // Every request repeats them, so those that only return results need not.
    let instructions = reading.take(source.at("instructions"));
    if content.results.is_empty() {
        message::push_instructions(instructions, reading, turns);
    }
    message::push(role, content, source, reading, turns)
}

fn add_part(_: &str, part: &Value, content: &mut Content) -> bool {
    let said = part.at("content");
    match part.word("part_kind") {
        "text" | "user-prompt" => content.add(said),
        "thinking" => content.add_thinking(part),
        "system-prompt" => content.add_context(said),
        "retry-prompt" if !part.has("tool_name") => content.add_context(said),
        kind if kind.ends_with("tool-return") || kind == "retry-prompt" => {
            content.add_result(part.id(&["tool_call_id"]), part.id(&["tool_name"]), said);
        }
        kind if kind.ends_with("tool-call") => content.add_call(part),
        _ => return false,
    }
    true
}
