//! What a conversation has for its store to write.

use std::collections::BTreeSet;

use super::archive::{Archive, Link, Reach, SharedArchive, content_of};
use super::content::Content;
use super::index::{exact_keys, near_keys};
use super::promote::Promoter;
use super::reconcile::Reconciler;
use crate::runtime::{Conversation, Item, Pack, RunError};
use crate::text::Document;
use crate::vocabulary::{ItemStatus, Speaker};

/// An item that is new or has changed. Its id and its source turns are as the store has them.
pub(crate) struct Change {
    pub(crate) item: Item,
    pub(crate) speaker: Speaker,
    pub(crate) keys: BTreeSet<String>,
    pub(crate) replaced_by: Option<String>,
}

fn keys(content: &Content, summary: &str) -> BTreeSet<String> {
    exact_keys(content, summary).into_iter().chain(near_keys(content)).collect()
}

impl Pack {
    /// The keys by which a turn under this pack would look for an item.
    pub(crate) fn keys_of(&self, summary: &str) -> Result<BTreeSet<String>, RunError> {
        Ok(keys(&content_of(self.parts().1, &mut Document::default(), summary)?, summary))
    }
}

impl Conversation {
    pub(crate) fn link(&self) -> Option<&Link> {
        self.ledger.link.as_ref()
    }

    /// Ties it to a store. One that was resumed keeps the tie that it had.
    pub(crate) fn tie(&mut self, link: Link, archive: SharedArchive) {
        self.ledger.link.get_or_insert(link);
        self.ledger.archive = Some(archive);
    }

    /// Has the store apply every later turn, even one that it has applied before.
    #[cfg(feature = "cli")]
    pub(crate) fn take_the_rest_as_new(&mut self) {
        self.ledger.link.iter_mut().for_each(|link| link.is_new = true);
    }

    /// Leaves unwritten what is left over from an item that the store has erased meanwhile.
    pub(crate) fn drop_parts_unless<E>(
        &mut self,
        is_stored: impl Fn(&str) -> Result<bool, E>,
    ) -> Result<(), E> {
        if let Some(Link { spared, changed, .. }) = &mut self.ledger.link {
            for (position, whole) in spared {
                if !is_stored(whole)? {
                    changed.remove(position);
                }
            }
        }
        Ok(())
    }

    /// The changes since [`Conversation::mark_written`], as if they came after all that other
    /// writers have stored meanwhile.
    pub(crate) fn changes(&mut self, archive: &dyn Archive) -> Result<Vec<Change>, RunError> {
        let (program, linked) = self.pack.parts();
        let ledger = &mut self.ledger;
        let Some(link) = &mut ledger.link else { return Ok(Vec::new()) };
        link.is_replaying = false;
        let mut stated = Vec::from_iter(link.changed.iter().copied());
        stated.retain(|at| ledger.entries[*at].status == ItemStatus::Active);
        let entries = stated.iter().map(|at| &ledger.entries[*at]);
        let wanted = entries.flat_map(|entry| exact_keys(&entry.content, &entry.summary)).collect();
        let known = ledger.entries.len();
        ledger.fetch(archive, linked, &wanted, Reach::Latest)?;
        if ledger.entries.len() > known {
            for position in stated {
                let entry = &ledger.entries[position];
                let (speaker, turn) = (entry.speaker, entry.source_turns.last().cloned());
                Reconciler::new(ledger, speaker, &turn.unwrap_or_default())
                    .displace_since(known, position);
            }
        }

        let (link, entries) = (ledger.link.as_ref().expect("it was there above"), &ledger.entries);
        let mut promoter =
            Promoter { program, linked, context: &mut self.context, memo: &mut self.memo };
        let mut changes = Vec::new();
        for entry in link.changed.iter().map(|at| &entries[*at]) {
            let Some(kept) = entry.kept.as_ref().filter(|_| !entry.is_forgotten()) else {
                continue;
            };
            let mut item = Item { id: kept.id.clone(), ..promoter.item(entry)? };
            for turn in item.source_turns.iter_mut().skip(kept.earlier_turns) {
                *turn = format!("{}/{turn}", link.conversation);
            }
            let successors = std::iter::successors(kept.replaced_by, |at| {
                entries[*at].kept.as_ref()?.replaced_by
            });
            let successor = successors.take(entries.len()).last();
            changes.push(Change {
                keys: if item.promote {
                    keys(&entry.content, &entry.summary)
                } else {
                    BTreeSet::new()
                },
                item,
                speaker: entry.speaker,
                replaced_by: successor.and_then(|at| Some(entries[at].kept.as_ref()?.id.clone())),
            });
        }
        Ok(changes)
    }

    pub(crate) fn mark_written(&mut self) {
        if let Some(link) = &mut self.ledger.link {
            link.marks.clear();
            link.changed.clear();
            link.spared.clear();
            link.erased.clear();
            link.erases_all = false;
        }
    }
}
