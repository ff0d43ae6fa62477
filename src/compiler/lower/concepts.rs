//! Concepts, and what is asked of them.

use super::expr::Typed;
use super::{Lowering, Meaning, Part, Wanted, mismatch};
use crate::compiler::report::diagnostic::unknown_word;
use crate::pack::concept::Concept;
use crate::pack::types::Type;
use crate::pack::{Expr, Sense};
use crate::syntax::ast::{self, ExprKind};

/// The heads of `packs/meaning/adapter.safetensors`.
const LEARNED: &[&str] = include!(concat!(env!("OUT_DIR"), "/learned.rs"));

const DEFAULT_THRESHOLD: f64 = 0.5;

impl<'a> Lowering<'a> {
    /// The concept without its examples, which may be in other files.
    pub(super) fn concept(&mut self, concept: &ast::Concept) -> Part {
        let learned = concept.learned.as_ref().map(|clause| &clause.value);
        if let Some(head) = learned.filter(|head| !LEARNED.contains(&head.value.as_str())) {
            let mut error = unknown_word("learned concept", &head.value, head.span, LEARNED);
            let edits = error.fixes.iter_mut().flat_map(|fix| &mut fix.edits);
            edits.for_each(|(_, name)| *name = format!("\"{name}\""));
            self.report(error);
        }
        let threshold = concept.threshold.as_ref().map(|clause| clause.value.value.get());
        Part::Concept(Concept {
            name: String::new(),
            description: String::new(),
            threshold: threshold.unwrap_or(DEFAULT_THRESHOLD),
            learned: learned.map(|head| head.value.clone()),
            yes: Vec::new(),
            no: Vec::new(),
            fitted: None,
        })
    }

    pub(super) fn sense(
        &mut self,
        op: Sense,
        text: &'a ast::Expr,
        concept: &'a ast::Expr,
    ) -> Typed {
        let (text, name) = (self.expect(text, Type::Text), self.as_concept(concept));
        text.wrap(op.result(), |text| Expr::Concept { op, text, name })
    }

    /// The stored name of the concept that an expression names; empty if it names none.
    fn as_concept(&mut self, expr: &'a ast::Expr) -> String {
        const BY_WORDS: &str = "to look for words, write `has`";
        const DECLARE: &str = "declare one by examples: `concept NAME { yes \"…\" no \"…\" }`";
        let (found, help) = match (self.bare_word(expr), &expr.value) {
            (Some(name), _) => match self.resolve(name, expr.span, Wanted::Concept) {
                Meaning::Concept { stored } => return stored.to_string(),
                Meaning::Unknown | Meaning::Undeclared => return String::new(),
                found @ Meaning::Lexicon { .. } => (found.described(), BY_WORDS),
                found => (found.described(), DECLARE),
            },
            (None, ExprKind::Error) => return String::new(),
            (None, ExprKind::String(_)) => ("a string".to_owned(), DECLARE),
            (None, _) => {
                self.check_loosely(expr);
                ("an expression".to_owned(), DECLARE)
            }
        };
        let error = mismatch(expr.span, format!("expected a concept, found {found}"));
        self.report(error.label("not the name of a concept").help(help));
        String::new()
    }

    pub(super) fn stray_concept(&mut self, name: &str, span: ast::Span) {
        self.report(
            mismatch(span, format!("the concept `{name}` needs `means` or `score`"))
                .label("this is a concept")
                .help(format!("write `TEXT means {name}`, or `score(TEXT, {name})` for a number")),
        );
    }
}
