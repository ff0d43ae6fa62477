//! Makes one conversation of spans that repeat each other: every call to a model resends the
//! history, and an agent's span repeats what the spans inside it recorded.

use foldhash::{HashMap, HashSet};

use super::Span;
use crate::message::{Message, Role, ToolCall};
use crate::transcript::{Turn, json};

/// What makes two records of a message the same message.
type Key = (Role, String);

pub(in crate::transcript) fn merge(spans: Vec<Span>) -> Vec<Turn> {
    let mut moments = Vec::new();
    for Span { trace, start, end, input, output, .. } in with_events_joined(spans) {
        moments.push((start, trace.clone(), false, input));
        moments.push((end, trace, true, output));
    }
    moments.sort_by(|a, b| a.0.cmp(&b.0));
    let mut merged = Merged::default();
    for (_, trace, is_output, turns) in moments {
        if is_output { merged.add_output(trace, turns) } else { merged.add_input(trace, turns) }
    }
    merged.turns
}

fn with_events_joined(spans: Vec<Span>) -> Vec<Span> {
    let mut joined: Vec<Span> = Vec::new();
    for span in spans {
        match joined.last_mut() {
            Some(last) if last.event_of.is_some() && last.event_of == span.event_of => {
                last.input.extend(span.input);
                last.output.extend(span.output);
                last.end = span.end.max(last.end.clone());
            }
            _ => joined.push(span),
        }
    }
    joined
}

#[derive(Default)]
struct Merged {
    turns: Vec<Turn>,
    added: HashMap<Key, Added>,
    since_prompt: HashSet<Key>,
    calls: HashSet<String>,
}

/// How often a message is in the conversation so far.
#[derive(Default)]
struct Added {
    times: usize,
    latest_trace: Option<String>,
    times_in_trace: usize,
}

impl Merged {
    fn add_input(&mut self, trace: Option<String>, input: Vec<Turn>) {
        // Without the history, a second "yes" in another trace is a new one.
        let has_history = input.iter().any(|turn| turn.message.role == Role::Assistant);
        let mut met: HashMap<Key, usize> = HashMap::default();
        for turn in input {
            let key = key(&turn.message);
            let known = match self.added.get(&key) {
                Some(added) if has_history || key.0 == Role::System => added.times,
                Some(added) if added.latest_trace == trace => added.times_in_trace,
                _ => 0,
            };
            let met = met.entry(key.clone()).or_default();
            *met += 1;
            if *met > known {
                self.add(key, &trace, turn);
            } else {
                self.add_new_calls(turn);
            }
        }
    }

    fn add_output(&mut self, trace: Option<String>, output: Vec<Turn>) {
        for turn in output {
            let key = key(&turn.message);
            if self.since_prompt.contains(&key) {
                self.add_new_calls(turn);
            } else {
                self.add(key, &trace, turn);
            }
        }
    }

    /// An agent may say the same words before each of its calls.
    fn add_new_calls(&mut self, repeat: Turn) {
        let mut calls = repeat.message.calls;
        calls.retain(|call| self.calls.insert(call_key(call)));
        if !calls.is_empty() {
            self.turns.push(Message { calls, ..Message::assistant("") }.into());
        }
    }

    fn add(&mut self, key: Key, trace: &Option<String>, turn: Turn) {
        if key.0 == Role::User {
            self.since_prompt = HashSet::default();
        }
        self.since_prompt.insert(key.clone());
        let added = self.added.entry(key).or_default();
        if added.latest_trace != *trace {
            (added.latest_trace, added.times_in_trace) = (trace.clone(), 0);
        }
        added.times += 1;
        added.times_in_trace += 1;
        self.calls.extend(turn.message.calls.iter().map(call_key));
        self.turns.push(turn);
    }
}

fn key(message: &Message) -> Key {
    let text = message.content.trim();
    let identity = match &message.answers {
        Some(call) => call.clone(),
        // An application joins a reply's parts in its own way before it resends them.
        None if !text.is_empty() => text.split_whitespace().collect(),
        None => message.calls.iter().map(call_key).collect(),
    };
    (message.role, identity)
}

/// One span has a call's arguments as an object, and the next as a string.
fn call_key(call: &ToolCall) -> String {
    format!("{}{}", call.name, json::unquoted(&call.input.as_str().into()))
}
