//! The messages that the assistant did not write, and the searches that are kept up over them.

use std::ops::Range;

use foldhash::HashMap;

use super::context::Place;
use super::eval::MOST_EVIDENCE;
use super::linked::Linked;
use super::meant::Shifts;
use crate::message::Role;
use crate::text::{Budget, Document, OutOfBudget, Span};

#[derive(Debug, Default)]
pub(super) struct History {
    /// The id and the text of every message, end to end. They are kept so that a saved
    /// conversation can resume under a pack with other lexicons.
    buffer: String,
    messages: Vec<Logged>,
    /// One for each running search.
    tallies: Vec<Tally>,
    spans: Vec<Span>,
}

#[derive(Debug)]
struct Logged {
    role: Role,
    turn: Range<usize>,
    text: Range<usize>,
}

/// What a running search has found so far.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub(super) count: usize,
    /// The first matches, or all if the search lists them.
    pub(super) found: Vec<Found>,
    /// Where in `found` each distinct match first is, if the search lists them.
    pub(super) positions: HashMap<String, usize>,
    /// Set once a message was too costly to search, after which no count would be true.
    pub(super) is_incomplete: bool,
}

#[derive(Debug)]
pub(super) struct Found {
    message: usize,
    span: Span,
    chars_before: u32,
    /// The words, if they are written with escapes.
    meant: Option<Box<str>>,
}

impl History {
    pub(super) fn restart(&mut self, linked: &Linked) {
        self.buffer.clear();
        self.messages.clear();
        self.tallies.clear();
        self.tallies.resize_with(linked.running_searches.len(), Tally::default);
    }

    /// `document` has the message's text as it is meant, and `shifts` lead back from there.
    pub(super) fn add(
        &mut self,
        linked: &Linked,
        (role, turn, written): (Role, &str, &str),
        document: &mut Document,
        shifts: Option<&Shifts>,
        budget: &mut Budget,
    ) -> Result<(), OutOfBudget> {
        let position = self.messages.len();
        let [turn, text] = [turn, written].map(|part| {
            self.buffer.push_str(part);
            self.buffer.len() - part.len()..self.buffer.len()
        });
        self.messages.push(Logged { role, turn, text });

        let mut result = Ok(());
        for (search, tally) in linked.running_searches.iter().zip(&mut self.tallies) {
            if search.system_only && role != Role::System {
                continue;
            }
            self.spans.clear();
            let (whole, spans) = (document.whole(), &mut self.spans);
            if let Err(error) =
                document.find(&linked.matcher, search.lexicon, whole, usize::MAX, budget, spans)
            {
                tally.is_incomplete = true;
                result = Err(error);
            }
            tally.count += self.spans.len();
            let (mut counted, mut chars_before) = (0, 0);
            for &span in &self.spans {
                let text = &document.text()[span.range()];
                if search.lists_matches {
                    tally.positions.entry(text.to_owned()).or_insert(tally.found.len());
                } else if tally.found.len() == MOST_EVIDENCE {
                    break;
                }
                let span = shifts.map_or(span, |shifts| shifts.to_written(span));
                let meant = (text.len() != span.range().len()).then(|| text.into());
                chars_before += written[counted..span.start as usize].chars().count() as u32;
                counted = span.start as usize;
                tally.found.push(Found { message: position, span, chars_before, meant });
            }
        }
        result
    }

    pub(super) fn tally(&self, search: u32) -> &Tally {
        &self.tallies[search as usize]
    }

    /// The words of one of a search's matches, as they are meant.
    pub(super) fn words(&self, search: u32, index: usize) -> &str {
        let meant = self.tally(search).found[index].meant.as_deref();
        meant.unwrap_or_else(|| self.written(search, index))
    }

    pub(super) fn written(&self, search: u32, index: usize) -> &str {
        let Found { message, span, .. } = self.tally(search).found[index];
        &self.message(&self.messages[message]).2[span.start as usize..span.end as usize]
    }

    pub(super) fn place(&self, search: u32, index: usize) -> Place {
        let Found { message, span, chars_before, .. } = self.tally(search).found[index];
        let turn = self.message(&self.messages[message]).1.to_owned();
        Place { turn, bytes: span.start as usize, chars: chars_before as usize }
    }

    /// The role, turn id and text of each message.
    pub(super) fn messages(&self) -> impl Iterator<Item = (Role, &str, &str)> {
        self.messages_from(0)
    }

    /// The same, from the message at `first` on.
    pub(super) fn messages_from(&self, first: usize) -> impl Iterator<Item = (Role, &str, &str)> {
        self.messages[first..].iter().map(|logged| self.message(logged))
    }

    fn message(&self, logged: &Logged) -> (Role, &str, &str) {
        (logged.role, &self.buffer[logged.turn.clone()], &self.buffer[logged.text.clone()])
    }
}
