//! What is still to be shown of a reply whose start has been.

use crate::pack::{Program, Remedy};
use crate::runtime::linked::Linked;
use crate::runtime::outcome::Reply;
use crate::text::opens_with_block;
use crate::vocabulary::{Action, VerdictStatus};

/// The surface of `reply`, for a reader who has had the first `left` bytes of its `text`.
pub(in crate::runtime) fn rest(
    program: &Program,
    linked: &Linked,
    text: &str,
    left: usize,
    reply: &Reply,
) -> String {
    if reply.action == Action::Refuse || left == 0 && reply.action != Action::Pass {
        return reply.surface.clone();
    }
    let mut rest = String::new();
    let is_violated =
        |rule: usize| reply.verdicts[linked.rules[rule].verdict].status == VerdictStatus::Violated;
    let due = linked.wording.prefixes.iter().find(|prefix| is_violated(prefix.rule));
    if let Some(prefix) = due.filter(|_| reply.hedge_injected) {
        rest.extend([&*prefix.phrase, if opens_with_block(&text[left..]) { "\n\n" } else { " " }]);
    }
    rest.push_str(&text[left..]);
    for rule in program.rules.iter().filter(|rule| reply.appended.contains(&rule.id)) {
        if let Some(Remedy::Append { with }) = &rule.remedy {
            rest.extend(["\n\n", with]);
        }
    }
    rest
}
