//! What the text formats share: numbered lines, and a message that grows line by line.

use crate::message::{Message, Role};
use crate::transcript::input::Input;
use crate::transcript::record::{Record, Records};
use crate::transcript::warning::Note;
use crate::transcript::{ReadOptions, encoding, json, unsaid};

pub(super) struct Lines {
    pub(super) input: Input,
    number: u64,
    max_bytes: u64,
}

impl Lines {
    pub(super) fn new(input: Input, options: &ReadOptions) -> Lines {
        Lines { input, number: 0, max_bytes: options.max_message_bytes }
    }

    /// The next line and its number. One that can't be decoded is reported, and is then empty.
    pub(super) fn next(&mut self, records: &mut Records) -> Option<(u64, String)> {
        // Room for a speaker's name, so that a message past the limit is never cut to fit it.
        let bytes = self.input.line(self.max_bytes.saturating_add(1 << 10))?;
        self.number += 1;
        let text = match encoding::utf8(&bytes) {
            Ok(text) => without_colours(text.trim_start_matches('\u{feff}')),
            Err(_) if bytes.len() as u64 > self.max_bytes => String::from_utf8_lossy(&bytes).into(),
            Err(why) => {
                records.push_back((self.number, Record::Fault(why)));
                String::new()
            }
        };
        Some((self.number, text))
    }

    pub(super) fn speech(&self, role: Role, line: u64) -> Speech {
        Speech { role, line, text: String::new(), max_bytes: self.max_bytes, is_full: false }
    }
}

/// A log that was captured from a terminal has escape sequences around its speakers' names.
pub(in crate::transcript) fn without_colours(line: &str) -> String {
    if line.contains('\u{1b}') {
        anstream::adapter::strip_str(line).to_string()
    } else {
        line.to_owned()
    }
}

/// What stands above a log's first message, or a table's header.
#[derive(Default)]
pub(super) struct Title {
    lines: usize,
}

impl Title {
    const MAX_LINES: usize = 8;

    /// Reports a line that is too much like speech to be a part of a title.
    pub(super) fn add(&mut self, number: u64, line: &str, records: &mut Records) {
        let line = line.trim().trim_end_matches([',', ';', '\t', '|', '"']);
        if !line.contains(char::is_alphabetic) {
            return;
        }
        self.lines += 1;
        let is_sentence = line.ends_with(['.', '!', '?', '。']) && !line.starts_with('#');
        if is_sentence || self.lines > Title::MAX_LINES {
            let line = json::excerpt(line);
            let message = format!("the text before the first message was not read: {line}");
            records.push_back((number, Record::Note(Note::new("title", message))));
        }
    }
}

/// A message that is still being read.
pub(super) struct Speech {
    pub(super) role: Role,
    pub(super) line: u64,
    /// Every line ends in `\n`. It stops growing once it is past the limit.
    pub(super) text: String,
    max_bytes: u64,
    is_full: bool,
}

impl Speech {
    pub(super) fn add(&mut self, line: &str) {
        let is_blank = line.trim().is_empty();
        let is_past_limit = self.text.len() as u64 > self.max_bytes;
        if self.is_full || is_blank && (self.text.is_empty() || is_past_limit) {
            return;
        }
        self.is_full = is_past_limit;
        self.text.push_str(if self.text.is_empty() { line.trim_start() } else { line });
        self.text.push('\n');
    }

    pub(super) fn finish(self, records: &mut Records) {
        let mut message = Message::new(self.role, self.text.trim());
        if self.role == Role::Assistant
            && unsaid::remove(&mut message.content)
            && message.content.is_empty()
        {
            return;
        }
        records.push_back((self.line, Record::turns(None, vec![message.into()])));
    }
}

/// The run of backticks or tildes that a code fence starts with, and what follows it.
pub(super) fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let run = &line[..line.len() - info.len()];
    (run.len() >= 3 && !info.contains(mark)).then_some((run, info))
}
