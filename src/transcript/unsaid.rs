//! Takes out of a reply what a person never saw: the reasoning that some models write before it,
//! and the markers that ChatGPT's page draws as names and links.

use serde_json::Value;

use super::json::{self, Lookup};

const REASONING_TAGS: &[&str] = &["think", "thinking", "thought", "reasoning"];

/// A marker is `START kind SEPARATOR argument … END`.
const START: char = '\u{e200}';
const END: char = '\u{e201}';
const SEPARATOR: char = '\u{e202}';
/// These stand alone, around a cited passage.
const BRACKETS: std::ops::RangeInclusive<char> = '\u{e203}'..='\u{e206}';

/// A quick test, which is never wrongly false.
pub(super) fn may_have(reply: &str) -> bool {
    // The first byte of every marker.
    reply.trim_start().starts_with('<') || memchr::memchr(0xee, reply.as_bytes()).is_some()
}

/// Whether there was reasoning.
pub(super) fn remove(reply: &mut String) -> bool {
    if !may_have(reply) {
        return false;
    }
    let said = std::iter::successors(after_reasoning(reply), |rest| after_reasoning(rest)).last();
    let had_reasoning = said.is_some();
    *reply = without_markers(said.unwrap_or(reply));
    had_reasoning
}

/// Only a whole block at the very start is reasoning. Elsewhere a tag may be the reply's subject,
/// and what is in doubt is judged.
fn after_reasoning(reply: &str) -> Option<&str> {
    let rest = reply.trim_start().strip_prefix('<')?;
    let close = REASONING_TAGS
        .iter()
        .find_map(|tag| rest.strip_prefix(tag)?.starts_with('>').then(|| format!("</{tag}>")))?;
    Some(rest.split_once(&close)?.1.trim_start())
}

fn without_markers(reply: &str) -> String {
    let mut pieces = reply.split(START);
    let mut shown = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((marker, after)) = piece.split_once(END) else {
            shown.push(START);
            shown.push_str(piece);
            continue;
        };
        let words = words_of(marker);
        if words.is_empty() && !after.starts_with(char::is_alphanumeric) {
            shown.truncate(shown.trim_end_matches(' ').len());
        }
        shown.push_str(&words);
        shown.push_str(after);
    }
    shown.retain(|c| !BRACKETS.contains(&c));
    shown
}

/// What the page shows in place of a marker. Of a kind that we don't know, it is all that may be
/// words, which is to say all but references such as `turn0search1`.
fn words_of(marker: &str) -> String {
    let mut arguments = marker.split(SEPARATOR);
    let kind = arguments.next().unwrap_or_default();
    if kind.ends_with("cite") || kind == "image_group" {
        return String::new();
    }
    let is_reference = |argument: &str| {
        argument.strip_prefix("turn").is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    let shown = |argument: &str| {
        let argument = Value::from(argument);
        let value = json::unquoted(&argument);
        let name = value.get(1).filter(|_| kind.ends_with("entity")).or(value.entry("name"));
        json::text(name.unwrap_or(&value)).into_owned()
    };
    Vec::from_iter(arguments.filter(|argument| !is_reference(argument)).map(shown)).join(" ")
}
