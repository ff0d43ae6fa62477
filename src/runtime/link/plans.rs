//! Sorts the parts of a quantifier's condition by what they read, so that a long conversation is
//! not searched from its start for every call.

use super::expressions::Linker;
use crate::pack::{Comparison, Input, Member, Quantifier};
use crate::runtime::linked::{Node, NodeId, Plan, Rest};

/// The bit of a quantifier's own variable, and of the one around it.
const OWN: u128 = 1;
const AROUND: u128 = 2;

impl Linker<'_> {
    /// Makes a plan for a quantifier over a list that grows, and gives its position.
    pub(super) fn plan(&mut self, op: Quantifier, list: NodeId, body: NodeId) -> Option<u32> {
        let (Node::Input(Input::Calls | Input::HistoryCalls | Input::HistoryPrompts)
        | Node::OfSystem(_)) = self.node(list)
        else {
            return None;
        };
        let mut plan = Plan::default();
        if op == Quantifier::Sum {
            let mut amount = body;
            if let Node::Only { when, value } = *self.node(body) {
                self.sort(when, true, &mut plan);
                amount = value;
            }
            plan.amount = self.is_own(amount).then_some(amount);
            if plan.amount.is_none() {
                plan.rest = Rest::Anything;
            }
        } else {
            self.sort(body, op != Quantifier::All, &mut plan);
        }
        self.plans.push(plan);
        Some(self.plans.len() as u32 - 1)
    }

    /// Adds to the plan that `part` must have the value `wanted`.
    fn sort(&self, part: NodeId, wanted: bool, plan: &mut Plan) {
        match (self.node(part), wanted) {
            _ if self.is_own(part) => plan.own.push((part, wanted)),
            _ if !self.reads(part, OWN) => plan.outer.push((part, wanted)),
            (Node::Not(of), _) => self.sort(*of, !wanted, plan),
            (Node::And(parts), true) | (Node::Or(parts), false) => {
                parts.iter().for_each(|part| self.sort(*part, wanted, plan));
            }
            (Node::Compare(op, left, right), _)
                if self.sort_comparison(*op, [*left, *right], wanted, plan) => {}
            _ => {
                let rest = if self.rises(part, wanted) { Rest::Rising } else { Rest::Anything };
                plan.rest = plan.rest.max(rest);
            }
        }
    }

    /// False if the plan has no place for it.
    fn sort_comparison(
        &self,
        op: Comparison,
        [left, right]: [NodeId; 2],
        wanted: bool,
        plan: &mut Plan,
    ) -> bool {
        use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let is_mirrored = self.reads(right, OWN);
        let (own, other) = if is_mirrored { (right, left) } else { (left, right) };
        if !self.is_own(own) || self.reads(other, OWN) {
            return false;
        }
        match (op, wanted, is_mirrored) {
            (Equal, true, _) | (NotEqual, false, _) => plan.keys.push((own, other)),
            _ if !self.is_index_of(own, 0) => return false,
            (Greater, true, false)
            | (LessOrEqual, false, false)
            | (Less, true, true)
            | (GreaterOrEqual, false, true) => plan.after.push((other, false)),
            (GreaterOrEqual, true, false)
            | (Less, false, false)
            | (LessOrEqual, true, true)
            | (Greater, false, true) => plan.after.push((other, true)),
            _ => return false,
        }
        true
    }

    /// Whether `part` says that no call after this one is of some kind.
    fn rises(&self, part: NodeId, wanted: bool) -> bool {
        let Node::Quantify { op, plan: Some(inner), .. } = *self.node(part) else { return false };
        let inner = &self.plans[inner as usize];
        let mut others =
            (inner.outer.iter().map(|it| it.0)).chain(inner.keys.iter().map(|it| it.1));
        matches!((op, wanted), (Quantifier::All, true) | (Quantifier::Any, false))
            && inner.rest == Rest::Nothing
            && !others.any(|other| self.reads(other, AROUND))
            && inner.after.iter().all(|it| self.is_index_of(it.0, 1) || !self.reads(it.0, AROUND))
    }

    /// Whether it is the `.index` of the variable that is `out` quantifiers out.
    fn is_index_of(&self, node: NodeId, out: usize) -> bool {
        matches!(*self.node(node), Node::Member(Member::Index, of)
            if matches!(*self.node(of), Node::Variable(found) if found == out))
    }

    fn reads(&self, node: NodeId, variables: u128) -> bool {
        self.facts(node).variables & variables != 0
    }

    /// Whether nothing but the element decides its value.
    fn is_own(&self, node: NodeId) -> bool {
        !self.facts(node).reads_message && !self.reads(node, !OWN)
    }
}
