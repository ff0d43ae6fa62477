//! aider's `.aider.chat.history.md`: a conversation for each time that it was started.
//!
//! aider writes `#### ` before the user's lines and `> ` before its own, and ends both with two
//! spaces, which tells them from a reply's headings and quotations. A reply follows a blank line.

use std::sync::Arc;

use super::definition::Definition;
use super::lines::{Lines, Speech, fence};
use crate::message::Role;
use crate::transcript::input::Input;
use crate::transcript::record::{Reader, Record, Records};
use crate::transcript::{Format, ReadOptions, content};

pub(super) const FORMAT: Definition =
    Definition::expecting("an aider history, where the user's lines start with `####`");

pub(in crate::transcript) fn starts_session(line: &str) -> bool {
    line.split_whitespace().take(5).eq(["#", "aider", "chat", "started", "at"])
}

pub(in crate::transcript) struct AiderReader {
    lines: Lines,
    speech: Option<Speech>,
    /// Whether the two spaces have been seen, and so were not trimmed by an editor.
    has_line_breaks: bool,
    /// Whether aider's own output goes on, unmarked, in the next line.
    output_goes_on: bool,
    in_fence: bool,
}

impl AiderReader {
    pub(in crate::transcript) fn new(input: Input, options: &Arc<ReadOptions>) -> Self {
        let lines = Lines::new(input, options);
        AiderReader {
            lines,
            speech: None,
            has_line_breaks: false,
            output_goes_on: false,
            in_fence: false,
        }
    }

    /// Whose line this is, and its text.
    fn classify<'a>(&mut self, line: &'a str) -> (Option<Role>, &'a str) {
        let current = self.speech.as_ref().map(|speech| speech.role);
        let has_break = line.ends_with("  ");
        let may_be_marked = matches!(current, Some(Role::User | Role::Tool))
            || if self.has_line_breaks { has_break } else { !self.in_fence };
        let marked = |mark: &str| {
            let rest = line.strip_prefix(mark).filter(|_| may_be_marked)?;
            rest.strip_prefix([' ', '\u{a0}']).or(rest.is_empty().then_some("")).map(str::trim_end)
        };
        let goes_on = std::mem::take(&mut self.output_goes_on);
        if let Some(text) = marked("####").filter(|_| has_break || !self.has_line_breaks) {
            self.has_line_breaks |= has_break;
            return (Some(Role::User), text);
        }
        if let Some(text) = marked(">").or(goes_on.then(|| line.trim_end())) {
            self.has_line_breaks |= has_break;
            self.output_goes_on = self.has_line_breaks && !has_break;
            return (Some(Role::Tool), text);
        }
        match current {
            Some(Role::Assistant) => (current, line),
            _ if line.trim().is_empty() => (None, line),
            Some(Role::Tool) if has_break => (current, line.trim_end()),
            _ => (Some(Role::Assistant), line),
        }
    }

    fn finish_speech(&mut self, records: &mut Records) {
        self.in_fence = false;
        let Some(mut speech) = self.speech.take() else { return };
        // Reasoning is logged in a tag whose name ends with a hash.
        let tag = speech.text.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        if let Some((tag, _)) = tag.filter(|(tag, _)| tag.starts_with("think"))
            && speech.role == Role::Assistant
        {
            let tag = tag.to_owned();
            content::take_tagged(&mut speech.text, &tag);
        }
        if speech.role == Role::User && speech.text.trim() == "<blank>" {
            speech.text.clear();
        }
        speech.finish(records);
    }
}

impl Reader for AiderReader {
    fn read(&mut self, records: &mut Records) -> bool {
        let Some((number, line)) = self.lines.next(records) else {
            self.finish_speech(records);
            return false;
        };
        if starts_session(&line) {
            self.finish_speech(records);
            self.output_goes_on = false;
            records.push_back((number, Record::Break));
            return true;
        }
        let (role, text) = self.classify(&line);
        if role != self.speech.as_ref().map(|speech| speech.role) {
            self.finish_speech(records);
            self.speech = role.map(|role| self.lines.speech(role, number));
        }
        if let Some(speech) = &mut self.speech {
            self.in_fence ^= speech.role == Role::Assistant && fence(text).is_some();
            speech.add(text);
        }
        true
    }

    fn input(&mut self) -> &mut Input {
        &mut self.lines.input
    }

    fn expectation(&self) -> &'static str {
        Format::Aider.expectation()
    }
}
