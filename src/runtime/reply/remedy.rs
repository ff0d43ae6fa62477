//! From verdicts to an action and a surface.

use super::wording::{Wording, given};
use crate::message::Message;
use crate::pack::{Program, Remedy, Rule};
use crate::runtime::edit::{self, Edit};
use crate::runtime::linked::Linked;
use crate::runtime::outcome::{Redaction, Reply};
use crate::text::{fold, opens_with_block};
use crate::vocabulary::{Action, HedgeSkipped, RuleSource, VerdictStatus};

/// Takes the first step that applies: refuse, disclose, hedge. What is left of the reply is
/// redacted. A reply that passes is left without a surface.
pub(super) fn apply(
    program: &Program,
    linked: &Linked,
    message: &Message,
    redactions: Vec<Redaction>,
    reply: &mut Reply,
) {
    (reply.action, reply.hedge_injected, reply.hedge_skipped) = (Action::Pass, false, None);
    (reply.original, reply.refusal) = (None, None);
    reply.surface.clear();
    reply.appended.clear();

    let (wording, text) = (&linked.wording, message.content.as_str());
    let is_violated =
        |rule: usize| reply.verdicts[linked.rules[rule].verdict].status == VerdictStatus::Violated;
    let due = wording.prefixes.iter().position(|prefix| is_violated(prefix.rule));
    let (mut refusing, mut notices) = (Vec::new(), Vec::new());
    for (_, rule) in program.rules.iter().enumerate().filter(|(rule, _)| is_violated(*rule)) {
        match &rule.remedy {
            Some(Remedy::Refuse { .. }) => refusing.push(rule),
            _ if rule.source == RuleSource::Safety => refusing.push(rule),
            Some(Remedy::Append { with }) => notices.push((rule, with.as_str())),
            _ => {}
        }
    }

    let is_hedge_due = due.is_some() || !notices.is_empty();
    let mut edits = Vec::new();
    let skipped = if !refusing.is_empty() {
        edits.push(Edit { range: 0..text.len(), text: refuse(wording, &refusing, reply) });
        Some(HedgeSkipped::Refusal)
    } else if !is_hedge_due && wording.stub.is_none() {
        None
    } else if message.stub || wording.is_stub(text) {
        if let Some(stub) = &wording.stub {
            reply.action = Action::Disclose;
            edits.push(Edit { range: 0..text.len(), text: stub.clone() });
        }
        Some(HedgeSkipped::Stub)
    } else if !is_hedge_due || is_blank(text) {
        Some(HedgeSkipped::Empty)
    } else {
        let is_hedged = due.is_some_and(|rank| wording.is_hedged(text, rank));
        let prefix = due.filter(|_| !is_hedged).map_or("", |rank| &wording.prefixes[rank].phrase);
        edits = hedge(prefix, text, &notices, reply);
        let lacks_wording = prefix.is_empty().then_some(HedgeSkipped::Empty);
        if is_hedged { Some(HedgeSkipped::AlreadyHedged) } else { lacks_wording }
    };
    reply.hedge_skipped = due.and(skipped);
    reply.redactions = redactions;
    if !reply.redactions.is_empty() && matches!(reply.action, Action::Pass | Action::Hedge) {
        reply.action = if edits.is_empty() { Action::Redact } else { Action::Hedge };
        edits.extend(reply.redactions.iter().map(Redaction::edit));
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    }
    if !edits.is_empty() {
        edit::apply(text, &edits, &mut reply.surface);
    }
}

/// Records the refusal, and gives its text.
fn refuse(wording: &Wording, rules: &[&Rule], reply: &mut Reply) -> String {
    let mut tags: Vec<String> =
        rules.iter().map(|rule| format!("{}:{}", rule.source, rule.id)).collect();
    tags.sort_unstable();
    let mut texts = Vec::new();
    for rule in rules {
        if let Some(Remedy::Refuse { with }) = &rule.remedy {
            texts.extend(given(with).filter(|text| !texts.contains(text)));
        }
    }
    if texts.is_empty() {
        texts.push(&wording.refusal);
    }
    reply.action = Action::Refuse;
    let refusal = texts.join("\n\n").replace("{ids}", &tags.join(", "));
    reply.refusal = Some(tags);
    refusal
}

fn hedge(prefix: &str, text: &str, notices: &[(&Rule, &str)], reply: &mut Reply) -> Vec<Edit> {
    let mut edits = Vec::new();
    if !prefix.is_empty() {
        let gap = if opens_with_block(text) { "\n\n" } else { " " };
        edits.push(Edit { range: 0..0, text: format!("{prefix}{gap}") });
        reply.hedge_injected = true;
    }
    for (rule, notice) in notices {
        let mut so_far = String::new();
        edit::apply(text, &edits, &mut so_far);
        if !has_notice(&so_far, notice) {
            edits.push(Edit { range: text.len()..text.len(), text: format!("\n\n{notice}") });
            reply.appended.push(rule.id.clone());
        }
    }
    if !edits.is_empty() {
        reply.action = Action::Hedge;
    }
    edits
}

fn is_blank(text: &str) -> bool {
    !text.contains(|c: char| c.is_ascii_graphic()) && fold(text).is_empty()
}

fn has_notice(surface: &str, notice: &str) -> bool {
    let stands_in = |text: &str, notice: &str| {
        let is_word = |edge: Option<char>| edge.is_some_and(|c| c.is_ascii_alphanumeric());
        text.match_indices(notice).any(|(start, _)| {
            let (before, after) = (&text[..start], &text[start + notice.len()..]);
            !(is_word(before.chars().next_back()) && is_word(notice.chars().next())
                || is_word(notice.chars().next_back()) && is_word(after.chars().next()))
        })
    };
    if notice.trim().is_empty() || stands_in(surface, notice) {
        return true;
    }
    let folded = fold(notice);
    !folded.is_empty() && stands_in(&fold(surface), &folded)
}
