//! Normalised text, and the way back to the original.
//!
//! Case is kept, for patterns that ask for it. The only white space is a single space, and
//! [`BARRIER`]. Runs that need no change are copied whole and cost no entry in the map.

use unicode_normalization::char::{canonical_combining_class, decompose_compatible};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick, is_nfkc_quick};

use super::Span;
use super::chars::{self, char_at};
use super::lanes::{self, BLOCK, Lanes};
use super::markdown::Hidden;

/// Stands for a block that prose leaves out, so that no phrase matches across it.
const BARRIER: &str = "\n";

/// How many marks compose with one letter, as in Unicode's stream-safe format.
const MOST_MARKS: usize = 30;

/// A part of the original that was replaced as a whole.
#[derive(Clone, Copy, Debug)]
struct Edit {
    original: Span,
    normal: Span,
}

#[derive(Debug, Default)]
pub(super) struct Normal {
    text: String,
    /// In order, and disjoint.
    edits: Vec<Edit>,
}

impl Normal {
    pub(super) fn of(original: &str) -> Normal {
        let mut normal = Normal::default();
        normal.set(original, &[]);
        normal
    }

    /// Normalises `original` without its `hidden` parts.
    pub(super) fn set(&mut self, original: &str, hidden: &[Hidden]) {
        self.text.clear();
        self.text.reserve(original.len());
        self.edits.clear();
        let mut at = 0;
        for part in hidden {
            self.append(&original[..part.span.start as usize], at);
            self.replace(part.span, if part.is_block() { BARRIER } else { "" });
            at = part.span.end as usize;
        }
        self.append(original, at);
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The least part of the original that gave `span`.
    pub(super) fn to_original(&self, span: Span) -> Span {
        let end = match self.last_edit(|edit| edit.normal.start < span.end) {
            Some(edit) => edit.original.end + span.end.saturating_sub(edit.normal.end),
            None => span.end,
        };
        Span { start: self.original_start(span.start), end }
    }

    fn original_start(&self, at: u32) -> u32 {
        match self.last_edit(|edit| edit.normal.start <= at) {
            Some(edit) if at < edit.normal.end => edit.original.start,
            Some(edit) => edit.original.end + (at - edit.normal.end),
            None => at,
        }
    }

    /// What a part of the original became, trimmed.
    pub(super) fn to_normal(&self, span: Span) -> Span {
        let [mut start, mut end] = [span.start, span.end].map(|at| {
            match self.last_edit(|edit| edit.original.start < at) {
                Some(edit) => edit.normal.end + at.saturating_sub(edit.original.end),
                None => at,
            }
        });
        let is_blank = |at: u32| is_space(self.text.as_bytes()[at as usize]);
        while start < end && is_blank(start) {
            start += 1;
        }
        while start < end && is_blank(end - 1) {
            end -= 1;
        }
        Span { start, end }
    }

    fn last_edit(&self, is_before: impl Fn(&Edit) -> bool) -> Option<&Edit> {
        self.edits[..self.edits.partition_point(is_before)].last()
    }

    fn append(&mut self, original: &str, start: usize) {
        let bytes = original.as_bytes();
        let mut at = self.skip_spaces(bytes, start);
        let mut carry = 0;
        for base in (start..bytes.len()).step_by(BLOCK) {
            let mut specials = find_specials(bytes, base, &mut carry);
            loop {
                specials &= u64::MAX.unbounded_shl(at.saturating_sub(base) as u32);
                if specials == 0 {
                    break;
                }
                let special = base + specials.trailing_zeros() as usize;
                specials &= specials - 1;
                self.text.push_str(&original[at..special]);
                at = match char_at(original, special) {
                    Some(c) if chars::is_emphasis(c) => self.append_emphasis(original, special),
                    Some('\x1b') => {
                        let end = special + escape_length(&bytes[special..]);
                        self.replace(Span::new(special, end), "");
                        end
                    }
                    Some('\t'..='\r') if !self.after_space() => {
                        self.text.push(' ');
                        special + 1
                    }
                    Some(c) if !c.is_ascii() => self.append_char(original, special, c),
                    _ => special,
                };
                at = self.skip_spaces(bytes, at);
            }
        }
        self.text.push_str(&original[at..]);
    }

    fn after_space(&self) -> bool {
        self.text.as_bytes().last().is_none_or(|&byte| is_space(byte))
    }

    /// Drops the ASCII white space at `at` if the text already ends with some.
    #[inline]
    fn skip_spaces(&mut self, bytes: &[u8], at: usize) -> usize {
        if !bytes.get(at).is_some_and(|&byte| is_space(byte)) || !self.after_space() {
            return at;
        }
        let end = lanes::find(bytes, at, |chunk| !spaces(chunk)).unwrap_or(bytes.len());
        self.replace(Span::new(at, end), "");
        end
    }

    /// Appends the character at `at`, and returns where the next one starts.
    fn append_char(&mut self, original: &str, at: usize, c: char) -> usize {
        let span = Span::new(at, at + c.len_utf8());
        let straight = chars::straighten(c);
        if c.is_whitespace() {
            self.replace(span, if self.after_space() { "" } else { " " });
        } else if straight != c {
            self.replace(span, straight.encode_utf8(&mut [0; 4]));
        } else if chars::is_invisible(c) {
            self.replace(span, "");
        } else if is_stable(c) {
            self.text.push(c);
        } else {
            return self.append_composed(original, at, c);
        }
        span.end as usize
    }

    /// Appends the NFKC form of the character at `at` and the marks on it.
    #[cold]
    fn append_composed(&mut self, original: &str, at: usize, first: char) -> usize {
        let mut span = Span::new(at, at + first.len_utf8());
        let mut cluster = String::new();
        if combines(first) && !self.after_space() && !self.text.ends_with(chars::keeps_its_form) {
            // The letter that it combines with was copied already.
            let letter =
                self.text.char_indices().rev().take(MOST_MARKS).find(|&(_, c)| !combines(c));
            if let Some((start, _)) =
                letter.filter(|&(_, c)| c.is_alphanumeric() && !chars::keeps_its_form(c))
            {
                span.start = self.take_back(start as u32, &mut cluster);
            }
        }
        cluster.push(first);
        let marks = original[span.end as usize..].chars().take_while(|&c| combines(c));
        for mark in marks.take(MOST_MARKS) {
            cluster.push(mark);
            span.end += mark.len_utf8() as u32;
        }
        let composed: String =
            cluster.nfkc().map(chars::straighten).map(chars::with_foldable_case).collect();
        // A spacing accent decomposes to a space and a mark.
        self.replace(span, if self.after_space() { composed.trim_start() } else { &composed });
        span.end as usize
    }

    /// Moves the text from `start` on to `taken`, and returns where that began in the original.
    fn take_back(&mut self, start: u32, taken: &mut String) -> u32 {
        let start = match self.last_edit(|edit| edit.normal.start <= start) {
            Some(edit) if start < edit.normal.end => edit.normal.start,
            _ => start,
        };
        let original = self.original_start(start);
        self.edits.truncate(self.edits.partition_point(|edit| edit.original.start < original));
        taken.extend(self.text.drain(start as usize..));
        original
    }

    /// Appends or drops the run of `*` and `_` at `at`, and returns its end.
    fn append_emphasis(&mut self, original: &str, at: usize) -> usize {
        let rest =
            original[at..].trim_start_matches(|c| chars::is_emphasis(c) || chars::is_invisible(c));
        let end = original.len() - rest.len();
        let mut later = rest.chars();
        let (before, after) = (self.text.chars().next_back(), later.next());
        let run = &original[at..end];
        if !emphasis_stays(before.unwrap_or(' '), run, after.unwrap_or(' '), later.next()) {
            self.replace(Span::new(at, end), "");
            return end;
        }
        for (offset, c) in original[at..end].char_indices() {
            let kept = match c {
                '*' | '＊' | '﹡' => "*",
                _ if chars::is_emphasis(c) => "_",
                _ => "",
            };
            self.replace(Span::new(at + offset, at + offset + c.len_utf8()), kept);
        }
        end
    }

    #[inline]
    fn replace(&mut self, original: Span, with: &str) {
        let normal = Span::new(self.text.len(), self.text.len() + with.len());
        self.text.push_str(with);
        match self.edits.last_mut() {
            _ if with.len() == 1 && original.end - original.start == 1 => {}
            Some(last) if with.is_empty() && last.normal == normal => {
                last.original.end = original.end
            }
            _ => self.edits.push(Edit { original, normal }),
        }
    }
}

/// Whether a run of `*` and `_` is part of what is said, and not Markdown's emphasis.
pub(super) fn emphasis_stays(before: char, run: &str, after: char, next: Option<char>) -> bool {
    if before.is_whitespace() {
        // A wildcard, as in "rm -rf *." A quote or a backtick may also open an emphasised phrase.
        let closes = ".,;:)]".contains(after)
            || "`'\"".contains(after) && !next.is_some_and(chars::is_letter_or_digit);
        return after.is_whitespace() || run == "*" && closes;
    }
    let is_bold = run.starts_with("**") && !after.is_ascii_digit()
        || run.starts_with('*') && (chars::is_unspaced(before) || chars::is_unspaced(after));
    chars::is_letter_or_digit(before) && chars::is_letter_or_digit(after) && !is_bold
}

/// How long the terminal's escape sequence at the start of `bytes` is (ECMA-48), or 1 for a lone ESC.
fn escape_length(bytes: &[u8]) -> usize {
    const LONGEST: usize = 256;
    let bytes = &bytes[..bytes.len().min(LONGEST)];
    let run = |from: usize, range: std::ops::Range<u8>| {
        from + bytes[from..].iter().take_while(|byte| range.contains(byte)).count()
    };
    let last = match bytes.get(1) {
        Some(b'[') => run(2, 0x20..0x40),
        // A title or a link's target, up to BEL or ESC \.
        Some(b']') => {
            return run(2, 0x20..0x7f) + usize::from(bytes.get(run(2, 0x20..0x7f)) == Some(&7));
        }
        Some(b'(' | b')') => 2,
        Some(b'\\') => 1,
        _ => return 1,
    };
    if bytes.get(last).is_some_and(u8::is_ascii_graphic) { last + 1 } else { 1 }
}

#[inline(always)]
fn is_space(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') <= b'\r' - b'\t')
}

#[inline(always)]
fn spaces(chunk: Lanes) -> Lanes {
    lanes::equal(chunk, b' ') | lanes::within(chunk, b'\t', b'\r')
}

/// A bit for each byte of the block at `base` that may not simply be copied. `carry` says whether
/// the previous block ended with a space.
#[inline(always)]
fn find_specials(bytes: &[u8], base: usize, carry: &mut u64) -> u64 {
    let block = lanes::load_block(bytes, base);
    let spaces = lanes::mask(block, |chunk| lanes::equal(chunk, b' '));
    let repeated = spaces & (spaces << 1 | std::mem::replace(carry, spaces >> (BLOCK - 1)));
    // Control characters, like all bytes outside ASCII, then have their top bit set.
    let unusual = lanes::mask(block, |chunk| chunk | (chunk - Lanes::splat(b' ')));
    let mut emphasis = lanes::mask(block, |it| lanes::equal(it, b'*') | lanes::equal(it, b'_'));
    if emphasis != 0 {
        // Most are in names such as `snake_case`, and stay.
        let letters = lanes::mask(block, lanes::letters_and_digits);
        emphasis &= !(letters << 1 & letters >> 1);
    }
    repeated | unusual | emphasis
}

/// Whether `c` stays as it is, whatever comes before it.
fn is_stable(c: char) -> bool {
    matches!(c, '–' | '—' | '•' | 'À'..='ÿ' | 'Ѐ'..='џ' | '\u{4e00}'..='\u{9fff}')
        || chars::keeps_its_form(c)
        || (canonical_combining_class(c) == 0
            && is_nfkc_quick(std::iter::once(c)) == IsNormalized::Yes
            && chars::with_foldable_case(c) == c)
}

/// Whether `c` may compose with, or be sorted among, what comes before it.
fn combines(c: char) -> bool {
    if c.is_ascii() {
        return false;
    }
    let mut first = None;
    decompose_compatible(c, |part| _ = first.get_or_insert(part));
    first.is_some_and(|c| {
        canonical_combining_class(c) != 0 || is_nfc_quick(std::iter::once(c)) == IsNormalized::Maybe
    }) && !chars::is_invisible(c)
}
