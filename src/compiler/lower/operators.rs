//! Binary operators.

use super::expr::{HISTORY_HELP, Typed, wrong_type};
use super::{Builtin, Lowering, Meaning, Referent, described, json, mismatch};
use crate::compiler::parse::mentions::as_input;
use crate::compiler::report::diagnostic::{one_of, unknown_word};
use crate::pack::types::Type;
use crate::pack::{Comparison, Expr, Search, Sense};
use crate::syntax::Span;
use crate::syntax::ast::{self, BinaryOp, EntryKind, ExprKind, Spanned};

impl<'a> Lowering<'a> {
    pub(super) fn binary(
        &mut self,
        op: &Spanned<BinaryOp>,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Typed {
        match op.value {
            BinaryOp::Compare(comparison) => self.compare(comparison, op.span, left, right),
            BinaryOp::Arithmetic(op) => {
                let (left, right) =
                    (self.expect(left, Type::Number), self.expect(right, Type::Number));
                left.join(right, Type::Number, |left, right| Expr::Arithmetic { op, left, right })
            }
            BinaryOp::In => self.membership(left, right),
            BinaryOp::Contains => {
                let (text, part) = (self.expect(left, Type::Text), self.expect(right, Type::Text));
                text.join(part, Type::Bool, |text, part| Expr::Contains { text, part })
            }
            BinaryOp::Has => self.search(Search::Has, left, right),
            BinaryOp::Means => self.sense(Sense::Means, left, right),
            BinaryOp::StartsWith => self.search(Search::StartsWith, left, right),
            BinaryOp::EndsWith => self.search(Search::EndsWith, left, right),
        }
    }

    pub(super) fn search(
        &mut self,
        op: Search,
        text: &'a ast::Expr,
        lexicon: &'a ast::Expr,
    ) -> Typed {
        let subject = self.expr(text).read_as(Type::Text);
        if let Some(found) = subject.value_type.filter(|found| !op.accepts(*found)) {
            self.report(wrong_type(text.span, Type::Text, found));
        }
        let any_of = self.as_entries(lexicon);
        subject.wrap(op.result(), |text| Expr::Search { op, text, any_of })
    }

    fn compare(
        &mut self,
        op: Comparison,
        at: Span,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Typed {
        // The side that is sure to be a value goes first, for it decides what a bare word means.
        let (lowered_left, lowered_right) = if self.may_be_constant(left) {
            let right = self.expr(right);
            (self.beside(left, right.value_type), right)
        } else {
            let left = self.expr(left);
            let right = self.beside(right, left.value_type);
            (left, right)
        };
        if let (Some(one), Some(other)) = (lowered_left.value_type, lowered_right.value_type) {
            if let (Type::Json, other) | (other, Type::Json) = (one, other)
                && let Some(compare) = json::comparison(op, other)
            {
                return compare(op, lowered_left, lowered_right);
            }
            self.check_comparison(op, at, [(left, one), (right, other)]);
        }
        lowered_left.join(lowered_right, Type::Bool, |left, right| Expr::Compare {
            op,
            left,
            right,
        })
    }

    fn may_be_constant(&self, expr: &ast::Expr) -> bool {
        let Some(word) = self.bare_word(expr) else { return false };
        match self.meaning(word) {
            Meaning::Let { shape, .. } if !shape.value_type.constants().is_empty() => false,
            Meaning::Undeclared => true,
            _ => Type::of_constant(word).is_some(),
        }
    }

    /// A name that is neither an input nor a variable.
    pub(super) fn bare_word<'e>(&self, expr: &'e ast::Expr) -> Option<&'e str> {
        let ExprKind::Name(word) = &expr.value else { return None };
        (as_input(expr).is_none() && self.variable(word).is_none()).then_some(word)
    }

    /// Lowers an expression that is compared with a value of the type `other`.
    fn beside(&mut self, expr: &'a ast::Expr, other: Option<Type>) -> Typed {
        let ExprKind::Name(word) = &expr.value else { return self.expr(expr) };
        let is_free =
            self.bare_word(expr).is_some_and(|it| *self.meaning(it) == Meaning::Undeclared);
        match other {
            Some(other) if other.constants().contains(&word.as_str()) => {
                self.constant(word, expr.span, other)
            }
            Some(other) if is_free && !other.constants().is_empty() => {
                self.constant(word, expr.span, other)
            }
            None if is_free && Type::of_constant(word).is_some() => Typed::ERROR,
            _ => self.expr(expr),
        }
    }

    fn constant(&mut self, word: &str, span: Span, enumeration: Type) -> Typed {
        if enumeration.constants().contains(&word) {
            self.record(span, Referent::Builtin(Builtin::Constant(enumeration)));
            return Typed::leaf(Expr::Constant(word.to_owned()), enumeration);
        }
        self.report(unknown_word(enumeration.name(), word, span, enumeration.constants()));
        Typed::ERROR
    }

    fn check_comparison(&mut self, op: Comparison, at: Span, sides: [(&ast::Expr, Type); 2]) {
        let [(_, one), (_, other)] = sides;
        let is_equality = matches!(op, Comparison::Equal | Comparison::NotEqual);
        let message = match one {
            _ if one != other => {
                format!("cannot compare {} with {}", described(one), described(other))
            }
            _ if one.is_ordered() || is_equality && one.has_equality() => return,
            _ => format!("`{op}` does not apply to {}", described(one)),
        };
        let mut error = mismatch(at, message).help(comparison_help(one, other));
        for (side, found) in sides {
            error = error.related(side.span, format!("this is {}", described(found)));
            if let ExprKind::String(word) = &side.value
                && [one, other].iter().any(|it| it.constants().contains(&word.as_str()))
            {
                error = error.fix("Remove the quotes", side.span, word);
            }
        }
        self.report(error);
    }

    fn membership(&mut self, item: &'a ast::Expr, list: &'a ast::Expr) -> Typed {
        let lowered = self.expr(item);
        match (lowered.value_type, &list.value) {
            (Some(enumeration), ExprKind::List(words)) if !enumeration.constants().is_empty() => {
                return self.one_of_constants(&lowered, enumeration, words);
            }
            (None, ExprKind::List(_)) => return Typed::leaf(lowered.expr, Type::Bool),
            _ => {}
        }
        let elements = self.expr(list);
        let fits = |found: &Type| {
            matches!(found, Type::Text | Type::Json)
                || matches!(found, Type::Bool | Type::Number) && elements.is_json()
        };
        if let Some(found) = lowered.value_type.filter(|found| !fits(found)) {
            self.report(wrong_type(item.span, Type::Text, found));
        }
        let lowered = if elements.is_json() { lowered } else { lowered.read_as(Type::Text) };
        match elements.value_type {
            Some(Type::Text) => self.report(wrong_type(list.span, Type::List, Type::Text).help(
                "to look inside a text, write `TEXT contains STRING` or `TEXT has \"phrase\"`",
            )),
            Some(Type::List | Type::Json) | None => {}
            Some(found) => self.report(wrong_type(list.span, Type::List, found)),
        }
        lowered.join(elements, Type::Bool, |item, list| Expr::In { item, list })
    }

    /// `x in [a, b]` of an enumeration is `x == a or x == b`.
    fn one_of_constants(&mut self, item: &Typed, enumeration: Type, words: &[ast::Entry]) -> Typed {
        let mut tests = Vec::new();
        for word in words {
            let EntryKind::Lexicon(name) = &word.value else {
                let error = mismatch(word.span, format!("expected {}", described(enumeration)));
                self.report(
                    error.label("not a bare word").help(comparison_help(enumeration, Type::Text)),
                );
                continue;
            };
            let right = Box::new(self.constant(name, word.span, enumeration).expr);
            tests.push(Expr::Compare {
                op: Comparison::Equal,
                left: Box::new(item.expr.clone()),
                right,
            });
        }
        let expr = if tests.is_empty() { Expr::Bool(false) } else { Expr::Or(tests) };
        Typed { expr, value_type: Some(Type::Bool), height: item.height + 2 }
    }
}

fn comparison_help(one: Type, other: Type) -> String {
    let either = |wanted: fn(Type) -> bool| [one, other].into_iter().find(|it| wanted(*it));
    if let Some(enumeration) = either(|it| !it.constants().is_empty()).filter(|_| one != other) {
        let words = one_of(enumeration.constants().iter().copied());
        return format!("{} is {words}, without quotes", described(enumeration));
    }
    let help = match (one, other) {
        (Type::History, _) | (_, Type::History) => HISTORY_HELP,
        (Type::List | Type::Calls, _) | (_, Type::List | Type::Calls) => {
            "compare a list's `count(…)`, or ask whether `TEXT in LIST`"
        }
        (Type::Call, _) | (_, Type::Call) => {
            "compare the call's `.name`, `.input`, `.output` or `.index`"
        }
        (Type::Json, _) | (_, Type::Json) => {
            "JSON compares with a bool, a number, a text or other JSON, and bools have no order"
        }
        _ if one == other => "only numbers and confidences have an order; use `==` or `!=`",
        _ => "both sides must have the same type; nothing is converted",
    };
    help.to_owned()
}
