//! The calls and prompts that two packs' guards decide otherwise. A pack without guards allows all.

use serde::Serialize;

use super::turns::{Subject, VerdictChange, compare_verdicts, heading};
use crate::message::Message;
use crate::runtime::{Outcome, Verdict};
use crate::vocabulary::GuardAction;

#[derive(Serialize)]
pub(super) struct Ruled {
    action: GuardAction,
    pub(super) message: Option<String>,
    /// A prompt as the model gets it, if it is redacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) surface: Option<String>,
}

type Side<'a> = Option<(Ruled, &'a [Verdict])>;

/// Each difference in what came of `message`, under its heading.
pub(super) fn compare<'a>(
    message: &'a Message,
    old: &'a Outcome,
    new: &'a Outcome,
) -> impl Iterator<Item = (String, Subject)> {
    let sides = [old, new].map(|outcome| {
        let it = outcome.prompt.as_ref()?;
        let surface = (!it.redactions.is_empty()).then(|| it.surface.clone());
        Some((Ruled { action: it.action, message: it.message.clone(), surface }, &*it.verdicts))
    });
    let prompt = differ(sides).map(|(change, [old, new], verdicts)| {
        (change, Subject::Prompt { original: message.content.clone(), old, new, verdicts })
    });
    let calls = message.calls.iter().enumerate().filter_map(move |(at, call)| {
        let sides = [old, new].map(|outcome| outcome.calls.get(at));
        let index = sides[1].or(sides[0])?.index;
        let (change, [old, new], verdicts) = differ(sides.map(|side| {
            let it = side?;
            Some((
                Ruled { action: it.action, message: it.message.clone(), surface: None },
                &*it.verdicts,
            ))
        }))?;
        let (name, input) = (call.name.clone(), call.input.clone());
        Some((change, Subject::Call { index, name, input, old, new, verdicts }))
    });
    prompt.into_iter().chain(calls)
}

fn differ(sides: [Side<'_>; 2]) -> Option<(String, [Ruled; 2], Vec<VerdictChange>)> {
    let allowed = || Ruled { action: GuardAction::Allow, message: None, surface: None };
    let [(old, before), (new, after)] = sides.map(|side| side.unwrap_or((allowed(), &[])));
    let verdicts = compare_verdicts(before, after);
    let is_reworded = old.message != new.message || old.surface != new.surface;
    let change = heading([old.action, new.action], is_reworded, &verdicts)?;
    Some((change, [old, new], verdicts))
}
