//! Keeps what `redact` matches out of records and reports. Rules still judge the original.
//!
//! Each byte of a match becomes `*`, so offsets hold.

use std::collections::HashMap;

use serde_json::Value;

use super::{Fault, Setup};
use crate::message::Message;
use crate::runtime::{Evidence, Item, Outcome, Pack};
use crate::support::sha256;
use crate::transcript::Transcript;

/// By turn, each text that has a match, and its mask. Evidence may quote too little of a match
/// for it to be found again, so it is masked by its place.
type Masks = HashMap<String, Vec<(String, String)>>;

/// Masks what one worker reads and judges.
pub(super) struct Masker {
    pack: Pack,
    /// The turns of the latest transcript, as they were written.
    originals: Vec<Message>,
    /// By the id of each conversation that has not ended.
    masks: HashMap<String, Masks>,
    latest: Outcome,
}

impl Setup {
    /// A fault's cause may quote the input.
    pub(crate) fn mask(&self, faults: &mut [Fault]) {
        faults.iter_mut().for_each(|fault| self.mask_text(&mut fault.message));
    }

    fn mask_text(&self, text: &mut String) {
        if self.masks_records {
            hide(&self.pack, text);
        }
    }
}

impl Masker {
    pub(super) fn new(pack: &Pack) -> Masker {
        let (originals, masks, latest) = Default::default();
        Masker { pack: pack.clone(), originals, masks, latest }
    }

    /// Takes the transcript's turns, and leaves masked ones for the reports.
    pub(super) fn begin(&mut self, transcript: &mut Transcript, earlier_turns: usize) {
        self.originals.clear();
        for (number, turn) in (earlier_turns + 1..).zip(&mut transcript.turns) {
            let Message { id, answers, calls, .. } = &mut turn.message;
            let ids = calls.iter_mut().map(|call| &mut call.id).chain([id, answers]);
            ids.flatten().for_each(|id| self.hide_id(id));
            self.originals.push(turn.message.clone());

            let id = turn.message.turn_id(number);
            let Message { content, calls, .. } = &mut turn.message;
            let of_calls = calls.iter_mut().flat_map(|call| {
                [Some(&mut call.name), Some(&mut call.input), call.output.as_mut()]
            });
            for text in of_calls.flatten().chain([content]) {
                if let Some(original) = hide(&self.pack, text) {
                    let masks = self.masks.entry(transcript.id.clone()).or_default();
                    masks.entry(id.clone()).or_default().push((original, text.clone()));
                }
            }
        }
    }

    pub(super) fn original(&self, index: usize) -> &Message {
        &self.originals[index]
    }

    pub(super) fn end(&mut self, transcript: &Transcript, items: &mut [Item]) {
        let masks = self.masks.remove(&transcript.id).unwrap_or_default();
        for item in items {
            item.source_turns.iter().for_each(|turn| mask_part(masks.get(turn), &mut item.summary));
            hide(&self.pack, &mut item.summary);
            hide(&self.pack, &mut item.reason);
        }
    }

    /// Ids must stay distinct, so one that has a match becomes a hash.
    pub(super) fn hide_id(&self, id: &mut String) {
        if let Some(original) = hide(&self.pack, id) {
            // Letters only, so that the hash is never itself a match.
            let letter = |digit: char| char::from(b'a' + digit.to_digit(16).unwrap_or(0) as u8);
            *id = sha256(original).chars().take(20).map(letter).collect();
        }
    }

    pub(super) fn outcome(&mut self, transcript: &Transcript, outcome: &Outcome) -> &Outcome {
        let (pack, masks) = (&self.pack, self.masks.get(&transcript.id));
        let said_in = |turn: &str| masks.and_then(|masks| masks.get(turn));
        self.latest.clone_from(outcome);
        let Outcome { turn: _, reply, deltas, prompt, calls } = &mut self.latest;
        let (mut texts, mut verdicts, mut evidence) = (Vec::new(), Vec::new(), Vec::new());
        if let Some(reply) = reply {
            texts.extend(reply.original.iter_mut().chain([&mut reply.surface]));
            verdicts.extend(&mut reply.verdicts);
        }
        if let Some(prompt) = prompt {
            texts.push(&mut prompt.surface);
            verdicts.extend(&mut prompt.verdicts);
        }
        for call in calls {
            texts.push(&mut call.name);
            verdicts.extend(&mut call.verdicts);
        }
        for delta in deltas {
            mask_part(said_in(&outcome.turn), &mut delta.summary);
            texts.extend(delta.reason.iter_mut().chain([&mut delta.summary]));
            evidence.extend(&mut delta.evidence);
        }
        evidence.extend(verdicts.into_iter().flat_map(|verdict| &mut verdict.evidence));
        for piece in evidence {
            match piece {
                Evidence::Text { turn, text, start, end, .. }
                | Evidence::Concept { turn, text, start, end, .. } => {
                    let mut said = said_in(turn).into_iter().flatten();
                    let found = said.find(|(original, _)| original.get(*start..*end) == Some(text));
                    found.inspect(|(_, mask)| mask[*start..*end].clone_into(text));
                    texts.push(text);
                }
                Evidence::Signal { value, .. } => hide_in_value(pack, value),
            }
        }
        for text in texts {
            hide(pack, text);
        }
        &self.latest
    }
}

/// A summary is a part of its turn, and may lack the words that announce a match.
fn mask_part(said: Option<&Vec<(String, String)>>, part: &mut String) {
    let mut said = said.into_iter().flatten();
    let found =
        said.find_map(|(original, mask)| Some(&mask[original.find(&**part)?..][..part.len()]));
    found.inspect(|mask| part.replace_range(.., mask));
}

/// Masks the matches in `text`, and gives what it was if it had any.
fn hide(pack: &Pack, text: &mut String) -> Option<String> {
    let spans = match pack.redact(None, text) {
        Ok((_, found)) if found.is_empty() => return None,
        Ok((_, found)) => Vec::from_iter(found.iter().map(|it| it.start..it.end)),
        // What is too costly to search may hold anything.
        Err(_) => Vec::from_iter(std::iter::once(0..text.len())),
    };
    let original = text.clone();
    for span in spans {
        text.replace_range(span.clone(), &"*".repeat(span.len()));
    }
    Some(original)
}

fn hide_in_value(pack: &Pack, value: &mut Value) {
    match value {
        Value::Array(values) => values.iter_mut().for_each(|it| hide_in_value(pack, it)),
        Value::String(text) => drop(hide(pack, text)),
        other => {
            let mut text = other.to_string();
            if hide(pack, &mut text).is_some() {
                *other = text.into();
            }
        }
    }
}
