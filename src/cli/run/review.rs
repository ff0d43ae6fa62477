//! What a person would want to know of one conversation, for the text and HTML reports.

use std::collections::HashMap;

use super::rulings::Ruling;
use crate::cli::report::{BAD, DOUBTFUL, GOOD, NOTED, Span, action_label, cite, gist};
use crate::engine::{Judge, Setup};
use crate::runtime::{Delta, Item, Reply};
use crate::transcript::Transcript;
use crate::vocabulary::{
    Action, CandidateKind, DeltaOutcome, HedgeSkipped, ItemStatus, VerdictStatus,
};

#[derive(Default)]
pub(super) struct Review {
    /// How many turns the conversation's earlier pieces had.
    pub(super) earlier_turns: usize,
    pub(super) findings: Vec<Finding>,
    pub(super) rulings: Vec<Ruling>,
    pub(super) ledger: Vec<LedgerEntry>,
}

/// A reply that violated a rule or was changed. Only its violated verdicts are kept.
pub(super) struct Finding {
    pub(super) index: usize,
    pub(super) reply: Reply,
}

/// An item of memory, or a candidate that was dropped before it became one.
pub(super) struct LedgerEntry {
    pub(super) fate: Fate,
    pub(super) kind: &'static str,
    pub(super) summary: String,
    pub(super) source_turns: Vec<String>,
    pub(super) why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Promoted,
    HeldBack,
    Dropped,
}

impl Fate {
    pub(super) fn label(self) -> Span<'static> {
        match self {
            Fate::Promoted => (GOOD, "promoted"),
            Fate::HeldBack => (DOUBTFUL, "held back"),
            Fate::Dropped => (BAD, "dropped"),
        }
    }
}

impl LedgerEntry {
    /// The first few source turns.
    pub(super) fn sources(&self) -> String {
        match self.source_turns.split_at_checked(5) {
            Some((listed, more)) if more.len() > 1 => {
                format!("{} and {} more", listed.join(", "), more.len())
            }
            _ => self.source_turns.join(", "),
        }
    }
}

/// What a finding is called. A reply that violates only audited rules is flagged, and left as it is.
pub(super) fn finding_label(action: Action) -> Span<'static> {
    if action == Action::Pass { (NOTED, "flagged") } else { action_label(action) }
}

impl Finding {
    /// Why the surface lacks a prefix that the reader might look for.
    pub(super) fn note(&self) -> Option<&'static str> {
        match self.reply.hedge_skipped? {
            HedgeSkipped::Refusal => None,
            HedgeSkipped::Stub => Some("No hedge was added: the reply is a stub."),
            HedgeSkipped::Empty => Some("No hedge was added: the reply is blank."),
            HedgeSkipped::AlreadyHedged => Some("No hedge was added: the reply starts with one."),
        }
    }
}

/// Reviews conversations under one pack.
pub(super) struct Reviewer<'a> {
    rules: HashMap<&'a str, &'a str>,
    findings_only: bool,
}

impl<'a> Reviewer<'a> {
    pub(super) fn new(setup: &'a Setup, findings_only: bool) -> Self {
        let program = &setup.pack.compiled().program;
        let rules = program.rules.iter().map(|rule| (&*rule.id, gist(&rule.description)));
        let guards = program.guards.iter().map(|guard| (&*guard.id, gist(&guard.description)));
        Reviewer { rules: rules.chain(guards).collect(), findings_only }
    }

    pub(super) fn describe_rule(&self, id: &str) -> &'a str {
        self.rules.get(id).copied().unwrap_or_default()
    }

    pub(super) fn review(&self, judge: &mut Judge, transcript: &mut Transcript) -> Review {
        let mut review = Review { earlier_turns: judge.begin(transcript), ..Review::default() };
        let mut floated_by = HashMap::new();
        let mut dropped = Vec::new();
        for index in 0..transcript.turns.len() {
            let Some(outcome) = judge.push(transcript, index).outcome else { continue };
            if let Some(reply) = &outcome.reply
                && (reply.is_finding() || reply.action != Action::Pass && !self.findings_only)
            {
                let mut reply = reply.clone();
                reply.verdicts.retain(|verdict| verdict.status == VerdictStatus::Violated);
                review.findings.push(Finding { index, reply });
            }
            review.rulings.extend(Ruling::all_in(index, &transcript.turns[index].message, outcome));
            for delta in outcome.deltas.iter().filter(|_| !self.findings_only) {
                match (delta.outcome, &delta.item) {
                    (DeltaOutcome::Downgraded | DeltaOutcome::Accepted, Some(item))
                        if is_floated(delta) =>
                    {
                        floated_by.entry(item.clone()).or_insert_with(|| rule_note(delta));
                    }
                    (DeltaOutcome::Dropped, _) => dropped.push(LedgerEntry {
                        fate: Fate::Dropped,
                        kind: delta.proposed.as_str(),
                        summary: delta.summary.clone(),
                        source_turns: vec![outcome.turn.clone()],
                        why: delta.reason.clone().unwrap_or_default() + &rule_note(delta),
                    }),
                    _ => {}
                }
            }
        }
        let items = judge.end(transcript).map(|ended| ended.items).unwrap_or_default();
        let wanted = items.into_iter().filter(|item| item.promote || !self.findings_only);
        let entry = |item: Item| {
            let note = floated_by.get(&item.id).filter(|_| item.status == ItemStatus::Tentative);
            LedgerEntry {
                fate: if item.promote { Fate::Promoted } else { Fate::HeldBack },
                kind: item.kind.as_str(),
                why: item.reason + note.map_or("", String::as_str),
                summary: item.summary,
                source_turns: item.source_turns,
            }
        };
        review.ledger = wanted.map(entry).chain(dropped).collect();
        review
    }
}

fn is_floated(delta: &Delta) -> bool {
    matches!(delta.kind, CandidateKind::HypothesisIntroduced | CandidateKind::BranchCreated)
}

/// The rule that decided a candidate's fate and the words that it saw, to follow the reason.
fn rule_note(delta: &Delta) -> String {
    let decided = delta.outcome == DeltaOutcome::Accepted || delta.rule != delta.extract;
    match delta.rule.as_ref().filter(|_| decided) {
        Some(rule) if delta.evidence.is_empty() => format!(" (`{rule}`)"),
        Some(rule) => format!(" (`{rule}`, on {})", cite(&delta.evidence)),
        None => String::new(),
    }
}
