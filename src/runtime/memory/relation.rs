//! How a statement bears on an older one.

use super::content::Content;
use super::paraphrase;
use super::words::Word;
use crate::vocabulary::ItemKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    /// Both can stand.
    Apart,
    Restates,
    /// It seems to say the same in other words, so it can stand for the older.
    Rewords,
    Contradicts,
    /// It gives another value, order or symbol, so the older can't stand alone.
    Replaces,
}

/// A statement, as an item of some kind.
#[derive(Clone, Copy)]
pub(super) struct Stated<'a> {
    pub(super) kind: ItemKind,
    pub(super) content: &'a Content,
}

impl Stated<'_> {
    pub(super) fn relation_to(self, older: Stated<'_>) -> Relation {
        use ItemKind::*;
        // "Never use Redis" contradicts the decision to use it, and the other way round.
        let are_rivals =
            matches!((self.kind, older.kind), (Decision, Constraint) | (Constraint, Decision));
        let (new, old) = (self.content, older.content);
        let by_words = match new.words == old.words {
            true if self.kind == older.kind => with_the_same_words(self.kind, new, old),
            true if are_rivals && opposes(new, old) => with_the_same_words(self.kind, new, old),
            false if (self.kind, older.kind) == (Fact, Fact) && denies(new, old) => {
                Relation::Contradicts
            }
            _ => Relation::Apart,
        };
        let can_have_values = |kind| !matches!(kind, Hypothesis | Task);
        let has_values = can_have_values(self.kind) && can_have_values(older.kind);
        if by_words != Relation::Apart || !has_values || !old.parts.is_empty() {
            return by_words;
        }
        let pairs = || new.claims().flat_map(|claim| old.claims().map(move |older| (claim, older)));
        // Nor does "Don't use my name" take one away.
        let mut valued = pairs().filter(|(claim, _)| self.kind == Fact || !claim.value.is_empty());
        if let Some((claim, _)) = valued.find(|(claim, older)| claim.conflicts_with(older)) {
            return if claim.is_negated { Relation::Contradicts } else { Relation::Replaces };
        }
        let repeats = pairs().any(|(claim, older)| {
            (&claim.key, claim.is_negated) == (&older.key, older.is_negated)
                && claim.is_all
                && !claim.value.is_empty()
                && claim.value == older.value
        });
        let restates = repeats && self.kind == older.kind && new.parts.is_empty();
        let given = || pairs().filter(|(new, old)| !new.value.is_empty() && !old.value.is_empty());
        // The same words, or "my email" and "my work email", were kept apart on purpose.
        let is_undecided = (new.words != old.words || self.kind != older.kind && !are_rivals)
            && (given().next().is_none() || given().any(|(claim, older)| claim.key == older.key));
        match (&new.gist, &old.gist) {
            _ if restates => Relation::Restates,
            (Some(new), Some(old)) if is_undecided => paraphrase::relation(new, old),
            _ => Relation::Apart,
        }
    }
}

fn with_the_same_words(kind: ItemKind, new: &Content, old: &Content) -> Relation {
    let lacks = |content: &Content, word: &Word| {
        !word.is_content && !content.said.iter().any(|other| other.bare == word.bare)
    };
    // "To Paris" is not "from Paris", though "Paris" may stand for either.
    if new.said.iter().any(|word| lacks(old, word)) && old.said.iter().any(|word| lacks(new, word))
    {
        return Relation::Apart;
    }
    let [these, those] = [(new, old), (old, new)].map(|(content, other)| {
        let common = content.said.iter().filter(|word| !lacks(other, word));
        Vec::from_iter(common.map(|word| word.bare.as_str()))
    });
    // A phrase that moves to the front changes nothing: "For caching, use Redis".
    let is_in_order = these.len() == those.len()
        && (0..these.len().max(1)).any(|cut| these[cut..].iter().chain(&these[..cut]).eq(&those));
    let differing = |content: &'_ Content, other: &'_ Content| -> Vec<bool> {
        let changed = content.in_order().filter(|word| !other.said.contains(word));
        changed.map(Word::has_digit).collect()
    };
    let other_symbols = [differing(new, old), differing(old, new)].concat();
    let are_alike = is_in_order && other_symbols.is_empty();

    match (new.negated.is_some(), old.negated.is_some()) {
        (true, true) if opposes(new, old) => Relation::Contradicts,
        (this, that) if are_alike && this == that => Relation::Restates,
        _ if are_alike => Relation::Contradicts,
        (false, false) if other_symbols.is_empty() => Relation::Replaces,
        // One may know both C++ and C#, but a quantity has one sign.
        (false, false) if kind == ItemKind::Decision || other_symbols.contains(&true) => {
            Relation::Replaces
        }
        _ => Relation::Apart,
    }
}

/// Whether two statements with the same words say the opposite: only one is negated, or they
/// negate different things, as "tabs, not spaces" and "spaces, not tabs" do.
pub(super) fn opposes(new: &Content, old: &Content) -> bool {
    match (&new.negated, &old.negated) {
        (Some(these), Some(those)) => {
            !these.is_empty() && !those.is_empty() && !these.iter().any(|w| those.contains(w))
        }
        (these, those) => these.is_some() != those.is_some(),
    }
}

/// Whether a fact denies how an older one begins: "I don't teach" after "I teach maths in Leeds", or
/// "I'm not a nurse" after "I'm a senior nurse".
fn denies(new: &Content, old: &Content) -> bool {
    let (Some(negated), None) = (&new.negated, &old.negated) else { return false };
    let (mut denied, stated) = (Vec::from_iter(new.in_order()), Vec::from_iter(old.in_order()));
    // A later clause only explains it.
    let Some(last) = denied.iter().rposition(|word| negated.contains(&word.bare)) else {
        return false;
    };
    denied.truncate(last + 1);
    let opens =
        denied.len() <= stated.len() && denied.iter().zip(&stated).all(|(a, b)| a.may_name(b));
    let noun = stated.iter().skip(1).take_while(|word| word.follows_content).last();
    opens || matches!((&denied[..], noun), ([word], Some(noun)) if word == noun)
}
