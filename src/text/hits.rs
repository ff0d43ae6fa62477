//! Lists of hits: spans of normalised text, sorted by start and then by end, which may overlap.

use super::normal::Normal;
use super::{Span, chars};

/// The hits that start at `start` or later.
#[inline]
pub(super) fn from(start: u32, hits: &[Span]) -> &[Span] {
    &hits[hits.partition_point(|hit| hit.start < start)..]
}

/// The hits that lie in `window`.
#[inline]
pub(super) fn inside(window: Span, hits: &[Span]) -> impl Iterator<Item = Span> {
    let starting = from(window.start, hits).iter().take_while(move |hit| hit.start < window.end);
    starting.filter(move |hit| hit.end <= window.end).copied()
}

/// Sorts the spans from `first` on, and makes one of each run of them that `belong` together.
#[inline]
pub(crate) fn sort_and_merge(
    spans: &mut Vec<Span>,
    first: usize,
    belong: impl Fn(Span, Span) -> bool,
) {
    if spans.len() - first < 2 {
        return;
    }
    // They come as a few sorted runs, which the stable sort merges in linear time.
    spans[first..].sort_by_key(|span| u64::from(span.start) << 32 | u64::from(span.end));
    let mut last = first;
    for index in first + 1..spans.len() {
        let next = spans[index];
        if belong(spans[last], next) {
            spans[last] = spans[last].hull(next);
        } else {
            last += 1;
            spans[last] = next;
        }
    }
    spans.truncate(last + 1);
}

/// A lexicon's hits, of which those [`inside`] the window count.
pub(super) struct Hits<'a> {
    pub(super) spans: &'a [Span],
    /// No hit has more bytes.
    pub(super) longest: u32,
    pub(super) window: Span,
    pub(super) normal: &'a Normal,
}

/// Each gives spans of the original, and how many steps it took.
impl Hits<'_> {
    pub(super) fn choose(&self, most: usize, out: &mut Vec<Span>) -> usize {
        let mut hits = inside(self.window, self.spans).peekable();
        let (mut free_from, mut chosen, mut read) = (0, 0, 0);
        while chosen < most
            && let Some(hit) = hits.next()
        {
            read += 1;
            if hit.start >= free_from && hits.peek().is_none_or(|longer| longer.start > hit.start) {
                out.push(self.normal.to_original(hit));
                free_from = hit.end;
                chosen += 1;
            }
        }
        read
    }

    pub(super) fn opening(&self) -> (Option<Span>, usize) {
        let mut hits = inside(self.window, self.spans);
        let Some(first) = hits.next() else { return (None, 0) };
        let before = &self.normal.text()[self.window.start as usize..first.start as usize];
        if let Some(letter) = before.find(chars::is_letter_or_digit) {
            return (None, letter);
        }
        let longest = hits.take_while(|hit| hit.start == first.start).last().unwrap_or(first);
        (Some(self.normal.to_original(longest)), before.len())
    }

    /// Where the window's words end, if it has a hit that could hide one that ends there.
    pub(super) fn overlapped_end(&self) -> Option<usize> {
        inside(self.window, self.spans).next()?;
        let text = &self.normal.text()[self.window.range()];
        Some(text.trim_end_matches(|c| !chars::is_letter_or_digit(c)).len())
    }

    pub(super) fn closing(&self) -> (Option<Span>, usize) {
        let text = &self.normal.text()[self.window.range()];
        let words = text.trim_end_matches(|c| !chars::is_letter_or_digit(c));
        let words_end = self.window.start + words.len() as u32;
        let mut read = text.len() - words.len();
        // No hit that starts further back than the longest could reach the end.
        let start = self.window.start.max(words_end.saturating_sub(self.longest));
        let near = inside(Span { start, ..self.window }, self.spans).inspect(|_| read += 1);
        let best = near
            .filter(|hit| hit.end >= words_end)
            .min_by_key(|hit| (hit.start, u32::MAX - hit.end));
        (best.map(|hit| self.normal.to_original(hit)), read)
    }
}
