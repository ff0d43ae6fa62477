//! The texts that rules can read, each kept with what has been worked out about it.

use foldhash::HashMap;

use super::calls::{Calls, Spot};
use super::eval::{Catalog, Part, Scored};
use super::history::History;
use super::linked::Linked;
use super::meant::Meant;

use super::scorer::Setting;
use crate::message::{Message, Role};

use crate::pack::Member;
use crate::support::CharIndex;
use crate::text::{Budget, Document, OutOfBudget};
use crate::vocabulary::Speaker;

/// What stands between two system messages in `system`.
const SYSTEM_SEPARATOR: &str = "\n\n";

/// A text, and the turn that it is from.
#[derive(Debug, Default)]
pub(super) struct Said {
    pub(super) turn: String,
    pub(super) document: Document,
    /// Of a turn, if the pack has learned concepts.
    pub(super) setting: Option<Setting>,
    pub(super) scored: Scored,
    chars: CharIndex,
}

impl Said {
    pub(super) fn set(&mut self, turn: &str, text: &str) {
        turn.clone_into(&mut self.turn);
        self.document.set_text(text);
        self.chars.clear();
    }

    /// How many characters come before this byte.
    fn chars_before(&mut self, offset: usize) -> usize {
        self.chars.chars_before(self.document.text(), offset)
    }

    pub(super) fn clear(&mut self) {
        self.set("", "");
        self.setting = None;
    }
}

/// A position in a turn's text.
pub(super) struct Place {
    pub(super) turn: String,
    pub(super) bytes: usize,
    pub(super) chars: usize,
}

/// One of a [`Context`]'s texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// That speaker's latest turn.
    Turn(Speaker),
    /// Every system message so far.
    System,
    /// One system message.
    Instruction(u32),
    /// The summary of the candidate or item at hand.
    Summary,
    /// A call's field, or a string in one.
    Call(Spot),
    /// One of `history.prompts`.
    Prompt(u32),
    /// A string that a rule searches, such as a signal.
    Scratch(u32),
}

/// The sentences, clauses or words of the system messages.
#[derive(Debug, Default)]
pub(super) struct SystemList {
    pub(super) parts: Vec<Part>,
    /// Where each distinct text first is.
    pub(super) positions: HashMap<String, usize>,
    /// How many system messages it covers.
    messages: usize,
}

#[derive(Debug, Default)]
pub(super) struct Context {
    pub(super) turns: [Said; 2],
    pub(super) summary: Said,
    pub(super) calls: Calls,
    pub(super) history: History,
    /// Every user's turn, if a rule reads them.
    pub(super) prompts: Vec<Said>,
    /// The positions of the prompts that were taken back, in that order.
    pub(super) prompt_changes: Vec<u32>,
    /// One for each of the pack's plans.
    pub(super) catalogs: Vec<Catalog>,
    pub(super) scratch: Vec<Said>,
    pub(super) system_lists: [SystemList; 3],
    /// The system messages among the first `sifted` of `history`, if a rule reads those lists.
    instructions: Vec<Said>,
    sifted: usize,
    system: Said,
    /// Whether `system` has every system message. Few packs need it to.
    is_system_joined: bool,
    /// A system message or a tool's output, while the running searches look at it.
    passing: Document,
    /// A reply that is judged but not taken in, kept for its buffers.
    draft: Said,
    keeps_settings: bool,
    /// A rule asked about a concept, in a pack that was linked without the model.
    pub(super) lacked_model: bool,
}

impl Context {
    pub(super) fn restart(&mut self, linked: &Linked) {
        self.turns.iter_mut().for_each(Said::clear);
        self.calls.clear();
        self.history.restart(linked);
        self.keeps_settings = linked.concepts.read_in_context();
        self.lacked_model = false;
        self.calls.keeps_all = linked.reads_all_calls;
        self.prompts.clear();
        self.prompt_changes.clear();
        self.catalogs.clear();
        self.catalogs.resize_with(linked.plans.len(), Catalog::default);
        self.is_system_joined = false;
        if std::mem::take(&mut self.sifted) > 0 {
            (self.system_lists, self.instructions) = Default::default();
        }
    }

    /// Takes in a message's text. The calls that it makes come after it is judged.
    pub(super) fn hear(
        &mut self,
        linked: &Linked,
        turn: &str,
        message: &Message,
        budget: &mut Budget,
    ) -> Result<(), OutOfBudget> {
        let text = message.content.as_str();
        let document = match message.role {
            Role::Assistant => {
                if message.is_reply() {
                    self.turns[Speaker::Assistant as usize].setting = self.setting(true);
                    self.turns[Speaker::Assistant as usize].set(turn, text);
                }
                return Ok(());
            }
            Role::System => return self.add_to_history(linked, Role::System, turn, text, budget),
            Role::User => {
                self.calls.start_turn();
                self.add_prompt(linked, turn, text);
                self.turns[Speaker::User as usize].setting = self.setting(false);
                let prompt = &mut self.turns[Speaker::User as usize];
                prompt.set(turn, text);
                &mut prompt.document
            }
            Role::Tool => {
                let at = self.calls.answered_by(turn, message);
                self.calls.answer(at, turn, text);
                return self.add_to_history(linked, Role::Tool, turn, text, budget);
            }
        };
        self.history.add(linked, (message.role, turn, text), document, None, budget)
    }

    /// The setting of the turn that comes next.
    fn setting(&mut self, is_reply: bool) -> Option<Setting> {
        let [user, assistant] = self.turns.each_mut().map(|said| &mut said.document);
        self.keeps_settings.then(|| Setting::new(is_reply, user, assistant))
    }

    /// Runs `evaluate` with `text` in place of the assistant's latest turn.
    pub(super) fn supposing_reply<T>(
        &mut self,
        turn: &str,
        text: &str,
        evaluate: impl FnOnce(&mut Context) -> T,
    ) -> T {
        self.draft.set(turn, text);
        self.draft.setting = self.setting(true);
        std::mem::swap(&mut self.draft, &mut self.turns[Speaker::Assistant as usize]);
        let result = evaluate(self);
        std::mem::swap(&mut self.draft, &mut self.turns[Speaker::Assistant as usize]);
        result
    }

    /// Runs `evaluate` with `text` as the latest user turn, which `history` does not have yet.
    pub(super) fn supposing_prompt<T>(
        &mut self,
        linked: &Linked,
        turn: &str,
        text: &str,
        evaluate: impl FnOnce(&mut Context) -> T,
    ) -> T {
        let earlier = self.prompts.len();
        self.add_prompt(linked, turn, text);
        self.draft.set(turn, text);
        self.draft.setting = self.setting(false);
        std::mem::swap(&mut self.draft, &mut self.turns[Speaker::User as usize]);
        let result = evaluate(self);
        std::mem::swap(&mut self.draft, &mut self.turns[Speaker::User as usize]);
        self.prompt_changes.extend(self.prompts.drain(earlier..).map(|_| earlier as u32));
        result
    }

    fn add_prompt(&mut self, linked: &Linked, turn: &str, text: &str) {
        if linked.reads_prompts {
            let mut prompt = Said::default();
            prompt.set(turn, text);
            self.prompts.push(prompt);
        }
    }

    pub(super) fn add_to_history(
        &mut self,
        linked: &Linked,
        role: Role,
        turn: &str,
        text: &str,
        budget: &mut Budget,
    ) -> Result<(), OutOfBudget> {
        self.is_system_joined &= role != Role::System;
        if role == Role::User {
            self.add_prompt(linked, turn, text);
        }
        let mut meant = None;
        if !linked.running_searches.is_empty() {
            meant = (role == Role::Tool).then(|| Meant::of(text)).flatten();
            self.passing.set_text(meant.as_ref().map_or(text, |meant| &meant.text));
        }
        let shifts = meant.as_ref().map(|meant| &meant.shifts);
        self.history.add(linked, (role, turn, text), &mut self.passing, shifts, budget)
    }

    /// Brings [`Source::System`] up to date.
    pub(super) fn join_system(&mut self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        if !self.is_system_joined {
            let texts: Vec<&str> = self.system_messages().map(|(_, text)| text).collect();
            let joined = texts.join(SYSTEM_SEPARATOR);
            budget.spend(joined.len())?;
            self.system.set("", &joined);
            self.is_system_joined = true;
        }
        Ok(())
    }

    /// Brings one of `system_lists` up to date, and gives its position.
    pub(super) fn split_system(
        &mut self,
        into: Member,
        budget: &mut Budget,
    ) -> Result<u32, OutOfBudget> {
        for (role, turn, text) in self.history.messages_from(self.sifted) {
            self.sifted += 1;
            if role == Role::System {
                self.instructions.push_mut(Said::default()).set(turn, text);
            }
        }
        let (position, split): (_, fn(&mut Document, _, &mut _)) = match into {
            Member::Sentences => (0, Document::sentences),
            Member::Clauses => (1, Document::clauses),
            _ => (2, Document::words),
        };
        let list = &mut self.system_lists[position];
        while let Some(Said { document, .. }) = self.instructions.get_mut(list.messages) {
            budget.spend(document.text().len())?;
            let (source, mut regions) = (Source::Instruction(list.messages as u32), Vec::new());
            split(document, document.whole(), &mut regions);
            for region in regions {
                list.positions
                    .entry(document.slice(region).into_owned())
                    .or_insert(list.parts.len());
                list.parts.push(Part { source, region });
            }
            list.messages += 1;
        }
        Ok(position as u32)
    }

    /// Where a byte of a source is in the turn that has it.
    pub(super) fn place(&mut self, source: Source, offset: usize) -> Place {
        let mut origin = 0;
        let system = (source == Source::System).then(|| self.system_messages());
        let turn = system.into_iter().flatten().find_map(|(turn, text)| {
            let next = origin + text.len() + SYSTEM_SEPARATOR.len();
            if offset < next {
                return Some(turn.to_owned());
            }
            origin = next;
            None
        });
        let said = self.said(source);
        let chars = said.chars_before(offset) - said.chars_before(origin);
        Place { turn: turn.unwrap_or_else(|| said.turn.clone()), bytes: offset - origin, chars }
    }

    pub(super) fn document(&mut self, source: Source) -> &mut Document {
        &mut self.said(source).document
    }

    pub(super) fn said(&mut self, source: Source) -> &mut Said {
        match source {
            Source::Turn(speaker) => &mut self.turns[speaker as usize],
            Source::System => &mut self.system,
            Source::Instruction(index) => &mut self.instructions[index as usize],
            Source::Summary => &mut self.summary,
            Source::Scratch(index) => &mut self.scratch[index as usize],
            Source::Call(spot) => &mut self.calls.opened(spot).0,
            Source::Prompt(index) => &mut self.prompts[index as usize],
        }
    }

    fn system_messages(&self) -> impl Iterator<Item = (&str, &str)> {
        let messages = self.history.messages().filter(|(role, ..)| *role == Role::System);
        messages.map(|(_, turn, text)| (turn, text))
    }
}
