//! The edits that are still to be made to a reply whose start has been shown.

use crate::pack::{Program, Remedy};
use crate::runtime::edit::Edit;
use crate::runtime::linked::Linked;
use crate::runtime::outcome::Reply;
use crate::text::opens_with_block;
use crate::vocabulary::{Action, VerdictStatus};

/// What `reply` makes of its `text`, for a reader who has had the first `left` bytes.
pub(in crate::runtime) fn rest(
    (program, linked): (&Program, &Linked),
    text: &str,
    left: usize,
    reply: &Reply,
) -> Vec<Edit> {
    if reply.action == Action::Refuse || reply.action == Action::Disclose && left == 0 {
        return vec![Edit { range: left..text.len(), text: reply.surface.clone() }];
    }
    let mut edits = Vec::new();
    let is_violated =
        |rule: usize| reply.verdicts[linked.rules[rule].verdict].status == VerdictStatus::Violated;
    let due = linked.wording.prefixes.iter().find(|prefix| is_violated(prefix.rule));
    if let Some(prefix) = due.filter(|_| reply.hedge_injected) {
        let gap = if opens_with_block(&text[left..]) { "\n\n" } else { " " };
        edits.push(Edit { range: left..left, text: format!("{}{gap}", prefix.phrase) });
    }
    edits.extend(redactions(left, reply));
    for rule in program.rules.iter().filter(|rule| reply.appended.contains(&rule.id)) {
        if let Some(Remedy::Append { with }) = &rule.remedy {
            edits.push(Edit { range: text.len()..text.len(), text: format!("\n\n{with}") });
        }
    }
    edits
}

/// The redactions of `reply` that end after its first `left` bytes.
pub(in crate::runtime) fn redactions(left: usize, reply: &Reply) -> impl Iterator<Item = Edit> {
    let later = reply.redactions.iter().filter(move |found| found.end > left);
    later.map(move |found| Edit { range: found.start.max(left)..found.end, ..found.edit() })
}
