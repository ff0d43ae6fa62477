//! What the page's template is given. All of it is plain text, which the template escapes.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::cli::pipeline::Totals;
use crate::cli::report::{
    Excerpt, Turns, action_label, cite, clip, gist, hedged_parts, marks_in, place,
};
use crate::cli::run::review::{Finding, LedgerEntry, Reviewer, finding_label};
use crate::engine::Setup;
use crate::message::Role;
use crate::runtime::Reply;
use crate::transcript::Transcript;
use crate::vocabulary::{Action, DeltaOutcome, VerdictStatus};

/// A reply up to this long is shown whole, and other turns up to a third of it.
const WHOLE_REPLY: usize = 3_000;
const MARKS_PER_TURN: usize = 12;
/// How many turns around a finding the reader can unfold.
const TURNS_BEFORE: usize = 4;
const TURNS_AFTER: usize = 2;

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
    /// What its findings are called.
    finding_label: &'static str,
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
    pub(super) fn new(setup: &'a Setup, totals: &Totals, findings_only: bool) -> Self {
        let (pack, [tally]) = (setup.pack.compiled(), &totals.tallies);
        let actions = Action::ALL.iter().map(|&action| ActionBar {
            action,
            label: action_label(action).1,
            finding_label: finding_label(action).1,
            count: tally.actions[action],
            width: width(tally.actions[action], tally.replies()),
        });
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
    /// The turns that lead up to the reply, folded away.
    earlier: Vec<TurnView>,
    /// The user's latest turn, and any other that has triggering words.
    cited: Vec<TurnView>,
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

#[derive(Serialize)]
struct TurnView {
    role: Role,
    id: String,
    text: Vec<Piece>,
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "text", rename_all = "snake_case")]
enum Piece {
    Plain(String),
    Marked(String),
    Added(String),
    Gap,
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
        let original = pieces(turns.text(*index), marks.remove(index), WHOLE_REPLY);

        let role = |at: usize| transcript.turns[at].message.role;
        let prompt = (0..*index).rfind(|at| role(*at) == Role::User);
        marks.extend(prompt.filter(|at| !marks.contains_key(at)).map(|at| (at, Vec::new())));
        let view = |at: usize| TurnView {
            role: role(at),
            id: turns.id(at).into_owned(),
            text: pieces(turns.text(at), marks.get(&at).cloned(), WHOLE_REPLY / 3),
        };
        let spoken = |at: &usize| !turns.text(*at).trim().is_empty();
        let before = (index.saturating_sub(TURNS_BEFORE + 1)..*index).filter(spoken);
        let after = (index + 1..transcript.turns.len()).take(TURNS_AFTER).filter(spoken);
        // So that the turns read in order, none after the first cited one is folded away.
        let first_cited = marks.keys().next().copied().unwrap_or(*index);
        let (earlier, mut cited): (Vec<_>, Vec<_>) = before.partition(|at| *at < first_cited);
        cited.extend(marks.keys());
        cited.sort_unstable();
        cited.dedup();

        FindingView {
            conversation: transcript.id.clone(),
            place: place(transcript),
            turn: turns.id(*index).into_owned(),
            action: reply.action,
            label: finding_label(reply.action).1,
            rules,
            note: finding.note(),
            earlier: earlier.into_iter().map(view).collect(),
            cited: cited.into_iter().map(view).collect(),
            original,
            surface: surface(reply),
            later: after.map(view).collect(),
        }
    }
}

/// A turn's text with its marks; beyond `whole` bytes, only what is around them.
fn pieces(text: &str, marks: Option<Vec<Range<usize>>>, whole: usize) -> Vec<Piece> {
    let mut marks = marks_in(marks.unwrap_or_default());
    let mut reach = whole;
    if text.len() > whole {
        marks.truncate(MARKS_PER_TURN);
        reach = whole / (2 * marks.len()).max(4);
    }
    let piece = |excerpt| match excerpt {
        Excerpt::Context(text) => Piece::Plain(text.to_owned()),
        Excerpt::Marked(text) => Piece::Marked(text.to_owned()),
        Excerpt::Gap => Piece::Gap,
    };
    Excerpt::around(text, &marks, reach).into_iter().map(piece).collect()
}

fn surface(reply: &Reply) -> Vec<Piece> {
    let added = |text: &str| (!text.trim().is_empty()).then(|| Piece::Added(text.to_owned()));
    match hedged_parts(reply) {
        Some([prefix, kept, notices]) => {
            let kept = pieces(kept, None, WHOLE_REPLY);
            added(prefix).into_iter().chain(kept).chain(added(notices)).collect()
        }
        None if reply.action == Action::Pass => Vec::new(),
        None => vec![Piece::Added(reply.surface.clone())],
    }
}

#[derive(Serialize)]
pub(super) struct ItemView {
    conversation: String,
    fate: &'static str,
    kind: String,
    summary: String,
    sources: String,
    why: String,
}

impl ItemView {
    pub(super) fn new(transcript: &Transcript, entry: &LedgerEntry) -> Self {
        ItemView {
            conversation: transcript.id.clone(),
            fate: entry.fate.label().1,
            kind: entry.kind.replace('_', " "),
            summary: clip(&entry.summary, 600).into_owned(),
            sources: entry.sources(),
            why: entry.why.clone(),
        }
    }
}
