//! The items of one conversation. An item is live exactly when the index has it.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::content::Content;
use super::index::Index;
use crate::runtime::error::STEPS_PER_MESSAGE;
use crate::runtime::linked::Linked;
use crate::text::{Budget, Document};
use crate::vocabulary::{Confidence, ItemKind, ItemStatus, Speaker};

/// How many of each speaker's latest mentions "that" can mean.
const MENTIONS_IN_REACH: usize = 64;

#[derive(Debug, Default)]
pub(in crate::runtime) struct Ledger {
    pub(super) entries: Vec<Entry>,
    pub(super) index: Index,
    /// The item that each outside candidate with an id came to.
    pub(super) aliases: BTreeMap<String, usize>,
    /// What each speaker said in their current turn and in the one before it, earliest first.
    pub(super) recent: [Recent; 2],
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
}

impl Entry {
    pub(super) fn is_live(&self) -> bool {
        matches!(self.status, ItemStatus::Active | ItemStatus::Tentative)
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
        format!("i-{}", self.entries.len() + 1)
    }

    /// The item that a candidate's or an item's id names.
    pub(super) fn named(&self, id: &str) -> Option<usize> {
        self.aliases.get(id).copied().or_else(|| self.position(id))
    }

    fn position(&self, id: &str) -> Option<usize> {
        let position = id.strip_prefix("i-")?.parse::<usize>().ok()?.checked_sub(1)?;
        (self.entries.get(position)?.id == id).then_some(position)
    }

    pub(super) fn add(&mut self, entry: Entry) -> usize {
        let position = self.entries.len();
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
        }
    }

    /// Works out each item's content afresh, since the pack may have changed.
    pub(in crate::runtime) fn resume(
        saved: SavedLedger,
        linked: &Linked,
    ) -> Result<Ledger, String> {
        let (mut ledger, mut document) = (Ledger::default(), Document::default());
        for mut entry in saved.items {
            let id = ledger.next_id();
            if entry.id != id {
                return Err(format!("the item `{id}` is missing or out of order"));
            } else if entry.source_turns.is_empty() {
                return Err(format!("the item `{id}` cites no turn"));
            } else if entry.status == ItemStatus::Active
                && (entry.kind == ItemKind::Hypothesis || entry.is_branch)
            {
                return Err(format!("the item `{id}` is a hypothesis, so it can't be active"));
            }
            document.set_text(&entry.summary);
            let whole = document.whole();
            entry.content =
                Content::of(linked, &mut document, whole, &mut Budget(STEPS_PER_MESSAGE)).map_err(
                    |_| format!("the item `{id}` is past the limit of work on one message"),
                )?;
            ledger.add(entry);
        }
        let position = |id: &String| {
            ledger.position(id).ok_or_else(|| format!("there is no item `{}`", id.escape_debug()))
        };
        let aliases = saved.candidates.iter().map(|(alias, id)| Ok((alias.clone(), position(id)?)));
        let aliases = aliases.collect::<Result<_, String>>()?;
        let recent = [saved.user_said.try_map(position)?, saved.assistant_said.try_map(position)?];
        Ok(Ledger { aliases, recent, ..ledger })
    }
}
