//! Runs `test` blocks through the interpreter, for the command line and the language server.
//!
//! It does no I/O. Every `expect` of a test is tried, and a failure says what happened instead.
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the commands use the rest")
)]

mod coverage;
mod expectation;
mod probes;
mod rulings;
mod runner;

pub(crate) use coverage::{Goal, goals};
pub(crate) use expectation::Expectation;
pub(crate) use probes::Probes;
pub(crate) use runner::Runner;

use crate::message::{Candidate, Message};
use crate::pack::{CompiledPack, Domain, Program};
use crate::runtime::{Outcome, Verdict};
use crate::syntax::Span;
use crate::vocabulary::{RuleSource, VerdictStatus};

/// A `test` block.
pub(crate) struct Test<'a> {
    pub(crate) name: &'a str,
    /// Where its name is in the file.
    pub(crate) span: Span,
    /// Where in the file the spans of its steps count from.
    pub(crate) offset: usize,
    pub(crate) steps: &'a [Step],
}

#[derive(Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) span: Span,
    pub(crate) kind: StepKind,
}

#[derive(Debug, PartialEq)]
pub(crate) enum StepKind {
    Message(Message),
    Tool { name: String, input: String, output: String },
    Candidate(Candidate),
    Expect(Expectation),
}

/// How one test went. Spans are in the file.
#[derive(Debug)]
pub(crate) struct TestResult {
    pub(crate) name: String,
    /// Where its name is.
    pub(crate) span: Span,
    /// Each message and call that could be judged, and what came of it.
    pub(crate) messages: Vec<(Span, Outcome)>,
    /// None if it passed.
    pub(crate) failures: Vec<Failure>,
    /// It was cut short at a concept, since the pack was linked without the model.
    pub(crate) needs_model: bool,
}

/// A step that went wrong.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) span: Span,
    /// What was expected, and what happened instead.
    pub(crate) message: String,
    /// A few words to show at the step.
    pub(crate) label: String,
    /// The step with the reply, call or prompt that it is about, and what to call that.
    pub(crate) about: Option<(Span, &'static str)>,
    /// The verdicts or items that explain it.
    pub(crate) notes: Vec<String>,
}

impl Failure {
    fn new(message: impl Into<String>, label: impl Into<String>) -> Failure {
        let (message, label) = (message.into(), label.into());
        Failure { span: Span::default(), message, label, about: None, notes: Vec::new() }
    }
}

impl Test<'_> {
    fn expectations(&self) -> impl Iterator<Item = &Expectation> {
        self.steps.iter().filter_map(|step| match &step.kind {
            StepKind::Expect(expectation) => Some(expectation),
            _ => None,
        })
    }

    pub(crate) fn is_about_memory(&self) -> bool {
        self.expectations().any(Expectation::is_about_memory)
    }

    /// The ID in each `expect` that has one.
    pub(crate) fn rules_named(&self) -> impl Iterator<Item = &str> {
        self.expectations().filter_map(|expectation| match expectation {
            Expectation::Action(_, rule) | Expectation::Ruling(_, rule) => rule.as_deref(),
            Expectation::Verdict(_, rule) => Some(rule),
            _ => None,
        })
    }
}

impl TestResult {
    pub(crate) fn was_skipped(&self) -> bool {
        self.needs_model && self.failures.is_empty()
    }

    /// The ID of each rule that one of the replies violates.
    pub(crate) fn rules_violated(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().flat_map(|(_, outcome)| violations(outcome))
    }
}

/// A guard that is unchecked may have its remedy too, so it counts.
fn violations(outcome: &Outcome) -> impl Iterator<Item = &str> {
    let bears = |it: &&Verdict| match it.source {
        RuleSource::Guard => it.status != VerdictStatus::Upheld,
        _ => it.status == VerdictStatus::Violated,
    };
    outcome.verdicts().filter(bears).map(|it| it.id.as_str())
}

/// A pack for a part of a program, which is run but never written.
pub(crate) fn unnamed(program: Program) -> CompiledPack {
    let (name, version, description) = Default::default();
    CompiledPack { name, version, description, domain: Domain::General, program }
}
