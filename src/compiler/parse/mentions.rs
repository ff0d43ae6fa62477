//! The signals, `let`s, lexicons and concepts that a declaration may read, going by its syntax alone.

use crate::pack::Input;
use crate::syntax::Span;
use crate::syntax::ast::{
    self, BinaryOp, Clause, Decl, DeclKind, Entry, EntryKind, Expectation, Expr, ExprKind, TestStep,
};

/// A name that is looked up in the file's scope.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mention {
    pub(crate) name: String,
    /// Where it is first written.
    pub(crate) span: Span,
}

/// Each name once, sorted.
pub(crate) fn mentions(decl: &Decl) -> Vec<Mention> {
    let mut walk = Walk::default();
    match &decl.kind {
        DeclKind::Let(binding) => walk.expr(&binding.value),
        DeclKind::Lexicon(lexicon) => {
            for entries in [&lexicon.entries, &lexicon.except, &lexicon.unless_after] {
                walk.entries(entries);
            }
        }
        DeclKind::Rule(rule) => walk.clauses(&[&rule.needs, &rule.when, &rule.require]),
        DeclKind::MemoryRule(rule) => walk.clauses(&[&rule.when, &rule.about]),
        DeclKind::Redact(redact) => redact.find.iter().for_each(|find| walk.entries(&find.value)),
        DeclKind::Reconcile(reconcile) => {
            let ast::Reconcile { ignore, negate, refer, direct, split } = reconcile;
            for clause in [ignore, negate, refer, direct, split].into_iter().flatten() {
                walk.entries(&clause.value);
            }
        }
        DeclKind::Paraphrase(paraphrase) => {
            paraphrase.lists.iter().flatten().for_each(|list| walk.entries(&list.value));
        }
        DeclKind::Attribute(attribute) => {
            attribute.named.iter().chain(&attribute.value).for_each(|it| walk.entries(&it.value));
        }
        DeclKind::Test(test) => test.steps.iter().for_each(|step| walk.step(&step.value)),
        _ => {}
    }
    walk.found.sort_unstable();
    walk.found.dedup_by(|later, first| later.name == first.name);
    walk.found
}

/// The input that an expression is, if it is one.
pub(crate) fn as_input(expr: &Expr) -> Option<Input> {
    match &expr.value {
        // `call` is a free word, which is the input only where nothing else has that name.
        ExprKind::Name(name) => Input::from_word(name).filter(|input| *input != Input::Call),
        ExprKind::Member { of, name } => match &of.value {
            ExprKind::Name(owner) => Input::from_word(&format!("{owner}.{}", name.value)),
            _ => None,
        },
        _ => None,
    }
}

/// `candidate` or `item`, which are inputs only with a member.
pub(crate) fn as_record(expr: &Expr) -> Option<&str> {
    match &expr.value {
        ExprKind::Name(name) if name == "candidate" || name == "item" => Some(name),
        _ => None,
    }
}

#[derive(Default)]
struct Walk<'a> {
    variables: Vec<&'a str>,
    found: Vec<Mention>,
}

impl<'a> Walk<'a> {
    fn name(&mut self, name: &str, span: Span) {
        if !self.variables.contains(&name) {
            self.found.push(Mention { name: name.to_owned(), span });
        }
    }

    fn clauses(&mut self, clauses: &[&'a Option<Clause<Expr>>]) {
        clauses.iter().copied().flatten().for_each(|clause| self.expr(&clause.value));
    }

    fn step(&mut self, step: &TestStep) {
        match step {
            TestStep::Message { signals, .. } | TestStep::Call { signals, .. } => {
                signals.iter().for_each(|(name, _)| self.name(&name.value, name.span));
            }
            TestStep::Expect(Expectation::SurfaceHas(entries)) => self.entries(&entries.value),
            _ => {}
        }
    }

    fn entries(&mut self, entries: &[Entry]) {
        for entry in entries {
            match &entry.value {
                EntryKind::Lexicon(name) => self.name(name, entry.span),
                EntryKind::Sequence(steps) => steps.iter().for_each(|it| self.entries(&it.any_of)),
                EntryKind::Phrase(_) | EntryKind::Pattern(_) => {}
            }
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.value {
            ExprKind::Name(_) if as_input(expr).is_some() || as_record(expr).is_some() => {}
            ExprKind::Name(name) => self.name(name, expr.span),
            ExprKind::List(entries) => self.entries(entries),
            ExprKind::Not(of) | ExprKind::Negate(of) | ExprKind::Member { of, .. } => self.expr(of),
            ExprKind::And(operands)
            | ExprKind::Or(operands)
            | ExprKind::Call { arguments: operands, .. } => {
                operands.iter().for_each(|operand| self.expr(operand));
            }
            ExprKind::Binary { op, left, right } => {
                for (side, other) in [(left, right), (right, left)] {
                    if !(matches!(op.value, BinaryOp::Compare(_)) && is_constant_of(side, other)) {
                        self.expr(side);
                    }
                }
            }
            ExprKind::Index { of: left, key: right }
            | ExprKind::Only { when: left, value: right } => {
                self.expr(left);
                self.expr(right);
            }
            ExprKind::Quantify { variable, list, body, .. } => {
                self.expr(list);
                self.variables.push(&variable.value);
                self.expr(body);
                self.variables.pop();
            }
            ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Pattern(_)
            | ExprKind::Error => {}
        }
    }
}

/// So that `let high = item.confidence >= high` is no cycle.
fn is_constant_of(word: &Expr, other: &Expr) -> bool {
    let (ExprKind::Name(word), Some(input)) = (&word.value, as_input(other)) else { return false };
    input.value_type().constants().contains(&word.as_str())
}
