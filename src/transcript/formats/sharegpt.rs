//! ShareGPT data sets: `conversations` of `from` and `value`, with LLaMA-Factory's roles for tools.

use serde_json::Value;

use super::definition::{Definition, Shape, Shared};
use crate::message::ToolCall;
use crate::transcript::annotations::one_or_many;
use crate::transcript::content::Content;
use crate::transcript::json::{self, Lookup};
use crate::transcript::reading::Reading;
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    shares: &[Shared::Messages],
    conversation: Some(Shape { matches, read }),
    ..Definition::expecting("a ShareGPT record with `conversations`")
};

fn matches(record: &Value) -> bool {
    let list = record.at("conversations").as_array();
    let is_empty_conversation = |list: &Vec<Value>| list.is_empty() && record.has("id");
    list.is_some_and(|list| {
        list.first().is_some_and(message::is_message) || is_empty_conversation(list)
    })
}

fn read(record: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    message::push_instructions(record.at("system"), reading, turns);
    message::read_all(record.list("conversations"), reading, turns)?;
    // A preference data set keeps the last reply apart.
    if message::is_message(record.at("chosen")) {
        message::read(record.at("chosen"), reading, turns)?;
    }
    reading.take(record.at("rejected"));
    Ok(())
}

pub(in crate::transcript) fn is_call(role: &str) -> bool {
    json::is_any(role, &["function_call", "tool_call"])
}

/// The calls of a `function_call` message, which has them as JSON in its text.
pub(in crate::transcript) fn calls(source: &Value) -> Content {
    let value = json::unquoted(source.any(message::TEXT_KEYS));
    let mut content = Content::default();
    for call in one_or_many(&value) {
        if call.is_object() {
            content.add_call(call);
        } else {
            content.taken.all(call);
            content.calls.push(ToolCall::new("", json::text(call)));
        }
    }
    content
}
