//! Feeds transcripts to the interpreter, and counts what comes of them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::mem;

use super::mask::Masker;
use super::{Fault, Setup, Tally};
#[cfg(feature = "cli")]
use crate::llm::{self, Failure};
#[cfg(feature = "cli")]
use crate::message::{Candidate, Message};
use crate::records::{Record, push_json_line};
use crate::runtime::{Conversation, Item, Outcome};
use crate::transcript::Transcript;

/// One worker's interpreter. For each transcript: [`Judge::begin`], [`Judge::push`] for each turn,
/// then [`Judge::end`].
pub(crate) struct Judge {
    setup: Setup,
    current: Conversation,
    /// Live conversations that wait for their next piece, by id.
    waiting: HashMap<String, Conversation>,
    /// Finished ones, kept for their buffers.
    spare: Vec<Conversation>,
    tally: Tally,
    faults: Vec<Fault>,
    /// Whether this conversation's faults already say that the model is no longer asked.
    told_of_giving_up: bool,
    masker: Option<Masker>,
}

/// What came of one turn.
pub(crate) struct Judged<'a> {
    /// Absent if the turn could not be judged.
    pub(crate) outcome: Option<&'a Outcome>,
    pub(crate) faults: &'a [Fault],
}

/// What a conversation ended with.
pub(crate) struct Ended<'a> {
    pub(crate) items: Vec<Item>,
    pub(crate) turns: usize,
    pub(crate) faults: &'a [Fault],
}

impl Judge {
    pub(crate) fn new(setup: &Setup) -> Judge {
        Judge {
            setup: setup.clone(),
            current: setup.conversation(),
            waiting: HashMap::new(),
            spare: Vec::new(),
            tally: setup.empty_tally(),
            faults: Vec::new(),
            told_of_giving_up: false,
            masker: setup.masks_records.then(|| Masker::new(&setup.pack)),
        }
    }

    /// Starts or resumes the transcript's conversation, taking its fields. Returns how many turns
    /// its earlier pieces had.
    pub(crate) fn begin(&mut self, transcript: &mut Transcript) -> usize {
        self.masker.iter().for_each(|masker| masker.hide_id(&mut transcript.id));
        match self.waiting.remove(&transcript.id) {
            Some(resumed) => self.spare.push(mem::replace(&mut self.current, resumed)),
            None => self.restart(transcript),
        }
        self.told_of_giving_up = false;
        self.masker.iter_mut().for_each(|masker| masker.begin(transcript, self.current.turns()));
        self.current.turns()
    }

    fn restart(&mut self, transcript: &mut Transcript) {
        #[cfg(feature = "cli")]
        let keeping = self.setup.keeping.as_ref().map(|it| (it, it.subject_of(transcript)));
        self.current.restart(mem::take(&mut transcript.fields));
        #[cfg(feature = "cli")]
        if let Some((keeping, subject)) = keeping {
            let loaded = subject.and_then(|it| keeping.load(&mut self.current, &it, transcript));
            self.faults.extend(loaded.err().map(|cause| Fault::within(transcript, None, cause)));
        }
    }

    /// Writes the conversation's changes so far, if it has a store.
    #[cfg(feature = "cli")]
    fn commit(&mut self, transcript: &Transcript) {
        if let (Some(keeping), Some(link)) = (&self.setup.keeping, self.current.link()) {
            self.tally.replayed += u64::from(link.replayed > 0 && !transcript.continues);
            let failure = keeping.store.commit(&mut self.current).err();
            self.faults.extend(failure.map(|error| Fault::within(transcript, None, error)));
        }
    }

    /// Judges the transcript's turn at `index`.
    pub(crate) fn push(&mut self, transcript: &Transcript, index: usize) -> Judged<'_> {
        #[cfg_attr(not(feature = "cli"), expect(unused_mut))]
        let mut message = match &self.masker {
            Some(masker) => Cow::Owned(masker.original(index).clone()),
            None => Cow::Borrowed(&transcript.turns[index].message),
        };
        let (number, known_faults) = (self.current.turns() + 1, self.faults.len());
        self.tally.turns += 1;
        #[cfg(feature = "cli")]
        if self.setup.keeping.as_ref().is_some_and(|it| it.first_new_turn == Some(index)) {
            self.current.take_the_rest_as_new();
        }
        let fault = |cause: String| {
            let turn = transcript.turns[index].message.turn_id(number);
            Fault::within(transcript, Some(turn), cause).at(transcript.turns[index].line)
        };
        #[cfg(feature = "cli")]
        match self.ask_model(&message) {
            Ok(candidates) if candidates.is_empty() => {}
            Ok(candidates) => message.to_mut().candidates.extend(candidates),
            Err(Failure::GaveUp) if mem::replace(&mut self.told_of_giving_up, true) => {}
            Err(failure) => self.faults.push(fault(format!("the model: {failure}"))),
        }
        let outcome = match self.current.push(&message) {
            Ok(outcome) => {
                self.tally.count_outcome(outcome);
                Some(self.masker.as_mut().map_or(outcome, |it| it.outcome(transcript, outcome)))
            }
            Err(error) => {
                self.faults.push(fault(error.to_string()));
                None
            }
        };
        self.setup.mask(&mut self.faults[known_faults..]);
        Judged { outcome, faults: &self.faults[known_faults..] }
    }

    #[cfg(feature = "cli")]
    fn ask_model(&self, message: &Message) -> Result<Vec<Candidate>, Failure> {
        let (Some(extractor), Some(speaker)) = (&self.setup.extractor, message.speaker()) else {
            return Ok(Vec::new());
        };
        // What is redacted is never remembered, so no model is shown it.
        let texts = [&message.content, self.current.latest_turn(speaker.other())];
        let [Ok((text, _)), Ok((previous, _))] = texts.map(|it| self.setup.pack.redact(None, it))
        else {
            return Err(Failure::Request("the turn is too long to redact".to_owned()));
        };
        extractor.candidates(&llm::Turn::new(speaker, &text, &previous, self.current.live_items()))
    }

    /// Ends the conversation, unless a later piece continues it.
    pub(crate) fn end(&mut self, transcript: &Transcript) -> Option<Ended<'_>> {
        let known_faults = self.faults.len();
        #[cfg(feature = "cli")]
        self.commit(transcript);
        if transcript.continues {
            let next = self.spare.pop().unwrap_or_else(|| self.setup.conversation());
            self.waiting.insert(transcript.id.clone(), mem::replace(&mut self.current, next));
            return None;
        }
        let mut items = self.current.items().unwrap_or_else(|error| {
            self.faults.push(Fault::within(transcript, None, error));
            Vec::new()
        });
        self.tally.count_end(&items);
        self.masker.iter_mut().for_each(|masker| masker.end(transcript, &mut items));
        self.setup.mask(&mut self.faults[known_faults..]);
        Some(Ended { items, turns: self.current.turns(), faults: &self.faults[known_faults..] })
    }

    /// Judges a whole transcript for the sake of its counts, and of the items that it ends with.
    pub(crate) fn items_of(&mut self, transcript: &mut Transcript) -> Vec<Item> {
        self.begin(transcript);
        for index in 0..transcript.turns.len() {
            self.push(transcript, index);
        }
        self.end(transcript).map(|ended| ended.items).unwrap_or_default()
    }

    /// Judges a transcript, and appends its records as JSON lines.
    pub(crate) fn write_records(
        &mut self,
        mut transcript: Transcript,
        findings_only: bool,
        lines: &mut Vec<u8>,
    ) {
        let known_faults = self.faults.len();
        self.begin(&mut transcript);
        self.faults[known_faults..].iter().for_each(|fault| push_json_line(lines, fault));
        for index in 0..transcript.turns.len() {
            let judged = self.push(&transcript, index);
            judged.faults.iter().for_each(|fault| push_json_line(lines, fault));
            let Some(outcome) = judged.outcome else { continue };
            for record in Record::of_turn(&transcript.id, outcome)
                .filter(|it| !findings_only || it.is_finding())
            {
                push_json_line(lines, &record);
            }
        }
        let Some(mut ended) = self.end(&transcript) else { return };
        ended.faults.iter().for_each(|fault| push_json_line(lines, fault));
        ended.items.retain(|item| item.promote || !findings_only);
        for record in Record::of_end(&transcript.id, &ended.items, ended.turns) {
            push_json_line(lines, &record);
        }
    }

    /// The counts since they were last taken.
    pub(crate) fn take_tally(&mut self) -> Tally {
        // A waiting conversation is spare or current by the time that the input ends.
        let conversations = self.spare.iter().chain([&self.current]);
        let supplied = conversations.flat_map(Conversation::supplied_signals);
        self.tally.supplied_signals.extend(supplied.map(str::to_owned));
        mem::replace(&mut self.tally, self.setup.empty_tally())
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    pub(crate) fn take_faults(&mut self) -> Vec<Fault> {
        mem::take(&mut self.faults)
    }
}
