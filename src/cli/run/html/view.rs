//! The figures and charts at the top of the page. All of it is plain text, which the template escapes.

use std::collections::BTreeSet;

use serde::Serialize;

use super::finding::REDACTED_PROMPT;
use crate::cli::pipeline::Totals;
use crate::cli::report::{action_label, gist, ruling_label};
use crate::cli::run::review::finding_label;
use crate::engine::{Setup, Tally};
use crate::vocabulary::{Action, DeltaOutcome, GuardAction, VerdictStatus};

/// The findings that the tally has among what passed or was allowed.
#[derive(Default)]
pub(super) struct Unchanged {
    pub(super) flagged_replies: u64,
    pub(super) flagged_rulings: u64,
    pub(super) redacted_prompts: u64,
}

impl Unchanged {
    pub(super) fn add(&mut self, other: &Unchanged) {
        self.flagged_replies += other.flagged_replies;
        self.flagged_rulings += other.flagged_rulings;
        self.redacted_prompts += other.redacted_prompts;
    }
}

#[derive(Serialize)]
pub(super) struct Overview<'a> {
    pack: &'a str,
    version: &'a str,
    description: &'a str,
    digest: &'a str,
    conversations: u64,
    turns: u64,
    replies: u64,
    actions: Vec<ActionBar>,
    /// How many calls and prompts the guards judged, and what came of them.
    guarded: u64,
    rulings: Vec<ActionBar>,
    rules: Vec<RuleBar<'a>>,
    promoted: u64,
    held_back: u64,
    dropped: u64,
    findings_only: bool,
    caveats: Vec<String>,
    errors: u64,
    faults: Vec<String>,
}

#[derive(Serialize)]
struct ActionBar {
    action: &'static str,
    label: &'static str,
    /// Whether what it counts are findings.
    is_listed: bool,
    count: u64,
    width: f64,
}

#[derive(Serialize)]
struct RuleBar<'a> {
    id: &'a str,
    description: &'a str,
    violated: u64,
    unchecked: u64,
    /// What it judges: "reply", "call" or "prompt".
    subject: &'static str,
    is_listed: bool,
    width: f64,
}

/// A bar's length, in percent of the longest.
fn width(count: u64, longest: u64) -> f64 {
    (count as f64 / longest.max(1) as f64 * 1000.0).round() / 10.0
}

fn ruling_bars(tally: &Tally, unchanged: &Unchanged) -> Vec<ActionBar> {
    use GuardAction::{Allow, Ask, Deny};
    let Unchanged { flagged_rulings: flagged, redacted_prompts: redacted, .. } = *unchanged;
    let all = tally.calls.total() + tally.prompts.total();
    let bar = |action, label, is_listed, count| ActionBar {
        action,
        label,
        is_listed,
        count,
        width: width(count, all),
    };
    let stopped =
        |it: GuardAction| bar(it.as_str(), ruling_label(it).1, true, tally.rulings_of(it));
    let allowed = tally.rulings_of(Allow) - flagged - redacted;
    let noted = [
        bar(Allow.as_str(), finding_label(Action::Pass).1, true, flagged),
        bar(REDACTED_PROMPT, action_label(Action::Redact).1, true, redacted),
    ];
    let allowed = [bar("allowed", ruling_label(Allow).1, false, allowed)].into_iter();
    let noted = noted.into_iter().filter(|bar| bar.count > 0);
    allowed.chain(noted).chain([stopped(Ask), stopped(Deny)]).collect()
}

impl<'a> Overview<'a> {
    pub(super) fn new(
        setup: &'a Setup,
        totals: &Totals,
        unchanged: &Unchanged,
        stopping: &BTreeSet<String>,
        findings_only: bool,
    ) -> Self {
        let (pack, [tally]) = (setup.pack.compiled(), &totals.tallies);
        let flagged = unchanged.flagged_replies;
        let bar = |action: Action, label, is_listed, count| ActionBar {
            action: action.as_str(),
            label,
            is_listed,
            count,
            width: width(count, tally.replies()),
        };
        let passed = tally.actions[Action::Pass] - flagged;
        let passed = bar(Action::Pass, action_label(Action::Pass).1, false, passed);
        let findings = Action::ALL.iter().map(|&action| {
            let count = if action == Action::Pass { flagged } else { tally.actions[action] };
            bar(action, finding_label(action).1, true, count)
        });
        let is_shown = |bar: &ActionBar| bar.count > 0 || matches!(bar.action, "hedge" | "refuse");
        let actions = [passed].into_iter().chain(findings.filter(is_shown));
        let rules = setup.rules().into_iter().zip(tally.verdicts.iter().copied());
        let rules = rules.map(|(rule, counts)| (&rule.id, &rule.description, "reply", counts));
        let guards = setup.guards().into_iter().map(|guard| {
            let subject = if guard.on.covers(None) { "prompt" } else { "call" };
            (&guard.id, &guard.description, subject, tally.verdicts_of_guard(&guard.id))
        });
        let rules = Vec::from_iter(rules.chain(guards));
        let most = rules.iter().map(|(.., counts)| counts[VerdictStatus::Violated]).max();
        let rules = rules.into_iter().map(|(id, description, subject, counts)| RuleBar {
            id,
            description: gist(description),
            violated: counts[VerdictStatus::Violated],
            unchecked: counts[VerdictStatus::Unchecked],
            subject,
            is_listed: counts[VerdictStatus::Violated] > 0 || stopping.contains(id),
            width: width(counts[VerdictStatus::Violated], most.unwrap_or(0)),
        });
        let mut rules = Vec::from_iter(rules);
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.violated));
        Overview {
            pack: &pack.name,
            version: &pack.version,
            description: gist(&pack.description),
            digest: setup.pack.digest(),
            conversations: tally.conversations,
            turns: tally.turns,
            replies: tally.replies(),
            actions: actions.collect(),
            guarded: tally.calls.total() + tally.prompts.total(),
            rulings: ruling_bars(tally, unchanged),
            rules,
            promoted: tally.promoted,
            held_back: tally.items - tally.promoted,
            dropped: tally.deltas[DeltaOutcome::Dropped],
            findings_only,
            caveats: setup.caveats(tally),
            errors: totals.errors,
            faults: totals.faults.iter().map(ToString::to_string).collect(),
        }
    }
}
