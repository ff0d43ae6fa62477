//! The items of one conversation. An item is live exactly when the index has it.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::archive::{Kept, Link, SharedArchive, content_of};
use super::content::Content;
use super::forget::{self, Catalogue};
use super::index::{Index, Shelf};
use crate::runtime::linked::Linked;
use crate::text::Document;
use crate::vocabulary::{Confidence, ItemKind, ItemStatus, Speaker};

/// How many of each speaker's latest mentions "that" can mean.
const MENTIONS_IN_REACH: usize = 64;

/// How many of the latest requests not to keep something a statement is checked against.
const BANS_IN_REACH: usize = 32;

/// The summary of an item that was forgotten.
const FORGOTTEN: &str = "(forgotten)";

#[derive(Debug, Default)]
pub(in crate::runtime) struct Ledger {
    pub(super) entries: Vec<Entry>,
    pub(super) index: Index,
    /// The item that each outside candidate with an id came to.
    pub(super) aliases: BTreeMap<String, usize>,
    /// What each speaker said in their current turn and in the one before it, earliest first.
    pub(super) recent: [Recent; 2],
    /// The positions of `i-1`, `i-2` and so on. The other items were recalled from a store.
    pub(super) own: Vec<usize>,
    pub(super) by_stored_id: HashMap<String, usize>,
    pub(super) catalogue: Catalogue,
    /// Whether the user asked that nothing of this conversation be kept.
    pub(super) is_off_the_record: bool,
    /// What the user asked not to have kept, from then on.
    bans: VecDeque<(String, Content)>,
    pub(super) link: Option<Link>,
    pub(super) archive: Option<SharedArchive>,
}

/// An item, before promotion is decided.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub(super) id: String,
    pub(super) kind: ItemKind,
    pub(super) status: ItemStatus,
    pub(super) confidence: Confidence,
    pub(super) summary: String,
    pub(super) is_branch: bool,
    /// The user, if they ever said it.
    pub(super) speaker: Speaker,
    pub(super) source_turns: Vec<String>,
    /// Why it is not active.
    pub(super) standing: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) kept: Option<Kept>,
    #[serde(skip)]
    pub(super) content: Content,
}

/// The items that one speaker has lately mentioned.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recent<Item = usize> {
    pub(super) latest_turn: VecDeque<Item>,
    pub(super) turn_before: VecDeque<Item>,
    /// Whether the other speaker has had a turn since this one's latest.
    pub(super) is_answered: bool,
}

/// A ledger that names its items by their ids.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::runtime) struct SavedLedger {
    items: Vec<Entry>,
    candidates: BTreeMap<String, String>,
    user_said: Recent<String>,
    assistant_said: Recent<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    off_the_record: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bans: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    store: Option<Link>,
}

impl SavedLedger {
    /// The lowest format of saved conversation that can hold it.
    pub(in crate::runtime) fn format(&self) -> u64 {
        if self.off_the_record || !self.bans.is_empty() || self.store.is_some() { 2 } else { 1 }
    }
}

impl Entry {
    pub(super) fn is_live(&self) -> bool {
        matches!(self.status, ItemStatus::Active | ItemStatus::Tentative)
    }

    pub(super) fn is_forgotten(&self) -> bool {
        self.status == ItemStatus::Superseded && self.summary == FORGOTTEN
    }

    /// Whether an earlier conversation made it.
    pub(super) fn is_recalled(&self) -> bool {
        self.kept.as_ref().is_some_and(|kept| kept.id == self.id)
    }

    pub(super) fn shelf(&self) -> Shelf {
        (self.kind, self.speaker, self.is_recalled())
    }

    pub(super) fn cite(&mut self, turn: &str) {
        if self.source_turns.last().is_none_or(|last| last != turn) {
            self.source_turns.push(turn.to_owned());
        }
    }
}

impl<Item> Recent<Item> {
    fn try_map<New, E>(&self, new: impl Fn(&Item) -> Result<New, E>) -> Result<Recent<New>, E> {
        Ok(Recent {
            latest_turn: self.latest_turn.iter().map(&new).collect::<Result<_, _>>()?,
            turn_before: self.turn_before.iter().map(&new).collect::<Result<_, _>>()?,
            is_answered: self.is_answered,
        })
    }
}

impl Ledger {
    #[cfg(any(feature = "compiler", feature = "engine"))]
    pub(in crate::runtime) fn clear(&mut self) {
        self.entries.clear();
        self.index.clear();
        self.aliases.clear();
        self.recent = Default::default();
        self.own.clear();
        self.bans.clear();
        self.by_stored_id.clear();
        (self.catalogue, self.is_off_the_record, self.link, self.archive) = Default::default();
    }

    /// Starts a turn of this speaker, whether or not anything comes of it.
    pub(in crate::runtime) fn start_turn(&mut self, speaker: Speaker) {
        let other = &mut self.recent[speaker.other() as usize];
        if other.is_answered {
            other.latest_turn.clear();
        }
        other.is_answered = true;
        let own = &mut self.recent[speaker as usize];
        std::mem::swap(&mut own.turn_before, &mut own.latest_turn);
        own.latest_turn.clear();
        own.is_answered = false;
    }

    pub(super) fn mention(&mut self, speaker: Speaker, position: usize) {
        let mentions = &mut self.recent[speaker as usize].latest_turn;
        mentions.push_back(position);
        if mentions.len() > MENTIONS_IN_REACH {
            mentions.pop_front();
        }
    }

    pub(super) fn next_id(&self) -> String {
        format!("i-{}", self.own.len() + 1)
    }

    /// The item that a candidate's or an item's id names.
    pub(super) fn named(&self, id: &str) -> Option<usize> {
        self.aliases.get(id).copied().or_else(|| self.position(id))
    }

    fn position(&self, id: &str) -> Option<usize> {
        let Some(number) = id.strip_prefix("i-") else { return self.by_stored_id.get(id).copied() };
        let position = *self.own.get(number.parse::<usize>().ok()?.checked_sub(1)?)?;
        (self.entries[position].id == id).then_some(position)
    }

    /// Adds what this conversation has just said.
    pub(super) fn add(&mut self, mut entry: Entry) -> usize {
        let earlier_turns = entry.kept.as_ref().map_or(0, |kept| kept.earlier_turns);
        entry.id = self.next_id();
        entry.kept =
            self.link.as_ref().map(|link| Kept { earlier_turns, ..link.place_for(&entry) });
        let position = self.insert(entry);
        self.touch(position);
        position
    }

    pub(super) fn insert(&mut self, entry: Entry) -> usize {
        let position = self.entries.len();
        self.own.extend((!entry.is_recalled()).then_some(position));
        self.by_stored_id.extend(entry.kept.as_ref().map(|kept| (kept.id.clone(), position)));
        if entry.is_live() {
            self.index.insert(position, &entry);
        }
        self.entries.push(entry);
        position
    }

    pub(super) fn retire(&mut self, position: usize, status: ItemStatus, standing: String) {
        let entry = &mut self.entries[position];
        self.index.remove(position, entry);
        (entry.status, entry.standing) = (status, Some(standing));
        self.touch(position);
    }

    /// Notes that the store must hear of a change to an item.
    pub(super) fn touch(&mut self, position: usize) {
        if let (Some(link), Some(kept)) = (&mut self.link, &mut self.entries[position].kept) {
            kept.is_touched = true;
            link.spared.remove(&position);
            link.changed.extend((!link.is_replaying).then_some(position));
        }
    }

    /// Retires an item, and leaves nothing of what it said.
    pub(super) fn forget(&mut self, position: usize, standing: String) {
        self.retire(position, ItemStatus::Superseded, standing);
        let entry = &mut self.entries[position];
        (entry.summary, entry.content) = (FORGOTTEN.to_owned(), Content::default());
        if let (Some(link), Some(kept)) = (&mut self.link, &entry.kept) {
            link.erased.extend((!link.is_replaying).then(|| kept.id.clone()));
        }
    }

    pub(super) fn ban(&mut self, summary: String, request: Content) {
        self.bans.push_front((summary, request));
        self.bans.truncate(BANS_IN_REACH);
    }

    pub(super) fn is_banned(&self, content: &Content) -> bool {
        let mut requests = self.bans.iter().flat_map(|(_, request)| request.statements());
        requests.any(|request| forget::names(request, content))
    }

    /// Lets `retire` take an item, and makes items of those of its parts that still stand.
    pub(super) fn spare(
        &mut self,
        position: usize,
        parts: &[usize],
        retire: impl FnOnce(&mut Self),
    ) {
        let whole = self.entries[position].clone();
        let is_written = self.link.as_ref().is_some_and(|link| !link.changed.contains(&position));
        retire(self);
        for part in parts.iter().map(|at| &whole.content.parts[*at]) {
            if let Some(summary) = part.summary.clone().filter(|_| whole.is_live()) {
                let at =
                    self.add(Entry { summary, content: part.content.clone(), ..whole.clone() });
                if let (true, Some(link), Some(kept)) = (is_written, &mut self.link, &whole.kept) {
                    link.spared.insert(at, kept.id.clone());
                }
            }
        }
    }

    /// Makes an item the user's, who has now said it too.
    pub(super) fn adopt(&mut self, position: usize) {
        let entry = &mut self.entries[position];
        self.index.remove(position, entry);
        entry.speaker = Speaker::User;
        self.index.insert(position, entry);
    }

    /// The id, kind and summary of each live item, latest first.
    #[cfg(feature = "cli")]
    pub(in crate::runtime) fn live(&self) -> impl Iterator<Item = (&str, ItemKind, &str)> {
        let live = self.entries.iter().rev().filter(|entry| entry.is_live());
        live.map(|entry| (entry.id.as_str(), entry.kind, entry.summary.as_str()))
    }

    pub(in crate::runtime) fn save(&self) -> SavedLedger {
        let id = |position: &usize| self.entries[*position].id.clone();
        let [Ok(user_said), Ok(assistant_said)] = self.recent.each_ref().map(|recent| {
            recent.try_map(|position| Ok::<_, std::convert::Infallible>(id(position)))
        });
        SavedLedger {
            items: self.entries.clone(),
            candidates: self.aliases.iter().map(|(alias, at)| (alias.clone(), id(at))).collect(),
            user_said,
            assistant_said,
            off_the_record: self.is_off_the_record,
            bans: self.bans.iter().rev().map(|(summary, _)| summary.clone()).collect(),
            store: self.link.clone(),
        }
    }

    /// Works out each item's content afresh, since the pack may have changed.
    pub(in crate::runtime) fn resume(
        saved: SavedLedger,
        linked: &Linked,
    ) -> Result<Ledger, String> {
        let (mut ledger, mut document) = (Ledger::default(), Document::default());
        let successors = saved.items.iter().filter_map(|entry| entry.kept.as_ref()?.replaced_by);
        let changed = saved.store.iter().flat_map(|link| link.changed.iter().copied());
        if let Some(position) = successors.chain(changed).find(|at| *at >= saved.items.len()) {
            return Err(format!("there is no item at position {position}"));
        }
        for mut entry in saved.items {
            let id = if entry.is_recalled() { entry.id.clone() } else { ledger.next_id() };
            if entry.id != id {
                return Err(format!("the item `{id}` is missing or out of order"));
            } else if entry.source_turns.is_empty() {
                return Err(format!("the item `{id}` cites no turn"));
            } else if entry.status == ItemStatus::Active
                && (entry.kind == ItemKind::Hypothesis || entry.is_branch)
            {
                return Err(format!("the item `{id}` is a hypothesis, so it can't be active"));
            }
            let summary = if entry.is_forgotten() { "" } else { &entry.summary };
            entry.content = content_of(linked, &mut document, summary)
                .map_err(|_| format!("the item `{id}` is past the limit of work on one message"))?;
            ledger.insert(entry);
        }
        for summary in saved.bans {
            let request =
                content_of(linked, &mut document, &summary).map_err(|it| it.to_string())?;
            ledger.ban(summary, request);
        }
        let position = |id: &String| {
            ledger.position(id).ok_or_else(|| format!("there is no item `{}`", id.escape_debug()))
        };
        let aliases = saved.candidates.iter().map(|(alias, id)| Ok((alias.clone(), position(id)?)));
        let aliases = aliases.collect::<Result<_, String>>()?;
        let recent = [saved.user_said.try_map(position)?, saved.assistant_said.try_map(position)?];
        let (is_off_the_record, link) = (saved.off_the_record, saved.store);
        Ok(Ledger { aliases, recent, is_off_the_record, link, ..ledger })
    }
}
