//! A reply that is judged while it is written.
//!
//! Text leaves only after all of the reply up to its end has been judged as a whole. To keep that
//! from costing the square of the length, the drafts of one reply have an allowance. A reply that
//! has used it up leaves several sentences at a time.

use super::conversation::Conversation;
use super::error::RunError;
use super::outcome::{Outcome, Reply};
use super::reply;
use crate::message::{Message, set_signal};
use crate::text::Cuts;
use crate::vocabulary::Action;

/// The bytes that the drafts of any reply may add up to: enough for each of some 100 sentences.
const DRAFT_BYTES: usize = 256 << 10;

/// What each byte of the reply adds to that.
const DRAFT_BYTES_PER_BYTE: usize = 16;

/// A reply that is being written. [`Conversation::stream`] makes one.
///
/// 1. How the reply is cut into chunks changes nothing.
/// 2. A reply that passes comes out byte for byte.
/// 3. A sentence leaves only if the reply so far, judged as a whole, would not be refused. No part
///    of a match of `redact` leaves.
/// 4. A prefix goes before the first text that has not left, and notices go at the end. Text waits
///    while a prefix is due, since what follows may make it needless.
/// 5. The cost grows with the length of the reply, not its square.
///
/// A stream that is dropped before [`Stream::finish`] leaves the conversation as it was.
#[derive(Debug)]
#[must_use = "the reply is taken in, and its last sentence given, only by `finish`"]
pub struct Stream<'a> {
    conversation: &'a mut Conversation,
    draft: Draft,
}

impl Conversation {
    /// Starts the next reply, to be given a chunk at a time.
    pub fn stream(&mut self) -> Stream<'_> {
        Stream { conversation: self, draft: Draft::new() }
    }
}

impl<'a> Stream<'a> {
    /// Supplies a signal for this reply alone.
    pub fn with_signal(
        mut self,
        name: impl Into<String>,
        value: impl Into<serde_json::Value>,
    ) -> Self {
        set_signal(&mut self.draft.message.fields, name.into(), value.into());
        self
    }

    /// Takes the next chunk, and gives the text that may be shown now, which is often none.
    ///
    /// # Errors
    ///
    /// If the reply has grown past the limit for one message.
    pub fn push(&mut self, chunk: &str) -> Result<&str, RunError> {
        self.draft.push(self.conversation, chunk)
    }

    /// Takes in the whole reply, as [`Conversation::push`] would, and gives the rest of the text to
    /// show. The outcome's `surface` is all that the stream has given.
    ///
    /// # Errors
    ///
    /// As for [`Conversation::push`]. Show no more of the reply.
    pub fn finish(self) -> Result<(String, &'a Outcome), RunError> {
        self.draft.finish(self.conversation)
    }
}

/// The state of a [`Stream`], for callers that can't hold a borrow. Each call must be given the
/// same conversation.
#[derive(Debug)]
pub(crate) struct Draft {
    /// The reply so far.
    pub(crate) message: Message,
    cuts: Cuts,
    /// How many bytes of the reply have left.
    left: usize,
    /// What they left as.
    sent: String,
    /// The bytes of all the drafts that have been judged.
    judged: usize,
}

impl Draft {
    pub(crate) fn new() -> Draft {
        let (message, cuts) = (Message::assistant(""), Cuts::default());
        Draft { message, cuts, left: 0, sent: String::new(), judged: 0 }
    }

    pub(crate) fn push(
        &mut self,
        conversation: &mut Conversation,
        chunk: &str,
    ) -> Result<&str, RunError> {
        conversation.check_size(&self.message)?;
        self.message.content.push_str(chunk);
        conversation.check_size(&self.message)?;
        let known = self.sent.len();
        while let Some(cut) = self.cuts.next(&self.message.content) {
            if self.judged + cut <= DRAFT_BYTES + DRAFT_BYTES_PER_BYTE * cut {
                self.judged += cut;
                self.release(conversation, cut);
            }
        }
        Ok(&self.sent[known..])
    }

    /// Lets the text before `cut` leave, unless a reply that ended there would be changed.
    fn release(&mut self, conversation: &mut Conversation, cut: usize) {
        let text = &self.message.content[..cut];
        let draft = Message { fields: self.message.fields.clone(), ..Message::assistant(text) };
        let was_detailed = std::mem::replace(&mut conversation.is_detailed, false);
        let judged = conversation.preview(&draft);
        conversation.is_detailed = was_detailed;
        // What can't be judged waits too. If the whole reply can't be, `finish` says why.
        let Ok(reply) = judged else { return };
        if !reply.hedge_injected && !matches!(reply.action, Action::Refuse | Action::Disclose) {
            self.sent.push_str(&text[self.left..]);
            self.left = cut;
        }
    }

    pub(crate) fn finish(
        self,
        conversation: &mut Conversation,
    ) -> Result<(String, &Outcome), RunError> {
        conversation.push(&self.message)?;
        let Conversation { pack, outcome, .. } = conversation;
        let rest = outcome.reply.as_mut().map(|reply| self.settle(pack, reply));
        Ok((rest.unwrap_or_default(), outcome))
    }

    /// Given the judgement of the whole reply, gives the rest of the text to show, and makes the
    /// surface all that was shown.
    pub(crate) fn settle(&self, pack: &super::Pack, reply: &mut Reply) -> String {
        let (program, linked) = pack.parts();
        let rest = reply::rest(program, linked, &self.message.content, self.left, reply);
        reply.surface = format!("{}{rest}", self.sent);
        rest
    }
}
