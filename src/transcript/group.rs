//! Joins the parts of a file's conversations, and numbers them.
//!
//! Conversations come out in the order in which they start, each once it is known to be complete.
//! Parts with the same id belong together however far apart they are.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::ReadOptions;
use super::input::Slice;
use super::lookahead::Lookahead;
use super::record::{self, Draft, Part, Record, TURN_BYTES};

/// How much may wait on unfinished conversations before it is worth reading ahead.
pub(super) const MAX_HELD_BYTES: u64 = 16 << 20;

/// A conversation, or what stands in its place.
pub(super) struct Entry {
    pub(super) line: Option<u64>,
    /// The `N` of `FILE#N`.
    pub(super) number: u64,
    pub(super) body: Body,
}

pub(super) enum Body {
    Unparsed(Slice),
    Whole(Draft),
    /// More of a live conversation is to come.
    Continuing(Draft),
    Fault(String),
}

impl Entry {
    pub(super) fn fault(line: Option<u64>, message: String) -> Entry {
        Entry { line, number: 0, body: Body::Fault(message) }
    }

    /// Roughly what it takes in memory.
    pub(super) fn bytes(&self) -> u64 {
        match &self.body {
            Body::Unparsed(slice) => slice.bytes().len() as u64,
            Body::Whole(draft) | Body::Continuing(draft) => record::held_bytes(&draft.turns),
            Body::Fault(_) => TURN_BYTES,
        }
    }
}

/// Turns records into entries.
pub(super) trait Grouping: Send {
    fn add(&mut self, line: u64, record: Record, options: &ReadOptions);

    /// The input is over, and so is every conversation.
    fn finish(&mut self);

    fn next(&mut self, options: &ReadOptions) -> Option<Entry>;
}

/// Gives the numbers of `FILE#N`. A bad record takes one unless it falls among messages, so that
/// mending it renames no conversation after it.
#[derive(Default)]
pub(super) struct Numbering {
    last: u64,
    among_parts: bool,
}

impl Numbering {
    pub(super) fn start(&mut self) -> u64 {
        self.among_parts = true;
        self.last += 1;
        self.last
    }

    pub(super) fn entry(&mut self, line: u64, body: Body) -> Entry {
        self.among_parts &= matches!(body, Body::Fault(_));
        self.last += u64::from(!self.among_parts);
        Entry { line: Some(line), number: self.last, body }
    }
}

/// Opens the input again, to read ahead in it, given how many parts with an id have been read.
pub(super) type Scout = Box<dyn FnOnce(u64) -> Option<Lookahead> + Send>;

#[derive(Default)]
pub(super) struct Groups {
    slots: VecDeque<Slot>,
    /// How many slots have left the front, which makes positions in the queue stable.
    departed: usize,
    /// The position of each open conversation, by its id.
    open: HashMap<Option<String>, usize>,
    /// The position of the conversation that the latest part with an id went to.
    latest: usize,
    named_parts: u64,
    held_bytes: u64,
    numbering: Numbering,
    scout: Option<Scout>,
    lookahead: Option<Lookahead>,
    finished: bool,
}

enum Slot {
    Ready(Entry),
    Group(Group),
}

struct Group {
    id: Option<String>,
    line: u64,
    number: u64,
    parts: Part,
    text_bytes: u64,
    held_bytes: u64,
}

impl Groups {
    /// Without a scout, conversations with an id are held until the input ends.
    pub(super) fn new(scout: Option<Scout>) -> Groups {
        Groups { scout, ..Groups::default() }
    }

    fn add_part(&mut self, line: u64, id: Option<String>, mut part: Part, options: &ReadOptions) {
        let is_named = id.is_some();
        self.named_parts += u64::from(is_named);
        let ahead = id.as_ref().zip(self.lookahead.as_ref());
        match ahead.and_then(|(id, lookahead)| lookahead.holds(id, self.named_parts)) {
            Some(false) => return,
            // It may be the first of its conversation, and so give that its place.
            Some(true) => part = Part::default(),
            None => {}
        }
        let position = *self.open.entry(id).or_insert_with_key(|id| {
            let (id, number, parts) = (id.clone(), self.numbering.start(), Part::default());
            let group = Group { id, line, number, parts, text_bytes: 0, held_bytes: 0 };
            self.slots.push_back(Slot::Group(group));
            self.departed + self.slots.len() - 1
        });
        if is_named {
            self.latest = position;
        }
        let Slot::Group(group) = &mut self.slots[position - self.departed] else { return };
        let held_bytes = part.held_bytes();
        group.text_bytes += part.text_bytes();
        group.held_bytes += held_bytes;
        self.held_bytes += held_bytes;
        if group.text_bytes > options.max_conversation_bytes {
            group.parts = Part::default();
        } else {
            group.parts.append(part);
        }
    }

    fn is_complete(&self, group: &Group) -> bool {
        self.finished
            || match (&group.id, &self.lookahead) {
                (None, _) => self.open.get(&None) != Some(&self.departed),
                (Some(id), Some(lookahead)) => {
                    self.latest != self.departed && !lookahead.resumes(id, self.named_parts)
                }
                (Some(_), None) => false,
            }
    }
}

impl Grouping for Groups {
    fn add(&mut self, line: u64, record: Record, options: &ReadOptions) {
        if !self.open.is_empty() && !matches!(record, Record::Part(..) | Record::Fault(_)) {
            self.open.remove(&None);
        }
        let body = match record {
            Record::Part(id, part) => return self.add_part(line, id, part, options),
            Record::Break | Record::Note(_) => return,
            Record::Unparsed(slice) => Body::Unparsed(slice),
            Record::Whole(draft) => Body::Whole(draft),
            Record::Fault(message) => Body::Fault(message),
        };
        let entry = self.numbering.entry(line, body);
        self.held_bytes += entry.bytes();
        self.slots.push_back(Slot::Ready(entry));
    }

    fn finish(&mut self) {
        self.finished = true;
    }

    fn next(&mut self, options: &ReadOptions) -> Option<Entry> {
        if self.held_bytes > MAX_HELD_BYTES
            && self.open.len() > 1
            && let Some(scout) = self.scout.take()
        {
            self.lookahead = scout(self.named_parts);
        }
        if matches!(self.slots.front()?, Slot::Group(group) if !self.is_complete(group)) {
            return None;
        }
        self.departed += 1;
        match self.slots.pop_front()? {
            Slot::Ready(entry) => {
                self.held_bytes -= entry.bytes();
                Some(entry)
            }
            Slot::Group(Group { id, line, number, mut parts, mut text_bytes, held_bytes }) => {
                let ahead = id.as_ref().zip(self.lookahead.as_mut());
                for part in ahead.into_iter().flat_map(|(id, lookahead)| lookahead.take(id)) {
                    text_bytes += part.text_bytes();
                    parts.append(part);
                }
                self.held_bytes -= held_bytes;
                if self.open.get(&id) == Some(&(self.departed - 1)) {
                    self.open.remove(&id);
                }
                let body = if text_bytes > options.max_conversation_bytes {
                    Body::Fault(record::conversation_too_large(options))
                } else {
                    Body::Whole(parts.into_draft(id))
                };
                Some(Entry { line: Some(line), number, body })
            }
        }
    }
}
