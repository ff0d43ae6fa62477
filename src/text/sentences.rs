//! Cuts text into sentences, in one pass.
//!
//! A list item, heading or table row is a paragraph of its own. Within a paragraph a line break is
//! a space, as in Markdown, unless it is plainly meant: beside a label, or after two spaces.

use super::chars::{self, char_at, char_before};
use super::markdown::{is_rule, marker_len};
use super::{Span, lanes, overlapping};

/// Their full stop never ends a sentence.
const TITLES: &[&str] =
    &["cf", "dr", "e.g", "eg", "i.e", "ie", "mr", "mrs", "mt", "prof", "viz", "vs"];

/// Their full stop ends a sentence only before a capital.
const ABBREVIATIONS: &[&str] = &[
    "al", "approx", "ca", "co", "corp", "dept", "eq", "esp", "etc", "fig", "figs", "inc", "incl",
    "jr", "ltd", "ph.d", "pp", "resp", "sp", "spp", "sr", "vol", "jan", "feb", "apr", "aug", "sep",
    "sept", "oct", "nov", "dec",
];

/// No abbreviation is longer.
const LONGEST_ABBREVIATION: usize = 12;

/// No label, as in "Next step: …", is longer.
const LONGEST_LABEL: usize = 24;

/// Appends the sentences of `zone`, trimmed and without their markers. `opaque` spans end none.
pub(super) fn split(text: &str, zone: Span, opaque: &[Span], out: &mut Vec<Span>) {
    let mut paragraph: Option<Span> = None;
    let mut flush = |paragraph: &mut Option<Span>| {
        if let Some(paragraph) = paragraph.take() {
            split_paragraph(text, paragraph, overlapping(opaque, paragraph), out);
        }
    };
    let (mut start, zone_end) = (zone.start as usize, zone.end as usize);
    while start < zone_end {
        let newline = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..zone_end]);
        let end = newline.map_or(zone_end, |offset| start + offset);
        let line = read_line(&text[start..end]);
        if line.opens {
            flush(&mut paragraph);
        }
        if !line.content.is_empty() {
            let content = Span::new(start + line.indent, start + line.indent + line.content.len());
            paragraph = Some(paragraph.map_or(content, |paragraph| paragraph.hull(content)));
        }
        if line.closes {
            flush(&mut paragraph);
        }
        start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    flush(&mut paragraph);
}

pub(super) struct Line<'a> {
    /// The bytes before `content`.
    pub(super) indent: usize,
    content: &'a str,
    /// Whether it continues no paragraph.
    pub(super) opens: bool,
    /// Whether no line continues it.
    pub(super) closes: bool,
}

pub(super) fn read_line(line: &str) -> Line<'_> {
    let mut rest =
        line.trim_start_matches(|c: char| c == '>' || c.is_whitespace() || chars::is_invisible(c));
    if is_rule(rest) {
        return Line { indent: 0, content: "", opens: true, closes: true };
    }
    let (mut is_marked, mut is_heading) = (false, false);
    while let Some(len) = marker_len(rest).filter(|&len| len < rest.len()) {
        is_marked = true;
        is_heading |= rest.starts_with('#');
        rest = &rest[len..];
    }
    let mut content = rest.trim_end();
    if is_heading {
        content = content.trim_end_matches('#').strip_suffix(' ').map_or(content, str::trim_end);
    }
    let is_bold =
        content.starts_with("**") && content.ends_with("**") && content.matches("**").count() == 2;
    let stands_alone = is_heading || is_bold || content.starts_with('|');
    Line {
        indent: line.len() - rest.len(),
        content,
        opens: is_marked
            || stands_alone
            || opens_with_label(content)
            || opens_with_outline_letter(content),
        closes: stands_alone
            || rest.ends_with("  ")
            || content.trim_end_matches('*').ends_with(':'),
    }
}

fn opens_with_label(line: &str) -> bool {
    let line = line.trim_start_matches('*');
    let label = line
        .bytes()
        .take(LONGEST_LABEL)
        .take_while(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'*'));
    line.starts_with(char::is_uppercase)
        && line[label.count()..].strip_prefix(':').is_some_and(|rest| !rest.starts_with('/'))
}

/// "a) …", "B. …" or "IV. …". Markdown has no such marker, so it stays in the sentence.
fn opens_with_outline_letter(line: &str) -> bool {
    let (letters, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_alphabetic).count());
    (rest.starts_with(". ") || rest.starts_with(") ")) && is_outline_letter(letters)
}

fn is_outline_letter(word: &str) -> bool {
    match word.as_bytes() {
        [letter] => letter.is_ascii_alphabetic(),
        numeral => {
            (2..=4).contains(&numeral.len())
                && numeral.iter().all(|digit| b"IVXivx".contains(digit))
        }
    }
}

pub(super) fn split_paragraph(text: &str, paragraph: Span, opaque: &[Span], out: &mut Vec<Span>) {
    let text = &text[..paragraph.end as usize];
    let mut start = paragraph.start as usize;
    let mut at = start;
    while let Some(found) = lanes::find(text.as_bytes(), at, |chunk| {
        lanes::equal(chunk, b'.')
            | lanes::equal(chunk, b'!')
            | lanes::equal(chunk, b'?')
            | lanes::within(chunk, 0xcd, 0xef)
    }) {
        at = found + 1;
        if !text[found..].starts_with(is_stop)
            || !overlapping(opaque, Span::new(found, at)).is_empty()
        {
            continue;
        }
        let after_stops = text[found..].trim_start_matches(is_stop);
        let after_closers = skip_closers(after_stops);
        let next = after_closers.trim_start();
        at = text.len() - after_closers.len();
        let ending = Ending {
            sentence: &text[start..found],
            stops: &text[found..text.len() - after_stops.len()],
            is_enclosed: after_stops.starts_with(['"', '\'', '”', '’', ')', ']']),
            is_spaced: next.len() < after_closers.len(),
            next,
        };
        if !next.is_empty() && ending.ends_sentence() {
            out.push(Span::new(start, at));
            start = text.len() - next.len();
        }
    }
    out.push(Span::new(start, text.len()));
}

fn is_stop(c: char) -> bool {
    matches!(
        c,
        '.' | '!'
            | '?'
            | '…'
            | '\u{37e}'
            | '։'
            | '؟'
            | '۔'
            | '।'
            | '॥'
            | '።'
            | '፧'
            | '‼'
            | '‽'
            | '⁇'..='⁉'
    ) || needs_no_space(c)
}

fn needs_no_space(stop: char) -> bool {
    matches!(stop, '。' | '｡' | '！' | '？')
}

/// Skips what may stand between a sentence's stop and its end: quotes, brackets, emphasis, and
/// citations such as `[1]`.
fn skip_closers(mut rest: &str) -> &str {
    loop {
        rest = rest.trim_start_matches(|c| {
            matches!(c, '"' | '\'' | '”' | '’' | '»' | ')' | ']' | '」' | '』' | '）' | '*' | '_')
                || chars::is_invisible(c)
        });
        let number = rest
            .strip_prefix('[')
            .map(|inner| inner.trim_start_matches(|c: char| c.is_ascii_digit()));
        match number.and_then(|after| after.strip_prefix(']')) {
            Some(after) => rest = after,
            None => return rest,
        }
    }
}

/// A run of stops, and what is round it.
struct Ending<'a> {
    sentence: &'a str,
    stops: &'a str,
    /// Whether a closing quote or bracket follows.
    is_enclosed: bool,
    is_spaced: bool,
    next: &'a str,
}

impl Ending<'_> {
    fn ends_sentence(&self) -> bool {
        if !self.is_spaced {
            return self.stops.ends_with(needs_no_space);
        }
        let is_ellipsis = self.stops.ends_with("..") || self.stops.ends_with('…');
        if is_ellipsis || self.is_enclosed {
            return !self.next.starts_with(char::is_lowercase);
        }
        self.stops != "." || self.is_full_stop()
    }

    /// Whether a lone `.` before a space ends the sentence, rather than an abbreviation. People
    /// often start a sentence in lower case, so that alone decides nothing.
    fn is_full_stop(&self) -> bool {
        let in_word = |c: char| c.is_alphanumeric() || matches!(c, '.' | '\'' | '’');
        let tail = self.sentence.chars().rev().take(LONGEST_ABBREVIATION + 1);
        let len: usize = tail.take_while(|&c| in_word(c)).map(char::len_utf8).sum();
        let (before, word) = self.sentence.split_at(self.sentence.len() - len);
        let is_one_of = |list: &[&str]| list.iter().any(|entry| entry.eq_ignore_ascii_case(word));
        let next = self.next.trim_start_matches(['*', '_', '"', '“']);
        let before_capital = next.starts_with(char::is_uppercase);
        match word.as_bytes() {
            _ if before.is_empty() && is_outline_letter(word) => false,
            // The number of an item, as in "**1. Plan**".
            [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9'] => {
                !before.ends_with(['*', '_']) || before.len() > 3
            }
            // "E. coli" and "J. R. Smith", but not "Take plan B. It works."
            [b'A'..=b'Z'] => {
                !(next.starts_with(char::is_lowercase)
                    || is_initial(next)
                    || ends_with_initial(before))
            }
            [letter, b'.', _, ..]
                if letter.is_ascii_alphabetic() && word.split('.').all(|part| part.len() == 1) =>
            {
                before_capital && !is_one_of(TITLES) && !word.starts_with('U')
            }
            b"Ms" | b"St" | b"v" => false,
            b"No" | b"p" => !next.starts_with(|c: char| c.is_ascii_digit()),
            _ => !is_one_of(TITLES) && (before_capital || !is_one_of(ABBREVIATIONS)),
        }
    }
}

fn is_initial(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', b'.', ..])
}

fn ends_with_initial(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', b'.', b' '] | [.., b' ', b'A'..=b'Z', b'.', b' '])
}

/// Appends the commas, semicolons, colons and dashes that end a clause.
pub(super) fn find_clause_marks(text: &str, opaque: &[Span], out: &mut Vec<Span>) {
    let mut at = 0;
    while let Some(start) = lanes::find(text.as_bytes(), at, |chunk| {
        lanes::within(chunk, b',', b'-')
            | lanes::within(chunk, b':', b';')
            | lanes::within(chunk, 0xd8, 0xef)
    }) {
        let Some(mark) = char_at(text, start) else { break };
        let repeats = if mark == '-' {
            text[start..].bytes().take_while(|&byte| byte == b'-').count()
        } else {
            1
        };
        at = start + mark.len_utf8() * repeats;
        let after_space = char_before(text, start).is_none_or(char::is_whitespace);
        let before_space = char_at(text, at).is_none_or(char::is_whitespace);
        let is_mark = match mark {
            // Not in "1,000", "10:30", "5–10" or "https://".
            ',' | ':' | '–' => {
                !super::words::is_between_digits(text, start..at) && !text[at..].starts_with("//")
            }
            // Not in "well-known", "-5" or "--force".
            '-' => after_space == before_space && (after_space || repeats > 1),
            _ => matches!(mark, ';' | '—' | '―' | '،' | '؛' | '、' | '，' | '：' | '；'),
        };
        if is_mark && overlapping(opaque, Span::new(start, at)).is_empty() {
            out.push(Span::new(start, at));
        }
    }
}

/// Appends the question marks in `zone` that are not part of an address.
pub(super) fn find_question_marks(text: &str, zone: Span, opaque: &[Span], out: &mut Vec<Span>) {
    let text = &text[..zone.end as usize];
    // Where the latest run of text without a space was read up to, and whether it is an address.
    let (mut read, mut in_address) = (zone.start as usize, false);
    let mut at = read;
    while let Some(start) = lanes::find(text.as_bytes(), at, |chunk| {
        lanes::equal(chunk, b'?') | lanes::within(chunk, 0xc2, 0xef)
    }) {
        at = text.ceil_char_boundary(start + 1);
        if !text[start..].starts_with(chars::is_question_mark) {
            continue;
        }
        let run =
            text[read..start].rsplit(|c: char| !c.is_ascii_graphic()).next().unwrap_or_default();
        in_address &= run.len() == start - read;
        in_address |= run.contains("www.")
            || (run.contains('/') && run.contains(['.', ':']))
            || run.starts_with('/');
        read = at;
        // At the very end of an address, it is the sentence's.
        let is_query = in_address
            && text.as_bytes()[start] == b'?'
            && text[at..].starts_with(|c: char| c.is_ascii_alphanumeric() || "&=%#/".contains(c));
        if !is_query && overlapping(opaque, Span::new(start, at)).is_empty() {
            out.push(Span::new(start, at));
        }
    }
}
