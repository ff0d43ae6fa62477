//! A table with a row for each message. Columns that mean nothing to a message are its metadata,
//! so that signals can be read from them.

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use csv::{ByteRecord, ReaderBuilder};
use serde_json::Value;

use super::definition::Definition;
use super::lines::Title;
use crate::transcript::annotations::TURN_IDS;
use crate::transcript::input::Input;
use crate::transcript::json::{self, Lookup, Object};
use crate::transcript::message::{self, ROLE_KEYS, TEXT_KEYS};
use crate::transcript::reading::{self, Reading};
use crate::transcript::record::{self, CONVERSATION_IDS, Reader, Record, Records};
use crate::transcript::warning::Note;
use crate::transcript::{Format, ReadOptions, encoding};

pub(super) const FORMAT: Definition =
    Definition::expecting("a header with role and content columns, and rows below it");

/// A row that is added after the last. If it ends up inside a cell, a quote was never closed.
const SENTINEL: &[u8] = b"\0end";

pub(in crate::transcript) struct Header {
    /// Where it is in the file, after any title.
    offset: usize,
    delimiter: u8,
    names: Vec<String>,
    role: usize,
    content: usize,
    /// The other columns that may hold a message's words.
    rivals: Vec<usize>,
    /// Whether a space follows each delimiter, as when the table was typed.
    is_padded: bool,
}

impl Header {
    pub(in crate::transcript) fn parse(line: &[u8], offset: usize) -> Option<Header> {
        b",;\t|".iter().filter(|delimiter| line.contains(delimiter)).find_map(|&delimiter| {
            let mut row = ByteRecord::new();
            builder(delimiter).from_reader(line).read_byte_record(&mut row).ok()?;
            let is_padded = row.get(1).is_some_and(|cell| cell.starts_with(b" "));
            let names = row.iter().map(|name| String::from_utf8_lossy(name).trim().to_owned());
            let names: Vec<_> = names.collect();
            let column = |keys: &[&str]| {
                keys.iter().find_map(|key| names.iter().position(|name| json::same_name(name, key)))
            };
            let (role, content) = (column(ROLE_KEYS)?, column(TEXT_KEYS)?);
            let is_rival = |at: &usize| {
                let name = &names[*at];
                let is_field = name.starts_with("signals.") || name.starts_with("metadata.");
                *at != content
                    && !is_field
                    && (json::is_any(name, TEXT_KEYS) || reading::names_words(name))
            };
            let rivals = (0..names.len()).filter(is_rival).collect();
            Some(Header { offset, delimiter, names, role, content, rivals, is_padded })
        })
    }

    fn has(&self, keys: &[&str]) -> bool {
        self.names.iter().any(|name| json::is_any(name, keys))
    }

    /// What a row has that may be a message's words, but is not read as any.
    fn doubts(&self, row: &ByteRecord) -> impl Iterator<Item = Note> {
        let cell = |at: usize| String::from_utf8_lossy(row.get(at).unwrap_or_default());
        let said = cell(self.content);
        let has_words = said.contains(char::is_alphabetic);
        let is_missed = |at: &usize| {
            let (name, text) = (&self.names[*at], cell(*at));
            let is_prose = || !text.starts_with(['[', '{']) && reading::is_text(name, &text);
            text != said
                && if self.rivals.contains(at) {
                    text.contains(char::is_alphabetic)
                } else {
                    !has_words && is_prose()
                }
        };
        let columns = if has_words && self.rivals.is_empty() { 0 } else { self.names.len() };
        let missed = (0..columns).filter(|at| *at != self.role).find(is_missed).map(|at| {
            let (name, judged) = (&self.names[at], &self.names[self.content]);
            let (name, judged) = (json::excerpt(name), json::excerpt(judged));
            Note::new(
                name.clone(),
                format!("the column {name} has text, but only {judged} is read"),
            )
        });
        // Two stray quotes make one cell of all the rows between them.
        let is_row = |line: &[u8]| {
            let cells = Vec::from_iter(line.split(|byte| *byte == self.delimiter));
            let role = || message::role_named(&String::from_utf8_lossy(cells[self.role]));
            cells.len() == self.names.len() && role().is_some()
        };
        let has_row = |cell: &[u8]| cell.split(|byte| *byte == b'\n').skip(1).any(is_row);
        let message = "a quoted cell has a line that looks like a row, and is not read as one";
        let swallowed = row.iter().any(has_row).then(|| Note::new("row in a cell", message));
        missed.into_iter().chain(swallowed)
    }

    /// The row as a JSON message, or nothing for an empty row, a rule, or the header again.
    fn message(&self, row: &ByteRecord) -> Result<Option<Value>, String> {
        let cells = cells(row)?;
        let filled = cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |at| at + 1);
        let is_header = |at: usize| cells.get(at).is_some_and(|cell| cell.trim() == self.names[at]);
        let is_rule = |cell: &String| cell.chars().all(|mark| matches!(mark, '-' | ':' | ' '));
        if cells.iter().all(is_rule)
            || filled == 0
            || is_header(self.role) && is_header(self.content)
        {
            return Ok(None);
        }
        if filled > self.names.len() || cells.len() <= self.role.max(self.content) {
            let (found, delimiter) = (cells.len(), char::from(self.delimiter));
            return Err(format!(
                "expected {} cells as in the header, but found {found}; a cell with {delimiter:?} \
                 or a line break in it needs quotes",
                self.names.len()
            ));
        }
        let (mut message, mut metadata, mut signals) =
            (Object::new(), Object::new(), Object::new());
        for (column, (name, cell)) in self.names.iter().zip(&cells).enumerate() {
            if column == self.role || column == self.content || cell.trim().is_empty() {
                continue;
            }
            let value = Value::from(self.with_decimal_point(cell.trim()));
            match name.split_once('.') {
                Some(("signals", name)) => signals.insert(name.to_owned(), value),
                Some(("metadata", name)) => metadata.insert(name.to_owned(), value),
                _ => {
                    if let Some(own) = json::unquoted(&value)
                        .as_object()
                        .filter(|_| json::same_name(name, "metadata"))
                    {
                        metadata.extend(own.clone());
                        continue;
                    }
                    metadata.insert(name.clone(), value.clone());
                    message.insert(name.clone(), value)
                }
            };
        }
        message.retain(|name, _| !json::is_any(name, TEXT_KEYS));
        let content = &cells[self.content];
        let content = if self.is_padded { content.trim() } else { content };
        message.insert("role".to_owned(), cells[self.role].trim().into());
        message.insert("content".to_owned(), content.into());
        for (key, fields) in [("metadata", metadata), ("signals", signals)] {
            if !fields.is_empty() {
                message.insert(key.to_owned(), fields.into());
            }
        }
        Ok(Some(message.into()))
    }

    /// Where cells are parted by semicolons, `0,3` is a number. `1,234` could be either of two, and
    /// is left for the reader of the signal to refuse.
    fn with_decimal_point(&self, cell: &str) -> String {
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        let is_decimal =
            cell.trim_start_matches('-').split_once(',').is_some_and(|(whole, part)| {
                is_digits(whole) && is_digits(part) && (part.len() != 3 || whole == "0")
            });
        if is_decimal && self.delimiter != b',' { cell.replace(',', ".") } else { cell.to_owned() }
    }
}

fn builder(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder
}

/// Whether a quoted cell goes on after its closing quote, which the parser lets pass.
fn has_text_after_quote(row: &[u8], delimiter: u8) -> bool {
    let (mut is_quoted, mut doubled) = (false, None);
    memchr::memchr_iter(b'"', row).any(|at| {
        let is_edge =
            |byte: Option<&u8>| byte.is_none_or(|&byte| byte == delimiter || byte == b'\n');
        if !is_quoted {
            is_quoted = is_edge(row[..at].last());
        } else if doubled != Some(at) && row.get(at + 1) == Some(&b'"') {
            doubled = Some(at + 1);
        } else if doubled != Some(at) {
            is_quoted = false;
            return !is_edge(row[at + 1..].iter().find(|byte| **byte != b' '));
        }
        false
    })
}

fn cells(row: &ByteRecord) -> Result<Vec<String>, String> {
    row.iter().map(|cell| encoding::utf8(cell).map(Into::into)).collect()
}

pub(in crate::transcript) struct CsvReader {
    rows: csv::Reader<Lines>,
    header: Header,
    title_lines: u64,
    /// What there is to say of the title.
    preface: Records,
    options: Arc<ReadOptions>,
    ids: Ids,
    /// A blank id repeats the one above, as with a spreadsheet's merged cells.
    conversation: Option<String>,
}

/// What a column named only `id` holds.
enum Ids {
    Turns,
    Conversations,
    /// It is the conversation's if the second row repeats it. Holds the first row and its line.
    Undecided(Option<(u64, Value)>),
}

impl CsvReader {
    pub(in crate::transcript) fn new(
        mut input: Input,
        header: Header,
        options: &Arc<ReadOptions>,
    ) -> Self {
        let title = &input.pending()[..header.offset];
        let title_lines = memchr::memchr_iter(b'\n', title).count() as u64;
        let (mut preface, mut above) = (Records::new(), Title::default());
        for (number, line) in (1..).zip(String::from_utf8_lossy(title).lines()) {
            above.add(number, line, &mut preface);
        }
        input.consume(header.offset);
        let limit = options.max_conversation_bytes;
        let lines = Lines { input, line: Cursor::default(), row: Vec::new(), limit, ended: false };
        let is_ambiguous = header.has(&["id"]) && !header.has(CONVERSATION_IDS);
        CsvReader {
            rows: builder(header.delimiter).from_reader(lines),
            header,
            title_lines,
            preface,
            options: Arc::clone(options),
            ids: if is_ambiguous { Ids::Undecided(None) } else { Ids::Turns },
            conversation: None,
        }
    }

    fn add_row(&mut self, line: u64, row: &ByteRecord, records: &mut Records) {
        match self.header.message(row) {
            Ok(Some(message)) => {
                records.extend(self.header.doubts(row).map(|note| (line, Record::Note(note))));
                self.add(line, message, records);
            }
            Ok(None) => {}
            Err(why) => records.push_back((line, Record::Fault(why))),
        }
    }

    fn add(&mut self, line: u64, mut row: Value, records: &mut Records) {
        if let Ids::Undecided(first) = &mut self.ids {
            let Some((first_line, first)) = first.take() else {
                return self.ids = Ids::Undecided(Some((line, row)));
            };
            let repeats = first.has("id") && (first.at("id") == row.at("id") || !row.has("id"));
            self.ids = if repeats { Ids::Conversations } else { Ids::Turns };
            self.add(first_line, first, records);
        }
        let mut id = row.id(CONVERSATION_IDS);
        if let (Ids::Conversations, own, Some(cells)) =
            (&self.ids, row.id(&TURN_IDS[..1]), row.as_object_mut())
        {
            cells.retain(|name, _| !json::same_name(name, "id"));
            id = own;
        }
        self.conversation = id.or(self.conversation.take());
        let mut turns = Vec::new();
        let read = message::role(row.word("role")).and_then(|role| {
            message::read_as(role, &row, &Reading::new(&self.options), &mut turns)
        });
        let part = |()| Record::turns(self.conversation.clone(), turns);
        records.push_back((line, read.map_or_else(Record::Fault, part)));
    }

    fn finish(&mut self, records: &mut Records) -> bool {
        if let Ids::Undecided(Some((line, row))) = std::mem::replace(&mut self.ids, Ids::Turns) {
            self.add(line, row, records);
        }
        false
    }
}

impl Reader for CsvReader {
    fn read(&mut self, records: &mut Records) -> bool {
        records.append(&mut self.preface);
        let mut row = ByteRecord::new();
        if !self.rows.read_byte_record(&mut row).unwrap_or(false) || row.as_slice() == SENTINEL {
            return self.finish(records);
        }
        let is_unclosed = row.as_slice().trim_ascii_end().ends_with(SENTINEL);
        let own_lines =
            memchr::memchr_iter(b'\n', row.as_slice()).count() + usize::from(!is_unclosed);
        let line = self.title_lines + self.rows.position().line().saturating_sub(own_lines as u64);
        let lines = self.rows.get_mut();
        let (written, delimiter) = (std::mem::take(&mut lines.row), self.header.delimiter);
        let written = written.strip_suffix(b"\n").unwrap_or(&written);
        let written = written.strip_suffix(SENTINEL).unwrap_or(written);
        let has_stray_quote = is_unclosed || has_text_after_quote(written, delimiter);
        let fault = if written.len() as u64 > lines.limit {
            record::conversation_too_large(&self.options)
        } else if has_stray_quote && matches!(delimiter, b'\t' | b'|') {
            // Such tables are often written with no quoting at all.
            let rows = written.split(|byte| *byte == b'\n').skip_while(|line| line.is_empty());
            for (line, text) in (line..).zip(rows) {
                self.add_row(line, &text.split(|byte| *byte == delimiter).collect(), records);
            }
            return true;
        } else if is_unclosed {
            "a quote opens in this row and is never closed".to_owned()
        } else if has_stray_quote && own_lines > 1 {
            let last = line + own_lines as u64 - 1;
            format!(
                "a quote opens in this row and closes inside a cell on line {last}; a quote that is text needs doubling"
            )
        } else {
            self.add_row(line, &row, records);
            return true;
        };
        records.push_back((line, Record::Fault(fault)));
        true
    }

    fn input(&mut self) -> &mut Input {
        &mut self.rows.get_mut().input
    }

    fn expectation(&self) -> &'static str {
        Format::Csv.expectation()
    }
}

/// The input a line at a time, each ending in `\n`, and then the sentinel. It also ends when one
/// row passes the limit.
struct Lines {
    input: Input,
    line: Cursor<Vec<u8>>,
    /// The lines of the row that is being read, as they are written.
    row: Vec<u8>,
    limit: u64,
    ended: bool,
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 && !self.ended {
            let next = (self.row.len() as u64 <= self.limit)
                .then(|| self.input.line(self.limit))
                .flatten();
            self.ended = next.is_none();
            let mut line = next.unwrap_or_else(|| SENTINEL.to_vec());
            line.push(b'\n');
            self.row.extend_from_slice(&line);
            self.line = Cursor::new(line);
        }
        self.line.read(buffer)
    }
}
