//! Lines and columns, as people count them.

use std::cell::RefCell;
use std::ops::Range;

use crate::support::CharIndex;

const BOM: char = '\u{feff}';

/// The lines of a text. Any line ending ends one, and a BOM is no part of the first.
pub(crate) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    chars: RefCell<CharIndex>,
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Lines<'a> {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let first = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        Lines {
            text,
            starts: std::iter::once(first).chain(ends.map(|at| at + 1)).collect(),
            chars: RefCell::default(),
        }
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = offset.clamp(self.starts[0], self.text.len());
        let index = self.index(offset);
        let column = self.characters_before(offset) - self.characters_before(self.starts[index]);
        Position { line: index + 1, column: column + 1 }
    }

    /// The line that has `offset`, counted from 0.
    pub(crate) fn index(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// The bytes of a line, without its ending.
    pub(crate) fn range(&self, index: usize) -> Option<Range<usize>> {
        let start = *self.starts.get(index)?;
        let end = self.starts.get(index + 1).copied().unwrap_or(self.text.len());
        Some(start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len())
    }

    fn characters_before(&self, offset: usize) -> usize {
        self.chars.borrow_mut().chars_before(self.text, offset)
    }
}
