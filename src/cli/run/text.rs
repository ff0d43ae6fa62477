//! `--format text`: each finding and memory item under its conversation, then a tally.
//!
//! Every finding and every promoted item is shown. Only the items that were held back are rationed,
//! because in a large run they would bury the rest.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::Style;

use super::review::{Fate, Finding, LedgerEntry, Reviewer, finding_label};
use super::rulings::{self, Ruling};
use crate::cli::Stop;
use crate::cli::pipeline::{self, Input, Job, Totals};
use crate::cli::report::{
    BAD, BOLD, DOUBTFUL, Excerpt, FAINT, Output, Page, Turns, action_label, brief_surface, cite,
    clip, counted, grouped, marks_in, place, plain, ruling_label,
};
use crate::engine::{Judge, Setup, Tally};
use crate::runtime::{Evidence, Redaction, Verdict};
use crate::transcript::Transcript;
use crate::vocabulary::{Action, DeltaOutcome, GuardAction, VerdictStatus};

/// After this many items that were held back, later conversations' are only counted.
const HELD_BACK_LISTED: usize = 25;
/// How much text is shown on each side of the words that triggered a rule.
const REACH: usize = 70;
const MARKS_PER_TURN: usize = 4;

pub(super) fn write(
    input: &Input,
    setup: &Setup,
    findings_only: bool,
    list_all: bool,
    output: &mut Output,
) -> Result<Totals, Stop> {
    let job = Text { reviewer: Reviewer::new(setup, findings_only), blank: output.page() };
    let (mut listed, mut unlisted) = (0, 0);
    let totals = pipeline::drive(input, [setup], &job, |sections| {
        let mut page = job.blank.clone();
        for mut section in sections {
            if list_all || listed < HELD_BACK_LISTED {
                listed += section.held_back_count;
                section.body.append(&section.held_back);
            } else {
                unlisted += section.held_back_count as u64;
            }
            if !section.body.is_empty() {
                page.append(&section.heading);
                page.append(&section.body);
            }
        }
        output.write_page(&page)
    })?;
    if !totals.read_nothing() {
        let mut page = job.blank;
        close(&mut page, setup, &totals, unlisted);
        output.write_page(&page)?;
    }
    Ok(totals)
}

struct Text<'a> {
    reviewer: Reviewer<'a>,
    blank: Page,
}

/// One conversation's part of the report.
struct Section {
    heading: Page,
    body: Page,
    held_back: Page,
    held_back_count: usize,
}

impl Job for Text<'_> {
    type Part = Vec<Section>;
    const PIECEMEAL: bool = true;

    fn render(&self, [judge]: &mut [Judge; 1], mut transcript: Transcript, part: &mut Self::Part) {
        let review = self.reviewer.review(judge, &mut transcript);
        if review.findings.is_empty() && review.rulings.is_empty() && review.ledger.is_empty() {
            return;
        }
        let [mut heading, mut body, mut held_back] = [(); 3].map(|()| self.blank.clone());
        heading.line(&[(BOLD, &transcript.id), (FAINT, &format!(" ({})", place(&transcript)))]);
        let turns = Turns::new(&transcript, review.earlier_turns);
        let mut rulings = review.rulings.iter().peekable();
        for finding in &review.findings {
            while let Some(ruling) = rulings.next_if(|ruling| ruling.index < finding.index) {
                self.ruling(&mut body, &turns, ruling);
            }
            self.finding(&mut body, &transcript, &turns, finding);
        }
        rulings.for_each(|ruling| self.ruling(&mut body, &turns, ruling));
        let (promoted, others): (Vec<_>, Vec<_>) =
            review.ledger.iter().partition(|entry| entry.fate == Fate::Promoted);
        ledger(&mut body, &promoted);
        ledger(&mut held_back, &others);
        part.push(Section { heading, body, held_back, held_back_count: others.len() });
    }
}

impl Text<'_> {
    fn ruling(&self, page: &mut Page, turns: &Turns, ruling: &Ruling) {
        let turn = turns.id(ruling.index);
        let first = ruling
            .tool
            .as_ref()
            .map_or_else(|| turn.to_string(), |tool| format!("{tool} in {turn}"));
        if ruling.verdicts.is_empty() {
            redacted(page, &turn, &ruling.redactions);
        }
        for (nth, verdict) in ruling.verdicts.iter().enumerate() {
            let description = self.reviewer.describe_rule(&verdict.id);
            let (label, subject) =
                if nth == 0 { (ruling.label(), &*first) } else { ((FAINT, "and"), "it") };
            let colon = if description.is_empty() { "" } else { ": " };
            let subject = format!("{subject} {} ", rulings::verb(verdict));
            page.entry(
                label,
                &[plain(&subject), (BOLD, &verdict.id), plain(colon), plain(description)],
            );
            let grounds = rulings::grounds(verdict);
            if !grounds.is_empty() {
                page.detail("on", &grounds);
            }
        }
        page.detail(if ruling.tool.is_some() { "input" } else { "prompt" }, &ruling.text);
        if let Some(message) = &ruling.message {
            page.detail("message", message);
        }
        page.blank_line();
    }

    fn finding(&self, page: &mut Page, transcript: &Transcript, turns: &Turns, finding: &Finding) {
        let Finding { index, reply } = finding;
        let label = finding_label(reply.action);
        let turn = turns.id(*index);
        if reply.verdicts.is_empty() && !reply.redactions.is_empty() {
            redacted(page, &turn, &reply.redactions);
        } else if reply.verdicts.is_empty() {
            page.entry(label, &[plain(&turn), plain(" is a stub")]);
        }
        for (nth, verdict) in reply.verdicts.iter().enumerate() {
            let description = self.reviewer.describe_rule(&verdict.id);
            let (label, subject) = if nth == 0 { (label, &*turn) } else { ((FAINT, "and"), "it") };
            let colon = if description.is_empty() { "" } else { ": " };
            let (subject, rule) = (format!("{subject} violates "), (BOLD, &*verdict.id));
            page.entry(label, &[plain(&subject), rule, plain(colon), plain(description)]);
            evidence(page, transcript, turns, *index, verdict);
        }
        if reply.action != Action::Pass {
            page.detail("surface", &brief_surface(reply));
        }
        if let Some(note) = finding.note() {
            page.detail("note", note);
        }
        page.blank_line();
    }
}

fn redacted(page: &mut Page, turn: &str, redactions: &[Redaction]) {
    let rules = BTreeSet::from_iter(redactions.iter().map(|it| it.rule.as_str()));
    let rules = Vec::from_iter(rules).join(", ");
    page.entry(
        action_label(Action::Redact),
        &[plain(turn), plain(" has matches of "), (BOLD, &rules)],
    );
}

/// The words and signals behind a verdict, and the reply's start if none of them are its own.
fn evidence(
    page: &mut Page,
    transcript: &Transcript,
    turns: &Turns,
    index: usize,
    verdict: &Verdict,
) {
    let mut quoted = BTreeMap::from([(index, Vec::new())]);
    let (mut signals, mut elsewhere) = (Vec::new(), Vec::new());
    for piece in &verdict.evidence {
        match (turns.locate(piece, index), piece) {
            (Some((at, range)), _) => quoted.entry(at).or_default().push(range),
            (None, Evidence::Signal { .. }) => signals.push(piece),
            (None, Evidence::Text { .. } | Evidence::Concept { .. }) => elsewhere.push(piece),
        }
    }
    for (at, ranges) in quoted {
        let mut marks = marks_in(ranges);
        marks.truncate(MARKS_PER_TURN);
        let speaker =
            if at == index { "reply" } else { transcript.turns[at].message.role.as_str() };
        let excerpt = Excerpt::around(turns.text(at), &marks, REACH);
        page.entry((FAINT, speaker), &Excerpt::spans(&excerpt));
    }
    let scores = verdict.evidence.iter().filter_map(|piece| match piece {
        Evidence::Concept { concept, score, .. } => Some(format!("{concept} {score:.2}")),
        _ => None,
    });
    let scores = Vec::from_iter(scores.take(MARKS_PER_TURN));
    if !scores.is_empty() {
        page.detail("score", &scores.join(", "));
    }
    for (label, evidence) in [("earlier", elsewhere), ("signal", signals)] {
        if !evidence.is_empty() {
            page.detail(label, &cite(evidence));
        }
    }
}

fn ledger(page: &mut Page, entries: &[&LedgerEntry]) {
    for entry in entries {
        let label = entry.fate.label();
        let source = format!(" from {}: ", entry.sources());
        let summary = clip(&entry.summary, 4 * REACH);
        page.entry(label, &[(BOLD, entry.kind), plain(&source), plain(&summary)]);
        page.entry((FAINT, "why"), &[(FAINT, &entry.why)]);
    }
    if !entries.is_empty() {
        page.blank_line();
    }
}

fn close(page: &mut Page, setup: &Setup, totals: &Totals, unlisted: u64) {
    let [tally] = &totals.tallies;
    let scope = format!(
        " on {}, {}",
        counted(tally.conversations, "conversation"),
        counted(tally.turns, "turn")
    );
    page.line(&[(BOLD, setup.pack.name()), plain(&scope)]);

    let taken = Action::ALL
        .iter()
        .filter(|action| **action <= Action::Refuse || tally.actions[**action] > 0);
    let actions = taken
        .map(|action| format!("{} {}", grouped(tally.actions[*action]), action_label(*action).1));
    page.entry((BOLD, "replies"), &[plain(&Vec::from_iter(actions).join(", "))]);
    for (label, counts) in [("prompts", tally.prompts), ("calls", tally.calls)] {
        let count = |action: &GuardAction| {
            format!("{} {}", grouped(counts[*action]), ruling_label(*action).1)
        };
        if counts.total() > 0 {
            page.entry(
                (BOLD, label),
                &[plain(&Vec::from_iter(GuardAction::ALL.iter().map(count)).join(", "))],
            );
        }
    }
    let dropped = tally.deltas[DeltaOutcome::Dropped];
    if tally.deltas.total() > 0 || !setup.pack.compiled().program.extracts.is_empty() {
        let [promoted, held_back, dropped] =
            [tally.promoted, tally.items - tally.promoted, dropped].map(grouped);
        let mut memory = format!("{promoted} promoted, {held_back} held back, {dropped} dropped");
        if unlisted > 0 {
            memory += &format!(" (--all lists the {} not shown)", grouped(unlisted));
        }
        page.entry((BOLD, "memory"), &[plain(&memory)]);
    }
    if totals.errors > 0 {
        let errors = format!("{} could not be read or judged", counted(totals.errors, "input"));
        page.entry((BAD, "errors"), &[plain(&errors)]);
    }
    verdict_table(page, setup, tally);
}

fn verdict_table(page: &mut Page, setup: &Setup, tally: &Tally) {
    use VerdictStatus::{Unchecked, Upheld, Violated};
    let rules = setup.rules().into_iter().map(|rule| &rule.id).zip(tally.verdicts.iter().copied());
    let guards = setup.guards().into_iter().map(|it| (&it.id, tally.verdicts_of_guard(&it.id)));
    let all = Vec::from_iter(rules.chain(guards));
    if all.iter().all(|(_, counts)| counts.total() == 0) {
        return;
    }
    let rows = all.into_iter().map(|(id, counts)| {
        let cell = |status, style| {
            (if counts[status] == 0 { FAINT } else { style }, grouped(counts[status]))
        };
        let name = (Style::new(), id.clone());
        vec![name, cell(Violated, BAD), cell(Unchecked, DOUBTFUL), cell(Upheld, Style::new())]
    });
    page.blank_line();
    page.table(&["rule", "violated", "unchecked", "upheld"], &Vec::from_iter(rows));
}
