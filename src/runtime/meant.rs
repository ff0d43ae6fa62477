//! A tool's input or output as it is meant, and the way back to how it was written.
//!
//! In JSON, `\n` is a line break and not the first letter of the next word. In a table, the comma
//! after a link is no part of it.

use super::json::Tree;
use crate::text::Span;

/// A text that reads differently from how it was written.
#[derive(Debug, Default)]
pub(super) struct Meant {
    pub(super) text: String,
    pub(super) shifts: Shifts,
}

/// The offset after each change, in what is meant and in what was written.
#[derive(Debug, Default)]
pub(super) struct Shifts(Vec<(u32, u32)>);

impl Shifts {
    pub(super) fn to_written(&self, span: Span) -> Span {
        let [start, end] = [span.start, span.end].map(|offset| {
            let before = &self.0[..self.0.partition_point(|shift| shift.0 <= offset)];
            before.last().map_or(offset, |(meant, written)| written + (offset - meant))
        });
        Span { start, end }
    }
}

impl Meant {
    /// Nothing, if a whole input or output reads as it is written.
    pub(super) fn of(written: &str) -> Option<Meant> {
        if !opens_like_json(written) {
            return Meant::of_table(written);
        }
        // Arguments that are cut short or repeat a key must not hide a word either.
        let is_json = |text: &str| text.contains('{') || Tree::parse(text).is_some();
        Meant::of_string(written).filter(|_| is_json(written))
    }

    /// Nothing, if the inside of a JSON string has no escapes.
    pub(super) fn of_string(written: &str) -> Option<Meant> {
        memchr::memchr(b'\\', written.as_bytes())?;
        let Meant { mut text, mut shifts } = Meant::default();
        unescape(written, &mut text, |meant, written| {
            shifts.0.push((meant as u32, written as u32))
        });
        Some(Meant { text, shifts })
    }

    /// Puts a space after each link that is a cell of comma-separated values.
    fn of_table(written: &str) -> Option<Meant> {
        memchr::memmem::find(written.as_bytes(), b"://")?;
        let header = written.lines().next().filter(|line| !line.contains("://"));
        let columns = header.map(|line| line.split(',').count());
        let (mut meant, mut offset, mut copied) = (Meant::default(), 0, 0);
        for line in written.split_inclusive('\n') {
            let is_row = columns == Some(line.split(',').count());
            for (column, cell) in line.split_inclusive(',').enumerate() {
                offset += cell.len();
                let is_link = cell.starts_with("http://") || cell.starts_with("https://");
                if is_link && cell.ends_with(',') && (is_row || column > 0) {
                    meant.text.extend([&written[copied..offset - 1], " "]);
                    copied = offset - 1;
                    meant.shifts.0.push((meant.text.len() as u32, copied as u32));
                }
            }
        }
        meant.text.push_str(&written[copied..]);
        (copied > 0).then_some(meant)
    }
}

/// Whether it starts as an object or a string does, perhaps inside arrays.
fn opens_like_json(text: &str) -> bool {
    let is_lead = |c: char| c.is_ascii_whitespace() || matches!(c, '[' | '\u{feff}');
    let rest = text.trim_start_matches(is_lead);
    rest.starts_with(['{', '"'])
        || text.starts_with('[') && text.contains('\\') && Tree::parse(text).is_some()
}

/// Appends `written` with JSON's escapes resolved, telling `shifted` where each ends in both texts.
/// False if a backslash starts no escape, in which case it stays.
pub(super) fn unescape(
    written: &str,
    out: &mut String,
    mut shifted: impl FnMut(usize, usize),
) -> bool {
    let (mut at, mut is_valid) = (0, true);
    while let Some(plain) = memchr::memchr(b'\\', &written.as_bytes()[at..]) {
        out.push_str(&written[at..at + plain]);
        let escape = escape(&written[at + plain..]);
        is_valid &= escape.is_some();
        let (meant, length) = escape.unwrap_or(('\\', 1));
        out.push(meant);
        at += plain + length;
        shifted(out.len(), at);
    }
    out.push_str(&written[at..]);
    is_valid
}

/// The character that `text` starts by escaping, and the length of the escape.
fn escape(text: &str) -> Option<(char, usize)> {
    const UNIT: usize = r"\u0000".len();
    let unit = |at: usize| {
        let digits = text.get(at..at + UNIT)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    };
    let meant = match text.as_bytes().get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        own @ (b'"' | b'\\' | b'/') => char::from(*own),
        _ => {
            let units = std::iter::once(unit(0)?).chain(unit(UNIT));
            // Half of a pair is what is left when JavaScript cuts a string.
            let meant = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((meant, UNIT * meant.len_utf16()));
        }
    };
    Some((meant, 2))
}
