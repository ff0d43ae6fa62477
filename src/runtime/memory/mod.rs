//! Memory: extract, gate, reconcile, promote.
//!
//! Whatever the policy says:
//!
//! 1. Only an active item is promoted, and a hypothesis is never active ([`promote`], [`ledger`]).
//! 2. Every item cites its turns, and an outside candidate is gated on the sentences that it rests
//!    on ([`anchor`]).
//! 3. A revision aimed at the wrong kind, or at nothing, changes nothing ([`reconcile`]).
//! 4. A refused reply yields no candidates, and one that was due a prefix only hypotheses
//!    ([`Proposals::of`]).
//! 5. Nothing is kept of a sentence that asks to forget ([`propose`]), nor of what it names
//!    ([`forget`]).

mod anchor;
#[cfg_attr(not(feature = "store"), allow(dead_code, reason = "only a store makes an archive"))]
mod archive;
#[cfg(feature = "store")]
mod changes;
mod claim;
mod content;
mod displace;
mod forget;
mod gate;
mod gist;
mod index;
mod ledger;
mod paraphrase;
mod promote;
mod propose;
mod reconcile;
mod relation;
mod target;
mod words;

pub(super) use self::ledger::{Ledger, SavedLedger};
pub(super) use self::promote::promote;
use self::reconcile::Reconciler;
#[cfg(feature = "store")]
pub(crate) use self::{
    archive::{Archive, Archived, Link, Reach, SharedArchive},
    changes::Change,
};
use super::error::RunError;
use super::eval::Evaluator;
use super::outcome::{Outcome, Reply};
use crate::message::Message;
use crate::pack::Program;
use crate::vocabulary::{Action, Speaker};

/// The gated candidates of a user's or the assistant's turn.
#[derive(Default)]
pub(super) struct Proposals<'a>(Vec<propose::Proposal<'a>>);

impl<'a> Proposals<'a> {
    /// Gathers them, once any reply in the turn has been judged.
    pub(super) fn of(
        program: &Program,
        evaluator: &mut Evaluator<'_>,
        message: &'a Message,
        ledger: &mut Ledger,
        reply: Option<&Reply>,
    ) -> Result<Self, RunError> {
        if reply.is_some_and(|reply| reply.action == Action::Refuse) {
            return Ok(Proposals::default());
        }
        let was_due_a_prefix =
            reply.is_some_and(|reply| reply.hedge_injected || reply.hedge_skipped.is_some());
        let proposals = propose::proposals(program, evaluator, message, was_due_a_prefix)
            .map_err(|error| RunError::out_of_budget(error, "the memory rules"))?;
        let linked = evaluator.linked;
        evaluator.context.lacked_model |= linked.paraphrase.is_some()
            && linked.concepts.scorer.is_none()
            && !proposals.is_empty();
        ledger.recall(linked, evaluator.speaker, &message.content, &proposals)?;
        Ok(Proposals(proposals))
    }

    pub(super) fn apply(self, ledger: &mut Ledger, speaker: Speaker, outcome: &mut Outcome) {
        let mut reconciler = Reconciler::new(ledger, speaker, &outcome.turn);
        outcome.deltas.extend(self.0.into_iter().map(|proposal| reconciler.apply(proposal)));
    }
}
