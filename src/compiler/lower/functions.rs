//! Calls of the built-in functions.

use super::expr::{Typed, wrong_type};
use super::{Builtin, Lowering, Meaning, Referent, Wanted, mismatch};
use crate::compiler::report::diagnostic::unknown_word;
use crate::pack::types::Type;
use crate::pack::{Expr, Search, Sense};
use crate::syntax::Span;
use crate::syntax::ast::{self, ExprKind, Name};

/// Each function, and how it is called.
const FUNCTIONS: [(&str, &str); 9] = [
    ("count", "`count(TEXT, LEXICON)`, `count(LIST)` or `count(X in LIST: CONDITION)`"),
    ("matches", "`matches(TEXT, LEXICON)`"),
    ("known", "`known(SIGNAL)` or `known(JSON)`"),
    ("score", "`score(TEXT, CONCEPT)`"),
    ("passage", "`passage(TEXT, CONCEPT)`"),
    ("preceding", "`preceding(TEXT, LEXICON)`"),
    ("following", "`following(TEXT, LEXICON)`"),
    ("sum", "`sum(X in LIST: NUMBER)`"),
    ("position", "`position(ELEMENT)`"),
];

impl<'a> Lowering<'a> {
    pub(super) fn call(
        &mut self,
        function: &Name,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Typed {
        let name = function.value.as_str();
        let Some((_, usage)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
            let error = unknown_word("function", name, function.span, &FUNCTIONS.map(|it| it.0));
            self.report(match name {
                "len" | "length" | "size" => error.did_you_mean("count"),
                _ => error,
            });
            arguments.iter().for_each(|argument| self.check_loosely(argument));
            return Typed::ERROR;
        };
        self.record(function.span, Referent::Builtin(Builtin::Function));
        match (name, arguments, Search::from_word(name)) {
            ("count", [list], _) => self.length(list),
            ("score", [text, concept], _) => self.sense(Sense::Score, text, concept),
            ("passage", [text, concept], _) => self.sense(Sense::Passage, text, concept),
            ("position", [element], _) => self.position(element),
            ("known", [signal], _) => self.known(signal),
            (_, [text, lexicon], Some(op)) => self.search(op, text, lexicon),
            _ => {
                self.report(
                    mismatch(span, format!("wrong number of arguments for `{name}`"))
                        .label(format!("this has {}", arguments.len()))
                        .help(format!("write {usage}")),
                );
                arguments.iter().for_each(|argument| self.check_loosely(argument));
                Typed::ERROR
            }
        }
    }

    fn length(&mut self, list: &'a ast::Expr) -> Typed {
        let typed = self.expr(list);
        if let Some(found) = typed.value_type.filter(|found| found.element().is_none()) {
            self.report(wrong_type(list.span, Type::List, found));
        }
        typed.wrap(Type::Number, Expr::Length)
    }

    fn known(&mut self, signal: &'a ast::Expr) -> Typed {
        let is_signal = |name: &str| !matches!(self.meaning(name), Meaning::Let { .. });
        let is_reported = match &signal.value {
            ExprKind::Name(name) if self.bare_word(signal).is_some_and(is_signal) => {
                match self.resolve(name, signal.span, Wanted::Signal) {
                    Meaning::Signal(_) => {
                        self.read_signal(name, signal.span);
                        return Typed::leaf(Expr::Known(name.clone()), Type::Bool);
                    }
                    meaning => matches!(meaning, Meaning::Unknown | Meaning::Undeclared),
                }
            }
            _ => match self.expr(signal) {
                typed @ (Typed { value_type: Some(Type::Json | Type::Call), .. }
                | Typed {
                    value_type: Some(Type::Text),
                    expr: Expr::Let(_) | Expr::Quantify { .. },
                    ..
                }) => {
                    return typed.wrap(Type::Bool, Expr::IsKnown);
                }
                typed => typed.value_type.is_none(),
            },
        };
        if !is_reported {
            self.report(
                mismatch(
                    signal.span,
                    "`known` takes a signal, JSON, or what `first` or `last` found",
                )
                .label("not one of those")
                .help("only they can be absent; ask about each one that this reads"),
            );
        }
        Typed::leaf(Expr::Bool(false), Type::Bool)
    }
}
