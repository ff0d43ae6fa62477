//! Putting one term in place of another.

use foldhash::HashMap;

use super::{Bit, Circuit, Node, Term, Truth, Value};
use crate::text::{Budget, OutOfBudget};

/// About what making a node costs, in steps.
const NODE_COST: usize = 10;

struct Substitution<'a> {
    circuit: &'a mut Circuit,
    budget: &'a mut Budget,
    pairs: &'a [(Term, Term)],
    bits: HashMap<Bit, Bit>,
    terms: HashMap<Term, Term>,
}

impl Circuit {
    /// `bit`, with the second of each pair wherever it has the first free.
    pub(crate) fn substitute(
        &mut self,
        bit: Bit,
        pairs: &[(Term, Term)],
        budget: &mut Budget,
    ) -> Result<Bit, OutOfBudget> {
        let terms = pairs.iter().copied().collect();
        Substitution { circuit: self, budget, pairs, bits: HashMap::default(), terms }.bit(bit)
    }
}

impl Substitution<'_> {
    fn replaces(&self, term: Term) -> bool {
        self.pairs.iter().any(|(old, _)| *old == term)
    }

    fn bit(&mut self, bit: Bit) -> Result<Bit, OutOfBudget> {
        let result = match self.bits.get(&bit.positive()) {
            Some(done) => *done,
            None => self.node(self.circuit.node(bit).clone())?,
        };
        self.bits.insert(bit.positive(), result);
        Ok(result.is(!bit.is_negated()))
    }

    fn node(&mut self, node: Node) -> Result<Bit, OutOfBudget> {
        self.budget.spend(NODE_COST)?;
        let node = match node {
            Node::And(bits) => {
                let bits: Vec<Bit> =
                    bits.iter().map(|bit| self.bit(*bit)).collect::<Result<_, _>>()?;
                return Ok(self.circuit.and(bits));
            }
            Node::Less(left, right) => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                return Ok(self.circuit.less(left, right));
            }
            Node::Same(left, right) => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                return Ok(self.circuit.same(left, right));
            }
            Node::Flag(term) => Node::Flag(self.term(term)?),
            Node::Known(term) => Node::Known(self.term(term)?),
            Node::Contains { text, part } => {
                Node::Contains { text: self.term(text)?, part: self.term(part)? }
            }
            Node::Found { anchor, text, wanted } => {
                Node::Found { anchor, text: self.term(text)?, wanted }
            }
            // A `let` inside a quantifier can bind the same variable again.
            Node::Exists { variable, .. } if self.replaces(variable) => node,
            Node::Exists { variable, body } => {
                Node::Exists { variable: self.term(variable)?, body: self.bit(body)? }
            }
        };
        Ok(self.circuit.bit(node))
    }

    fn term(&mut self, term: Term) -> Result<Term, OutOfBudget> {
        if let Some(done) = self.terms.get(&term) {
            return Ok(*done);
        }
        self.budget.spend(NODE_COST)?;
        let value = match *self.circuit.value(term) {
            Value::Arithmetic(op, left, right) => {
                Value::Arithmetic(op, self.term(left)?, self.term(right)?)
            }
            Value::Length(list) => Value::Length(self.term(list)?),
            Value::Search(op, text, wanted) => Value::Search(op, self.term(text)?, wanted),
            Value::Concept(op, text, ref concept) => {
                let concept = concept.clone();
                Value::Concept(op, self.term(text)?, concept)
            }
            Value::Member(of, name) => Value::Member(self.term(of)?, name),
            Value::Variable { list, level } => Value::Variable { list: self.term(list)?, level },
            Value::First { variable, body } if !self.replaces(variable) => Value::First {
                variable: self.term(variable)?,
                body: Truth { yes: self.bit(body.yes)?, no: self.bit(body.no)? },
            },
            Value::Opaque { ref spelling, ref reads, is_text } => {
                let (spelling, reads) = (spelling.clone(), reads.clone());
                let reads = reads.into_iter().map(|it| self.term(it)).collect::<Result<_, _>>()?;
                Value::Opaque { spelling, reads, is_text }
            }
            _ => return Ok(term),
        };
        let result = self.circuit.term(value);
        self.terms.insert(term, result);
        Ok(result)
    }
}
