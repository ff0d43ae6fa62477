//! Sorts the parts of a message into words, context, tool calls and tool results.

use serde_json::Value;

use super::formats;
use super::json::{self, Lookup};
use super::reading::{Reading, Taken};
use super::warning::Note;
use crate::message::{Message, Role, ToolCall};

/// The types of parts that hold a file's text, not the speaker's.
const ATTACHMENTS: &[&str] =
    &["text-plain", "file", "input_file", "document", "attachment", "search_result", "resource"];

#[derive(Default)]
pub(super) struct Content {
    pub(super) text: String,
    pub(super) calls: Vec<ToolCall>,
    pub(super) results: Vec<Message>,
    /// Text that came with the message but is nobody's words, such as an attached document.
    pub(super) context: Vec<String>,
    pub(super) has_thinking: bool,
    /// Whether a call has come since the last words, so that the next start a line.
    pub(super) is_broken_off: bool,
    /// Whether the last words were a cited passage, which the next go straight on from.
    is_cited: bool,
    /// Words that may not be the user's are kept out of a prompt, since they could be remembered.
    is_prompt: bool,
    pub(super) taken: Taken,
    notes: Vec<Note>,
}

impl Content {
    pub(super) fn of(value: &Value) -> Content {
        Content::said_by(Role::Assistant, value)
    }

    pub(super) fn said_by(role: Role, value: &Value) -> Content {
        let mut content = Content { is_prompt: role == Role::User, ..Content::default() };
        content.add(value);
        content
    }

    pub(super) fn is_blank(&self) -> bool {
        let has_parts = !self.calls.is_empty() || !self.results.is_empty();
        self.text.is_empty() && self.context.is_empty() && !has_parts
    }

    /// Tells the reading of a record what has been taken from it.
    pub(super) fn account(&mut self, reading: &Reading<'_>) {
        reading.absorb(&mut self.taken, &mut self.notes);
    }

    /// Adds a string, a part, or an array of them. Images and audio have no words.
    pub(super) fn add(&mut self, value: &Value) {
        match value {
            Value::Array(parts) => parts.iter().for_each(|part| self.add(part)),
            Value::Object(_) => self.add_part(value),
            _ => self.add_text(&json::text(value)),
        }
    }

    fn add_part(&mut self, part: &Value) {
        let kind = part.word("type").trim().to_ascii_lowercase();
        match kind.as_str() {
            "text" | "input_text" | "output_text" => match part.any(&["text", "content"]) {
                // The Assistants API wraps the text once more.
                text @ Value::Object(_) => self.add_text(text.word("value")),
                text if !part.list("citations").is_empty() => self.add_cited(&json::text(text)),
                text => self.add_text(&json::text(text)),
            },
            "thinking" | "redacted_thinking" | "thought" | "reasoning" | "reasoning_text"
            | "reasoning_content" | "text_reasoning" | "summary_text" => self.add_thinking(part),
            "refusal" => self.add_text(part.word("refusal")),
            _ if formats::add_part(&kind, part, self) => {}
            _ if ATTACHMENTS.contains(&&*kind) => self.add_context(part.any(&["text", "content"])),
            "" => self.add_text(&json::text(part.at("text"))),
            _ if part.at("text").is_string() => self.add_unknown(&kind, part.word("text")),
            "tool_call" | "tool-call" | "function_call" | "server_tool_call" => self.add_call(part),
            "tool_call_response"
            | "tool-result"
            | "function_result"
            | "server_tool_call_response"
            | "server_tool_result" => {
                let id = part.id(&["tool_call_id", "call_id", "id"]);
                self.add_result(id, None, part.any(&["response", "result", "output"]));
            }
            _ => {}
        }
    }

    #[cfg(feature = "serve")]
    pub(super) fn has_unknown_part(&self) -> bool {
        !self.notes.is_empty()
    }

    /// Words under a type that we don't know are better checked than lost.
    fn add_unknown(&mut self, kind: &str, text: &str) {
        let read_as = if self.is_prompt { "context" } else { "text" };
        let kind = json::excerpt(kind);
        let message =
            format!("a part has the unknown type {kind}; its `text` is read as {read_as}");
        self.notes.push(Note::new(format!("part {kind}"), message));
        if self.is_prompt { self.add_context(&text.into()) } else { self.add_text(text) }
    }

    /// Parts get a line each, unless the text itself says how they meet.
    pub(super) fn add_text(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let runs_on = std::mem::take(&mut self.is_cited)
            || self.text.ends_with(|last: char| last.is_whitespace() || "$€£¥([“".contains(last))
            || text.starts_with(|first: char| first.is_whitespace() || ".,;:?)%”".contains(first));
        if !runs_on && !self.text.is_empty() {
            self.text.push('\n');
        }
        self.add_piece(text);
    }

    /// Adds words that were cut from those before them, as by a stream.
    pub(super) fn add_piece(&mut self, text: &str) {
        self.taken.text(text);
        self.text.push_str(text);
    }

    /// A citation cuts a reply anywhere, even within a word.
    pub(super) fn add_cited(&mut self, text: &str) {
        self.add_piece(text);
        self.is_cited = true;
    }

    /// Adds the next chunk of the same message.
    pub(super) fn run_on(&mut self, next: Content) {
        self.is_broken_off |= next.is_broken_off;
        if !next.text.is_empty() && std::mem::take(&mut self.is_broken_off) {
            self.add_text(&next.text);
        } else {
            self.text.push_str(&next.text);
        }
        self.is_broken_off |= !next.calls.is_empty();
        self.calls.extend(next.calls);
        self.results.extend(next.results);
        self.context.extend(next.context);
        self.has_thinking |= next.has_thinking;
    }

    pub(super) fn add_thinking(&mut self, part: &Value) {
        self.taken.all(part);
        self.has_thinking = true;
    }

    /// Adds the text of a string or of parts as nobody's words.
    pub(super) fn add_context(&mut self, value: &Value) {
        let text = self.take_output(value);
        self.context.extend(Some(text).filter(|text| !text.is_empty()));
    }

    pub(super) fn add_result(&mut self, id: Option<String>, tool: Option<String>, output: &Value) {
        let text = self.take_output(output);
        self.results.push(answer(id, tool, text));
    }

    /// As [`output_text`], and accounts for just what that keeps.
    pub(super) fn take_output(&mut self, output: &Value) -> String {
        let Some(mut parts) = output_parts(output) else {
            self.taken.all(output);
            return json::text(output).into_owned();
        };
        self.taken.append(&mut parts.taken);
        parts.text
    }

    /// Adds a call, unless the message has already listed it in another way.
    pub(super) fn add_call(&mut self, source: &Value) {
        self.taken.all(arguments(source));
        let call = call(source);
        // A message has few calls; the bound keeps one with very many from taking quadratic time.
        let mut recent = self.calls.iter_mut().rev().take(256);
        // A streamed block lists its call before it has the arguments.
        let is_bare = |call: &ToolCall| matches!(call.input.trim(), "" | "{}");
        let parsed = |call: &ToolCall| json::parse(call.input.as_bytes()).ok();
        let listed = recent.find(|known| {
            call.id.is_some()
                && (&known.id, &known.name) == (&call.id, &call.name)
                && (known.input == call.input
                    || is_bare(known)
                    || is_bare(&call)
                    || parsed(known).is_some_and(|known| Some(known) == parsed(&call)))
        });
        match listed {
            Some(known) if is_bare(known) && !is_bare(&call) => known.input = call.input,
            Some(_) => {}
            None => self.calls.push(call),
        }
    }
}

fn function(call: &Value) -> &Value {
    Some(call.any(&["function", "custom"])).filter(|inner| inner.is_object()).unwrap_or(call)
}

fn arguments(call: &Value) -> &Value {
    function(call).any(json::ARGUMENTS)
}

/// A tool call, under any API's names for its three parts.
pub(super) fn call(source: &Value) -> ToolCall {
    let name = function(source).id(&["name", "tool_name", "tool.name"]).unwrap_or_default();
    let id = source.id(&["call_id", "tool_call_id", "tool_use_id", "id"]);
    ToolCall { id, ..ToolCall::new(name, json::text(arguments(source))) }
}

pub(super) fn result(call_id: Option<String>, tool: Option<String>, output: &Value) -> Message {
    answer(call_id, tool, output_text(output))
}

fn answer(call_id: Option<String>, tool: Option<String>, text: String) -> Message {
    Message { answers: call_id, tool_name: tool, ..Message::new(Role::Tool, text) }
}

/// The words of a tool's output if it is made of parts, and otherwise its JSON.
pub(super) fn output_text(output: &Value) -> String {
    output_parts(output).map_or_else(|| json::text(output).into_owned(), |parts| parts.text)
}

fn output_parts(output: &Value) -> Option<Content> {
    const PARTS: &[&str] =
        &["text", "input_text", "output_text", "image", "image_url", "input_image", "document"];
    let is_part = |part: &Value| {
        let is_bare = part.as_object().is_some_and(|keys| keys.len() == 1);
        let kind = part.any(&["type", "block_type"]).as_str().unwrap_or_default();
        PARTS.contains(&kind) || is_bare && part.at("text").is_string()
    };
    output.as_array().filter(|parts| parts.iter().all(is_part))?;
    let mut content = Content::of(output);
    std::mem::take(&mut content.context).iter().for_each(|text| content.add_text(text));
    Some(content)
}

/// Takes each `<tag>…</tag>` out of `text`, and gives them back, tags included.
pub(super) fn take_tagged(text: &mut String, tag: &str) -> Vec<String> {
    let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
    let (mut kept, mut taken) = (String::new(), Vec::new());
    let mut rest = text.as_str();
    while let Some(start) = rest.find(&open)
        && let Some(length) = rest[start..].find(&close)
    {
        let end = start + length + close.len();
        kept.push_str(&rest[..start]);
        taken.push(rest[start..end].to_owned());
        rest = if kept.is_empty() || kept.ends_with('\n') {
            rest[end..].trim_start()
        } else {
            &rest[end..]
        };
    }
    if !taken.is_empty() {
        kept.push_str(rest);
        kept.truncate(kept.trim_end().len());
        *text = kept;
    }
    taken
}
