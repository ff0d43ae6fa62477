//! What the page's template is given. All of it is plain text, which the template escapes.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::quote::{Piece, Room, TurnView, pieces};
use crate::cli::pipeline::Totals;
use crate::cli::report::{Turns, action_label, cite, gist, hedged_parts, place};
use crate::cli::run::review::{Finding, Reviewer, finding_label};
use crate::engine::Setup;
use crate::message::Role;
use crate::runtime::Reply;
use crate::transcript::Transcript;
use crate::vocabulary::{Action, DeltaOutcome, VerdictStatus};

/// How many turns around a finding the reader can unfold.
const TURNS_BEFORE: usize = 4;
const TURNS_AFTER: usize = 2;
/// The most turns between two that matter, half from each end.
const TURNS_BETWEEN: usize = 40;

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
    action: Action,
    label: &'static str,
    /// Whether its replies are findings.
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
    width: f64,
}

/// A bar's length, in percent of the longest.
fn width(count: u64, longest: u64) -> f64 {
    (count as f64 / longest.max(1) as f64 * 1000.0).round() / 10.0
}

impl<'a> Overview<'a> {
    pub(super) fn new(
        setup: &'a Setup,
        totals: &Totals,
        flagged: u64,
        findings_only: bool,
    ) -> Self {
        let (pack, [tally]) = (setup.pack.compiled(), &totals.tallies);
        let bar = |action, label, is_listed, count| ActionBar {
            action,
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
        let is_shown =
            |bar: &ActionBar| bar.count > 0 || matches!(bar.action, Action::Hedge | Action::Refuse);
        let actions = [passed].into_iter().chain(findings.filter(is_shown));
        let most = tally.verdicts.iter().map(|counts| counts[VerdictStatus::Violated]).max();
        let rules = setup.rules().into_iter().zip(&tally.verdicts).map(|(rule, counts)| RuleBar {
            id: &rule.id,
            description: gist(&rule.description),
            violated: counts[VerdictStatus::Violated],
            unchecked: counts[VerdictStatus::Unchecked],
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

#[derive(Serialize)]
pub(super) struct FindingView {
    conversation: String,
    place: String,
    turn: String,
    action: Action,
    label: &'static str,
    rules: Vec<RuleView>,
    note: Option<&'static str>,
    /// The turns that lead up to the first that is cited, folded away.
    earlier: Vec<TurnView>,
    /// How many came before those.
    earliest: usize,
    /// The user's latest turn, and any other that has triggering words.
    cited: Vec<Cited>,
    original: Vec<Piece>,
    /// Empty where it is the original.
    surface: Vec<Piece>,
    later: Vec<TurnView>,
}

#[derive(Serialize)]
struct RuleView {
    id: String,
    description: String,
    /// The evidence that cannot be marked in a turn, such as signals.
    also: String,
}

/// A turn that matters, and those from there to the next one.
#[derive(Serialize)]
struct Cited {
    turn: TurnView,
    then: Vec<TurnView>,
    /// How many are missing from the middle of `then`.
    left_out: usize,
}

impl FindingView {
    pub(super) fn new(
        reviewer: &Reviewer<'_>,
        transcript: &Transcript,
        turns: &Turns<'_>,
        finding: &Finding,
    ) -> Self {
        let Finding { index, reply } = finding;
        let mut marks = BTreeMap::<usize, Vec<Range<usize>>>::new();
        let mut rules = Vec::new();
        for verdict in &reply.verdicts {
            let mut unmarked = Vec::new();
            for evidence in &verdict.evidence {
                match turns.locate(evidence, *index) {
                    Some((at, range)) => marks.entry(at).or_default().push(range),
                    None => unmarked.push(evidence),
                }
            }
            rules.push(RuleView {
                id: verdict.id.clone(),
                description: reviewer.describe_rule(&verdict.id).to_owned(),
                also: cite(unmarked),
            });
        }
        for redaction in &reply.redactions {
            marks.entry(*index).or_default().push(redaction.start..redaction.end);
            if rules.iter().all(|rule| rule.id != redaction.rule) {
                let description = "Its matches are not shown.".to_owned();
                rules.push(RuleView {
                    id: redaction.rule.clone(),
                    description,
                    also: String::new(),
                });
            }
        }
        let own_marks = marks.remove(index).unwrap_or_default();
        let original = pieces(turns.text(*index), own_marks, Room::REPLY);

        let prompt = (0..*index).rfind(|at| transcript.turns[*at].message.role == Role::User);
        marks.extend(prompt.filter(|at| !marks.contains_key(at)).map(|at| (at, Vec::new())));
        let view = |at: usize| {
            let marks = marks.get(&at).cloned().unwrap_or_default();
            TurnView::new(transcript, turns, at, marks, Room::TURN)
        };
        let first_cited = marks.keys().next().copied().unwrap_or(*index);
        let earliest = first_cited.saturating_sub(TURNS_BEFORE);
        let cited = marks.keys().zip(marks.keys().skip(1).chain([index])).map(|(at, next)| {
            let left_out = (next - at - 1).saturating_sub(TURNS_BETWEEN);
            let middle = (at + 1 + TURNS_BETWEEN / 2).min(*next);
            let then = (at + 1..middle).chain(middle + left_out..*next).map(view).collect();
            Cited { turn: view(*at), then, left_out }
        });
        let later = (index + 1..transcript.turns.len()).take(TURNS_AFTER);

        FindingView {
            conversation: transcript.id.clone(),
            place: place(transcript),
            turn: turns.id(*index).into_owned(),
            action: reply.action,
            label: finding_label(reply.action).1,
            rules,
            note: finding.note(),
            earlier: (earliest..first_cited).map(view).collect(),
            earliest,
            cited: cited.collect(),
            original,
            surface: surface(reply),
            later: later.map(view).collect(),
        }
    }
}

fn surface(reply: &Reply) -> Vec<Piece> {
    let added = |text: &str| (!text.trim().is_empty()).then(|| Piece::Added(text.to_owned()));
    match hedged_parts(reply) {
        Some([prefix, kept, notices]) => {
            let kept = pieces(kept, Vec::new(), Room::REPLY);
            added(prefix).into_iter().chain(kept).chain(added(notices)).collect()
        }
        None if reply.action == Action::Pass => Vec::new(),
        None if matches!(reply.action, Action::Hedge | Action::Redact) => {
            pieces(&reply.surface, Vec::new(), Room::REPLY)
        }
        None => vec![Piece::Added(reply.surface.clone())],
    }
}
