//! The counts of a run, which add up alike however the input was cut into batches.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::ops::Index;

use serde::{Serialize, Serializer};

use crate::runtime::{Item, Outcome, Verdict};
use crate::vocabulary::{Action, DeltaOutcome, GuardAction, VerdictStatus};

/// A count for each value of an enumeration of `N` words.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counts<Word, const N: usize>([u64; N], PhantomData<Word>);

macro_rules! countable {
    ($($word:ty),+) => {$(
        impl Counts<$word, { <$word>::ALL.len() }> {
            fn count(&mut self, word: $word) {
                self.0[word as usize] += 1;
            }
        }

        impl Index<$word> for Counts<$word, { <$word>::ALL.len() }> {
            type Output = u64;

            fn index(&self, word: $word) -> &u64 {
                &self.0[word as usize]
            }
        }

        impl Serialize for Counts<$word, { <$word>::ALL.len() }> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                // The summary of a run that redacts nothing has no count of it.
                let counts = <$word>::WORDS.iter().zip(self.0);
                serializer.collect_map(counts.filter(|count| *count != (&Action::Redact.as_str(), 0)))
            }
        }
    )+};
}
countable!(Action, GuardAction, VerdictStatus, DeltaOutcome);

impl<Word, const N: usize> Default for Counts<Word, N> {
    fn default() -> Self {
        Counts([0; N], PhantomData)
    }
}

impl<Word, const N: usize> Counts<Word, N> {
    pub(crate) fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    fn add(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(all, some)| *all += some);
    }
}

#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) conversations: u64,
    pub(crate) turns: u64,
    pub(crate) actions: Counts<Action, { Action::ALL.len() }>,
    /// One for each rule, sorted by id as a reply's verdicts are.
    pub(crate) verdicts: Vec<Counts<VerdictStatus, { VerdictStatus::ALL.len() }>>,
    pub(crate) calls: Counts<GuardAction, { GuardAction::ALL.len() }>,
    pub(crate) prompts: Counts<GuardAction, { GuardAction::ALL.len() }>,
    /// By id, for the guards that have judged anything.
    guards: BTreeMap<String, Counts<VerdictStatus, { VerdictStatus::ALL.len() }>>,
    pub(crate) deltas: Counts<DeltaOutcome, { DeltaOutcome::ALL.len() }>,
    /// How many messages had something to redact.
    pub(crate) redacted: u64,
    pub(crate) items: u64,
    pub(crate) promoted: u64,
    /// How many conversations had turns that the store had already applied.
    pub(crate) replayed: u64,
    /// The replies in a language that the pack does not read.
    pub(crate) other_language: u64,
    /// The signals whose absence left a verdict unchecked.
    missed_signals: BTreeSet<String>,
    pub(crate) supplied_signals: BTreeSet<String>,
}

impl Tally {
    pub(crate) fn new(rules: usize) -> Tally {
        Tally { verdicts: vec![Counts::default(); rules], ..Tally::default() }
    }

    pub(crate) fn replies(&self) -> u64 {
        self.actions.total()
    }

    /// How many verdicts, of any rule, had this status.
    pub(crate) fn verdicts_of(&self, status: VerdictStatus) -> u64 {
        self.verdicts.iter().chain(self.guards.values()).map(|counts| counts[status]).sum()
    }

    pub(crate) fn verdicts_of_guard(
        &self,
        id: &str,
    ) -> Counts<VerdictStatus, { VerdictStatus::ALL.len() }> {
        self.guards.get(id).copied().unwrap_or_default()
    }

    /// How many calls and prompts the guards decided so.
    pub(crate) fn rulings_of(&self, action: GuardAction) -> u64 {
        self.calls[action] + self.prompts[action]
    }

    /// The signals that left a verdict unchecked, and that no message supplied.
    pub(crate) fn absent_signals(&self) -> impl Iterator<Item = &String> {
        self.missed_signals.difference(&self.supplied_signals)
    }

    pub(crate) fn count_outcome(&mut self, outcome: &Outcome) {
        outcome.deltas.iter().for_each(|delta| self.deltas.count(delta.outcome));
        for call in &outcome.calls {
            self.calls.count(call.action);
            self.count_guards(&call.verdicts);
        }
        if let Some(prompt) = &outcome.prompt {
            self.prompts.count(prompt.action);
            self.count_guards(&prompt.verdicts);
            self.redacted += u64::from(!prompt.redactions.is_empty());
        }
        let Some(reply) = &outcome.reply else { return };
        self.actions.count(reply.action);
        self.other_language += u64::from(reply.other_language);
        self.redacted += u64::from(!reply.redactions.is_empty());
        for (counts, verdict) in self.verdicts.iter_mut().zip(&reply.verdicts) {
            counts.count(verdict.status);
            for signal in &verdict.missing {
                if !self.missed_signals.contains(signal) {
                    self.missed_signals.insert(signal.clone());
                }
            }
        }
    }

    fn count_guards(&mut self, verdicts: &[Verdict]) {
        for verdict in verdicts {
            match self.guards.get_mut(&verdict.id) {
                Some(counts) => counts.count(verdict.status),
                None => self.guards.entry(verdict.id.clone()).or_default().count(verdict.status),
            }
            self.missed_signals.extend(verdict.missing.iter().cloned());
        }
    }

    pub(crate) fn count_end(&mut self, items: &[Item]) {
        self.conversations += 1;
        self.items += items.len() as u64;
        self.promoted += items.iter().filter(|item| item.promote).count() as u64;
    }

    pub(crate) fn add(&mut self, other: Tally) {
        self.conversations += other.conversations;
        self.turns += other.turns;
        self.actions.add(other.actions);
        self.verdicts.iter_mut().zip(other.verdicts).for_each(|(all, some)| all.add(some));
        self.calls.add(other.calls);
        self.prompts.add(other.prompts);
        other
            .guards
            .into_iter()
            .for_each(|(id, some)| self.guards.entry(id).or_default().add(some));
        self.deltas.add(other.deltas);
        self.redacted += other.redacted;
        self.items += other.items;
        self.promoted += other.promoted;
        self.replayed += other.replayed;
        self.other_language += other.other_language;
        self.missed_signals.extend(other.missed_signals);
        self.supplied_signals.extend(other.supplied_signals);
    }
}
