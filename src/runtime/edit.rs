//! A remedy's changes to the text of a message.

use std::ops::Range;

/// Puts `text` in place of some bytes of the original. An empty range inserts it.
#[derive(Debug)]
pub(crate) struct Edit {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
}

/// Writes `original` with `edits`, which are in order and don't overlap.
pub(super) fn apply(original: &str, edits: &[Edit], surface: &mut String) {
    let mut copied = 0;
    for Edit { range, text } in edits {
        surface.extend([&original[copied..range.start], text]);
        copied = range.end;
    }
    surface.push_str(&original[copied..]);
}
