//! Normalising, sentences and lexicon matching. Knows nothing of policies.
//!
//! A [`Matcher`] is a pack's lexicons, compiled; a [`Document`] is one text and all that has been
//! worked out about it.
//!
//! - Spans that leave this module are bytes of the original text, on character boundaries.
//! - A document is normalised once and scanned for phrases at most twice. A lexicon is evaluated
//!   once on the whole of it, and questions about its parts are answered by binary search.
//! - Work that can outgrow the text is charged to a [`Budget`].
//! - Prefilters and caches change no answer: `tests::naive` is the definition, and has none.

mod chars;
mod cuts;
mod document;
mod evaluate;
mod hits;
mod index;
mod lanes;
mod layer;
mod layout;
mod lists;
mod markdown;
mod matcher;
mod normal;
mod pattern;
mod phrases;
mod sentences;
mod sieve;
#[cfg(test)]
mod tests;
mod tokens;
#[cfg(feature = "compiler")]
mod unmatchable;
mod words;

use std::ops::Range;

pub(crate) use cuts::Cuts;
pub(crate) use document::Document;
pub(crate) use hits::sort_and_merge;
pub(crate) use markdown::opens_with_block;
pub(crate) use matcher::Matcher;
#[cfg(feature = "compiler")]
pub(crate) use pattern::CheckedPattern;
pub(crate) use pattern::Checksum;
pub(crate) use pattern::Unfinished;
pub(crate) use tokens::{begins_with_phrase, fold};
#[cfg(feature = "compiler")]
pub(crate) use unmatchable::{unmatchable_pattern, unmatchable_phrase};
#[cfg(any(test, feature = "compiler"))]
pub(crate) use {pattern::check_pattern, phrases::check_phrase};

/// Bytes of a document's original text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// The least span that covers both.
    fn hull(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// What the two have in common, which may be empty.
    fn clip(self, other: Span) -> Span {
        let start = self.start.max(other.start);
        Span { start, end: self.end.min(other.end).max(start) }
    }
}

/// Those of the sorted, disjoint `spans` that overlap `window`.
fn overlapping(spans: &[Span], window: Span) -> &[Span] {
    let spans = &spans[spans.partition_point(|span| span.end <= window.start)..];
    &spans[..spans.partition_point(|span| span.start < window.end)]
}

/// A part of a document, which behaves as a text of its own. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Region {
    pub(crate) span: Span,
    /// Leaves out code blocks, block quotes and link targets.
    pub(crate) prose: bool,
}

/// A position in the list given to [`Matcher::new`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LexiconId(pub(crate) u32);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term<'a> {
    Phrase(&'a str),
    Pattern(&'a str),
    Lexicon(LexiconId),
    Sequence(Vec<SequenceStep<'a>>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SequenceStep<'a> {
    pub(crate) gap: u8,
    pub(crate) any_of: Vec<Term<'a>>,
    pub(crate) optional: bool,
}

/// A lexicon to compile. Lexicons may name one another in any order, but not in a cycle.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LexiconSpec<'a> {
    pub(crate) entries: Vec<Term<'a>>,
    pub(crate) except: Vec<Term<'a>>,
    pub(crate) unless_after: Vec<Term<'a>>,
}

/// Why a phrase or pattern can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct TermError {
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    /// The bytes of the phrase or pattern at fault.
    pub(crate) span: Option<Range<usize>>,
}

impl TermError {
    fn new(message: impl Into<String>, help: impl Into<String>) -> TermError {
        TermError { message: message.into(), help: Some(help.into()), span: None }
    }
}

/// The steps of work left for one message.
#[derive(Debug)]
pub(crate) struct Budget(pub(crate) u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OutOfBudget;

impl Budget {
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), OutOfBudget> {
        self.0 = self.0.checked_sub(steps as u64).ok_or(OutOfBudget)?;
        Ok(())
    }
}
