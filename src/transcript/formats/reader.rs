//! Reads a stream of JSON records, in whichever format each is.

use std::sync::Arc;

use serde_json::Value;

use super::definition::{self, Log, Shared, is_allowed, shares, unrecognised};
use super::{FORMATS, anthropic, plain};
use crate::transcript::frame::{Frame, Framer};
use crate::transcript::input::Input;
use crate::transcript::json::{self, Lookup};
use crate::transcript::reading::{Reading, Step};
use crate::transcript::record::{self, CONVERSATION_IDS, Draft, Reader, Record, Records};
use crate::transcript::stream::{Joined, Streams};
use crate::transcript::{Format, ReadOptions, message};

/// The keys under which an object may hold a list of records.
const LIST_KEYS: &[&str] =
    &["conversations", "data", "chats", "items", "records", "results", "runs", "chunks", "stream"];

/// The fields of a server-sent event that hold no data, and the mark of a comment.
const EVENT_FIELDS: &[&str] = &["event:", "id:", "retry:", ":"];

pub(in crate::transcript) struct JsonReader {
    framer: Framer,
    options: Arc<ReadOptions>,
    /// Whether the last record was a message that stood alone.
    among_messages: bool,
    /// The format of the lines so far, if they may all turn out to have no words.
    seen: Option<Format>,
    logs: Vec<(Format, Box<dyn Log>)>,
    /// The log that may be holding records back.
    holder: Option<usize>,
    streams: Streams,
}

impl JsonReader {
    pub(in crate::transcript) fn new(input: Input, options: &Arc<ReadOptions>, live: bool) -> Self {
        let allowed = FORMATS.iter().filter(|(format, _)| is_allowed(options, *format));
        JsonReader {
            framer: Framer::new(input, options.max_conversation_bytes, live),
            options: Arc::clone(options),
            among_messages: false,
            seen: None,
            logs: allowed.filter_map(|(format, it)| Some((*format, it.log?(live)))).collect(),
            holder: None,
            streams: Streams::default(),
        }
    }

    fn add_json(&mut self, line: u64, json: &[u8], records: &mut Records) {
        let read = json::parse(json).and_then(|value| Ok(self.add(line, &[], &value, records)?));
        if let Err(fault) = read {
            records.push_back((line + fault.lines, Record::Fault(fault.message)));
        }
    }

    /// Reads one record, and reports what text of it was not read.
    fn add(
        &mut self,
        line: u64,
        path: &[Step<'_>],
        value: &Value,
        records: &mut Records,
    ) -> Result<(), String> {
        let options = Arc::clone(&self.options);
        let reading = Reading::new(&options);
        if !self.add_known(line, value, &reading, records)? {
            let lists = LIST_KEYS.iter().map(|key| (*key, value.list(key)));
            let mut lists = lists.filter(|(_, items)| !items.is_empty());
            let (key, items) =
                lists.next().ok_or_else(|| unrecognised(&json::sketch(value), &options))?;
            for (index, item) in items.iter().enumerate() {
                let path = [path, &[Step::Key(key), Step::Index(index)]].concat();
                if let Err(why) = self.add(line, &path, reading.take(item), records) {
                    let message = format!("item {} of `{key}`: {why}", index + 1);
                    records.push_back((line, Record::Fault(message)));
                }
            }
            self.push(line, Record::Break, records);
        }
        let notes = reading.finish(path, value).into_iter();
        records.extend(notes.map(|note| (line, Record::Note(note))));
        Ok(())
    }

    /// Whether the record was in a known format.
    fn add_known(
        &mut self,
        line: u64,
        value: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) -> Result<bool, String> {
        if let Some(log) = self.logs.iter().position(|(_, log)| log.claims(value)) {
            return self.add_to_log(log, line, value, reading, records).map(|()| true);
        }
        let chunk = definition::chunk(value, reading, |format| is_allowed(reading, format));
        if let Some(chunk) = chunk.transpose()?.filter(|chunk| !self.streams.stands_alone(chunk)) {
            self.streams.add(line, value, chunk, reading);
            self.add_joined(records);
        } else if shares(reading, Shared::Messages) && definition::is_lone_message(value) {
            let mut turns = Vec::new();
            message::read(value, reading, &mut turns)?;
            self.interrupt_streams(line, records);
            let id = conversation_of(value);
            let record = if id.is_none() && !self.among_messages && anthropic::is_response(value) {
                Record::Whole(Draft::new(value, turns, reading)?)
            } else {
                Record::turns(id, turns)
            };
            self.push(line, record, records);
        } else if let Some(draft) = definition::conversation(value, reading) {
            self.push(line, Record::Whole(draft?), records);
        } else if let Some(log) = self.logs.iter().position(|(_, log)| log.claims_leftover(value)) {
            self.add_to_log(log, line, value, reading, records)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn add_to_log(
        &mut self,
        log: usize,
        line: u64,
        value: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) -> Result<(), String> {
        if self.holder != Some(log) {
            self.flush_log(records);
        }
        (self.holder, self.seen) = (Some(log), Some(self.logs[log].0));
        self.logs[log].1.add(line, value, reading, records)
    }

    /// A line that opens no bracket: one of a server-sent event, or else a fault.
    fn add_stray(&mut self, line: u64, bytes: &[u8], records: &mut Records) {
        match bytes.strip_prefix(b"data:").map(<[u8]>::trim_ascii) {
            Some(b"[DONE]") => self.close_streams(line, Streams::done, records),
            Some([]) => {}
            Some(json) => self.add_json(line, json, records),
            None if bytes.starts_with(b"```") => {}
            None if EVENT_FIELDS.iter().any(|field| is_wordless(bytes, field)) => {}
            None => {
                let text = json::excerpt(String::from_utf8_lossy(bytes).trim());
                records.push_back((line, Record::Fault(unrecognised(&text, &self.options))));
            }
        }
    }

    /// A streamed reply joins the messages around it, and is otherwise a conversation.
    fn add_joined(&mut self, records: &mut Records) {
        for joined in self.streams.take() {
            let (line, record) = match joined {
                Ok(Joined { line, first, turns }) => match conversation_of(&first) {
                    // LangChain's chunks are messages, which others may follow.
                    None if !self.among_messages && !definition::is_message(&first) => {
                        let draft = Draft::new(&first, turns, &self.options);
                        (line, draft.map_or_else(Record::Fault, Record::Whole))
                    }
                    id => (line, Record::turns(id, turns)),
                },
                Err((line, why)) => (line, Record::Fault(why)),
            };
            self.append(line, record, records);
        }
    }

    fn close_streams(
        &mut self,
        line: u64,
        close: fn(&mut Streams, &Reading<'_>),
        records: &mut Records,
    ) {
        if self.streams.is_empty() {
            return;
        }
        let reading = Reading::new(&self.options);
        close(&mut self.streams, &reading);
        let notes = reading.finish(&[], &Value::Null).into_iter();
        records.extend(notes.map(|note| (line, Record::Note(note))));
        self.add_joined(records);
    }

    fn interrupt_streams(&mut self, line: u64, records: &mut Records) {
        self.close_streams(line, Streams::interrupt, records);
    }

    /// Adds a record that is no part of a log or a stream, after what those were holding back.
    fn push(&mut self, line: u64, record: Record, records: &mut Records) {
        if !matches!(record, Record::Fault(_)) {
            self.interrupt_streams(line, records);
        }
        self.append(line, record, records);
    }

    fn append(&mut self, line: u64, record: Record, records: &mut Records) {
        if !matches!(record, Record::Fault(_)) {
            self.flush_log(records);
            self.among_messages = matches!(record, Record::Part(..));
        }
        records.push_back((line, record));
    }

    fn flush_log(&mut self, records: &mut Records) {
        if let Some(log) = self.holder.take() {
            self.logs[log].1.flush(&self.options, records);
        }
    }
}

fn conversation_of(message: &Value) -> Option<String> {
    message.id(CONVERSATION_IDS).or_else(|| message.at("metadata").id(CONVERSATION_IDS))
}

/// Whether a line is this field of an event, with no sentence in it.
fn is_wordless(line: &[u8], field: &str) -> bool {
    let value = line.strip_prefix(field.as_bytes()).map(<[u8]>::trim_ascii);
    value.is_some_and(|value| field == ":" || !value.contains(&b' '))
}

impl Reader for JsonReader {
    fn read(&mut self, records: &mut Records) -> bool {
        let Some((line, frame)) = self.framer.next() else {
            self.close_streams(self.framer.line(), Streams::finish, records);
            self.flush_log(records);
            return false;
        };
        let record = match frame {
            Frame::Value(slice) if plain::is_conversation(slice.bytes(), &self.options) => {
                Record::Unparsed(slice)
            }
            Frame::Value(slice) => {
                self.add_json(line, slice.bytes(), records);
                return true;
            }
            Frame::Stray(slice) => {
                self.add_stray(line, slice.bytes(), records);
                return true;
            }
            Frame::TooLarge => Record::Fault(record::conversation_too_large(&self.options)),
            Frame::ArrayEnd => Record::Break,
            Frame::ArrayCutOff => Record::Fault("the JSON is cut off before its `]`".to_owned()),
        };
        self.push(line, record, records);
        true
    }

    fn input(&mut self) -> &mut Input {
        &mut self.framer.input
    }

    fn expectation(&self) -> &'static str {
        self.seen.map_or_else(|| definition::expectation(&self.options), Format::expectation)
    }
}
