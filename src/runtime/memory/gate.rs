//! The gate, which every candidate meets.

use crate::pack::{Gate, GateEffect, Program, display_name};
use crate::runtime::context::Source;
use crate::runtime::eval::{Evaluator, Part, Step, Text};
use crate::runtime::outcome::Evidence;
use crate::runtime::redact;
use crate::text::Region;
use crate::vocabulary::CandidateKind;

/// Why a candidate is not taken as it was proposed.
#[derive(Clone, Debug)]
pub(super) struct Objection {
    pub(super) effect: GateEffect,
    /// The gate that fired; none where an invariant did.
    pub(super) rule: Option<String>,
    pub(super) reason: String,
    pub(super) evidence: Vec<Evidence>,
}

impl Objection {
    pub(super) fn built_in(effect: GateEffect, reason: impl Into<String>) -> Objection {
        Objection { effect, rule: None, reason: reason.into(), evidence: Vec::new() }
    }
}

/// Whether a candidate of this kind is only floated, and so can't be downgraded.
pub(super) fn is_floated(kind: CandidateKind) -> bool {
    matches!(kind, CandidateKind::HypothesisIntroduced | CandidateKind::BranchCreated)
}

/// The first `drop` that fires on any of the sentences or on the summary, else the first
/// `downgrade` that fires on any of the sentences. The evaluator is already at the candidate.
pub(super) fn objection(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    kinds: &[CandidateKind],
    sentences: &[Region],
    summary: Text,
) -> Step<Option<Objection>> {
    let source = Source::Turn(evaluator.speaker);
    let said = sentences.iter().map(|&region| (Text::Part(Part { source, region }), region.span));
    if !kinds[0].forgets()
        && let Some(objection) =
            redacted(program, evaluator, said.clone().map(|it| it.0).chain([summary]))?
    {
        return Ok(Some(objection));
    }
    let summary =
        said.clone().take(1).filter(|(text, _)| *text != summary).map(|(_, at)| (summary, at));
    let drops = said.clone().chain(summary).map(|reading| (GateEffect::Drop, reading));
    let downgrades = said.filter(|_| !is_floated(kinds[0])).map(|at| (GateEffect::Downgrade, at));

    for (effect, (text, place)) in drops.chain(downgrades) {
        evaluator.look_at_sentence(text, place);
        for (gate, when) in program.gates.iter().zip(&evaluator.linked.gates) {
            // "Could you forget that?" is a question and hedged, and is obeyed all the same.
            let covers = gate.kinds.is_empty() && !kinds[0].forgets()
                || kinds.iter().any(|kind| gate.kinds.contains(kind));
            if gate.effect != effect || !covers {
                continue;
            }
            evaluator.forget_evidence();
            let truth = evaluator.holds(*when)?;
            if truth != Some(false) {
                return raised_by(gate, truth.is_none(), program, evaluator).map(Some);
            }
        }
    }
    Ok(None)
}

/// What must not be shown is not remembered either.
fn redacted(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    texts: impl Iterator<Item = Text>,
) -> Step<Option<Objection>> {
    for text in texts.filter(|_| !program.redactions.is_empty()) {
        let Part { source, region } = evaluator.open(text)?;
        let (parts, document) = ((program, evaluator.linked), evaluator.context.document(source));
        if let Some(rule) = redact::first_matching(parts, document, region, &mut evaluator.budget)?
        {
            let objection = Objection::built_in(GateEffect::Drop, "it has text that is redacted");
            return Ok(Some(Objection { rule: Some(rule.to_owned()), ..objection }));
        }
    }
    Ok(None)
}

fn raised_by(
    gate: &Gate,
    is_unknown: bool,
    program: &Program,
    evaluator: &mut Evaluator<'_>,
) -> Step<Objection> {
    let name = display_name(&gate.id);
    let reason = if is_unknown {
        let mut missing = Vec::new();
        evaluator.missing(&program.signals, &mut missing);
        let lack = if missing.is_empty() { "" } else { " without " };
        format!("`{name}` could not be decided{lack}{}", missing.join(", "))
    } else {
        super::promote::summary_line(&gate.description).unwrap_or_else(|| format!("`{name}` fired"))
    };
    let mut evidence = Vec::new();
    evaluator.evidence(&program.signals, &mut evidence)?;
    Ok(Objection { effect: gate.effect, rule: Some(name.to_owned()), reason, evidence })
}
