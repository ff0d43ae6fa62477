//! Turns as the page quotes them: whole, with what is far from any mark folded away.

use std::ops::Range;

use serde::Serialize;

use crate::cli::report::{Turns, marks_in, word_end, word_start};
use crate::message::Role;
use crate::transcript::Transcript;

/// How much of a text is shown, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// Nothing is folded in a text up to this long.
    whole: usize,
    /// Beyond this, the middle of a stretch is not in the page at all.
    longest: usize,
}

impl Room {
    pub(super) const REPLY: Room = Room { whole: 3_000, longest: 200_000 };
    pub(super) const TURN: Room = Room { whole: 1_000, longest: 200_000 };
    /// For what is quoted again and again, such as instructions, or that nobody said.
    pub(super) const ASIDE: Room = Room { whole: 400, longest: 5_000 };
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "text", rename_all = "snake_case")]
pub(super) enum Piece {
    Plain(String),
    Marked(String),
    Added(String),
    Folded(String),
    /// How many characters.
    LeftOut(usize),
}

#[derive(Serialize)]
pub(super) struct TurnView {
    role: Role,
    id: String,
    text: Vec<Piece>,
    /// The tools that it calls.
    calls: Vec<String>,
}

impl TurnView {
    pub(super) fn new(
        transcript: &Transcript,
        turns: &Turns<'_>,
        index: usize,
        marks: Vec<Range<usize>>,
        room: Room,
    ) -> Self {
        let message = &transcript.turns[index].message;
        let room = if message.speaker().is_some() { room } else { Room::ASIDE };
        TurnView {
            role: message.role,
            id: turns.id(index).into_owned(),
            text: pieces(&message.content, marks, room),
            calls: message.calls.iter().map(|call| call.name.clone()).collect(),
        }
    }
}

/// A text with its marks. Its start and its end, where a question often is, always show.
pub(super) fn pieces(text: &str, marks: Vec<Range<usize>>, room: Room) -> Vec<Piece> {
    let marks = marks_in(marks);
    let reach = match text.len() <= room.whole {
        true => room.whole,
        false => (room.whole / (2 * marks.len() + 2)).max(80),
    };
    let (mut pieces, mut shown) = (Vec::new(), 0);
    for mark in marks {
        stretch(&text[shown..mark.start], Piece::Plain, reach, room, &mut pieces);
        stretch(&text[mark.clone()], Piece::Marked, room.whole, room, &mut pieces);
        shown = mark.end;
    }
    stretch(&text[shown..], Piece::Plain, reach, room, &mut pieces);
    pieces
}

/// Adds `text`, folding all but `reach` bytes at either end.
fn stretch(text: &str, kind: fn(String) -> Piece, reach: usize, room: Room, to: &mut Vec<Piece>) {
    if text.len() <= 3 * reach {
        return to.extend((!text.is_empty()).then(|| kind(text.to_owned())));
    }
    let (head, tail) = (word_end(text, 0, reach), word_start(text, text.len(), reach));
    let (folded, rest) = text[head..tail].split_at(word_end(&text[head..tail], 0, room.longest));
    to.extend([kind(text[..head].to_owned()), Piece::Folded(folded.to_owned())]);
    to.extend((!rest.is_empty()).then(|| Piece::LeftOut(rest.chars().count())));
    to.push(kind(text[tail..].to_owned()));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), ..Default::default() })]

        #[test]
        fn every_character_is_quoted_or_counted(
            text in "[aé語🙂 \u{3000}\n]{0,600}",
            cuts in prop::collection::vec((0..1500usize, 0..400usize), 0..3),
        ) {
            let cut = |(start, length)| {
                text.floor_char_boundary(start)..text.floor_char_boundary(start + length)
            };
            let room = Room { whole: 100, longest: 200 };
            let mut rest = text.chars();
            for piece in pieces(&text, cuts.into_iter().map(cut).collect(), room) {
                match piece {
                    Piece::LeftOut(count) => prop_assert!(rest.nth(count - 1).is_some()),
                    Piece::Plain(it) | Piece::Marked(it) | Piece::Added(it) | Piece::Folded(it) => {
                        prop_assert!(it.chars().all(|c| rest.next() == Some(c)))
                    }
                }
            }
            prop_assert_eq!(rest.as_str(), "");
        }
    }
}
