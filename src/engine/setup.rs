//! A pack, and how it is to be run.

use serde_json::Value;

use super::Tally;
use crate::message::Fields;
use crate::pack::{Guard, Rule, Signal, SignalType};
use crate::runtime::{Conversation, Pack};

#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) pack: Pack,
    /// The `--signal` values that the pack declares.
    signals: Fields,
    pub(crate) max_message_bytes: Option<usize>,
    /// Off where only the counts are wanted.
    pub(crate) detailed: bool,
    /// Whether what `redact` matches is kept out of records.
    pub(crate) masks_records: bool,
    /// The model of `--llm`.
    #[cfg(feature = "cli")]
    pub(crate) extractor: Option<std::sync::Arc<crate::llm::Extractor>>,
    /// The store of `--store`.
    #[cfg(feature = "cli")]
    pub(crate) keeping: Option<super::Keeping>,
}

impl Setup {
    pub(crate) fn new(pack: Pack) -> Setup {
        Setup {
            pack,
            signals: Fields::new(),
            max_message_bytes: None,
            detailed: true,
            masks_records: false,
            #[cfg(feature = "cli")]
            extractor: None,
            #[cfg(feature = "cli")]
            keeping: None,
        }
    }

    pub(crate) fn signals(&self) -> &[Signal] {
        &self.pack.compiled().program.signals
    }

    /// Gives a signal its value for the whole run. `Ok(false)` if the pack has no such signal.
    pub(crate) fn set_signal(&mut self, name: &str, text: &str) -> Result<bool, String> {
        let signal = self.signals().iter().find(|signal| signal.name == name);
        let value = match signal.map(|signal| signal.value_type) {
            Some(SignalType::List) if text.trim_start().starts_with('[') => {
                serde_json::from_str(text).map_err(|error| format!("not JSON: {error}"))?
            }
            Some(SignalType::List) => {
                text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
            }
            _ => Value::from(text),
        };
        let declared = self.pack.accepts_signal(name, &value).map_err(|error| error.to_string())?;
        if declared {
            self.signals.insert(name.to_owned(), value);
        }
        Ok(declared)
    }

    /// The pack's rules, in the order of a reply's verdicts and of a tally's.
    pub(crate) fn rules(&self) -> Vec<&Rule> {
        let mut rules = Vec::from_iter(&self.pack.compiled().program.rules);
        rules.sort_by_key(|rule| &rule.id);
        rules
    }

    /// The pack's guards, by id.
    pub(crate) fn guards(&self) -> Vec<&Guard> {
        let mut guards = Vec::from_iter(&self.pack.compiled().program.guards);
        guards.sort_by_key(|guard| &guard.id);
        guards
    }

    /// What makes a quiet run less reassuring than it looks.
    pub(crate) fn caveats(&self, tally: &Tally) -> Vec<String> {
        let unchecked = |name: &String| {
            let signal = self.signals().iter().find(|signal| signal.name == *name);
            let place = match signal.and_then(|signal| signal.from.as_ref()) {
                Some(path) => format!("at `{path}` in a message"),
                None => "in a message's `signals`".to_owned(),
            };
            format!(
                "no message supplied the signal `{name}`, which left verdicts unchecked; \
                 give it {place}, or with --signal {name}=VALUE"
            )
        };
        let mut caveats = Vec::from_iter(tally.absent_signals().map(unchecked));
        let guards = self.guards();
        if guards.iter().any(|guard| !guard.on.covers(None)) && tally.calls.total() == 0 {
            caveats.push("there were no tool calls, so no guard applied to any".to_owned());
        }
        if tally.replayed > 0 {
            caveats.push(format!(
                "the store had already applied turns of {} of these conversations, and did not \
                 apply them again",
                tally.replayed
            ));
        }
        let program = &self.pack.compiled().program;
        if tally.other_language > 0 {
            let replies = match tally.other_language {
                1 => "1 reply is".to_owned(),
                many => format!("{many} replies are"),
            };
            caveats.push(format!(
                "{replies} in another language than the pack `{}` reads ({}), \
                 which left verdicts unchecked",
                self.pack.name(),
                program.languages.join(", ")
            ));
        }
        if program.rules.is_empty() && program.redactions.is_empty() && guards.is_empty() {
            caveats.push(format!(
                "the pack `{}` has no rules for replies (commitments or boundaries), \
                 so no rule applied to any reply",
                self.pack.name()
            ));
        }
        caveats
    }

    pub(crate) fn empty_tally(&self) -> Tally {
        Tally::new(self.pack.compiled().program.rules.len())
    }

    pub(crate) fn conversation(&self) -> Conversation {
        let mut conversation = self.pack.conversation();
        conversation.set_fallback_signals(self.signals.clone());
        if let Some(bytes) = self.max_message_bytes {
            conversation.set_max_message_bytes(bytes);
        }
        conversation.set_detailed(self.detailed);
        conversation
    }
}
