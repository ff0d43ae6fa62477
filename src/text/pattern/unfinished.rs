//! Tells whether a match may lie across a cut in a text that is still being written.
//!
//! It errs on the side of "may": checksums and most assertions are taken to hold.

use foldhash::HashSet;
use regex_syntax::hir::{Hir, HirKind, Look};
use unicode_normalization::UnicodeNormalization;

use super::{Checksum, syntax};
use crate::text::normal::Normal;
use crate::text::tokens::{Tokens, fold};
use crate::text::{Budget, Span};

/// The steps that each byte of the text may cost. Past that, the answer is "may".
const STEPS_PER_BYTE: u64 = 4096;

/// Some phrases and patterns, all of which the matcher has accepted.
#[derive(Debug, Default)]
pub(crate) struct Unfinished {
    /// Folded and sorted.
    phrases: Vec<String>,
    longest_phrase: usize,
    patterns: Vec<Hir>,
}

impl Unfinished {
    pub(crate) fn new(phrases: &[&str], patterns: &[&str]) -> Unfinished {
        let (stemmed, plain): (Vec<&str>, Vec<&str>) =
            phrases.iter().partition(|it| it.contains('*'));
        let stemmed = Vec::from_iter(stemmed.into_iter().map(|phrase| {
            let parts = phrase.split('*').map(|part| regex_syntax::escape(&fold(part)));
            Vec::from_iter(parts).join(r"\S* ?")
        }));
        let sources =
            patterns.iter().map(|it| Checksum::split(it).1).chain(stemmed.iter().map(|it| &**it));
        let mut phrases = Vec::from_iter(plain.into_iter().map(fold));
        phrases.sort_unstable();
        Unfinished {
            longest_phrase: phrases.iter().map(String::len).max().unwrap_or(0),
            phrases,
            patterns: sources.filter_map(|source| syntax::parse(source).ok()).collect(),
        }
    }

    /// Whether what follows `text` could make or unmake a match that starts before `cut`.
    pub(crate) fn may_cross(&self, text: &str, cut: usize) -> bool {
        if self.phrases.is_empty() && self.patterns.is_empty() {
            return false;
        }
        let normal = Normal::of(text);
        let cut = normal.to_normal(Span::new(cut, text.len())).start as usize;
        let tokens = Tokens::of(normal.text());
        let begins_phrase = |start: usize| {
            let begun = &tokens.folded()[start..cut];
            let next = self.phrases.partition_point(|phrase| phrase.as_bytes() < begun);
            self.phrases.get(next).is_some_and(|phrase| phrase.as_bytes().starts_with(begun))
        };
        if (cut.saturating_sub(self.longest_phrase)..cut).any(begins_phrase) {
            return true;
        }
        let text = normal.text();
        let starts = Vec::from_iter(text[..cut].trim_end().char_indices().map(|(at, _)| at));
        let budget = Budget(STEPS_PER_BYTE * text.len() as u64);
        let mut walk = Walk { text, last_word_end: text[..cut].trim_end().len(), budget };
        self.patterns.iter().any(|pattern| {
            walk.ends(pattern, starts.clone()).is_none_or(|ends| ends.iter().any(|end| *end >= cut))
        })
    }
}

struct Walk<'a> {
    text: &'a str,
    /// Where the text before the cut ends, without its white space.
    last_word_end: usize,
    budget: Budget,
}

impl Walk<'_> {
    /// Where `hir` can end if it starts at any of `places`. `None` if that depends on what follows.
    fn ends(&mut self, hir: &Hir, mut places: Vec<usize>) -> Option<Vec<usize>> {
        if places.is_empty() {
            return Some(places);
        }
        self.budget.spend(places.len()).ok()?;
        match hir.kind() {
            HirKind::Look(Look::End | Look::EndLF | Look::EndCRLF) => {
                places.iter().all(|at| *at < self.last_word_end).then(Vec::new)
            }
            HirKind::Look(Look::WordAscii | Look::WordUnicode) => {
                let is_word =
                    |at: usize| self.text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
                places.retain(|&at| at == 0 || !(is_word(at - 1) && is_word(at)));
                Some(places)
            }
            HirKind::Empty | HirKind::Look(_) => Some(places),
            HirKind::Literal(literal) => {
                String::from_utf8_lossy(&literal.0).chars().try_fold(places, |places, wanted| {
                    self.step(places, |c| c == wanted, [wanted].into_iter())
                })
            }
            HirKind::Class(class) => {
                let class = syntax::characters(class);
                let ranges = class.ranges();
                let has = |c: char| {
                    ranges
                        .get(ranges.partition_point(|it| it.end() < c))
                        .is_some_and(|it| it.start() <= c)
                };
                self.step(places, has, ranges.iter().flat_map(|it| it.start()..=it.end()).take(256))
            }
            HirKind::Capture(capture) => self.ends(&capture.sub, places),
            HirKind::Concat(parts) => {
                parts.iter().try_fold(places, |places, part| self.ends(part, places))
            }
            HirKind::Alternation(parts) => {
                let mut all = Vec::new();
                for part in parts {
                    all.extend(self.ends(part, places.clone())?);
                }
                all.sort_unstable();
                all.dedup();
                Some(all)
            }
            HirKind::Repetition(repetition) => {
                for _ in 0..repetition.min {
                    places = self.ends(&repetition.sub, places)?;
                }
                // A place that is reached again has fewer rounds left, and so leads nowhere new.
                let (mut reached, mut rounds) =
                    (HashSet::from_iter(places.clone()), repetition.min);
                while !places.is_empty() && repetition.max.is_none_or(|most| rounds < most) {
                    places = self.ends(&repetition.sub, places)?;
                    places.retain(|at| reached.insert(*at));
                    rounds += 1;
                }
                Some(Vec::from_iter(reached))
            }
        }
    }

    /// Moves each place over one character. `members` are some of those that `accepts`.
    fn step(
        &self,
        places: Vec<usize>,
        accepts: impl Fn(char) -> bool,
        mut members: impl Iterator<Item = char>,
    ) -> Option<Vec<usize>> {
        let mut ends = Vec::new();
        for at in places {
            let c = self.text[at..].chars().next()?;
            let end = at + c.len_utf8();
            // An accent may yet join the last letter.
            if accepts(c) || end == self.text.len() && members.any(|it| it.nfd().next() == Some(c))
            {
                ends.push(end);
            }
        }
        Some(ends)
    }
}
