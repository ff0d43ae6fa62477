//! Server-sent events, as <https://html.spec.whatwg.org/multipage/server-sent-events.html> has them.

use std::mem;

use serde_json::Value;

use super::failure::Failure;
use super::json;

#[derive(Clone, Debug, Default)]
pub(super) struct Event {
    /// Its `event`, `id` and `retry` lines.
    head: String,
    pub(super) data: String,
}

impl Event {
    /// An event of our own. Where the data has a `type`, that is its name.
    pub(super) fn new(data: &Value) -> Event {
        let head = data["type"].as_str().map(|name| format!("event: {name}\n"));
        Event { head: head.unwrap_or_default(), data: data.to_string() }
    }

    /// The data, with the event's name as its `type` if it has none.
    pub(super) fn parse(&self) -> Result<Value, Failure> {
        let (_, mut data) = json::object(self.data.as_bytes())
            .map_err(|cause| Failure::nonsense(format!("an event: {cause}")))?;
        let name = self.head.lines().rev().find_map(|line| line.strip_prefix("event:"));
        if let Some(name) = name.filter(|_| data["type"].is_null()) {
            data["type"] = name.trim().into();
        }
        Ok(data)
    }

    pub(super) fn with_data(&self, data: &Value) -> Event {
        Event { head: self.head.clone(), data: json::rewritten(&self.data, data) }
    }

    pub(super) fn write(&self, out: &mut String) {
        out.push_str(&self.head);
        self.data.split('\n').for_each(|line| out.extend(["data: ", line, "\n"]));
        out.push('\n');
    }
}

pub(super) enum Frame {
    Event(Event),
    /// A line that opens with a colon.
    Comment(String),
}

/// Cuts bytes into frames, wherever the reads ended.
#[derive(Default)]
pub(super) struct Reader {
    line: Vec<u8>,
    /// Each line of its data ends in a line feed.
    event: Event,
    is_after_return: bool,
}

impl Reader {
    /// The next frame that `bytes` complete. It takes what it has read off their front.
    pub(super) fn next(&mut self, bytes: &mut &[u8]) -> Result<Option<Frame>, Failure> {
        while !bytes.is_empty() {
            if mem::take(&mut self.is_after_return) {
                *bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
            }
            let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) else {
                self.line.extend_from_slice(mem::take(bytes));
                break;
            };
            self.line.extend_from_slice(&bytes[..end]);
            (self.is_after_return, *bytes) = (bytes[end] == b'\r', &bytes[end + 1..]);
            let frame = self.end_line()?;
            self.line.clear();
            if frame.is_some() {
                return Ok(frame);
            }
        }
        Ok(None)
    }

    /// How many bytes wait for the end of their event.
    pub(super) fn pending(&self) -> usize {
        self.line.len() + self.event.head.len() + self.event.data.len()
    }

    fn end_line(&mut self) -> Result<Option<Frame>, Failure> {
        let line = str::from_utf8(&self.line).map_err(|_| Failure::nonsense("it is not UTF-8"))?;
        let line = line.strip_prefix('\u{feff}').unwrap_or(line);
        match line.split_once(':').unwrap_or((line, "")) {
            _ if line.is_empty() => {
                let mut event = mem::take(&mut self.event);
                event.data.pop();
                return Ok((!event.data.is_empty()).then_some(Frame::Event(event)));
            }
            ("", _) => return Ok(Some(Frame::Comment(line.to_owned()))),
            ("data", data) => {
                self.event.data.extend([data.strip_prefix(' ').unwrap_or(data), "\n"])
            }
            ("event" | "id" | "retry", _) => self.event.head.extend([line, "\n"]),
            _ => {}
        }
        Ok(None)
    }
}
