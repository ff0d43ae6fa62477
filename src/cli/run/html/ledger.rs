//! An entry of the memory ledger, for a reader who has not met the runtime's terms.

use serde::Serialize;

use super::quote::{Room, TurnView};
use crate::cli::report::{Turns, clip};
use crate::cli::run::review::LedgerEntry;
use crate::transcript::Transcript;

const MOST_SOURCES: usize = 3;

/// The runtime's own reasons, which records keep as they are, and how the page says them.
const PLAIN_REASONS: [(&str, &str); 10] = [
    (
        "there is no item for it to act on",
        "it finishes, changes or takes back something that memory does not hold",
    ),
    ("no item was found to forget", "it asks to forget something that memory does not hold"),
    ("only a hypothesis", "raised, but not settled"),
    ("its reply was due a hedge", "the reply that said it needed a caution"),
    ("its summary is empty", "it says nothing"),
    (
        "no sentence of its turn has its quote or shares its content",
        "it was suggested for memory, but nothing in the turn says it",
    ),
    ("its target ", "what it refers to, "),
    ("put in doubt in ", "called into question in "),
    ("no rule promotes this ", "the policy has no rule that keeps this "),
    (
        "only the assistant said it, and no rule promotes such a ",
        "only the assistant said it, and the policy does not keep such a ",
    ),
];

#[derive(Serialize)]
pub(super) struct ItemView {
    conversation: String,
    fate: &'static str,
    kind: String,
    /// Absent where it is marked in one of the turns.
    summary: Option<String>,
    said: Vec<TurnView>,
    /// How many more turns said it.
    more: usize,
    why: String,
}

impl ItemView {
    pub(super) fn new(transcript: &Transcript, turns: &Turns<'_>, entry: &LedgerEntry) -> Self {
        let sources = entry.source_turns.iter().take(MOST_SOURCES);
        let mut said = Vec::from_iter(sources.filter_map(|id| turns.find(id, usize::MAX)));
        let more = entry.source_turns.len() - said.len();
        let mark = |at: &usize| {
            turns.text(*at).find(&entry.summary).map(|start| start..start + entry.summary.len())
        };
        // "Yes, do that" is remembered in the words of the proposal that it answers.
        if let Some(&first) = said.first().filter(|first| mark(first).is_none()) {
            let speaker = |at: usize| transcript.turns[at].message.speaker();
            let other = speaker(first).map(|speaker| speaker.other());
            let is_answered = |at: &usize| speaker(*at) == other && !turns.text(*at).is_empty();
            said.splice(..0, (0..first).rfind(is_answered).filter(|at| mark(at).is_some()));
        }
        let is_marked = said.iter().any(|at| mark(at).is_some());
        let view = |at: &usize| {
            let is_part = |mark: &std::ops::Range<usize>| mark.len() < turns.text(*at).trim().len();
            let marks = Vec::from_iter(mark(at).filter(is_part));
            TurnView::new(transcript, turns, *at, marks, Room::ASIDE)
        };
        ItemView {
            conversation: transcript.id.clone(),
            fate: entry.fate.label().1,
            kind: entry.kind.replace('_', " "),
            summary: (!is_marked).then(|| clip(&entry.summary, 2_000).into_owned()),
            said: said.iter().map(view).collect(),
            more,
            why: plainly(&entry.why),
        }
    }
}

/// A reason, or each of its two halves. What the policy's author wrote stays as it is.
fn plainly(why: &str) -> String {
    let reworded = |part: &str| {
        let mut known = PLAIN_REASONS.iter();
        let found = known.find_map(|(from, to)| Some(format!("{to}{}", part.strip_prefix(from)?)));
        found.unwrap_or_else(|| part.to_owned())
    };
    match why.split_once(": ") {
        Some((standing, cause)) => format!("{}: {}", reworded(standing), reworded(cause)),
        None => reworded(why),
    }
}
