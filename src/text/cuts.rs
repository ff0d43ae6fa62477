//! Finds where sentences end in a text that is still being written.
//!
//! Each gap between two words is looked at once, when the second word begins. So the cuts depend on
//! the text alone, never on how it arrived. Where what follows could still change the splitter's
//! mind, there is no cut.

use super::Span;
use super::sentences::{read_line, split_paragraph};

/// The splitter looks no further back from a stop than this many bytes.
const LOOK_BACK: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Cuts {
    read: usize,
    /// Where the gap began, if `read` is in one.
    gap: Option<usize>,
    latest_cut: usize,
    /// Where the sentence at hand starts, after any list marker.
    sentence: usize,
    line: usize,
    words_in_line: usize,
    /// The mark and the length of the code fence that is open.
    fence: Option<(char, usize)>,
    /// The length of the run of backticks that opened inline code.
    open_ticks: usize,
    spans: Vec<Span>,
}

impl Cuts {
    /// The next place where a sentence, or a line of code, begins. `text` must only ever grow.
    pub(crate) fn next(&mut self, text: &str) -> Option<usize> {
        while let Some(c) = text[self.read..].chars().next() {
            let (start, mut seen) = (self.read, self.read + c.len_utf8());
            let before = &text[..start];
            let is_citation = c.is_ascii_digit()
                && self.gap.is_some()
                && before.ends_with(|c: char| c == '[' || c.is_ascii_digit());
            if !c.is_alphanumeric() || is_citation {
                self.gap.get_or_insert(start);
            } else if let Some(gap) = self.gap.or((start == 0).then_some(0)) {
                // "J. R" is one name if a stop comes next.
                if c.is_ascii_uppercase() && ends_with_lone_capital(&text[..gap]) {
                    seen += text[seen..].chars().next()?.len_utf8();
                }
                (self.gap, self.read) = (None, start + c.len_utf8());
                match self.cut_in(&text[..seen], gap, start) {
                    Some(cut) if cut > self.latest_cut && gap > 0 => {
                        self.latest_cut = cut;
                        return Some(cut);
                    }
                    _ => continue,
                }
            }
            self.read = seen;
        }
        None
    }

    /// How much of the text it took to find the latest cut.
    pub(crate) fn read(&self) -> usize {
        self.read
    }

    /// The cut that the word at `word`, after a gap from `gap`, shows to be one.
    fn cut_in(&mut self, text: &str, gap: usize, word: usize) -> Option<usize> {
        let mut is_new_paragraph = false;
        let mut counted = gap;
        for (offset, _) in text[gap..word].match_indices('\n') {
            let end = gap + offset;
            self.count_ticks(&text[counted..end]);
            if self.end_line(text[self.line..end].trim_end_matches('\r')) {
                (is_new_paragraph, self.open_ticks) = (true, 0);
            }
            (self.line, self.words_in_line, counted) = (end + 1, 0, end + 1);
        }
        self.words_in_line += 1;
        let was_in_code = self.open_ticks > 0;
        // A list's number is a word, so it takes a second to tell that a line is an item.
        if self.words_in_line <= 2 && self.fence.is_none() {
            let line = read_line(&text[self.line..]);
            if line.opens {
                (is_new_paragraph, self.open_ticks) = (true, 0);
                self.sentence = self.sentence.max(self.line + line.indent);
            }
        }
        self.count_ticks(&text[counted..word]);
        if is_new_paragraph && self.line > self.latest_cut {
            self.sentence = self.sentence.max(self.line);
            return Some(self.line);
        }

        let line = &text[self.line..];
        let is_code = self.fence.is_some()
            || line.starts_with('\t')
            || line.starts_with("    ")
            || was_in_code;
        if is_code || &text[gap..word] == " " || self.sentence > gap {
            return None;
        }
        let start = text.floor_char_boundary(gap.saturating_sub(LOOK_BACK)).max(self.sentence);
        self.spans.clear();
        split_paragraph(
            text,
            Span::new(start, text.len()),
            &[Span::new(start, gap)],
            &mut self.spans,
        );
        let next =
            self.spans[1..].iter().map(|span| span.start as usize).rfind(|at| *at <= word)?;
        self.sentence = next;
        Some(if self.line > gap && text[self.line.min(next)..next].trim().is_empty() {
            self.line
        } else {
            next
        })
    }

    /// Takes in a whole line, and says whether no later line continues it.
    fn end_line(&mut self, line: &str) -> bool {
        let content = line.trim_start_matches([' ', '\t', '>']);
        let mark = content.chars().next().filter(|mark| matches!(mark, '`' | '~'));
        let rest = mark.map_or(content, |mark| content.trim_start_matches(mark));
        let fence = mark.zip(Some(content.len() - rest.len()).filter(|length| *length >= 3));
        match (self.fence, fence) {
            (None, Some(_)) if !rest.contains('`') => self.fence = fence,
            (None, _) => return read_line(line).closes,
            (Some(open), Some(close)) if open.0 == close.0 && open.1 <= close.1 => {
                self.fence = self.fence.filter(|_| !rest.trim().is_empty());
            }
            (Some(_), _) => {}
        }
        true
    }

    fn count_ticks(&mut self, part: &str) {
        for run in part.split(|c| c != '`').map(str::len).filter(|run| *run > 0) {
            match self.open_ticks {
                0 => self.open_ticks = run,
                open if open == run => self.open_ticks = 0,
                _ => {}
            }
        }
    }
}

fn ends_with_lone_capital(text: &str) -> bool {
    let rest = text.strip_suffix(|c: char| c.is_ascii_uppercase());
    rest.is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
}
