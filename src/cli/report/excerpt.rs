//! Finds the turns that evidence cites, and cuts out the words around it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use anstyle::AnsiColor;

use super::{FAINT, Span, plain};
use crate::runtime::Evidence;
use crate::transcript::{Transcript, Turn};

/// A transcript's turns, by the ids that records give them.
pub(in crate::cli) struct Turns<'a> {
    turns: &'a [Turn],
    /// How many turns the conversation's earlier pieces had.
    earlier: usize,
    by_id: OnceCell<HashMap<Cow<'a, str>, Vec<usize>>>,
}

impl<'a> Turns<'a> {
    pub(in crate::cli) fn new(transcript: &'a Transcript, earlier: usize) -> Self {
        Turns { turns: &transcript.turns, earlier, by_id: OnceCell::new() }
    }

    pub(in crate::cli) fn id(&self, index: usize) -> Cow<'a, str> {
        match &self.turns[index].message.id {
            Some(id) => Cow::Borrowed(id),
            None => Cow::Owned(format!("t-{}", self.earlier + index + 1)),
        }
    }

    pub(in crate::cli) fn text(&self, index: usize) -> &'a str {
        &self.turns[index].message.content
    }

    /// The latest turn with this id, up to the one at `index`. Logs do repeat ids.
    pub(in crate::cli) fn find(&self, id: &str, index: usize) -> Option<usize> {
        let by_id = self.by_id.get_or_init(|| {
            let mut by_id = HashMap::<_, Vec<_>>::new();
            (0..self.turns.len()).for_each(|at| by_id.entry(self.id(at)).or_default().push(at));
            by_id
        });
        let places = by_id.get(id)?;
        places[..places.partition_point(|at| *at <= index)].last().copied()
    }

    /// The turn and bytes that evidence about the turn at `index` quotes, if it quotes a turn.
    pub(in crate::cli) fn locate(
        &self,
        evidence: &Evidence,
        index: usize,
    ) -> Option<(usize, Range<usize>)> {
        let (Evidence::Text { turn, text, start, end, within: None, .. }
        | Evidence::Concept { turn, text, start, end, within: None, .. }) = evidence
        else {
            return None;
        };
        let at = self.find(turn, index)?;
        (self.text(at).get(*start..*end) == Some(text)).then_some((at, *start..*end))
    }
}

/// Sorts ranges, and joins those that overlap or touch.
pub(in crate::cli) fn marks_in(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ranges
}

/// The start of `text`, ending in `…` if there was more than about `bytes` of it.
pub(in crate::cli) fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    let text = text.trim();
    match word_end(text, 0, bytes) {
        end if end == text.len() => Cow::Borrowed(text),
        end => Cow::Owned(format!("{}…", &text[..end])),
    }
}

/// How far a cut moves to fall between words, and how little text is not worth cutting off.
const SLACK: usize = 20;

/// Where to cut `text` about `bytes` after `from`.
pub(in crate::cli) fn word_end(text: &str, from: usize, bytes: usize) -> usize {
    if text.len() - from <= bytes + SLACK {
        return text.len();
    }
    let end = text.floor_char_boundary(from + bytes);
    let space = text[from..end].rfind(char::is_whitespace).map(|space| from + space);
    space.filter(|space| end - space <= SLACK).unwrap_or(end)
}

/// Where to cut `text` about `bytes` before `to`.
pub(in crate::cli) fn word_start(text: &str, to: usize, bytes: usize) -> usize {
    if to <= bytes + SLACK {
        return 0;
    }
    let start = text.ceil_char_boundary(to - bytes);
    let space = text[start..to].find(char::is_whitespace).filter(|space| *space <= SLACK);
    to - text[start + space.unwrap_or(0)..to].trim_start().len()
}

/// A stretch of a text, in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::cli) enum Excerpt<'a> {
    Context(&'a str),
    Marked(&'a str),
    /// Some text was left out here.
    Gap,
}

impl<'a> Excerpt<'a> {
    /// The sorted, separate `marks` of `text`, each with about `reach` bytes on either side.
    /// Without marks, the start of the text.
    pub(in crate::cli) fn around(text: &'a str, marks: &[Range<usize>], reach: usize) -> Vec<Self> {
        let mut pieces = Vec::new();
        let mut shown = 0;
        for (index, mark) in marks.iter().enumerate() {
            let tail = if index == 0 { 0 } else { word_end(text, shown, reach) };
            let head = word_start(text, mark.start, reach);
            if tail < head {
                pieces.extend([Excerpt::Context(&text[shown..tail]), Excerpt::Gap]);
                shown = head;
            }
            // A pattern can match a whole page.
            let end = word_end(&text[..mark.end], mark.start, 4 * reach);
            pieces.push(Excerpt::Context(&text[shown..mark.start]));
            pieces.push(Excerpt::Marked(&text[mark.start..end]));
            pieces.extend((end < mark.end).then_some(Excerpt::Gap));
            shown = mark.end;
        }
        let end = word_end(text, shown, if marks.is_empty() { 2 * reach } else { reach });
        pieces.push(Excerpt::Context(&text[shown..end]));
        pieces.extend((!text[end..].trim().is_empty()).then_some(Excerpt::Gap));
        pieces.retain(|piece| *piece != Excerpt::Context(""));
        pieces
    }

    /// For a terminal, where the marks must show without colour too.
    pub(in crate::cli) fn spans(pieces: &[Self]) -> Vec<Span<'a>> {
        let marked = AnsiColor::Magenta.on_default().bold();
        let spans = |piece: &Self| match *piece {
            Excerpt::Context(text) => vec![plain(text)],
            Excerpt::Marked(text) => vec![(marked, "«"), (marked, text), (marked, "»")],
            Excerpt::Gap => vec![(FAINT, " … ")],
        };
        pieces.iter().flat_map(spans).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn shown(text: &str, marks: &[Range<usize>], reach: usize) -> String {
        Excerpt::spans(&Excerpt::around(text, marks, reach)).iter().map(|span| span.1).collect()
    }

    #[test]
    fn cuts_between_words_and_joins_near_marks() {
        let filler = "lorem ipsum ".repeat(6);
        let text = format!("{filler}A and B {filler}C {filler}");
        let marks = ["A", "B", "C"].map(|word| text.find(word).unwrap()).map(|at| at..at + 1);
        assert_eq!(shown(&text, &marks, 10), " … ipsum «A» and «B» lorem … ipsum «C» lorem … ");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..Default::default() })]

        #[test]
        fn every_mark_is_shown_whatever_the_script(
            text in "[aé語🙂 \u{3000}\n]{0,200}",
            cuts in prop::collection::vec((0..600usize, 0..30usize), 0..5),
            reach in 8..40usize,
        ) {
            let cut = |(start, length)| {
                text.floor_char_boundary(start)..text.floor_char_boundary(start + length)
            };
            let marks = marks_in(cuts.into_iter().map(cut).collect());
            let pieces = Excerpt::around(&text, &marks, reach);
            for mark in marks {
                let shows = |piece: &Excerpt<'_>| {
                    matches!(piece, Excerpt::Marked(words) if text[mark.clone()].starts_with(words))
                };
                prop_assert!(pieces.iter().any(shows));
            }
        }
    }
}
