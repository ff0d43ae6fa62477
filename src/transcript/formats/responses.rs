//! OpenAI's Responses API, where calls, their outputs and reasoning are items beside the messages.

use serde_json::Value;

use super::definition::{Definition, MaybeChunk, Shape, Shared};
use crate::message::{Message, Role, ToolCall};
use crate::transcript::json::{self, Lookup};
use crate::transcript::reading::Reading;
use crate::transcript::stream::{Chunk, Delta};
use crate::transcript::{Turn, content, message};

pub(super) const FORMAT: Definition = Definition {
    shares: &[Shared::Messages, Shared::Exchange],
    conversation: Some(Shape { matches, read }),
    message: Some(Shape { matches: is_item, read: read_item }),
    chunk: Some(chunk),
    ..Definition::expecting("a Responses request with `input`, or a response with `output`")
};

fn matches(record: &Value) -> bool {
    let holds_items = |key| record.list(key).first().is_some_and(message::is_message);
    let is_answered = record.at("output").is_string() || record.at("response").is_object();
    holds_items("input")
        || holds_items("output")
        || record.word("object") == "response"
        || record.at("input").is_string() && (record.has("model") || is_answered)
}

fn read(record: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    match record.any(&["instructions", "instruction"]) {
        Value::Array(items) => message::read_all(items, reading, turns)?,
        text => message::push_instructions(text, reading, turns),
    }
    match record.at("input") {
        text @ Value::String(_) => message::push_words(Role::User, text, reading, turns)?,
        _ => message::read_all(record.list("input"), reading, turns)?,
    }
    match record.at("output") {
        text @ Value::String(_) => message::push_words(Role::Assistant, text, reading, turns)?,
        Value::Array(items) => message::read_all(items, reading, turns)?,
        body => drop(super::exchange::read_body(body, reading, turns)?),
    }
    // The shape that the answer must have.
    reading.take(record.at("text").at("format"));
    super::exchange::read_response_but_output(record, reading, turns)
}

/// Whether this is an item other than a message.
pub(super) fn is_item(item: &Value) -> bool {
    const WORDLESS: &[&str] = &[
        "reasoning",
        "item_reference",
        "compaction",
        "compaction_trigger",
        "configuration_update",
        "additional_tools",
        "program",
        "mcp_list_tools",
        "mcp_approval_request",
        "mcp_approval_response",
    ];
    let kind = item.word("type");
    // A logger may well call a whole exchange an `llm_call`.
    let names_a_call = kind.ends_with("_call_output") || !item.any(&["call_id", "name"]).is_null();
    let is_tool_use = (kind.ends_with("_call") || kind.ends_with("_output"))
        && (names_a_call || !item.at("output").is_string())
        && item.any(&["request", "response", "prompt", "text"]).is_null();
    (is_tool_use || WORDLESS.contains(&kind)) && !item.has("role")
}

fn read_item(item: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let kind = item.word("type");
    if kind.ends_with("_output") {
        let output = reading.take(item.at("output"));
        turns.push(content::result(item.id(&["call_id", "id"]), None, output).into());
    } else if let Some(tool) = kind.strip_suffix("_call") {
        reading.take_keys(item, &["arguments", "args", "input", "function", "revised_prompt"]);
        reading.take_keys(item, INPUT_KEYS);
        reading.take_keys(item, OUTPUT_KEYS);
        turns.push(Message::assistant("").with_call(call(tool, item)).into());
    } else {
        reading.take(item);
    }
    Ok(())
}

const INPUT_KEYS: &[&str] = &["action", "operation", "queries", "code"];
const OUTPUT_KEYS: &[&str] = &["output", "outputs", "results", "error"];

/// A built-in tool is named by its item's type, and may bring its own output.
fn call(tool: &str, item: &Value) -> ToolCall {
    let mut call = content::call(item);
    if call.name.is_empty() {
        tool.clone_into(&mut call.name);
    }
    if call.input.is_empty() {
        call.input = json::text(item.any(INPUT_KEYS)).into_owned();
    }
    let output = item.any(OUTPUT_KEYS);
    call.output = (!output.is_null()).then(|| content::output_text(output));
    call
}

/// The last event has the whole response, so the pieces count only if that never comes.
fn chunk(event: &Value, reading: &Reading<'_>) -> MaybeChunk {
    let stage = event.word("type").strip_prefix("response.")?;
    let (mut delta, mut whole) = (Delta::default(), Vec::new());
    let item = event.at("item");
    match stage {
        "output_text.delta" | "refusal.delta" => delta.content.add_piece(event.word("delta")),
        "output_text.done" | "refusal.done" => {
            delta.repeats.push(json::text(event.any(&["text", "refusal"])).into_owned());
        }
        "output_item.added" => delta.content.is_broken_off = true,
        "output_item.done" if item.word("type").ends_with("_call") => {
            delta.content.calls.push(call(item.word("type").trim_end_matches("_call"), item));
        }
        "completed" | "incomplete" | "failed" => {
            delta.ends = true;
            let response = event.at("response");
            if !response.list("output").is_empty()
                && let Err(why) = read(response, reading, &mut whole)
            {
                return Some(Err(why));
            }
        }
        _ => {}
    }
    reading.take_keys(event, &["item", "part", "delta", "annotation"]);
    if stage.ends_with(".done") {
        reading.take_keys(event, &["text", "refusal", "arguments", "code"]);
    }
    reading.take(event.at("response").at("instructions"));
    Some(Ok(Chunk { begins: stage == "created", whole, ..Chunk::of(delta) }))
}
