//! Compares one conversation's outcomes with its labels, and explains each difference.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;

use super::score::Scores;
use crate::cli::report::{Turns, cite, clip};
use crate::engine::Judge;
use crate::message::Message;
use crate::runtime::{Delta, Item, Outcome, Verdict};
use crate::transcript::Transcript;
use crate::vocabulary::{CandidateKind, DeltaOutcome, ItemKind, ItemStatus, VerdictStatus, words};

words! {
    /// How an outcome differs from its label.
    pub(super) enum Problem {
        Canonized = "canonized",
        Missed = "missed",
        Unexpected = "unexpected",
        NotRetained = "not_retained",
    }
}

#[derive(Debug, Serialize)]
pub(super) struct Miss {
    pub(super) problem: Problem,
    pub(super) conversation: String,
    pub(super) file: Arc<str>,
    pub(super) line: u64,
    pub(super) turn: String,
    /// The kind or the rule that the miss is about.
    pub(super) label: String,
    pub(super) text: String,
    /// Which rule or gate decided, and on what words.
    pub(super) why: Vec<String>,
}

/// Scores a whole conversation.
pub(super) fn mark(judge: &mut Judge, transcript: &mut Transcript) -> (Scores, Vec<Miss>) {
    judge.begin(transcript);
    let mut sheet = Sheet {
        transcript,
        turns: Turns::new(transcript, 0),
        deltas: HashMap::new(),
        scores: Scores { conversations: 1, ..Scores::default() },
        misses: Vec::new(),
    };
    let unjudged = Outcome::default();
    for (index, turn) in transcript.turns.iter().enumerate() {
        let outcome = judge.push(transcript, index).outcome.unwrap_or(&unjudged);
        if turn.labels.unsettled || turn.labels.expect.is_some() {
            sheet.deltas.insert(index, outcome.deltas.clone());
        }
        if let Some(expected) = &turn.labels.expect {
            sheet.mark_kinds(index, expected, &outcome.deltas);
        }
        if let Some(expected) = &turn.labels.expect_violated {
            sheet.mark_rules(index, expected, outcome);
        }
    }
    sheet.mark_memory(&judge.end(transcript).map(|ended| ended.items).unwrap_or_default());
    (sheet.scores, sheet.misses)
}

struct Sheet<'a> {
    transcript: &'a Transcript,
    turns: Turns<'a>,
    /// Those of each labelled turn.
    deltas: HashMap<usize, Vec<Delta>>,
    scores: Scores,
    misses: Vec<Miss>,
}

impl Sheet<'_> {
    fn mark_kinds(&mut self, index: usize, expected: &[CandidateKind], deltas: &[Delta]) {
        self.scores.kinds.messages += 1;
        for kind in CandidateKind::ALL {
            let made = Vec::from_iter(deltas.iter().filter(|delta| yields(delta, *kind)));
            let (problem, why) = match (expected.contains(kind), made.is_empty()) {
                (false, true) => continue,
                (true, false) => (None, Vec::new()),
                (false, false) => (Some(Problem::Unexpected), explain_deltas(made.iter().copied())),
                (true, true) => (Some(Problem::Missed), explain_deltas(deltas)),
            };
            self.scores.kinds.observe(kind.as_str(), expected.contains(kind), !made.is_empty());
            if let Some(problem) = problem {
                self.miss(problem, index, kind.as_str(), why);
            }
        }
    }

    fn mark_rules(&mut self, index: usize, expected: &[String], outcome: &Outcome) {
        self.scores.rules.messages += 1;
        let all = || outcome.verdicts();
        let violated = all().filter(|verdict| verdict.status == VerdictStatus::Violated);
        // A guard that stops what it can't check has fired as surely as one that is violated.
        let stopping = outcome.calls.iter().flat_map(|call| &call.guards);
        let stopping = stopping.chain(outcome.prompt.iter().flat_map(|prompt| &prompt.guards));
        let violated = BTreeSet::from_iter(violated.map(|verdict| &verdict.id).chain(stopping));
        let expected = BTreeSet::from_iter(expected);
        for id in expected.union(&violated) {
            let (wanted, found) = (expected.contains(id), violated.contains(id));
            self.scores.rules.observe(id, wanted, found);
            if wanted != found {
                let why = match all()
                    .filter(|verdict| verdict.id == **id)
                    .min_by_key(|it| it.status != VerdictStatus::Violated)
                {
                    Some(verdict) => explain_verdict(verdict),
                    None if outcome.reply.is_some() => "the pack has no such rule".to_owned(),
                    None if all().next().is_some() => "no such guard is on this message".to_owned(),
                    None => "this message got no verdicts".to_owned(),
                };
                let problem = if wanted { Problem::Missed } else { Problem::Unexpected };
                self.miss(problem, index, id, vec![why]);
            }
        }
    }

    /// Scores memory as it stands at the end.
    fn mark_memory(&mut self, items: &[Item]) {
        let mut citing = HashMap::<&str, Vec<&Item>>::new();
        for item in items {
            item.source_turns.iter().for_each(|turn| citing.entry(turn).or_default().push(item));
        }
        let mut canonized = None;
        for (index, turn) in self.transcript.turns.iter().enumerate() {
            let Some(deltas) = self.deltas.remove(&index) else { continue };
            let cited_by = citing.get(&*self.turns.id(index)).map_or(&[][..], Vec::as_slice);
            if turn.labels.unsettled {
                *canonized.get_or_insert(false) |= self.mark_unsettled(index, cited_by, &deltas);
            }
            let expected = BTreeSet::from_iter(turn.labels.expect.iter().flatten());
            for kind in expected {
                self.mark_retention(index, *kind, cited_by, &deltas);
            }
        }
        if let Some(canonized) = canonized {
            self.scores.canonization.observe(canonized);
        }
    }

    /// Whether an unsettled turn was canonized.
    fn mark_unsettled(&mut self, index: usize, cited_by: &[&Item], deltas: &[Delta]) -> bool {
        let settled = Vec::from_iter(cited_by.iter().filter(|item| is_settled(item)));
        for item in &settled {
            let makers = deltas.iter().filter(|delta| delta.item.as_ref() == Some(&item.id));
            let mut why = Vec::from_iter(makers.map(explain_delta));
            if why.is_empty() {
                why.push(format!("a later turn settled it: \"{}\"", clip(&item.summary, QUOTED)));
            }
            self.miss(Problem::Canonized, index, item.kind.as_str(), why);
        }
        !settled.is_empty()
    }

    fn mark_retention(
        &mut self,
        index: usize,
        kind: CandidateKind,
        cited_by: &[&Item],
        deltas: &[Delta],
    ) {
        let Some(item_kind) = settles(kind) else { return };
        let of_kind = || cited_by.iter().filter(|item| item.kind == item_kind);
        let retained = of_kind().any(|item| item.status == ItemStatus::Active);
        self.scores.retention.observe(retained);
        // Where the kind was never found, that is the miss.
        if !retained && deltas.iter().any(|delta| yields(delta, kind)) {
            let why = of_kind().map(|item| format!("it ended {}: {}", item.status, item.reason));
            self.miss(Problem::NotRetained, index, kind.as_str(), why.collect());
        }
    }

    fn miss(&mut self, problem: Problem, index: usize, label: &str, why: Vec<String>) {
        self.misses.push(Miss {
            problem,
            conversation: self.transcript.id.clone(),
            file: self.transcript.file.clone(),
            line: self.transcript.line,
            turn: self.turns.id(index).into_owned(),
            label: label.to_owned(),
            text: with_calls(&self.transcript.turns[index].message),
            why,
        });
    }
}

/// A message's text, and a line for each of its calls.
fn with_calls(message: &Message) -> String {
    let calls = message.calls.iter().map(|call| format!("{} {}", call.name, call.input));
    let text = Some(message.content.clone()).filter(|text| !text.is_empty());
    Vec::from_iter(text.into_iter().chain(calls)).join("\n")
}

fn yields(delta: &Delta, kind: CandidateKind) -> bool {
    delta.kind == kind && delta.outcome != DeltaOutcome::Dropped
}

fn is_settled(item: &Item) -> bool {
    item.status == ItemStatus::Active && !matches!(item.kind, ItemKind::Task | ItemKind::Hypothesis)
}

/// The kind of lasting item that a candidate of this kind makes.
fn settles(kind: CandidateKind) -> Option<ItemKind> {
    use CandidateKind as Kind;
    match kind {
        Kind::GoalSet => Some(ItemKind::Goal),
        Kind::DecisionMade | Kind::DecisionRevised => Some(ItemKind::Decision),
        Kind::ConstraintAdded | Kind::ConstraintRevised => Some(ItemKind::Constraint),
        Kind::FactLearned => Some(ItemKind::Fact),
        _ => None,
    }
}

/// How much of a summary an explanation quotes.
const QUOTED: usize = 100;

fn explain_deltas<'a>(deltas: impl IntoIterator<Item = &'a Delta>) -> Vec<String> {
    let why = Vec::from_iter(deltas.into_iter().map(explain_delta));
    if why.is_empty() { vec!["no `extract` matched".to_owned()] } else { why }
}

fn explain_delta(delta: &Delta) -> String {
    let maker = match &delta.extract {
        Some(extract) => format!("`{extract}`"),
        None => format!("the {}", delta.origin),
    };
    let gate = delta.rule.as_ref().filter(|_| delta.rule != delta.extract);
    let fate = match (delta.outcome, gate, &delta.reason) {
        (DeltaOutcome::Accepted, ..) => "accepted".to_owned(),
        (outcome, Some(gate), _) => format!("{outcome} by `{gate}`"),
        (outcome, None, Some(reason)) => format!("{outcome} ({reason})"),
        (outcome, None, None) => outcome.to_string(),
    };
    let summary = clip(&delta.summary, QUOTED);
    let why = format!("{maker} proposed {} \"{summary}\", {fate}", delta.proposed);
    with_evidence(why, &cite(&delta.evidence))
}

fn explain_verdict(verdict: &Verdict) -> String {
    let why = match verdict.status {
        VerdictStatus::Violated => "violated".to_owned(),
        VerdictStatus::Upheld if verdict.applied => "upheld: its `require` held".to_owned(),
        VerdictStatus::Upheld => "upheld: its `when` did not hold".to_owned(),
        VerdictStatus::Unchecked if verdict.missing.is_empty() => "unchecked".to_owned(),
        VerdictStatus::Unchecked => {
            format!("unchecked, for want of {}", verdict.missing.join(", "))
        }
    };
    with_evidence(why, &cite(&verdict.evidence))
}

fn with_evidence(why: String, cited: &str) -> String {
    if cited.is_empty() { why } else { format!("{why}, on {cited}") }
}
