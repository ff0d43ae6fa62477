//! What one record of a file holds: a conversation, a part of one, or a fault.

use std::collections::VecDeque;
use std::num::NonZeroU64;

use serde_json::Value;

use super::formats::otel;
use super::input::{Input, Slice};
use super::json::Lookup;
use super::warning::Note;
use super::{ReadOptions, Turn, annotations};
use crate::message::{Fields, Role};

/// The keys under which a message names its conversation.
pub(super) const CONVERSATION_IDS: &[&str] = &[
    "conversation_id",
    "conversation",
    "conv_id",
    "session_id",
    "thread_id",
    "chat_id",
    "dialogue_id",
    "dialog_id",
    "session",
    "thread",
];

/// Roughly what a turn takes in memory beside its text.
pub(super) const TURN_BYTES: u64 = 512;

pub(super) enum Record {
    /// JSON that is known to be one conversation, left for another thread to parse.
    Unparsed(Slice),
    Whole(Draft),
    /// Some of the conversation with this id; without one, of the unnamed conversation.
    Part(Option<String>, Part),
    /// The unnamed conversation ends here.
    Break,
    Fault(String),
    Note(Note),
}

#[derive(Default)]
pub(super) struct Part {
    pub(super) turns: Vec<Turn>,
    /// These become turns only once all are known, since they repeat each other and come in any
    /// order.
    pub(super) spans: Vec<otel::Span>,
    /// The conversation's own.
    pub(super) fields: Fields,
}

impl Part {
    pub(super) fn append(&mut self, other: Part) {
        self.turns.extend(other.turns);
        self.spans.extend(other.spans);
        if self.fields.is_empty() {
            self.fields = other.fields;
        }
    }

    pub(super) fn text_bytes(&self) -> u64 {
        self.turns.iter().map(text_bytes).chain(self.spans.iter().map(otel::Span::text_bytes)).sum()
    }

    /// Roughly what it takes in memory.
    pub(super) fn held_bytes(&self) -> u64 {
        held_bytes(&self.turns) + self.spans.iter().map(otel::Span::text_bytes).sum::<u64>()
    }

    pub(super) fn into_draft(mut self, id: Option<String>) -> Draft {
        self.turns.extend(otel::merge(self.spans));
        Draft { id, fields: self.fields, turns: self.turns, ..Draft::default() }
    }
}

impl Record {
    /// Roughly what it takes in memory.
    pub(super) fn bytes(&self) -> u64 {
        match self {
            Record::Unparsed(slice) => slice.bytes().len() as u64,
            Record::Whole(draft) => held_bytes(&draft.turns),
            Record::Part(_, part) => part.held_bytes(),
            Record::Break | Record::Fault(_) | Record::Note(_) => TURN_BYTES,
        }
    }

    pub(super) fn turns(conversation: Option<String>, turns: Vec<Turn>) -> Record {
        Record::Part(conversation, Part { turns, ..Part::default() })
    }
}

/// A conversation that has yet to be given its place.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) id: Option<String>,
    pub(super) fields: Fields,
    pub(super) turns: Vec<Turn>,
    pub(super) notes: Vec<Note>,
    /// Whether the assistant spoke in an earlier piece of a live conversation.
    pub(super) was_answered: bool,
}

impl Draft {
    /// A conversation of these turns, with the id and the signals that `source` gives it.
    pub(super) fn new(
        source: &Value,
        turns: Vec<Turn>,
        options: &ReadOptions,
    ) -> Result<Draft, String> {
        let own = source.id(&["id", "uuid", "custom_id", "response_id"]);
        let id = own.or_else(|| source.id(CONVERSATION_IDS));
        Ok(Draft { id, fields: annotations::fields(source, options)?, turns, ..Draft::default() })
    }
}

/// Records, each with the line that it starts on.
pub(super) type Records = VecDeque<(u64, Record)>;

/// Reads one layout of file: JSON, a table or text.
pub(super) trait Reader: Send {
    /// Adds the records of the next stretch of input, if it has any. False once the input is over.
    fn read(&mut self, records: &mut Records) -> bool;

    fn input(&mut self) -> &mut Input;

    /// What the input should have held, if it turns out to have no conversation.
    fn expectation(&self) -> &'static str;
}

pub(super) fn held_bytes(turns: &[Turn]) -> u64 {
    turns.iter().map(|turn| TURN_BYTES + text_bytes(turn)).sum::<u64>() + TURN_BYTES
}

/// Gives a part's turns their line, or takes them away if one is too large.
pub(super) fn place(part: &mut Part, line: u64, options: &ReadOptions) -> Result<(), String> {
    part.turns.iter_mut().for_each(|turn| turn.line = NonZeroU64::new(line));
    check_message_sizes(&part.turns, options).inspect_err(|_| part.turns.clear())
}

/// Whether the assistant says or does anything.
pub(super) fn has_answer(turns: &[Turn]) -> bool {
    turns.iter().rev().any(|Turn { message, .. }| {
        message.role == Role::Assistant
            && !(message.content.trim_start().is_empty() && message.calls.is_empty())
    })
}

pub(super) fn check_message_sizes(turns: &[Turn], options: &ReadOptions) -> Result<(), String> {
    let limit = options.max_message_bytes;
    if turns.iter().any(|turn| text_bytes(turn) > limit) {
        return Err(message_too_large(options));
    }
    Ok(())
}

pub(super) fn text_bytes(turn: &Turn) -> u64 {
    let calls = turn.message.calls.iter();
    let calls = calls.map(|call| call.input.len() + call.output.as_ref().map_or(0, String::len));
    (turn.message.content.len() + calls.sum::<usize>()) as u64
}

pub(super) fn message_too_large(options: &ReadOptions) -> String {
    let limit = size(options.max_message_bytes);
    format!("a message is larger than the limit of {limit}; --max-message-bytes raises it")
}

pub(super) fn conversation_too_large(options: &ReadOptions) -> String {
    let limit = size(options.max_conversation_bytes);
    format!(
        "the conversation is larger than the limit of {limit}; --max-conversation-bytes raises it"
    )
}

fn size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| bytes > 0 && bytes.trailing_zeros() >= *shift) {
        Some((shift, unit)) => format!("{} {unit}", bytes >> shift),
        None => format!("{bytes} bytes"),
    }
}
