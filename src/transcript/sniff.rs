//! Chooses the reader for a file from its first lines.

use std::sync::Arc;

use super::formats::lines::without_colours;
use super::formats::{JsonReader, aider, csv, text};
use super::input::Input;
use super::record::Reader;
use super::{Format, ReadOptions, json};

/// How far into a file its first record or header may be.
const MAX_PREAMBLE_BYTES: usize = 64 << 10;

enum Layout {
    Json,
    Csv(csv::Header),
    Text,
    Aider,
}

pub(super) fn reader(
    mut input: Input,
    options: &Arc<ReadOptions>,
    live: bool,
) -> Result<Box<dyn Reader>, String> {
    let layout = match options.format {
        None => detect(&mut input, live)?,
        Some(Format::Csv) => Layout::Csv(find_header(&mut input)?),
        Some(Format::Text) => Layout::Text,
        Some(Format::Aider) => Layout::Aider,
        Some(_) => Layout::Json,
    };
    Ok(match layout {
        Layout::Json => Box::new(JsonReader::new(input, options, live)),
        Layout::Csv(header) => Box::new(csv::CsvReader::new(input, header, options)),
        Layout::Text => Box::new(text::TextReader::new(input, options)),
        Layout::Aider => Box::new(aider::AiderReader::new(input, options)),
    })
}

/// The first line that is sure to belong to some layout decides.
fn detect(input: &mut Input, live: bool) -> Result<Layout, String> {
    let mut lines = Preview::default();
    let mut first: Option<String> = None;
    let mut in_fence = false;
    while let Some(line) = lines.next(input) {
        let line = without_colours(&line);
        let line = line.trim();
        in_fence ^= line.starts_with("```");
        // JSON that was copied from a chat still has its fence.
        if line.is_empty() || in_fence && !(first.is_none() && starts_json(line, true)) {
            continue;
        }
        if starts_json(line, first.is_none()) || starts_event(line) {
            return Ok(Layout::Json);
        } else if aider::starts_session(line) {
            return Ok(Layout::Aider);
        } else if let Some(header) = lines.header(input) {
            return Ok(Layout::Csv(header));
        } else if text::starts_message(line) {
            return Ok(Layout::Text);
        }
        let has_title = first.get_or_insert_with(|| line.to_owned()).starts_with('#');
        // The writer may be waiting to hear that this line is bad.
        if live && lines.end == input.pending().len() && !has_title {
            return Ok(Layout::Json);
        }
    }
    if let Some(failure) = input.take_failure() {
        return Err(failure);
    }
    if input.pending().contains(&0) {
        return Err("the file is not text; expected a transcript".to_owned());
    }
    match first {
        None if !input.pending().trim_ascii().is_empty() => Err(unknown("a code block")),
        // Whether anything follows the blank lines is for the reader to find.
        None => Ok(Layout::Json),
        Some(line) => Err(unknown(&json::excerpt(&line))),
    }
}

fn unknown(start: &str) -> String {
    format!(
        "expected JSON, CSV with role and content columns, or `User:` and `Assistant:` lines, \
         but the file starts with {start}"
    )
}

/// A bracket alone is JSON only at the top: further down it may be part of a title.
fn starts_json(line: &str, is_first: bool) -> bool {
    let inside = line.trim_start_matches(['\u{1e}', '\u{feff}', '[', ' ', '\t']);
    let opens_object = inside
        .strip_prefix('{')
        .is_some_and(|rest| is_first || rest.is_empty() || rest.trim_start().starts_with('"'));
    opens_object
        || is_first
            && line.starts_with('[')
            && (inside.is_empty() || inside.starts_with([']', '"']))
}

/// A line of server-sent events, as `curl` saves a streamed reply.
fn starts_event(line: &str) -> bool {
    line.strip_prefix("data:").is_some_and(|data| starts_json(data.trim_start(), false))
}

fn find_header(input: &mut Input) -> Result<csv::Header, String> {
    let mut lines = Preview::default();
    while lines.next(input).is_some() {
        if let Some(header) = lines.header(input) {
            return Ok(header);
        }
    }
    Err(input.take_failure().unwrap_or_else(|| format!("expected {}", Format::Csv.expectation())))
}

/// Looks at an input's first lines without consuming them.
#[derive(Default)]
struct Preview {
    start: usize,
    end: usize,
}

impl Preview {
    fn next(&mut self, input: &mut Input) -> Option<String> {
        self.start = self.end;
        while self.end < MAX_PREAMBLE_BYTES
            && let Some(byte) = input.byte(self.end)
        {
            self.end += 1;
            let before_newline = input.pending().get(self.end) == Some(&b'\n');
            if byte == b'\n' || byte == b'\r' && !before_newline {
                break;
            }
        }
        let line = &input.pending()[self.start..self.end];
        (!line.is_empty()).then(|| String::from_utf8_lossy(line).into_owned())
    }

    fn header(&self, input: &Input) -> Option<csv::Header> {
        csv::Header::parse(&input.pending()[self.start..self.end], self.start)
    }
}
