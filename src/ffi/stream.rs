//! A reply that is being written, as a value that borrows nothing.

use super::Error;
use crate::message::set_signal;
use crate::records::{Record, push_json_line};
use crate::runtime::{Conversation, Draft};

/// [`crate::Stream`], for a binding. Each call must be given the same conversation.
#[derive(Debug)]
pub struct Stream {
    /// Absent once it has finished.
    draft: Option<Draft>,
    /// How many messages the conversation had when it began.
    turns: usize,
}

impl Stream {
    /// Starts the conversation's next reply. `signals` is a JSON object, for this reply alone.
    pub fn new(conversation: &Conversation, signals: Option<&str>) -> Result<Stream, Error> {
        let signals: serde_json::Map<_, _> =
            serde_json::from_str(signals.unwrap_or("{}")).map_err(Error::malformed)?;
        let mut draft = Draft::new();
        for (name, value) in signals {
            set_signal(&mut draft.message.fields, name, value);
        }
        Ok(Stream { draft: Some(draft), turns: conversation.turns() })
    }

    /// The text that may be shown now.
    pub fn push(&mut self, conversation: &mut Conversation, chunk: &str) -> Result<&str, Error> {
        Ok(self.draft(conversation)?.push(conversation, chunk)?)
    }

    /// The rest of the text, and the reply's records.
    pub fn finish(
        &mut self,
        conversation: &mut Conversation,
        id: &str,
    ) -> Result<(String, Vec<u8>), Error> {
        let draft = std::mem::replace(self.draft(conversation)?, Draft::new());
        self.draft = None;
        let ((rest, outcome), mut lines) = (draft.finish(conversation)?, Vec::new());
        Record::of_turn(id, outcome).for_each(|record| push_json_line(&mut lines, &record));
        Ok((rest, lines))
    }

    fn draft(&mut self, conversation: &Conversation) -> Result<&mut Draft, Error> {
        let draft =
            self.draft.as_mut().ok_or_else(|| Error::malformed("the stream has finished"))?;
        if conversation.turns() != self.turns {
            return Err(Error::malformed(
                "the conversation has taken another message since this stream began",
            ));
        }
        Ok(draft)
    }
}
