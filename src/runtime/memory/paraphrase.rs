//! How a statement bears on an older one that has other words.
//!
//! Embeddings alone can't say: "allergic to penicillin" is as close to "allergic to amoxicillin" as
//! to "a penicillin allergy". So closeness only admits a pair, and the terms that one has and the
//! other lacks decide. The older is restated only if the newer adds nothing. Where that is in doubt
//! the newer takes its place, or both stand.

use super::gist::{Gist, Term};
use super::relation::Relation;
use crate::support::common_start;

// The least cosines between statements, for the pretrained encoder.
const RELATED: f32 = 0.55;
const CLOSE: f32 = 0.65;
const VERY_CLOSE: f32 = 0.8;

// And between words.
const RIVALS: f32 = 0.45;
const COGNATES: f32 = 0.7;
const SYNONYMS: f32 = 0.84;

/// How many letters cognates start with alike, as "teacher" and "teaching" do.
const ROOT: usize = 5;

/// Two statements that differ in no more words than this are one frame with another filling.
const SUBSTITUTED: usize = 2;

pub(super) fn relation(new: &Gist, old: &Gist) -> Relation {
    let has_form = |term: &Term| {
        old.terms.iter().any(|other| term.is_form_of(other) || have_one_root(term, other))
    };
    if old.terms.is_empty() || !(new.revises || new.terms.iter().any(has_form)) {
        return Relation::Apart;
    }
    let closeness = new.whole.closeness(&old.whole);
    if closeness < RELATED {
        return Relation::Apart;
    }
    let pair =
        Pair { new, old, closeness, added: unmatched(new, old), dropped: unmatched(old, new) };
    if new.terms.is_empty() || pair.differing().any(|term| term.distinguishes) {
        Relation::Apart
    } else if new.is_negated != old.is_negated {
        pair.of_opposite_sense()
    } else {
        pair.of_one_sense()
    }
}

fn have_one_root(this: &Term, that: &Term) -> bool {
    common_start(&this.word.bare, &that.word.bare) >= ROOT
}

fn unmatched<'a>(these: &'a Gist, those: &Gist) -> Vec<&'a Term> {
    let is_loose = |term: &Term| !term.is_exact() && !term.distinguishes;
    let is_matched = |term: &Term| {
        let is_synonym = |other: &Term| {
            let least = if have_one_root(term, other) { COGNATES } else { SYNONYMS };
            term.alone.closeness(&other.alone) >= least
        };
        those.terms.iter().any(|other| term.is_form_of(other))
            || is_loose(term) && those.terms.iter().filter(|it| is_loose(it)).any(is_synonym)
    };
    these.terms.iter().filter(|term| !is_matched(term)).collect()
}

struct Pair<'a> {
    new: &'a Gist,
    old: &'a Gist,
    closeness: f32,
    /// The terms that only the newer has.
    added: Vec<&'a Term>,
    /// Those that only the older has.
    dropped: Vec<&'a Term>,
}

impl Pair<'_> {
    fn differing(&self) -> impl Iterator<Item = &Term> {
        self.added.iter().chain(&self.dropped).copied()
    }

    fn shares_a_term(&self) -> bool {
        self.added.len() < self.new.terms.len()
    }

    /// A denial must be wholly about the other: "no coffee after noon" leaves "coffee every day".
    fn of_opposite_sense(&self) -> Relation {
        let (denied, stated) = match self.new.is_negated {
            true => (&self.added, &self.dropped),
            false => (&self.dropped, &self.added),
        };
        let is_meant = stated.is_empty() || self.new.revises || self.closeness >= VERY_CLOSE;
        if denied.is_empty() && is_meant { Relation::Contradicts } else { Relation::Apart }
    }

    fn of_one_sense(&self) -> Relation {
        let Pair { new, closeness, .. } = *self;
        let is_very_close = closeness >= VERY_CLOSE;
        match (self.added.is_empty(), self.dropped.is_empty()) {
            (true, true) if closeness < CLOSE => Relation::Apart,
            (true, true) if self.repeats() => Relation::Restates,
            (true, true) => Relation::Rewords,
            _ if new.adds => Relation::Apart,
            (false, false) if self.gives_another_value() || self.names_a_rival() => {
                Relation::Replaces
            }
            (false, false) if is_very_close && self.only_wording_differs() => Relation::Rewords,
            (false, false) => Relation::Apart,
            _ if new.revises && closeness >= CLOSE => Relation::Replaces,
            _ if !is_very_close => Relation::Apart,
            // A denial with fewer terms says more.
            (true, false) if !new.is_negated && self.repeats() => Relation::Restates,
            _ => Relation::Rewords,
        }
    }

    /// Whether the older has each of the newer's terms. Past two, their order may be the point.
    fn repeats(&self) -> bool {
        let place = |term: &Term| self.old.terms.iter().position(|other| term.is_form_of(other));
        let places: Option<Vec<usize>> = self.new.terms.iter().map(place).collect();
        places.is_some_and(|places| places.len() <= 2 || places.is_sorted())
    }

    /// "The upload limit is 20 MB" after "Uploads must stay under 5 MB". Two bans on different days
    /// both stand.
    fn gives_another_value(&self) -> bool {
        let is_value =
            |term: &&Term| term.is_value && (!self.new.is_negated || term.word.has_digit());
        let sides = [&self.added, &self.dropped];
        let [is_all_added, is_all_dropped] = sides.map(|terms| terms.iter().all(is_value));
        // Two names may have two jobs: "React for the site", "Jest for the site's tests".
        let is_all = match self.differing().any(|term| term.is_name) {
            true => is_all_added && is_all_dropped,
            false => is_all_added || is_all_dropped,
        };
        let least = if self.new.revises { RELATED } else { CLOSE };
        self.shares_a_term()
            && sides.iter().all(|terms| terms.iter().any(is_value))
            && (is_all && self.closeness >= least
                || self.closeness >= VERY_CLOSE && !self.has_rivals())
    }

    /// "I drive a Tesla now" after "I drive a Honda".
    fn names_a_rival(&self) -> bool {
        let are_named =
            [&self.added, &self.dropped].iter().all(|it| it.iter().any(|it| it.is_name));
        // "I now study in Leeds" says something else of the Leeds in "I work in Leeds".
        let is_of_one_name = self.new.terms.iter().any(|term| term.is_name)
            && !self.differing().any(|term| term.is_name);
        self.new.revises
            && !is_of_one_name
            && !self.new.is_negated
            && (self.shares_a_term() || self.closeness >= CLOSE)
            && (are_named || self.has_rivals())
    }

    fn only_wording_differs(&self) -> bool {
        let (these, those) = (&self.new.words, &self.old.words);
        let changed = these.iter().zip(those).filter(|(this, that)| this != that).count();
        self.shares_a_term()
            && (these.len() != those.len() || changed > SUBSTITUTED)
            && !self.differing().any(Term::is_exact)
            && !self.has_rivals()
    }

    /// Whether the two have different words of one family, as "violin" and "cello" are.
    fn has_rivals(&self) -> bool {
        let is_word = |term: &&&Term| !term.is_value;
        self.added.iter().filter(is_word).any(|this| {
            let is_rival = |that: &&Term| this.alone.closeness(&that.alone) >= RIVALS;
            self.dropped.iter().filter(is_word).any(is_rival)
        })
    }
}
