//! Runs one pattern, and accounts for the bytes that it reads, which `regex` would not tell.

use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::hybrid::regex;
use regex_automata::nfa::thompson::pikevm::{self, PikeVM};
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_automata::util::pool::Pool;
use regex_automata::{Anchored, Input, MatchErrorKind, MatchKind};
use regex_syntax::hir::Hir;

use crate::text::OutOfBudget;

type NewCaches = Box<dyn Fn() -> Caches + Send + Sync + UnwindSafe + RefUnwindSafe>;

#[derive(Debug)]
pub(super) struct Engine {
    lazy: regex::Regex,
    /// For a Unicode word boundary beside text outside ASCII, and for a DFA that keeps growing.
    fallback: PikeVM,
    caches: Pool<Caches, NewCaches>,
}

#[derive(Clone, Copy)]
pub(super) enum Edge {
    Start,
    End,
}

#[derive(Debug, Default)]
struct Caches {
    lazy: Option<regex::Cache>,
    fallback: Option<pikevm::Cache>,
}

fn compile(hir: &Hir, reverse: bool, limit: Option<usize>) -> Option<NFA> {
    let captures = if reverse { WhichCaptures::None } else { WhichCaptures::Implicit };
    let config = NFA::config().reverse(reverse).which_captures(captures).nfa_size_limit(limit);
    thompson::Compiler::new().configure(config).build_from_hir(hir).ok()
}

/// The memory that a pattern's automata take, if it is within `limit`.
pub(super) fn measure(hir: &Hir, limit: usize) -> Option<usize> {
    let forward = compile(hir, false, Some(limit))?.memory_usage();
    let reverse = compile(hir, true, Some(limit))?.memory_usage();
    Some(forward + reverse).filter(|&size| size <= limit)
}

impl Engine {
    pub(super) fn new(hir: &Hir) -> Option<Engine> {
        let config = DFA::config()
            .unicode_word_boundary(true)
            .skip_cache_capacity_check(true)
            .minimum_cache_clear_count(Some(3))
            .minimum_bytes_per_state(Some(10));
        let lazy = |nfa, config| DFA::builder().configure(config).build_from_nfa(nfa).ok();
        let nfa = compile(hir, false, None)?;
        let forward = lazy(nfa.clone(), config.clone())?;
        let reverse = lazy(compile(hir, true, None)?, config.match_kind(MatchKind::All))?;
        Some(Engine {
            lazy: regex::Regex::builder().build_from_dfas(forward, reverse),
            fallback: PikeVM::new_from_nfa(nfa).ok()?,
            caches: Pool::new(Box::new(Caches::default)),
        })
    }

    /// Whether a match may touch that edge of the input, and how many bytes it took to tell.
    pub(super) fn may_match_at(&self, edge: Edge, input: &Input<'_>) -> (bool, usize) {
        let mut caches = self.caches.get();
        let (forward, reverse) =
            caches.lazy.get_or_insert_with(|| self.lazy.create_cache()).as_parts_mut();
        let input = input.clone().anchored(Anchored::Yes).earliest(true);
        let cache = match edge {
            Edge::Start => forward,
            Edge::End => reverse,
        };
        let before = Meter::new(cache);
        let result = match edge {
            Edge::Start => self.lazy.forward().try_search_fwd(cache, &input),
            Edge::End => self.lazy.reverse().try_search_rev(cache, &input),
        };
        (!matches!(result, Ok(None)), before.read_since(cache).unwrap_or(input.get_span().len()))
    }

    /// Where the longest match that ends with the input starts, and how many bytes it took to tell.
    pub(super) fn start_of_last(&self, input: &Input<'_>) -> (Option<usize>, usize) {
        let mut caches = self.caches.get();
        let cache = caches.lazy.get_or_insert_with(|| self.lazy.create_cache()).reverse_mut();
        let before = Meter::new(cache);
        let found =
            self.lazy.reverse().try_search_rev(cache, &input.clone().anchored(Anchored::Yes));
        let read = before.read_since(cache).unwrap_or(input.get_span().len());
        (found.ok().flatten().map(|start| start.offset()), read)
    }

    /// The first match. `charge` is told the cost, in bytes read by a DFA.
    pub(super) fn find(
        &self,
        input: &Input<'_>,
        mut charge: impl FnMut(usize) -> Result<(), OutOfBudget>,
    ) -> Result<Option<Range<usize>>, OutOfBudget> {
        let mut caches = self.caches.get();
        let cache = caches.lazy.get_or_insert_with(|| self.lazy.create_cache());
        let before = Meter::new(cache.forward());
        let len = input.get_span().len();
        match self.lazy.try_search(cache, input) {
            Ok(found) => {
                charge(before.read_since(cache.forward()).unwrap_or(len))?;
                return Ok(found.map(|found| found.range()));
            }
            Err(error) if matches!(error.kind(), MatchErrorKind::GaveUp { .. }) => {
                caches.lazy = None;
                // Many of the NFA's states are live at once, and each is visited for each byte.
                charge(len.saturating_mul(self.fallback.get_nfa().states().len().min(1000)))?;
            }
            Err(_) => charge(len)?,
        }
        let cache = caches.fallback.get_or_insert_with(|| self.fallback.create_cache());
        Ok(self.fallback.find(cache, input.clone()).map(|found| found.range()))
    }
}

/// How far a DFA had got at one moment.
struct Meter {
    clears: usize,
    read: usize,
}

impl Meter {
    fn new(cache: &Cache) -> Meter {
        Meter { clears: cache.clear_count(), read: cache.search_total_len() }
    }

    /// `None` if the cache was cleared, which also clears its count.
    fn read_since(&self, cache: &Cache) -> Option<usize> {
        (cache.clear_count() == self.clears)
            .then(|| cache.search_total_len().saturating_sub(self.read))
    }
}
