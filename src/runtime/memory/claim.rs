//! What a statement says of an `attribute`, which has one value at a time.

use super::content::{Content, Reader};
use super::words::{Word, first_overlap};
use crate::runtime::eval::Step;
use crate::text::Span;

#[derive(Clone, Debug)]
pub(super) struct Claim {
    /// The attribute's id, and the words that say whose or which it is: "sister's", "work".
    pub(super) key: String,
    /// Empty if the attribute is only mentioned, as in "my phone number".
    pub(super) value: Vec<Word>,
    pub(super) is_negated: bool,
    /// Whether the statement says nothing else.
    pub(super) is_all: bool,
}

impl Claim {
    /// Whether the two can't both be true.
    pub(super) fn conflicts_with(&self, older: &Claim) -> bool {
        self.key == older.key
            && !older.value.is_empty()
            && match (self.is_negated, older.is_negated) {
                (false, false) => !older.value.starts_with(&self.value),
                // "I don't like my name" takes no name away.
                (true, false) => older.is_meant_by(self) && (self.is_all || !self.value.is_empty()),
                (false, true) => !self.value.is_empty() && self.is_meant_by(older),
                (true, true) => false,
            }
    }

    /// Whether `other` speaks of this value, or of the attribute whatever its value.
    pub(super) fn is_meant_by(&self, other: &Claim) -> bool {
        let opens = |whole: &Claim, part: &Claim| whole.value.starts_with(&part.value);
        self.key == other.key
            && (opens(self, other) || !self.value.is_empty() && opens(other, self))
    }
}

pub(super) fn read(
    reader: &mut Reader<'_>,
    content: &Content,
    negations: &[Span],
) -> Step<Vec<Claim>> {
    let mut names = Vec::new();
    for attribute in &reader.linked.attributes {
        let found = reader.find(Some(attribute.named))?;
        let values = if found.is_empty() { Vec::new() } else { reader.find(attribute.value)? };
        names.extend(found.into_iter().map(|name| {
            let value = values.get(values.partition_point(|value| value.start < name.start));
            (name, attribute, attribute.value.map_or(Some(name.end), |_| Some(value?.start)))
        }));
    }
    if names.is_empty() {
        return Ok(Vec::new());
    }
    names.sort_by_key(|(name, ..)| *name);
    let (clauses, words) = (reader.clauses(), Vec::from_iter(content.in_order()));
    let at = |offset: u32| words.partition_point(|word| word.span.start < offset);

    let mut claims = Vec::new();
    for &(name, attribute, value) in &names {
        reader.budget.spend(words.len())?;
        let last_letter = Span { start: name.end - 1, ..name };
        let Some(clause) = first_overlap(&clauses, last_letter) else { continue };
        // A value may be a clause of its own, as in "My email: a@example.com".
        let value = value.filter(|value| at(*value) <= at(clause.end));
        let end = value.and_then(|value| first_overlap(&clauses, words.get(at(value))?.span));
        let end = end.unwrap_or(clause).end;
        let next = names.get(names.partition_point(|(other, ..)| other.start < name.end));
        let next = next.map_or(end, |(next, ..)| next.start.min(end));
        let (value, end) = match value {
            Some(value) if value <= next => (value, end),
            _ => (next.max(name.end), next.max(name.end)),
        };

        let mut first = at(name.start);
        let opens_with_content = words.get(first).is_some_and(|word| word.span.start == name.start);
        while opens_with_content && first > at(clause.start) && words[first].follows_content {
            first -= 1;
        }
        let owners = words[first..at(name.start)]
            .iter()
            .chain(&words[at(name.end)..at(value.max(name.end))]);
        let mut key = Vec::from_iter(owners.map(|word| word.bare.as_str()));
        key.sort_unstable();
        key.insert(0, &attribute.id);
        let before_value = words.get(at(value)).map_or(end, |word| word.span.start.min(end));
        claims.push(Claim {
            key: key.join(" "),
            value: words[at(value)..at(end)].iter().map(|word| (*word).clone()).collect(),
            is_negated: first_overlap(negations, Span { end: before_value, ..clause }).is_some(),
            is_all: first == 0 && at(end) == words.len(),
        });
    }
    Ok(claims)
}
