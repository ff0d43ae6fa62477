//! Reads phrases, and builds their trie.

use foldhash::HashMap;

use super::{
    Edge, Edges, GOLDEN, NOWHERE, Node, OPENING_BITS, Part, PhraseId, Phrases, ROOT, STEM_BITS,
    STEM_KEY, origin, slot,
};
use crate::text::normal::Normal;
use crate::text::tokens::{Tokens, first_bytes};
use crate::text::{TermError, chars};

/// Stands for the `*` that ends a word, while the phrase is normalised. It is a noncharacter.
const ANY_ENDING: &str = "\u{fdd0}";

/// All of a pack's phrases.
#[derive(Debug)]
pub(in crate::text) struct Trie {
    /// By node: the edge that leads to it, from an earlier one.
    edges: Vec<Edge>,
    ids: HashMap<Edge, PhraseId>,
    normal: Normal,
    tokens: Tokens,
}

impl Trie {
    pub(in crate::text) fn new() -> Trie {
        Trie {
            edges: vec![Edge::default(); ROOT as usize + 1],
            ids: HashMap::default(),
            normal: Normal::default(),
            tokens: Tokens::default(),
        }
    }

    pub(in crate::text) fn add(&mut self, phrase: &str) -> Result<PhraseId, TermError> {
        if phrase.contains('*') {
            self.normal.set(&mark_endings(phrase), &[]);
        } else {
            self.normal.set(phrase, &[]);
        }
        self.tokens.set(self.normal.text().trim_end());
        let len = self.tokens.folded().len();
        let (mut node, mut at) = (ROOT, 0);
        while at < len {
            let spaced = self.tokens.folded()[at] == b' ';
            let start = at + usize::from(spaced);
            let end = self.tokens.end_of(start);
            let is_stem = self.tokens.folded()[end..].starts_with(ANY_ENDING.as_bytes());
            node = self.add_token(node, spaced, start, is_stem);
            at = end + if is_stem { ANY_ENDING.len() } else { 0 };
        }
        if node == ROOT {
            return Err(TermError::new(
                "this phrase is empty",
                "white space and invisible characters are not matched; write at least one word or sign",
            ));
        }
        Ok(node)
    }

    fn add_token(
        &mut self,
        mut node: PhraseId,
        mut spaced: bool,
        mut at: usize,
        is_stem: bool,
    ) -> PhraseId {
        loop {
            let piece = self.tokens.piece(at);
            let part = match (piece.is_last, is_stem) {
                (false, _) => Part::Inner,
                (true, false) => Part::Last,
                (true, true) => Part::Stem,
            };
            let edge = Edge { chunk: piece.chunk, label: origin(node, spaced) | part as u32 };
            node = *self.ids.entry(edge).or_insert_with(|| {
                self.edges.push(edge);
                self.edges.len() as PhraseId - 1
            });
            if piece.is_last {
                return node;
            }
            (spaced, at) = (false, piece.end);
        }
    }

    /// Prepares to search for the `wanted` phrases, and changes each to its number in the result.
    pub(in crate::text) fn select<'a>(
        &self,
        wanted: impl Iterator<Item = &'a mut PhraseId>,
    ) -> Phrases {
        let mut nodes = vec![Node::default(); ROOT as usize + 1];
        let mut new_ids = vec![NOWHERE; self.edges.len()];
        new_ids[ROOT as usize] = ROOT;
        let mut path = Vec::new();
        for phrase in wanted {
            let ancestors =
                std::iter::successors(Some(*phrase), |&id| Some(self.edges[id as usize].from()));
            path.extend(ancestors.take_while(|&id| new_ids[id as usize] == NOWHERE));
            while let Some(id) = path.pop() {
                let edge = self.edges[id as usize];
                let from = new_ids[edge.from() as usize];
                nodes[from as usize].followers |= 1 << (edge.chunk % 64);
                nodes[from as usize].stems |= edge.stem_bit();
                new_ids[id as usize] = nodes.len() as PhraseId;
                nodes.push(Node {
                    edge: Edge { label: origin(from, false) | edge.label & 7, ..edge },
                    ..Node::default()
                });
            }
            *phrase = new_ids[*phrase as usize];
            nodes[*phrase as usize].is_phrase = true;
        }
        Phrases::new(nodes)
    }
}

impl Edge {
    fn from(self) -> PhraseId {
        self.label >> 3
    }

    /// Its bit in [`Node::stems`], or zero if it is no stem.
    fn stem_bit(self) -> u8 {
        let last_byte = self.chunk.max(1).ilog2() / 8;
        u8::from(self.label & 3 == Part::Stem as u32) << last_byte
    }
}

impl Phrases {
    fn new(nodes: Vec<Node>) -> Phrases {
        let mut phrases = Phrases {
            edges: Edges::new(&nodes),
            nodes,
            openings: Box::new([0; _]),
            opening_stems: Box::new([0; _]),
            opens_with_sign: false,
        };
        for edge in phrases.nodes.iter().map(|node| node.edge).filter(|edge| edge.from() == ROOT) {
            let first = char::from(edge.chunk as u8);
            phrases.opens_with_sign |= first.is_ascii() && !chars::is_word(first);
            match edge.stem_bit() {
                0 => {
                    let bit = slot(edge.chunk, OPENING_BITS);
                    phrases.openings[bit / 64] |= 1 << (bit % 64);
                }
                // Too short to be told by the key, so tried on every token.
                bit if bit < 1 << (STEM_KEY - 1) => {
                    phrases.opening_stems.iter_mut().for_each(|stems| *stems |= bit)
                }
                bit => {
                    phrases.opening_stems[slot(first_bytes(edge.chunk, STEM_KEY), STEM_BITS)] |= bit
                }
            }
        }
        phrases
    }
}

impl Edges {
    fn new(nodes: &[Node]) -> Edges {
        // Under half full, nearly every seed finds room for all.
        let size = (nodes.len() * 5 / 2).next_power_of_two();
        let mut seed = GOLDEN;
        loop {
            seed = seed.wrapping_mul(GOLDEN).rotate_left(17);
            let mut edges = Edges { slots: vec![NOWHERE; size], seed };
            if (ROOT + 1..nodes.len() as PhraseId).all(|id| edges.insert(nodes, id)) {
                return edges;
            }
        }
    }

    /// Moves other edges to their second slots to make room, and gives up if that goes on too long.
    fn insert(&mut self, nodes: &[Node], mut id: PhraseId) -> bool {
        const MOST_MOVES: usize = 200;
        let mut taken = usize::MAX;
        for _ in 0..MOST_MOVES {
            let [first, second] = self.slots_of(nodes[id as usize].edge);
            taken = if first == taken { second } else { first };
            id = std::mem::replace(&mut self.slots[taken], id);
            if id == NOWHERE {
                return true;
            }
        }
        false
    }
}

/// Replaces each `*` that ends a word. Those that close emphasis, as in `*two*`, are left for
/// normalising to remove.
fn mark_endings(phrase: &str) -> String {
    let mut marked = String::with_capacity(phrase.len() + ANY_ENDING.len());
    let mut emphasised = false;
    let mut rest = phrase;
    while let Some(at) = rest.find('*') {
        let (before, stars) = rest.split_at(at);
        rest = stars.trim_start_matches('*');
        let stars = &stars[..stars.len() - rest.len()];
        let after_word = before.ends_with(chars::is_letter_or_digit);
        let before_word = rest.starts_with(chars::is_letter_or_digit);
        let is_ending = after_word && !before_word && !emphasised && stars.len() == 1;
        marked.push_str(before);
        marked.push_str(if is_ending { ANY_ENDING } else { stars });
        if after_word != before_word {
            emphasised = before_word;
        }
    }
    marked + rest
}

#[cfg(any(test, feature = "compiler"))]
pub(crate) fn check_phrase(phrase: &str) -> Result<(), TermError> {
    Trie::new().add(phrase).map(drop)
}
