//! Evaluates formulas that a model says nothing of, on the plainest input that fits the model.
//!
//! This only picks the formulas that are worth giving to the solver, so a wrong guess loses a proof
//! and never makes one. With only `bool` and `number` signals, it is exact.

use foldhash::HashMap;

use super::Model;
use crate::analysis::logic::{Ban, Bit, Circuit, MatchId, Node, Term, Value};
use crate::pack::Search;
use crate::text::{Budget, OutOfBudget};

pub(crate) struct Guess<'a> {
    circuit: &'a Circuit,
    model: &'a Model,
    budget: &'a mut Budget,
    numbers: HashMap<Term, f64>,
    bits: HashMap<Bit, bool>,
    /// The word bits of all that the model's texts have.
    words: u64,
}

impl<'a> Guess<'a> {
    pub(crate) fn new(circuit: &'a Circuit, model: &'a Model, budget: &'a mut Budget) -> Guess<'a> {
        let matched = model.samples.iter().flat_map(|(_, sample)| &sample.matched);
        let words = matched.fold(0, |all, found| all | circuit.lexicons.word_bits(*found));
        let (numbers, bits) = (model.numbers.clone(), HashMap::default());
        Guess { circuit, model, budget, numbers, bits, words }
    }

    /// False if it needs a word that no text has, as most of a large policy's rules do.
    #[inline]
    pub(crate) fn may_hold(&self, bit: Bit) -> bool {
        self.circuit.needed_words(bit) & !self.words == 0
    }

    pub(crate) fn holds(&mut self, bit: Bit) -> Result<bool, OutOfBudget> {
        self.budget.spend(1)?;
        let node = bit.positive();
        let value = match self.bits.get(&node).copied().or_else(|| self.model.get(node)) {
            Some(value) => value,
            None => {
                let value = self.evaluate(self.circuit.node(node))?;
                self.bits.insert(node, value);
                value
            }
        };
        Ok(value != bit.is_negated())
    }

    fn evaluate(&mut self, node: &Node) -> Result<bool, OutOfBudget> {
        Ok(match *node {
            Node::And(ref operands) => {
                let mut values = operands.iter().map(|operand| self.holds(*operand));
                values.find(|value| *value != Ok(true)).unwrap_or(Ok(true))?
            }
            Node::Known(term) => !matches!(self.circuit.value(term), Value::Signal(..)),
            Node::Flag(term) => self.is_like_a_true_atom(
                |it| matches!(*it, Node::Flag(other) if self.are_alike(term, other)),
            ),
            Node::Less(left, right) => self.number(left)? < self.number(right)?,
            Node::Same(left, right) => {
                let is_equated = |term| {
                    self.is_like_a_true_atom(|it| {
                    matches!(*it, Node::Same(a, b) if self.are_alike(term, a) || self.are_alike(term, b))
                })
                };
                is_equated(left) && is_equated(right)
            }
            Node::Contains { text, part } => self.is_like_a_true_atom(|it| {
                let (Node::Contains { text: a, part: b } | Node::Same(a, b)) = *it else {
                    return false;
                };
                let strings = self.circuit.string(b).zip(self.circuit.string(part));
                self.are_alike(text, a) && strings.map_or(b == part, |(b, part)| b.contains(part))
            }),
            Node::Found { text, wanted, .. } => self.has(text, wanted)?,
            Node::Exists { body, .. } => self.holds(body)?,
        })
    }

    fn is_like_a_true_atom(&self, is_like: impl Fn(&Node) -> bool) -> bool {
        let atoms = self.model.literals.iter().filter(|literal| !literal.is_negated());
        atoms.map(|atom| self.circuit.node(*atom)).any(is_like)
    }

    /// The parts of one input are not told apart.
    fn are_alike(&self, one: Term, other: Term) -> bool {
        self.circuit.root(one) == self.circuit.root(other)
    }

    fn has(&mut self, text: Term, wanted: MatchId) -> Result<bool, OutOfBudget> {
        for (atom, sample) in &self.model.samples {
            if !matches!(*self.circuit.node(*atom), Node::Found { text: other, .. } if self.are_alike(text, other))
            {
                continue;
            }
            for &found in &sample.matched {
                if self.circuit.lexicons.breaks(found, Ban::anywhere(wanted), self.budget)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn number(&mut self, term: Term) -> Result<f64, OutOfBudget> {
        if let Some(number) =
            self.circuit.constant(term).or_else(|| self.numbers.get(&term).copied())
        {
            return Ok(number);
        }
        self.budget.spend(1)?;
        let number = match *self.circuit.value(term) {
            Value::Arithmetic(op, left, right) => {
                op.apply(self.number(left)?, self.number(right)?).unwrap_or(0.0)
            }
            Value::Search(Search::Count, text, wanted) => self.has(text, wanted)?.into(),
            _ => self.circuit.range(term).plainest(),
        };
        self.numbers.insert(term, number);
        Ok(number)
    }
}
