//! Finds live items by their content, without looking at them all.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::content::Content;
use super::ledger::Entry;
use crate::text::fold;
use crate::vocabulary::{ItemKind, Speaker};

/// How many of the latest items with one key a statement is compared with.
const ALIKE_IN_REACH: usize = 32;

/// The key that every item has, for finding the latest.
const ANY_ITEM: &str = "";

/// Items that rank alike as targets, so that among them the latest wins a tie. The last part is
/// whether they were recalled from a store.
pub(super) type Shelf = (ItemKind, Speaker, bool);

/// Holds positions in the ledger's list of items.
#[derive(Debug, Default)]
pub(super) struct Index {
    by_key: HashMap<String, BTreeSet<usize>>,
    by_word: HashMap<Shelf, HashMap<String, BTreeSet<usize>>>,
}

pub(super) fn shelves(kind: ItemKind) -> impl Iterator<Item = Shelf> {
    Speaker::ALL.iter().flat_map(move |speaker| [(kind, *speaker, false), (kind, *speaker, true)])
}

impl Index {
    #[cfg(any(feature = "compiler", feature = "engine"))]
    pub(super) fn clear(&mut self) {
        self.by_key.clear();
        self.by_word.clear();
    }

    pub(super) fn insert(&mut self, position: usize, entry: &Entry) {
        for key in keys_of(entry) {
            self.by_key.entry(key).or_default().insert(position);
        }
        let shelf = self.by_word.entry(entry.shelf()).or_default();
        for word in &entry.content.words {
            shelf.entry(word.clone()).or_default().insert(position);
        }
    }

    pub(super) fn remove(&mut self, position: usize, entry: &Entry) {
        for key in keys_of(entry) {
            self.by_key.get_mut(&key).map(|positions| positions.remove(&position));
        }
        let shelf = self.by_word.entry(entry.shelf()).or_default();
        for word in &entry.content.words {
            shelf.get_mut(word).map(|positions| positions.remove(&position));
        }
    }

    /// The items that have the same words as a statement, or speak of the same attribute.
    pub(super) fn alike(&self, content: &Content, summary: &str) -> impl Iterator<Item = usize> {
        let sets = exact_keys(content, summary).into_iter().filter_map(|key| self.by_key.get(&key));
        sets.flat_map(latest)
    }

    /// The facts that have the rarest of a statement's words.
    pub(super) fn facts_like(&self, content: &Content) -> impl Iterator<Item = usize> {
        let rarest = |shelf| self.having(shelf, content).into_iter().min_by_key(|set| set.len());
        shelves(ItemKind::Fact).filter_map(rarest).flat_map(latest)
    }

    /// The items that a statement could be a paraphrase of: the latest, and the latest with each stem.
    pub(super) fn near(&self, content: &Content) -> impl Iterator<Item = usize> {
        near_keys(content).filter_map(|key| self.by_key.get(&key)).flat_map(latest)
    }

    /// For each of the content's words, the items on a shelf that have it.
    pub(super) fn having(&self, shelf: Shelf, content: &Content) -> Vec<&BTreeSet<usize>> {
        let Some(shelf) = self.by_word.get(&shelf) else { return Vec::new() };
        content
            .words
            .iter()
            .filter_map(|word| shelf.get(word))
            .filter(|set| !set.is_empty())
            .collect()
    }

    /// How many words the closest item on a shelf shares, and its position.
    pub(super) fn closest(
        &self,
        shelf: Shelf,
        content: &Content,
        entries: &[Entry],
    ) -> Option<(usize, usize)> {
        let mut sets = self.having(shelf, content);
        sets.sort_by_key(|set| set.len());
        let mut best = None;
        for (rarer, set) in sets.iter().enumerate() {
            // An item that none of the rarer words led to shares at most the remaining ones.
            let most = sets.len() - rarer;
            for &position in set.iter().rev() {
                if Some((most, position)) <= best {
                    break;
                }
                best = best.max(Some((content.shared(&entries[position].content), position)));
            }
        }
        best
    }
}

fn latest(positions: &BTreeSet<usize>) -> impl Iterator<Item = usize> {
    positions.iter().rev().take(ALIKE_IN_REACH).copied()
}

/// A hypothesis has no attributes to lose, so it must not crowd out an item that has.
fn keys_of(entry: &Entry) -> Vec<String> {
    let mut keys = exact_keys(&entry.content, &entry.summary);
    if entry.kind == ItemKind::Hypothesis {
        keys.truncate(1);
    } else if entry.content.compares_paraphrases() {
        keys.extend(near_keys(&entry.content));
    }
    keys
}

/// The keys of a statement's words, of each part's, and of its attributes. Statements without
/// content are the same only if their words are.
pub(super) fn exact_keys(content: &Content, summary: &str) -> Vec<String> {
    if content.is_empty() {
        return vec![format!("\"{}", fold(summary))];
    }
    let statements = [content].into_iter().chain(content.parts.iter().map(|part| &part.content));
    let words = statements.map(|statement| format!("={}", statement.words.join(" ")));
    words.chain(attribute_keys(content)).collect()
}

/// The keys of a statement's stems, and of its attributes.
pub(super) fn search_keys(content: &Content) -> impl Iterator<Item = String> {
    content.in_order().map(|word| word.stem().to_owned()).chain(attribute_keys(content))
}

/// The keys under which paraphrases are looked for, which are all that a stored item has besides its
/// exact ones.
pub(super) fn near_keys(content: &Content) -> impl Iterator<Item = String> {
    search_keys(content).chain([ANY_ITEM.to_owned()])
}

fn attribute_keys(content: &Content) -> impl Iterator<Item = String> {
    content.claims().map(|claim| format!("@{}", claim.key))
}
