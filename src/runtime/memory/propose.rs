//! Gathers a turn's candidates, from the pack's rules and from outside, and gates them.

use std::borrow::Cow;

use super::anchor::Anchors;
use super::content::Content;
use super::gate::{Objection, is_floated, objection};
use crate::message::{Candidate, Message};
use crate::pack::{GateEffect, Program, display_name};
use crate::runtime::context::Source;
use crate::runtime::eval::{Evaluator, Part, Step, Subject, Text};
use crate::runtime::outcome::{Delta, Evidence};
use crate::text::Region;
use crate::vocabulary::{CandidateKind, DeltaOutcome, Origin};

const LONGEST_SUMMARY: usize = 2_000;

/// A candidate that has met the gate.
pub(super) struct Proposal<'a> {
    /// What it would come to if it were accepted as it stands.
    pub(super) delta: Delta,
    pub(super) content: Content,
    pub(super) objection: Option<Objection>,
    /// The objection to a `decision_revised` if it turns out to revise a constraint.
    pub(super) objection_as_constraint: Option<Objection>,
    pub(super) outside: Option<&'a Candidate>,
    /// The position of the last sentence that it rests on.
    pub(super) position: usize,
    /// The positions of all of them, for an outside candidate.
    rests_on: Vec<usize>,
}

/// The turn's candidates in the order in which they were said, so that a withdrawal comes after
/// what it withdraws, whoever proposed each.
pub(super) fn proposals<'a>(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    message: &'a Message,
    was_due_a_prefix: bool,
) -> Step<Vec<Proposal<'a>>> {
    let (mut sentences, mut proposals) = (Vec::new(), Vec::new());
    // A message that is only tool calls has no text, and the speaker's turn is an earlier one.
    let has_text = !message.content.trim().is_empty();
    let extracts = if has_text { worth_trying(evaluator)? } else { Vec::new() };
    if !extracts.is_empty() || has_text && !message.candidates.is_empty() {
        let Part { source, region } = evaluator.whole(Source::Turn(evaluator.speaker));
        evaluator.context.document(source).sentences(region, &mut sentences);
    }

    for (position, sentence) in sentences.iter().enumerate() {
        proposals.extend(extracted(program, evaluator, &extracts, *sentence, position)?);
    }
    let (mut anchors, mut latest) = (Anchors::new(&sentences), 0);
    for candidate in &message.candidates {
        let mut proposal = outside(program, evaluator, candidate, &sentences, &mut anchors)?;
        // Its target may be a candidate that was listed before it.
        latest = proposal.position.max(latest);
        if candidate.target.is_some() {
            proposal.position = latest;
        }
        proposals.push(proposal);
    }
    proposals.sort_by_key(|proposal| proposal.position);

    let mut asks_to_forget = vec![false; sentences.len() + 1];
    for request in proposals.iter().filter(|it| it.delta.proposed.forgets()) {
        for at in request.rests_on.iter().chain([&request.position]) {
            asks_to_forget[*at] |= request.objection.is_none();
        }
    }
    for proposal in &mut proposals {
        let mut rests_on = proposal.rests_on.iter().chain([&proposal.position]);
        if !proposal.delta.proposed.forgets() && rests_on.any(|at| asks_to_forget[*at]) {
            let reason = "its sentence asks that something not be kept";
            proposal.objection = Some(Objection::built_in(GateEffect::Drop, reason));
            proposal.objection_as_constraint = None;
        }
        if was_due_a_prefix && !is_floated(proposal.delta.proposed) {
            let hedged = || Objection::built_in(GateEffect::Downgrade, "its reply was due a hedge");
            proposal.objection.get_or_insert_with(hedged);
        }
    }
    Ok(proposals)
}

/// The extracts that the turn's words do not rule out.
fn worth_trying(evaluator: &mut Evaluator<'_>) -> Step<Vec<usize>> {
    let Evaluator { linked, context, budget, speaker, .. } = evaluator;
    let trials = &linked.trials[*speaker as usize];
    if trials.is_empty() {
        return Ok(Vec::new());
    }
    let (turn, mut extracts) = (context.document(Source::Turn(*speaker)), Vec::new());
    for trial in trials {
        let is_worth = match &trial.cues {
            Some(cues) => turn.may_be_in_a_sentence(&linked.matcher, cues, budget)?,
            None => true,
        };
        extracts.extend(is_worth.then_some(trial.extract));
    }
    Ok(extracts)
}

/// The candidate of the first of `extracts` that is true of a sentence.
fn extracted<'a>(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    extracts: &[usize],
    region: Region,
    position: usize,
) -> Step<Option<Proposal<'a>>> {
    let linked = evaluator.linked;
    let sentence = Text::Part(Part { source: Source::Turn(evaluator.speaker), region });
    evaluator.look_at_sentence(sentence, region.span);
    for &index in extracts {
        evaluator.forget_evidence();
        if evaluator.holds(linked.extracts[index].when)? != Some(true) {
            continue;
        }
        let (extract, mut evidence) = (&program.extracts[index], Vec::new());
        evaluator.evidence(&program.signals, &mut evidence)?;
        let about = linked.extracts[index].about;
        let about = about.map_or(Ok(Some(sentence)), |about| evaluator.text(about))?;
        let about = about.filter(|about| !evaluator.string(*about).trim().is_empty());

        let summary = about.unwrap_or(sentence);
        let mut candidate = Candidate::new(extract.kind, shortened(&quoted(evaluator, summary)));
        (candidate.confidence, candidate.origin) = (extract.confidence, Origin::Rule);
        let name = display_name(&extract.id);
        let mut proposal = Proposal::new(evaluator, &candidate, Some(name), evidence)?;
        proposal.position = position;
        if about.is_none() && extract.kind.forgets() {
            // Like "that", it names nothing.
            proposal.content = Content::default();
        }
        if about.is_some() || extract.kind.forgets() {
            proposal.gate(program, evaluator, &[region], summary)?;
        } else {
            let reason = format!("the `about` of `{name}` found nothing to remember");
            proposal.objection = Some(Objection::built_in(GateEffect::Drop, reason));
        }
        return Ok(Some(proposal));
    }
    Ok(None)
}

/// A text as it was written, with what Markdown takes for links.
fn quoted<'a>(evaluator: &'a mut Evaluator<'_>, text: Text) -> Cow<'a, str> {
    match text {
        Text::Part(Part { source, region }) if region.prose => {
            evaluator.context.document(source).quote(region).into()
        }
        _ => evaluator.string(text),
    }
}

fn outside<'a>(
    program: &Program,
    evaluator: &mut Evaluator<'_>,
    candidate: &'a Candidate,
    sentences: &[Region],
    anchors: &mut Anchors<'_>,
) -> Step<Proposal<'a>> {
    let mut proposal = Proposal::new(evaluator, candidate, None, Vec::new())?;
    proposal.outside = Some(candidate);
    let positions = anchors.of(evaluator, candidate, &proposal.content)?;
    proposal.position = positions.last().copied().unwrap_or(sentences.len());
    if proposal.delta.summary.is_empty() {
        proposal.objection = Some(Objection::built_in(GateEffect::Drop, "its summary is empty"));
    } else if positions.is_empty() {
        let reason = "no sentence of its turn has its quote or shares its content";
        proposal.objection = Some(Objection::built_in(GateEffect::Drop, reason));
    } else {
        let rests_on: Vec<Region> = positions.iter().map(|at| sentences[*at]).collect();
        // The gates see the whole summary, however much of it is kept.
        evaluator.context.document(Source::Summary).set_text(candidate.summary.trim());
        let summary = Text::Part(evaluator.whole(Source::Summary));
        proposal.gate(program, evaluator, &rests_on, summary)?;
        proposal.rests_on = positions;
    }
    Ok(proposal)
}

impl Proposal<'_> {
    fn new(
        evaluator: &mut Evaluator<'_>,
        candidate: &Candidate,
        extract: Option<&str>,
        evidence: Vec<Evidence>,
    ) -> Step<Self> {
        // Content comes from the summary alone, so that a resumed conversation finds the same.
        let summary = shortened(&candidate.summary);
        let context = &mut *evaluator.context;
        context.summary.set(&context.turns[evaluator.speaker as usize].turn, &summary);
        let document = &mut context.summary.document;
        let content = Content::of(evaluator.linked, document, &mut evaluator.budget)?;
        let delta = Delta {
            proposed: candidate.kind,
            kind: candidate.kind,
            outcome: DeltaOutcome::Accepted,
            rule: extract.map(str::to_owned),
            extract: extract.map(str::to_owned),
            origin: candidate.origin,
            reason: None,
            summary,
            confidence: candidate.confidence,
            item: None,
            evidence,
        };
        let (objection, objection_as_constraint) = (None, None);
        Ok(Proposal {
            delta,
            content,
            objection,
            objection_as_constraint,
            outside: None,
            position: 0,
            rests_on: Vec::new(),
        })
    }

    fn gate(
        &mut self,
        program: &Program,
        evaluator: &mut Evaluator<'_>,
        sentences: &[Region],
        summary: Text,
    ) -> Step<()> {
        let Delta { proposed, confidence, origin, .. } = self.delta;
        evaluator.look_at_subject(Subject { summary, confidence, origin, mentions: 0 });
        self.objection = objection(program, evaluator, &[proposed], sentences, summary)?;
        if proposed == CandidateKind::DecisionRevised {
            let kinds = [proposed, CandidateKind::ConstraintRevised];
            self.objection_as_constraint =
                objection(program, evaluator, &kinds, sentences, summary)?;
        }
        Ok(())
    }
}

fn shortened(summary: &str) -> String {
    let summary = summary.trim();
    let mut cuts = summary.char_indices().skip(LONGEST_SUMMARY - 1);
    match (cuts.next(), cuts.next()) {
        (Some((cut, _)), Some(_)) => format!("{}…", &summary[..cut]),
        _ => summary.to_owned(),
    }
}
