//! Every phrase of a pack in one trie, whose edges are tokens.
//!
//! The edges live in one hash table, so a step costs the same however many phrases there are. A
//! token longer than a chunk takes several edges, which makes every comparison exact.

mod build;
mod scan;

use std::hint::select_unpredictable;

pub(super) use self::build::Trie;
#[cfg(any(test, feature = "compiler"))]
pub(crate) use self::build::check_phrase;
pub(super) use self::scan::Scratch;

/// A node of the trie. Phrases that fold alike end at the same one.
pub(super) type PhraseId = u32;

/// Where an edge that is not there leads. It is no phrase, and nothing follows it.
const NOWHERE: PhraseId = 0;

const ROOT: PhraseId = 1;

/// The kinds of edge.
#[derive(Clone, Copy)]
enum Part {
    /// A chunk that the token goes on after.
    Inner,
    /// The last chunk of a whole token.
    Last,
    /// The last chunk of the beginning of a token.
    Stem,
}

/// The node that an edge leaves and whether a space comes first, with room for a [`Part`].
#[inline(always)]
fn origin(from: PhraseId, spaced: bool) -> u32 {
    from << 3 | u32::from(spaced) << 2
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Edge {
    chunk: u64,
    /// An [`origin`] and a [`Part`].
    label: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// The one edge that leads here.
    edge: Edge,
    /// A bit for the first byte of each token that may follow, modulo 64.
    followers: u64,
    /// Bit `n` is set if a [`Part::Stem`] edge of `n + 1` bytes leaves the node.
    stems: u8,
    is_phrase: bool,
}

/// A cuckoo hash table from an edge to the node that it leads to. Every edge is in one of two
/// slots, so a look-up needs no loop.
#[derive(Debug)]
struct Edges {
    /// A power of two of them.
    slots: Vec<PhraseId>,
    seed: u64,
}

impl Edges {
    #[inline(always)]
    fn slots_of(&self, edge: Edge) -> [usize; 2] {
        let product = u128::from(edge.chunk ^ self.seed)
            * u128::from(u64::from(edge.label).wrapping_mul(GOLDEN) ^ self.seed.rotate_left(29));
        let hash = product as u64 ^ (product >> 64) as u64;
        [hash, hash >> 32].map(|half| half as usize & (self.slots.len() - 1))
    }

    #[inline(always)]
    fn get(&self, nodes: &[Node], edge: Edge) -> PhraseId {
        let [first, second] = self.slots_of(edge).map(|slot| self.slots[slot]);
        let unless_other = |id: PhraseId| {
            let other = nodes[id as usize].edge;
            select_unpredictable(
                (other.chunk ^ edge.chunk) | u64::from(other.label ^ edge.label) == 0,
                id,
                NOWHERE,
            )
        };
        unless_other(first) | unless_other(second)
    }
}

/// An odd number whose products mix well into their top bits.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

const OPENING_BITS: u32 = 17;

const STEM_BITS: u32 = 13;

/// How many of a token's first bytes tell which stems to try.
const STEM_KEY: usize = 3;

#[inline(always)]
fn slot(chunk: u64, bits: u32) -> usize {
    (chunk.wrapping_mul(GOLDEN) >> (u64::BITS - bits)) as usize
}

/// Some of a [`Trie`]'s phrases, ready to be searched for.
#[derive(Debug)]
pub(super) struct Phrases {
    nodes: Vec<Node>,
    edges: Edges,
    /// A bit for the [`slot`] of the first chunk of each phrase.
    openings: Box<[u64; 1 << (OPENING_BITS - 6)]>,
    /// By the [`slot`] of a token's first bytes: the root's [`Node::stems`] that it may have.
    opening_stems: Box<[u8; 1 << STEM_BITS]>,
    /// Whether any phrase starts with ASCII punctuation.
    opens_with_sign: bool,
}

impl Phrases {
    /// One more than the greatest [`PhraseId`].
    pub(super) fn id_limit(&self) -> usize {
        self.nodes.len()
    }
}
