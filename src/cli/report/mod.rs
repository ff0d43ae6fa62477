//! What the reports of `run`, `eval` and `diff` are written with.
//!
//! Text from a transcript or a pack reaches a terminal only through [`Page`], which keeps it inert.

mod excerpt;
mod output;
mod page;

pub(super) use excerpt::{Excerpt, Turns, clip, marks_in, word_end, word_start};
pub(super) use output::Output;
pub(super) use page::{Page, Span, plain};

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};

use crate::runtime::{Evidence, Reply};
use crate::transcript::Transcript;
use crate::vocabulary::{Action, GuardAction};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(super) const NOTED: Style = AnsiColor::Cyan.on_default().bold();

/// How a report names and colours an action.
pub(super) fn action_label(action: Action) -> Span<'static> {
    match action {
        Action::Pass => (GOOD, "passed"),
        Action::Hedge => (DOUBTFUL, "hedged"),
        Action::Refuse => (BAD, "refused"),
        Action::Disclose => (NOTED, "disclosed"),
        Action::Redact => (DOUBTFUL, "redacted"),
    }
}

/// How a report names and colours what the guards decided.
pub(super) fn ruling_label(action: GuardAction) -> Span<'static> {
    match action {
        GuardAction::Allow => (GOOD, "allowed"),
        GuardAction::Ask => (DOUBTFUL, "asked"),
        GuardAction::Deny => (BAD, "denied"),
    }
}

/// A hedged reply's surface in three: the prefix, the untouched reply, and the notices.
pub(super) fn hedged_parts(reply: &Reply) -> Option<[&str; 3]> {
    let kept = reply.original.as_deref().filter(|_| reply.action == Action::Hedge)?.trim();
    if reply.appended.is_empty() {
        return Some([reply.surface.trim_end().strip_suffix(kept)?, kept, ""]);
    }
    // A short reply's words may be in the prefix too; the reply is what a new paragraph follows.
    reply.surface.match_indices(kept).find_map(|(at, _)| {
        let notices = &reply.surface[at + kept.len()..];
        let gap = &notices[..notices.len() - notices.trim_start().len()];
        gap.contains('\n').then_some([&reply.surface[..at], kept, notices])
    })
}

/// A surface, with what the policy added in full and the untouched reply cut short.
pub(super) fn brief_surface(reply: &Reply) -> Cow<'_, str> {
    match hedged_parts(reply) {
        Some([prefix, kept, notices]) => format!("{prefix}{}{notices}", clip(kept, 70)).into(),
        None if reply.action == Action::Pass => clip(&reply.surface, 140),
        None => Cow::Borrowed(&reply.surface),
    }
}

/// Where a conversation starts, without repeating a file that its id names.
pub(super) fn place(transcript: &Transcript) -> String {
    match transcript.id.strip_prefix(&*transcript.file) {
        Some(rest) if rest.starts_with('#') => format!("line {}", transcript.line),
        _ => format!("{}:{}", transcript.file, transcript.line),
    }
}

/// `12,345`.
pub(super) fn grouped(count: u64) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 reply`, `2 replies`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{} {stem}ies", grouped(count)),
        None => format!("{} {noun}s", grouped(count)),
    }
}

/// The first paragraph of a declaration's description.
pub(super) fn gist(description: &str) -> &str {
    description.split("\n\n").next().unwrap_or_default()
}

/// The first few distinct pieces of evidence, as `«maybe», grounding = 0.3`.
pub(super) fn cite<'a>(evidence: impl IntoIterator<Item = &'a Evidence>) -> String {
    const MOST: usize = 4;
    let mut cited = Vec::new();
    for piece in evidence {
        let piece = match piece {
            Evidence::Text { text, .. } => format!("«{}»", clip(text, 60)),
            Evidence::Concept { concept, score, text, .. } => {
                format!("«{}» ({concept} {score:.2})", clip(text, 60))
            }
            Evidence::Signal { signal, value } => {
                format!("{signal} = {}", clip(&value.to_string(), 60))
            }
        };
        if cited.len() < MOST && !cited.contains(&piece) {
            cited.push(piece);
        }
    }
    cited.join(", ")
}

#[cfg(test)]
mod tests {
    use super::counted;

    #[test]
    fn counts_read_as_english() {
        let shown = [0, 1, 999, 1_000, 123_456, 1_234_567].map(|count| counted(count, "reply"));
        assert_eq!(
            shown.join("; "),
            "0 replies; 1 reply; 999 replies; 1,000 replies; 123,456 replies; 1,234,567 replies"
        );
    }
}
