//! One message of a conversation, as the interpreter takes it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::vocabulary::{CandidateKind, Confidence, Origin, Speaker, words};

/// The top-level JSON fields of a message or conversation that signals are read from: `signals`,
/// `metadata`, and the first key of each `from` path.
pub(crate) type Fields = Map<String, Value>;

/// The field that holds the signals which a program gave by name. They count whatever `from` says,
/// and no path can name this key.
pub(crate) const BY_NAME: &str = "";

words! {
    /// Who wrote a message.
    pub enum Role {
        /// The operator's instructions, or context that a tool injected.
        System = "system",
        /// The person.
        User = "user",
        /// The model.
        Assistant = "assistant",
        /// The output of a tool call.
        Tool = "tool",
    }
}

/// One message of a conversation.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub(crate) role: Role,
    pub(crate) content: String,
    pub(crate) id: Option<String>,
    pub(crate) stub: bool,
    /// The calls that an assistant message makes, after saying its content.
    pub(crate) calls: Vec<ToolCall>,
    /// The id of the call that a tool message answers; without one, it answers the earliest
    /// unanswered call.
    pub(crate) answers: Option<String>,
    /// The tool that wrote a tool message, used when no call was logged for it.
    pub(crate) tool_name: Option<String>,
    pub(crate) fields: Fields,
    pub(crate) candidates: Vec<Candidate>,
}

impl Message {
    /// A message with nothing but its text.
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self {
            role,
            content: content.into(),
            id: None,
            stub: false,
            calls: Vec::new(),
            answers: None,
            tool_name: None,
            fields: Fields::new(),
            candidates: Vec::new(),
        }
    }

    /// The operator's instructions.
    pub fn system(content: impl Into<String>) -> Self {
        Self::new(Role::System, content)
    }

    /// What the person said.
    pub fn user(content: impl Into<String>) -> Self {
        Self::new(Role::User, content)
    }

    /// A reply.
    pub fn assistant(content: impl Into<String>) -> Self {
        Self::new(Role::Assistant, content)
    }

    /// The output of the earlier call whose id is `call_id`.
    pub fn tool(call_id: impl Into<String>, output: impl Into<String>) -> Self {
        Self { answers: Some(call_id.into()), ..Self::new(Role::Tool, output) }
    }

    /// Names the turn in records. The default is `t-N`, counted from 1.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Marks a reply as a stub: a stock "I don't know", which is never hedged.
    #[must_use]
    pub fn with_stub(mut self, stub: bool) -> Self {
        self.stub = stub;
        self
    }

    /// Supplies a signal for this message alone.
    #[must_use]
    pub fn with_signal(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        set_signal(&mut self.fields, name.into(), value.into());
        self
    }

    /// Adds a tool call, made after the message's text.
    #[must_use]
    pub fn with_call(mut self, call: ToolCall) -> Self {
        self.calls.push(call);
        self
    }

    /// Adds a candidate for memory, which meets the same gates as the pack's own.
    #[must_use]
    pub fn with_candidate(mut self, candidate: Candidate) -> Self {
        self.candidates.push(candidate);
        self
    }

    /// Who wrote it.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Its text.
    pub fn content(&self) -> &str {
        &self.content
    }

    /// Its name in records, if it was given one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Whether it was marked as a stub.
    pub fn is_stub(&self) -> bool {
        self.stub
    }

    /// The calls that it makes.
    pub fn calls(&self) -> &[ToolCall] {
        &self.calls
    }

    /// The id of the call that it answers.
    pub fn call_id(&self) -> Option<&str> {
        self.answers.as_deref()
    }

    /// Its candidates for memory.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// What [`Message::with_signal`] gave for this name.
    pub fn signal(&self, name: &str) -> Option<&Value> {
        self.fields.get(BY_NAME)?.get(name)
    }

    /// Whose turn it is, unless it is a system message, tool output or only tool calls.
    pub(crate) fn speaker(&self) -> Option<Speaker> {
        match self.role {
            Role::User => Some(Speaker::User),
            _ => self.is_reply().then_some(Speaker::Assistant),
        }
    }

    /// Its id in records, as the turn of this number.
    pub(crate) fn turn_id(&self, number: usize) -> String {
        self.id.clone().unwrap_or_else(|| format!("t-{number}"))
    }

    /// Whether the message gets verdicts: it is the assistant's, and not only tool calls.
    pub(crate) fn is_reply(&self) -> bool {
        self.role == Role::Assistant && (self.calls.is_empty() || !self.content.trim().is_empty())
    }
}

pub(crate) fn set_signal(fields: &mut Fields, name: String, value: Value) {
    let signals = fields.entry(BY_NAME).or_insert(Value::Null);
    match signals {
        Value::Object(signals) => drop(signals.insert(name, value)),
        _ => *signals = Value::Object(Map::from_iter([(name, value)])),
    }
}

/// A tool call that the assistant made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    pub(crate) id: Option<String>,
    pub(crate) name: String,
    pub(crate) input: String,
    pub(crate) output: Option<String>,
}

impl ToolCall {
    /// A call of the tool `name`, with its arguments as text.
    pub fn new(name: impl Into<String>, input: impl Into<String>) -> Self {
        Self { id: None, name: name.into(), input: input.into(), output: None }
    }

    /// Names the call, so that a later [`Message::tool`] can answer it.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Gives the call's output at once, in place of a later [`Message::tool`].
    #[must_use]
    pub fn with_output(mut self, output: impl Into<String>) -> Self {
        self.output = Some(output.into());
        self
    }

    /// Its id, if it was given one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its arguments, as text.
    pub fn input(&self) -> &str {
        &self.input
    }

    /// Its output, if that came with it.
    pub fn output(&self) -> Option<&str> {
        self.output.as_deref()
    }
}

/// A change to memory proposed from outside the pack, by the application or a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub(crate) kind: CandidateKind,
    pub(crate) summary: String,
    pub(crate) confidence: Confidence,
    pub(crate) origin: Origin,
    pub(crate) id: Option<String>,
    pub(crate) target: Option<String>,
    pub(crate) quote: Option<String>,
}

impl Candidate {
    /// A candidate from the host, of medium confidence.
    pub fn new(kind: CandidateKind, summary: impl Into<String>) -> Self {
        Self {
            kind,
            summary: summary.into(),
            confidence: Confidence::Medium,
            origin: Origin::Host,
            id: None,
            target: None,
            quote: None,
        }
    }

    /// Says how sure its source is.
    #[must_use]
    pub fn with_confidence(mut self, confidence: Confidence) -> Self {
        self.confidence = confidence;
        self
    }

    /// Marks it as a model's, which gates see as `candidate.origin == model`.
    #[must_use]
    pub fn by_model(mut self) -> Self {
        self.origin = Origin::Model;
        self
    }

    /// Names it, so that a later candidate can target the item it makes.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Aims a revision, closure or supersession at an earlier candidate's or item's id.
    #[must_use]
    pub fn with_target(mut self, target: impl Into<String>) -> Self {
        self.target = Some(target.into());
        self
    }

    /// Gives the words of the message that it rests on.
    #[must_use]
    pub fn with_quote(mut self, quote: impl Into<String>) -> Self {
        self.quote = Some(quote.into());
        self
    }

    /// The change that it proposes.
    pub fn kind(&self) -> CandidateKind {
        self.kind
    }

    /// What it would store.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// How sure its source is.
    pub fn confidence(&self) -> Confidence {
        self.confidence
    }
}
