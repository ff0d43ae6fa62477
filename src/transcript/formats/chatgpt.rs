//! A ChatGPT data export. Each conversation is a tree, and what the person saw is the branch that
//! ends at `current_node`.

use serde_json::Value;

use super::branch;
use super::definition::{Definition, Shape};
use crate::message::{Role, ToolCall};
use crate::transcript::content::Content;
use crate::transcript::json::{self, Lookup, Object};
use crate::transcript::reading::Reading;
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    conversation: Some(Shape { matches, read }),
    ..Definition::expecting("a ChatGPT conversation with `mapping`")
};

fn matches(record: &Value) -> bool {
    record.at("mapping").is_object()
}

fn read(record: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let Some(nodes) = record.at("mapping").as_object() else { return Ok(()) };
    let node = |id: &str| {
        let missing = || format!("the node {} is not in `mapping`", json::excerpt(id));
        nodes.get(id).or_else(|| record.at("mapping").entry(id)).ok_or_else(missing)
    };
    let leaf = match record.id(&["current_node"]) {
        Some(id) => Some(node(&id)?),
        None => latest_leaf(nodes),
    };
    let Some(leaf) = leaf else { return Ok(()) };
    // Some exports leave out the root, which has no message.
    let parent = |child: &Value| child.id(&["parent"]).and_then(|id| nodes.get(&id));
    let branch = branch::ending_at(leaf, nodes.len(), parent)?;
    let roots = nodes.values().filter(|node| node.is_object() && parent(node).is_none());
    branch::pass_others(nodes.values(), roots.map(|root| root.word("parent")), &branch, reading);
    for node in branch {
        if node.has("message") {
            read_message(node.at("message"), reading, turns)?;
        }
    }
    Ok(())
}

fn latest_leaf(nodes: &Object) -> Option<&Value> {
    let time = |node: &Value| node.at("message").at("create_time").as_f64().unwrap_or_default();
    let leaves = nodes.values().filter(|node| node.list("children").is_empty());
    leaves.max_by(|a, b| time(a).total_cmp(&time(b)))
}

fn read_message(
    source: &Value,
    reading: &Reading<'_>,
    turns: &mut Vec<Turn>,
) -> Result<(), String> {
    let (author, body) = (source.at("author"), source.at("content"));
    let kind = body.word("content_type");
    if matches!(kind, "thoughts" | "reasoning_recap")
        || source.word("channel") == "analysis"
            && is_for_all(source)
            && author.word("role") == "assistant"
    {
        reading.take(body);
        return Ok(());
    }
    let mut content = Content::default();
    for part in body.list("parts") {
        // Beside strings there are images, and the transcriptions of speech.
        content.add_text(part.as_str().unwrap_or_else(|| part.word("text")));
    }
    for key in ["text", "result", "user_profile", "user_instructions", "model_set_context"] {
        content.add_text(body.word(key));
    }
    // How the page showed what a tool found, and what the program knows of the user's code.
    reading.take_keys(body, &["summary", "assets", "repo_summary", "structured_context"]);
    let is_context = kind.ends_with("_editable_context")
        || source.at("metadata").is_set("is_visually_hidden_from_conversation");
    let role = match message::role(author.word("role"))? {
        Role::Assistant if !is_for_all(source) => {
            let input = std::mem::take(&mut content.text);
            content.calls.push(ToolCall::new(source.word("recipient"), input));
            Role::Assistant
        }
        Role::User | Role::Assistant if is_context => Role::System,
        role => role,
    };
    // An export is full of empty placeholders, but a picture alone is still the user's turn.
    if role != Role::User
        && role != Role::Tool
        && content.text.is_empty()
        && content.calls.is_empty()
    {
        return Ok(());
    }
    message::push(role, content, source, reading, turns)?;
    if let Some(turn) = turns.last_mut().filter(|_| role == Role::Tool) {
        turn.message.tool_name = author.id(&["name"]);
    }
    Ok(())
}

/// Whether the message is addressed to the person, rather than to a tool.
fn is_for_all(source: &Value) -> bool {
    matches!(source.word("recipient"), "" | "all")
}
