//! A Claude.ai data export. Newer ones link each message to its parent, and have content blocks;
//! older ones have only text, listed in no dependable order.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::branch;
use super::definition::{Definition, Shape};
use crate::message::Role;
use crate::transcript::content::{self, Content};
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    conversation: Some(Shape { matches, read }),
    ..Definition::expecting("a Claude.ai conversation with `chat_messages`")
};

fn matches(record: &Value) -> bool {
    record.at("chat_messages").is_array()
}

fn read(record: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let branch = active_branch(record)?;
    let all = record.list("chat_messages").iter();
    let ids = HashSet::from_iter(all.clone().map(|message| message.word("uuid")));
    let parents = all.clone().map(|message| message.word("parent_message_uuid"));
    branch::pass_others(all, parents.filter(|id| !ids.contains(id)), &branch, reading);
    reading.take_keys(record, &["name", "summary"]);
    for source in branch {
        let role = message::role(source.any(&["sender", "role"]).as_str().unwrap_or_default())?;
        // Beside blocks, `text` has the thinking too, and a notice in place of each tool call.
        let has_blocks = !source.list("content").is_empty();
        let said = source.at(if has_blocks { "content" } else { "text" });
        let mut content = Content::said_by(role, said);
        let first_line = content.text.trim().lines().next().unwrap_or_default();
        if (content.has_thinking || !content.is_blank()) && source.word("text").contains(first_line)
        {
            reading.take(source.at("text"));
        }
        for block in source.list("content").iter().filter(|block| block.word("type") != "text") {
            // How the page showed a tool at work.
            reading.take_keys(block, &["message", "display_content", "context"]);
        }
        if role == Role::Assistant {
            content.has_thinking |=
                !content::take_tagged(&mut content.text, "antThinking").is_empty();
            content.text = content.text.trim_start().to_owned();
        }
        let attached = source.list("attachments").iter();
        attached.for_each(|file| content.add_context(file.at("extracted_content")));
        message::push(role, content, source, reading, turns)?;
    }
    Ok(())
}

fn active_branch(record: &Value) -> Result<Vec<&Value>, String> {
    let mut messages: Vec<_> = record.list("chat_messages").iter().collect();
    if messages.iter().all(|message| message.has("created_at")) {
        // A prompt and its reply may have the same time.
        messages.sort_by_key(|message| {
            (message.word("created_at"), message.word("sender") == "assistant")
        });
    }
    let by_id: HashMap<_, _> = messages
        .iter()
        .filter_map(|&message| Some((message.at("uuid").as_str()?, message)))
        .collect();
    let parent = |message: &Value| by_id.get(message.word("parent_message_uuid")).copied();
    let leaf = by_id.get(record.word("current_leaf_message_uuid")).or(messages.last());
    match leaf {
        Some(&leaf) if messages.iter().any(|message| parent(message).is_some()) => {
            branch::ending_at(leaf, messages.len(), parent)
        }
        _ => Ok(messages),
    }
}
