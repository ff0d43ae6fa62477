//! The wire formats: where each keeps its prompts, its text and its calls.

mod chat;
mod messages;
mod responses;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

pub(super) use self::chat::{Chat, calls_of};
pub(super) use self::messages::Messages;
pub(super) use self::responses::Responses;
use super::exchange::{Asked, Exchange};
use super::failure::Failure;
use super::json;
use super::sse::Event;

/// A format. A value of it is one streamed answer.
pub(super) trait Wire: Send + Sync + 'static {
    /// Takes in a request, and changes the prompts that the model is not to see.
    fn ask(exchange: &mut Exchange, request: &mut Value) -> Result<Asked, Failure>;

    /// Applies the policy to an answer that came whole, and says whether that changed it.
    fn judge_whole(exchange: &mut Exchange, answer: &mut Value) -> Result<bool, Failure>;

    /// An answer that says `text`, for a request that is not sent.
    fn own_answer(request: &Value, text: &str) -> Value;

    fn own_stream(request: &Value, text: &str) -> String;

    fn new(holds_all: bool) -> Self;

    /// Takes the next event, and writes those that may leave. False if it was the last.
    fn take(
        &mut self,
        exchange: &mut Exchange,
        event: Event,
        out: &mut String,
    ) -> Result<bool, Failure>;

    /// The bytes of text so far.
    fn len(&self) -> usize;

    /// Whether the answer may end here, without its last event.
    fn is_whole(&self) -> bool {
        false
    }

    /// Writes the event that makes a client raise an error.
    fn fail(&mut self, failure: &Failure, out: &mut String) {
        Event::new(&failure.to_json()).write(out);
    }
}

/// Takes in instructions that a format keeps beside its messages.
fn instruct(exchange: &mut Exchange, instructions: &Value) -> Result<(), Failure> {
    if instructions.is_null() {
        return Ok(());
    }
    exchange.hear(&json!({"role": "system", "content": instructions})).map_err(Failure::bad_request)
}

fn messages_of(request: &mut Value) -> Result<&mut [Value], Failure> {
    match request.get_mut("messages") {
        Some(Value::Array(messages)) => Ok(messages),
        _ => Err(Failure::bad_request("the request has no array `messages`")),
    }
}

/// A text of the answer, which may be absent but may not be anything else.
fn text_of(value: &Value) -> Result<&str, Failure> {
    match value {
        Value::Null | Value::String(_) => Ok(super::json::word(value)),
        _ => Err(Failure::nonsense("a text is not a string")),
    }
}

/// The objects of an array of the answer, which may be absent.
fn objects_of<'a>(value: &'a Value, name: &str) -> Result<&'a [Value], Failure> {
    match &value[name] {
        Value::Null => Ok(&[]),
        Value::Array(items) if items.iter().all(Value::is_object) => Ok(items),
        _ => Err(Failure::nonsense(format!("`{name}` is not an array of objects"))),
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs())
}

/// An id for something of our own making.
fn own_id(prefix: &str) -> String {
    static MADE: AtomicU64 = AtomicU64::new(0);
    let seed =
        format!("{:?} {} {}", SystemTime::now(), std::process::id(), MADE.fetch_add(1, Relaxed));
    format!("{prefix}hedgerow{}", &crate::support::sha256(seed)[..24])
}

/// Where a part of one of OpenAI's messages has its words.
fn text_key(part: &Value) -> &'static str {
    let is_refusal = part["refusal"].is_string() && json::word(&part["text"]).is_empty();
    if is_refusal { "refusal" } else { "text" }
}

/// A call without a name would be allowed for having been misread.
fn name_of_call(call: &Value) -> Result<&str, Failure> {
    let name = call["name"].as_str().filter(|name| !name.is_empty());
    name.ok_or_else(|| Failure::nonsense("a call has no name"))
}
