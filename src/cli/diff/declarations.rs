//! What was added, removed or changed between two packs.
//!
//! Layout, comments and the order of a lexicon's entries are no change. The order of rules is one,
//! because it decides which hedge, `extract` or gate comes first.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::outline::{Clause, Declaration, Family, Key, outline};
use crate::pack::{CompiledPack, display_name};
use crate::vocabulary::words;

words! {
    /// What happened to a declaration.
    pub(super) enum Edit {
        Added = "added",
        Removed = "removed",
        Changed = "changed",
        Moved = "moved",
    }
}

/// The `declaration` record.
#[derive(Serialize)]
#[serde(tag = "type", rename = "declaration")]
pub(super) struct Change<'a> {
    pub(super) change: Edit,
    pub(super) kind: &'static str,
    pub(super) name: &'a str,
    pub(super) clauses: Vec<ClauseChange>,
    /// The rules that read a changed signal, `let` or lexicon, however indirectly.
    pub(super) read_by: Vec<&'a str>,
    #[serde(skip)]
    pub(super) family: Family,
}

/// A clause with one value has its old one in `removed` and its new one in `added`.
#[derive(Serialize)]
pub(super) struct ClauseChange {
    pub(super) clause: &'static str,
    pub(super) removed: Vec<String>,
    pub(super) added: Vec<String>,
}

pub(super) fn compare<'a>(old: &'a CompiledPack, new: &'a CompiledPack) -> Vec<Change<'a>> {
    let (mut old, mut new) = (outline(old), outline(new));
    qualify_as(&new, &mut old);
    qualify_as(&old, &mut new);
    let (old_by_key, new_by_key) = (by_key(&old), by_key(&new));
    let mut readers = HashMap::<Key<'_>, Vec<Key<'_>>>::new();
    for declaration in &new {
        declaration
            .reads
            .iter()
            .for_each(|read| readers.entry(*read).or_default().push(declaration.key));
    }

    let removed = old.iter().filter(|old| !new_by_key.contains_key(&old.key));
    let mut changes =
        Vec::from_iter(removed.map(|old| change(Edit::Removed, old, clauses(Some(old), None))));
    for new in &new {
        let Some(old) = old_by_key.get(&new.key) else {
            changes.push(change(Edit::Added, new, clauses(None, Some(new))));
            continue;
        };
        let mut clauses = clauses(Some(old), Some(new));
        if clauses.is_empty() && old.reads != new.reads {
            // The same words now name another declaration.
            let [removed, added] = [(*old, new), (new, *old)]
                .map(|(a, b)| a.reads.difference(&b.reads).map(|key| key.1.to_owned()).collect());
            clauses.push(ClauseChange { clause: "reads", removed, added });
        }
        if !clauses.is_empty() {
            let acts = clauses.iter().any(|change| change.clause != "description");
            let read_by = if acts { rules_reading(new.key, &readers) } else { Vec::new() };
            changes.push(Change { read_by, ..change(Edit::Changed, new, clauses) });
        }
    }
    use Family::{Extract, Gate, Guard, Promotion, Redact, Rule};
    for family in [Rule, Redact, Guard, Extract, Gate, Promotion] {
        let shared = |all: &[Declaration<'a>]| {
            let keys = all.iter().map(|declaration| declaration.key).filter(|key| key.0 == family);
            Vec::from_iter(
                keys.filter(|key| old_by_key.contains_key(key) && new_by_key.contains_key(key)),
            )
        };
        for (key, position) in moves(&shared(&old), &shared(&new)) {
            changes.push(change(Edit::Moved, new_by_key[&key], vec![position]));
        }
    }
    changes.sort_by_key(|change| (change.family, change.change));
    changes
}

/// A pack stores a name as `MODULE::NAME` once another declaration takes the plain one. Gives each
/// declaration of `pack` the name that `other` has for it, so that this is not taken for an edit.
fn qualify_as<'a>(other: &[Declaration<'a>], pack: &mut [Declaration<'a>]) {
    let (ours, theirs) = (by_key(pack), by_key(other));
    let mut renamed = HashMap::new();
    for qualified in other.iter().filter(|declaration| !ours.contains_key(&declaration.key)) {
        let plain = (qualified.key.0, display_name(qualified.key.1));
        let is_alike = |all: &HashMap<Key<'a>, &Declaration<'a>>| {
            all.get(&plain).is_some_and(|declaration| declaration.clauses == qualified.clauses)
        };
        if is_alike(&ours) && !is_alike(&theirs) {
            renamed.entry(plain).or_insert(qualified.key);
        }
    }
    let rename = |key: &Key<'a>| *renamed.get(key).unwrap_or(key);
    for declaration in pack {
        declaration.key = rename(&declaration.key);
        declaration.reads = declaration.reads.iter().map(rename).collect();
    }
}

fn by_key<'d, 'a>(all: &'d [Declaration<'a>]) -> HashMap<Key<'a>, &'d Declaration<'a>> {
    all.iter().map(|declaration| (declaration.key, declaration)).collect()
}

fn change<'a>(change: Edit, of: &Declaration<'a>, clauses: Vec<ClauseChange>) -> Change<'a> {
    let (family, name) = of.key;
    Change { change, kind: of.keyword, name, clauses, read_by: Vec::new(), family }
}

/// The clauses that differ. An absent declaration has none.
fn clauses(old: Option<&Declaration<'_>>, new: Option<&Declaration<'_>>) -> Vec<ClauseChange> {
    let mut changes = Vec::new();
    if let (Some(old), Some(new)) = (old, new)
        && old.keyword != new.keyword
    {
        let [removed, added] = [old, new].map(|side| vec![side.keyword.to_owned()]);
        changes.push(ClauseChange { clause: "keyword", removed, added });
    }
    for (index, (clause, _)) in old.or(new).into_iter().flat_map(|any| &any.clauses).enumerate() {
        let [old, new] = [old, new].map(|side| match side.map(|side| &side.clauses[index].1) {
            Some(Clause::One(value)) => value.iter().cloned().collect(),
            Some(Clause::Set(values)) => values.clone(),
            None => BTreeSet::new(),
        });
        if old != new {
            let removed = old.difference(&new).cloned().collect();
            changes.push(ClauseChange {
                clause,
                removed,
                added: new.difference(&old).cloned().collect(),
            });
        }
    }
    changes
}

fn rules_reading<'a>(key: Key<'a>, readers: &HashMap<Key<'a>, Vec<Key<'a>>>) -> Vec<&'a str> {
    let (mut found, mut unvisited) = (BTreeSet::new(), vec![key]);
    while let Some(key) = unvisited.pop() {
        unvisited.extend(
            readers.get(&key).into_iter().flatten().filter(|reader| found.insert(**reader)),
        );
    }
    let rules = found
        .into_iter()
        .filter(|key| !matches!(key.0, Family::Let | Family::Lexicon | Family::Concept));
    rules.map(|(_, name)| name).collect()
}

/// The fewest declarations whose moving turns one order into the other, each with its old and new
/// place. The rest are a longest subsequence that the two orders share.
fn moves<'a>(old: &[Key<'a>], new: &[Key<'a>]) -> Vec<(Key<'a>, ClauseChange)> {
    let was_at: HashMap<_, _> = old.iter().enumerate().map(|(at, key)| (*key, at)).collect();
    // `ends[n]` is where in `new` the best run of `n + 1` that kept their order ends.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (at, key) in new.iter().enumerate() {
        let length = ends.partition_point(|end| was_at[&new[*end]] < was_at[key]);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let stayed: HashSet<_> =
        std::iter::successors(ends.last().copied(), |at| previous[*at]).collect();
    let place = |order: &[Key<'_>], at: usize| match at.checked_sub(1) {
        Some(before) => vec![format!("after {}", order[before].1)],
        None => vec!["first".to_owned()],
    };
    let moved = new.iter().enumerate().filter(|(at, _)| !stayed.contains(at));
    moved
        .map(|(at, key)| {
            let (removed, added) = (place(old, was_at[key]), place(new, at));
            (*key, ClauseChange { clause: "order", removed, added })
        })
        .collect()
}
