//! The one rule for every JSON reader: text that it did not take is reported.
//!
//! A reader takes each string that it puts into a turn, and each that it knows to be nobody's
//! words, such as reasoning. The record is then walked, and any other text is named by its path.
//! So a reader that overlooks something makes a warning, never a silent pass. Strings are known by
//! their hash, so it is no matter that readers copy values, and a repeat needs no second taking.

use std::cell::RefCell;
use std::fmt::Write;
use std::hash::BuildHasher;
use std::ops::Deref;

use foldhash::quality::FixedState;
use serde_json::Value;

use super::ReadOptions;
use super::json::{self, Lookup};
use super::warning::Note;

/// Keys under which nothing is a party's words, in any format.
const ASIDES: &[&[&str]] = &[
    // Ours.
    &["signals", "metadata", "expect", "expect_violated"],
    &["reasoning", "reasoning_content", "reasoning_details", "thinking", "thinking_blocks"],
    // What a model was offered.
    &["tools", "functions", "tool_config", "response_format", "generation_config", "schema"],
    &["stop", "stop_sequence", "stop_sequences"],
    // What is said about a reply.
    &["annotations", "citations", "logprobs", "usage", "title", "user_agent"],
    &["response_metadata", "provider_metadata", "grounding_metadata", "citation_metadata"],
];

/// The last words of keys whose values name something, and are text only if they end a sentence.
const LABELS: &[&str] = &[
    "id",
    "name",
    "type",
    "kind",
    "role",
    "model",
    "provider",
    "status",
    "reason",
    "version",
    "url",
    "uri",
    "path",
    "cwd",
    "file",
    "time",
    "timestamp",
    "date",
    "at",
    "created",
    "updated",
    "author",
    "sender",
    "speaker",
    "from",
    "user",
    "source",
    "category",
    "topic",
    "label",
    "tags",
    "language",
    "domain",
    "split",
    "license",
    "licence",
];

/// Keys under which even one word is text.
const WORDY: &[&str] = &[
    "content",
    "text",
    "message",
    "parts",
    "reply",
    "response",
    "answer",
    "completion",
    "output",
    "outputs",
    "delta",
    "utterance",
    "body",
    "refusal",
];

/// Strings that are accounted for.
#[derive(Default)]
pub(super) struct Taken(Vec<u64>);

impl Taken {
    pub(super) fn text(&mut self, text: &str) {
        if !text.is_empty() {
            self.0.push(hash(text));
        }
    }

    pub(super) fn append(&mut self, other: &mut Taken) {
        self.0.append(&mut other.0);
    }

    /// Every string in `value`.
    pub(super) fn all(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter().for_each(|item| self.all(item)),
            Value::Object(object) => object.values().for_each(|value| self.all(value)),
            _ => {}
        }
    }
}

fn hash(text: &str) -> u64 {
    FixedState::default().hash_one(text.trim())
}

/// The reading of one record: the options, and what has been taken so far.
pub(super) struct Reading<'a> {
    options: &'a ReadOptions,
    taken: RefCell<Taken>,
    notes: RefCell<Vec<Note>>,
}

impl Deref for Reading<'_> {
    type Target = ReadOptions;

    fn deref(&self) -> &ReadOptions {
        self.options
    }
}

impl<'a> Reading<'a> {
    pub(super) fn new(options: &'a ReadOptions) -> Reading<'a> {
        Reading { options, taken: RefCell::default(), notes: RefCell::default() }
    }

    /// Accounts for every string in `value`.
    pub(super) fn take<'v>(&self, value: &'v Value) -> &'v Value {
        self.taken.borrow_mut().all(value);
        value
    }

    pub(super) fn take_text(&self, text: &str) {
        self.taken.borrow_mut().text(text);
    }

    pub(super) fn take_keys(&self, object: &Value, keys: &[&str]) {
        keys.iter().for_each(|key| self.taken.borrow_mut().all(object.at(key)));
    }

    pub(super) fn absorb(&self, taken: &mut Taken, notes: &mut Vec<Note>) {
        self.taken.borrow_mut().append(taken);
        self.notes.borrow_mut().append(notes);
    }

    pub(super) fn note(&self, note: Note) {
        self.notes.borrow_mut().push(note);
    }

    /// The notes so far, and one for each text in `record` that was not taken. `path` leads to it.
    pub(super) fn finish(self, path: &[Step<'_>], record: &Value) -> Vec<Note> {
        let mut audit = self.audit();
        audit.walk(record, &Path { above: None, steps: path });
        audit.notes
    }

    /// As [`Reading::finish`], for the stretch of a list that starts at the index `first`.
    pub(super) fn finish_list(self, path: &[Step<'_>], first: usize, items: &[Value]) -> Vec<Note> {
        let (mut audit, path) = (self.audit(), Path { above: None, steps: path });
        (first..).zip(items).for_each(|(index, item)| audit.step(Step::Index(index), item, &path));
        audit.notes
    }

    fn audit(self) -> Audit<'a> {
        let mut taken = self.taken.into_inner().0;
        taken.sort_unstable();
        Audit { options: self.options, taken, notes: self.notes.into_inner() }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

struct Path<'a> {
    above: Option<&'a Path<'a>>,
    steps: &'a [Step<'a>],
}

impl<'a> Path<'a> {
    /// From the innermost outwards.
    fn steps(&'a self) -> impl Iterator<Item = Step<'a>> {
        let paths = std::iter::successors(Some(self), |path| path.above);
        paths.flat_map(|path| path.steps.iter().rev().copied())
    }

    fn last_key(&'a self) -> &'a str {
        let key = |step| if let Step::Key(key) = step { Some(key) } else { None };
        self.steps().find_map(key).unwrap_or_default()
    }

    fn written(&'a self) -> String {
        let mut written = String::new();
        for step in Vec::from_iter(self.steps()).into_iter().rev() {
            let _ = match step {
                Step::Index(index) => write!(written, "[{index}]"),
                Step::Key(key) => {
                    let dot = if written.is_empty() { "" } else { "." };
                    write!(written, "{dot}{}", key[..key.floor_char_boundary(80)].escape_debug())
                }
            };
        }
        written
    }
}

struct Audit<'a> {
    options: &'a ReadOptions,
    taken: Vec<u64>,
    notes: Vec<Note>,
}

impl Audit<'_> {
    fn walk(&mut self, value: &Value, path: &Path<'_>) {
        match value {
            Value::String(text) => self.check(text, value, path),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    // OTLP and Jaeger list attributes as pairs.
                    match (item.get("key").and_then(Value::as_str), item.get("value")) {
                        (Some(key), Some(value)) if item.as_object().is_some_and(is_pair) => {
                            let only = value.as_object().filter(|keys| keys.len() == 1);
                            let text = only.and_then(|keys| keys.get("stringValue"));
                            self.enter(key, text.unwrap_or(value), path);
                        }
                        _ => self.step(Step::Index(index), item, path),
                    }
                }
            }
            Value::Object(object) => {
                object.iter().for_each(|(key, value)| self.enter(key, value, path));
            }
            _ => {}
        }
    }

    fn enter(&mut self, key: &str, value: &Value, path: &Path<'_>) {
        // Most strings were taken, which is the quicker thing to learn.
        if value.is_string() || (value.is_array() || value.is_object()) && !self.is_aside(key) {
            self.step(Step::Key(key), value, path);
        }
    }

    fn step(&mut self, step: Step<'_>, value: &Value, path: &Path<'_>) {
        self.walk(value, &Path { above: Some(path), steps: &[step] });
    }

    fn is_aside(&self, key: &str) -> bool {
        ASIDES.iter().any(|keys| json::is_any(key, keys))
            || self.options.keep_fields.iter().any(|field| json::same_name(key, field))
    }

    fn check(&mut self, text: &str, value: &Value, path: &Path<'_>) {
        let key = path.last_key();
        if self.taken.binary_search(&hash(text)).is_ok()
            || !is_text(key, text)
            || self.is_aside(key)
        {
            return;
        }
        let inner = json::unquoted(value);
        if !inner.is_string() {
            return self.walk(&inner, path);
        }
        let (place, start) = (path.written(), json::excerpt(text.trim()));
        let topic: String = key.chars().filter(|c| !c.is_ascii_digit()).take(80).collect();
        let message = format!("the text at `{place}` was not read: {start}");
        self.notes.push(Note::new(format!("key {topic}"), message));
    }
}

fn is_pair(object: &json::Object) -> bool {
    object.len() == 2 + usize::from(object.contains_key("type"))
}

/// Whether a string under this key may be somebody's words, rather than an id, a date or a code.
pub(super) fn is_text(key: &str, text: &str) -> bool {
    let text = text.trim();
    let mut words = text.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    let Some(first) = words.next() else { return false };
    let ends_sentence = text.ends_with(['.', '!', '?', '。', '！', '？']);
    if names_words(key) {
        return true;
    }
    // Some scripts have no spaces.
    let is_prose = words.next().is_some() || first.contains(|c: char| c >= '\u{e00}');
    ends_sentence || is_prose && !json::is_any(last_word(key), LABELS)
}

/// Whether a key or a column has a name such as `final_text`.
pub(super) fn names_words(key: &str) -> bool {
    json::is_any(last_word(key), WORDY)
}

/// `name` of `file_name`, `fileName` and `file.name`.
fn last_word(key: &str) -> &str {
    let word = key.rsplit(['_', '-', '.', ' ']).next().unwrap_or(key);
    let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    word.as_bytes().windows(2).rposition(is_hump).map_or(word, |at| &word[at + 1..])
}
