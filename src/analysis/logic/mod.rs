//! Expressions as formulas.
//!
//! A [`Circuit`] holds each distinct formula once, and knows no names of `let`s or lexicons, only
//! their content. So equal ids mean equal meanings, even between two versions of a pack. Operands
//! are made before whatever has them, and have lower ids.

mod arithmetic;
mod encode;
mod interval;
mod lexicons;
mod opaque;
mod phrase;
mod substitute;

use std::ops::Not;

pub(super) use encode::{Encoder, Truth};
pub(super) use interval::{Interval, least_where};
pub(super) use lexicons::{Anchor, Ban, Lexicons, Match, MatchId, Sample, Setting};

use crate::pack::{Arithmetic, Input, Member, Search, Sense, SignalType};

type IndexSet<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

/// A two-valued formula: a [`Node`], or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Bit(u32);

impl Bit {
    pub(super) const TRUE: Bit = Bit(0);
    pub(super) const FALSE: Bit = Bit(1);

    pub(super) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(super) fn positive(self) -> Bit {
        Bit(self.0 & !1)
    }

    /// The formula that is true when this one has `value`.
    pub(super) fn is(self, value: bool) -> Bit {
        if value { self } else { !self }
    }

    fn constant(value: bool) -> Bit {
        Bit::TRUE.is(value)
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        Bit(self.0 ^ 1)
    }
}

/// A conjunction or an atom. An atom about an unknown value may be either true or false.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    And(Vec<Bit>),
    /// A bool signal is true, or a text is a question.
    Flag(Term),
    /// A signal was supplied, or a computed value is not unknown.
    Known(Term),
    /// A constant is always on the right.
    Less(Term, Term),
    /// Two texts are equal.
    Same(Term, Term),
    Contains {
        text: Term,
        part: Term,
    },
    Found {
        anchor: Anchor,
        text: Term,
        wanted: MatchId,
    },
    /// `body` is true of some value of `variable`, which is a [`Value::Variable`].
    Exists {
        variable: Term,
        body: Bit,
    },
}

/// A value of any type but `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term(u32);

/// What a [`Term`] stands for. The constants of an enumeration are their positions in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    /// The bits of an `f64` that is neither NaN nor negative zero.
    Number(u64),
    String(String),
    List(Vec<String>),
    Input(Input),
    Signal(String, SignalType),
    Arithmetic(Arithmetic, Term, Term),
    Length(Term),
    Search(Search, Term, MatchId),
    /// A text's score or passage for the concept of this name. Only a score's range is known.
    Concept(Sense, Term, String),
    Member(Term, Member),
    First {
        variable: Term,
        body: Truth,
    },
    /// Something that is only known to be the same whenever its spelling and what it reads are.
    Opaque {
        spelling: String,
        reads: Vec<Term>,
        is_text: bool,
    },
    /// The variable of a quantifier that is inside `level` others.
    Variable {
        list: Term,
        level: usize,
    },
    /// An element that makes `of` true if any does, and otherwise an empty one.
    Example {
        list: Term,
        of: Bit,
    },
}

/// Every formula made so far.
pub(super) struct Circuit {
    nodes: IndexSet<Node>,
    /// For each node, the [`Lexicons::word_bits`] of the phrases that it can't hold without.
    needed_words: Vec<u64>,
    values: IndexSet<Value>,
    /// For each term, the numbers that it can be.
    ranges: Vec<Interval>,
    pub(super) lexicons: Lexicons,
}

impl Default for Circuit {
    fn default() -> Circuit {
        Circuit {
            nodes: IndexSet::from_iter([Node::And(Vec::new())]),
            needed_words: vec![0],
            values: IndexSet::default(),
            ranges: Vec::new(),
            lexicons: Lexicons::default(),
        }
    }
}

impl Circuit {
    pub(super) fn size(&self) -> usize {
        self.nodes.len() + self.values.len() + self.lexicons.size()
    }

    pub(super) fn node(&self, bit: Bit) -> &Node {
        &self.nodes[bit.0 as usize / 2]
    }

    pub(super) fn value(&self, term: Term) -> &Value {
        &self.values[term.0 as usize]
    }

    pub(super) fn range(&self, term: Term) -> Interval {
        self.ranges[term.0 as usize]
    }

    pub(super) fn bit(&mut self, node: Node) -> Bit {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.needed_words.push(match &self.nodes[index] {
                Node::And(bits) => bits.iter().fold(0, |all, bit| all | self.needed_words(*bit)),
                Node::Found { wanted, .. } => self.lexicons.word_bits(*wanted),
                _ => 0,
            });
        }
        Bit(index as u32 * 2)
    }

    pub(super) fn needed_words(&self, bit: Bit) -> u64 {
        if bit.is_negated() { 0 } else { self.needed_words[bit.0 as usize / 2] }
    }

    pub(super) fn term(&mut self, value: Value) -> Term {
        let (index, is_new) = self.values.insert_full(value);
        if is_new {
            self.ranges.push(self.range_of(&self.values[index]));
        }
        Term(index as u32)
    }

    pub(super) fn input(&mut self, input: Input) -> Term {
        self.term(Value::Input(input))
    }

    pub(super) fn and(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        let mut bits: Vec<Bit> = bits.into_iter().filter(|bit| *bit != Bit::TRUE).collect();
        bits.sort_unstable();
        bits.dedup();
        match bits[..] {
            [only] => only,
            [Bit::FALSE, ..] => Bit::FALSE,
            _ if bits.windows(2).any(|pair| pair[0] == !pair[1]) => Bit::FALSE,
            _ => self.bit(Node::And(bits)),
        }
    }

    pub(super) fn or(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        !self.and(bits.into_iter().map(Not::not))
    }

    pub(super) fn string(&self, term: Term) -> Option<&str> {
        if let Value::String(string) = self.value(term) { Some(string) } else { None }
    }

    fn same(&mut self, left: Term, right: Term) -> Bit {
        if left == right || self.string(left).and(self.string(right)).is_some() {
            return Bit::constant(left == right);
        }
        self.bit(Node::Same(left.min(right), left.max(right)))
    }

    fn contains(&mut self, text: Term, part: Term) -> Bit {
        match (self.string(text), self.string(part)) {
            (Some(text), Some(part)) => Bit::constant(text.contains(part)),
            (_, Some("")) => Bit::TRUE,
            _ if text == part => Bit::TRUE,
            _ => self.bit(Node::Contains { text, part }),
        }
    }

    pub(super) fn has(&mut self, text: Term, wanted: MatchId) -> Bit {
        self.bit(Node::Found { anchor: Anchor::Anywhere, text, wanted })
    }

    pub(super) fn is_question(&mut self, text: Term) -> Bit {
        let term = self.term(Value::Member(text, Member::IsQuestion));
        self.bit(Node::Flag(term))
    }

    /// That the call being judged is of one of these tools.
    pub(super) fn is_call_of(&mut self, tools: &[String]) -> Bit {
        let call = self.input(Input::Call);
        let name = self.term(Value::Member(call, Member::Name));
        let mut cases = Vec::new();
        for tool in tools {
            let tool = self.term(Value::String(tool.clone()));
            cases.push(self.same(name, tool));
        }
        self.or(cases)
    }

    fn exists(&mut self, variable: Term, body: Bit) -> Bit {
        if body == Bit::FALSE { body } else { self.bit(Node::Exists { variable, body }) }
    }

    /// The formula which says that every signal that `bit` reads was supplied.
    pub(super) fn all_known(&mut self, bit: Bit) -> Bit {
        let mut nodes = IndexSet::from_iter([bit.positive()]);
        let mut next = 0;
        while let Some(&bit) = nodes.get_index(next) {
            match self.node(bit) {
                Node::And(operands) => nodes.extend(operands.iter().map(|it| it.positive())),
                Node::Exists { body, .. } => nodes.extend([body.positive()]),
                _ => {}
            }
            next += 1;
        }
        nodes.retain(|bit| {
            matches!(*self.node(*bit), Node::Known(term) if matches!(self.value(term), Value::Signal(..)))
        });
        self.and(nodes)
    }

    /// The term that this one is a member, part or element of.
    pub(super) fn source(&self, term: Term) -> Option<Term> {
        match *self.value(term) {
            Value::Search(_, source, _)
            | Value::Member(source, _)
            | Value::Concept(_, source, _)
            | Value::First { variable: source, .. }
            | Value::Variable { list: source, .. }
            | Value::Example { list: source, .. } => Some(source),
            _ => None,
        }
    }

    /// The term, its source, and so on up to an input, a signal or a literal.
    pub(super) fn lineage(&self, term: Term) -> impl Iterator<Item = Term> {
        std::iter::successors(Some(term), |term| self.source(*term))
    }

    pub(super) fn root(&self, term: Term) -> Term {
        self.lineage(term).last().unwrap_or(term)
    }
}
