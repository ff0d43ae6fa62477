//! Compiles lexicons to a graph whose leaves are phrases and patterns.
//!
//! Equal nodes are shared, so what many lexicons have in common is evaluated once. A node's
//! children have lower ids than it has.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::index::{Coverage, Index};
use super::pattern::{self, Pattern, TOTAL_SIZE_LIMIT};
use super::phrases::{PhraseId, Trie};
use super::{LexiconId, LexiconSpec, SequenceStep, Term, TermError};

pub(super) type NodeId = u32;

/// Twice the language's limit on nesting, which is checked where the place can be named.
const DEEPEST: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Phrases(Vec<PhraseId>),
    /// An index into [`Matcher::patterns`].
    Pattern(usize),
    Union(Vec<NodeId>),
    Sequence(Vec<Step>),
    /// The matches of `entries` that nothing cancels.
    Guarded {
        entries: NodeId,
        except: Option<NodeId>,
        unless_after: Option<NodeId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub(super) node: NodeId,
    pub(super) gap: u8,
    pub(super) optional: bool,
}

impl Node {
    pub(super) fn children(&self) -> Vec<NodeId> {
        match self {
            Node::Phrases(_) | Node::Pattern(_) => Vec::new(),
            Node::Union(children) => children.clone(),
            Node::Sequence(steps) => steps.iter().map(|step| step.node).collect(),
            Node::Guarded { entries, except, unless_after } => {
                [Some(*entries), *except, *unless_after].into_iter().flatten().collect()
            }
        }
    }
}

/// All of a pack's lexicons. Immutable, and shared between threads.
#[derive(Debug)]
pub(crate) struct Matcher {
    pub(super) patterns: Vec<Arc<Pattern>>,
    pub(super) nodes: Vec<Node>,
    /// By lexicon.
    pub(super) roots: Vec<NodeId>,
    /// By node: the patterns with `^` or `$` that it depends on.
    pub(super) anchors: Vec<Arc<[usize]>>,
    /// By lexicon.
    bare_patterns: Vec<OnceLock<Vec<usize>>>,
    trie: Trie,
    /// For the lexicons that were favoured, if any were.
    favoured: Option<Index>,
    /// For every node, made on first use.
    complete: OnceLock<Index>,
}

impl Matcher {
    pub(crate) fn new(lexicons: &[LexiconSpec<'_>]) -> Result<Matcher, (LexiconId, TermError)> {
        let mut builder = Builder {
            lexicons,
            roots: vec![None; lexicons.len()],
            trie: Trie::new(),
            patterns: Vec::new(),
            pattern_owners: Vec::new(),
            pattern_nodes: HashMap::default(),
            ids: HashMap::default(),
            path: Vec::new(),
        };
        let ids = (0..lexicons.len() as u32).map(LexiconId);
        let roots = ids.map(|id| builder.lexicon(id)).collect::<Result<_, _>>()?;
        builder.check_total_size()?;
        let Builder { trie, patterns, ids, .. } = builder;
        let mut nodes = Vec::from_iter(ids);
        nodes.sort_unstable_by_key(|&(_, id)| id);
        let nodes = Vec::from_iter(nodes.into_iter().map(|(node, _)| node));
        let mut anchors: Vec<Arc<[usize]>> = Vec::with_capacity(nodes.len());
        for node in &nodes {
            anchors.push(match node {
                Node::Pattern(pattern) if patterns[*pattern].is_anchored() => Arc::new([*pattern]),
                _ => anchors_of(&node.children(), &anchors),
            });
        }
        Ok(Matcher {
            patterns,
            nodes,
            roots,
            anchors,
            bare_patterns: vec![OnceLock::new(); lexicons.len()],
            trie,
            favoured: None,
            complete: OnceLock::new(),
        })
    }

    /// Says that most texts are asked only about these lexicons. A text is then scanned for their
    /// phrases alone, and once more, for all, if it is asked about another. No answer changes.
    pub(crate) fn favour(&mut self, lexicons: impl IntoIterator<Item = LexiconId>) {
        let mut covered = vec![false; self.nodes.len()];
        for lexicon in lexicons {
            covered[self.roots[lexicon.0 as usize] as usize] = true;
        }
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if covered[id] {
                node.children().into_iter().for_each(|child| covered[child as usize] = true);
            }
        }
        self.favoured = Some(Index::new(&self.trie, &self.nodes, covered));
    }

    /// The patterns that it lists, by itself or through lexicons that cancel nothing.
    pub(super) fn bare_patterns(&self, lexicon: LexiconId) -> &[usize] {
        let LexiconId(id) = lexicon;
        self.bare_patterns[id as usize].get_or_init(|| self.patterns_under(self.roots[id as usize]))
    }

    fn patterns_under(&self, node: NodeId) -> Vec<usize> {
        let (mut pending, mut seen, mut patterns) = (vec![node], HashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            match &self.nodes[id as usize] {
                Node::Pattern(pattern) => patterns.push(*pattern),
                Node::Union(children) => {
                    pending.extend(children.iter().filter(|it| seen.insert(**it)))
                }
                _ => {}
            }
        }
        patterns
    }

    /// The least index that covers `node`.
    #[inline]
    pub(super) fn index_for(&self, node: NodeId) -> (Coverage, &Index) {
        match &self.favoured {
            Some(index) if index.covers(node) => (Coverage::Favoured, index),
            _ => {
                let all = || Index::new(&self.trie, &self.nodes, vec![true; self.nodes.len()]);
                (Coverage::Complete, self.complete.get_or_init(all))
            }
        }
    }
}

fn anchors_of(children: &[NodeId], anchors: &[Arc<[usize]>]) -> Arc<[usize]> {
    let lists: Vec<_> = children
        .iter()
        .map(|&child| &anchors[child as usize])
        .filter(|list| !list.is_empty())
        .collect();
    match lists[..] {
        [] => Arc::default(),
        [only] => only.clone(),
        _ => {
            let mut all: Vec<usize> = lists.iter().flat_map(|list| list.iter().copied()).collect();
            all.sort_unstable();
            all.dedup();
            all.into()
        }
    }
}

type Built<T> = Result<T, (LexiconId, TermError)>;

struct Builder<'a> {
    lexicons: &'a [LexiconSpec<'a>],
    roots: Vec<Option<NodeId>>,
    trie: Trie,
    patterns: Vec<Arc<Pattern>>,
    /// By pattern: the first lexicon that has it.
    pattern_owners: Vec<LexiconId>,
    pattern_nodes: HashMap<&'a str, NodeId>,
    ids: HashMap<Node, NodeId>,
    /// The lexicons being built, outermost first.
    path: Vec<LexiconId>,
}

impl<'a> Builder<'a> {
    fn lexicon(&mut self, id: LexiconId) -> Built<NodeId> {
        if let Some(node) = self.roots[id.0 as usize] {
            return Ok(node);
        }
        if self.path.len() > DEEPEST {
            let help = "a lexicon cannot name itself, directly or through others";
            return Err((id, TermError::new("lexicons are nested too deeply", help)));
        }
        self.path.push(id);
        let spec = &self.lexicons[id.0 as usize];
        let entries = self.any_of(&spec.entries, id)?;
        let mut guard =
            |terms: &'a [Term<'a>]| (!terms.is_empty()).then(|| self.any_of(terms, id)).transpose();
        let node = match (guard(&spec.except)?, guard(&spec.unless_after)?) {
            (None, None) => entries,
            (except, unless_after) => self.intern(Node::Guarded { entries, except, unless_after }),
        };
        self.path.pop();
        self.roots[id.0 as usize] = Some(node);
        Ok(node)
    }

    fn any_of(&mut self, terms: &'a [Term<'a>], owner: LexiconId) -> Built<NodeId> {
        let (mut phrases, mut children) = (Vec::new(), Vec::new());
        for term in terms {
            match term {
                Term::Phrase(phrase) => {
                    phrases.push(self.trie.add(phrase).map_err(|error| (owner, error))?)
                }
                Term::Pattern(source) => children.push(self.pattern(source, owner)?),
                Term::Lexicon(id) => children.push(self.lexicon(*id)?),
                Term::Sequence(steps) => children.push(self.sequence(steps, owner)?),
            }
        }
        if !phrases.is_empty() {
            phrases.sort_unstable();
            phrases.dedup();
            children.push(self.intern(Node::Phrases(phrases)));
        }
        children.sort_unstable();
        children.dedup();
        Ok(match children[..] {
            [only] => only,
            _ => self.intern(Node::Union(children)),
        })
    }

    fn pattern(&mut self, source: &'a str, owner: LexiconId) -> Built<NodeId> {
        if let Some(&node) = self.pattern_nodes.get(source) {
            return Ok(node);
        }
        self.patterns.push(pattern::share(source).map_err(|error| (owner, error))?);
        self.pattern_owners.push(owner);
        let node = self.intern(Node::Pattern(self.patterns.len() - 1));
        self.pattern_nodes.insert(source, node);
        Ok(node)
    }

    fn sequence(&mut self, steps: &'a [SequenceStep<'a>], owner: LexiconId) -> Built<NodeId> {
        if steps.first().is_none_or(|first| first.optional) {
            let message = "a sequence must start with a step that is not optional";
            return Err((
                owner,
                TermError::new(message, "write it twice, with and without the step"),
            ));
        }
        let steps = steps.iter().map(|step| {
            Ok(Step {
                node: self.any_of(&step.any_of, owner)?,
                gap: step.gap,
                optional: step.optional,
            })
        });
        let steps = steps.collect::<Built<_>>()?;
        Ok(self.intern(Node::Sequence(steps)))
    }

    fn intern(&mut self, node: Node) -> NodeId {
        let next = self.ids.len() as NodeId;
        *self.ids.entry(node).or_insert(next)
    }

    /// Compiles patterns only while their estimated sizes leave the total in doubt.
    fn check_total_size(&self) -> Built<()> {
        let mut estimated: usize = self.patterns.iter().map(|pattern| pattern.size_bound()).sum();
        let mut measured = 0;
        for (pattern, &owner) in self.patterns.iter().zip(&self.pattern_owners) {
            if measured + estimated <= TOTAL_SIZE_LIMIT {
                break;
            }
            estimated -= pattern.size_bound();
            measured += pattern.measure().map_err(|error| (owner, error))?;
            if measured > TOTAL_SIZE_LIMIT {
                let message = format!(
                    "the pack's patterns compile to more than the limit of {} MiB",
                    TOTAL_SIZE_LIMIT >> 20
                );
                return Err((
                    owner,
                    TermError::new(message, "lower their repetition counts, or use phrases"),
                ));
            }
        }
        Ok(())
    }
}
