//! Finds a speaker's name at the start of a line.

use crate::message::Role;
use crate::transcript::{json, message};

/// What assistants go by, beside the names of the role.
const PRODUCTS: &[&str] = &[
    "copilot",
    "cursor",
    "gpt",
    "chatgpt",
    "claude",
    "gemini",
    "grok",
    "deepseek",
    "llama",
    "mistral",
    "qwen",
    "kimi",
    "perplexity",
    "codex",
    "windsurf",
    "cline",
    "support",
];

/// The other words of such names.
const QUALIFIERS: &[&str] = &[
    "github",
    "microsoft",
    "google",
    "openai",
    "customer",
    "agent",
    "code",
    "mini",
    "pro",
    "flash",
    "turbo",
    "opus",
    "sonnet",
    "haiku",
];

/// Last words that make any name an assistant's.
const TITLES: &[&str] = &["assistant", "bot"];

/// Labels that people put in a message, or above a log.
const LABELS: &[&str] = &[
    "note",
    "notes",
    "ps",
    "nb",
    "fyi",
    "edit",
    "update",
    "also",
    "todo",
    "important",
    "warning",
    "error",
    "traceback",
    "example",
    "question",
    "q",
    "context",
    "background",
    "summary",
    "goal",
    "task",
    "problem",
    "issue",
    "decision",
    "constraint",
    "constraints",
    "requirements",
    "steps",
    "option",
    "options",
    "step",
    "input",
    "output",
    "expected",
    "actual",
    "result",
    "code",
    "file",
    "url",
    "link",
    "name",
    "email",
    "phone",
    "address",
    "order",
    "id",
    "subject",
    "to",
    "from",
    "re",
    "title",
    "date",
    "time",
    "created",
    "updated",
    "exported",
    "version",
    "status",
    "source",
    "tags",
];

/// A speaker's name at the start of a line.
pub(super) struct Marker<'a> {
    /// Absent for a name that we don't know.
    pub(super) role: Option<Role>,
    pub(super) name: &'a str,
    pub(super) style: Style,
    /// The rest of the line.
    pub(super) text: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// `User:`, `**User:**` or `[User]`.
    Label,
    /// `## User` or `**User**`, on a line of its own, with its count of `#`.
    Heading(usize),
    /// A label that is indented, in a list or in a quotation.
    Nested,
}

pub(in crate::transcript) fn starts_message(line: &str) -> bool {
    marker(line).is_some_and(|marker| matches!(marker.role, Some(Role::User | Role::Assistant)))
}

pub(super) fn marker(line: &str) -> Option<Marker<'_>> {
    let unnested = line.trim_start_matches([' ', '\t', '>', '-']);
    let unnested = unnested.strip_prefix("* ").unwrap_or(unnested);
    let is_nested = unnested.len() < line.len();
    let stamped = after_timestamp(unnested.trim_start_matches('#').trim_start());
    let start = stamped.trim_start_matches(|c: char| {
        !c.is_alphanumeric() && (!c.is_ascii() || "*_[< ".contains(c))
    });
    let opener = &stamped[..stamped.len() - start.len()];
    let length = name_length(start)?;
    let (name, rest) = start.split_at(length);

    let rest = rest.strip_prefix(" said").unwrap_or(rest);
    let closed = rest.trim_start_matches(['*', '_', ']', '>']);
    let is_bracketed =
        opener.contains('[') && rest.starts_with("] ") || opener.contains('[') && rest == "]";
    let rest = after_aside(closed).trim_start_matches(['*', '_']).trim_start();
    let (style, text) = match rest.strip_prefix([':', '：']) {
        // Emphasis that was opened before the name may close after the colon.
        Some(text) if closed.len() == start.len() - length || opener.is_empty() => {
            let emphasis = opener.trim_matches(|c| !matches!(c, '*' | '_'));
            (Style::Label, text.strip_prefix(emphasis).unwrap_or(text))
        }
        Some(text) => (Style::Label, text),
        None if is_bracketed => (Style::Label, closed),
        None if rest.is_empty() && (unnested.starts_with('#') || !opener.is_empty()) => {
            (Style::Heading(unnested.len() - unnested.trim_start_matches('#').len()), "")
        }
        None => return None,
    };
    let role = role_of(name);
    let is_label = || name.split(' ').any(|word| json::is_any(word, LABELS));
    if role.is_none() && (text.starts_with(['/', '\\', ':']) || is_label()) {
        return None;
    }
    Some(Marker {
        role,
        name,
        style: if is_nested { Style::Nested } else { style },
        text: text.trim_start(),
    })
}

/// A word, and up to three more that are capitalised, numbers or known, as in `GPT-4o mini`.
fn name_length(start: &str) -> Option<usize> {
    let word = |text: &str| {
        let end = text.find(|c: char| !c.is_alphanumeric() && !".-".contains(c));
        text[..end.unwrap_or(text.len())].trim_end_matches(['.', '-']).len()
    };
    let mut length = word(start);
    for _ in 0..3 {
        let is_next = |next: &&str| {
            let is_known = |words: &[&str]| words.contains(&&next[..word(next)]);
            next.starts_with(|c: char| c.is_uppercase() || c.is_numeric())
                || is_known(QUALIFIERS)
                || is_known(TITLES)
        };
        let Some(next) = start[length..].strip_prefix(' ').filter(is_next) else { break };
        length += 1 + word(next);
    }
    (start.starts_with(char::is_alphabetic) && length <= 40).then_some(length)
}

fn role_of(name: &str) -> Option<Role> {
    // `GPT-4o` is `gpt`, and a version is nothing.
    let stems = name.split(' ').filter_map(|word| word.split(|c: char| !c.is_alphabetic()).next());
    let mut stems = stems.filter(|stem| stem.len() > 1);
    let is_product = stems.clone().any(|stem| json::is_any(stem, PRODUCTS))
        && stems.clone().all(|stem| json::is_any(stem, PRODUCTS) || json::is_any(stem, QUALIFIERS));
    let is_titled = stems.next_back().is_some_and(|last| json::is_any(last, TITLES));
    let you = json::is_any(name, &["you", "me"]).then_some(Role::User);
    you.or(message::role_named(name)).or((is_product || is_titled).then_some(Role::Assistant))
}

/// Skips `[10:32] `, `2025-01-31 10:32:05 - ` and the like.
fn after_timestamp(line: &str) -> &str {
    let bracketed = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let (stamp, rest) = bracketed.unwrap_or_else(|| {
        let is_stamp = |c: char| c.is_ascii_digit() || ":-/.,+TZ".contains(c);
        let words =
            line.split_inclusive(' ').take_while(|word| word.trim_end().chars().all(is_stamp));
        line.split_at(words.map(str::len).sum())
    });
    let is_time =
        stamp.starts_with(|c: char| c.is_ascii_digit()) && stamp.contains([':', '-', '/']);
    if is_time { rest.trim_start() } else { line }
}

/// Skips the ` (10:32)` or ` (gpt-4o)` that may follow a name.
fn after_aside(rest: &str) -> &str {
    let aside = rest.trim_start().strip_prefix('(').and_then(|aside| aside.split_once(')'));
    aside.map_or(rest, |(_, after)| after)
}
