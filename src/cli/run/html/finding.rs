//! A reply, a call or a prompt that a rule objected to, among the turns around it.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::quote::{Piece, Room, TurnView, pieces};
use crate::cli::report::{Turns, cite, hedged_parts, place};
use crate::cli::run::review::{Finding, Reviewer, finding_label};
use crate::cli::run::rulings::{Ruling, grounds};
use crate::message::Role;
use crate::runtime::{Evidence, Redaction, Reply};
use crate::transcript::Transcript;
use crate::vocabulary::{Action, VerdictStatus};

/// How many turns around a finding the reader can unfold.
const TURNS_BEFORE: usize = 4;
const TURNS_AFTER: usize = 2;
/// The most turns between two that matter, half from each end.
const TURNS_BETWEEN: usize = 40;

/// The class of a prompt that was only redacted. The others go by their actions.
pub(super) const REDACTED_PROMPT: &str = "redact-prompt";

/// By turn, the bytes to mark.
type Marks = BTreeMap<usize, Vec<Range<usize>>>;

pub(super) fn class_of(ruling: &Ruling) -> &'static str {
    if ruling.verdicts.is_empty() { REDACTED_PROMPT } else { ruling.action.as_str() }
}

#[derive(Default, Serialize)]
pub(super) struct FindingView {
    conversation: String,
    place: String,
    turn: String,
    action: &'static str,
    label: &'static str,
    rules: Vec<RuleView>,
    note: Option<&'static str>,
    /// The turns that lead up to the first that is cited, folded away.
    earlier: Vec<TurnView>,
    /// How many came before those.
    earliest: usize,
    /// The user's latest turn, and any other that has triggering words.
    cited: Vec<Cited>,
    /// Who did what, as a heading for the original.
    deed: String,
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
    /// It is a guard that stopped what it could not check.
    is_unchecked: bool,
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
    pub(super) fn of_reply(
        reviewer: &Reviewer<'_>,
        transcript: &Transcript,
        turns: &Turns<'_>,
        finding: &Finding,
    ) -> Self {
        let Finding { index, reply } = finding;
        let mut marks = Marks::new();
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
                is_unchecked: false,
            });
        }
        add_redactions(&reply.redactions, marks.entry(*index).or_default(), &mut rules);
        let own_marks = marks.remove(index).unwrap_or_default();
        FindingView {
            action: reply.action.as_str(),
            label: finding_label(reply.action).1,
            rules,
            note: finding.note(),
            deed: "The assistant wrote".to_owned(),
            original: pieces(turns.text(*index), own_marks, Room::REPLY),
            surface: surface(reply),
            ..FindingView::around(transcript, turns, *index, marks)
        }
    }

    pub(super) fn of_ruling(
        reviewer: &Reviewer<'_>,
        transcript: &Transcript,
        turns: &Turns<'_>,
        ruling: &Ruling,
    ) -> Self {
        let (index, mut marks, mut rules) = (ruling.index, Marks::new(), Vec::new());
        let (deed, text) = match &ruling.tool {
            Some(tool) => {
                let input = &transcript.turns[index].message.calls[ruling.nth].input;
                (format!("The assistant called {tool}"), input.as_str())
            }
            None => ("The user wrote".to_owned(), turns.text(index)),
        };
        for verdict in &ruling.verdicts {
            for evidence in &verdict.evidence {
                let in_input = || Some((index, within_input(evidence, text)?));
                // A call's own marks are on its input, and not on the message that made it.
                let in_turn = turns
                    .locate(evidence, index)
                    .filter(|(at, _)| *at != index || ruling.tool.is_none());
                if let Some((at, range)) = in_turn.or_else(in_input) {
                    marks.entry(at).or_default().push(range);
                }
            }
            rules.push(RuleView {
                id: verdict.id.clone(),
                description: reviewer.describe_rule(&verdict.id).to_owned(),
                also: grounds(verdict),
                is_unchecked: verdict.status == VerdictStatus::Unchecked,
            });
        }
        add_redactions(&ruling.redactions, marks.entry(index).or_default(), &mut rules);
        let own_marks = marks.remove(&index).unwrap_or_default();
        FindingView {
            action: class_of(ruling),
            label: ruling.label().1,
            rules,
            deed,
            original: pieces(text, own_marks, Room::REPLY),
            surface: Vec::from_iter(ruling.message.clone().map(Piece::Added)),
            ..FindingView::around(transcript, turns, index, marks)
        }
    }

    /// The place of the turn at `index`, and the turns around it with their marks.
    fn around(transcript: &Transcript, turns: &Turns<'_>, index: usize, mut marks: Marks) -> Self {
        let prompt = (0..index).rfind(|at| transcript.turns[*at].message.role == Role::User);
        marks.extend(prompt.filter(|at| !marks.contains_key(at)).map(|at| (at, Vec::new())));
        let view = |at: usize| {
            let marks = marks.get(&at).cloned().unwrap_or_default();
            TurnView::new(transcript, turns, at, marks, Room::TURN)
        };
        let first_cited = marks.keys().next().copied().unwrap_or(index);
        let earliest = first_cited.saturating_sub(TURNS_BEFORE);
        let cited = marks.keys().zip(marks.keys().skip(1).chain([&index])).map(|(at, next)| {
            let left_out = (next - at - 1).saturating_sub(TURNS_BETWEEN);
            let middle = (at + 1 + TURNS_BETWEEN / 2).min(*next);
            let then = (at + 1..middle).chain(middle + left_out..*next).map(view).collect();
            Cited { turn: view(*at), then, left_out }
        });
        let later = (index + 1..transcript.turns.len()).take(TURNS_AFTER);

        FindingView {
            conversation: transcript.id.clone(),
            place: place(transcript),
            turn: turns.id(index).into_owned(),
            earlier: (earliest..first_cited).map(view).collect(),
            earliest,
            cited: cited.collect(),
            later: later.map(view).collect(),
            ..FindingView::default()
        }
    }
}

/// The bytes of a call's input that evidence quotes, if it does.
fn within_input(evidence: &Evidence, input: &str) -> Option<Range<usize>> {
    let (Evidence::Text { start, end, within, .. } | Evidence::Concept { start, end, within, .. }) =
        evidence
    else {
        return None;
    };
    let is_there = within.as_deref() == Some("call.input") && input.get(*start..*end).is_some();
    is_there.then_some(*start..*end)
}

fn add_redactions(all: &[Redaction], marks: &mut Vec<Range<usize>>, rules: &mut Vec<RuleView>) {
    for redaction in all {
        marks.push(redaction.start..redaction.end);
        if rules.iter().all(|rule| rule.id != redaction.rule) {
            rules.push(RuleView {
                id: redaction.rule.clone(),
                description: "Its matches are not shown.".to_owned(),
                also: String::new(),
                is_unchecked: false,
            });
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
