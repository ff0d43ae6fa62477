//! Which format of pack a program needs.

use super::expr::{Expr, Input, Member, Quantifier};
use super::program::{Entry, Program};

impl Program {
    /// The lowest pack format that has every construct which it uses.
    pub(super) fn format(&self) -> u64 {
        // No `..`, so that a new list can't be left out of the answer.
        let Program {
            languages,
            signals: _,
            lexicons,
            concepts,
            encoder: _,
            lets: _,
            surface: _,
            rules: _,
            redactions,
            guards: _,
            extracts: _,
            gates: _,
            promotions: _,
            expiries: _,
            attributes: _,
            paraphrases: _,
            reconcile: _,
            models: _,
        } = self;
        let listed = lexicons.iter().flat_map(|it| [&it.entries, &it.except, &it.unless_after]);
        let needs_2 = [
            self.has_newer_rules(),
            !languages.is_empty(),
            !redactions.is_empty(),
            self.has_lasting_memory(),
            !concepts.is_empty(),
            listed.flatten().any(Entry::has_checksum),
        ];
        if needs_2.contains(&true) { 2 } else { 1 }
    }

    /// Whether it has guards, or an expression that format 1 lacks.
    fn has_newer_rules(&self) -> bool {
        let rules = self.rules.iter().flat_map(|it| [&it.needs, &it.when, &it.require]).flatten();
        let mut all = (self.lets.iter().map(|it| &it.value))
            .chain(rules)
            .chain(self.extracts.iter().flat_map(|it| it.about.iter().chain([&it.when])))
            .chain(self.gates.iter().map(|it| &it.when))
            .chain(self.promotions.iter().map(|it| &it.when));
        !self.guards.is_empty() || all.any(|expr| self.is_beyond_format_1(expr))
    }

    /// JSON comes only from `.args` and `.result`, so they stand for all that is done with it.
    fn is_beyond_format_1(&self, expr: &Expr) -> bool {
        use Quantifier::{Count, First, Last, Sum};
        match expr {
            Expr::Input(Input::Call | Input::HistoryCalls | Input::HistoryPrompts)
            | Expr::Member { name: Member::Args | Member::Result, .. }
            | Expr::Quantify { op: Last | Count | Sum, .. }
            | Expr::IsKnown(_) => true,
            Expr::Search { any_of, .. } if any_of.iter().any(Entry::has_checksum) => true,
            Expr::Quantify { op: First, list, .. } if self.is_calls(list) => true,
            _ => expr.operands().into_iter().any(|operand| self.is_beyond_format_1(operand)),
        }
    }

    fn is_calls(&self, list: &Expr) -> bool {
        match list {
            Expr::Let(name) => {
                self.lets.iter().any(|it| it.name == *name && self.is_calls(&it.value))
            }
            _ => *list == Expr::Input(Input::Calls),
        }
    }

    /// Whether its rules for memory use anything that format 1 lacks.
    fn has_lasting_memory(&self) -> bool {
        let gated = self.gates.iter().flat_map(|gate| &gate.kinds);
        let mut kinds = self.extracts.iter().map(|extract| &extract.kind).chain(gated);
        kinds.any(|kind| kind.forgets())
            || !self.expiries.is_empty()
            || !self.attributes.is_empty()
            || !self.paraphrases.is_empty()
            || self.reconcile.iter().any(|it| !it.direct.is_empty() || !it.split.is_empty())
    }
}

impl Entry {
    fn has_checksum(&self) -> bool {
        match self {
            Entry::Pattern(pattern) => crate::text::Checksum::split(pattern).0.is_some(),
            Entry::Sequence(steps) => {
                steps.iter().flat_map(|it| &it.any_of).any(Entry::has_checksum)
            }
            Entry::Phrase(_) | Entry::Lexicon(_) => false,
        }
    }
}
