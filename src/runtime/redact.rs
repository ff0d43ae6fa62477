//! Finds what `redact` takes out of a text.

use std::cmp::Reverse;
use std::ops::Range;

use super::edit::{self, Edit};
use super::error::RunError;
use super::json_runs::{self, Run};
use super::linked::Linked;
use super::meant::Meant;
use super::outcome::Redaction;
use crate::pack::{Place, Program, Redact, display_name};
use crate::support::CharIndex;
use crate::text::{Budget, Document, OutOfBudget, Region, Span};

/// What the rules that cover `place`, or all rules, take out of the document, in order.
pub(super) fn find(
    parts: (&Program, &Linked),
    place: Option<Place>,
    document: &mut Document,
    budget: &mut Budget,
) -> Result<Vec<Redaction>, RunError> {
    if !parts.0.redactions.iter().any(|rule| covers(rule, place)) {
        return Ok(Vec::new());
    }
    let mut search = |document: &mut Document| {
        matches(parts, place, document, budget)
            .map_err(|error| RunError::out_of_budget(error, "redacting"))
    };
    let mut found = search(document)?;
    let text = document.text();
    let runs = json_runs::find(text);
    let has_escapes = runs.iter().any(|run| text[run.range.clone()].contains('\\'));
    if let Some(meant) = has_escapes.then(|| Meant::of_string(text)).flatten() {
        let mut unescaped = Document::default();
        unescaped.set_text(&meant.text);
        let written = |(span, rule)| (meant.shifts.to_written(span), rule);
        let in_json = |(span, _): &(Span, &Redact)| run_of(&runs, &span.range()).is_some();
        found.retain(|found| !in_json(found));
        found.extend(search(&mut unescaped)?.into_iter().map(written).filter(in_json));
    }

    found.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
    let pieces = found.into_iter().flat_map(|(span, rule)| {
        let edits = replacements(&runs, span.range(), &rule.with);
        edits.into_iter().map(move |edit| (edit, rule))
    });
    let mut pieces = Vec::from_iter(pieces);
    pieces.sort_by_key(|(edit, _)| edit.range.start);
    pieces.dedup_by(|(Edit { range: next, .. }, _), (Edit { range: last, .. }, _)| {
        let overlaps = next.start < last.end;
        last.end = if overlaps { last.end.max(next.end) } else { last.end };
        overlaps
    });
    let mut chars = CharIndex::default();
    let redaction = |(Edit { range, text: with }, rule): (Edit, &Redact)| Redaction {
        rule: display_name(&rule.id).to_owned(),
        start: range.start,
        end: range.end,
        char_start: chars.chars_before(text, range.start),
        char_end: chars.chars_before(text, range.end),
        with,
    };
    Ok(pieces.into_iter().map(redaction).collect())
}

fn covers(rule: &Redact, place: Option<Place>) -> bool {
    place.is_none_or(|place| rule.within.contains(&place))
}

fn matches<'a>(
    (program, linked): (&'a Program, &Linked),
    place: Option<Place>,
    document: &mut Document,
    budget: &mut Budget,
) -> Result<Vec<(Span, &'a Redact)>, OutOfBudget> {
    let (mut found, mut spans) = (Vec::new(), Vec::new());
    let rules = program.redactions.iter().zip(&linked.redactions);
    for (rule, lexicon) in rules.filter(|(rule, _)| covers(rule, place)) {
        document.cover(&linked.matcher, *lexicon, document.whole(), budget, &mut spans)?;
        found.extend(spans.drain(..).map(|span| (span, rule)));
    }
    Ok(found)
}

fn run_of<'a>(runs: &'a [Run], range: &Range<usize>) -> Option<&'a Run> {
    let started = &runs[..runs.partition_point(|run| run.range.start < range.start)];
    started.last().filter(|run| range.end <= run.range.end)
}

/// In JSON, the punctuation of a match stays, and a number goes whole and becomes a string.
fn replacements(runs: &[Run], range: Range<usize>, with: &str) -> Vec<Edit> {
    let Some(Run { scalars, .. }) = run_of(runs, &range) else {
        return vec![Edit { range, text: with.to_owned() }];
    };
    let quoted = serde_json::Value::from(with).to_string();
    let from = &scalars[scalars.partition_point(|it| it.range.end <= range.start)..];
    let edits = from.iter().take_while(|it| it.range.start < range.end).map(|it| {
        if it.is_string {
            let range = it.range.start.max(range.start)..it.range.end.min(range.end);
            Edit { range, text: quoted[1..quoted.len() - 1].to_owned() }
        } else {
            Edit { range: it.range.clone(), text: quoted.clone() }
        }
    });
    edits.filter(|edit| !edit.range.is_empty()).collect()
}

impl Redaction {
    pub(super) fn edit(&self) -> Edit {
        Edit { range: self.start..self.end, text: self.with.clone() }
    }
}

/// `text` without its `redactions`.
pub(super) fn apply(text: &str, redactions: &[Redaction]) -> String {
    let mut surface = String::new();
    edit::apply(text, &Vec::from_iter(redactions.iter().map(Redaction::edit)), &mut surface);
    surface
}

/// The id of the first `redact` that has a match in the region, as written or with its escapes resolved.
pub(super) fn first_matching<'a>(
    (program, linked): (&'a Program, &Linked),
    document: &mut Document,
    region: Region,
    budget: &mut Budget,
) -> Result<Option<&'a str>, OutOfBudget> {
    for (rule, lexicon) in program.redactions.iter().zip(&linked.redactions) {
        if document.touches(&linked.matcher, *lexicon, region.span, budget)? {
            return Ok(Some(display_name(&rule.id)));
        }
    }
    let Some(meant) = Meant::of_string(&document.text()[region.span.range()]) else {
        return Ok(None);
    };
    let mut unescaped = Document::default();
    unescaped.set_text(&meant.text);
    let found = matches((program, linked), None, &mut unescaped, budget)?;
    Ok(found.first().map(|(_, rule)| display_name(&rule.id)))
}

#[cfg(feature = "engine")]
impl super::Pack {
    /// Redacts `text` as the rules for `place` would, or as all of them would.
    pub(crate) fn redact(
        &self,
        place: Option<Place>,
        text: &str,
    ) -> Result<(String, Vec<Redaction>), RunError> {
        let mut document = Document::default();
        document.set_text(text);
        let budget = &mut super::error::budget(text.len());
        let redactions = find(self.parts(), place, &mut document, budget)?;
        Ok((apply(text, &redactions), redactions))
    }
}
