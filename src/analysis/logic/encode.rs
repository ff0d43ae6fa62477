//! From a program's three-valued expressions to two-valued formulas.

use std::ops::Not;

use foldhash::HashMap;

use super::{Anchor, Bit, Circuit, Match, MatchId, Node, Term, Value};
use crate::pack::types::Type;
use crate::pack::{
    Comparison, Entry, Expr, Lexicon, Member, Program, Quantifier, Search, Sense, Signal,
    SignalType,
};

/// A literal list is spelled out element by element, until an expression has this many copies.
const MOST_COPIES: usize = 64;

/// When a `bool` is true, and when it is false. Otherwise it is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Truth {
    pub(crate) yes: Bit,
    pub(crate) no: Bit,
}

impl Truth {
    fn certain(bit: Bit) -> Truth {
        Truth { yes: bit, no: !bit }
    }
}

impl Not for Truth {
    type Output = Truth;

    fn not(self) -> Truth {
        Truth { yes: self.no, no: self.yes }
    }
}

/// What an expression comes to.
#[derive(Clone, Copy)]
pub(super) enum Encoded {
    Bool(Truth),
    Other { term: Term, known: Bit },
}

/// Encodes the expressions of one program, which must be well typed, each `let` and lexicon once.
pub(crate) struct Encoder<'a> {
    pub(crate) circuit: &'a mut Circuit,
    signals: HashMap<&'a str, &'a Signal>,
    pub(crate) lets: HashMap<&'a str, &'a Expr>,
    pub(crate) lexicons: HashMap<&'a str, &'a Lexicon>,
    thresholds: HashMap<&'a str, f64>,
    encoded_lets: HashMap<&'a str, Encoded>,
    encoded_lexicons: HashMap<&'a str, MatchId>,
    /// The quantifiers' variables in scope, innermost last.
    pub(super) variables: Vec<(&'a str, Term)>,
    copies: usize,
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(circuit: &'a mut Circuit, program: &'a Program) -> Encoder<'a> {
        Encoder {
            circuit,
            signals: program.signals.iter().map(|it| (&*it.name, it)).collect(),
            lets: program.lets.iter().map(|it| (&*it.name, &it.value)).collect(),
            lexicons: program.lexicons.iter().map(|it| (&*it.name, it)).collect(),
            thresholds: program.concepts.iter().map(|it| (&*it.name, it.threshold)).collect(),
            encoded_lets: HashMap::default(),
            encoded_lexicons: HashMap::default(),
            variables: Vec::new(),
            copies: 1,
        }
    }

    /// A clause, which is true if it is absent.
    pub(crate) fn clause(&mut self, clause: Option<&'a Expr>) -> Truth {
        clause.map_or(Truth::certain(Bit::TRUE), |clause| self.truth(clause))
    }

    pub(crate) fn truth(&mut self, expr: &'a Expr) -> Truth {
        match self.encode(expr) {
            Encoded::Bool(truth) => truth,
            Encoded::Other { .. } => unreachable!("the program is well typed"),
        }
    }

    fn term(&mut self, expr: &'a Expr) -> (Term, Bit) {
        match self.encode(expr) {
            Encoded::Other { term, known } => (term, known),
            Encoded::Bool(_) => unreachable!("the program is well typed"),
        }
    }

    fn terms(&mut self, left: &'a Expr, right: &'a Expr) -> (Term, Term, Bit) {
        let ((left, left_known), (right, right_known)) = (self.term(left), self.term(right));
        (left, right, self.circuit.and([left_known, right_known]))
    }

    fn encode(&mut self, expr: &'a Expr) -> Encoded {
        let certain = |term| Encoded::Other { term, known: Bit::TRUE };
        match expr {
            Expr::Length(of) | Expr::In { list: of, .. } | Expr::Quantify { list: of, .. }
                if self.is_json(of) =>
            {
                self.opaque(expr)
            }
            Expr::Bool(value) => Encoded::Bool(Truth::certain(Bit::constant(*value))),
            Expr::Number(number) => certain(self.circuit.number(*number)),
            Expr::String(string) => self.other(Value::String(string.clone()), Bit::TRUE),
            Expr::List(items) => self.other(Value::List(items.clone()), Bit::TRUE),
            Expr::Constant(word) => {
                let (_, position) = Type::of_constant(word).expect("constants are checked");
                certain(self.circuit.number(position as f64))
            }
            Expr::Input(input) => certain(self.circuit.input(*input)),
            Expr::Signal(name) => match (self.signal(name), self.signals[&**name].value_type) {
                ((term, known), SignalType::Bool) => self.atom(Node::Flag(term), known),
                ((term, known), _) => Encoded::Other { term, known },
            },
            Expr::Known(name) => Encoded::Bool(Truth::certain(self.signal(name).1)),
            Expr::Let(name) => self.named(name),
            Expr::Variable(name) => {
                let bound = self.variables.iter().rfind(|(variable, _)| variable == name);
                certain(bound.expect("variables are checked").1)
            }
            Expr::Not(operand) => Encoded::Bool(!self.truth(operand)),
            Expr::And(operands) => {
                let operands: Vec<Truth> = operands.iter().map(|it| self.truth(it)).collect();
                Encoded::Bool(self.all(&operands))
            }
            Expr::Or(operands) => {
                let negated: Vec<Truth> = operands.iter().map(|it| !self.truth(it)).collect();
                Encoded::Bool(!self.all(&negated))
            }
            Expr::Negate(operand) => {
                let (term, known) = self.term(operand);
                Encoded::Other { term: self.circuit.negate(term), known }
            }
            Expr::Length(list) => {
                let (list, known) = self.term(list);
                Encoded::Other { term: self.circuit.length(list), known }
            }
            Expr::Compare { op, left, right } => self.compare(*op, left, right),
            Expr::Arithmetic { op, left, right } => {
                let (left, right, known) = self.terms(left, right);
                let defined = self.circuit.is_defined(*op, left, right);
                let known = self.circuit.and([known, defined]);
                Encoded::Other { term: self.circuit.arithmetic(*op, left, right), known }
            }
            Expr::In { item, list } => {
                let (item, list, known) = self.terms(item, list);
                let found =
                    self.any(list, |it, element| Truth::certain(it.circuit.same(element, item)));
                self.provided(known, found)
            }
            Expr::Contains { text, part } => {
                let (text, part, known) = self.terms(text, part);
                let contains = self.circuit.contains(text, part);
                self.provided(known, Truth::certain(contains))
            }
            Expr::Search { op, text, any_of } => self.search(*op, text, any_of),
            Expr::Concept { op: op @ (Sense::Score | Sense::Passage), text, name } => {
                let (text, known) = self.term(text);
                self.other(Value::Concept(*op, text, name.clone()), known)
            }
            Expr::Concept { op: Sense::Means, text, name } => {
                let (text, known) = self.term(text);
                let score = self.circuit.term(Value::Concept(Sense::Score, text, name.clone()));
                let least = self.circuit.number(self.thresholds[&**name]);
                let means = self.circuit.compare(Comparison::GreaterOrEqual, score, least);
                self.provided(known, Truth::certain(means))
            }
            Expr::IsKnown(of) => Encoded::Bool(Truth::certain(self.term(of).1)),
            Expr::Get { .. }
            | Expr::As { .. }
            | Expr::Relate { .. }
            | Expr::Position(_)
            | Expr::Only { .. }
            | Expr::Member { name: Member::Args | Member::Result, .. }
            | Expr::Quantify {
                op: Quantifier::Last | Quantifier::Count | Quantifier::Sum, ..
            } => self.opaque(expr),
            Expr::Quantify { op: Quantifier::First, list, .. } if self.is_calls(list) => {
                self.opaque(expr)
            }
            Expr::Member { of, name } => {
                let (of, known) = self.term(of);
                let member = self.circuit.term(Value::Member(of, *name));
                match name {
                    Member::IsQuestion => self.atom(Node::Flag(member), known),
                    _ => Encoded::Other { term: member, known },
                }
            }
            Expr::Quantify { op, variable, list, body } => self.quantify(*op, variable, list, body),
        }
    }

    fn other(&mut self, value: Value, known: Bit) -> Encoded {
        Encoded::Other { term: self.circuit.term(value), known }
    }

    pub(super) fn atom(&mut self, node: Node, known: Bit) -> Encoded {
        let atom = self.circuit.bit(node);
        self.provided(known, Truth::certain(atom))
    }

    /// `truth` where `known` holds, and elsewhere unknown.
    fn provided(&mut self, known: Bit, truth: Truth) -> Encoded {
        let [yes, no] = [truth.yes, truth.no].map(|bit| self.circuit.and([known, bit]));
        Encoded::Bool(Truth { yes, no })
    }

    fn all(&mut self, operands: &[Truth]) -> Truth {
        Truth {
            yes: self.circuit.and(operands.iter().map(|operand| operand.yes)),
            no: self.circuit.or(operands.iter().map(|operand| operand.no)),
        }
    }

    fn signal(&mut self, name: &str) -> (Term, Bit) {
        let signal = self.signals[name];
        let term = self.circuit.term(Value::Signal(signal.name.clone(), signal.value_type));
        (
            term,
            if signal.default.is_some() { Bit::TRUE } else { self.circuit.bit(Node::Known(term)) },
        )
    }

    fn named(&mut self, name: &'a str) -> Encoded {
        if let Some(encoded) = self.encoded_lets.get(name) {
            return *encoded;
        }
        let outer = (std::mem::take(&mut self.variables), std::mem::replace(&mut self.copies, 1));
        let encoded = self.encode(self.lets[name]);
        (self.variables, self.copies) = outer;
        self.encoded_lets.insert(name, encoded);
        encoded
    }

    fn compare(&mut self, op: Comparison, left: &'a Expr, right: &'a Expr) -> Encoded {
        let equal = match (self.encode(left), self.encode(right)) {
            (Encoded::Bool(left), Encoded::Bool(right)) => {
                let circuit = &mut *self.circuit;
                let [yes, no] = [right, !right].map(|right| {
                    let cases =
                        [[left.yes, right.yes], [left.no, right.no]].map(|it| circuit.and(it));
                    circuit.or(cases)
                });
                Truth { yes, no }
            }
            (Encoded::Other { term: left, known }, Encoded::Other { term: right, known: also }) => {
                let bit = if self.is_text(left) {
                    self.circuit.same(left, right).is(op == Comparison::Equal)
                } else {
                    self.circuit.compare(op, left, right)
                };
                let known = self.circuit.and([known, also]);
                return self.provided(known, Truth::certain(bit));
            }
            _ => unreachable!("the program is well typed"),
        };
        Encoded::Bool(if op == Comparison::Equal { equal } else { !equal })
    }

    /// Tells texts from numbers and enumerations, which are all else that can be compared.
    fn is_text(&self, term: Term) -> bool {
        let value_type = match *self.circuit.value(term) {
            Value::Number(_) | Value::Arithmetic(..) | Value::Length(_) => Type::Number,
            Value::Concept(op, ..) => op.result(),
            Value::Input(input) => input.value_type(),
            Value::Signal(_, value_type) => value_type.into(),
            Value::Search(op, ..) => op.result(),
            Value::Member(_, name) => name.signature().1,
            Value::Opaque { is_text: false, .. } => Type::Number,
            _ => Type::Text,
        };
        value_type == Type::Text
    }

    fn search(&mut self, op: Search, text: &'a Expr, any_of: &'a [Entry]) -> Encoded {
        let ((text, known), wanted) = (self.term(text), self.any_of(any_of));
        let anchor = match op {
            Search::Has => Anchor::Anywhere,
            Search::StartsWith => Anchor::Start,
            Search::EndsWith => Anchor::End,
            _ => return self.other(Value::Search(op, text, wanted), known),
        };
        self.atom(Node::Found { anchor, text, wanted }, known)
    }

    fn quantify(
        &mut self,
        op: Quantifier,
        name: &'a str,
        list: &'a Expr,
        body: &'a Expr,
    ) -> Encoded {
        let (list, known) = self.term(list);
        let body_of = |it: &mut Self, element| {
            it.variables.push((name, element));
            let truth = it.truth(body);
            it.variables.pop();
            truth
        };
        let truth = match op {
            Quantifier::Any => self.any(list, body_of),
            Quantifier::All => !self.any(list, |it, element| !body_of(it, element)),
            _ => {
                let variable = self.variable(list);
                let body = body_of(self, variable);
                let term = self.circuit.term(Value::First { variable, body });
                let decided = if body.no == !body.yes {
                    Bit::TRUE
                } else {
                    self.circuit.bit(Node::Known(term))
                };
                return Encoded::Other { term, known: self.circuit.and([known, decided]) };
            }
        };
        self.provided(known, truth)
    }

    fn variable(&mut self, list: Term) -> Term {
        self.circuit.term(Value::Variable { list, level: self.variables.len() })
    }

    fn any(&mut self, list: Term, body_of: impl Fn(&mut Self, Term) -> Truth) -> Truth {
        if let Value::List(items) = self.circuit.value(list)
            && items.len() * self.copies <= MOST_COPIES
        {
            let (items, outer) = (items.clone(), self.copies);
            self.copies *= items.len();
            let mut negated = Vec::new();
            for item in items {
                let element = self.circuit.term(Value::String(item));
                negated.push(!body_of(self, element));
            }
            self.copies = outer;
            return !self.all(&negated);
        }
        let variable = self.variable(list);
        let body = body_of(self, variable);
        Truth {
            yes: self.circuit.exists(variable, body.yes),
            no: !self.circuit.exists(variable, !body.no),
        }
    }

    pub(crate) fn lexicon(&mut self, name: &'a str) -> MatchId {
        if let Some(id) = self.encoded_lexicons.get(name) {
            return *id;
        }
        let Lexicon { entries, except, unless_after, .. } = self.lexicons[name];
        let [entries, except, unless_after] =
            [entries, except, unless_after].map(|it| self.any_of(it));
        let id = self.circuit.lexicons.guarded(entries, except, unless_after);
        self.encoded_lexicons.insert(name, id);
        id
    }

    pub(crate) fn any_of(&mut self, entries: &'a [Entry]) -> MatchId {
        let entries = entries.iter().map(|entry| self.entry(entry)).collect();
        self.circuit.lexicons.any_of(entries)
    }

    pub(crate) fn entry(&mut self, entry: &'a Entry) -> MatchId {
        let found = match entry {
            Entry::Phrase(written) => return self.circuit.lexicons.phrase(written),
            Entry::Lexicon(name) => return self.lexicon(name),
            Entry::Pattern(pattern) => Match::Pattern(pattern.clone()),
            Entry::Sequence(steps) => Match::Sequence(
                steps.iter().map(|it| (self.any_of(&it.any_of), it.gap, it.optional)).collect(),
            ),
        };
        self.circuit.lexicons.intern(found)
    }
}
