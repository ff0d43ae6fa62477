//! Keeps what `redact` matches out of records and reports. Rules still judge the original.
//!
//! Each byte of a match becomes `*`, so offsets hold.

use std::collections::HashMap;

use serde_json::Value;

use crate::message::Message;
use crate::runtime::{Evidence, Outcome, Pack};
use crate::support::sha256;
use crate::transcript::Transcript;

/// What one conversation has had masked.
#[derive(Default)]
pub(super) struct Masks {
    /// The turns of its latest piece, as they were written.
    pub(super) originals: Vec<Message>,
    /// By turn, each text that has a match, and its mask. Evidence may quote too little of a match
    /// for it to be found again, so it is masked by its place.
    texts: HashMap<String, Vec<(String, String)>>,
}

impl Masks {
    /// Takes the transcript's turns, and leaves masked ones for the reports.
    pub(super) fn take(&mut self, pack: &Pack, transcript: &mut Transcript, earlier_turns: usize) {
        self.originals.clear();
        for (number, turn) in (earlier_turns + 1..).zip(&mut transcript.turns) {
            let Message { id, answers, calls, .. } = &mut turn.message;
            let ids = calls.iter_mut().map(|call| &mut call.id).chain([id, answers]);
            ids.flatten().for_each(|id| hide_id(pack, id));
            self.originals.push(turn.message.clone());

            let Message { id, content, calls, .. } = &mut turn.message;
            let id = id.clone().unwrap_or_else(|| format!("t-{number}"));
            let of_calls = calls.iter_mut().flat_map(|call| {
                [Some(&mut call.name), Some(&mut call.input), call.output.as_mut()]
            });
            for text in of_calls.flatten().chain([content]) {
                if let Some(original) = hide(pack, text) {
                    self.texts.entry(id.clone()).or_default().push((original, text.clone()));
                }
            }
        }
    }

    pub(super) fn apply(&self, pack: &Pack, outcome: &Outcome) -> Outcome {
        let mut masked = outcome.clone();
        let Outcome { turn: _, reply, deltas, prompt, calls } = &mut masked;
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
            // A summary is a part of its turn, and may lack the words that announce a match.
            let mut said = self.texts.get(&outcome.turn).into_iter().flatten();
            let found = said.find_map(|(original, mask)| {
                Some(&mask[original.find(&delta.summary)?..][..delta.summary.len()])
            });
            found.inspect(|mask| delta.summary.replace_range(.., mask));
            texts.extend(delta.reason.iter_mut().chain([&mut delta.summary]));
            evidence.extend(&mut delta.evidence);
        }
        evidence.extend(verdicts.into_iter().flat_map(|verdict| &mut verdict.evidence));
        for piece in evidence {
            match piece {
                Evidence::Text { turn, text, start, end, .. }
                | Evidence::Concept { turn, text, start, end, .. } => {
                    let mut said = self.texts.get(turn).into_iter().flatten();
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
        masked
    }
}

/// Masks the matches in `text`, and gives what it was if it had any.
pub(super) fn hide(pack: &Pack, text: &mut String) -> Option<String> {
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

/// Ids must stay distinct, so one that has a match becomes a hash.
pub(super) fn hide_id(pack: &Pack, id: &mut String) {
    if let Some(original) = hide(pack, id) {
        // Letters only, so that the hash is never itself a match.
        let letter = |digit: char| char::from(b'a' + digit.to_digit(16).unwrap_or(0) as u8);
        *id = sha256(original).chars().take(20).map(letter).collect();
    }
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
