//! Passes on each message of a live pipe at once, as a part of its conversation.
//!
//! Every conversation that is started here is also ended here: by the end of the input, or by
//! being the longest silent when too many are open.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;

use foldhash::HashMap;

use super::ReadOptions;
use super::group::{Body, Entry, Grouping, Numbering};
use super::record::{self, Draft, Part, Record};

const MAX_OPEN_CONVERSATIONS: usize = 4096;

#[derive(Default)]
pub(super) struct LiveGroups {
    ready: VecDeque<Entry>,
    open: HashMap<Option<String>, Open>,
    /// The open conversations, by when they last spoke.
    by_recency: BTreeMap<u64, Option<String>>,
    clock: u64,
    numbering: Numbering,
}

struct Open {
    line: u64,
    number: u64,
    last_heard: u64,
    text_bytes: u64,
    was_answered: bool,
    /// What can only be put in order once the conversation is over.
    held: Part,
}

impl LiveGroups {
    fn add_part(&mut self, line: u64, id: Option<String>, mut part: Part, options: &ReadOptions) {
        self.clock += 1;
        let open = self.open.entry(id.clone()).or_insert_with(|| {
            let number = self.numbering.start();
            Open {
                line,
                number,
                last_heard: 0,
                text_bytes: 0,
                was_answered: false,
                held: Part::default(),
            }
        });
        self.by_recency.remove(&open.last_heard);
        open.last_heard = self.clock;
        self.by_recency.insert(self.clock, id.clone());
        open.text_bytes += part.text_bytes();
        let body = if open.text_bytes > options.max_conversation_bytes {
            Body::Fault(record::conversation_too_large(options))
        } else {
            let (turns, fields) = (take(&mut part.turns), take(&mut part.fields));
            open.was_answered |= record::has_answer(&turns);
            open.held.append(part);
            Body::Continuing(Draft { id, fields, turns, ..Draft::default() })
        };
        self.ready.push_back(Entry { line: Some(line), number: open.number, body });
        if self.open.len() > MAX_OPEN_CONVERSATIONS
            && let Some((_, id)) = self.by_recency.pop_first()
        {
            self.end(id);
        }
    }

    fn end(&mut self, id: Option<String>) {
        if let Some(Open { line, number, last_heard, held, was_answered, .. }) =
            self.open.remove(&id)
        {
            self.by_recency.remove(&last_heard);
            let body = Body::Whole(Draft { was_answered, ..held.into_draft(id) });
            self.ready.push_back(Entry { line: Some(line), number, body });
        }
    }
}

impl Grouping for LiveGroups {
    fn add(&mut self, line: u64, record: Record, options: &ReadOptions) {
        if !matches!(record, Record::Part(..) | Record::Fault(_)) {
            self.end(None);
        }
        let body = match record {
            Record::Part(id, part) => return self.add_part(line, id, part, options),
            Record::Break | Record::Note(_) => return,
            Record::Unparsed(slice) => Body::Unparsed(slice),
            Record::Whole(draft) => Body::Whole(draft),
            Record::Fault(message) => Body::Fault(message),
        };
        self.ready.push_back(self.numbering.entry(line, body));
    }

    fn finish(&mut self) {
        let mut open: Vec<_> =
            self.open.iter().map(|(id, open)| (open.number, id.clone())).collect();
        open.sort();
        open.into_iter().for_each(|(_, id)| self.end(id));
    }

    fn next(&mut self, _: &ReadOptions) -> Option<Entry> {
        self.ready.pop_front()
    }
}
