//! Finds the item that a revision, closure or supersession means.

use super::content::Content;
use super::index::shelves;
use super::ledger::Ledger;
use crate::vocabulary::{CandidateKind, ItemKind, Speaker};

/// The kinds of item that a candidate can act on, its own first. None if it only adds.
pub(super) fn target_kinds(kind: CandidateKind) -> &'static [ItemKind] {
    match kind {
        CandidateKind::DecisionRevised => &[ItemKind::Decision, ItemKind::Constraint],
        CandidateKind::ConstraintRevised => &[ItemKind::Constraint],
        CandidateKind::TaskClosed => &[ItemKind::Task],
        CandidateKind::ItemSuperseded | CandidateKind::ItemForgotten => ItemKind::ALL,
        _ => &[],
    }
}

/// The item that an outside candidate names, or why it can't be the target.
pub(super) fn named(ledger: &Ledger, kind: CandidateKind, id: &str) -> Result<usize, String> {
    let position = ledger.named(id).ok_or_else(|| format!("its target `{id}` does not exist"))?;
    let entry = &ledger.entries[position];
    if !target_kinds(kind).contains(&entry.kind) {
        Err(format!("its target `{id}` is a {}", entry.kind))
    } else if !entry.is_live() {
        Err(format!("its target `{id}` is already {}", entry.status))
    } else {
        Ok(position)
    }
}

/// The live item that shares most content, with how much. On a tie, what the user said beats the
/// assistant's echo of it, then a revision prefers its own kind, and then the latest wins. An item
/// of an earlier conversation is further from the speaker's mind, so it must share more.
pub(super) fn closest(
    ledger: &Ledger,
    kind: CandidateKind,
    content: &Content,
) -> Option<(usize, usize)> {
    let shelves = target_kinds(kind).iter().flat_map(|item_kind| shelves(*item_kind));
    let ranked = shelves.filter_map(|shelf @ (item_kind, speaker, is_recalled)| {
        let (shared, position) = ledger.index.closest(shelf, content, &ledger.entries)?;
        let is_own_kind = kind == CandidateKind::DecisionRevised && item_kind == ItemKind::Decision;
        (!is_recalled || content.shares_half(&ledger.entries[position].content)).then_some((
            shared,
            speaker == Speaker::User,
            is_own_kind,
            !is_recalled,
            position,
        ))
    });
    ranked.max().map(|(shared, .., position)| (shared, position))
}

/// What "that" can mean, likeliest first: what the speaker has said in this turn, what they said in
/// their turn before, and what the other answered.
pub(super) fn in_reach(ledger: &Ledger, speaker: Speaker) -> impl Iterator<Item = usize> {
    let (own, other) = (&ledger.recent[speaker as usize], &ledger.recent[speaker.other() as usize]);
    let turns = [&own.latest_turn, &own.turn_before, &other.latest_turn];
    turns.into_iter().flat_map(|turn| turn.iter().rev().copied())
}

/// What the speaker said just before: earlier in this turn, else in their turn before.
pub(super) fn said_just_before(ledger: &Ledger, speaker: Speaker) -> Vec<usize> {
    let own = &ledger.recent[speaker as usize];
    let turn = if own.latest_turn.is_empty() { &own.turn_before } else { &own.latest_turn };
    turn.iter().copied().collect()
}
