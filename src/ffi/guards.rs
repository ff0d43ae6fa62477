//! Asking the guards about what has not happened yet. Nothing here changes a conversation.

use super::{Error, read_options, warning_lines};
use crate::message::Message;
use crate::records::{Record, push_json_line};
use crate::runtime::Conversation;
use crate::transcript;

/// The `call` record of the one call in `json`: `{"name", "arguments"}`, or a call as OpenAI,
/// Anthropic or LangChain write one.
pub fn preview_call(
    conversation: &mut Conversation,
    id: &str,
    json: &str,
) -> Result<Vec<u8>, Error> {
    // As text, so that what reaches the reader is all that the caller wrote.
    serde_json::from_str::<serde::de::IgnoredAny>(json).map_err(Error::malformed)?;
    let json = format!(r#"{{"role": "assistant", "tool_calls": [{json}]}}"#);
    let (message, lines) = read_calls(conversation, &json)?;
    if message.calls.is_empty() {
        return Err(Error::malformed("this is not a tool call"));
    }
    judge_calls(conversation, id, &message, lines)
}

/// A `call` record for each call of the assistant's message in `json`.
pub fn preview_calls(
    conversation: &mut Conversation,
    id: &str,
    json: &str,
) -> Result<Vec<u8>, Error> {
    let (message, lines) = read_calls(conversation, json)?;
    judge_calls(conversation, id, &message, lines)
}

/// One message with all the calls, and the lines of any warnings.
fn read_calls(conversation: &Conversation, json: &str) -> Result<(Message, Vec<u8>), Error> {
    let (messages, warnings) = transcript::read_message(json, &read_options(conversation.pack()))
        .map_err(Error::malformed)?;
    let mut messages = messages.into_iter();
    // A reader cuts a message where text follows a call.
    let mut message = messages.next().unwrap_or_else(|| Message::assistant(""));
    message.calls.extend(messages.flat_map(|later| later.calls));
    // No guard names such a call, so it would be allowed for having been misread.
    if message.calls.iter().any(|call| call.name.is_empty()) {
        return Err(Error::malformed("a tool call has no `name`"));
    }
    Ok((message, warning_lines(warnings)))
}

fn judge_calls(
    conversation: &mut Conversation,
    id: &str,
    message: &Message,
    mut lines: Vec<u8>,
) -> Result<Vec<u8>, Error> {
    let turn = &conversation.next_turn(message);
    for call in &conversation.preview_calls(message)? {
        push_json_line(&mut lines, &Record::Call { conversation: id, turn, call });
    }
    Ok(lines)
}

/// The `prompt` record of a user's turn that has this text.
pub fn preview_prompt(
    conversation: &mut Conversation,
    id: &str,
    text: &str,
) -> Result<Vec<u8>, Error> {
    let (message, mut lines) = (Message::user(text), Vec::new());
    let (turn, prompt) =
        (&conversation.next_turn(&message), &conversation.preview_prompt(&message)?);
    push_json_line(&mut lines, &Record::Prompt { conversation: id, turn, prompt });
    Ok(lines)
}
