//! Takes in the messages that came before the one that is to be judged.

use super::conversation::Conversation;
use super::error::{RunError, STEPS_PER_BYTE, STEPS_PER_MESSAGE};
use crate::message::Message;
use crate::text::Budget;

impl Conversation {
    /// Like [`Conversation::push`] for all that later rules can read, but it judges nothing and
    /// leaves memory alone. A host that is sent the whole history each time pays little for it.
    pub(crate) fn recall(&mut self, message: &Message) -> Result<(), RunError> {
        self.check_size(message)?;
        self.outcome.turn = self.next_turn(message);
        self.turns += 1;
        let budget = &mut Budget(STEPS_PER_MESSAGE + STEPS_PER_BYTE * message.content.len() as u64);
        self.context
            .hear(self.pack.parts().1, &self.outcome.turn, message, budget)
            .map_err(|error| RunError::out_of_budget(error, "searching `history`"))?;
        self.take_calls(message, false)
    }
}
