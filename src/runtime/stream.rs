//! A reply that is judged while it is written.
//!
//! Text leaves only after all of the reply up to its end has been judged as a whole. To keep that
//! from costing the square of the length, the drafts of one reply have an allowance. A reply that
//! has used it up leaves several sentences at a time.

use foldhash::HashMap;

use super::conversation::Conversation;
use super::edit::Edit;
use super::error::RunError;
use super::outcome::{Outcome, Reply};
use super::pack::Pack;
use super::reply;
use crate::message::{Message, set_signal};
use crate::pack::{Entry, Place, Program, Rule};
use crate::text::{Cuts, Unfinished};
use crate::vocabulary::{Action, RuleSource};

/// The bytes that the drafts of any reply may add up to, and what each of its bytes adds to that.
/// It is enough to judge each of the first 100 sentences.
const ALLOWANCE: (usize, usize) = (256 << 10, 16);

/// The same where a model reads each draft: enough for 20 sentences.
const ALLOWANCE_WITH_MODEL: (usize, usize) = (12 << 10, 4);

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
    /// How many of its bytes may be shown.
    pub(crate) left: usize,
    /// The changes to those, in order.
    pub(crate) edits: Vec<Edit>,
    cuts: Cuts,
    /// The bytes of all the drafts that have been judged.
    judged: usize,
    /// What the latest call gave.
    given: String,
}

impl Draft {
    pub(crate) fn new() -> Draft {
        let (message, cuts) = (Message::assistant(""), Cuts::default());
        Draft { message, left: 0, edits: Vec::new(), cuts, judged: 0, given: String::new() }
    }

    pub(crate) fn push(
        &mut self,
        conversation: &mut Conversation,
        chunk: &str,
    ) -> Result<&str, RunError> {
        self.add(conversation, chunk)?;
        let known = (self.left, self.edits.len());
        self.advance(conversation);
        self.given = self.shown_since(known);
        Ok(&self.given)
    }

    pub(crate) fn finish(
        mut self,
        conversation: &mut Conversation,
    ) -> Result<(String, &Outcome), RunError> {
        conversation.push(&self.message)?;
        let (Conversation { pack, outcome, .. }, known) =
            (conversation, (self.left, self.edits.len()));
        outcome.reply.iter_mut().for_each(|reply| self.settle(pack, reply));
        Ok((self.shown_since(known), outcome))
    }

    /// Lengthens the reply. One that is past the limit stays so, and can't be finished.
    pub(crate) fn add(&mut self, conversation: &Conversation, chunk: &str) -> Result<(), RunError> {
        conversation.check_size(&self.message)?;
        self.message.content.push_str(chunk);
        conversation.check_size(&self.message)
    }

    /// Lets as much leave as may.
    pub(crate) fn advance(&mut self, conversation: &mut Conversation) {
        let (program, linked) = conversation.pack.parts();
        let acts = |rule: &Rule| rule.remedy.is_some() || rule.source == RuleSource::Safety;
        let may_change = !program.redactions.is_empty()
            || program.surface.stub.is_some()
            || program.rules.iter().any(acts);
        let (bytes, per_byte) =
            if linked.concepts.scorer.is_some() { ALLOWANCE_WITH_MODEL } else { ALLOWANCE };
        while let Some(cut) = self.cuts.next(&self.message.content) {
            if !may_change {
                self.left = cut;
            } else if self.judged + cut <= bytes + per_byte * cut {
                self.judged += cut;
                self.release(conversation, cut);
            }
        }
    }

    /// Lets the text before `cut` leave, unless it has to wait for what follows.
    fn release(&mut self, conversation: &mut Conversation, cut: usize) {
        let (program, linked) = conversation.pack.parts();
        let text = &self.message.content;
        let redacted = linked.unfinished_redactions.get_or_init(|| what_is_redacted(program));
        if redacted.may_cross(&text[self.left..self.cuts.read()], cut - self.left) {
            return;
        }
        let fields = self.message.fields.clone();
        let was_detailed = std::mem::replace(&mut conversation.is_detailed, false);
        let judged = conversation.preview(&Message { fields, ..Message::assistant(&text[..cut]) });
        conversation.is_detailed = was_detailed;
        // What can't be judged waits too. If the whole reply can't be, `finish` says why.
        let Ok(reply) = judged else { return };
        if !reply.hedge_injected && !matches!(reply.action, Action::Refuse | Action::Disclose) {
            self.edits.extend(reply::redactions(self.left, &reply));
            self.left = cut;
        }
    }

    /// Takes the judgement of the whole reply, and makes its surface all that is shown.
    pub(crate) fn settle(&mut self, pack: &Pack, reply: &mut Reply) {
        self.edits.extend(reply::rest(pack.parts(), &self.message.content, self.left, reply));
        self.left = self.message.content.len();
        reply.surface = self.shown_since((0, 0));
    }

    /// What has left since this many bytes had, with this many edits.
    fn shown_since(&self, (mut at, edits): (usize, usize)) -> String {
        let (text, mut shown) = (&self.message.content, String::new());
        for edit in &self.edits[edits..] {
            shown.extend([&text[at..edit.range.start], &edit.text]);
            at = edit.range.end;
        }
        shown + &text[at..self.left]
    }
}

/// Every phrase and pattern that has a say in what is redacted in a reply.
fn what_is_redacted(program: &Program) -> Unfinished {
    let rules = program.redactions.iter().filter(|rule| rule.within.contains(&Place::Reply));
    let mut entries = Vec::from_iter(rules.flat_map(|rule| &rule.find));
    let mut unmet = HashMap::from_iter(program.lexicons.iter().map(|it| (&it.name, it)));
    let (mut phrases, mut patterns) = (Vec::new(), Vec::new());
    while let Some(entry) = entries.pop() {
        match entry {
            Entry::Phrase(phrase) => phrases.push(phrase.as_str()),
            Entry::Pattern(pattern) => patterns.push(pattern.as_str()),
            Entry::Sequence(steps) => entries.extend(steps.iter().flat_map(|step| &step.any_of)),
            Entry::Lexicon(name) => {
                let lexicon = unmet.remove(name).into_iter();
                entries.extend(lexicon.flat_map(|it| it.entries.iter().chain(&it.except)));
            }
        }
    }
    Unfinished::new(&phrases, &patterns)
}
