//! Judges a reply: a verdict for every rule, then at most one action.

#[cfg(feature = "languages")]
mod languages;
mod remedy;
mod rest;
mod wording;

#[cfg(feature = "languages")]
pub(super) use self::languages::Languages;
pub(super) use self::rest::{redactions, rest};
pub(super) use self::wording::Wording;
use super::context::Source;
use super::error::RunError;
use super::eval::{Evaluator, Step};
use super::linked::LinkedRule;
use super::outcome::{Reply, Verdict};
use super::redact;
use crate::message::Message;
use crate::pack::{Place, Program, Rule};
use crate::vocabulary::{Action, Speaker, VerdictStatus};

/// A judgement to fill in, and to use again for the next reply.
pub(super) fn blank(rules: &[Rule]) -> Reply {
    let verdict = |rule: &Rule| Verdict {
        id: rule.id.clone(),
        source: rule.source,
        status: VerdictStatus::Unchecked,
        applied: false,
        evidence: Vec::new(),
        missing: Vec::new(),
    };
    let mut verdicts: Vec<Verdict> = rules.iter().map(verdict).collect();
    verdicts.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    Reply {
        action: Action::Pass,
        surface: String::new(),
        original: None,
        refusal: None,
        hedge_injected: false,
        hedge_skipped: None,
        appended: Vec::new(),
        redactions: Vec::new(),
        other_language: false,
        verdicts,
    }
}

pub(super) fn judge(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    message: &Message,
    reply: &mut Reply,
) -> Result<(), RunError> {
    let linked = evaluator.linked;
    for rule in &linked.rules {
        let verdict = &mut reply.verdicts[rule.verdict];
        give_verdict(program, evaluator, rule, verdict)
            .map_err(|error| RunError::out_of_budget(error, &format!("`{}`", verdict.id)))?;
    }
    #[cfg(feature = "languages")]
    languages::withhold_approval(program, evaluator, reply);
    let document = evaluator.context.document(Source::Turn(Speaker::Assistant));
    let redacted =
        redact::find((program, linked), Some(Place::Reply), document, &mut evaluator.budget)?;
    remedy::apply(program, linked, message, redacted, reply);
    if reply.action != Action::Pass {
        reply.original = Some(message.content.clone());
    } else if evaluator.is_detailed {
        reply.surface.push_str(&message.content);
    }
    Ok(())
}

pub(super) fn give_verdict(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    rule: &LinkedRule,
    verdict: &mut Verdict,
) -> Step<()> {
    evaluator.forget_evidence();
    (verdict.status, verdict.applied) = decide(evaluator, rule)?;
    if verdict.status == VerdictStatus::Unchecked {
        evaluator.missing(&program.signals, &mut verdict.missing);
    } else {
        verdict.missing.clear();
    }
    verdict.evidence.clear();
    evaluator.evidence(&program.signals, &mut verdict.evidence)
}

/// The status of a rule, and whether its `when` held.
fn decide(evaluator: &mut Evaluator<'_>, rule: &LinkedRule) -> Step<(VerdictStatus, bool)> {
    let Some(require) = rule.require else { return Ok((VerdictStatus::Unchecked, false)) };
    if let Some(needs) = rule.needs {
        if evaluator.holds(needs)? != Some(true) {
            return Ok((VerdictStatus::Unchecked, false));
        }
        evaluator.forget_evidence();
    }
    let when = rule.when.map_or(Ok(Some(true)), |when| evaluator.holds(when))?;
    if when == Some(false) {
        return Ok((VerdictStatus::Upheld, false));
    }
    let status = match (when, evaluator.holds(require)?) {
        (_, Some(true)) => VerdictStatus::Upheld,
        (Some(true), Some(false)) => VerdictStatus::Violated,
        _ => VerdictStatus::Unchecked,
    };
    Ok((status, when == Some(true)))
}
