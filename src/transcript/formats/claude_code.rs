//! Claude Code's logs, and its `stream-json` output.
//!
//! Each content block has a line of its own. Under the user's role come also tool results, the
//! output of commands, summaries, and a subagent's instructions, none of which a person said.

use foldhash::HashSet;
use serde_json::Value;

use super::definition::{Definition, Log};
use crate::message::Role;
use crate::transcript::content::{self, Content};
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::record::{Record, Records};
use crate::transcript::{ReadOptions, Turn, message};

pub(super) const FORMAT: Definition = Definition {
    log: Some(|live| Box::new(Session { live, ..Session::default() })),
    ..Definition::expecting("Claude Code lines with `type`, `sessionId` and `message`")
};

/// The types of lines that have the program's own notes, or repeat a message.
const BOOKKEEPING: &[&str] = &[
    "summary",
    "system",
    "attachment",
    "progress",
    "stream_event",
    "tool_use_summary",
    "file-history-snapshot",
    "queue-operation",
    "last-prompt",
    "ai-title",
    "custom-title",
];

/// The tags around what the program adds to a user's message.
const INJECTED_TAGS: &[&str] = &[
    "system-reminder",
    "command-name",
    "command-message",
    "command-args",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "task-notification",
    "user-prompt-submit-hook",
];

#[derive(Default)]
struct Session {
    /// The reply whose blocks may go on in the next line.
    reply: Option<Reply>,
    /// The sessions in which the assistant has spoken, so that a `result` repeats it.
    answered: HashSet<Option<String>>,
    has_begun: bool,
    live: bool,
}

struct Reply {
    line: u64,
    conversation: Option<String>,
    message_id: String,
    /// The line that had its first text, and so gives its id.
    source: Value,
    content: Content,
}

fn is_line(record: &Value) -> bool {
    let (is_linked, has_session) =
        (record.entry("parent_uuid").is_some(), record.has("session_id"));
    match record.word("type") {
        "" => false,
        "user" | "assistant" => record.at("message").is_object() && (is_linked || has_session),
        _ => is_linked && has_session && !record.has("role"),
    }
}

impl Log for Session {
    fn claims(&self, record: &Value) -> bool {
        is_line(record)
    }

    /// There are many kinds of line without words.
    fn claims_leftover(&self, record: &Value) -> bool {
        let is_known = record.get("sessionId").is_some()
            || record.has("subtype") && record.has("session_id")
            || record.has("leaf_uuid")
            || record.has("snapshot");
        record.has("type") && (self.has_begun || is_known)
    }

    fn add(
        &mut self,
        line: u64,
        record: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) -> Result<(), String> {
        let (kind, session) = (record.word("type"), || record.id(&["session_id"]));
        if kind == "assistant" {
            self.answered.insert(session());
        }
        if BOOKKEEPING.contains(&kind) || kind == "result" && self.answered.contains(&session()) {
            reading.take(record);
        }
        // A copy of a tool's result, for the screen.
        reading.take_keys(record, &["tool_use_result", "todos", "mcp_meta", "plan_content"]);
        if !is_line(record) {
            return Ok(());
        }
        self.has_begun = true;
        let (source, attachment) = (record.at("message"), record.at("attachment"));
        let is_made_up =
            source.word("model") == "<synthetic>" || record.is_set("is_api_error_message");
        let (role, said) = match source.at("role").as_str().unwrap_or(record.word("type")) {
            "assistant" if !is_made_up => {
                self.add_block(line, record, reading, records);
                if self.live {
                    self.flush(reading, records);
                }
                return Ok(());
            }
            "assistant" => (Role::System, source.at("content")),
            "user" if is_injected(record) => (Role::System, source.at("content")),
            "user" => (Role::User, source.at("content")),
            // What the user typed while the assistant was at work.
            "attachment" if attachment.word("type") == "queued_command" => (
                if is_injected(record) { Role::System } else { Role::User },
                attachment.at("prompt"),
            ),
            _ if source.has("role") => (message::role(source.word("role"))?, source.at("content")),
            _ => return Ok(()),
        };
        self.flush(reading, records);
        let mut content = Content::said_by(role, said);
        for tag in INJECTED_TAGS {
            content.context.extend(content::take_tagged(&mut content.text, tag));
        }
        let role = if content.text.starts_with("[Request interrupted by user") {
            Role::System
        } else {
            role
        };
        let mut turns = Vec::new();
        message::push(role, content, record, reading, &mut turns)?;
        records.push_back((line, Record::turns(conversation(record), turns)));
        Ok(())
    }

    fn flush(&mut self, options: &ReadOptions, records: &mut Records) {
        let Some(Reply { line, conversation, source, content, .. }) = self.reply.take() else {
            return;
        };
        let mut turns: Vec<Turn> = Vec::new();
        let read =
            message::push(Role::Assistant, content, &source, &Reading::new(options), &mut turns);
        records.push_back((
            line,
            read.map_or_else(Record::Fault, |()| Record::turns(conversation, turns)),
        ));
    }
}

impl Session {
    fn add_block(
        &mut self,
        line: u64,
        record: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) {
        let (message_id, conversation) = (record.at("message").word("id"), conversation(record));
        let goes_on =
            |reply: &Reply| reply.message_id == message_id && reply.conversation == conversation;
        if message_id.is_empty() || !self.reply.as_ref().is_some_and(goes_on) {
            self.flush(reading, records);
        }
        let reply = self.reply.get_or_insert_with(|| {
            let (message_id, content) = (message_id.to_owned(), Content::default());
            Reply { line, conversation, message_id, source: Value::Null, content }
        });
        if reply.content.text.is_empty() {
            reply.source = record.clone();
        }
        reply.content.add(record.at("message").at("content"));
        reply.content.account(reading);
    }
}

fn is_injected(record: &Value) -> bool {
    record.is_set("is_meta")
        || record.is_set("is_compact_summary")
        || record.is_set("is_synthetic")
        || is_subagent(record)
}

fn is_subagent(record: &Value) -> bool {
    record.is_set("is_sidechain") || record.has("parent_tool_use_id")
}

/// A subagent's work is a conversation of its own.
fn conversation(record: &Value) -> Option<String> {
    let session = record.id(&["session_id"])?;
    let agent = record.id(&["agent_id", "parent_tool_use_id"]);
    Some(if is_subagent(record) {
        format!("{session}/{}", agent.as_deref().unwrap_or("subagent"))
    } else {
        session
    })
}
