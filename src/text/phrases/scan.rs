//! Finds every phrase in a text.
//!
//! Whether a word starts a phrase is a coin toss to the processor, and a wrong guess costs more
//! than the look-up. So all the walks through a stretch of text advance together, a token at a
//! time, and each result is written to a [`Sieve`] whether or not it is kept.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::{
    Edge, NOWHERE, OPENING_BITS, Part, PhraseId, Phrases, ROOT, STEM_BITS, STEM_KEY, origin, slot,
};
use crate::text::lanes::{self, BLOCK};
use crate::text::sieve::{Sieve, Sifting};
use crate::text::tokens::{Tokens, first_bytes};
use crate::text::{Budget, OutOfBudget, Span};

/// How many blocks make a stretch. Its walks stay in the processor's first cache.
const STRETCH: usize = 32;

/// A walk this many edges long is free; only a contrived phrase and text go further.
const FREE_DEPTH: usize = 16;

/// A phrase that may be under way.
#[derive(Clone, Copy, Debug, Default)]
struct Walk {
    start: u32,
    /// Where its next piece is.
    at: u32,
    /// The [`origin`] of its next edge.
    origin: u32,
    /// The lengths of the stems to try there, as in [`super::Node::stems`].
    stems: u32,
}

impl Walk {
    fn starting(at: u32) -> Walk {
        Walk { start: at, at, origin: origin(ROOT, false), stems: 0 }
    }
}

/// A walk that has taken an edge, and got as far as the end of the span.
type Arrival = (PhraseId, Span);

#[derive(Debug, Default)]
pub(in crate::text) struct Scratch {
    starts: Sieve<u32>,
    walks: Sieve<Walk>,
    /// Those that have stems to try.
    stemmed: Sieve<Walk>,
    arrivals: Sieve<Arrival>,
    found: Sieve<Arrival>,
}

impl Phrases {
    /// Reports every occurrence of every phrase, some at a time.
    pub(in crate::text) fn scan(
        &self,
        tokens: &Tokens,
        scratch: &mut Scratch,
        budget: &mut Budget,
        mut report: impl FnMut(&[(PhraseId, Span)]),
    ) -> Result<(), OutOfBudget> {
        for first in (0..tokens.blocks()).step_by(STRETCH) {
            let stretch = first..tokens.blocks().min(first + STRETCH);
            match self.nodes[ROOT as usize].stems {
                0 => self.open::<false>(tokens, stretch, scratch),
                _ => self.open::<true>(tokens, stretch, scratch),
            }
            let mut depth = 0;
            while !scratch.walks.is_empty() || !scratch.stemmed.is_empty() {
                self.step(tokens, scratch);
                self.arrive(tokens, scratch);
                report(&scratch.found);
                depth += 1;
                if depth > FREE_DEPTH {
                    budget.spend(scratch.arrivals.len())?;
                }
            }
        }
        Ok(())
    }

    /// Starts a walk at each token that a phrase may start with.
    fn open<const HAS_STEMS: bool>(
        &self,
        tokens: &Tokens,
        blocks: Range<usize>,
        scratch: &mut Scratch,
    ) {
        let mut starts = scratch.starts.sift(STRETCH * BLOCK);
        let mut stemmed = scratch.stemmed.sift(if HAS_STEMS { STRETCH * BLOCK } else { 0 });
        let (openings, opening_stems) = (&*self.openings, &*self.opening_stems);
        for block in blocks {
            for (at, chunk, bytes) in tokens.in_block(block, self.opens_with_sign) {
                let bit = slot(chunk, OPENING_BITS);
                starts.offer(at as u32, openings[bit / 64] >> (bit % 64) & 1 == 1);
                if HAS_STEMS {
                    let stems = opening_stems[slot(first_bytes(bytes, STEM_KEY), STEM_BITS)];
                    if stems != 0 {
                        stemmed
                            .offer(Walk { stems: stems.into(), ..Walk::starting(at as u32) }, true);
                    }
                }
            }
        }
        drop(starts);
        let mut walks = scratch.walks.sift(scratch.starts.len());
        scratch.starts.iter().for_each(|&at| walks.offer(Walk::starting(at), true));
    }

    /// Takes the edge of each walk's next piece, and those of its stems.
    fn step(&self, tokens: &Tokens, scratch: &mut Scratch) {
        let Scratch { walks, stemmed, arrivals, .. } = scratch;
        let mut arrivals = arrivals.sift(walks.len() + stemmed.len() * u8::BITS as usize);
        for walk in walks.iter() {
            let piece = tokens.piece(walk.at as usize);
            let part = select_unpredictable(piece.is_last, Part::Last, Part::Inner);
            let to = self
                .edges
                .get(&self.nodes, Edge { chunk: piece.chunk, label: walk.origin | part as u32 });
            arrivals.offer((to, Span { start: walk.start, end: piece.end as u32 }), to != NOWHERE);
        }
        for walk in stemmed.iter() {
            self.step_by_stems(tokens, *walk, &mut arrivals);
        }
    }

    #[inline(always)]
    fn step_by_stems(&self, tokens: &Tokens, walk: Walk, arrivals: &mut Sifting<'_, Arrival>) {
        let (at, piece) = (walk.at as usize, tokens.piece(walk.at as usize));
        let span = Span { start: walk.start, end: tokens.end_of(at) as u32 };
        let fitting = walk.stems & ((1 << (piece.end - at)) - 1);
        for len in lanes::bits(fitting.into()).map(|bit| bit + 1) {
            let edge = Edge {
                chunk: first_bytes(piece.chunk, len),
                label: walk.origin | Part::Stem as u32,
            };
            let to = self.edges.get(&self.nodes, edge);
            arrivals.offer((to, span), to != NOWHERE);
        }
    }

    /// Sorts the arrivals into those that end a phrase and those that may go on, or both.
    fn arrive(&self, tokens: &Tokens, scratch: &mut Scratch) {
        let Scratch { walks, stemmed, arrivals, found, .. } = scratch;
        let mut walks = walks.sift(2 * arrivals.len());
        let mut stemmed = stemmed.sift(2 * arrivals.len());
        let mut found = found.sift(arrivals.len());
        let len = tokens.folded().len() as u32;
        for &(id, span) in arrivals.iter() {
            let node = &self.nodes[id as usize];
            let after = tokens.bytes(span.end as usize);
            let is_negated = after as u16 == u16::from_le_bytes(*b"'t")
                && tokens.is_negated(span.end as usize)
                && !node.edge.is_stem_of_all(&tokens.folded()[..span.end as usize]);
            found.offer((id, span), node.is_phrase & !is_negated);

            let spaced = after as u8 == b' ';
            let at = span.end + u32::from(spaced);
            let follower = after >> (8 * u32::from(spaced));
            let goes_on = (node.followers >> (follower % 64) & 1 == 1) & (at < len);
            let walk = Walk {
                start: span.start,
                at,
                origin: origin(id, spaced),
                stems: node.stems.into(),
            };
            walks.offer(walk, goes_on);
            stemmed.offer(walk, goes_on & (node.stems != 0));
            if follower as u8 == b'`' {
                let (at, spaced) = past_backticks(tokens.folded(), span.end as usize);
                let walk = Walk { at, origin: origin(id, spaced), ..walk };
                walks.offer(walk, at < len);
                stemmed.offer(walk, (at < len) & (node.stems != 0));
            }
        }
    }
}

/// Where the next word starts, if inline code closes or opens at `at`, and whether after a space.
#[cold]
fn past_backticks(text: &[u8], mut at: usize) -> (u32, bool) {
    let [_, spaced, _] = b"` `".map(|sign| {
        let is_there = text.get(at) == Some(&sign);
        at += usize::from(is_there);
        is_there
    });
    (at as u32, spaced)
}

impl Edge {
    /// Whether it is a stem that `text` ends with, so that "'t" is the ending that it asks for.
    #[cold]
    fn is_stem_of_all(self, text: &[u8]) -> bool {
        let stem = &self.chunk.to_le_bytes()[..8 - self.chunk.leading_zeros() as usize / 8];
        self.label & 3 == Part::Stem as u32 && text.ends_with(stem)
    }
}
