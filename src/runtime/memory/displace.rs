//! Finds the items that a statement restates or displaces.

use super::content::Content;
use super::ledger::{Entry, Ledger};
use super::relation::{Relation, Stated};
use crate::vocabulary::ItemKind;

/// What a statement does to one item.
pub(super) struct Bearing {
    pub(super) position: usize,
    pub(super) relation: Relation,
    /// The parts of the item that it leaves standing.
    pub(super) spared: Vec<usize>,
}

/// The live items that a statement bears on, earliest first.
pub(super) fn bearings(ledger: &Ledger, new: Stated<'_>, summary: &str) -> Vec<Bearing> {
    let mut positions = Vec::from_iter(ledger.index.alike(new.content, summary));
    if new.kind == ItemKind::Fact {
        let denials = new.content.statements().filter(|statement| statement.negated.is_some());
        positions.extend(denials.flat_map(|denial| ledger.index.facts_like(denial)));
    }
    if new.content.compares_paraphrases() {
        positions.extend(ledger.index.near(new.content));
    }
    positions.sort_unstable();
    positions.dedup();
    positions.into_iter().filter_map(|at| bearing(new, at, &ledger.entries[at])).collect()
}

fn bearing(new: Stated<'_>, position: usize, entry: &Entry) -> Option<Bearing> {
    let as_older = |content| Stated { kind: entry.kind, content };
    let relation = new.relation_to(as_older(&entry.content));
    if relation == Relation::Restates
        || relation != Relation::Apart && entry.content.parts.is_empty()
    {
        return Some(Bearing { position, relation, spared: Vec::new() });
    }
    let displacing = |older: &'_ Content| {
        let older = Stated { kind: entry.kind, content: older };
        let statements = new.content.statements().map(|content| Stated { content, ..new });
        statements
            .map(|statement| statement.relation_to(older))
            .find(|relation| !matches!(relation, Relation::Apart | Relation::Restates))
    };
    let by_part = Vec::from_iter(entry.content.statements().map(displacing));
    match by_part.iter().flatten().next() {
        Some(&relation) => {
            let is_said_again = |at: &usize| {
                let older = as_older(&entry.content.parts[*at].content);
                let mut statements =
                    new.content.statements().map(|content| Stated { content, ..new });
                statements.any(|statement| statement.relation_to(older) == Relation::Restates)
            };
            let spared =
                (0..by_part.len()).filter(|at| by_part[*at].is_none() && !is_said_again(at));
            Some(Bearing { position, relation, spared: spared.collect() })
        }
        None => (relation != Relation::Apart).then(|| Bearing {
            position,
            relation,
            spared: Vec::new(),
        }),
    }
}
