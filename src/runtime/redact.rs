//! Finds what `redact` takes out of a text.

use std::cmp::Reverse;

use super::edit::{self, Edit};
use super::error::{RunError, STEPS_PER_BYTE, STEPS_PER_MESSAGE};
use super::linked::Linked;
use super::outcome::Redaction;
use super::pack::Pack;
use crate::pack::{Place, Program, display_name};
use crate::support::CharIndex;
use crate::text::{Budget, Document, OutOfBudget, Region, Span};

/// The parts of one text that go, and what takes their place.
#[derive(Default)]
pub(super) struct Redacted {
    pub(super) redactions: Vec<Redaction>,
    pub(super) edits: Vec<Edit>,
}

/// The matches of the rules that cover `place`, or of all rules, each with its rule's position.
fn matches(
    (program, linked): (&Program, &Linked),
    place: Option<Place>,
    document: &mut Document,
    budget: &mut Budget,
) -> Result<Vec<(Span, usize)>, OutOfBudget> {
    let (mut found, mut spans) = (Vec::new(), Vec::new());
    for (position, (rule, lexicon)) in program.redactions.iter().zip(&linked.redactions).enumerate()
    {
        if place.is_none_or(|place| rule.within.contains(&place)) {
            document.cover(&linked.matcher, *lexicon, document.whole(), budget, &mut spans)?;
            found.extend(spans.drain(..).map(|span| (span, position)));
        }
    }
    found.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
    found.dedup_by(|(next, _), (last, _)| {
        let overlaps = next.start < last.end;
        last.end = if overlaps { last.end.max(next.end) } else { last.end };
        overlaps
    });
    Ok(found)
}

pub(super) fn find(
    parts: (&Program, &Linked),
    place: Option<Place>,
    document: &mut Document,
    budget: &mut Budget,
) -> Result<Redacted, RunError> {
    let found = matches(parts, place, document, budget)
        .map_err(|error| RunError::out_of_budget(error, "redacting"))?;
    let (text, mut chars, mut redacted) =
        (document.text(), CharIndex::default(), Redacted::default());
    for (span, position) in found {
        let (rule, range) = (&parts.0.redactions[position], span.range());
        redacted.redactions.push(Redaction {
            rule: display_name(&rule.id).to_owned(),
            start: range.start,
            end: range.end,
            char_start: chars.chars_before(text, range.start),
            char_end: chars.chars_before(text, range.end),
        });
        redacted.edits.push(Edit { range, text: rule.with.clone() });
    }
    Ok(redacted)
}

/// The id of the first `redact` that has a match in the region.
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
    Ok(None)
}

impl Pack {
    /// Redacts `text` as the rules for `place` would, or as all of them would.
    #[allow(dead_code, reason = "only hosts need it")]
    pub(crate) fn redact(
        &self,
        place: Option<Place>,
        text: &str,
    ) -> Result<(String, Vec<Redaction>), RunError> {
        let (mut document, mut surface) = (Document::default(), String::new());
        document.set_text(text);
        let budget = &mut Budget(STEPS_PER_MESSAGE + STEPS_PER_BYTE * text.len() as u64);
        let Redacted { redactions, edits } = find(self.parts(), place, &mut document, budget)?;
        edit::apply(text, &edits, &mut surface);
        Ok((surface, redactions))
    }
}
