//! A program with its names resolved to indices, ready to run.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::reply::Wording;
use super::scorer::Concepts;
use super::signals::Datum;
use crate::pack::{Arithmetic, Comparison, Input, Member, Quantifier, Scalar, Search, Sense};
use crate::text::{LexiconId, Matcher};

/// The lists of rules run parallel to those of the [`Program`](crate::pack::Program).
#[derive(Debug)]
pub(super) struct Linked {
    pub(super) matcher: Matcher,
    /// What evidence calls each lexicon. The named ones come first, in the program's order.
    pub(super) lexicon_labels: Vec<String>,
    pub(super) concepts: Concepts,
    pub(super) nodes: Vec<Node>,
    /// The string and list literals. A string is a list of one.
    pub(super) literals: Vec<Strings>,
    /// How many values [`Node::Cached`] keeps.
    pub(super) cache_slots: usize,
    pub(super) running_searches: Vec<RunningSearch>,
    pub(super) signal_defaults: Vec<Option<Datum>>,
    pub(super) rules: Vec<LinkedRule>,
    /// What each `redact` finds.
    pub(super) redactions: Vec<LexiconId>,
    pub(super) guards: Vec<LinkedRule>,
    pub(super) guards_prompts: bool,
    /// Whether the calls of earlier turns are wanted.
    pub(super) reads_all_calls: bool,
    pub(super) reads_prompts: bool,
    pub(super) plans: Vec<Plan>,
    /// Made by the first stream.
    pub(super) unfinished_redactions: OnceLock<crate::text::Unfinished>,
    pub(super) wording: Wording,
    #[cfg(feature = "languages")]
    pub(super) languages: super::reply::Languages,
    pub(super) extracts: Vec<LinkedExtract>,
    /// By speaker.
    pub(super) trials: [Vec<Trial>; 2],
    pub(super) gates: Vec<NodeId>,
    pub(super) promotions: Vec<NodeId>,
    pub(super) expiries: Vec<NodeId>,
    pub(super) attributes: Vec<LinkedAttribute>,
    pub(super) paraphrase: Option<ParaphraseLexicons>,
    pub(super) reconcile: ReconcileLexicons,
}

#[derive(Debug)]
pub(super) struct LinkedRule {
    pub(super) needs: Option<NodeId>,
    pub(super) when: Option<NodeId>,
    pub(super) require: Option<NodeId>,
    /// The position of its verdict, which is by id.
    pub(super) verdict: usize,
}

#[derive(Debug)]
pub(super) struct LinkedExtract {
    pub(super) when: NodeId,
    pub(super) about: Option<NodeId>,
}

/// An `extract` to try on one speaker's sentences.
#[derive(Debug)]
pub(super) struct Trial {
    pub(super) extract: usize,
    /// If known, lexicons of which a sentence must have one.
    pub(super) cues: Option<Vec<LexiconId>>,
}

#[derive(Debug, Default)]
pub(super) struct ReconcileLexicons {
    pub(super) ignore: Option<LexiconId>,
    pub(super) negate: Option<LexiconId>,
    pub(super) refer: Option<LexiconId>,
    pub(super) direct: Option<LexiconId>,
    pub(super) split: Option<LexiconId>,
}

/// The lists of every `paraphrase`. `same` has a lexicon for each entry.
#[derive(Debug)]
pub(super) struct ParaphraseLexicons {
    pub(super) ignore: Vec<LexiconId>,
    pub(super) same: Vec<LexiconId>,
    pub(super) negate: Vec<LexiconId>,
    pub(super) value: Vec<LexiconId>,
    pub(super) distinguish: Vec<LexiconId>,
    pub(super) revise: Vec<LexiconId>,
    pub(super) add: Vec<LexiconId>,
}

#[derive(Debug)]
pub(super) struct LinkedAttribute {
    pub(super) id: String,
    pub(super) named: LexiconId,
    pub(super) value: Option<LexiconId>,
}

/// A search of earlier messages, whose result is kept up as the conversation goes.
#[derive(Debug)]
pub(super) struct RunningSearch {
    pub(super) lexicon: LexiconId,
    /// Looks at system messages alone, and not the whole history.
    pub(super) system_only: bool,
    /// Whether a rule asks for the matches themselves.
    pub(super) lists_matches: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NodeId(pub(super) u32);

/// An expression. Its operands have the types that the loader or the compiler checked.
#[derive(Debug)]
pub(super) enum Node {
    Bool(bool),
    Number(f64),
    String(u32),
    List(u32),
    /// The position of a constant in its enumeration.
    Constant(u8),
    Input(Input),
    Signal(u32),
    Known(u32),
    /// The variable of the quantifier that is this many others out.
    Variable(usize),
    /// A value that is worked out once for as long as it stays the same.
    Cached {
        slot: usize,
        level: Level,
        of: NodeId,
    },
    Not(NodeId),
    And(Box<[NodeId]>),
    Or(Box<[NodeId]>),
    Negate(NodeId),
    Length(NodeId),
    Compare(Comparison, NodeId, NodeId),
    Arithmetic(Arithmetic, NodeId, NodeId),
    In {
        item: NodeId,
        list: NodeId,
    },
    Contains {
        text: NodeId,
        part: NodeId,
    },
    Search(Search, NodeId, LexiconId),
    Concept(Sense, NodeId, u32),
    /// Asks a [`RunningSearch`].
    Running(Search, u32),
    Member(Member, NodeId),
    /// The sentences, clauses or words of `system`, a list that only grows.
    OfSystem(Member),
    Quantify {
        op: Quantifier,
        list: NodeId,
        body: NodeId,
        /// The position of its [`Plan`], if the list grows with the conversation.
        plan: Option<u32>,
    },
    Get {
        of: NodeId,
        key: NodeId,
        /// What the key asks of a string, such as its `words`.
        of_text: Option<Member>,
    },
    As(Scalar, NodeId),
    IsKnown {
        of: NodeId,
        rests_on_arguments: bool,
    },
    Position(NodeId),
    Only {
        when: NodeId,
        value: NodeId,
    },
}

/// How a quantifier finds the elements that matter without trying them all. Its condition, which
/// for `all` is that the body fails, holds only if each of these parts does.
#[derive(Debug, Default)]
pub(super) struct Plan {
    /// What reads the element alone, with the value that it must have.
    pub(super) own: Vec<(NodeId, bool)>,
    /// What does not read the element, likewise.
    pub(super) outer: Vec<(NodeId, bool)>,
    /// What reads the element alone, with what it must equal, which does not read it.
    pub(super) keys: Vec<(NodeId, NodeId)>,
    /// What a call's index must be above, and whether it may also be equal.
    pub(super) after: Vec<(NodeId, bool)>,
    /// What a sum adds, if that reads the element alone.
    pub(super) amount: Option<NodeId>,
    pub(super) rest: Rest,
}

/// The parts of a condition that a [`Plan`] has no place for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rest {
    #[default]
    Nothing,
    /// If they hold of one call, they hold of every later one.
    Rising,
    Anything,
}

/// How often a value can change, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    #[default]
    Message,
    Sentence,
    /// With each candidate or item.
    Candidate,
}

/// A list of strings that can also be asked as a set.
#[derive(Debug, Default)]
pub(super) struct Strings {
    pub(super) items: Vec<String>,
    positions: OnceLock<HashMap<String, usize>>,
}

impl Strings {
    pub(super) fn new(items: Vec<String>) -> Strings {
        Strings { items, positions: OnceLock::new() }
    }

    pub(super) fn position(&self, item: &str) -> Option<usize> {
        let index =
            || self.items.iter().cloned().enumerate().rev().map(|(at, s)| (s, at)).collect();
        self.positions.get_or_init(index).get(item).copied()
    }
}

impl Linked {
    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}
