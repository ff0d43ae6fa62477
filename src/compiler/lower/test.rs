//! The steps of a `test`.

use std::collections::HashMap;

use super::{Lowering, Meaning, Referent, Wanted, mismatch};
use crate::compiler::report::diagnostic::{Code, Diagnostic};
use crate::message::{Candidate, Message, Role, ToolCall};
use crate::syntax::ast::{self, Author, Literal, Name, Spanned, Str, TestStep};
use crate::testing::{Expectation, Step, StepKind};

impl Lowering<'_> {
    pub(super) fn test(&mut self, test: &ast::Test) -> Vec<Step> {
        let step = |step: &ast::Clause<TestStep>| {
            Some(Step { span: step.span, kind: self.step(&step.value)? })
        };
        test.steps.iter().filter_map(step).collect()
    }

    fn step(&mut self, step: &TestStep) -> Option<StepKind> {
        Some(match step {
            TestStep::Message { author, text, stub, signals } => {
                let role = match author {
                    Author::System => Role::System,
                    Author::User => Role::User,
                    Author::Assistant => Role::Assistant,
                };
                StepKind::Message(
                    self.supply(Message::new(role, &text.value).with_stub(*stub), signals),
                )
            }
            TestStep::Tool { name, input, output } => StepKind::Tool {
                name: name.value.clone(),
                input: text_of(input.as_ref()).unwrap_or_default(),
                output: output.value.clone(),
            },
            TestStep::Call { name, input, signals } => {
                let call = ToolCall::new(&name.value, text_of(input.as_ref()).unwrap_or_default());
                StepKind::Message(self.supply(Message::assistant("").with_call(call), signals))
            }
            TestStep::Candidate { kind, summary, confidence } => {
                let (kind, confidence) =
                    (self.candidate_kind(kind), self.confidence(confidence.as_ref()));
                StepKind::Candidate(
                    Candidate::new(kind?, &summary.value).with_confidence(confidence),
                )
            }
            TestStep::Expect(expectation) => StepKind::Expect(self.expectation(expectation)),
        })
    }

    fn supply(&mut self, mut message: Message, signals: &[(Name, Spanned<Literal>)]) -> Message {
        let mut seen = HashMap::new();
        for (Name { value: name, span }, literal) in signals {
            if let Some(first) = seen.insert(name, *span) {
                self.report(
                    Diagnostic::new(
                        Code::DuplicateId,
                        *span,
                        format!("`{name}` is supplied twice"),
                    )
                    .label("supplied again here")
                    .related(first, "first supplied here")
                    .help("remove one of them"),
                );
            }
            match self.resolve(name, *span, Wanted::Supplied) {
                Meaning::Signal(wanted) => {
                    let value = serde_json::json!(self.literal(literal, *wanted, None));
                    message = message.with_signal(name, value);
                }
                Meaning::Unknown | Meaning::Undeclared => {}
                other => self.report(
                    mismatch(*span, format!("expected a signal, found {}", other.described()))
                        .label("not a signal")
                        .help("`with` supplies only what is declared with `signal`"),
                ),
            }
        }
        message
    }

    fn expectation(&mut self, expectation: &ast::Expectation) -> Expectation {
        match expectation {
            ast::Expectation::Action { action, rule } => {
                Expectation::Action(*action, rule.as_ref().map(|rule| self.rule_id(rule)))
            }
            ast::Expectation::Ruling { action, guard } => {
                Expectation::Ruling(*action, guard.as_ref().map(|guard| self.rule_id(guard)))
            }
            ast::Expectation::Surface(text) => Expectation::Surface(text.value.clone()),
            ast::Expectation::SurfaceHas(entries) => {
                Expectation::SurfaceHas(self.inline_entries(&entries.value, entries.span))
            }
            ast::Expectation::Verdict { status, rule } => {
                Expectation::Verdict(*status, self.rule_id(rule))
            }
            ast::Expectation::Item { negated, kind, text } => Expectation::Item {
                negated: *negated,
                kind: Some(*kind),
                text: text_of(text.as_ref()),
            },
            ast::Expectation::Promotion { negated, text } => {
                Expectation::Item { negated: *negated, kind: None, text: text_of(text.as_ref()) }
            }
        }
    }

    fn rule_id(&mut self, rule: &Name) -> String {
        self.record(rule.span, Referent::Name(Wanted::Rule));
        rule.value.clone()
    }
}

fn text_of(string: Option<&Str>) -> Option<String> {
    string.map(|string| string.value.clone())
}
