//! Evaluates a matcher's nodes on one normalised text, each on demand and once.
//!
//! A node's *hits* are all its uncancelled matches, overlapping or not. Those in a part of the text
//! are the whole text's hits that lie in it, unless
//! - an edge of the part cuts a *tie*: a match of a pattern, which might have matched less, or a
//!   cancelled match together with what cancelled it; or
//! - a pattern with `^` or `$` matches at an edge of the part.
//!
//! Only then is the node evaluated again, on that part.

use super::hits::{self, Hits, inside, sort_and_merge};
use super::layer::{Layer, Memo, Results};
use super::layout::Layout;
use super::matcher::{Matcher, Node, NodeId, Step};
use super::pattern::Haystack;
use super::{Budget, OutOfBudget, Span, words};

/// An index into [`Layer::memos`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Whole,
    Part,
}

/// What it takes to evaluate nodes on a scanned layer.
pub(super) struct Evaluator<'a> {
    pub(super) matcher: &'a Matcher,
    pub(super) layer: &'a mut Layer,
    pub(super) original: &'a str,
    pub(super) layout: &'a mut Layout,
    pub(super) budget: &'a mut Budget,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(super) fn hits(mut self, node: NodeId, window: Span) -> Result<Hits<'a>, OutOfBudget> {
        let (mut scope, mut results) = (Scope::Whole, self.evaluate(node, Scope::Whole)?);
        if self.differs(node, results, window)? {
            if self.memo(Scope::Part).window != window {
                self.layer.memos[Scope::Part as usize].reset(window);
            }
            (scope, results) = (Scope::Part, self.evaluate(node, Scope::Part)?);
        }
        let layer: &'a Layer = self.layer;
        let spans = &layer.memos[scope as usize].hits[results.hits.range()];
        Ok(Hits { spans, longest: results.longest, window, normal: &layer.normal })
    }

    fn memo(&self, scope: Scope) -> &Memo {
        &self.layer.memos[scope as usize]
    }

    /// Whether the node's hits in `window` may be other than those of its `results` in the whole.
    #[inline]
    fn differs(
        &mut self,
        node: NodeId,
        results: Results,
        window: Span,
    ) -> Result<bool, OutOfBudget> {
        let whole = &self.layer.memos[Scope::Whole as usize];
        if window == whole.window || self.layer.rules_out(node) {
            return Ok(false);
        }
        if whole.cuts_a_tie(results, window) {
            return Ok(true);
        }
        for &pattern in self.matcher.anchors[node as usize].iter() {
            let haystack =
                Haystack { normal: self.layer.normal.text(), tokens: &self.layer.tokens, window };
            if self.matcher.patterns[pattern].may_match_at_new_edge(
                haystack,
                whole.window,
                self.budget,
            )? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    fn evaluate(&mut self, node: NodeId, scope: Scope) -> Result<Results, OutOfBudget> {
        if self.layer.rules_out(node) {
            return Ok(Results::default());
        }
        match self.memo(scope).get(node) {
            Some(results) => Ok(results),
            None => self.evaluate_anew(node, scope),
        }
    }

    fn evaluate_anew(&mut self, node: NodeId, scope: Scope) -> Result<Results, OutOfBudget> {
        let shared = if scope == Scope::Part { self.share(node)? } else { None };
        let results = match shared {
            Some(results) => results,
            None => {
                let base = self.layer.children.len();
                let results = self.compute(node, scope, base);
                self.layer.children.truncate(base);
                results?
            }
        };
        let is_nowhere =
            scope == Scope::Whole && results.hits.is_empty() && results.ties.is_empty();
        if is_nowhere && self.matcher.anchors[node as usize].is_empty() {
            self.layer.rule_out(node);
        } else {
            self.layer.memos[scope as usize].insert(self.matcher, node, results);
        }
        Ok(results)
    }

    /// Takes a node's hits in the part from those in the whole, if they are the same.
    fn share(&mut self, node: NodeId) -> Result<Option<Results>, OutOfBudget> {
        let results = self.evaluate(node, Scope::Whole)?;
        if self.differs(node, results, self.memo(Scope::Part).window)? {
            return Ok(None);
        }
        let [whole, part] = &mut self.layer.memos;
        let start = part.hits.len();
        part.hits.extend(inside(part.window, &whole.hits[results.hits.range()]));
        self.budget.spend(part.hits.len() - start)?;
        Ok(Some(Results {
            hits: Span::new(start, part.hits.len()),
            ties: Span::default(),
            ..results
        }))
    }

    /// Evaluates the node's children, whose results go to `children` from `base` on, then the node.
    fn compute(&mut self, id: NodeId, scope: Scope, base: usize) -> Result<Results, OutOfBudget> {
        let node = &self.matcher.nodes[id as usize];
        let is_viable = self.evaluate_children(node, scope)?;
        let memo = &mut self.layer.memos[scope as usize];
        let (first_hit, first_tie) = (memo.hits.len(), memo.ties.len());
        if scope == Scope::Whole {
            for child in self.layer.children[base..].iter().filter(|child| !child.ties.is_empty()) {
                memo.ties.extend_from_within(child.ties.range());
            }
        }
        match node {
            _ if !is_viable => {}
            Node::Phrases(_) => self.layer.occurrences.append(id, &mut memo.hits),
            Node::Pattern(pattern) => {
                let haystack = Haystack {
                    normal: self.layer.normal.text(),
                    tokens: &self.layer.tokens,
                    window: memo.window,
                };
                self.matcher.patterns[*pattern].find_all(
                    haystack,
                    scope == Scope::Part,
                    self.budget,
                    &mut memo.hits,
                )?;
                memo.ties.extend_from_slice(&memo.hits[first_hit..]);
                if let Some(checksum) = self.matcher.patterns[*pattern].checksum {
                    let fails = |hit: &mut Span| !checksum.holds(&haystack.normal[hit.range()]);
                    memo.hits.extract_if(first_hit.., fails).for_each(drop);
                }
            }
            Node::Union(_) => match self.layer.children[base..] {
                [only] => {
                    memo.ties.truncate(first_tie);
                    return Ok(only);
                }
                ref children => children
                    .iter()
                    .for_each(|child| memo.hits.extend_from_within(child.hits.range())),
            },
            Node::Sequence(steps) => self.join(steps, scope, base)?,
            Node::Guarded { .. } => self.cancel(scope, base),
        }
        let memo = &mut self.layer.memos[scope as usize];
        self.budget.spend((memo.hits.len() - first_hit) + (memo.ties.len() - first_tie))?;
        sort_and_merge(&mut memo.hits, first_hit, |last, next| last == next);
        sort_and_merge(&mut memo.ties, first_tie, |last, next| next.start < last.end);
        Ok(Results {
            hits: Span::new(first_hit, memo.hits.len()),
            ties: Span::new(first_tie, memo.ties.len()),
            longest: memo.hits[first_hit..]
                .iter()
                .map(|hit| hit.end - hit.start)
                .max()
                .unwrap_or(0),
        })
    }

    /// Pushes the results of the node's children. Stops with `false` when it lacks one that it needs.
    fn evaluate_children(&mut self, node: &Node, scope: Scope) -> Result<bool, OutOfBudget> {
        match node {
            Node::Phrases(_) | Node::Pattern(_) => {}
            Node::Union(children) => {
                for &child in children {
                    let results = self.evaluate(child, scope)?;
                    if !results.hits.is_empty() || !results.ties.is_empty() {
                        self.layer.children.push(results);
                    }
                }
            }
            Node::Sequence(steps) => {
                for step in steps {
                    let results = self.evaluate(step.node, scope)?;
                    self.layer.children.push(results);
                    if results.hits.is_empty() && !step.optional {
                        return Ok(false);
                    }
                }
            }
            Node::Guarded { entries, except, unless_after } => {
                let entries = self.evaluate(*entries, scope)?;
                self.layer.children.push(entries);
                if entries.hits.is_empty() {
                    return Ok(false);
                }
                for guard in [except, unless_after] {
                    let results = guard.map(|guard| self.evaluate(guard, scope)).transpose()?;
                    self.layer.children.push(results.unwrap_or_default());
                }
            }
        }
        Ok(true)
    }

    /// Appends the ways in which hits of the steps follow one another within a sentence.
    fn join(&mut self, steps: &[Step], scope: Scope, base: usize) -> Result<(), OutOfBudget> {
        let Layer { normal, memos, children, spare: [partial, longer], .. } = &mut *self.layer;
        let memo = &mut memos[scope as usize];
        partial.clear();
        partial.extend_from_slice(&memo.hits[children[base].hits.range()]);
        for (step, results) in steps.iter().zip(&children[base..]).skip(1) {
            let hits = &memo.hits[results.hits.range()];
            longer.clear();
            if step.optional {
                longer.extend_from_slice(partial);
            }
            for so_far in partial.iter() {
                let later = hits::from(so_far.end, hits);
                if later.is_empty() {
                    continue;
                }
                let limit = words::skip(normal.text(), so_far.end as usize, step.gap.into());
                let reached = later.iter().take_while(|hit| hit.start as usize <= limit);
                let before = longer.len();
                longer.extend(reached.map(|hit| so_far.hull(*hit)));
                self.budget.spend(longer.len() - before + (limit - so_far.end as usize) / 8)?;
            }
            sort_and_merge(longer, 0, |last, next| last == next);
            std::mem::swap(partial, longer);
        }
        let whole = partial
            .iter()
            .filter(|&&hit| self.layout.is_in_one_sentence(self.original, normal.to_original(hit)));
        memo.hits.extend(whole);
        Ok(())
    }

    /// Appends the hits of a lexicon's entries that stand, and ties the others to what cancels them.
    fn cancel(&mut self, scope: Scope, base: usize) {
        let Layer { normal, memos, children, spare: [reaching, by_end], .. } = &mut *self.layer;
        let memo = &mut memos[scope as usize];
        let [entries, except, unless_after] = [0, 1, 2].map(|child| children[base + child].hits);
        // For each `except` hit, the one that ends last among it and those before it.
        reaching.clear();
        reaching.extend(memo.hits[except.range()].iter().scan(
            Span::default(),
            |furthest, &hit| {
                *furthest = std::cmp::max_by_key(*furthest, hit, |span| span.end);
                Some(*furthest)
            },
        ));
        by_end.clear();
        by_end.extend_from_slice(&memo.hits[unless_after.range()]);
        by_end.sort_unstable_by_key(|hit| hit.end);
        for index in entries.range() {
            let hit = memo.hits[index];
            let earlier = memo.hits[except.range()].partition_point(|other| other.start < hit.end);
            let overlap = reaching[..earlier].last().filter(|other| other.end > hit.start);
            let canceller = overlap.or_else(|| {
                by_end[..by_end.partition_point(|other| other.end <= hit.start)].last().filter(
                    |other| {
                        // From the last character of the one to the first of the other.
                        let between = Span { start: other.end - 1, end: hit.start + 1 };
                        self.layout.is_in_one_clause(self.original, normal.to_original(between))
                    },
                )
            });
            match canceller {
                Some(other) => memo.ties.push(hit.hull(*other)),
                None => memo.hits.push(hit),
            }
        }
    }
}
