//! Numbers and their comparisons. Every rewriting here is exact in `f64`, not only in the reals.

use super::{Bit, Circuit, Interval, Node, Term, Value, least_where};
use crate::pack::{Arithmetic, Comparison, Input, Member, Search};

/// A function of one number that is never unknown, and that keeps or reverses order.
#[derive(Clone, Copy)]
pub(crate) struct Monotone {
    pub(crate) operand: Term,
    op: Arithmetic,
    constant: f64,
}

impl Monotone {
    /// What it adds to its operand, if that is all it does.
    pub(crate) fn offset(self) -> Option<f64> {
        (self.op == Arithmetic::Add).then_some(self.constant)
    }

    /// The operands whose results are in `results`.
    pub(crate) fn preimage(self, results: Interval) -> Interval {
        let at = |operand: f64| self.op.apply(operand, self.constant).unwrap_or(operand);
        let rises = self.op == Arithmetic::Add || self.constant > 0.0;
        let reached = |x| if rises { at(x) >= results.low } else { at(x) <= results.high };
        let not_passed =
            |x: f64| if rises { at(-x) <= results.high } else { at(-x) >= results.low };
        match (least_where(reached), least_where(not_passed)) {
            (Some(low), Some(negated_high)) => Interval::new(low, -negated_high),
            _ => Interval::new(f64::INFINITY, f64::NEG_INFINITY),
        }
    }
}

impl Circuit {
    pub(crate) fn number(&mut self, number: f64) -> Term {
        self.term(Value::Number((number + 0.0).to_bits()))
    }

    pub(crate) fn constant(&self, term: Term) -> Option<f64> {
        if let Value::Number(bits) = self.value(term) { Some(f64::from_bits(*bits)) } else { None }
    }

    pub(super) fn range_of(&self, value: &Value) -> Interval {
        match *value {
            Value::Number(bits) => Interval::new(f64::from_bits(bits), f64::from_bits(bits)),
            Value::Concept(..) => Interval::new(0.0, 1.0),
            Value::Signal(..) => Interval::FINITE,
            Value::Input(Input::ItemMentions) => Interval::whole(1, usize::MAX),
            Value::Input(input) => {
                Interval::whole(0, input.value_type().constants().len().saturating_sub(1))
            }
            Value::Length(_)
            | Value::Search(Search::Count, ..)
            | Value::Member(_, Member::Index) => Interval::whole(0, usize::MAX),
            Value::Arithmetic(op, left, right) => {
                self.range(left).apply(op, self.range(right)).unwrap_or(Interval::ANY)
            }
            _ => Interval::ANY,
        }
    }

    pub(crate) fn length(&mut self, list: Term) -> Term {
        let history = self.input(Input::History);
        match *self.value(list) {
            Value::List(ref items) => self.number(items.len() as f64),
            Value::Search(Search::Matches, text, wanted) if text != history => {
                self.term(Value::Search(Search::Count, text, wanted))
            }
            _ => self.term(Value::Length(list)),
        }
    }

    /// `left op right`, with a constant on the right where that is the same.
    pub(super) fn arithmetic(&mut self, op: Arithmetic, left: Term, right: Term) -> Term {
        use Arithmetic::{Add, Multiply, Subtract};
        let constants = (self.constant(left), self.constant(right));
        if let (Some(left), Some(right)) = constants {
            return self.number(op.apply(left, right).unwrap_or(0.0));
        }
        let (op, left, right) = match (op, constants) {
            (Subtract, (_, Some(constant))) => (Add, left, self.number(-constant)),
            (Subtract, (Some(_), _)) => (Add, self.negate(right), left),
            (Add, _) if left == right => (Multiply, left, self.number(2.0)),
            (Add | Multiply, (Some(_), _)) => (op, right, left),
            (Add | Multiply, (None, None)) => (op, left.min(right), left.max(right)),
            _ => (op, left, right),
        };
        match (op, self.constant(right)) {
            (Add, Some(0.0)) | (Multiply | Arithmetic::Divide, Some(1.0)) => left,
            _ => self.term(Value::Arithmetic(op, left, right)),
        }
    }

    pub(super) fn negate(&mut self, term: Term) -> Term {
        let minus_one = self.number(-1.0);
        self.arithmetic(Arithmetic::Multiply, term, minus_one)
    }

    /// Whether `left op right` is known, given that both operands are.
    pub(super) fn is_defined(&mut self, op: Arithmetic, left: Term, right: Term) -> Bit {
        let (lefts, rights) = (self.range(left), self.range(right));
        let is_finite = |range: Interval| range.low.is_finite() && range.high.is_finite();
        let mut conditions = Vec::new();
        if op == Arithmetic::Divide {
            let zero = self.number(0.0);
            conditions.push(self.compare(Comparison::NotEqual, right, zero));
        }
        let is_never_nan = lefts.apply(op, rights).is_some()
            || op == Arithmetic::Divide && (is_finite(lefts) || is_finite(rights));
        if !is_never_nan {
            let result = self.term(Value::Arithmetic(op, left, right));
            conditions.push(self.bit(Node::Known(result)));
        }
        self.and(conditions)
    }

    pub(crate) fn monotone(&self, term: Term) -> Option<Monotone> {
        let Value::Arithmetic(op, operand, right) = *self.value(term) else { return None };
        let constant = self.constant(right).filter(|it| it.is_finite() && *it != 0.0)?;
        Some(Monotone { operand, op, constant })
    }

    pub(crate) fn compare(&mut self, op: Comparison, left: Term, right: Term) -> Bit {
        match op {
            Comparison::Less => self.less(left, right),
            Comparison::Greater => self.less(right, left),
            Comparison::LessOrEqual => !self.less(right, left),
            Comparison::GreaterOrEqual => !self.less(left, right),
            Comparison::Equal | Comparison::NotEqual => {
                let neither = [!self.less(left, right), !self.less(right, left)];
                self.and(neither).is(op == Comparison::Equal)
            }
        }
    }

    pub(crate) fn is_positive(&mut self, term: Term) -> Bit {
        let zero = self.number(0.0);
        self.less(zero, term)
    }

    pub(super) fn less(&mut self, left: Term, right: Term) -> Bit {
        let (lefts, rights) = (self.range(left), self.range(right));
        if lefts.high < rights.low {
            return Bit::TRUE;
        }
        if left == right || lefts.low >= rights.high {
            return Bit::FALSE;
        }
        match (self.constant(left), self.constant(right)) {
            (Some(limit), _) => !self.below(right, limit.next_up()),
            (_, Some(limit)) => self.below(left, limit),
            _ => self.bit(Node::Less(left, right)),
        }
    }

    /// `term < limit`, as a comparison of the simplest terms that decide it.
    fn below(&mut self, term: Term, limit: f64) -> Bit {
        if let Some(function) = self.monotone(term) {
            let operands = function.preimage(Interval::new(f64::NEG_INFINITY, limit.next_down()));
            let ends = [operands.low, operands.high].map(|end| self.number(end));
            let outside =
                [self.less(function.operand, ends[0]), self.less(ends[1], function.operand)];
            return if operands.is_empty() { Bit::FALSE } else { !self.or(outside) };
        }
        match *self.value(term) {
            // A difference is zero only if the two are equal, as `f64` has subnormal numbers.
            Value::Arithmetic(Arithmetic::Subtract, left, right) if limit == 0.0 => {
                self.less(left, right)
            }
            Value::Arithmetic(Arithmetic::Subtract, left, right) if limit.next_down() == 0.0 => {
                !self.less(right, left)
            }
            _ => {
                let limit = self.number(if self.range(term).whole { limit.ceil() } else { limit });
                self.bit(Node::Less(term, limit))
            }
        }
    }
}
