//! Finds live items by their content, without looking at them all.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::content::Content;
use super::ledger::Entry;
use crate::text::fold;
use crate::vocabulary::{ItemKind, Speaker};

/// Items that rank alike as targets, so that among them the latest wins a tie.
type Shelf = (ItemKind, Speaker);

/// Holds positions in the ledger's list of items.
#[derive(Debug, Default)]
pub(super) struct Index {
    by_content: HashMap<(ItemKind, String), usize>,
    by_word: HashMap<Shelf, HashMap<String, BTreeSet<usize>>>,
}

impl Index {
    #[cfg(any(feature = "compiler", feature = "engine"))]
    pub(super) fn clear(&mut self) {
        self.by_content.clear();
        self.by_word.clear();
    }

    pub(super) fn insert(&mut self, position: usize, entry: &Entry) {
        self.by_content.insert((entry.kind, key(&entry.content, &entry.summary)), position);
        let shelf = self.by_word.entry((entry.kind, entry.speaker)).or_default();
        for word in &entry.content.words {
            shelf.entry(word.clone()).or_default().insert(position);
        }
    }

    pub(super) fn remove(&mut self, position: usize, entry: &Entry) {
        let key = (entry.kind, key(&entry.content, &entry.summary));
        if self.by_content.get(&key) == Some(&position) {
            self.by_content.remove(&key);
        }
        let shelf = self.by_word.entry((entry.kind, entry.speaker)).or_default();
        for word in &entry.content.words {
            shelf.get_mut(word).map(|positions| positions.remove(&position));
        }
    }

    /// The item of this kind with exactly this content.
    pub(super) fn same(&self, kind: ItemKind, content: &Content, summary: &str) -> Option<usize> {
        self.by_content.get(&(kind, key(content, summary))).copied()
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

/// Statements without content are the same only if their words are.
fn key(content: &Content, summary: &str) -> String {
    if content.is_empty() { format!(" {}", fold(summary)) } else { content.words.join(" ") }
}
