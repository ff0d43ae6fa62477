//! Diagnostics as text, with the source that they are about.
//!
//! Nothing that a user wrote can steer a terminal, and the size of the output does not depend on
//! the length of a line: codespan is shown only an excerpt, already made safe.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, termcolor::Buffer};

use super::diagnostic::{Diagnostic, Place};
use super::lines::{Lines, Position};
use crate::compiler::source::db::{Db, File};
use crate::support::inert::push_inert;

/// A longer line is cut down to what is near its labels.
const LONGEST_LINE: usize = 240;
const NEAR: usize = 50;
/// A label of more lines is shown on its first.
const MOST_LINES: usize = 5;
const LONGEST_MESSAGE: usize = 2000;

/// Turns places into positions and diagnostics into text, counting each file's lines once.
pub(crate) struct Renderer<'db> {
    db: &'db dyn Db,
    lines: HashMap<File, Lines<'db>>,
}

impl<'db> Renderer<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> Renderer<'db> {
        Renderer { db, lines: HashMap::new() }
    }

    /// Where a place starts and ends.
    pub(crate) fn positions(&mut self, place: Place) -> (Position, Position) {
        let lines = self.lines(place.file);
        (lines.position(place.span.start), lines.position(place.span.end))
    }

    pub(crate) fn plain(&mut self, diagnostic: &Diagnostic) -> String {
        self.render(diagnostic, Buffer::no_color())
    }

    /// With ANSI colours.
    pub(crate) fn styled(&mut self, diagnostic: &Diagnostic) -> String {
        self.render(diagnostic, Buffer::ansi())
    }

    fn lines(&mut self, file: File) -> &Lines<'db> {
        self.lines.entry(file).or_insert_with(|| Lines::new(file.text(self.db)))
    }

    fn render(&mut self, diagnostic: &Diagnostic, mut out: Buffer) -> String {
        let related = diagnostic.related.iter().map(|(place, label)| (*place, label));
        let places: Vec<(Place, &String)> =
            std::iter::once((diagnostic.place, &diagnostic.label)).chain(related).collect();
        let (mut files, mut excerpts, mut labels) = (Vec::new(), Excerpts(Vec::new()), Vec::new());
        for (place, message) in &places {
            let id = files.iter().position(|file| *file == place.file).unwrap_or(files.len());
            let name = one_line(place.file.name(self.db));
            let lines = self.lines(place.file);
            if id == files.len() {
                let same_file = places.iter().filter(|(other, _)| other.file == place.file);
                let spans: Vec<_> = same_file.map(|(other, _)| shown(lines, *other)).collect();
                excerpts.0.push(Excerpt::new(name, lines, &spans));
                files.push(place.file);
            }
            let (span, offsets) = (shown(lines, *place), &excerpts.0[id].offsets);
            let style = if labels.is_empty() { Label::primary } else { Label::secondary };
            labels.push(
                style(id, offsets[&span.start]..offsets[&span.end]).with_message(one_line(message)),
            );
        }
        let notes = diagnostic.notes.iter().map(|note| format!("note: {}", inert(note)));
        let help = diagnostic.help.iter().map(|help| format!("help: {}", inert(help)));
        let severity = if diagnostic.is_error() {
            codespan::Severity::Error
        } else {
            codespan::Severity::Warning
        };
        let report = codespan::Diagnostic::new(severity)
            .with_code(diagnostic.code)
            .with_message(one_line(&diagnostic.message))
            .with_labels(labels)
            .with_notes(notes.chain(help).collect());
        term::emit_to_write_style(&mut out, &term::Config::default(), &excerpts, &report)
            .expect("an excerpt has every line that is labelled");
        String::from_utf8_lossy(out.as_slice()).into_owned()
    }
}

/// The bytes to underline for a place: whole characters, within lines, and not too many lines.
fn shown(lines: &Lines<'_>, place: Place) -> Range<usize> {
    let line_at = |offset| lines.range(lines.index(offset)).unwrap_or_default();
    let within = |offset, line: Range<usize>| {
        lines.text().floor_char_boundary(usize::clamp(offset, line.start, line.end))
    };
    let Range { start, end } = place.span.range();
    let is_long = lines.index(end) >= lines.index(start) + MOST_LINES;
    let start = within(start, line_at(start));
    start..within(end, line_at(if is_long { start } else { end })).max(start)
}

fn inert(text: &str) -> String {
    let (mut shown, mut rest) = (String::new(), text.chars());
    push_inert(&mut shown, rest.by_ref().take(LONGEST_MESSAGE));
    shown.extend(rest.next().map(|_| '…'));
    shown
}

fn one_line(text: &str) -> String {
    inert(text).replace('\n', "\\n")
}

/// The lines of one file that a diagnostic shows.
#[derive(Default)]
struct Excerpt {
    name: String,
    text: String,
    /// By its index in the file, the bytes of `text` that stand for a line.
    lines: BTreeMap<usize, Range<usize>>,
    /// Where each end of a label is in `text`, by where it is in the file.
    offsets: HashMap<usize, usize>,
    /// The true column of each of those.
    columns: HashMap<usize, usize>,
}

impl Excerpt {
    fn new(name: String, lines: &Lines<'_>, spans: &[Range<usize>]) -> Excerpt {
        let mut marks: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for span in spans {
            // codespan also shows a single line that separates two labelled ones.
            for index in lines.index(span.start)..=lines.index(span.end) + 1 {
                marks.entry(index).or_default();
            }
            for end in [span.start, span.end] {
                marks.entry(lines.index(end)).or_default().push(end);
            }
        }
        let mut excerpt = Excerpt { name, ..Excerpt::default() };
        for (index, mut marks) in marks {
            let Some(line) = lines.range(index) else { continue };
            let (start, mut from) = (excerpt.text.len(), line.start);
            let is_long = line.len() > LONGEST_LINE;
            marks.sort_unstable();
            for mark in marks {
                excerpt.push(&lines.text()[from..mark], is_long, from > line.start, true);
                excerpt.offsets.insert(mark, excerpt.text.len());
                excerpt.columns.insert(excerpt.text.len(), lines.position(mark).column);
                from = mark;
            }
            excerpt.push(&lines.text()[from..line.end], is_long, true, false);
            excerpt.text.push('\n');
            excerpt.lines.insert(index, start..excerpt.text.len());
        }
        excerpt
    }

    /// Adds a stretch of a line. Of a long line's, only the wanted ends are kept.
    fn push(&mut self, stretch: &str, is_long: bool, wants_head: bool, wants_tail: bool) {
        if !is_long || stretch.len() <= 2 * NEAR {
            return push_inert(&mut self.text, stretch.chars());
        }
        let head = if wants_head { &stretch[..stretch.floor_char_boundary(NEAR)] } else { "" };
        let tail = if wants_tail {
            &stretch[stretch.ceil_char_boundary(stretch.len() - NEAR)..]
        } else {
            ""
        };
        push_inert(&mut self.text, head.chars().chain(['…']).chain(tail.chars()));
    }
}

struct Excerpts(Vec<Excerpt>);

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.0[id].text)
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, Error> {
        let line = self.0[id].lines.iter().find(|(_, range)| range.contains(&offset));
        line.map(|(index, _)| *index).ok_or(Error::InvalidCharBoundary { given: offset })
    }

    fn column_number(&'a self, id: usize, _: usize, offset: usize) -> Result<usize, Error> {
        self.0[id].columns.get(&offset).copied().ok_or(Error::InvalidCharBoundary { given: offset })
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        self.0[id]
            .lines
            .get(&index)
            .cloned()
            .ok_or(Error::LineTooLarge { given: index, max: index })
    }
}
