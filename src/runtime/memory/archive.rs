//! The interpreter's side of a store: what it asks of one, and what it has for one to write.
//!
//! Stored items join the ledger only when a turn has their words, so a turn costs the same however
//! much is stored. A turn that the store has already applied is played for its context alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::content::Content;
use super::gate::is_floated;
use super::index::{exact_keys, near_keys, search_keys};
use super::ledger::{Entry, Ledger};
use super::propose::Proposal;
use super::relation::{Relation, Stated};
use super::{displace, target};
use crate::runtime::error::{RunError, budget};
use crate::runtime::linked::Linked;
use crate::text::Document;
use crate::vocabulary::{Confidence, ErrorKind, ItemKind, ItemStatus, Speaker};

/// One subject's stored items. An error is its cause, in words.
pub(crate) trait Archive {
    fn has_applied(&self, mark: i64) -> Result<bool, String>;

    /// The items that have any of the keys, oldest first.
    fn find(&self, keys: &BTreeSet<String>, reach: Reach) -> Result<Vec<Archived>, String>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// For each key, the latest few that are live.
    Latest,
    /// All, retired ones too.
    Everything,
}

pub(crate) struct Archived {
    pub(crate) id: String,
    pub(crate) kind: ItemKind,
    pub(crate) status: ItemStatus,
    pub(crate) confidence: Confidence,
    pub(crate) speaker: Speaker,
    pub(crate) summary: String,
    /// Each is `CONVERSATION/TURN`.
    pub(crate) sources: Vec<String>,
    pub(crate) reason: String,
}

pub(crate) struct SharedArchive(pub(crate) Arc<dyn Archive + Send + Sync + RefUnwindSafe>);

impl fmt::Debug for SharedArchive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedArchive")
    }
}

/// A conversation's tie to a store, and what it has yet to write there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Link {
    pub(crate) subject: String,
    pub(crate) conversation: String,
    /// A digest of those two and of every turn so far.
    digest: String,
    /// The digests of the turns that are to count as applied.
    pub(crate) marks: Vec<i64>,
    pub(super) changed: BTreeSet<usize>,
    /// Of those, each that is only a part left over from a stored item, with that item's id.
    pub(super) spared: BTreeMap<usize, String>,
    /// The stored ids of the items that were forgotten.
    pub(crate) erased: Vec<String>,
    /// Whether all that the store holds was forgotten.
    pub(crate) erases_all: bool,
    /// How many turns the store had already applied.
    pub(crate) replayed: usize,
    #[serde(skip)]
    pub(super) is_replaying: bool,
    /// Whether the host knows that its turns from here on are new, whatever their marks say.
    #[serde(skip)]
    pub(crate) is_new: bool,
}

/// An item's place in the store, which it has only once it is promoted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Kept {
    pub(super) id: String,
    /// How many of its source turns are earlier conversations'.
    pub(super) earlier_turns: usize,
    /// Whether this conversation has said or changed it.
    pub(super) is_touched: bool,
    pub(super) replaced_by: Option<usize>,
}

fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

impl Link {
    #[cfg(feature = "store")]
    pub(crate) fn new(subject: &str, conversation: &str) -> Link {
        let digest = digest(&[subject, conversation]);
        Link {
            subject: subject.into(),
            conversation: conversation.into(),
            digest,
            ..Link::default()
        }
    }

    /// The same words in the same turn get the same id, in any store.
    pub(super) fn place_for(&self, entry: &Entry) -> Kept {
        let digest = digest(&[&self.digest, entry.kind.as_str(), &entry.summary]);
        Kept { id: format!("m-{}", &digest[..16]), is_touched: true, ..Kept::default() }
    }
}

fn failed(cause: impl Into<String>) -> RunError {
    RunError::new(ErrorKind::Unreadable, cause.into())
}

impl Ledger {
    /// Fetches the stored items that a turn's candidates could bear on.
    pub(super) fn recall(
        &mut self,
        linked: &Linked,
        speaker: Speaker,
        text: &str,
        proposals: &[Proposal<'_>],
    ) -> Result<(), RunError> {
        let Some(link) = &self.link else { return Ok(()) };
        let turn = digest(&[&link.digest, speaker.as_str(), text]);
        let mark = u64::from_str_radix(&turn[..16], 16).expect("it is hexadecimal") as i64;
        let acting = Vec::from_iter(proposals.iter().filter(|it| !is_floated(it.delta.proposed)));
        let mut is_replaying = false;
        if !acting.is_empty() {
            let SharedArchive(archive) = self.archive.as_ref().ok_or_else(|| {
                failed("the conversation was saved with a store, so load it from that store again")
            })?;
            let archive = Arc::clone(archive);
            is_replaying = !link.is_new && archive.has_applied(mark).map_err(failed)?;
            for (reach, forgets) in [(Reach::Latest, false), (Reach::Everything, true)] {
                let mut keys = BTreeSet::new();
                for proposal in acting.iter().filter(|it| it.delta.proposed.forgets() == forgets) {
                    keys.extend(self.keys_to_recall(speaker, proposal));
                }
                if !is_replaying {
                    self.fetch(&*archive, linked, &keys, reach)?;
                }
            }
        }
        let link = self.link.as_mut().expect("it was there above");
        (link.digest, link.is_replaying) = (turn, is_replaying);
        link.replayed += usize::from(is_replaying);
        link.marks.extend((!acting.is_empty() && !is_replaying).then_some(mark));
        Ok(())
    }

    fn keys_to_recall(&self, speaker: Speaker, proposal: &Proposal<'_>) -> Vec<String> {
        let (content, kind) = (&proposal.content, proposal.delta.proposed);
        let mut keys = exact_keys(content, &proposal.delta.summary);
        if content.compares_paraphrases() && !kind.forgets() {
            keys.extend(near_keys(content));
        }
        if kind.forgets() || !target::target_kinds(kind).is_empty() || content.negated.is_some() {
            keys.extend(search_keys(content));
            // What "that" means may have restated a stored item, in a turn that was only replayed.
            for at in target::said_just_before(self, speaker) {
                keys.extend(exact_keys(&self.entries[at].content, &self.entries[at].summary));
            }
        }
        keys
    }

    pub(super) fn fetch(
        &mut self,
        archive: &dyn Archive,
        linked: &Linked,
        keys: &BTreeSet<String>,
        reach: Reach,
    ) -> Result<(), RunError> {
        if keys.is_empty() || self.link.as_ref().is_some_and(|link| link.erases_all) {
            return Ok(());
        }
        let mut document = Document::default();
        for found in archive.find(keys, reach).map_err(failed)? {
            if self.by_stored_id.contains_key(&found.id) {
                continue;
            }
            let content = content_of(linked, &mut document, &found.summary)?;
            let is_active = found.status == ItemStatus::Active;
            let entry = Entry {
                id: found.id.clone(),
                kind: found.kind,
                status: found.status,
                confidence: found.confidence,
                summary: found.summary,
                is_branch: false,
                speaker: found.speaker,
                standing: (!is_active).then_some(found.reason),
                kept: Some(Kept {
                    id: found.id,
                    earlier_turns: found.sources.len(),
                    ..Kept::default()
                }),
                source_turns: found.sources,
                content,
            };
            match self.own_twin(&entry) {
                Some(position) => {
                    self.by_stored_id.insert(entry.id.clone(), position);
                    self.entries[position].kept.get_or_insert_default().id = entry.id;
                }
                None => drop(self.insert(entry)),
            }
        }
        Ok(())
    }

    /// This conversation's item that says what a stored one does.
    fn own_twin(&self, stored: &Entry) -> Option<usize> {
        let stated = Stated { kind: stored.kind, content: &stored.content };
        let twins = displace::bearings(self, stated, &stored.summary).into_iter();
        let mut twins = twins.filter(|it| it.relation == Relation::Restates).map(|it| it.position);
        twins.find(|at| {
            let own = &self.entries[*at];
            stored.is_live() && !own.is_recalled() && own.speaker == stored.speaker
        })
    }
}

pub(super) fn content_of(
    linked: &Linked,
    document: &mut Document,
    summary: &str,
) -> Result<Content, RunError> {
    document.set_text(summary);
    Content::of(linked, document, &mut budget(summary.len()))
        .map_err(|error| RunError::out_of_budget(error, "reading a stored item"))
}
