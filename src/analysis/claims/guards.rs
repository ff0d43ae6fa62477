//! `never-violated` and `always-violated`, for guards.

use super::{Analysis, related};
use crate::analysis::{Code, Finding, Kind, Subject};
use crate::pack::{Expr, Guard, Guarded};

pub(super) fn check(analysis: &mut Analysis<'_>) {
    for guard in analysis.pack.program.guards.iter().filter(|guard| guard.require.is_some()) {
        check_guard(analysis, guard);
    }
}

fn check_guard<'a>(analysis: &mut Analysis<'a>, guard: &'a Guard) {
    let clauses = [&guard.needs, &guard.when, &guard.require];
    let [needs, when, require] = clauses.map(|it| analysis.encoder.clause(it.as_ref()));
    let covered = match &guard.on {
        Guarded::Tools(names) if !names.iter().any(|name| name.ends_with('*')) => {
            analysis.encoder.circuit.is_call_of(names)
        }
        _ => analysis.encoder.clause(None).yes,
    };
    let id = &guard.id;
    let (code, message, label, help) = if analysis
        .is_impossible([covered, needs.yes, when.yes, require.no])
    {
        let causes = [
            (needs.yes, "its `needs` is never true"),
            (when.yes, "its `when` is never true of what it is on"),
            (require.no, "its `require` is never false"),
        ];
        let cause = causes.into_iter().find(|(bit, _)| analysis.is_impossible([covered, *bit]));
        // One that can be unchecked still stops whatever it can't read, which may be its purpose.
        let is_idle = analysis.is_impossible([covered, needs.yes, !when.no, !require.yes]);
        let consequence = match guard.remedy {
            Some(_) if is_idle => ", so it stops nothing",
            Some(_) => ", so it stops only what it cannot check",
            None => "",
        };
        (
            Code::NeverViolated,
            format!("`{id}` can never be violated{consequence}"),
            cause.map_or("its `require` is never false where the guard applies", |it| it.1),
            "look for a reversed comparison, a missing `not`, or an `or` that should be an `and`",
        )
    } else {
        let holds = analysis.encoder.circuit.or([when.no, require.yes, !needs.yes]);
        // `require false` is how to say that a tool is never to be called, or always asked about.
        if guard.require == Some(Expr::Bool(false)) || !analysis.is_impossible([covered, holds]) {
            return;
        }
        (
            Code::AlwaysViolated,
            format!("`{id}` can never be upheld"),
            "it always applies, and its `require` is then never true",
            "look for a reversed comparison or an `and` that should be an `or`; to stop every call of a tool, write `require false`",
        )
    };
    let finding = Finding {
        code,
        message,
        subject: Subject::new(Kind::Rule, id),
        label: label.to_owned(),
        related: guard
            .remedy
            .iter()
            .map(|_| related(Kind::Remedy, id, "its remediation"))
            .collect(),
        help: help.to_owned(),
        witness: None,
    };
    analysis.report(finding, clauses.into_iter().flatten());
}
