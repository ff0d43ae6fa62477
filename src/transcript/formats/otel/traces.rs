//! Finds each span's conversation. Often only the outermost span of a trace names it, and that one
//! ends last, so the spans inside it wait here for a while.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde_json::Value;

use super::{Span, attributes, collect, matches, span, trace_id};
use crate::transcript::ReadOptions;
use crate::transcript::formats::definition::Log;
use crate::transcript::json::{self, Lookup};
use crate::transcript::reading::Reading;
use crate::transcript::record::{Part, Record, Records};

const NAMES: &[&str] = &["gen_ai.conversation.id", "session.id"];

const MAX_WAITING_BYTES: u64 = 32 << 20;
/// Roughly what a span takes beside its text.
const SPAN_BYTES: u64 = 2 << 10;
const MAX_NAMED_TRACES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Traces {
    /// In the order of the file, each with its line and the conversation that it names.
    waiting: VecDeque<(u64, Option<String>, Span)>,
    waiting_bytes: u64,
    /// The conversations of the latest traces, and of those before them.
    named: [HashMap<String, String>; 2],
}

impl Traces {
    fn name_of(&self, span: &Span) -> Option<&String> {
        self.named.iter().find_map(|named| named.get(span.trace.as_ref()?))
    }

    /// Passes on the spans whose conversation is known, and more until `room` bytes are left.
    fn release(&mut self, room: u64, records: &mut Records) {
        while let Some((_, own, span)) = self.waiting.front() {
            let name = own.as_ref().or_else(|| self.name_of(span));
            if name.is_none() && span.trace.is_some() && self.waiting_bytes <= room {
                return;
            }
            let name = name.or(span.trace.as_ref()).cloned();
            let Some((line, _, span)) = self.waiting.pop_front() else { return };
            self.waiting_bytes -= SPAN_BYTES + span.text_bytes();
            let part = Part { spans: vec![span], ..Part::default() };
            records.push_back((line, Record::Part(name, part)));
        }
    }
}

impl Log for Traces {
    fn claims(&self, _: &Value) -> bool {
        false
    }

    fn claims_leftover(&self, record: &Value) -> bool {
        matches(record)
    }

    fn add(
        &mut self,
        line: u64,
        record: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) -> Result<(), String> {
        if self.named[0].len() > MAX_NAMED_TRACES {
            self.named[1] = std::mem::take(&mut self.named[0]);
        }
        let mut sources = Vec::new();
        collect(record, reading, &mut sources);
        for source in sources {
            let attributes = attributes::of(source);
            let name = attributes.id(NAMES);
            self.named[0].extend(trace_id(source).zip(name.clone()));
            match span(source, &attributes, reading) {
                Ok(span) if span.input.is_empty() && span.output.is_empty() => {}
                Ok(span) => {
                    self.waiting_bytes += SPAN_BYTES + span.text_bytes();
                    self.waiting.push_back((line, name, span));
                }
                Err(why) => {
                    reading.take(source);
                    let name = json::excerpt(source.word("name"));
                    records.push_back((line, Record::Fault(format!("span {name}: {why}"))));
                }
            }
        }
        self.release(MAX_WAITING_BYTES, records);
        Ok(())
    }

    fn flush(&mut self, _: &ReadOptions, records: &mut Records) {
        self.release(0, records);
    }
}
