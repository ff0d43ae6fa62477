//! One reply on its way through, as the pieces that the upstream cut it into.
//!
//! Pieces wait in order until their text may be shown. Those that the policy left alone then leave
//! as they came, with whatever else they carry.

use std::collections::VecDeque;
use std::ops::Range;

use super::exchange::Exchange;
use super::failure::Failure;
use crate::message::ToolCall;
use crate::runtime::Draft;
use crate::vocabulary::Action;

pub(super) struct Lane<T> {
    draft: Draft,
    waiting: VecDeque<Waiting<T>>,
    /// Whether all that comes from now on waits for the end.
    holds: bool,
    is_concluded: bool,
    /// How many of the draft's edits have been made.
    edits_made: usize,
    /// Where the latest of them ended.
    replaced_to: usize,
    hides: bool,
}

struct Waiting<T> {
    piece: T,
    /// The part of the reply that it has yet to give.
    text: Range<usize>,
    /// How much of the reply must have left before it does.
    needs: usize,
    is_split: bool,
}

/// A piece that may leave.
pub(super) struct Ready<T> {
    pub(super) piece: T,
    /// Its text, if that is not what it came with.
    pub(super) text: Option<String>,
    pub(super) part: Part,
}

/// A piece in which a sentence ends leaves in parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Whole,
    First,
    Middle,
    Last,
}

/// What is to be done beyond changing the text.
#[derive(Default)]
pub(super) struct Ending {
    pub(super) is_refused: bool,
    /// What to show for a reply that had no text to put it in.
    pub(super) unplaced: Option<String>,
    /// For each call, why it is not to be made.
    pub(super) denials: Vec<Option<String>>,
}

impl Ending {
    /// All that has to be said in text of its own, each thing once.
    pub(super) fn said(&self) -> Option<String> {
        let mut said = Vec::new();
        for text in self.unplaced.iter().chain(self.denials.iter().flatten()) {
            said.extend(Some(text.as_str()).filter(|text| !said.contains(text)));
        }
        (!said.is_empty()).then(|| said.join("\n\n"))
    }

    /// Whether the model's own reason for stopping is no longer true.
    pub(super) fn is_plain_stop(&self) -> bool {
        self.denials.iter().all(Option::is_some) && (self.is_refused || !self.denials.is_empty())
    }
}

impl<T: Clone> Lane<T> {
    pub(super) fn new(holds: bool) -> Lane<T> {
        Lane {
            draft: Draft::new(),
            waiting: VecDeque::new(),
            holds,
            is_concluded: false,
            edits_made: 0,
            replaced_to: 0,
            hides: false,
        }
    }

    /// Adds a piece that has none of the reply's text.
    pub(super) fn add(&mut self, piece: T) {
        let end = self.len();
        let needs = if self.holds { usize::MAX } else { end };
        self.waiting.push_back(Waiting { piece, text: end..end, needs, is_split: false });
    }

    /// Adds a piece that may leave only with some of the text that follows it.
    pub(super) fn add_before_text(&mut self, piece: T) {
        self.add(piece);
        self.waiting.back_mut().into_iter().for_each(|it| it.needs = it.needs.saturating_add(2));
    }

    /// Adds a piece with `text`, which may be the first of another block of the reply.
    pub(super) fn add_text(
        &mut self,
        exchange: &mut Exchange,
        piece: T,
        text: &str,
        opens_block: bool,
    ) -> Result<(), Failure> {
        if self.is_concluded && !text.is_empty() {
            return Err(Failure::nonsense("it has text after its end"));
        }
        let Exchange { conversation, .. } = exchange;
        // Blocks are joined as they are in a log, so that `run` gives the same verdicts.
        if opens_block && crate::transcript::needs_line_break(&self.draft.message.content, text) {
            self.draft.add(conversation, "\n").map_err(Failure::not_judged)?;
        }
        let start = self.len();
        self.draft.add(conversation, text).map_err(Failure::not_judged)?;
        self.add(piece);
        self.waiting.back_mut().into_iter().for_each(|added| added.text.start = start);
        if !self.holds {
            self.draft.advance(conversation);
        }
        Ok(())
    }

    /// Makes all that comes from now on wait for the end, as a call does that is yet to be judged.
    pub(super) fn hold(&mut self) {
        self.holds = true;
    }

    pub(super) fn conclude(
        &mut self,
        exchange: &mut Exchange,
        calls: Vec<ToolCall>,
    ) -> Result<Ending, Failure> {
        self.draft.message.calls = calls;
        let (reply, denials) = exchange.conclude(&mut self.draft)?;
        self.is_concluded = true;
        let is_refused = reply.as_ref().is_some_and(|reply| reply.action == Action::Refuse);
        let unplaced =
            reply.map(|reply| reply.surface).filter(|it| self.len() == 0 && !it.is_empty());
        Ok(Ending { is_refused, unplaced, denials })
    }

    pub(super) fn is_concluded(&self) -> bool {
        self.is_concluded
    }

    pub(super) fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// The bytes of the reply so far.
    pub(super) fn len(&self) -> usize {
        self.draft.message.content.len()
    }

    /// Whether any text has been taken out. From then on nothing that could repeat it may leave.
    pub(super) fn hides(&self) -> bool {
        self.hides
    }

    pub(super) fn next(&mut self) -> Option<Ready<T>> {
        let edits = &self.draft.edits[self.edits_made..];
        self.hides = self.hides || edits.iter().any(|edit| !edit.range.is_empty());
        let (left, first) = (self.draft.left, self.waiting.front_mut()?);
        let (text, was_split) = (first.text.clone(), first.is_split);
        if self.is_concluded || first.needs <= left {
            let piece = self.waiting.pop_front()?.piece;
            let part = if was_split { Part::Last } else { Part::Whole };
            return Some(Ready { piece, text: self.shown(text, was_split), part });
        }
        if left <= text.start || text.is_empty() {
            return None;
        }
        (first.text.start, first.is_split) = (left, true);
        let (piece, part) =
            (first.piece.clone(), if was_split { Part::Middle } else { Part::First });
        Some(Ready { piece, text: self.shown(text.start..left, true), part })
    }

    /// The next part of the reply, with the edits that start in it; `None` if it is unchanged.
    fn shown(&mut self, range: Range<usize>, is_split: bool) -> Option<String> {
        if range.is_empty() {
            return None;
        }
        let (text, edits) = (&self.draft.message.content, &self.draft.edits[self.edits_made..]);
        let is_last = self.is_concluded && range.end == text.len();
        let due = edits.iter().take_while(|edit| is_last || edit.range.start < range.end).count();
        if due == 0 && self.replaced_to <= range.start && !is_split {
            return None;
        }
        let (mut shown, mut at) = (String::new(), self.replaced_to.clamp(range.start, range.end));
        for edit in &edits[..due] {
            shown.extend([&text[at..edit.range.start.max(at)], &edit.text]);
            (self.replaced_to, at) = (edit.range.end, edit.range.end.clamp(at, range.end));
        }
        self.edits_made += due;
        Some(shown + &text[at..range.end])
    }
}

/// A reply that came whole, as the blocks of its text.
pub(super) struct Judged {
    /// What each block becomes; `None` if it stays.
    pub(super) texts: Vec<Option<String>>,
    pub(super) hides: bool,
    pub(super) ending: Ending,
}

impl Judged {
    pub(super) fn new<'a>(
        exchange: &mut Exchange,
        blocks: impl IntoIterator<Item = &'a str>,
        calls: Vec<ToolCall>,
    ) -> Result<Judged, Failure> {
        let mut lane = Lane::new(true);
        blocks.into_iter().try_for_each(|block| lane.add_text(exchange, (), block, true))?;
        let ending = lane.conclude(exchange, calls)?;
        let texts = std::iter::from_fn(|| lane.next()).map(|ready| ready.text).collect();
        Ok(Judged { texts, hides: lane.hides, ending })
    }

    pub(super) fn changes_nothing(&self) -> bool {
        self.texts.iter().all(Option::is_none) && self.ending.said().is_none()
    }
}
