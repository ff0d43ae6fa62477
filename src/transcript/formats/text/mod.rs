//! Plain or Markdown logs, where a line that starts with a speaker's name starts a message.
//!
//! A reply may have such lines of its own (`Model: T`, a sample dialogue in a code block), so a
//! name counts only outside code, and only if it is written the way that this log writes them.
//! What is still in doubt is settled by who speaks next, and towards its being judged.

mod marker;

use std::sync::Arc;

pub(in crate::transcript) use marker::starts_message;

use super::definition::Definition;
use super::lines::{Lines, Speech, Title, fence};
use crate::message::Role;
use crate::transcript::input::Input;
use crate::transcript::record::{Reader, Record, Records};
use crate::transcript::warning::Note;
use crate::transcript::{Format, ReadOptions, json};
use marker::{Marker, Style, marker};

pub(super) const FORMAT: Definition =
    Definition::expecting("lines that start with `User:` or `Assistant:`");

/// Names that start a message even in a log that has used another for that role.
const SURE_NAMES: &[&str] = &["user", "human", "assistant", "ai"];

/// How much of a code block may be held while looking for its end.
const MAX_BLOCK_BYTES: usize = 16 << 20;

pub(in crate::transcript) struct TextReader {
    lines: Lines,
    speech: Option<Speech>,
    /// How the first name was written.
    style: Option<Style>,
    /// The first name that each role went by.
    names: Vec<(Role, String)>,
    block: Option<Block>,
    title: Title,
    doubt: Option<Doubt>,
}

/// Another way to read the end of the current speech: as these speeches.
struct Doubt {
    /// How much of the speech's text came before.
    kept: usize,
    /// The name that raised it.
    name: String,
    speeches: Vec<Speech>,
    /// How many names it has.
    names: usize,
}

/// A code block whose end has not been seen. If it has none, as when a reply was cut short, its
/// lines are read as ordinary ones.
struct Block {
    fence: String,
    lines: Vec<(u64, String)>,
    bytes: usize,
}

impl TextReader {
    pub(in crate::transcript) fn new(input: Input, options: &Arc<ReadOptions>) -> Self {
        let lines = Lines::new(input, options);
        let (names, title) = (Vec::new(), Title::default());
        TextReader { lines, speech: None, style: None, names, block: None, title, doubt: None }
    }

    fn is_styled(&self, marker: &Marker<'_>) -> bool {
        match (self.style, marker.style) {
            (None, _) | (_, Style::Label) => true,
            (Some(Style::Heading(_)), Style::Heading(_)) if is_sure(marker) => true,
            (Some(usual), style) => usual == style,
        }
    }

    fn role(&self) -> Option<Role> {
        self.speech.as_ref().map(|speech| speech.role)
    }

    fn accepts(&self, role: Role, marker: &Marker<'_>) -> bool {
        let usual = self.names.iter().find(|(known, _)| *known == role);
        let is_usual = usual.is_some_and(|(_, name)| json::same_name(name, marker.name));
        // `System: Linux`, in the midst of somebody's paragraph.
        let interrupts = self.speech.as_ref().is_some_and(|Speech { text, .. }| {
            let body = text.strip_suffix('\n').unwrap_or(text);
            !body.ends_with('\n') && (body.ends_with(':') || body.rfind('\n').is_some())
        });
        let is_new = usual.is_none() && !interrupts;
        self.is_styled(marker) && (is_usual || is_new || is_sure(marker))
    }

    /// Whether a name that we don't know is written as this log writes its speakers'.
    fn may_be_speaker(&self, marker: &Marker<'_>) -> bool {
        let is_small = |name: &str| name.starts_with(char::is_lowercase);
        let is_listed = self.speech.as_ref().is_some_and(|it| it.text.trim_end().ends_with(':'));
        self.style == Some(marker.style)
            && self.names.first().is_some_and(|(_, name)| is_small(name) || !is_small(marker.name))
            && !is_listed
    }

    /// Gives the part of the line that was somebody's text.
    fn add<'a>(&mut self, number: u64, line: &'a str, records: &mut Records) -> &'a str {
        let Some(marker) = marker(line) else { return self.go_on(number, line, records) };
        match marker.role.filter(|role| self.accepts(*role, &marker)) {
            Some(role) => {
                if role != Role::Assistant {
                    self.settle_stranger(records);
                }
                if self.role() == Some(Role::Assistant) && matches!(role, Role::System | Role::Tool)
                {
                    self.doubt(role, number, line, &marker);
                } else {
                    self.start(role, number, &marker, records);
                }
            }
            None if self.speech.is_none() && marker.style == Style::Label => {
                let name = json::excerpt(marker.name);
                let message = format!("unknown speaker {name}; this line was not read");
                records.push_back((number, Record::Note(Note::new(name, message))));
            }
            None if self.role() == Some(Role::User) && self.may_be_speaker(&marker) => {
                self.doubt(Role::Assistant, number, line, &marker);
            }
            None => return self.go_on(number, line, records),
        }
        marker.text
    }

    fn go_on<'a>(&mut self, number: u64, line: &'a str, records: &mut Records) -> &'a str {
        match &mut self.speech {
            Some(speech) => speech.add(line),
            None => self.title.add(number, line, records),
        }
        if let Some(speech) = self.doubt.as_mut().and_then(|doubt| doubt.speeches.last_mut()) {
            speech.add(line);
        }
        line
    }

    /// Adds a line that may start a speech of `role`, and may only be more of the current one.
    fn doubt(&mut self, role: Role, number: u64, line: &str, marker: &Marker<'_>) {
        let Some(speech) = &mut self.speech else { return };
        let (kept, name) = (speech.text.len(), marker.name.to_owned());
        speech.add(line);
        let doubt = self.doubt.get_or_insert(Doubt { kept, name, speeches: Vec::new(), names: 0 });
        doubt.names += 1;
        match doubt.speeches.last_mut() {
            // A stranger's reply may have labels of its own.
            Some(reply) if role == Role::Assistant => reply.add(line),
            _ => {
                let mut speech = self.lines.speech(role, number);
                speech.add(marker.text);
                doubt.speeches.push(speech);
            }
        }
    }

    /// Ends the current speech where the doubt began, and makes the last after it the current one.
    fn split(&mut self, doubt: Doubt, records: &mut Records) {
        if let Some(speech) = &mut self.speech {
            speech.text.truncate(doubt.kept);
        }
        for speech in doubt.speeches {
            self.finish_speech(records);
            self.speech = Some(speech);
        }
    }

    /// The assistant has not answered the user, so an unknown name in the user's turn did.
    fn settle_stranger(&mut self, records: &mut Records) {
        let is_users = self.role() == Some(Role::User);
        if let Some(doubt) = self.doubt.take_if(|_| is_users) {
            doubt.note("unknown speaker", "its words are judged as a reply", records);
            self.split(doubt, records);
        }
    }

    fn start(&mut self, role: Role, number: u64, marker: &Marker<'_>, records: &mut Records) {
        match (self.doubt.take(), self.role()) {
            // Several labels are a form, or a pasted header.
            (Some(doubt), Some(Role::User)) if doubt.names == 1 => {
                doubt.note("unknown speaker or label", "it is read as the user's words", records);
            }
            // The assistant goes on after its tools. Otherwise the labels were its reply's own.
            (Some(doubt), Some(Role::Assistant)) if role == Role::Assistant => {
                if doubt.speeches.iter().any(|speech| speech.role == Role::System) {
                    doubt.note("a reply has the label", "what follows is not judged", records);
                }
                self.split(doubt, records);
            }
            _ => {}
        }
        let known = self.names.iter().find(|(known, _)| *known == role);
        if role == Role::User
            && self.role() == Some(Role::Assistant)
            && known.is_some_and(|(_, name)| !json::same_name(name, marker.name))
        {
            let name = json::excerpt(marker.name);
            let message = format!("{name} is not this log's name for the user, but ends the reply");
            records.push_back((number, Record::Note(Note::new(name, message))));
        }
        // `# Copilot` above the first speaker is a title.
        let is_title =
            matches!(&self.names[..], [(Role::Assistant, name)] if !json::is_any(name, SURE_NAMES));
        let stands_out = self.style == Some(Style::Heading(1)) && marker.style != Style::Heading(1);
        let is_title = |speech: &mut Speech| is_title && (speech.text.is_empty() || stands_out);
        if let Some(title) = self.speech.take_if(is_title) {
            title.text.lines().for_each(|line| self.title.add(title.line, line, records));
            (self.style, self.names) = (None, Vec::new());
        }
        self.finish_speech(records);
        if matches!(role, Role::User | Role::Assistant) {
            self.style.get_or_insert(marker.style);
        }
        if !self.names.iter().any(|(known, _)| *known == role) {
            self.names.push((role, marker.name.to_owned()));
        }
        self.speech.insert(self.lines.speech(role, number)).add(marker.text);
    }

    fn finish_speech(&mut self, records: &mut Records) {
        let Some(mut speech) = self.speech.take() else { return };
        // A rule between two messages belongs to neither.
        if let Some((text, last)) = speech.text.trim_end().rsplit_once('\n')
            && last.len() >= 3
            && last.bytes().all(|byte| b"-*=_".contains(&byte))
        {
            speech.text.truncate(text.len());
        }
        speech.finish(records);
    }

    fn abandon_block(&mut self, records: &mut Records) {
        for (number, line) in self.block.take().into_iter().flat_map(|block| block.lines) {
            self.add(number, &line, records);
        }
    }
}

impl Doubt {
    fn note(&self, what: &str, outcome: &str, records: &mut Records) {
        let (name, line) = (json::excerpt(&self.name), self.speeches.first().map(|it| it.line));
        let note = Note::new(name.clone() + outcome, format!("{what} {name}; {outcome}"));
        records.push_back((line.unwrap_or(1), Record::Note(note)));
    }
}

fn is_sure(marker: &Marker<'_>) -> bool {
    json::is_any(marker.name, SURE_NAMES)
}

impl Reader for TextReader {
    fn read(&mut self, records: &mut Records) -> bool {
        let Some((number, line)) = self.lines.next(records) else {
            self.abandon_block(records);
            self.settle_stranger(records);
            self.finish_speech(records);
            return false;
        };
        if let Some(block) = &mut self.block {
            let fence = fence(&line).filter(|(run, _)| run.starts_with(&block.fence));
            let closes = fence.map(|(_, info)| info.is_empty());
            if closes != Some(false) && block.bytes < MAX_BLOCK_BYTES {
                block.bytes += line.len() + size_of::<(u64, String)>();
                block.lines.push((number, line));
                let closed = self.block.take_if(|_| closes.is_some());
                for (number, line) in closed.into_iter().flat_map(|block| block.lines) {
                    self.go_on(number, &line, records);
                }
                return true;
            }
            self.abandon_block(records);
        }
        let opened = fence(self.add(number, &line, records));
        self.block =
            opened.map(|(run, _)| Block { fence: run.to_owned(), lines: Vec::new(), bytes: 0 });
        true
    }

    fn input(&mut self) -> &mut Input {
        &mut self.lines.input
    }

    fn expectation(&self) -> &'static str {
        Format::Text.expectation()
    }
}
