//! Where a message is JSON, so that an edit can leave it JSON.
//!
//! It reads from left to right and never looks back, so the start of a streamed message reads as it
//! will when the rest has come.

use std::ops::Range;

/// A stretch of JSON, perhaps cut short.
pub(super) struct Run {
    pub(super) range: Range<usize>,
    /// Its strings and numbers, in order.
    pub(super) scalars: Vec<Scalar>,
}

pub(super) struct Scalar {
    /// A number, or the inside of a string.
    pub(super) range: Range<usize>,
    pub(super) is_string: bool,
}

/// The objects of `text`, and the arrays that start a line: elsewhere `[` is more often prose.
pub(super) fn find(text: &str) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for start in memchr::memchr2_iter(b'{', b'[', text.as_bytes()) {
        if runs.last().is_some_and(|run| start < run.range.end) {
            continue;
        }
        let before = text[..start].trim_end_matches([' ', '\t', '\u{feff}']);
        if text[start..].starts_with('{') || before.is_empty() || before.ends_with('\n') {
            runs.push(read(text, start));
        }
    }
    runs
}

/// Reads to the bracket that closes the one at `start`, or to the first thing that is not JSON.
fn read(text: &str, start: usize) -> Run {
    let (bytes, mut at, mut depth, mut scalars) = (text.as_bytes(), start, 0, Vec::new());
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => break,
            b'}' | b']' => depth -= 1,
            b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
            b'"' => {
                let inside = at + 1;
                at = inside;
                while !matches!(bytes.get(at), None | Some(b'"' | b'\n')) {
                    at = bytes.len().min(at + 1 + usize::from(bytes[at] == b'\\'));
                }
                scalars.push(Scalar { range: inside..at, is_string: true });
                if bytes.get(at) != Some(&b'"') {
                    break;
                }
            }
            _ => {
                let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '+' | '.');
                let rest = text[at..].trim_start_matches(is_part);
                let word = &text[at..text.len() - rest.len()];
                let is_value = serde_json::from_str::<serde::de::IgnoredAny>(word).is_ok();
                if !is_value || !rest.trim_start().starts_with([',', ']', '}']) {
                    break;
                }
                scalars.push(Scalar { range: at..at + word.len(), is_string: false });
                at += word.len() - 1;
            }
        }
        at += 1;
    }
    Run { range: start..at, scalars }
}
