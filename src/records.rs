//! The records of `run --format jsonl`.
//!
//! Users' scripts depend on these shapes: a field may be added, but never renamed or removed.

use serde::Serialize;

use crate::runtime::{CallRuling, Delta, Item, Outcome, PromptRuling, Reply};

/// A record of one conversation. The `error` and `summary` records belong to a run.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Record<'a> {
    Reply {
        conversation: &'a str,
        turn: &'a str,
        #[serde(flatten)]
        reply: &'a Reply,
    },
    Prompt {
        conversation: &'a str,
        turn: &'a str,
        #[serde(flatten)]
        prompt: &'a PromptRuling,
    },
    Call {
        conversation: &'a str,
        turn: &'a str,
        #[serde(flatten)]
        call: &'a CallRuling,
    },
    Delta {
        conversation: &'a str,
        turn: &'a str,
        #[serde(flatten)]
        delta: &'a Delta,
    },
    Item {
        conversation: &'a str,
        #[serde(flatten)]
        item: &'a Item,
    },
    End {
        conversation: &'a str,
        turns: usize,
    },
}

impl<'a> Record<'a> {
    /// The records of one message: its `prompt` or `reply`, then each `call` and each `delta`.
    pub(crate) fn of_turn(
        conversation: &'a str,
        outcome: &'a Outcome,
    ) -> impl Iterator<Item = Self> {
        let turn = &*outcome.turn;
        let reply =
            outcome.reply.iter().map(move |reply| Record::Reply { conversation, turn, reply });
        let deltas =
            outcome.deltas.iter().map(move |delta| Record::Delta { conversation, turn, delta });
        let prompt =
            outcome.prompt.iter().map(move |prompt| Record::Prompt { conversation, turn, prompt });
        let calls = outcome.calls.iter().map(move |call| Record::Call { conversation, turn, call });
        prompt.chain(reply).chain(calls).chain(deltas)
    }

    /// Whether `--findings` keeps it: a rule is violated, or something is stopped.
    pub(crate) fn is_finding(&self) -> bool {
        match self {
            Record::Reply { reply, .. } => reply.is_finding(),
            Record::Prompt { prompt, .. } => prompt.is_finding(),
            Record::Call { call, .. } => call.is_finding(),
            _ => false,
        }
    }

    /// The records that close a conversation of `turns` messages: each `item`, then `end`.
    pub(crate) fn of_end(
        conversation: &'a str,
        items: &'a [Item],
        turns: usize,
    ) -> impl Iterator<Item = Self> {
        let items = items.iter().map(move |item| Record::Item { conversation, item });
        items.chain([Record::End { conversation, turns }])
    }
}

/// Appends one record, as a line of JSON.
pub(crate) fn push_json_line(lines: &mut Vec<u8>, record: &impl Serialize) {
    serde_json::to_writer(&mut *lines, record).expect("records have only string keys");
    lines.push(b'\n');
}
