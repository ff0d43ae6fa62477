//! Messages in and out. Unlike `lsp-server`'s own reader, this one outlives a message that is
//! malformed, and mends text that JSON can carry but Rust cannot.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// A message that could not be read, and so has only an error for an answer.
pub(super) struct Malformed {
    id: Value,
    code: ErrorCode,
    cause: String,
}

/// The next message; none once the client has gone.
pub(super) fn read(input: &mut impl BufRead) -> Option<Result<Message, Malformed>> {
    let length = content_length(input)?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|read| *read as u64 == length)?;
    Some(decode(body))
}

pub(super) fn write(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// Answers by hand, because a `Response` cannot have a null id.
pub(super) fn reject(Malformed { id, code, cause }: Malformed) -> io::Result<()> {
    let error = json!({ "code": code as i32, "message": cause });
    let body = json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

/// Reads to the end of the next header that gives a length, past anything else.
fn content_length(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return length;
        }
    }
}

fn decode(mut body: Vec<u8>) -> Result<Message, Malformed> {
    crate::support::replace_lone_surrogates(&mut body);
    let value: Value = serde_json::from_str(&String::from_utf8_lossy(&body)).map_err(|error| {
        Malformed { id: Value::Null, code: ErrorCode::ParseError, cause: error.to_string() }
    })?;
    let id = value.get("id").cloned().unwrap_or_default();
    match serde_json::from_value(value) {
        // With an id that does not fit, a request would pass for a notification.
        Ok(Message::Notification(_)) if !id.is_null() => {}
        Ok(message) => return Ok(message),
        Err(_) => {}
    }
    let cause = "not a JSON-RPC request, response or notification".to_owned();
    Err(Malformed { id, code: ErrorCode::InvalidRequest, cause })
}
