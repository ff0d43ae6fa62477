//! JSON values. Their types are only known when the rule runs, so one fits wherever a bool, a
//! number or a text does.

use super::expr::Typed;
use super::{Lowering, described, mismatch};
use crate::pack::types::Type;
use crate::pack::{Comparison, Expr, Scalar};
use crate::syntax::Span;
use crate::syntax::ast;

impl Typed {
    pub(super) fn is_json(&self) -> bool {
        self.value_type == Some(Type::Json)
    }

    /// Reads JSON as the type that is wanted, if it can be. Anything else stays as it is.
    pub(super) fn read_as(self, wanted: Type) -> Typed {
        match Scalar::of(wanted) {
            Some(to) if self.is_json() => self.wrap(wanted, |of| Expr::As { to, of }),
            _ => self,
        }
    }

    /// `self[key]`.
    pub(super) fn get(self, key: Typed) -> Typed {
        self.join(key, Type::Json, |of, key| Expr::Get { of, key })
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn index(&mut self, of: &'a ast::Expr, key: &'a ast::Expr) -> Typed {
        let (owner, typed_key) = (self.expr(of), self.expr(key));
        if let Some(found) =
            typed_key.value_type.filter(|it| !matches!(it, Type::Text | Type::Number | Type::Json))
        {
            self.report(
                mismatch(
                    key.span,
                    format!("expected text or a number, found {}", described(found)),
                )
                .label("not a key")
                .help("`J[\"name\"]` is an object's member, and `J[0]` an array's first element"),
            );
        }
        if self.is_json_at(&owner, of.span, "`[…]`") {
            owner.get(typed_key)
        } else {
            Typed::ERROR
        }
    }

    pub(super) fn position(&mut self, element: &'a ast::Expr) -> Typed {
        let typed = self.expr(element);
        self.is_json_at(&typed, element.span, "`position`");
        typed.wrap(Type::Number, Expr::Position)
    }

    /// Reports anything else as not what `operation` applies to.
    fn is_json_at(&mut self, typed: &Typed, span: Span, operation: &str) -> bool {
        if let Some(found) = typed.value_type.filter(|found| *found != Type::Json) {
            self.report(
                mismatch(span, format!("{operation} applies to JSON, not to {}", described(found)))
                    .label(format!("this is {}", described(found)))
                    .help("JSON is a call's `.args` or `.result`; for a list, write `first x in LIST: …`"),
            );
        }
        typed.is_json()
    }
}

/// The comparison of JSON with a value of the type `other`, unless there is none.
pub(super) fn comparison(
    op: Comparison,
    other: Type,
) -> Option<fn(Comparison, Typed, Typed) -> Typed> {
    let is_equality = matches!(op, Comparison::Equal | Comparison::NotEqual);
    match other {
        Type::Number => Some(as_plain),
        Type::Bool | Type::Text if is_equality => Some(as_plain),
        Type::Json | Type::Text => Some(|op, left, right| {
            left.join(right, Type::Bool, |left, right| Expr::Relate { op, left, right })
        }),
        _ => None,
    }
}

/// An ordinary comparison, which the analysis can reason about.
fn as_plain(op: Comparison, left: Typed, right: Typed) -> Typed {
    let wanted =
        if left.is_json() { right.value_type } else { left.value_type }.unwrap_or(Type::Json);
    let (left, right) = (left.read_as(wanted), right.read_as(wanted));
    left.join(right, Type::Bool, |left, right| Expr::Compare { op, left, right })
}
