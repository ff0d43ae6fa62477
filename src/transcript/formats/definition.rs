//! What a format tells the shared readers, and the questions that they put to the table.

use serde_json::Value;

use super::{FORMATS, Format, exchange};
use crate::transcript::content::Content;
use crate::transcript::reading::Reading;
use crate::transcript::record::{Draft, Records};
use crate::transcript::stream::Chunk;
use crate::transcript::{ReadOptions, Turn};

pub(in crate::transcript) type Read =
    fn(&Value, &Reading<'_>, &mut Vec<Turn>) -> Result<(), String>;
pub(super) type MaybeChunk = Option<Result<Chunk, String>>;

/// A format is whichever of these it has. Messages and parts are known wherever they stand, since
/// logs mix them freely.
pub(super) struct Definition {
    /// What a file in this format holds, to follow "expected".
    pub(super) expects: &'static str,
    /// What else `--input` lets through under its name.
    pub(super) shares: &'static [Shared],
    /// A record that is a whole conversation.
    pub(super) conversation: Option<Shape>,
    /// Whether such a record is one even if it has a role.
    pub(super) outranks_messages: bool,
    pub(super) message: Option<Shape>,
    /// Adds a part of a message, given its type in lower case, and says whether it knew it.
    pub(super) part: Option<fn(&str, &Value, &mut Content) -> bool>,
    /// What a record adds to a streamed reply, if it is a chunk of one.
    pub(super) chunk: Option<fn(&Value, &Reading<'_>) -> MaybeChunk>,
    /// Makes a reader for records that depend on those around them, given whether they are live.
    pub(super) log: Option<fn(bool) -> Box<dyn Log>>,
}

impl Definition {
    pub(super) const fn expecting(expects: &'static str) -> Definition {
        Definition {
            expects,
            shares: &[],
            conversation: None,
            outranks_messages: false,
            message: None,
            part: None,
            chunk: None,
            log: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) matches: fn(&Value) -> bool,
    pub(super) read: Read,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shared {
    /// An object with `messages`.
    Chat,
    /// Messages that stand alone, or in a bare array.
    Messages,
    /// A request beside its response.
    Exchange,
}

pub(super) const ALL_SHARED: &[Shared] = &[Shared::Chat, Shared::Messages, Shared::Exchange];

pub(super) trait Log: Send {
    /// Whether a record is this log's, whatever else it looks like.
    fn claims(&self, record: &Value) -> bool;

    /// Whether a record that is nothing else is this log's.
    fn claims_leftover(&self, _record: &Value) -> bool {
        false
    }

    fn add(
        &mut self,
        line: u64,
        record: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) -> Result<(), String>;

    /// Adds what it was holding back, since another kind of record or the end has come.
    fn flush(&mut self, _options: &ReadOptions, _records: &mut Records) {}
}

pub(super) fn is_allowed(options: &ReadOptions, format: Format) -> bool {
    options.format.is_none_or(|forced| forced == format)
}

pub(super) fn shares(options: &ReadOptions, shared: Shared) -> bool {
    options.format.is_none_or(|forced| forced.definition().shares.contains(&shared))
}

pub(super) fn shape_of(record: &Value, options: &ReadOptions) -> Option<Shape> {
    let is_allowed = |format| {
        is_allowed(options, format) || format == Format::Plain && shares(options, Shared::Chat)
    };
    let own = FORMATS.iter().filter(|(format, _)| is_allowed(*format));
    let exchange = shares(options, Shared::Exchange).then_some(exchange::SHAPE);
    let mut shapes = own.filter_map(|(_, definition)| definition.conversation).chain(exchange);
    shapes.find(|shape| (shape.matches)(record))
}

/// Reads a record as a whole conversation, if it is one.
pub(super) fn conversation(record: &Value, reading: &Reading<'_>) -> Option<Result<Draft, String>> {
    let mut turns = Vec::new();
    let read = (shape_of(record, reading)?.read)(record, reading, &mut turns);
    Some(read.and_then(|()| Draft::new(record, turns, reading)))
}

/// Whether a record is one message. It may have keys, such as `candidates` or `input`, that also
/// mark a conversation.
pub(super) fn is_lone_message(record: &Value) -> bool {
    let outranking = FORMATS.iter().filter(|(_, definition)| definition.outranks_messages);
    let mut shapes = outranking.filter_map(|(_, definition)| definition.conversation);
    crate::transcript::message::is_message(record) && !shapes.any(|shape| (shape.matches)(record))
}

/// The reader for a message of some format's own shape.
pub(in crate::transcript) fn message_reader(source: &Value) -> Option<Read> {
    let mut shapes = FORMATS.iter().filter_map(|(_, definition)| definition.message);
    shapes.find(|shape| (shape.matches)(source)).map(|shape| shape.read)
}

pub(in crate::transcript) fn is_message(source: &Value) -> bool {
    message_reader(source).is_some()
}

pub(in crate::transcript) fn add_part(kind: &str, part: &Value, content: &mut Content) -> bool {
    FORMATS.iter().filter_map(|(_, definition)| definition.part).any(|add| add(kind, part, content))
}

pub(in crate::transcript) fn chunk(
    record: &Value,
    reading: &Reading<'_>,
    is_wanted: impl Fn(Format) -> bool,
) -> Option<Result<Chunk, String>> {
    let mut wanted = FORMATS.iter().filter(|(format, _)| is_wanted(*format));
    wanted.find_map(|(_, definition)| definition.chunk?(record, reading))
}

pub(super) fn expectation(options: &ReadOptions) -> &'static str {
    options.format.unwrap_or(Format::Plain).expectation()
}

pub(super) fn unrecognised(found: &str, options: &ReadOptions) -> String {
    format!("expected {}, but found {found}", expectation(options))
}
