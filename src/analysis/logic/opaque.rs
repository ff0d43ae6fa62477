//! JSON, totals and the calls that `first` and `last` find. The solver takes each for a value that
//! may be anything, or unknown, so it proves what holds whatever they are.

use foldhash::HashSet;

use super::encode::{Encoded, Encoder};
use super::{Node, Value};
use crate::pack::{Expr, Input, Member, Quantifier, Scalar};

impl<'a> Encoder<'a> {
    pub(super) fn opaque(&mut self, expr: &'a Expr) -> Encoded {
        use Quantifier::{All, Any, Count, Sum};
        let (mut reads, mut pending, mut seen) = (Vec::new(), vec![expr], HashSet::default());
        while let Some(part) = pending.pop() {
            match part {
                Expr::Input(input) => reads.push(self.circuit.input(*input)),
                Expr::Variable(name) => {
                    reads.extend(self.variables.iter().rfind(|it| it.0 == name).map(|it| it.1))
                }
                Expr::Let(name) if seen.insert(name) => pending.push(self.lets[&**name]),
                _ => pending.extend(part.operands()),
            }
        }
        let is_number = matches!(
            expr,
            Expr::Length(_)
                | Expr::Position(_)
                | Expr::As { to: Scalar::Number, .. }
                | Expr::Quantify { op: Count | Sum, .. }
        );
        let term = self.circuit.term(Value::Opaque {
            spelling: format!("{expr:?}"),
            reads,
            is_text: !is_number,
        });
        let known = self.circuit.bit(Node::Known(term));
        match expr {
            Expr::In { .. }
            | Expr::Relate { .. }
            | Expr::As { to: Scalar::Bool, .. }
            | Expr::Quantify { op: Any | All, .. } => self.atom(Node::Flag(term), known),
            _ => Encoded::Other { term, known },
        }
    }

    /// A quantifier over JSON is opaque as a whole, so no variable that is met here is JSON.
    pub(super) fn is_json(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Get { .. } | Expr::Member { name: Member::Args | Member::Result, .. } => true,
            Expr::Let(name) => self.is_json(self.lets[&**name]),
            Expr::Quantify { op: Quantifier::First | Quantifier::Last, list, .. } => {
                self.is_json(list)
            }
            _ => false,
        }
    }

    pub(super) fn is_calls(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Let(name) => self.is_calls(self.lets[&**name]),
            _ => matches!(expr, Expr::Input(Input::Calls | Input::HistoryCalls)),
        }
    }
}
