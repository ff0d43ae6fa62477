//! Joins the chunks of streamed replies. Each format says what a chunk of its own holds.

use std::collections::{BTreeMap, VecDeque};

use serde_json::Value;

use super::content::Content;
use super::reading::Reading;
use super::warning::Note;
use super::{Turn, json, message, unsaid};
use crate::message::{Role, ToolCall};

/// A proxy's log interleaves its streams. With more than this open, the oldest is ended.
const MAX_OPEN: usize = 1024;

/// One record of a stream.
#[derive(Default)]
pub(super) struct Chunk {
    /// Its stream, if each chunk names that.
    pub(super) stream: Option<String>,
    /// Whether it is sure to be the first.
    pub(super) begins: bool,
    pub(super) ending: Ending,
    pub(super) deltas: Vec<Delta>,
    /// What gives the reply its id and signals.
    pub(super) source: Value,
    /// All that the stream came to, if the last chunk repeats it.
    pub(super) whole: Vec<Turn>,
}

/// What it means if a stream's end never comes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Ending {
    /// The log was cut off.
    #[default]
    Marked,
    /// Nothing: it ends where something else starts.
    Unmarked,
    /// Chunks look like whole responses, so without a stream's name they may each have been one.
    TellsApart,
}

/// What a chunk adds to one of the replies that were asked for.
#[derive(Default)]
pub(super) struct Delta {
    pub(super) choice: u64,
    pub(super) content: Content,
    /// Pieces of calls, each with its call's index.
    pub(super) calls: Vec<(u64, ToolCall)>,
    /// Whole parts of the text, which count only if no piece of it came.
    pub(super) repeats: Vec<String>,
    pub(super) ends: bool,
}

impl Chunk {
    pub(super) fn of(delta: Delta) -> Chunk {
        Chunk { deltas: vec![delta], ..Chunk::default() }
    }
}

/// A reply that is whole.
pub(super) struct Joined {
    pub(super) line: u64,
    /// The stream's first record.
    pub(super) first: Value,
    pub(super) turns: Vec<Turn>,
}

#[derive(Default)]
pub(super) struct Streams {
    open: VecDeque<Open>,
    joined: Vec<Result<Joined, (u64, String)>>,
}

struct Open {
    line: u64,
    name: Option<String>,
    ending: Ending,
    chunks: u64,
    first: Value,
    source: Value,
    choices: BTreeMap<u64, Delta>,
    whole: Vec<Turn>,
    /// The chunks that are kept apart until an end shows that they were chunks.
    doubtful: Vec<(u64, Value, Vec<Delta>)>,
}

impl Streams {
    /// Whether a chunk is a whole response, which its format has a better way to read.
    pub(super) fn stands_alone(&self, chunk: &Chunk) -> bool {
        chunk.ending == Ending::TellsApart
            && chunk.deltas.iter().all(|delta| delta.ends)
            && self.find(chunk).is_none()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    fn find(&self, chunk: &Chunk) -> Option<usize> {
        self.open.iter().rposition(|open| open.name == chunk.stream && open.ending == chunk.ending)
    }

    pub(super) fn add(
        &mut self,
        line: u64,
        record: &Value,
        mut chunk: Chunk,
        reading: &Reading<'_>,
    ) {
        for delta in &mut chunk.deltas {
            delta.content.account(reading);
            delta.calls.iter().for_each(|(_, call)| reading.take_text(&call.input));
        }
        if let Some(at) = self.find(&chunk).filter(|_| chunk.begins) {
            self.close(at, reading);
        }
        let at = match self.find(&chunk) {
            Some(at) => at,
            // Counts of tokens follow the end.
            None if !chunk.begins
                && chunk.whole.is_empty()
                && chunk.deltas.iter().all(is_blank) =>
            {
                return;
            }
            None => self.start(line, record, &mut chunk, reading),
        };
        let open = &mut self.open[at];
        open.chunks += 1;
        let may_end = chunk.deltas.iter().any(|delta| delta.ends);
        if open.ending == Ending::TellsApart && open.name.is_none() && !may_end {
            return open.doubtful.push((line, record.clone(), chunk.deltas));
        }
        let earlier = open.doubtful.drain(..).flat_map(|(_, _, deltas)| deltas);
        for delta in earlier.chain(chunk.deltas) {
            append(open.choices.entry(delta.choice).or_default(), delta);
        }
        open.whole = chunk.whole;
        if may_end && open.choices.values().all(|choice| choice.ends) {
            self.close(at, reading);
        }
    }

    fn start(
        &mut self,
        line: u64,
        record: &Value,
        chunk: &mut Chunk,
        reading: &Reading<'_>,
    ) -> usize {
        self.close_all(|open| open.ending == Ending::Unmarked, reading);
        if self.open.len() == MAX_OPEN {
            self.close(0, reading);
        }
        self.open.push_back(Open {
            line,
            name: chunk.stream.take(),
            ending: chunk.ending,
            chunks: 0,
            first: record.clone(),
            source: chunk.source.take(),
            choices: BTreeMap::new(),
            whole: Vec::new(),
            doubtful: Vec::new(),
        });
        self.open.len() - 1
    }

    /// Something else has come, which ends the streams that could not be told from a later one.
    pub(super) fn interrupt(&mut self, reading: &Reading<'_>) {
        self.close_all(|open| open.name.is_none() || open.ending == Ending::Unmarked, reading);
    }

    /// `[DONE]`, which ends a stream properly, if it is clear which.
    pub(super) fn done(&mut self, reading: &Reading<'_>) {
        if let [only] = self.open.make_contiguous() {
            only.choices.values_mut().for_each(|choice| choice.ends = true);
            self.close(0, reading);
        }
    }

    pub(super) fn finish(&mut self, reading: &Reading<'_>) {
        self.close_all(|_| true, reading);
    }

    /// The replies that have become whole, or the line and cause of a fault in one.
    pub(super) fn take(&mut self) -> Vec<Result<Joined, (u64, String)>> {
        std::mem::take(&mut self.joined)
    }

    fn close_all(&mut self, is_over: impl Fn(&Open) -> bool, reading: &Reading<'_>) {
        while let Some(at) = self.open.iter().position(&is_over) {
            self.close(at, reading);
        }
    }

    fn close(&mut self, at: usize, reading: &Reading<'_>) {
        let Some(open) = self.open.remove(at) else { return };
        let Open { line, first, source, choices, whole, doubtful, ending, chunks, .. } = open;
        let is_cut_off = choices.values().any(|choice| !choice.ends && !is_blank(choice));
        // A whole response that gives no reason for its end has a name too, but no second chunk.
        let should_end = ending == Ending::Marked || ending == Ending::TellsApart && chunks > 1;
        if should_end && is_cut_off || doubtful.len() > 1 {
            let verdict = if is_cut_off {
                "is judged as far as it goes"
            } else {
                "each chunk is judged alone"
            };
            let message =
                format!("the stream that starts on line {line} has no end, and {verdict}");
            reading.note(Note::new("no end", message));
        }
        if !whole.is_empty() {
            if let Some(pieces) = choices.into_values().find_map(|it| unrepeated(it, &whole)) {
                let pieces = json::excerpt(&pieces);
                let message = format!(
                    "the stream that starts on line {line} differs from its last event, and only \
                     that is judged: {pieces}"
                );
                reading.note(Note::new("differs", message));
            }
            return self.joined.push(Ok(Joined { line, first, turns: whole }));
        }
        let is_joined = doubtful.is_empty() || !choices.is_empty();
        let joined = is_joined.then(|| (line, first, choices.into_values().collect()));
        for (line, first, choices) in joined.into_iter().chain(doubtful) {
            let mut turns = Vec::new();
            let read = choices.into_iter().try_for_each(
                |Delta { mut content, calls, repeats, .. }| {
                    if content.text.is_empty() {
                        repeats.iter().for_each(|text| content.add_text(text));
                    }
                    content.calls.extend(calls.into_iter().map(|(_, call)| call));
                    message::push(Role::Assistant, content, &source, reading, &mut turns)
                },
            );
            let joined = Joined { line, first, turns };
            self.joined.push(read.map(|()| joined).map_err(|why| (line, why)));
        }
    }
}

/// The words that were streamed, unless `whole` has them.
fn unrepeated(pieces: Delta, whole: &[Turn]) -> Option<String> {
    let mut streamed = pieces.content.text;
    unsaid::remove(&mut streamed);
    let replies = whole.iter().filter(|turn| turn.message.role == Role::Assistant);
    let said = String::from_iter(replies.flat_map(|turn| turn.message.content.split_whitespace()));
    (!said.contains(&String::from_iter(streamed.split_whitespace()))).then_some(streamed)
}

fn is_blank(delta: &Delta) -> bool {
    delta.content.is_blank() && delta.calls.is_empty() && delta.repeats.is_empty()
}

fn append(reply: &mut Delta, delta: Delta) {
    reply.ends |= delta.ends;
    reply.repeats.extend(delta.repeats);
    reply.content.is_broken_off |= !delta.calls.is_empty();
    reply.content.run_on(delta.content);
    for (index, piece) in delta.calls {
        // Some servers give every call the index 0. A reply has few; the bound keeps this linear.
        let known = reply.calls.iter_mut().rev().take(256).find(|(known, _)| *known == index);
        match known.filter(|(_, call)| piece.id.is_none() || piece.id == call.id) {
            Some((_, call)) => {
                call.input.push_str(&piece.input);
                if call.name.is_empty() {
                    call.name = piece.name;
                }
            }
            None => reply.calls.push((index, piece)),
        }
    }
}
