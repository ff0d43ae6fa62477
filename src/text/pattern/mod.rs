//! Patterns: regular expressions over normalised text.
//!
//! Loading only parses them. A pattern's prefilter is derived when it is first asked for, and its
//! automata when the prefilter first lets something through. They then run only near that place.

mod checksum;
mod engine;
mod prefilter;
mod shared;
mod syntax;
mod unfinished;

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::{Anchored, Input};
use regex_syntax::hir::{Hir, Look};

pub(crate) use self::checksum::Checksum;
use self::engine::{Edge, Engine};
use self::prefilter::Prefilter;
#[cfg(feature = "compiler")]
pub(crate) use self::shared::CheckedPattern;
#[cfg(any(test, feature = "compiler"))]
pub(crate) use self::shared::check_pattern;
pub(super) use self::shared::share;
#[cfg(feature = "compiler")]
pub(super) use self::syntax::characters;
pub(crate) use self::unfinished::Unfinished;
use super::tokens::Tokens;
use super::{Budget, OutOfBudget, Span, TermError};

/// The most memory that the automata of one pattern may take.
const SIZE_LIMIT: usize = 64 << 20;

/// The most that those of all of a pack's patterns may take.
pub(super) const TOTAL_SIZE_LIMIT: usize = 512 << 20;

/// How many bytes an automaton reads in the time of one step of the budget.
const BYTES_PER_STEP: usize = 4;

/// How many times the windows of one pass may cover the text before they count as rescans.
const FREE_PASSES: usize = 3;

#[derive(Debug)]
pub(super) struct Pattern {
    hir: Hir,
    pub(super) checksum: Option<Checksum>,
    /// At least the memory that its automata take.
    size: usize,
    /// The most bytes in a match.
    longest: Option<usize>,
    /// The most spaces in a match.
    most_spaces: Option<usize>,
    prefilter: OnceLock<Option<Prefilter>>,
    /// For text whose letters and digits are all ASCII, dashes and emoji notwithstanding. It is
    /// far smaller than `full`, and its word boundaries don't stop the DFA.
    narrow: OnceLock<Option<Engine>>,
    full: OnceLock<Option<Engine>>,
}

/// The part of a document that a pattern takes for the whole text.
#[derive(Clone, Copy)]
pub(super) struct Haystack<'a> {
    pub(super) normal: &'a str,
    pub(super) tokens: &'a Tokens,
    pub(super) window: Span,
}

impl<'a> Haystack<'a> {
    fn input(&self, range: Range<usize>) -> Input<'a> {
        Input::new(&self.normal[self.window.range()]).span(range)
    }

    /// Whether a letter or digit outside ASCII lies in `range` of the window, or touches it.
    fn has_wide_letter(&self, range: &Range<usize>) -> bool {
        let (letters, base) = (self.tokens.wide_letters(), self.window.start as usize);
        let first =
            letters.partition_point(|&at| at as usize + char::MAX_LEN_UTF8 < base + range.start);
        letters.get(first).is_some_and(|&at| at as usize <= base + range.end)
    }
}

impl Pattern {
    pub(super) fn new(source: &str) -> Result<Pattern, TermError> {
        let (checksum, body) = Checksum::split(source);
        let hir = syntax::parse(body).map_err(|error| {
            let flag = source.len() - body.len();
            TermError { span: error.span.map(|span| span.start + flag..span.end + flag), ..error }
        })?;
        let mut pattern = Pattern {
            size: syntax::size_bound(&hir),
            longest: hir.properties().maximum_len(),
            most_spaces: syntax::most_spaces(&hir),
            hir,
            checksum,
            prefilter: OnceLock::new(),
            narrow: OnceLock::new(),
            full: OnceLock::new(),
        };
        if pattern.size > SIZE_LIMIT {
            pattern.size = pattern.measure()?;
        }
        Ok(pattern)
    }

    /// At least the memory that its automata take.
    pub(super) fn size_bound(&self) -> usize {
        self.size
    }

    /// Compiles the pattern to learn the memory that its automata take.
    pub(super) fn measure(&self) -> Result<usize, TermError> {
        engine::measure(&self.hir, SIZE_LIMIT).ok_or_else(|| {
            TermError::new(
                format!("this pattern compiles to more than the limit of {} MiB", SIZE_LIMIT >> 20),
                r"lower its repetition counts, or write `[a-z0-9_]` for `\w`, which covers every script",
            )
        })
    }

    /// Whether it has `^` or `$`, so that what it matches depends on where the text is cut.
    pub(super) fn is_anchored(&self) -> bool {
        self.hir.properties().look_set().contains_anchor()
    }

    /// Whether `^` or `$` may give it a match at an edge of the haystack that is not also an edge
    /// of `whole`. The automaton runs from that edge inwards, and mostly stops within a word.
    pub(super) fn may_match_at_new_edge(
        &self,
        haystack: Haystack<'_>,
        whole: Span,
        budget: &mut Budget,
    ) -> Result<bool, OutOfBudget> {
        let (window, properties) = (haystack.window, self.hir.properties());
        let has =
            |looks: [Look; 3]| looks.into_iter().any(|look| properties.look_set().contains(look));
        let mut at_start =
            window.start != whole.start && has([Look::Start, Look::StartLF, Look::StartCRLF]);
        let mut at_end = window.end != whole.end && has([Look::End, Look::EndLF, Look::EndCRLF]);
        if properties.look_set_prefix().contains(Look::Start) {
            (at_start, at_end) = (at_start || at_end, false);
        }
        let len = window.range().len();
        let reach = self.longest.unwrap_or(len).min(len);
        for (is_wanted, edge, range) in
            [(at_start, Edge::Start, 0..reach), (at_end, Edge::End, len - reach..len)]
        {
            if is_wanted {
                let engine = self.engine(haystack, &range)?;
                let (may_match, read) = engine.may_match_at(edge, &haystack.input(range));
                budget.spend(1 + read / BYTES_PER_STEP)?;
                if may_match {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The longest match that ends at `end` of the window, even if an earlier match overlaps it.
    pub(super) fn ending_at(
        &self,
        haystack: Haystack<'_>,
        end: usize,
        budget: &mut Budget,
    ) -> Result<Option<Span>, OutOfBudget> {
        let range =
            self.reach_back(&haystack.tokens.folded()[haystack.window.range()], 0, end)..end;
        let (start, read) = self.engine(haystack, &range)?.start_of_last(&haystack.input(range));
        budget.spend(1 + read / BYTES_PER_STEP)?;
        let base = haystack.window.start as usize;
        let found = start.map(|start| Span::new(base + start, base + end));
        Ok(found
            .filter(|it| self.checksum.is_none_or(|sum| sum.holds(&haystack.normal[it.range()]))))
    }

    fn engine(&self, haystack: Haystack<'_>, range: &Range<usize>) -> Result<&Engine, OutOfBudget> {
        let engine = if haystack.has_wide_letter(range) {
            self.full.get_or_init(|| Engine::new(&self.hir))
        } else {
            self.narrow.get_or_init(|| Engine::new(&syntax::narrow(&self.hir)))
        };
        // Only a pattern over the size limit could fail to compile, and loading refuses those.
        engine.as_ref().ok_or(OutOfBudget)
    }

    /// Appends the successive matches, as the `regex` crate would find them. One pass over the
    /// text is charged for only if it `is_rescan`.
    pub(super) fn find_all(
        &self,
        haystack: Haystack<'_>,
        is_rescan: bool,
        budget: &mut Budget,
        out: &mut Vec<Span>,
    ) -> Result<(), OutOfBudget> {
        let folded = &haystack.tokens.folded()[haystack.window.range()];
        let free = if is_rescan { 0 } else { FREE_PASSES * folded.len() };
        let mut search = Search { pattern: self, haystack, free, budget, out };
        let properties = self.hir.properties();
        if properties.look_set_prefix().contains(Look::Start) {
            return search.next(0..self.reach_forward(folded, 0), Anchored::Yes, 0).map(drop);
        }
        let mut at = 0;
        if properties.look_set_suffix().contains(Look::End) {
            at = self.reach_back(folded, 0, folded.len());
        }
        let prefilter = self.prefilter.get_or_init(|| Prefilter::new(&self.hir));
        while at < folded.len() {
            // Every match holds a clue, so none starts before the next clue's reach. One that starts
            // by `last_start` lies wholly in the window; later ones are left to the next window.
            let (start, last_start) = match prefilter {
                None => (at, folded.len()),
                Some(prefilter) => {
                    let clue = prefilter.find(folded, at);
                    search.charge((clue.unwrap_or(folded.len()) - at) / super::lanes::WIDTH)?;
                    let Some(clue) = clue else { break };
                    (self.reach_back(folded, at, clue), self.reach_forward(folded, clue))
                }
            };
            let end = self.reach_forward(folded, last_start);
            at = start;
            while at <= last_start {
                at = search.next(at..end, Anchored::No, last_start)?.unwrap_or(last_start + 1);
            }
        }
        Ok(())
    }

    /// The furthest that a match can end if it starts by `start`.
    fn reach_forward(&self, text: &[u8], start: usize) -> usize {
        let end = self
            .longest
            .map_or(text.len(), |longest| text.len().min(start.saturating_add(longest)));
        let space = self
            .most_spaces
            .and_then(|most| memchr::memchr_iter(b' ', &text[start..end]).nth(most));
        space.map_or(end, |offset| start + offset)
    }

    /// The earliest, from `floor` on, that a match can start if it gets as far as `end`.
    fn reach_back(&self, text: &[u8], floor: usize, end: usize) -> usize {
        let start = self.longest.map_or(floor, |longest| floor.max(end.saturating_sub(longest)));
        let space = self
            .most_spaces
            .and_then(|most| memchr::memrchr_iter(b' ', &text[start..end]).nth(most));
        space.map_or(start, |offset| start + offset + 1)
    }
}

/// One pattern's way through one haystack.
struct Search<'a> {
    pattern: &'a Pattern,
    haystack: Haystack<'a>,
    /// How many more bytes may be read without charge.
    free: usize,
    budget: &'a mut Budget,
    out: &'a mut Vec<Span>,
}

impl Search<'_> {
    /// Records the first match in `range` if it starts by `last_start`, and returns its end.
    fn next(
        &mut self,
        range: Range<usize>,
        anchored: Anchored,
        last_start: usize,
    ) -> Result<Option<usize>, OutOfBudget> {
        let engine = self.pattern.engine(self.haystack, &range)?;
        let input = self.haystack.input(range).anchored(anchored);
        let found = engine.find(&input, |bytes| self.charge(bytes))?;
        let Some(found) = found.filter(|found| found.start <= last_start) else { return Ok(None) };
        let base = self.haystack.window.start as usize;
        self.out.push(Span::new(base + found.start, base + found.end));
        Ok(Some(found.end))
    }

    fn charge(&mut self, bytes: usize) -> Result<(), OutOfBudget> {
        let free = bytes.min(self.free);
        self.free -= free;
        self.budget.spend((bytes - free).div_ceil(BYTES_PER_STEP))
    }
}
