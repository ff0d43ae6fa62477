//! Takes messages, with their signals and calls, into what later rules can read.

use super::conversation::Conversation;
use super::error::{RunError, budget};
use crate::message::{Message, Role};
use crate::text::Budget;

impl Conversation {
    /// Like [`Conversation::push`] for all that later rules can read, but it judges nothing and
    /// leaves memory alone. A host that is sent the whole history each time pays little for it.
    #[cfg(feature = "cli")]
    pub(crate) fn recall(&mut self, message: &Message) -> Result<(), RunError> {
        self.check_size(message)?;
        self.outcome.turn = self.next_turn(message);
        self.turns += 1;
        let budget = &mut budget(message.content.len());
        self.context
            .hear(self.pack.parts().1, &self.outcome.turn, message, budget)
            .map_err(|error| RunError::out_of_budget(error, "searching `history`"))?;
        self.take_calls(message, false)
    }

    /// Takes in a message's calls, and puts the ruling on each in the outcome. Whatever goes wrong,
    /// all are taken in: on a log, they did run.
    pub(super) fn take_calls(
        &mut self,
        message: &Message,
        may_judge: bool,
    ) -> Result<(), RunError> {
        let (mut result, mut budget) = (Ok(()), budget_for_calls(message));
        let is_guarded = may_judge && self.pack.has_guards();
        if is_guarded && message.role != Role::Assistant && !message.calls.is_empty() {
            result = self.load_signals(message);
        }
        for call in &message.calls {
            let id = call.id.as_deref();
            let at = self.context.calls.add(&self.outcome.turn, id, &call.name, &call.input);
            if is_guarded && result.is_ok() {
                result = self.rule_on_call(call, &mut budget).map(|it| self.outcome.calls.push(it));
            }
            if let Some(output) = &call.output {
                let (linked, turn) = (self.pack.parts().1, &self.outcome.turn);
                self.context.calls.answer(at, turn, output);
                let added =
                    self.context.add_to_history(linked, Role::Tool, turn, output, &mut budget);
                result =
                    result
                        .and(added.map_err(|error| {
                            RunError::out_of_budget(error, "searching `history`")
                        }));
            }
        }
        result
    }

    pub(super) fn load_signals(&mut self, message: &Message) -> Result<(), RunError> {
        let (program, linked) = self.pack.parts();
        self.signals.load(&program.signals, &linked.signal_defaults, &message.fields)
    }

    /// The id that `message` would have in records.
    pub(crate) fn next_turn(&self, message: &Message) -> String {
        message.turn_id(self.turns + 1)
    }
}

pub(super) fn budget_for_calls(message: &Message) -> Budget {
    let texts = message.calls.iter().flat_map(|call| call.output.iter().chain([&call.input]));
    budget(texts.map(String::len).sum())
}
