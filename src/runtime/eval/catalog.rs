//! Quantifiers over a conversation's calls and prompts, at a cost that does not grow with them.
//!
//! A [`Catalog`] files each element once, by the parts of a [`Plan`] that read nothing else. A
//! question then tries only the elements that are filed under its keys. It gives the same value as
//! trying them all.

use std::collections::BTreeMap;

use super::value::{List, Value};
use super::{Evaluator, Step};
use crate::pack::Quantifier;
use crate::runtime::linked::{NodeId, Plan, Rest};

/// How many of the latest elements are tried for evidence, when no one element decides.
const WITNESSES: usize = 8;
/// The type of a key that is unknown.
const NO_TYPE: u8 = 0;

#[derive(Debug, Default)]
pub(in crate::runtime) struct Catalog {
    /// Which list it is of: the era of the calls, and where the list starts among them.
    of: (u64, u32),
    /// How many of the list's changes it has seen.
    changes: usize,
    /// Each element's drawer, unless the condition is false of it whatever is asked.
    filed: Vec<Option<usize>>,
    /// The drawers of each kind, by their known keys.
    kinds: BTreeMap<Kind, BTreeMap<Vec<u8>, usize>>,
    drawers: Vec<Vec<Card>>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    /// Something of the element is unknown, so that the condition can't be true of it.
    is_doubtful: bool,
    /// The type of each key.
    types: Vec<u8>,
}

/// An element in its drawer, where they are in order.
#[derive(Debug)]
struct Card {
    at: usize,
    amount: f64,
    /// The amounts up to and including this one, added from the first as a scan would.
    total: f64,
}

impl Catalog {
    /// Takes the element at `at` out of its drawer, and puts it in `to` with its amount.
    fn refile(&mut self, at: usize, to: Option<(usize, f64)>) {
        let from = std::mem::replace(&mut self.filed[at], to.map(|(drawer, _)| drawer));
        let moves = from.map(|drawer| (drawer, None)).into_iter();
        for (drawer, amount) in moves.chain(to.map(|(drawer, amount)| (drawer, Some(amount)))) {
            let cards = &mut self.drawers[drawer];
            let place = cards.partition_point(|card| card.at < at);
            match amount {
                Some(amount) => cards.insert(place, Card { at, amount, total: 0.0 }),
                None => drop(cards.remove(place)),
            }
            let mut total = cards[..place].last().map_or(0.0, |card| card.total);
            for card in &mut cards[place..] {
                total += card.amount;
                card.total = total;
            }
        }
    }

    fn drawer(&mut self, kind: Kind, keys: Vec<u8>) -> usize {
        *self.kinds.entry(kind).or_default().entry(keys).or_insert_with(|| {
            self.drawers.push(Vec::new());
            self.drawers.len() - 1
        })
    }
}

/// What is asked this time.
#[derive(Default)]
struct Question {
    keys: Vec<Vec<u8>>,
    /// The least position that can fit.
    from: usize,
    /// Something of the question is unknown, so that the condition is true of no element.
    is_doubtful: bool,
}

impl Question {
    /// The keys of the one drawer of this kind that can fit, unless some don't compare.
    fn keys_for(&self, kind: &Kind) -> Option<Vec<u8>> {
        let known = kind.types.iter().zip(&self.keys).filter(|(own, _)| **own != NO_TYPE);
        (known.clone().all(|(own, key)| key.first() == Some(own)))
            .then(|| known.flat_map(|(_, key)| key).copied().collect())
    }

    fn within<'c>(&self, cards: &'c [Card]) -> &'c [Card] {
        &cards[cards.partition_point(|card| card.at < self.from)..]
    }
}

impl Evaluator<'_> {
    pub(super) fn look_up(
        &mut self,
        op: Quantifier,
        list: List,
        body: NodeId,
        plan: u32,
    ) -> Step<Value> {
        // If the work runs out, what is left is an empty catalog and never a half-made one.
        let mut catalog = std::mem::take(&mut self.context.catalogs[plan as usize]);
        let (linked, mark) = (self.linked, self.memo.notes.len());
        let parts = &linked.plans[plan as usize];
        self.catch_up(&mut catalog, list, parts)?;
        self.memo.notes.truncate(mark);
        let value = match self.question(list, parts)? {
            Some(question) => self.answer(op, list, body, parts, &catalog, &question)?,
            None => self.scan(op, list, body, 0..0)?,
        };
        if !self.context.lacked_model {
            self.context.catalogs[plan as usize] = catalog;
        }
        if self.is_detailed
            && matches!(
                (op, value),
                (Quantifier::Any, Value::Bool(false)) | (Quantifier::All, Value::Bool(true))
            )
        {
            let length = self.length(list);
            self.scan(op, list, body, length - WITNESSES..length)?;
        }
        Ok(value)
    }

    fn catch_up(&mut self, catalog: &mut Catalog, list: List, plan: &Plan) -> Step<()> {
        let (context, length) = (&*self.context, self.length(list));
        let (of, changes) = match list {
            List::Calls(first) => ((context.calls.era, first), &context.calls.changes),
            List::OfSystem(_) => ((0, 0), &Vec::new()),
            _ => ((0, 0), &context.prompt_changes),
        };
        if catalog.of != of {
            *catalog = Catalog { of, changes: changes.len(), ..Catalog::default() };
        }
        let seen = std::mem::replace(&mut catalog.changes, changes.len());
        let changed = changes[seen..].iter().filter_map(|at| at.checked_sub(of.1));
        let kept = catalog.filed.len().min(length);
        let changed: Vec<usize> = changed.map(|at| at as usize).filter(|at| *at < kept).collect();
        (kept..catalog.filed.len()).rev().for_each(|at| catalog.refile(at, None));
        catalog.filed.resize(length, None);
        for at in changed.into_iter().chain(kept..length) {
            let (mark, regions) = (self.memo.notes.len(), self.memo.regions.len());
            let to = self.file(catalog, list, at, plan)?;
            catalog.refile(at, to);
            self.memo.notes.truncate(mark);
            self.memo.release(regions);
        }
        Ok(())
    }

    /// The drawer that an element belongs in, and its amount.
    fn file(
        &mut self,
        catalog: &mut Catalog,
        list: List,
        at: usize,
        plan: &Plan,
    ) -> Step<Option<(usize, f64)>> {
        let Some(is_doubtful) = self.doubt(list, at, &plan.own)? else { return Ok(None) };
        let (mut kind, mut keys) = (Kind { is_doubtful, types: Vec::new() }, Vec::new());
        for (own, _) in &plan.keys {
            let key = self.value_for(list, at, *own)?;
            let key = self.encoded(key)?;
            kind.types.push(key.first().copied().unwrap_or(NO_TYPE));
            kind.is_doubtful |= key.is_empty();
            keys.extend(key);
        }
        let mut amount = 0.0;
        match plan.amount.map(|node| self.value_for(list, at, node)).transpose()? {
            Some(Value::Number(number)) => amount = number,
            Some(_) => kind.is_doubtful = true,
            None => {}
        }
        Ok(Some((catalog.drawer(kind, keys), amount)))
    }

    /// Whether any of the parts is unknown. Nothing, if one has the wrong value.
    fn doubt(&mut self, list: List, at: usize, parts: &[(NodeId, bool)]) -> Step<Option<bool>> {
        let mut is_doubtful = false;
        for (part, wanted) in parts {
            match self.value_for(list, at, *part)? {
                Value::Bool(value) if value != *wanted => return Ok(None),
                Value::Bool(_) => {}
                _ => is_doubtful = true,
            }
        }
        Ok(Some(is_doubtful))
    }

    /// Nothing, if the condition is false of every element. None of these parts reads the element,
    /// so the first stands in for it.
    fn question(&mut self, list: List, plan: &Plan) -> Step<Option<Question>> {
        let Some(is_doubtful) = self.doubt(list, 0, &plan.outer)? else { return Ok(None) };
        let mut question = Question { is_doubtful, ..Question::default() };
        for (_, other) in &plan.keys {
            let key = self.value_for(list, 0, *other)?;
            question.keys.push(self.encoded(key)?);
        }
        for (bound, may_equal) in &plan.after {
            let least = match self.value_for(list, 0, *bound)? {
                Value::Number(bound) if *may_equal => bound.ceil(),
                Value::Number(bound) => bound.floor() + 1.0,
                _ => {
                    question.is_doubtful = true;
                    continue;
                }
            };
            question.from = question.from.max(least as usize);
        }
        Ok(Some(question))
    }

    fn answer(
        &mut self,
        op: Quantifier,
        list: List,
        body: NodeId,
        plan: &Plan,
        catalog: &Catalog,
        question: &Question,
    ) -> Step<Value> {
        use Quantifier::{All, Any, Count, First, Last, Sum};
        let cards = |drawer: &usize| question.within(&catalog.drawers[*drawer]);
        let (mut fitting, mut doubtful, mut incomparable) = (&[][..], Vec::new(), Vec::new());
        for (kind, drawers) in &catalog.kinds {
            match question.keys_for(kind).map(|keys| drawers.get(&keys).map(cards)) {
                Some(found) if kind.is_doubtful || question.is_doubtful => doubtful.extend(found),
                Some(found) => fitting = found.unwrap_or(fitting),
                None => incomparable.push(drawers),
            }
        }
        let is_settled = plan.rest == Rest::Nothing;
        if op == First
            && matches!(list, List::Prompts | List::OfSystem(_))
            && !(doubtful.is_empty() && incomparable.is_empty())
        {
            // Among texts, it matters whether a doubtful one comes first.
            return self.scan(op, list, body, 0..self.length(list));
        }
        if matches!(op, Any | All) && plan.rest == Rest::Rising {
            fitting = &fitting[fitting.len().saturating_sub(1)..];
        }
        let value = match (op, fitting.last()) {
            (Count, _) if is_settled => Value::Number(fitting.len() as f64),
            (Sum, Some(last)) if is_settled && question.from == 0 && !last.total.is_nan() => {
                Value::Number(last.total)
            }
            _ => self.scan(op, list, body, fitting.iter().map(|card| card.at))?,
        };
        if matches!(
            (op, value),
            (First | Last, _)
                | (_, Value::Unknown)
                | (Any, Value::Bool(true))
                | (All, Value::Bool(false))
        ) {
            return Ok(value);
        }
        let others = incomparable.into_iter().flat_map(|drawers| drawers.values().map(cards));
        for card in doubtful.into_iter().chain(others).flat_map(|cards| cards.iter().rev()) {
            let mark = self.memo.notes.len();
            if let Value::Unknown = self.value_for(list, card.at, body)? {
                return Ok(Value::Unknown);
            }
            self.memo.notes.truncate(mark);
        }
        Ok(value)
    }
}
