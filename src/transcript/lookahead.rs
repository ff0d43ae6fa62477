//! Learns, in a pass of its own, which conversations are scattered through a file and where they
//! end, so that all others can be let go as soon as the next one starts.
//!
//! A part that comes long after its conversation began is gathered in this pass. Otherwise every
//! conversation in between would wait for it, since they come out in the order of their starts.

use std::hash::BuildHasher;
use std::num::NonZeroU64;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::group::MAX_HELD_BYTES;
use super::record::{self, Part, Reader, Record, Records};
use super::{Labels, ReadOptions, Turn};
use crate::message::Message;

const FILTER_WORDS: usize = 2 << 20;

pub(super) struct Lookahead {
    /// By the hash of a conversation's id, the number of its last part that was not gathered. An
    /// id that is here by a collision is only held longer than it need be.
    last_parts: HashMap<u64, u64>,
    gathered: HashMap<Box<str>, Gathered>,
}

struct Gathered {
    /// The number of the first of the parts. All later ones are here too.
    first: u64,
    /// Empty once they have been handed over.
    parts: Vec<Packed>,
}

impl Lookahead {
    /// Gathers none of the first `already_read` parts with an id.
    pub(super) fn scan(
        mut reader: Box<dyn Reader>,
        already_read: u64,
        options: &ReadOptions,
    ) -> Lookahead {
        // A Bloom filter of the ids met so far: its size is fixed, however many there are.
        let mut met = vec![0u64; FILTER_WORDS];
        // The ids that began in this stretch of the file, and in the one before.
        let (mut recent, mut stretch_bytes) = (<[HashSet<u64>; 2]>::default(), 0);
        let mut found = Lookahead { last_parts: HashMap::default(), gathered: HashMap::default() };
        let (mut current, mut is_scattered, mut is_late, mut parts) = (None, false, false, 0);
        let mut records = Records::new();
        let mut more = true;
        while more {
            more = reader.read(&mut records);
            for (line, record) in records.drain(..) {
                stretch_bytes += record.bytes();
                if stretch_bytes > MAX_HELD_BYTES / 2 {
                    (recent[1], stretch_bytes) = (std::mem::take(&mut recent[0]), 0);
                }
                let Record::Part(Some(id), mut part) = record else { continue };
                parts += 1;
                let hash = hash(&id);
                if current != Some(hash) {
                    let word = &mut met[hash as usize % FILTER_WORDS];
                    let bits = (1..=5).fold(0, |bits, n| bits | 1 << (hash >> (64 - 6 * n) & 63));
                    is_scattered = *word & bits == bits;
                    is_late = is_scattered && !recent.iter().any(|began| began.contains(&hash));
                    if !is_scattered {
                        recent[0].insert(hash);
                    }
                    *word |= bits;
                    current = Some(hash);
                }
                if is_late && parts > already_read {
                    // The error is reported when the part is met again.
                    let _ = record::place(&mut part, line, options);
                    let new = || Gathered { first: parts, parts: Vec::with_capacity(1) };
                    found.gathered.entry(id.into()).or_insert_with(new).parts.push(part.into());
                } else if is_scattered {
                    found.last_parts.insert(hash, parts);
                }
            }
        }
        found
    }

    /// Whether a conversation that another has interrupted has more to come, after `parts` parts
    /// with an id.
    pub(super) fn resumes(&self, id: &str, parts: u64) -> bool {
        self.last_parts.get(&hash(id)).is_some_and(|&last| last > parts)
    }

    /// If the part of this number was gathered, whether it has yet to be handed over.
    pub(super) fn holds(&self, id: &str, part: u64) -> Option<bool> {
        let gathered = self.gathered.get(id).filter(|gathered| gathered.first <= part)?;
        Some(!gathered.parts.is_empty())
    }

    pub(super) fn take(&mut self, id: &str) -> impl Iterator<Item = Part> + use<> {
        let parts = self.gathered.get_mut(id).map(|gathered| std::mem::take(&mut gathered.parts));
        parts.into_iter().flatten().map(Part::from)
    }
}

fn hash(id: &str) -> u64 {
    FixedState::default().hash_one(id)
}

/// A short message takes a tenth of the room as JSON.
enum Packed {
    Json(Box<str>),
    Other(Box<Part>),
}

impl From<Part> for Packed {
    fn from(part: Part) -> Packed {
        let json = match &part.turns[..] {
            [Turn { message, labels, line }]
                if part.spans.is_empty()
                    && part.fields.is_empty()
                    && *labels == Labels::default() =>
            {
                let Message { role, content, id, fields, .. } = message;
                let rebuilt = Message {
                    id: id.clone(),
                    fields: fields.clone(),
                    ..Message::new(*role, content)
                };
                (rebuilt == *message).then(|| serde_json::json!([role, content, id, fields, line]))
            }
            _ => None,
        };
        json.map_or_else(|| Packed::Other(Box::new(part)), |it| Packed::Json(it.to_string().into()))
    }
}

impl From<Packed> for Part {
    fn from(packed: Packed) -> Part {
        let json = match packed {
            Packed::Json(json) => json,
            Packed::Other(part) => return *part,
        };
        let mut parser = serde_json::Deserializer::from_str(&json);
        // Our own reader has bounded the depth, at a little more than this parser's limit.
        parser.disable_recursion_limit();
        let (role, content, id, fields, line): (_, String, _, _, Option<NonZeroU64>) =
            serde::Deserialize::deserialize(&mut parser).expect("it was written just so");
        let message = Message { id, fields, ..Message::new(role, content) };
        Part { turns: vec![Turn { line, ..message.into() }], ..Part::default() }
    }
}
