//! OpenTelemetry GenAI spans and events, as OTLP JSON or as an SDK or a trace store prints them.
//!
//! A conversation is the spans with one `gen_ai.conversation.id`, or else of one trace.

mod attributes;
mod merge;
mod traces;

use serde_json::Value;

pub(in crate::transcript) use merge::merge;

use super::definition::Definition;
use crate::message::{Message, Role};
use crate::transcript::annotations::one_or_many;
use crate::transcript::content::{self, Content};
use crate::transcript::json::{self, Lookup};
use crate::transcript::reading::Reading;
use crate::transcript::{ReadOptions, Turn, message, record};

pub(super) const FORMAT: Definition = Definition {
    log: Some(|_| Box::<traces::Traces>::default()),
    ..Definition::expecting(
        "spans that recorded their messages, in `gen_ai.input.messages` or `gen_ai.prompt.N`",
    )
};

/// How the attributes start that hold a tool's or a retriever's side of what the model's spans
/// record, or describe the program.
const ASIDES: &[&str] = &[
    "gen_ai.tool.",
    "gen_ai.agent.",
    "gen_ai.request.",
    "gen_ai.retrieval.",
    "llm.request.",
    "llm.tools.",
    "llm.invocation_parameters",
    "llm.prompt_template.",
    "tool.",
    "retrieval.",
    "embedding.",
    "reranker.",
    "ai.prompt.tool",
    "ai.toolCall.",
    "ai.schema",
    "ai.settings.",
    "ai.request.",
    "ai.telemetry.",
    "ai.response.reasoning",
    "ai.response.providerMetadata",
    "gcp.vertex.agent.tool_",
    "exception.",
    "error.",
    "http.",
    "db.",
    "code.",
    "logfire.",
    "user_agent.",
];

/// The keys that lead from the top of an export down to its spans and log records.
const CONTAINERS: &[&str] = &[
    "resource_spans",
    "batches",
    "scope_spans",
    "instrumentation_library_spans",
    "spans",
    "resource_logs",
    "scope_logs",
    "log_records",
    "trace",
];

/// What one span sent to a model or a tool, and what came back.
#[derive(Default)]
pub(in crate::transcript) struct Span {
    trace: Option<String>,
    start: Time,
    end: Time,
    input: Vec<Turn>,
    output: Vec<Turn>,
    /// For a log record, the span that it tells one message of.
    event_of: Option<String>,
}

/// Sorts rightly whether it was written as a count since 1970 or in ISO 8601.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Time(u64, String);

impl Time {
    fn of(value: &Value) -> Time {
        let text = json::text(value);
        text.parse().map_or_else(|_| Time(0, text.to_string()), |count| Time(count, String::new()))
    }
}

impl Span {
    /// With the times that `source` gives.
    pub(super) fn new(
        source: &Value,
        trace: Option<String>,
        input: Vec<Turn>,
        output: Vec<Turn>,
    ) -> Span {
        let starts = ["start_time_unix_nano", "start_time", "time_unix_nano", "timestamp"];
        let start = Time::of(source.any(&starts));
        let end = match source.any(&["end_time_unix_nano", "end_time"]) {
            Value::Null => {
                Time(start.0.saturating_add(Time::of(source.at("duration")).0), start.1.clone())
            }
            end => Time::of(end),
        };
        Span { trace, end: end.max(start.clone()), start, input, output, event_of: None }
    }

    /// The whole conversation, as it stood when `source` ended.
    pub(super) fn history_at_end(source: &Value, trace: Option<String>, turns: Vec<Turn>) -> Span {
        let span = Span::new(source, trace, turns, Vec::new());
        Span { start: span.end.clone(), ..span }
    }

    pub(super) fn checked(self, options: &ReadOptions) -> Result<Span, String> {
        record::check_message_sizes(&self.input, options)?;
        record::check_message_sizes(&self.output, options).map(|()| self)
    }

    pub(in crate::transcript) fn text_bytes(&self) -> u64 {
        self.input.iter().chain(&self.output).map(record::text_bytes).sum()
    }
}

fn matches(record: &Value) -> bool {
    is_span(record) || CONTAINERS.iter().any(|key| one_or_many(record.at(key)).iter().any(matches))
}

fn is_span(record: &Value) -> bool {
    trace_id(record).is_some() && (record.has("span_id") || record.has("context"))
        || record.has("attributes") && (record.has("name") || record.has("body"))
}

fn trace_id(span: &Value) -> Option<String> {
    span.id(&["trace_id"]).or_else(|| span.at("context").id(&["trace_id"]))
}

fn collect<'a>(record: &'a Value, reading: &Reading<'_>, spans: &mut Vec<&'a Value>) {
    reading.take_keys(record, &["resource", "scope", "status", "process", "processes"]);
    if is_span(record) {
        return spans.push(record);
    }
    for key in CONTAINERS {
        one_or_many(record.at(key)).iter().for_each(|inner| collect(inner, reading, spans));
    }
}

fn span(source: &Value, attributes: &Value, reading: &Reading<'_>) -> Result<Span, String> {
    let mut span = Span::new(source, trace_id(source), Vec::new(), Vec::new());
    let parent = source.any(&["parent_span_id", "parent_id", "references"]);
    let is_root = parent.is_null() || parent == "" || parent.as_array().is_some_and(Vec::is_empty);
    span.add_attributes(attributes, reading)?;
    span.add_values(attributes, is_root, reading)?;
    for event in source.list("events") {
        let attributes = attributes::of(event);
        span.add_attributes(&attributes, reading)?;
        let body = json::unquoted(attributes.at("gen_ai.event.content"));
        span.add_event(
            event.word("name"),
            if body.is_object() { &body } else { &attributes },
            reading,
        )?;
    }
    if let Some(name) = source.id(&["event_name"]).or_else(|| attributes.id(&["event.name"])) {
        span.event_of = source.id(&["span_id"]);
        span.add_event(&name, &json::unquoted(&attributes::plain(source.at("body"))), reading)?;
    }
    span.checked(reading)
}

impl Span {
    fn add_attributes(&mut self, attributes: &Value, reading: &Reading<'_>) -> Result<(), String> {
        for (key, value) in attributes.as_object().into_iter().flatten() {
            if ASIDES.iter().any(|start| key.starts_with(start)) {
                reading.take(value);
            }
        }
        if attributes.word("gen_ai.operation.name") == "execute_tool" {
            let output =
                reading.take(attributes.any(&["gen_ai.tool.call.result", "gen_ai.output"]));
            let (id, name) =
                (attributes.id(&["gen_ai.tool.call.id"]), attributes.id(&["gen_ai.tool.name"]));
            if !output.is_null() {
                self.output.push(content::result(id, name, output).into());
            }
            return Ok(());
        }
        let instructions = json::unquoted(attributes.at("gen_ai.system_instructions"));
        message::push_instructions(&instructions, reading, &mut self.input);
        let input =
            ["gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages", "ai.prompt.messages"];
        read_messages(attributes, &input, Role::User, reading, &mut self.input)?;
        let output = ["gen_ai.output.messages", "gen_ai.completion", "llm.output_messages"];
        read_messages(attributes, &output, Role::Assistant, reading, &mut self.output)?;
        if self.output.is_empty() && attributes.has("gen_ai.output") {
            let output = reading.take(attributes.at("gen_ai.output"));
            reading.take(&json::unquoted(output));
            self.output.push(any_agent_output(output).into());
        }
        self.add_ai_sdk(attributes, reading)
    }

    /// The Vercel AI SDK's outer span has the caller's arguments, and each has the response.
    fn add_ai_sdk(&mut self, attributes: &Value, reading: &Reading<'_>) -> Result<(), String> {
        let request = json::unquoted(attributes.at("ai.prompt"));
        if self.input.is_empty() && request.is_object() {
            message::push_instructions(request.at("system"), reading, &mut self.input);
            match request.any(&["messages", "prompt"]) {
                Value::Array(messages) => message::read_all(messages, reading, &mut self.input)?,
                prompt => message::push_words(Role::User, prompt, reading, &mut self.input)?,
            }
        }
        let said = attributes.any(&["ai.response.text", "ai.response.object", "ai.result.text"]);
        let mut content = Content::of(&json::text(reading.take(said)).into());
        let calls = json::unquoted(attributes.at("ai.response.toolCalls"));
        one_or_many(&calls).iter().for_each(|call| content.add_call(call));
        if content.is_blank() || !self.output.is_empty() {
            return Ok(());
        }
        message::push(Role::Assistant, content, &Value::Null, reading, &mut self.output)
    }

    /// OpenInference gives every span an input and an output. A model's repeat its messages, and
    /// an agent's, or the outermost chain's, are the prompt and the reply if they are plain text.
    fn add_values(
        &mut self,
        attributes: &Value,
        is_root: bool,
        reading: &Reading<'_>,
    ) -> Result<(), String> {
        let kind = attributes.word("openinference.span.kind");
        let speaks = matches!(kind, "LLM" | "AGENT") || kind == "CHAIN" && is_root;
        let sides = [
            ("input.value", Role::User, &mut self.input),
            ("output.value", Role::Assistant, &mut self.output),
        ];
        for (key, role, turns) in sides.into_iter().filter(|_| !kind.is_empty()) {
            let value = attributes.at(key);
            let is_words = json::unquoted(value).is_string();
            if turns.is_empty() && speaks && is_words {
                message::push_words(role, value, reading, turns)?;
            } else if !turns.is_empty() || kind != "LLM" {
                reading.take(value);
            }
        }
        Ok(())
    }

    /// Up to version 1.36 of the conventions, each message was an event.
    fn add_event(&mut self, name: &str, body: &Value, reading: &Reading<'_>) -> Result<(), String> {
        let role = name.strip_prefix("gen_ai.").and_then(|name| name.strip_suffix(".message"));
        let (role, body, turns) = match role.and_then(message::role_named) {
            Some(role) => (role, body, &mut self.input),
            None if name != "gen_ai.choice" => return Ok(()),
            None if body.at("message").is_object() => {
                (Role::Assistant, body.at("message"), &mut self.output)
            }
            None => (Role::Assistant, body, &mut self.output),
        };
        let mut content = Content::said_by(role, &parts(body.any(&["content", "message"])));
        body.list("tool_calls").iter().for_each(|call| content.add_call(call));
        content.account(reading);
        if content.is_blank() {
            return Ok(());
        }
        if role == Role::Tool && content.results.is_empty() {
            turns.push(content::result(body.id(&["id"]), None, &content.text.into()).into());
            return Ok(());
        }
        message::push(role, content, &Value::Null, reading, turns)
    }
}

/// Reads the first of `keys` that is there, whole or spread over `KEY.0.role` and so on.
fn read_messages(
    attributes: &Value,
    keys: &[&str],
    usual_role: Role,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    let mut found = keys.iter().map(|key| (key, attributes::gathered(attributes, key)));
    let Some((key, value)) = found.find(|(_, value)| !value.is_null()) else { return Ok(()) };
    let value = json::unquoted(&value);
    if value.as_str().is_some_and(|text| text.starts_with("[{")) {
        return Err(format!(
            "`{key}` is not valid JSON; an attribute length limit may have cut it off"
        ));
    }
    let messages = if value.has("messages") { value.at("messages") } else { &value };
    for source in one_or_many(messages) {
        let mut source =
            if source.at("message").is_object() { source.at("message") } else { source }.clone();
        if let Some(content) = source.get_mut("content") {
            *content = parts(content);
        }
        if message::is_message(&source) {
            message::read(&source, reading, turns)?;
        } else if source.has("content") || source.has("tool_calls") {
            message::read_as(usual_role, &source, reading, turns)?;
        } else if !source.has("finish_reason") {
            let text = json::text(reading.take(&source));
            message::push_words(usual_role, &text.into(), reading, turns)?;
        }
    }
    Ok(())
}

/// Content parts are stored as a string of JSON, which a reply may also simply be.
fn parts(content: &Value) -> Value {
    const MARKS: &[&str] = &["text", "tool_use_id", "image_url", "input", "source", "thinking"];
    let parsed = json::unquoted(content);
    let is_part = |part: &Value| {
        MARKS.iter().any(|key| part.has(key))
            && (part.has("type") || part.as_object().is_some_and(|keys| keys.len() == 1))
    };
    let is_parts =
        parsed.as_array().is_some_and(|parts| !parts.is_empty() && parts.iter().all(is_part));
    if is_parts { parsed.into_owned() } else { content.clone() }
}

/// any-agent's `gen_ai.output` is a list of tool calls, or else the reply.
fn any_agent_output(output: &Value) -> Message {
    match json::unquoted(output).as_array() {
        Some(calls) if calls.first().is_some_and(|call| call.has("tool.name")) => {
            Message { calls: calls.iter().map(content::call).collect(), ..Message::assistant("") }
        }
        _ => Message::assistant(json::text(output)),
    }
}
