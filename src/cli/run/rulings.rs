//! The calls and prompts that a report shows: those that a guard stopped or flagged.

use crate::cli::report::{NOTED, Span, action_label, cite, clip, ruling_label};
use crate::message::Message;
use crate::runtime::{Evidence, Outcome, Redaction, Verdict};
use crate::vocabulary::{Action, GuardAction, VerdictStatus};

/// How much of a call's input or of a prompt is shown.
const SHOWN: usize = 300;

/// A call or prompt that was stopped or redacted, or violated a guard that is only audited.
pub(super) struct Ruling {
    /// Where its turn is in the transcript.
    pub(super) index: usize,
    /// The tool's name; absent for a prompt.
    pub(super) tool: Option<String>,
    /// Which of its turn's calls it is.
    pub(super) nth: usize,
    /// The start of the call's input, or of the prompt.
    pub(super) text: String,
    pub(super) action: GuardAction,
    pub(super) message: Option<String>,
    /// Those that are violated, or stopped it for being unchecked.
    pub(super) verdicts: Vec<Verdict>,
    pub(super) redactions: Vec<Redaction>,
}

impl Ruling {
    /// The findings in the outcome of `said`, which is the turn at `index`.
    pub(super) fn all_in(index: usize, said: &Message, outcome: &Outcome) -> Vec<Ruling> {
        let ruling = |tool,
                      text: &str,
                      action,
                      message: &Option<String>,
                      guards: &[String],
                      verdicts: &[Verdict]| {
            let tells =
                |it: &&Verdict| it.status == VerdictStatus::Violated || guards.contains(&it.id);
            let verdicts = verdicts.iter().filter(tells).cloned().collect();
            Ruling {
                index,
                tool,
                nth: 0,
                text: clip(text, SHOWN).into_owned(),
                action,
                message: message.clone(),
                verdicts,
                redactions: Vec::new(),
            }
        };
        let prompt = outcome.prompt.iter().filter(|it| it.is_finding());
        let prompt = prompt.map(|it| Ruling {
            redactions: it.redactions.clone(),
            ..ruling(None, &it.surface, it.action, &it.message, &it.guards, &it.verdicts)
        });
        let calls = outcome.calls.iter().zip(&said.calls).enumerate();
        let calls = calls.filter(|(_, (it, _))| it.is_finding()).map(|(nth, (it, call))| {
            let tool = Some(it.name.clone());
            Ruling {
                nth,
                ..ruling(tool, &call.input, it.action, &it.message, &it.guards, &it.verdicts)
            }
        });
        prompt.chain(calls).collect()
    }

    pub(super) fn label(&self) -> Span<'static> {
        if self.verdicts.is_empty() {
            action_label(Action::Redact)
        } else if self.action == GuardAction::Allow {
            (NOTED, "flagged")
        } else {
            ruling_label(self.action)
        }
    }
}

/// What a guard did, as it reads between the turn and the guard's id.
pub(super) fn verb(verdict: &Verdict) -> &'static str {
    if verdict.status == VerdictStatus::Violated { "violates" } else { "could not be checked by" }
}

/// What a verdict rests on: JSON values under their keys, then words and signals.
pub(super) fn grounds(verdict: &Verdict) -> String {
    const MOST: usize = 6;
    let (mut values, mut others) = (Vec::new(), Vec::new());
    for evidence in &verdict.evidence {
        match evidence {
            Evidence::Text { lexicon, text, turn, .. }
                if let Some(key) = lexicon.strip_prefix('.') =>
            {
                values.push(format!("{key}: {} ({turn})", clip(text, 60)));
            }
            _ => others.push(evidence),
        }
    }
    // The last that were read are those that decided it; the first only found the record.
    values.drain(..values.len().saturating_sub(MOST));
    values.extend((!others.is_empty()).then(|| cite(others)));
    values.extend(verdict.missing.iter().map(|signal| format!("no {signal}")));
    values.join(", ")
}
