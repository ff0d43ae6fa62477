//! LangGraph's states, as the stream mode `values` and a thread's history give them. Each holds
//! the messages so far, which keep their ids, so only those that are new are passed on.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::definition::Log;
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::record::{CONVERSATION_IDS, Part, Record, Records};
use crate::transcript::{ReadOptions, Turn, annotations, message};

pub(super) struct States {
    live: bool,
    /// The messages of the threads that have names, with their threads.
    named: HashSet<u64>,
    /// Those of the latest thread that has none, and how many of them the last state had.
    unnamed: HashSet<u64>,
    last_length: usize,
}

pub(super) fn log(live: bool) -> Box<dyn Log> {
    Box::new(States {
        live,
        named: HashSet::default(),
        unnamed: HashSet::default(),
        last_length: 0,
    })
}

fn state(record: &Value) -> &Value {
    if record.has("checkpoint") || record.has("next") || record.has("channel_values") {
        record.any(&["values", "channel_values"])
    } else {
        record
    }
}

fn thread(record: &Value) -> Option<String> {
    let holders = [record.at("checkpoint"), record.at("config").at("configurable"), record];
    holders.iter().find_map(|holder| holder.id(CONVERSATION_IDS))
}

fn has_typed_id(message: &Value) -> bool {
    let fields = Some(message.any(&["kwargs", "data"])).filter(|it| it.is_object());
    !message.has("role") && message.has("type") && fields.unwrap_or(message).at("id").is_string()
}

impl Log for States {
    fn claims(&self, record: &Value) -> bool {
        let state = state(record);
        if !std::ptr::eq(state, record) {
            // A thread's first checkpoint has no messages yet.
            return state.has("messages") || state.is_object() && thread(record).is_some();
        }
        let messages = record.list("messages");
        // Whoever writes a conversation to a pipe waits for its end.
        !(self.live || messages.is_empty() || record.has("id"))
            && messages.iter().all(has_typed_id)
            && record.any(&["response", "output", "system"]).is_null()
    }

    fn add(
        &mut self,
        line: u64,
        record: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) -> Result<(), String> {
        let mut turns = Vec::new();
        message::read_all(state(record).list("messages"), reading, &mut turns)?;
        // What the next step will do is in the next state.
        reading.take_keys(record, &["tasks", "interrupts"]);
        let thread = thread(record);
        let keys = keys(thread.as_deref(), &turns);
        let seen = if thread.is_some() { &mut self.named } else { &mut self.unnamed };
        if thread.is_none() {
            let shared = keys.iter().filter(|key| seen.contains(key)).count();
            if shared == 0 || shared < keys.len().min(self.last_length) {
                *seen = HashSet::default();
                records.push_back((line, Record::Break));
            }
            self.last_length = keys.len();
        }
        let mut keys = keys.into_iter();
        turns.retain(|_| keys.next().is_some_and(|key| seen.insert(key)));
        let fields = annotations::fields(record, reading)?;
        records.push_back((line, Record::Part(thread, Part { turns, fields, ..Part::default() })));
        Ok(())
    }

    fn flush(&mut self, _: &ReadOptions, records: &mut Records) {
        if !std::mem::take(&mut self.unnamed).is_empty() {
            records.push_back((0, Record::Break));
        }
    }
}

/// A message that was edited is a new one, and so is the second of two that are alike.
fn keys(thread: Option<&str>, turns: &[Turn]) -> Vec<u64> {
    let (hasher, mut met) = (FixedState::default(), HashMap::<u64, u64>::default());
    let key = |Turn { message, .. }: &Turn| {
        let inputs = Vec::from_iter(message.calls.iter().map(|call| (&call.name, &call.input)));
        let role = message.role.as_str();
        let hash = hasher.hash_one((thread, &message.id, role, &message.content, inputs));
        hasher.hash_one((hash, *met.entry(hash).and_modify(|times| *times += 1).or_default()))
    };
    turns.iter().map(key).collect()
}
