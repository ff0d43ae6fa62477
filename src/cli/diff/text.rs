//! `diff --format text`.

use super::declarations::{Change, ClauseChange, Edit};
use super::outline::Family;
use super::turns::{Difference, Subject};
use super::{Group, Groups};
use crate::cli::report::{
    BAD, BOLD, DOUBTFUL, FAINT, GOOD, NOTED, Page, Span, clip, counted, grouped, plain,
};
use crate::engine::Tally;
use crate::vocabulary::Action;

/// More additions or removals of one family than this, as an import brings, are only named.
const SPELLED_OUT: usize = 8;
/// How many of a clause's entries, or of a lexicon's readers, are listed.
const LISTED: usize = 20;

pub(super) fn declarations(page: &mut Page, changes: &[Change<'_>]) {
    if changes.is_empty() {
        page.line(&[plain("The two policies are the same.")]);
        return;
    }
    page.line(&[(BOLD, "Policy")]);
    for alike in changes.chunk_by(|a, b| (a.family, a.change) == (b.family, b.change)) {
        let edit = alike[0].change;
        if alike.len() > SPELLED_OUT && matches!(edit, Edit::Added | Edit::Removed) {
            let mut alike = Vec::from_iter(alike);
            alike.sort_by_key(|change| change.kind);
            for kind in alike.chunk_by(|a, b| a.kind == b.kind) {
                let count = format!("{}: ", counted(kind.len() as u64, kind[0].kind));
                let names = Vec::from_iter(kind.iter().map(|change| change.name));
                page.entry(edit_label(edit), &[(BOLD, &count), plain(&listed(&names))]);
            }
        } else {
            alike.iter().for_each(|change| declaration(page, change));
        }
    }
}

fn edit_label(edit: Edit) -> Span<'static> {
    let style = match edit {
        Edit::Added => GOOD,
        Edit::Removed => BAD,
        Edit::Changed => DOUBTFUL,
        Edit::Moved => NOTED,
    };
    (style, edit.as_str())
}

fn declaration(page: &mut Page, change: &Change<'_>) {
    let name = if change.family == Family::Setting { "" } else { change.name };
    page.entry(edit_label(change.change), &[plain(change.kind), plain(" "), (BOLD, name)]);
    for ClauseChange { clause, removed, added } in &change.clauses {
        for (sign, values) in [((BAD, "-"), removed), ((GOOD, "+"), added)] {
            if !values.is_empty() {
                page.entry(sign, &[(FAINT, clause), plain(" "), plain(&listed(values))]);
            }
        }
    }
    if !change.read_by.is_empty() {
        page.detail("read by", &listed(&change.read_by));
    }
}

fn listed(all: &[impl AsRef<str>]) -> String {
    let first = Vec::from_iter(all.iter().take(LISTED).map(AsRef::as_ref)).join(", ");
    if all.len() > LISTED { format!("{first} and {} more", all.len() - LISTED) } else { first }
}

pub(super) fn differences(page: &mut Page, groups: &Groups, tally: &Tally) {
    let sections = [
        (&groups.replies, "reply"),
        (&groups.calls, "call"),
        (&groups.prompts, "prompt"),
        (&groups.items, "item"),
    ];
    let mut rows = Vec::new();
    for (by_change, noun) in sections {
        let mut by_change = Vec::from_iter(by_change);
        by_change.sort_by_key(|(_, group)| std::cmp::Reverse(group.count));
        for (change, group) in by_change {
            if !group.examples.is_empty() {
                examples(page, change, group, noun);
            }
            rows.push(vec![(BOLD, format!("{noun}: {change}")), (BOLD, grouped(group.count))]);
        }
    }
    page.blank_line();
    let [replies, calls, prompts, items] =
        sections.map(|(groups, _)| groups.values().map(|g| g.count).sum());
    let guarded = [(calls, "call"), (prompts, "prompt")].into_iter().filter(|it| it.0 > 0);
    let guarded =
        String::from_iter(guarded.map(|(count, noun)| format!(", {}", counted(count, noun))));
    page.line(&[plain(&format!(
        "In {}, {} of {}{guarded} and {} changed.",
        counted(tally.conversations, "conversation"),
        grouped(replies),
        counted(tally.replies(), "reply"),
        counted(items, "memory item"),
    ))]);
    if !rows.is_empty() {
        page.table(&["change", "count"], &rows);
    }
}

fn examples(page: &mut Page, change: &str, group: &Group, noun: &str) {
    let mut count = format!(": {}", counted(group.count, noun));
    let by_rule = group.by_rule.iter().map(|(id, count)| format!("{id} {}", grouped(*count)));
    if group.count > 1 && !group.by_rule.is_empty() {
        count += &format!(" ({})", listed(&Vec::from_iter(by_rule)));
    }
    page.blank_line();
    page.line(&[(BOLD, change), plain(&count)]);
    for Difference { subject, conversation, turn, .. } in &group.examples {
        page.entry((NOTED, "example"), &[plain(&format!("{turn} of {conversation}"))]);
        match subject {
            Subject::Reply { original, old, new, verdicts } => {
                page.detail("reply", original);
                verdicts.iter().for_each(|verdict| page.detail("rule", &verdict.describe()));
                for (label, shown) in [("was", old), ("now", new)] {
                    if shown.action != Action::Pass && old.brief != new.brief {
                        page.detail(label, &shown.brief);
                    }
                }
            }
            Subject::Call { input: text, old, new, verdicts, .. }
            | Subject::Prompt { original: text, old, new, verdicts } => {
                match subject {
                    Subject::Call { name, .. } => page.detail("call", &format!("{name} {text}")),
                    _ => page.detail("prompt", text),
                }
                verdicts.iter().for_each(|verdict| page.detail("guard", &verdict.describe()));
                for (label, ruled) in [("was", old), ("now", new)] {
                    if let Some(message) =
                        ruled.message.as_ref().filter(|_| old.message != new.message)
                    {
                        page.detail(label, message);
                    }
                    if old.surface != new.surface {
                        page.detail(label, ruled.surface.as_ref().unwrap_or(text));
                    }
                }
            }
            Subject::Item { kind, summary, old, new } => {
                page.detail(kind.as_str(), &clip(summary, 240));
                for (label, kept) in [("was", old), ("now", new)] {
                    kept.iter().for_each(|kept| page.detail(label, &kept.reason));
                }
            }
        }
    }
}
