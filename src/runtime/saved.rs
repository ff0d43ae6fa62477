//! A conversation's state as JSON. It holds names and text and nothing that a pack worked out, so
//! it resumes under any pack.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::calls::{Call, Calls, Field};
use super::context::Said;
use super::conversation::Conversation;
use super::error::budget;
use super::memory::{Ledger, SavedLedger};
use super::pack::Pack;
use super::scorer::Setting;
use crate::message::{BY_NAME, Fields, Role};
use crate::pack::LoadError;
use crate::vocabulary::ErrorKind;

/// The newest format that can be read. The lowest that can hold the state is written.
const FORMAT: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved<'a> {
    format: u64,
    pack: SavedPack<'a>,
    turns: u64,
    /// The signals that were given by name.
    signals: Fields,
    /// The logged conversation's own fields, which signals are also read from.
    fields: Fields,
    history: Vec<Heard<'a>>,
    user: Turn<'a>,
    assistant: Turn<'a>,
    calls: Vec<SavedCall<'a>>,
    /// Since format 2: the calls before the latest user turn, if the pack reads them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier_calls: Vec<SavedCall<'a>>,
    memory: SavedLedger,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPack<'a> {
    name: Cow<'a, str>,
    digest: Cow<'a, str>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Heard<'a> {
    role: Role,
    turn: Cow<'a, str>,
    text: Cow<'a, str>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Turn<'a> {
    turn: Cow<'a, str>,
    text: Cow<'a, str>,
    /// Since format 2: what was said before it, if the pack has learned concepts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    setting: Option<Setting>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedCall<'a> {
    id: Option<Cow<'a, str>>,
    name: Cow<'a, str>,
    input: Turn<'a>,
    output: Option<Turn<'a>>,
}

impl<'a> From<&'a Said> for Turn<'a> {
    fn from(said: &'a Said) -> Turn<'a> {
        let (turn, text) = (said.turn.as_str().into(), said.document.text().into());
        Turn { turn, text, setting: said.setting.clone() }
    }
}

impl<'a> From<&'a Call> for SavedCall<'a> {
    fn from(call: &'a Call) -> SavedCall<'a> {
        let part = |turn: &'a String, field| Turn {
            turn: turn.into(),
            text: call.text(field).into(),
            setting: None,
        };
        SavedCall {
            id: call.id.as_deref().map(Cow::from),
            name: call.text(Field::Name).into(),
            input: part(&call.turn, Field::Input),
            output: call.answered_in.as_ref().map(|turn| part(turn, Field::Output)),
        }
    }
}

impl SavedCall<'_> {
    fn add_to(self, calls: &mut Calls) {
        let at = calls.add(&self.input.turn, self.id.as_deref(), &self.name, &self.input.text);
        if let Some(output) = self.output {
            calls.answer(at, &output.turn, &output.text);
        }
    }
}

pub(super) fn save(conversation: &Conversation) -> String {
    let Conversation { pack, context, .. } = conversation;
    let mut fields = conversation.signals.conversation().clone();
    let signals = fields.remove(BY_NAME).and_then(|signals| serde_json::from_value(signals).ok());
    let [user, assistant] = context.turns.each_ref().map(Turn::from);
    let history = context.history.messages();
    let (earlier, calls) = context.calls.list.split_at(context.calls.turn_start);
    let memory = conversation.ledger.save();
    let saved = Saved {
        format: if earlier.is_empty() && user.setting.is_none() && assistant.setting.is_none() {
            memory.format()
        } else {
            2
        },
        pack: SavedPack { name: pack.name().into(), digest: pack.digest().into() },
        turns: conversation.turns as u64,
        signals: signals.unwrap_or_default(),
        fields,
        history: history
            .map(|(role, turn, text)| Heard { role, turn: turn.into(), text: text.into() })
            .collect(),
        user,
        assistant,
        calls: calls.iter().map(SavedCall::from).collect(),
        earlier_calls: earlier.iter().map(SavedCall::from).collect(),
        memory,
    };
    serde_json::to_string(&saved).expect("every key is a string")
}

pub(super) fn resume(pack: &Pack, json: &str) -> Result<Conversation, LoadError> {
    restore(pack, read(json)?).map_err(malformed)
}

fn unusable(kind: ErrorKind, cause: impl std::fmt::Display) -> LoadError {
    LoadError::new(kind, format!("cannot resume the conversation: {cause}"))
}

fn malformed(cause: impl std::fmt::Display) -> LoadError {
    unusable(ErrorKind::Malformed, cause)
}

fn read(json: &str) -> Result<Saved<'_>, LoadError> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }

    let json = json.trim_start_matches('\u{feff}');
    // A newer format may change anything else, so it is named first.
    match serde_json::from_str(json).map_err(malformed)? {
        Versioned { format: 1..=FORMAT } => serde_json::from_str(json).map_err(malformed),
        Versioned { format } => Err(unusable(
            if format > FORMAT { ErrorKind::NewerFormat } else { ErrorKind::Malformed },
            format!(
                "it has format {format}, and hedgerow {} reads format {FORMAT}",
                env!("CARGO_PKG_VERSION")
            ),
        )),
    }
}

fn restore(pack: &Pack, saved: Saved<'_>) -> Result<Conversation, String> {
    let linked = pack.parts().1;
    let mut conversation = pack.conversation();
    conversation.turns = isize::try_from(saved.turns).map_err(|_| "`turns` is too large")? as usize;
    conversation.previous_pack =
        (saved.pack.digest != pack.digest()).then(|| saved.pack.digest.into_owned());
    *conversation.signals.conversation_mut() = saved.fields;
    for (name, value) in saved.signals {
        conversation.set_signal(name, value);
    }
    conversation.ledger = Ledger::resume(saved.memory, linked)?;

    let context = &mut conversation.context;
    for Heard { role, turn, text } in saved.history {
        // As when it was first heard, a search that runs out of steps fails the rules that ask it.
        let _ = context.add_to_history(linked, role, &turn, &text, &mut budget(text.len()));
    }
    for (said, saved) in context.turns.iter_mut().zip([saved.user, saved.assistant]) {
        said.set(&saved.turn, &saved.text);
        said.setting = saved.setting;
    }
    // Even under a pack that has no use for them, they must be there to be saved again.
    context.calls.keeps_all |= !saved.earlier_calls.is_empty();
    saved.earlier_calls.into_iter().for_each(|call| call.add_to(&mut context.calls));
    context.calls.start_turn();
    saved.calls.into_iter().for_each(|call| call.add_to(&mut context.calls));
    Ok(conversation)
}
