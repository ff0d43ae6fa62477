//! Which lexicons must match where another does.
//!
//! All reasoning is about what lies *inside* a match, so it holds whatever text is around it. A
//! pattern is known only to match where it matches.

use foldhash::HashMap;

use super::IndexSet;
use super::phrase::Phrase;
use crate::text::{Budget, OutOfBudget};

/// Something that can match in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MatchId(u32);

/// What a [`MatchId`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Match {
    Phrase(Phrase),
    /// A phrase that is not taken apart.
    Verbatim(String),
    Pattern(String),
    /// Each step, the gap before it, and whether it is optional.
    Sequence(Vec<(MatchId, u8, bool)>),
    AnyOf(Vec<MatchId>),
    Guarded {
        entries: MatchId,
        except: MatchId,
        unless_after: MatchId,
    },
}

/// Where in a text, or in another match, a match is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Anchor {
    Anywhere,
    Start,
    End,
}

/// What may be around a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    /// Any text, as a proof must allow.
    Any,
    /// Nothing that cancels it, as in a short example. This proves nothing.
    Alone,
}

/// Something that a text does not have.
#[derive(Clone, Copy)]
pub(crate) struct Ban {
    pub(crate) id: MatchId,
    pub(crate) anchor: Anchor,
    pub(crate) setting: Setting,
    /// It is a longer text around this one that lacks it. Only phrases carry over to that: a
    /// pattern may be anchored, and the rest of the text may cancel a lexicon's match.
    pub(crate) is_wider: bool,
}

impl Ban {
    pub(crate) fn anywhere(id: MatchId) -> Ban {
        Ban { id, anchor: Anchor::Anywhere, setting: Setting::Any, is_wider: false }
    }
}

/// One way to match something.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sample {
    /// All that then matches: the phrases and patterns in order, and what they are part of.
    pub(crate) matched: Vec<MatchId>,
}

/// The entries of a [`Match::AnyOf`], for looking up.
#[derive(Default)]
struct Index {
    sorted: Vec<MatchId>,
    by_first_word: HashMap<String, Vec<MatchId>>,
    /// The lengths of those first words that are stems.
    stem_lengths: Vec<usize>,
    lexicons: Vec<MatchId>,
}

/// Every phrase, pattern, sequence and lexicon seen so far, each once.
#[derive(Default)]
pub(crate) struct Lexicons {
    matches: IndexSet<Match>,
    /// Saves normalising a phrase again on each keystroke.
    written: HashMap<String, MatchId>,
    indices: HashMap<MatchId, Index>,
}

impl Lexicons {
    pub(super) fn size(&self) -> usize {
        self.written.len() + self.indices.values().map(|index| index.sorted.len()).sum::<usize>()
    }

    pub(crate) fn get(&self, id: MatchId) -> &Match {
        &self.matches[id.0 as usize]
    }

    /// [`Phrase::word_bits`], or none for anything but a phrase.
    pub(crate) fn word_bits(&self, id: MatchId) -> u64 {
        if let Match::Phrase(phrase) = self.get(id) { phrase.word_bits() } else { 0 }
    }

    pub(super) fn intern(&mut self, found: Match) -> MatchId {
        MatchId(self.matches.insert_full(found).0 as u32)
    }

    pub(crate) fn phrase(&mut self, written: &str) -> MatchId {
        if let Some(id) = self.written.get(written) {
            return *id;
        }
        let phrase = Phrase::parse(written);
        let id = self.intern(phrase.map_or_else(|| Match::Verbatim(written.into()), Match::Phrase));
        self.written.insert(written.to_owned(), id);
        id
    }

    pub(crate) fn any_of(&mut self, entries: Vec<MatchId>) -> MatchId {
        if let [only] = entries[..] {
            return only;
        }
        let id = self.intern(Match::AnyOf(entries));
        if !self.indices.contains_key(&id) {
            self.indices.insert(id, self.index(id));
        }
        id
    }

    pub(super) fn guarded(
        &mut self,
        entries: MatchId,
        except: MatchId,
        unless_after: MatchId,
    ) -> MatchId {
        if self.is_nothing(except) && self.is_nothing(unless_after) {
            return entries;
        }
        self.intern(Match::Guarded { entries, except, unless_after })
    }

    fn is_nothing(&self, id: MatchId) -> bool {
        matches!(self.get(id), Match::AnyOf(entries) if entries.is_empty())
    }

    fn index(&self, id: MatchId) -> Index {
        let mut index = Index::default();
        let Match::AnyOf(entries) = self.get(id) else { return index };
        index.sorted.clone_from(entries);
        index.sorted.sort_unstable();
        index.sorted.dedup();
        for &entry in &index.sorted {
            match self.get(entry) {
                Match::Phrase(Phrase { words }) => {
                    index.by_first_word.entry(words[0].text.clone()).or_default().push(entry);
                    index.stem_lengths.extend(words[0].is_stem.then_some(words[0].text.len()));
                }
                Match::AnyOf(_) | Match::Guarded { .. } => index.lexicons.push(entry),
                _ => {}
            }
        }
        index.stem_lengths.sort_unstable();
        index.stem_lengths.dedup();
        index
    }

    /// Whether `entry` is `lexicon` or one of its entries, with nothing on the way to cancel it.
    pub(crate) fn lists(
        &self,
        lexicon: MatchId,
        entry: MatchId,
        budget: &mut Budget,
    ) -> Result<bool, OutOfBudget> {
        budget.spend(1)?;
        let Some(index) = self.indices.get(&lexicon).filter(|_| lexicon != entry) else {
            return Ok(lexicon == entry);
        };
        Ok(index.sorted.binary_search(&entry).is_ok()
            || any(&index.lexicons, |inner| self.lists(inner, entry, budget))?)
    }

    /// Whether each match of `found` plainly breaks the ban. Unlike [`Lexicons::avoiding`], this
    /// does not go through the entries of `found`.
    pub(crate) fn breaks(
        &self,
        found: MatchId,
        ban: Ban,
        budget: &mut Budget,
    ) -> Result<bool, OutOfBudget> {
        let phrase = match self.get(found) {
            Match::Phrase(phrase) => Some(phrase),
            _ if ban.is_wider => return Ok(false),
            Match::AnyOf(_) | Match::Guarded { .. } => return self.lists(ban.id, found, budget),
            _ => None,
        };
        let words = phrase.map_or(&[][..], |phrase| &phrase.words);
        budget.spend(1 + words.len())?;
        Ok(match *self.get(ban.id) {
            _ if found == ban.id => true,
            Match::Phrase(ref part) => {
                budget.spend(words.len() * (part.words.len() - 1))?;
                phrase.is_some_and(|phrase| phrase.includes(part, ban.anchor))
            }
            Match::AnyOf(_) => {
                let index = &self.indices[&ban.id];
                let phrases = words.iter().flat_map(|word| {
                    let stems =
                        index.stem_lengths.iter().filter_map(|length| word.text.get(..*length));
                    stems.chain([&*word.text]).filter_map(|key| index.by_first_word.get(key))
                });
                let entries = phrases.flatten().chain(&index.lexicons);
                index.sorted.binary_search(&found).is_ok()
                    || any(entries, |id| self.breaks(found, Ban { id, ..ban }, budget))?
            }
            Match::Guarded { entries, except, unless_after } => {
                self.breaks(found, Ban { id: entries, ..ban }, budget)?
                    && match (ban.setting, phrase) {
                        (Setting::Alone, _) => {
                            let cancels = Ban { setting: Setting::Alone, ..Ban::anywhere(except) };
                            !self.breaks(found, cancels, budget)?
                        }
                        (Setting::Any, Some(phrase)) => {
                            self.is_nothing(unless_after)
                                && !self.may_overlap(phrase, except, budget)?
                        }
                        (Setting::Any, None) => false,
                    }
            }
            _ => false,
        })
    }

    fn may_overlap(
        &self,
        phrase: &Phrase,
        other: MatchId,
        budget: &mut Budget,
    ) -> Result<bool, OutOfBudget> {
        budget.spend(1)?;
        match self.get(other) {
            Match::Phrase(other) => {
                budget.spend(phrase.words.len() * other.words.len())?;
                Ok(phrase.may_overlap(other))
            }
            Match::AnyOf(entries) => any(entries, |entry| self.may_overlap(phrase, entry, budget)),
            Match::Guarded { entries, .. } => self.may_overlap(phrase, *entries, budget),
            _ => Ok(true),
        }
    }

    /// A way to match `wanted` that is not known to match any of `banned`. If there is none, every
    /// match of `wanted` has a match of one of those whose positions are added to `culprits`.
    pub(crate) fn avoiding(
        &self,
        wanted: MatchId,
        banned: &[Ban],
        culprits: &mut Vec<usize>,
        budget: &mut Budget,
    ) -> Result<Option<Sample>, OutOfBudget> {
        budget.spend(1)?;
        // The entries of one lexicon tend to break the same ban.
        for position in culprits.last().copied().into_iter().chain(0..banned.len()) {
            if self.breaks(wanted, banned[position], budget)? {
                culprits.push(position);
                return Ok(None);
            }
        }
        let mut sample = Some(Sample::default());
        match *self.get(wanted) {
            Match::Phrase(_) | Match::Verbatim(_) | Match::Pattern(_) => {}
            Match::AnyOf(ref entries) => {
                let mut tries =
                    entries.iter().map(|it| self.avoiding(*it, banned, culprits, budget));
                sample = tries.find_map(Result::transpose).transpose()?;
            }
            Match::Guarded { entries, except, .. } => {
                // What holds a match of `except` is cancelled, and needs no culprit.
                let stricter = [banned, &[Ban::anywhere(except)]].concat();
                let mut found = Vec::new();
                sample = self.avoiding(entries, &stricter, &mut found, budget)?;
                culprits.extend(found.into_iter().filter(|position| *position < banned.len()));
            }
            Match::Sequence(ref steps) => {
                let positions: Vec<usize> =
                    (0..banned.len()).filter(|at| banned[*at].anchor == Anchor::Anywhere).collect();
                let unanchored: Vec<_> = positions.iter().map(|at| banned[*at]).collect();
                for &(step, ..) in steps.iter().filter(|(_, _, optional)| !optional) {
                    let mut found = Vec::new();
                    let Some(part) = self.avoiding(step, &unanchored, &mut found, budget)? else {
                        culprits.extend(found.into_iter().map(|at| positions[at]));
                        return Ok(None);
                    };
                    sample.get_or_insert_default().matched.extend(part.matched);
                }
            }
        }
        Ok(sample.map(|mut sample| {
            sample.matched.push(wanted);
            sample
        }))
    }
}

fn any<'a>(
    ids: impl IntoIterator<Item = &'a MatchId>,
    mut test: impl FnMut(MatchId) -> Result<bool, OutOfBudget>,
) -> Result<bool, OutOfBudget> {
    ids.into_iter().map(|id| test(*id)).find(|result| *result != Ok(false)).unwrap_or(Ok(false))
}
