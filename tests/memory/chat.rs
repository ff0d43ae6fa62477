//! Builds a conversation, and reads back what `std.general` made of it.

use serde_json::{Value, json};

use crate::support::Scratch;

pub(crate) const NOTHING: [&str; 0] = [];

pub(crate) fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

pub(crate) fn assistant(text: &str) -> Value {
    json!({"role": "assistant", "content": text})
}

/// The message, with one candidate from the host.
pub(crate) fn with_candidate(mut message: Value, candidate: Value) -> Value {
    message["candidates"] = json!([candidate]);
    message
}

pub(crate) fn candidate(kind: &str, summary: &str, confidence: &str) -> Value {
    json!({"kind": kind, "summary": summary, "confidence": confidence})
}

#[derive(Debug)]
pub(crate) struct Memory {
    pub(crate) deltas: Vec<Value>,
    pub(crate) items: Vec<Value>,
}

impl Memory {
    pub(crate) fn after(messages: &[Value]) -> Memory {
        let transcript = json!({"messages": messages}).to_string();
        let ran = Scratch::new().pipe(&["run", "--format", "jsonl", "-"], transcript);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        Memory { deltas: ran.records_of("delta"), items: ran.records_of("item") }
    }

    /// After these turns of the user's.
    pub(crate) fn of(turns: &[&str]) -> Memory {
        Memory::after(&Vec::from_iter(turns.iter().copied().map(user)))
    }

    pub(crate) fn retired(&self) -> Vec<&str> {
        self.summaries(|item| item["status"] == "superseded")
    }

    pub(crate) fn active(&self) -> Vec<&str> {
        self.summaries(|item| item["status"] == "active")
    }

    pub(crate) fn tentative(&self) -> Vec<&str> {
        self.summaries(|item| item["status"] == "tentative")
    }

    pub(crate) fn promoted(&self) -> Vec<&str> {
        self.summaries(|item| item["promote"] == true)
    }

    /// The last delta that the host proposed.
    pub(crate) fn hosts_delta(&self) -> &Value {
        self.deltas.iter().rfind(|delta| delta["origin"] == "host").expect("a host's delta")
    }

    fn summaries(&self, wanted: impl Fn(&Value) -> bool) -> Vec<&str> {
        let items = self.items.iter().filter(|item| wanted(item));
        items.map(|item| item["summary"].as_str().unwrap()).collect()
    }
}
