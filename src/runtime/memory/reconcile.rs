//! Applies gated candidates to the ledger. Nothing here can fail.

use super::content::Content;
use super::displace::{Bearing, bearings};
use super::forget;
use super::gate::{Objection, is_floated};
use super::ledger::{Entry, Ledger};
use super::propose::Proposal;
use super::relation::{Relation, Stated, opposes};
use super::target::{self, target_kinds};
use crate::pack::GateEffect;
use crate::runtime::outcome::Delta;
use crate::vocabulary::{CandidateKind, Confidence, DeltaOutcome, ItemKind, ItemStatus, Speaker};

/// How many of the latest hypotheses with each of its words a decision can settle.
const HYPOTHESES_IN_REACH: usize = 32;

/// How many of a turn's latest retirements a later candidate is checked for repeating.
const RETIREMENTS_IN_REACH: usize = 8;

/// Reconciles the candidates of one turn.
pub(super) struct Reconciler<'a> {
    ledger: &'a mut Ledger,
    speaker: Speaker,
    turn: &'a str,
    /// What this turn has closed or withdrawn. A rule and a model often report the same act, and
    /// the second must not fall on another item.
    retired: Vec<usize>,
    /// The position of the sentence that a rule last read, and the item that came of it.
    extracted: Option<(usize, usize)>,
    /// That item, while an outside candidate tells the same sentence in its own words.
    retold: Option<usize>,
}

impl<'a> Reconciler<'a> {
    pub(super) fn new(ledger: &'a mut Ledger, speaker: Speaker, turn: &'a str) -> Reconciler<'a> {
        Reconciler { ledger, speaker, turn, retired: Vec::new(), extracted: None, retold: None }
    }

    pub(super) fn apply(&mut self, proposal: Proposal<'_>) -> Delta {
        let Proposal { mut delta, content, mut objection, outside, .. } = proposal;
        let sentence = proposal.position;
        self.retold = self.extracted.filter(|(at, _)| *at == sentence).map(|(_, item)| item);
        let named = outside.and_then(|candidate| candidate.target.as_deref());
        let target = self.target(delta.proposed, named, &content).unwrap_or_else(|reason| {
            if objection.as_ref().is_none_or(|objection| objection.effect != GateEffect::Drop) {
                objection = Some(Objection::built_in(GateEffect::Drop, reason));
            }
            None
        });
        let is_constraint = |at: usize| self.ledger.entries[at].kind == ItemKind::Constraint;
        if delta.proposed == CandidateKind::DecisionRevised && target.is_some_and(is_constraint) {
            objection = proposal.objection_as_constraint.or(objection);
            reclassify(&mut delta, CandidateKind::ConstraintRevised, "its target is a constraint");
        }

        if let Some(objection) = objection.as_mut().filter(|_| delta.proposed.forgets()) {
            objection.effect = GateEffect::Drop;
        } else if self.ledger.is_off_the_record && !delta.proposed.forgets() {
            let reason = "the user asked that nothing of this conversation be kept";
            objection = Some(Objection::built_in(GateEffect::Drop, reason));
        } else if !delta.proposed.forgets() && self.ledger.is_banned(&content) {
            let reason = "the user asked that it not be kept";
            objection = Some(Objection::built_in(GateEffect::Drop, reason));
        }

        let item = match objection {
            None if delta.proposed.forgets() => {
                // A request that is not sure what it means takes what comes closest, as a withdrawal does.
                let is_loose = delta.confidence < Confidence::High;
                let targets = (named.and(target), target.filter(|_| is_loose));
                forget::obey(self.ledger, (self.speaker, self.turn), &mut delta, content, targets)
            }
            None => self.accept(&mut delta, content, target),
            Some(objection) => self.object(&mut delta, content, target, objection),
        };
        if let Some(position) = item {
            if outside.is_none() {
                self.extracted = Some((sentence, position));
            }
            delta.item = Some(self.ledger.entries[position].id.clone());
            if let Some(id) = outside.and_then(|candidate| candidate.id.clone()) {
                self.ledger.aliases.insert(id, position);
            }
        }
        delta
    }

    fn target(
        &self,
        kind: CandidateKind,
        named: Option<&str>,
        content: &Content,
    ) -> Result<Option<usize>, String> {
        let (ledger, kinds) = (&*self.ledger, target_kinds(kind));
        if kinds.is_empty() {
            return Ok(None);
        }
        let retired = || self.retired.iter().rev().take(RETIREMENTS_IN_REACH).copied();
        let fits = |at: &usize| kinds.contains(&ledger.entries[*at].kind);
        if let Some(id) = named {
            let repeated = ledger.named(id).filter(|at| fits(at) && retired().any(|r| r == *at));
            return repeated.map_or_else(|| target::named(ledger, kind, id), Ok).map(Some);
        }
        let repeated =
            retired().filter(fits).map(|at| (content.shared(&ledger.entries[at].content), at));
        let repeated = repeated.filter(|(shared, _)| *shared > 0);
        let closest = target::closest(ledger, kind, content).into_iter().chain(repeated);
        let by_content = closest.max_by_key(|(shared, _)| *shared).map(|(_, at)| at);
        let points_back = content.is_empty() || content.refers;
        Ok(by_content.or_else(|| {
            target::in_reach(ledger, self.speaker)
                .filter(|at| points_back && fits(at))
                .find(|at| ledger.entries[*at].is_live() || retired().any(|r| r == *at))
        }))
    }

    /// Returns the item that the candidate made or acted on.
    fn accept(
        &mut self,
        delta: &mut Delta,
        content: Content,
        target: Option<usize>,
    ) -> Option<usize> {
        use CandidateKind::*;
        match (delta.kind, target) {
            (TaskClosed, Some(task)) => {
                self.retire(task, ItemStatus::Resolved, "closed");
                self.ledger.entries[task].cite(self.turn);
                Some(task)
            }
            (ItemSuperseded, Some(item)) => {
                // "Scratch that" may well mean the whole of the turn before.
                if content.is_empty() && !self.is_from_this_turn(item) {
                    let before = target::said_just_before(self.ledger, self.speaker);
                    before.iter().filter(|_| before.contains(&item)).for_each(|at| self.doubt(*at));
                }
                self.retire(item, ItemStatus::Superseded, "withdrawn");
                Some(item)
            }
            (ItemSuperseded, None) => {
                let doubted = self.doubt_what_was_just_said(&content);
                delta.reason =
                    Some("it fits no item, so what was said just before is in doubt".into());
                doubted.or_else(|| drop_for_no_target(delta))
            }
            (DecisionRevised | ConstraintRevised, Some(old)) => {
                Some(self.revise(delta, content, old))
            }
            (DecisionRevised | ConstraintRevised, None) if !content.is_empty() => {
                let kind =
                    if delta.kind == DecisionRevised { DecisionMade } else { ConstraintAdded };
                reclassify(delta, kind, "there was nothing to revise");
                Some(self.state(delta, content))
            }
            (DecisionRevised | ConstraintRevised | TaskClosed, None) => drop_for_no_target(delta),
            _ => Some(self.state(delta, content)),
        }
    }

    fn object(
        &mut self,
        delta: &mut Delta,
        content: Content,
        target: Option<usize>,
        objection: Objection,
    ) -> Option<usize> {
        delta.reason = Some(objection.reason);
        if objection.rule.is_some() {
            (delta.rule, delta.evidence) = (objection.rule, objection.evidence);
        }
        if objection.effect == GateEffect::Drop {
            (delta.outcome, delta.kind) = (DeltaOutcome::Dropped, delta.proposed);
            return None;
        }
        match (delta.proposed, target) {
            (CandidateKind::TaskClosed, _) => {}
            (CandidateKind::ItemSuperseded, None) => drop(self.doubt_what_was_just_said(&content)),
            (_, target) => target.into_iter().for_each(|target| self.doubt(target)),
        }
        // It is unclear which of the two stands, so the older must not be promoted alone.
        if self.speaker == Speaker::User {
            let stated = Stated { kind: item_kind(delta.proposed), content: &content };
            for Bearing { position, relation, .. } in bearings(self.ledger, stated, &delta.summary)
            {
                let differs = !matches!(relation, Relation::Restates | Relation::Rewords);
                if differs && self.retold != Some(position) {
                    self.doubt(position);
                }
            }
        }
        (delta.outcome, delta.kind) =
            (DeltaOutcome::Downgraded, CandidateKind::HypothesisIntroduced);
        Some(self.state(delta, content))
    }

    fn revise(&mut self, delta: &Delta, content: Content, old: usize) -> usize {
        // The order counts here: "from A to B" does not repeat "from B to A".
        if self.ledger.entries[old].content.in_order().ne(content.in_order()) || content.is_empty()
        {
            self.retire(old, ItemStatus::Superseded, "revised");
        }
        let new = if content.is_empty() { old } else { self.state(delta, content) };
        self.succeed(old, new);
        new
    }

    /// Adds what a candidate says, or restates the item that says it already.
    fn state(&mut self, delta: &Delta, content: Content) -> usize {
        let kind = item_kind(delta.kind);
        let found = bearings(self.ledger, Stated { kind, content: &content }, &delta.summary);
        let (mut restated, mut displaced) = (None, Vec::new());
        for bearing in found {
            let known = &self.ledger.entries[bearing.position];
            // An echo or a retelling may put the same words in another order, and mean no change.
            let is_echo = (known.speaker, self.speaker) == (Speaker::User, Speaker::Assistant)
                || self.retold == Some(bearing.position);
            let has_same_words = known.content.words == content.words;
            match bearing.relation {
                Relation::Restates => restated = Some(bearing.position),
                // Weaker evidence might not be promoted in the older's place.
                Relation::Rewords if delta.confidence < least_to_reword(known, kind) => {}
                _ if !is_echo || has_same_words && opposes(&content, &known.content) => {
                    displaced.push(bearing);
                }
                _ if has_same_words && known.kind == kind => restated = Some(bearing.position),
                _ => {}
            }
        }
        if kind == ItemKind::Decision {
            self.settle_hypotheses(&content);
        }
        let position = match restated {
            Some(position) => self.restate(position, delta),
            None => self.add(delta, content),
        };
        displaced.into_iter().for_each(|bearing| self.displace(&bearing, position));
        self.ledger.mention(self.speaker, position);
        position
    }

    fn displace(&mut self, bearing: &Bearing, by: usize) {
        let Bearing { position, ref spared, .. } = *bearing;
        let how = match bearing.relation {
            Relation::Contradicts => "contradicted",
            Relation::Rewords => "reworded",
            _ => "replaced",
        };
        if self.ledger.entries[position].is_live() {
            let standing = format!("{how} in {}", self.turn);
            let retire = |it: &mut Ledger| it.retire(position, ItemStatus::Superseded, standing);
            self.ledger.spare(position, spared, retire);
            self.retired.push(position);
        }
        self.succeed(position, by);
    }

    /// Lets an item displace those that were recalled after it was said, from `first` on.
    #[cfg(feature = "store")]
    pub(super) fn displace_since(&mut self, first: usize, position: usize) {
        let Entry { kind, content, summary, .. } = &self.ledger.entries[position];
        for bearing in bearings(self.ledger, Stated { kind: *kind, content }, summary) {
            let is_users = self.speaker == Speaker::User;
            if is_users && bearing.position >= first && bearing.relation != Relation::Restates {
                self.displace(&bearing, position);
            }
        }
    }

    fn succeed(&mut self, old: usize, new: usize) {
        if let Some(kept) = self.ledger.entries[old].kept.as_mut().filter(|_| old != new) {
            kept.replaced_by = Some(new);
        }
    }

    fn add(&mut self, delta: &Delta, content: Content) -> usize {
        let is_tentative = is_floated(delta.kind);
        self.ledger.add(Entry {
            id: String::new(),
            kind: item_kind(delta.kind),
            status: if is_tentative { ItemStatus::Tentative } else { ItemStatus::Active },
            confidence: delta.confidence,
            summary: delta.summary.clone(),
            is_branch: delta.kind == CandidateKind::BranchCreated,
            speaker: self.speaker,
            source_turns: vec![self.turn.to_owned()],
            standing: delta.reason.clone().filter(|_| is_tentative),
            kept: None,
            content,
        })
    }

    /// The assistant's echo neither firms up what the user said, nor lends the user its confidence.
    fn restate(&mut self, position: usize, delta: &Delta) -> usize {
        if (self.ledger.entries[position].speaker, self.speaker)
            == (Speaker::Assistant, Speaker::User)
        {
            self.ledger.adopt(position);
            self.ledger.entries[position].confidence = delta.confidence;
        }
        let entry = &mut self.ledger.entries[position];
        entry.cite(self.turn);
        entry.is_branch |= delta.kind == CandidateKind::BranchCreated;
        if entry.speaker == self.speaker {
            entry.confidence = entry.confidence.max(delta.confidence);
            if entry.kind != ItemKind::Hypothesis {
                (entry.status, entry.standing) = (ItemStatus::Active, None);
            }
            self.ledger.touch(position);
        }
        position
    }

    /// A decision settles a hypothesis if they share half of the content of the shorter.
    fn settle_hypotheses(&mut self, decision: &Content) {
        let ledger = &*self.ledger;
        let mut settled: Vec<usize> = Speaker::ALL
            .iter()
            .flat_map(|speaker| {
                ledger.index.having((ItemKind::Hypothesis, *speaker, false), decision)
            })
            .flat_map(|positions| positions.iter().rev().take(HYPOTHESES_IN_REACH).copied())
            .collect();
        settled.sort_unstable();
        settled.dedup();
        settled.retain(|at| decision.shares_half(&ledger.entries[*at].content));
        for position in settled {
            self.ledger.retire(
                position,
                ItemStatus::Superseded,
                format!("settled in {}", self.turn),
            );
        }
    }

    fn retire(&mut self, position: usize, status: ItemStatus, how: &str) {
        if self.ledger.entries[position].is_live() {
            self.ledger.retire(position, status, format!("{how} in {}", self.turn));
            self.retired.push(position);
        }
    }

    fn doubt(&mut self, position: usize) {
        let entry = &mut self.ledger.entries[position];
        if entry.status == ItemStatus::Active {
            entry.status = ItemStatus::Tentative;
            entry.standing = Some(format!("put in doubt in {}", self.turn));
            self.ledger.touch(position);
        }
    }

    /// What a supersession does when its content fits nothing. Returns the latest such item.
    fn doubt_what_was_just_said(&mut self, content: &Content) -> Option<usize> {
        let mut said = target::said_just_before(self.ledger, self.speaker);
        said.retain(|at| !content.is_empty() && self.ledger.entries[*at].is_live());
        said.iter().for_each(|position| self.doubt(*position));
        said.pop()
    }

    fn is_from_this_turn(&self, position: usize) -> bool {
        self.ledger.recent[self.speaker as usize].latest_turn.contains(&position)
    }
}

fn least_to_reword(older: &Entry, kind: ItemKind) -> Confidence {
    if older.kind == kind { older.confidence.min(Confidence::High) } else { Confidence::High }
}

fn reclassify(delta: &mut Delta, kind: CandidateKind, reason: &str) {
    (delta.outcome, delta.kind) = (DeltaOutcome::Reclassified, kind);
    delta.reason = Some(reason.to_owned());
}

fn drop_for_no_target(delta: &mut Delta) -> Option<usize> {
    delta.outcome = DeltaOutcome::Dropped;
    delta.reason = Some("there is no item for it to act on".to_owned());
    None
}

/// The kind of item that an accepted candidate makes or acts on.
fn item_kind(kind: CandidateKind) -> ItemKind {
    use CandidateKind::*;
    match kind {
        GoalSet => ItemKind::Goal,
        DecisionMade | DecisionRevised => ItemKind::Decision,
        ConstraintAdded | ConstraintRevised => ItemKind::Constraint,
        TaskOpened | TaskClosed => ItemKind::Task,
        FactLearned => ItemKind::Fact,
        HypothesisIntroduced | BranchCreated | ItemSuperseded => ItemKind::Hypothesis,
        ItemForgotten | ConversationForgotten | AllForgotten => ItemKind::Hypothesis,
    }
}
