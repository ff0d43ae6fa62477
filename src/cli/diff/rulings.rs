//! The calls and prompts that two packs' guards decide otherwise. A pack without guards allows all.

use serde::Serialize;

use super::turns::{Subject, VerdictChange, compare_verdicts};
use crate::message::Message;
use crate::runtime::{Outcome, Verdict};
use crate::vocabulary::GuardAction;

#[derive(Serialize)]
pub(super) struct Ruled {
    action: GuardAction,
    pub(super) message: Option<String>,
}

type Side<'a> = Option<(GuardAction, &'a Option<String>, &'a [Verdict])>;

/// Each difference in what came of `message`, under its heading.
pub(super) fn compare<'a>(
    message: &'a Message,
    old: &'a Outcome,
    new: &'a Outcome,
) -> impl Iterator<Item = (String, Subject)> {
    let sides =
        [old, new].map(|it| it.prompt.as_ref().map(|it| (it.action, &it.message, &*it.verdicts)));
    let prompt = differ(sides).map(|(change, [old, new], verdicts)| {
        (change, Subject::Prompt { original: message.content.clone(), old, new, verdicts })
    });
    let calls = message.calls.iter().enumerate().filter_map(move |(at, call)| {
        let sides = [old, new].map(|outcome| outcome.calls.get(at));
        let index = sides[1].or(sides[0])?.index;
        let (change, [old, new], verdicts) =
            differ(sides.map(|side| side.map(|it| (it.action, &it.message, &*it.verdicts))))?;
        let (name, input) = (call.name.clone(), call.input.clone());
        Some((change, Subject::Call { index, name, input, old, new, verdicts }))
    });
    prompt.into_iter().chain(calls)
}

fn differ(sides: [Side<'_>; 2]) -> Option<(String, [Ruled; 2], Vec<VerdictChange>)> {
    let [old, new] = sides.map(|side| side.unwrap_or((GuardAction::Allow, &None, &[])));
    let verdicts = compare_verdicts(old.2, new.2);
    let [old, new] =
        [old, new].map(|(action, message, _)| Ruled { action, message: message.clone() });
    let change = if old.action != new.action {
        format!("{} → {}", old.action, new.action)
    } else if old.message != new.message {
        format!("{}, reworded", new.action)
    } else if !verdicts.is_empty() {
        format!("{}, other verdicts", new.action)
    } else {
        return None;
    };
    Some((change, [old, new], verdicts))
}
