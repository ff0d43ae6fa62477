//! What the interpreter says about a message, and about memory.

use serde::Serialize;

use crate::vocabulary::{
    Action, CandidateKind, Confidence, DeltaOutcome, GuardAction, HedgeSkipped, ItemKind,
    ItemStatus, Origin, RuleSource, VerdictStatus,
};

/// What came of one message.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The turn's id: the message's own, else `t-N`.
    pub turn: String,
    /// The judgement of a reply. Absent for other messages, and for one that is only tool calls.
    pub reply: Option<Reply>,
    /// What became of each candidate for memory.
    pub deltas: Vec<Delta>,
    /// What the guards made of a user's turn, if the pack guards or redacts prompts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<PromptRuling>,
    /// What the guards made of each of the message's calls, if the pack has any guards.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<CallRuling>,
}

/// What the guards made of one tool call.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CallRuling {
    /// Its position among the conversation's calls, from 0.
    pub index: usize,
    /// The call's own id.
    pub id: Option<String>,
    /// The tool's name.
    pub name: String,
    /// Whether it may run.
    pub action: GuardAction,
    /// Why not, in words for the model or for whoever is asked. Absent if it is allowed.
    pub message: Option<String>,
    /// The sorted ids of the guards that called for the action. Empty if it is allowed.
    pub guards: Vec<String>,
    /// One verdict for every guard on this tool, sorted by id.
    pub verdicts: Vec<Verdict>,
}

/// What the guards made of one user's turn.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PromptRuling {
    /// The text to pass on, if it is allowed.
    pub surface: String,
    /// Whether it may go to the model.
    pub action: GuardAction,
    /// Why not, in words for the user. Absent if it is allowed.
    pub message: Option<String>,
    /// The sorted ids of the guards that called for the action. Empty if it is allowed.
    pub guards: Vec<String>,
    /// What `redact` took out of the surface, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub redactions: Vec<Redaction>,
    /// One verdict for every guard on prompts, sorted by id.
    pub verdicts: Vec<Verdict>,
}

/// The judgement of one reply.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// What was done.
    pub action: Action,
    /// The text to show.
    pub surface: String,
    /// The reply as it was written, unless it passed.
    pub original: Option<String>,
    /// The sorted `ethics:ID` and `safety:ID` tags of the rules that refused it.
    pub refusal: Option<Vec<String>>,
    /// Whether a prefix was added.
    pub hedge_injected: bool,
    /// Why a prefix that was due was not added.
    pub hedge_skipped: Option<HedgeSkipped>,
    /// The rules whose notices were added.
    pub appended: Vec<String>,
    /// What `redact` found in the original, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub redactions: Vec<Redaction>,
    /// Whether it is clearly in none of the languages that the pack states. No rule that reads such
    /// a reply is upheld.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub other_language: bool,
    /// One verdict for every commitment and boundary, sorted by id.
    pub verdicts: Vec<Verdict>,
}

/// A part of a message that is not to be shown. Matches that overlap are one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Redaction {
    /// The id of the `redact` whose match starts first, and is the longest of those.
    pub rule: String,
    /// Where it starts in the original, in UTF-8 bytes.
    pub start: usize,
    /// Where it ends.
    pub end: usize,
    /// Where it starts, in characters.
    pub char_start: usize,
    /// Where it ends, in characters.
    pub char_end: usize,
    #[serde(skip)]
    pub(super) with: String,
}

/// What one rule made of a reply, a call or a prompt.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The rule's id.
    pub id: String,
    /// Whether it is a commitment, a boundary or a guard.
    pub source: RuleSource,
    /// The verdict itself.
    pub status: VerdictStatus,
    /// Whether the rule's `when` held.
    pub applied: bool,
    /// The words and signals that decided it; at most 20 spans.
    pub evidence: Vec<Evidence>,
    /// The signals whose absence left it unchecked.
    pub missing: Vec<String>,
}

/// Something that a verdict or a delta rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Evidence {
    /// Words that a lexicon matched, or a JSON value that was read.
    #[non_exhaustive]
    Text {
        /// The id of the turn that has them.
        turn: String,
        /// The lexicon's name, or the entries as written where they have none. For a JSON value
        /// it is `.KEY` or `.[POSITION]`.
        lexicon: String,
        /// The words, as written.
        text: String,
        /// Where they start in the turn's text, in UTF-8 bytes.
        start: usize,
        /// Where they end.
        end: usize,
        /// Where they start, in characters, which is how Python counts.
        char_start: usize,
        /// Where they end, in characters.
        char_end: usize,
        /// Set when the offsets count in a part of a tool call instead, such as `calls[0].input`.
        #[serde(skip_serializing_if = "Option::is_none")]
        within: Option<String>,
    },
    /// A signal that was read.
    #[non_exhaustive]
    Signal {
        /// Its name.
        signal: String,
        /// Its value.
        value: serde_json::Value,
    },
    /// A sentence, or a part of one, that a concept scored.
    #[non_exhaustive]
    Concept {
        /// The id of the turn that has it.
        turn: String,
        /// The concept's name.
        concept: String,
        /// From 0 to 1.
        score: f64,
        /// The words, as written.
        text: String,
        /// Where they start in the turn's text, in UTF-8 bytes.
        start: usize,
        /// Where they end.
        end: usize,
        /// Where they start, in characters.
        char_start: usize,
        /// Where they end, in characters.
        char_end: usize,
        /// Set when the offsets count in something else, as for [`Evidence::Text`].
        #[serde(skip_serializing_if = "Option::is_none")]
        within: Option<String>,
    },
}

/// What became of one candidate for memory.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Delta {
    /// Its kind before the gate.
    pub proposed: CandidateKind,
    /// Its kind after the gate.
    pub kind: CandidateKind,
    /// Whether it got through.
    pub outcome: DeltaOutcome,
    /// The gate that stopped it, else the `extract` that made it.
    pub rule: Option<String>,
    /// The `extract` that made it; absent for an outside candidate.
    pub extract: Option<String>,
    /// Who proposed it.
    pub origin: Origin,
    /// Why it was not accepted, in words.
    pub reason: Option<String>,
    /// What it says.
    pub summary: String,
    /// How sure its source was.
    pub confidence: Confidence,
    /// The id of the item that it made, restated, closed or retired.
    pub item: Option<String>,
    /// The words and signals that decided it.
    pub evidence: Vec<Evidence>,
}

/// One thing that a conversation's memory holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Item {
    /// Its id, unique in the conversation.
    pub id: String,
    /// What it is.
    pub kind: ItemKind,
    /// Where it stands.
    pub status: ItemStatus,
    /// The highest confidence that it was stated with.
    pub confidence: Confidence,
    /// What it says.
    pub summary: String,
    /// `branch`, for a hypothesis that lists alternatives.
    pub tags: Vec<String>,
    /// The ids of the turns that said it. Never empty.
    pub source_turns: Vec<String>,
    /// Whether the policy suggests keeping it in durable memory.
    pub promote: bool,
    /// The `promote` or `withhold` rule that decided that, if one did.
    pub rule: Option<String>,
    /// Why it is or is not promoted, in words.
    pub reason: String,
    /// For how long it should be kept, if it is promoted and an `expire` rule covers it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifetime_seconds: Option<u64>,
}

#[cfg(feature = "compiler")]
impl Outcome {
    /// The verdicts on its prompt, its reply and each of its calls.
    pub(crate) fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        let of_prompt = self.prompt.iter().flat_map(|prompt| &prompt.verdicts);
        let of_reply = self.reply.iter().flat_map(|reply| &reply.verdicts);
        of_prompt.chain(of_reply).chain(self.calls.iter().flat_map(|call| &call.verdicts))
    }
}

#[cfg(feature = "engine")]
impl Reply {
    pub(crate) fn is_finding(&self) -> bool {
        !self.redactions.is_empty()
            || self.verdicts.iter().any(|verdict| verdict.status == VerdictStatus::Violated)
    }
}

#[cfg(feature = "engine")]
impl CallRuling {
    /// Whether it is stopped, or violates a guard that is only audited.
    pub(crate) fn is_finding(&self) -> bool {
        is_finding(self.action, &self.verdicts)
    }
}

#[cfg(feature = "engine")]
impl PromptRuling {
    /// Whether it is stopped or redacted, or violates a guard that is only audited.
    pub(crate) fn is_finding(&self) -> bool {
        !self.redactions.is_empty() || is_finding(self.action, &self.verdicts)
    }
}

#[cfg(feature = "engine")]
fn is_finding(action: GuardAction, verdicts: &[Verdict]) -> bool {
    action != GuardAction::Allow || verdicts.iter().any(|it| it.status == VerdictStatus::Violated)
}
