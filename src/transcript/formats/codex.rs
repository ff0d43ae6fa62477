//! Codex's rollout logs, and the output of `codex exec --json`.
//!
//! A rollout has what the model saw as `response_item`s, and repeats what the person saw as
//! `event_msg`s. The items are read; the events only tell which of the items under the user's role
//! a person typed, since Codex injects its context under that role too.

use serde_json::Value;

use super::definition::{Definition, Log};
use super::responses;
use crate::message::{Message, Role, ToolCall};
use crate::transcript::content::Content;
use crate::transcript::json::{self, Lookup};
use crate::transcript::reading::Reading;
use crate::transcript::record::{Record, Records};
use crate::transcript::{ReadOptions, Turn, message};

pub(super) const FORMAT: Definition = Definition {
    log: Some(|_| Box::<Session>::default()),
    ..Definition::expecting("Codex lines with `type` and `payload`")
};

/// The types of lines that have settings, or what the model was told of its own past.
const BOOKKEEPING: &[&str] = &["session_meta", "turn_context", "world_state", "compacted"];

/// The tags of injected context that don't look like one by their names.
const INJECTED_TAGS: &[&str] = &["skill", "INSTRUCTIONS", "app-context", "permissions"];

/// In an editor, open files and selections come before one of these.
const REQUEST_HEADINGS: &[&str] = &["## My request for Codex:", "## My request:"];

#[derive(Default)]
struct Session {
    session: Option<String>,
    has_begun: bool,
    /// Whether this log says what the person typed.
    has_events: bool,
    /// The items since the assistant last acted, while it is unknown which were typed.
    held: Vec<(u64, Turn)>,
    /// What an event said was typed, when its item had not come yet.
    typed: Option<String>,
    /// What events said that the assistant showed, while no item has said so too.
    shown: Vec<(u64, String)>,
    /// The latest item's reply, unless the person has spoken since.
    replied: String,
}

impl Log for Session {
    fn claims(&self, record: &Value) -> bool {
        const TYPES: &[&str] = &["session_meta", "response_item", "event_msg", "turn_context"];
        let kind = record.word("type");
        let is_exec_event = ["turn.", "item.", "error"].iter().any(|start| kind.starts_with(start));
        let goes_on = record.has("payload")
            || record.has("record_type")
            || is_exec_event
            || is_bare_item(record);
        record.has("payload") && TYPES.contains(&kind)
            || starts_session(record)
            || self.has_begun && goes_on
    }

    fn add(
        &mut self,
        line: u64,
        record: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) -> Result<(), String> {
        let payload = record.at("payload");

        if starts_session(record) {
            self.flush(reading, records);
            reading.take(record);
            let session = payload.id(&["id"]).or_else(|| record.id(&["thread_id", "id"]));
            *self = Session { session, ..Session::default() };
        }
        self.has_begun = true;
        match record.word("type") {
            "response_item" => self.add_item(line, payload, reading, records)?,
            "event_msg" => self.add_event(line, reading.take(payload), records),
            "item.completed" => {
                let (item, message) = (record.at("item"), exec_item(record.at("item")));
                if message.is_some() || matches!(item.word("type"), "reasoning" | "todo_list") {
                    reading.take(item);
                }
                self.emit(line, message.map(Turn::from), records)
            }
            "item.started" | "item.updated" => drop(reading.take(record)),
            kind if BOOKKEEPING.contains(&kind) => drop(reading.take(payload)),
            _ if is_bare_item(record) => self.add_item(line, record, reading, records)?,
            _ => {}
        }
        Ok(())
    }

    fn flush(&mut self, _: &ReadOptions, records: &mut Records) {
        self.add_shown(records);
        self.release(records);
    }
}

impl Session {
    /// Adds the replies that only events recorded.
    fn add_shown(&mut self, records: &mut Records) {
        for (line, text) in std::mem::take(&mut self.shown) {
            let turns = vec![Message::assistant(text).into()];
            records.push_back((line, Record::turns(self.session.clone(), turns)));
        }
    }

    fn add_item(
        &mut self,
        line: u64,
        item: &Value,
        reading: &Reading<'_>,
        records: &mut Records,
    ) -> Result<(), String> {
        let mut turns = Vec::new();
        if item.word("role") == "user" {
            self.add_shown(records);
            self.replied.clear();
            let texts = item.list("content").iter().map(|part| part.word("text"));
            let is_image_label = |text: &str| {
                text.starts_with("<image") && text.ends_with('>') || text == "</image>"
            };
            let mut content = Content::default();
            for text in texts.chain([item.word("content")]) {
                reading.take_text(text);
                if is_injected(text) {
                    content.context.push(text.to_owned());
                } else if !is_image_label(text) {
                    content.add_text(text);
                }
            }
            if self.typed.take_if(|typed| typed.trim() == content.text.trim()).is_some() {
                return Ok(());
            }
            message::push(Role::User, content, item, reading, &mut turns)?;
        } else if item.has("role") || responses::is_item(item) {
            message::read(item, reading, &mut turns)?;
        }
        if turns.iter().all(|turn| matches!(turn.message.role, Role::User | Role::System)) {
            self.held.extend(turns.into_iter().map(|turn| (line, turn)));
        } else {
            self.typed = None;
            if let Some(reply) = turns.iter().rfind(|turn| turn.message.is_reply()) {
                // Events repeat the items, before or after them.
                self.replied.clone_from(&reply.message.content);
                self.shown.retain(|(_, text)| !self.replied.contains(text.trim()));
                self.add_shown(records);
            }
            self.emit(line, turns, records);
        }
        Ok(())
    }

    fn add_event(&mut self, line: u64, event: &Value, records: &mut Records) {
        let item = event.at("item");
        let typed = match event.word("type") {
            "user_message" if matches!(event.word("kind"), "" | "plain") => {
                event.word("message").to_owned()
            }
            "item_completed" if json::same_name(item.word("type"), "user_message") => {
                Content::of(item.at("content")).text
            }
            "agent_message" if !self.replied.contains(event.word("message").trim()) => {
                self.release(records);
                return self.shown.push((line, event.word("message").to_owned()));
            }
            _ => return,
        };
        self.add_shown(records);
        self.replied.clear();
        self.has_events = true;
        let is_it = |(_, turn): &(u64, Turn)| {
            turn.message.role == Role::User && turn.message.content.contains(typed.trim())
        };
        let found = self.held.iter().rposition(is_it);
        let later = found.map(|at| self.held.split_off(at + 1)).unwrap_or_default();
        let (line, turn) = found.and_then(|_| self.held.pop()).unwrap_or_else(|| {
            self.typed = Some(typed.clone());
            (line, Message::user(typed).into())
        });
        self.emit(line, without_editor_context(turn), records);
        self.held = later;
    }

    fn emit(&mut self, line: u64, turns: impl IntoIterator<Item = Turn>, records: &mut Records) {
        self.release(records);
        records.push_back((line, Record::turns(self.session.clone(), turns.into_iter().collect())));
    }

    fn release(&mut self, records: &mut Records) {
        for (line, mut turn) in self.held.drain(..) {
            if self.has_events {
                turn.message.role = Role::System;
            }
            records.push_back((
                line,
                Record::turns(self.session.clone(), without_editor_context(turn)),
            ));
        }
    }
}

/// Whether a part is a section that Codex added. Each is in a tag with a name like `goal_context`,
/// and new ones keep coming.
fn is_injected(text: &str) -> bool {
    let text = text.trim();
    let tag = text.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
    let is_section = |tag: &str| {
        let is_name = tag.contains('_') && tag.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        is_name && text.ends_with('>') || INJECTED_TAGS.contains(&tag)
    };
    text.starts_with("# AGENTS.md instructions") || tag.is_some_and(is_section)
}

/// The first logs had a header with no type, and then items with nothing around them.
fn starts_session(record: &Value) -> bool {
    let is_first_header =
        record.has("id") && record.has("timestamp") && record.entry("instructions").is_some();
    matches!(record.word("type"), "session_meta" | "thread.started")
        || is_first_header
            && !record.has("input")
            && !record.has("output")
            && !record.has("messages")
}

fn is_bare_item(record: &Value) -> bool {
    record.word("type") == "message" || responses::is_item(record)
}

fn without_editor_context(mut turn: Turn) -> Vec<Turn> {
    let text = &turn.message.content;
    let parts = REQUEST_HEADINGS.iter().find_map(|heading| text.split_once(heading));
    let Some((context, request)) = parts.filter(|_| turn.message.role == Role::User) else {
        return vec![turn];
    };
    let context = Message::system(context.trim());
    turn.message.content = request.trim().to_owned();
    vec![context.into(), turn]
}

fn exec_item(item: &Value) -> Option<Message> {
    let call = |name: &str, input: &str, output: &str| {
        let call = ToolCall::new(name, json::text(item.at(input)));
        Some(Message::assistant("").with_call(call.with_output(json::text(item.at(output)))))
    };
    match item.word("type") {
        "agent_message" => {
            Some(Message { id: item.id(&["id"]), ..Message::assistant(item.word("text")) })
        }
        "command_execution" => call("shell", "command", "aggregated_output"),
        "file_change" => call("apply_patch", "changes", "status"),
        "mcp_tool_call" => call(item.word("tool"), "arguments", "result"),
        "web_search" => call("web_search", "query", "result"),
        _ => None,
    }
}
