//! One conversation, taken a message at a time.

use std::fmt::{self, Write};

use super::context::Context;
use super::error::{RunError, budget};
use super::eval::{Evaluator, Memo};
use super::memory::{self, Ledger, Proposals};
use super::outcome::{Item, Outcome, Reply};
use super::pack::Pack;
use super::signals::Signals;
use super::{reply, saved};
use crate::message::{Message, Role, set_signal};
use crate::text::Budget;
use crate::vocabulary::{Action, ErrorKind, GuardAction, Speaker};

const DEFAULT_MAX_MESSAGE_BYTES: usize = 16 << 20;

/// Offsets are 32 bits, and normalising can lengthen a text.
const MAX_MESSAGE_BYTES: usize = 1 << 28;

/// The state of one conversation under a [`Pack`].
pub struct Conversation {
    pub(super) pack: Pack,
    pub(super) turns: usize,
    pub(super) context: Context,
    pub(super) signals: Signals,
    pub(super) ledger: Ledger,
    pub(super) previous_pack: Option<String>,
    max_message_bytes: usize,
    pub(super) is_detailed: bool,
    pub(super) memo: Memo,
    pub(super) outcome: Outcome,
    /// The last reply's judgement, kept for its buffers.
    spare_reply: Option<Reply>,
}

impl Conversation {
    pub(super) fn new(pack: Pack) -> Conversation {
        let mut context = Context::default();
        context.restart(pack.parts().1);
        Conversation {
            pack,
            turns: 0,
            context,
            signals: Signals::default(),
            ledger: Ledger::default(),
            previous_pack: None,
            max_message_bytes: DEFAULT_MAX_MESSAGE_BYTES,
            is_detailed: true,
            memo: Memo::default(),
            outcome: Outcome::default(),
            spare_reply: None,
        }
    }

    /// Takes the next message: judges its reply, prompt or calls, and updates memory. A call is
    /// taken to have run whatever the guards say, so ask [`Conversation::preview_call`] first.
    ///
    /// # Errors
    ///
    /// If a signal has the wrong type, or the message is past a limit. Such a reply has not been
    /// judged, so don't show it. Memory is left as it was.
    pub fn push(&mut self, message: &Message) -> Result<&Outcome, RunError> {
        self.turns += 1;
        let outcome = &mut self.outcome;
        outcome.turn.clear();
        match &message.id {
            Some(id) => outcome.turn.push_str(id),
            None => write!(outcome.turn, "t-{}", self.turns).expect("a string takes any text"),
        }
        outcome.deltas.clear();
        outcome.calls.clear();
        outcome.prompt = None;
        if outcome.reply.is_some() {
            self.spare_reply = outcome.reply.take();
        }

        let speaker = message.speaker();
        speaker.inspect(|speaker| self.ledger.start_turn(*speaker));
        if let Err(error) = self.check_size(message) {
            speaker.inspect(|speaker| self.context.turns[*speaker as usize].clear());
            return Err(error);
        }
        let judged = self.judge(message);
        let is_refused = self.outcome.reply.as_ref().is_some_and(|r| r.action == Action::Refuse);
        if is_refused || judged.is_err() {
            self.unsay(speaker);
        }
        let called = self.take_calls(message, judged.is_ok()).inspect_err(|_| self.unsay(speaker));
        let proposals = judged.and_then(|proposals| called.map(|()| proposals))?;
        RunError::unless_model(&mut self.context.lacked_model)?;
        speaker.inspect(|speaker| proposals.apply(&mut self.ledger, *speaker, &mut self.outcome));
        Ok(&self.outcome)
    }

    /// Nobody saw a reply that was refused or not judged, so nobody can be agreeing to it.
    fn unsay(&mut self, speaker: Option<Speaker>) {
        if speaker == Some(Speaker::Assistant) {
            self.context.turns[Speaker::Assistant as usize].clear();
        }
    }

    /// Judges `message` as if it were the next reply, and leaves the conversation as it was. Use
    /// it to choose between drafts.
    ///
    /// # Errors
    ///
    /// As for [`Conversation::push`].
    pub fn preview(&mut self, message: &Message) -> Result<Reply, RunError> {
        self.check_size(message)?;
        self.load_signals(message)?;
        let (turn, (program, linked)) = (self.next_turn(message), self.pack.parts());
        let Conversation { context, signals, memo, .. } = self;
        let budget = budget_for(message, context);
        let reply = context.supposing_reply(&turn, &message.content, |context| {
            let mut evaluator =
                Evaluator::new(linked, context, signals, memo, Speaker::Assistant, budget);
            evaluator.is_detailed = self.is_detailed;
            let mut reply = reply::blank(&program.rules);
            reply::judge(program, &mut evaluator, message, &mut reply).map(|()| reply)
        });
        RunError::unless_model(&mut context.lacked_model).and(reply)
    }

    /// Gives what the message has for memory, which nothing changes until its calls are judged too.
    fn judge<'m>(&mut self, message: &'m Message) -> Result<Proposals<'m>, RunError> {
        let is_guarded = message.role == Role::User && self.pack.parts().1.guards_prompts;
        let prompt = is_guarded.then(|| self.rule_on_prompt(&self.outcome.turn.clone(), message));
        let (program, linked) = self.pack.parts();
        let Conversation { context, signals, memo, outcome, .. } = self;
        let mut budget = budget_for(message, context);
        context
            .hear(linked, &outcome.turn, message, &mut budget)
            .map_err(|error| RunError::out_of_budget(error, "searching `history`"))?;
        outcome.prompt = prompt.transpose()?;
        // Memory must not keep a prompt that was denied.
        if outcome.prompt.as_ref().is_some_and(|prompt| prompt.action == GuardAction::Deny) {
            return Ok(Proposals::default());
        }
        let speaker = match message.role {
            Role::User => Speaker::User,
            Role::Assistant => Speaker::Assistant,
            Role::System | Role::Tool => return Ok(Proposals::default()),
        };
        signals.load(&program.signals, &linked.signal_defaults, &message.fields)?;
        let mut evaluator = Evaluator::new(linked, context, signals, memo, speaker, budget);
        evaluator.is_detailed = self.is_detailed;
        if message.is_reply() {
            let blank = self.spare_reply.take().unwrap_or_else(|| reply::blank(&program.rules));
            reply::judge(program, &mut evaluator, message, outcome.reply.insert(blank))?;
        }
        Proposals::of(program, &mut evaluator, message, &mut self.ledger, outcome.reply.as_ref())
    }

    pub(super) fn check_size(&self, message: &Message) -> Result<(), RunError> {
        let calls = message.calls.iter().flat_map(|call| [Some(&call.input), call.output.as_ref()]);
        let summaries = message.candidates.iter().map(|candidate| &candidate.summary);
        let texts = calls.flatten().chain(summaries).chain([&message.content]);
        match texts.map(String::len).find(|bytes| *bytes > self.max_message_bytes) {
            None => Ok(()),
            Some(bytes) => Err(RunError::new(
                ErrorKind::TooLarge,
                format!(
                    "the message has {bytes} bytes, past the limit of {} for one message",
                    self.max_message_bytes
                ),
            )),
        }
    }

    /// Memory as it now stands, with each item's promotion decided.
    ///
    /// # Errors
    ///
    /// If the `promote` and `withhold` rules take more than the limit of work on one item.
    pub fn items(&mut self) -> Result<Vec<Item>, RunError> {
        let (program, linked) = self.pack.parts();
        let items =
            memory::promote(program, linked, &self.ledger, &mut self.context, &mut self.memo);
        RunError::unless_model(&mut self.context.lacked_model).and(items)
    }

    /// Supplies a signal for every later message that does not have its own.
    pub fn set_signal(&mut self, name: impl Into<String>, value: impl Into<serde_json::Value>) {
        set_signal(self.signals.conversation_mut(), name.into(), value.into());
    }

    /// Changes the most that one message may have from 16 MiB, up to 256 MiB.
    pub fn set_max_message_bytes(&mut self, bytes: usize) {
        self.max_message_bytes = bytes.min(MAX_MESSAGE_BYTES);
    }

    /// The pack that it runs under.
    pub fn pack(&self) -> &Pack {
        &self.pack
    }

    /// How many messages it has had.
    pub fn turns(&self) -> usize {
        self.turns
    }

    /// Its whole state as JSON, for [`Pack::resume`]. That has the text of every message which the
    /// assistant did not write, so store it as carefully as the transcript.
    pub fn save(&self) -> String {
        saved::save(self)
    }

    /// The digest of the pack that it was saved under, if it was resumed under another.
    pub fn previous_pack(&self) -> Option<&str> {
        self.previous_pack.as_deref()
    }
}

fn budget_for(message: &Message, context: &Context) -> Budget {
    // The turn that it answers is only scanned once a rule asks, which may be now.
    let answered = message.speaker().map(|speaker| &context.turns[speaker.other() as usize]);
    let bytes = message.content.len() + answered.map_or(0, |said| said.document.text().len());
    budget(bytes)
}

#[cfg(any(feature = "compiler", feature = "engine"))]
impl Conversation {
    /// Starts another conversation with these fields, keeping the buffers and the settings.
    pub(crate) fn restart(&mut self, fields: crate::message::Fields) {
        self.turns = 0;
        self.context.restart(self.pack.parts().1);
        *self.signals.conversation_mut() = fields;
        self.ledger.clear();
    }
}

#[cfg(feature = "engine")]
impl Conversation {
    /// `--signal` values, by name; strings are converted to the signal's type.
    pub(crate) fn set_fallback_signals(&mut self, signals: crate::message::Fields) {
        self.signals.set_fallback(signals);
    }

    /// Off, outcomes have no `evidence`, a passed reply has no `surface`, and both come faster.
    pub(crate) fn set_detailed(&mut self, detailed: bool) {
        self.is_detailed = detailed;
    }

    /// The signals that some message has supplied since this value was made, across restarts.
    pub(crate) fn supplied_signals(&self) -> Vec<&str> {
        let declared = self.pack.parts().0.signals.iter().enumerate();
        let supplied = declared.filter(|(index, _)| self.signals.was_supplied(*index));
        supplied.map(|(_, signal)| signal.name.as_str()).collect()
    }

    /// The id, kind and summary of each live item, latest first.
    #[cfg(feature = "cli")]
    pub(crate) fn live_items(
        &self,
    ) -> impl Iterator<Item = (&str, crate::vocabulary::ItemKind, &str)> {
        self.ledger.live()
    }

    /// The latest turn of the user or the assistant; empty if it was refused.
    #[cfg(feature = "cli")]
    pub(crate) fn latest_turn(&self, speaker: Speaker) -> &str {
        self.context.turns[speaker as usize].document.text()
    }
}

impl fmt::Debug for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation")
            .field("pack", &self.pack)
            .field("turns", &self.turns)
            .finish_non_exhaustive()
    }
}
