//! Feeds a test's steps to the interpreter.

use super::{Failure, Probes, Step, StepKind, Test, TestResult, violations};
use crate::message::{Fields, Message, ToolCall};
use crate::runtime::{Conversation, Item, Outcome, Pack, RunError};
use crate::syntax::Span;
use crate::vocabulary::ErrorKind;

/// Runs tests on one pack, reusing its buffers.
pub(crate) struct Runner {
    pack: Pack,
    conversation: Conversation,
    /// They wait until something looks at them, since a later `candidate` step adds to one.
    messages: Vec<Said>,
    outcomes: Vec<(Span, Outcome)>,
}

struct Said {
    span: Span,
    message: Message,
    /// It is one half of a `tool` step.
    is_call: bool,
}

/// A failure after which the rest of the test means nothing; none if it only lacks the model.
type Stop = Option<Box<Failure>>;

impl Runner {
    pub(crate) fn new(pack: &Pack) -> Runner {
        let conversation = pack.conversation();
        Runner { pack: pack.clone(), conversation, messages: Vec::new(), outcomes: Vec::new() }
    }

    pub(crate) fn run(&mut self, test: &Test<'_>, probes: &Probes) -> TestResult {
        let mut failures = Vec::new();
        let finished = self.steps(test, probes, &mut failures);
        let needs_model = matches!(finished, Err(None));
        failures.extend(finished.err().flatten().map(|stop| *stop));
        let messages = std::mem::take(&mut self.outcomes);
        TestResult { name: test.name.to_owned(), span: test.span, messages, failures, needs_model }
    }

    /// Whether all of the test's messages can be judged, and none violates a rule.
    pub(crate) fn violates_nothing(&mut self, test: &Test<'_>) -> bool {
        self.messages.clear();
        self.rewind();
        test.steps.iter().all(|step| self.say(step, step.span).is_ok())
            && self.messages.iter().all(|said| {
                let outcome = self.conversation.push(&said.message);
                outcome.is_ok_and(|outcome| violations(outcome).next().is_none())
            })
    }

    fn steps(
        &mut self,
        test: &Test<'_>,
        probes: &Probes,
        failures: &mut Vec<Failure>,
    ) -> Result<(), Stop> {
        self.messages.clear();
        self.rewind();
        for step in test.steps {
            let span = step.span.shifted(test.offset);
            let StepKind::Expect(expectation) = &step.kind else {
                self.say(step, span)?;
                continue;
            };
            self.catch_up()?;
            let items = if expectation.is_about_memory() { self.items(span)? } else { Vec::new() };
            let failure = expectation.failure(&self.pack, probes, &self.outcomes, &items);
            failures.extend(failure.map(|failure| Failure { span, ..failure }));
        }
        self.catch_up()
    }

    fn say(&mut self, step: &Step, span: Span) -> Result<(), Stop> {
        match &step.kind {
            StepKind::Message(message) => {
                self.messages.push(Said { span, message: message.clone(), is_call: false });
            }
            StepKind::Tool { name, input, output } => {
                let id = format!("call-{}", self.messages.len());
                let call =
                    Message::assistant("").with_call(ToolCall::new(name, input).with_id(&id));
                let both = [call, Message::tool(id, output)];
                self.messages.extend(both.map(|message| Said { span, message, is_call: true }));
            }
            StepKind::Candidate(candidate) => {
                let Some(latest) = self.messages.iter().rposition(|said| !said.is_call) else {
                    let failure =
                        Failure::new("a `candidate` needs a message before it", "no message yet");
                    return Err(Some(Box::new(Failure { span, ..failure })));
                };
                self.messages[latest].message.candidates.push(candidate.clone());
                if latest < self.conversation.turns() {
                    self.rewind();
                }
            }
            StepKind::Expect(_) => {}
        }
        Ok(())
    }

    fn rewind(&mut self) {
        self.conversation.restart(Fields::new());
        self.outcomes.clear();
    }

    fn catch_up(&mut self) -> Result<(), Stop> {
        for Said { span, message, is_call } in &self.messages[self.conversation.turns()..] {
            let outcome =
                self.conversation.push(message).map_err(|error| stopped(*span, &error))?;
            let is_judged = !is_call || !outcome.calls.is_empty();
            self.outcomes.extend(is_judged.then(|| (*span, outcome.clone())));
        }
        Ok(())
    }

    fn items(&mut self, span: Span) -> Result<Vec<Item>, Stop> {
        self.conversation.items().map_err(|error| stopped(span, &error))
    }
}

fn stopped(span: Span, error: &RunError) -> Stop {
    let failure = Failure { span, ..Failure::new(error.to_string(), "the test stopped here") };
    (error.kind() != ErrorKind::NoModel).then(|| Box::new(failure))
}
