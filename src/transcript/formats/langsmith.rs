//! LangSmith's runs. They are spans by another name: a chain's run repeats those inside it, and a
//! model's run resends the history.

use serde_json::Value;

use super::definition::{Definition, Log};
use super::exchange;
use super::otel::Span;
use crate::message::Role;
use crate::transcript::annotations::one_or_many;
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::record::{Part, Record, Records};
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    log: Some(|_| Box::new(Runs)),
    ..Definition::expecting("LangSmith runs with `run_type`, `inputs` and `outputs`")
};

struct Runs;

impl Log for Runs {
    fn claims(&self, record: &Value) -> bool {
        record.has("run_type") && record.at("inputs").is_object()
    }

    fn add(
        &mut self,
        line: u64,
        run: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) -> Result<(), String> {
        let (inputs, outputs) = (run.at("inputs"), run.at("outputs"));
        let previews = ["inputs_preview", "outputs_preview"];
        reading.take_keys(run, &["serialized", "extra", "events", "feedback_stats"]);
        reading.take_keys(run, &previews);
        let (mut input, mut output, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        match run.word("run_type") {
            "llm" | "chat_model" => {
                read_inputs(inputs, reading, &mut input)?;
                read_outputs(outputs, reading, &mut output)?;
            }
            "chain" if !run.has("parent_run_id") => {
                read_inputs(inputs, reading, &mut input)?;
                read_outputs(outputs, reading, &mut output)?;
                // A graph gives back its whole state, which is history by the time that it ends.
                if outputs.has("messages") {
                    let state = Span::history_at_end(run, run.id(&["trace_id", "id"]), output);
                    (spans, output) = (vec![state.checked(reading)?], Vec::new());
                }
            }
            // What passes between the steps reaches the model's runs, or the outermost one.
            _ => reading.take_keys(run, &["inputs", "outputs"]),
        }
        let trace = run.id(&["trace_id", "id"]);
        let thread = ["thread_id", "session_id", "conversation_id"];
        let id = run.at("extra").at("metadata").id(&thread).or(trace.clone());
        if !input.is_empty() || !output.is_empty() {
            spans.insert(0, Span::new(run, trace, input, output).checked(reading)?);
        }
        if !spans.is_empty() {
            records.push_back((line, Record::Part(id, Part { spans, ..Part::default() })));
        }
        run.list("child_runs").iter().try_for_each(|child| self.add(line, child, reading, records))
    }
}

/// A batch has a list for each of its prompts.
fn flattened(lists: &Value) -> impl Iterator<Item = &Value> {
    one_or_many(lists).iter().flat_map(one_or_many)
}

fn read_inputs(inputs: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    message::push_instructions(inputs.at("system"), reading, turns);
    read_messages(inputs.at("messages"), reading, turns)?;
    let prompts = flattened(inputs.any(&["prompts", "input", "question", "query"]));
    for prompt in prompts.filter(|_| !inputs.has("messages")) {
        match prompt {
            Value::String(_) => message::push_words(Role::User, prompt, reading, turns)?,
            _ if message::is_message(prompt) => message::read(prompt, reading, turns)?,
            _ => {}
        }
    }
    Ok(())
}

fn read_messages(list: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    for (index, source) in one_or_many(list).iter().enumerate() {
        match source.as_array().map(Vec::as_slice) {
            // LangChain takes `("user", "Hello")` for a message.
            Some([Value::String(role), said]) => {
                message::push_words(message::role(role)?, said, reading, turns)?;
            }
            Some(messages) => message::read_all(messages, reading, turns)?,
            None if source.is_string() => message::push_words(Role::User, source, reading, turns)?,
            None => message::read_nth(index, source, reading, turns)?,
        }
    }
    Ok(())
}

fn read_outputs(
    outputs: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    if outputs.has("messages") {
        return read_messages(outputs.at("messages"), reading, turns);
    }
    for generation in flattened(outputs.at("generations")) {
        match generation.at("message") {
            Value::Null => {
                message::push_words(Role::Assistant, generation.at("text"), reading, turns)?;
            }
            reply => message::read(reply, reading, turns)?,
        }
    }
    if !outputs.has("generations") && !exchange::read_body(outputs, reading, turns)? {
        exchange::read_response(outputs, reading, turns)?;
    }
    Ok(())
}
