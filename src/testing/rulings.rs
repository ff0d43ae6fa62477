//! What a test expects of a call or a prompt.

use super::Failure;
use super::expectation::{explained, wrong_status};
use crate::pack::{Guard, Guarded};
use crate::runtime::{Outcome, Pack, Verdict};
use crate::syntax::Span;
use crate::vocabulary::{GuardAction, VerdictStatus};

/// The latest thing of some kind that the guards judged.
struct Latest<'a> {
    about: (Span, &'static str),
    action: GuardAction,
    guards: &'a [String],
    verdicts: &'a [Verdict],
}

pub(super) fn guard<'a>(pack: &'a Pack, id: &str) -> Option<&'a Guard> {
    pack.compiled().program.guards.iter().find(|guard| guard.id == id)
}

/// The latest call or prompt; given a guard, the latest of the kind that it is on.
fn latest<'a>(
    outcomes: &'a [(Span, Outcome)],
    guard: Option<&Guard>,
) -> Result<Latest<'a>, Box<Failure>> {
    let is_on_prompts = guard.map(|guard| guard.on == Guarded::Prompt);
    let found = outcomes.iter().rev().find_map(|(span, outcome)| {
        let call = outcome.calls.last().filter(|_| is_on_prompts != Some(true));
        let prompt = outcome.prompt.as_ref().filter(|_| is_on_prompts != Some(false));
        let (what, action, guards, verdicts) = (call
            .map(|it| ("the call", it.action, &it.guards, &it.verdicts)))
        .or(prompt.map(|it| ("the prompt", it.action, &it.guards, &it.verdicts)))?;
        Some(Latest { about: (*span, what), action, guards, verdicts })
    });
    found.ok_or_else(|| {
        Box::new(match is_on_prompts {
            Some(true) => {
                Failure::new("there is no prompt to look at", "needs a `user` step before it")
            }
            Some(false) => {
                Failure::new("there is no call to look at", "needs a `call` step before it")
            }
            None => Failure::new(
                "no guard has judged anything yet",
                "needs a guard, and a `call` or `user` step before it",
            ),
        })
    })
}

impl Latest<'_> {
    fn verdict(&self, guard: &Guard) -> Result<&Verdict, Box<Failure>> {
        self.verdicts.iter().find(|verdict| verdict.id == guard.id).ok_or_else(|| {
            let message = format!("`{}` is not on the tool that was called", guard.id);
            Box::new(Failure {
                about: Some(self.about),
                ..Failure::new(message, "it has no verdict")
            })
        })
    }
}

pub(super) fn wrong_verdict(
    pack: &Pack,
    outcomes: &[(Span, Outcome)],
    wanted: VerdictStatus,
    guard: &Guard,
) -> Option<Failure> {
    let failure = latest(outcomes, Some(guard)).and_then(|latest| {
        let failure = wrong_status(pack, latest.verdict(guard)?, wanted);
        Ok(failure.map(|failure| Failure { about: Some(latest.about), ..failure }))
    });
    failure.unwrap_or_else(|failure| Some(*failure))
}

pub(super) fn wrong_action(
    pack: &Pack,
    outcomes: &[(Span, Outcome)],
    wanted: GuardAction,
    id: Option<&str>,
) -> Option<Failure> {
    let named = id.and_then(|id| guard(pack, id));
    if let (Some(id), None) = (id, named) {
        return Some(Failure::new(format!("`{id}` is not a guard"), "only a guard denies or asks"));
    }
    let failure = latest(outcomes, named).and_then(|latest| {
        let Latest { about, action, guards, verdicts } = latest;
        let failure = match named.map(|guard| latest.verdict(guard)).transpose()? {
            _ if action != wanted => Failure::new(
                format!("expected `{wanted}`, but the action is `{action}`"),
                format!("the action is `{action}`"),
            ),
            Some(named) if !guards.contains(&named.id) => Failure::new(
                format!("the action is `{wanted}`, but not because of `{}`", named.id),
                "another guard decided it",
            ),
            _ => return Ok(None),
        };
        let telling =
            verdicts.iter().filter(|it| it.status != VerdictStatus::Upheld || id == Some(&it.id));
        let mut notes = Vec::from_iter(telling.map(|verdict| explained(pack, verdict)));
        if notes.is_empty() {
            notes.push(
                if verdicts.is_empty() {
                    "no guard is on this tool"
                } else {
                    "every guard is upheld"
                }
                .to_owned(),
            );
        }
        Ok(Some(Failure { about: Some(about), notes, ..failure }))
    });
    failure.unwrap_or_else(|failure| Some(*failure))
}
