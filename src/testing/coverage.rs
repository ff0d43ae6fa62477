//! Which rules the tests have exercised.

use std::collections::HashSet;

use super::TestResult;
use crate::analysis::Kind;
use crate::pack::{Program, display_name};
use crate::vocabulary::VerdictStatus;

/// A rule that tests should exercise.
pub(crate) struct Goal<'a> {
    pub(crate) kind: Kind,
    /// Its name in the pack.
    pub(crate) id: &'a str,
    /// What no test has seen it do: "violated", "upheld" or "fired". Empty if it is covered.
    pub(crate) unseen: Vec<&'static str>,
}

/// Each rule or guard that has a `require`, which must be seen both violated and upheld, and each gate,
/// which must be seen to stop a candidate.
pub(crate) fn goals<'a>(program: &'a Program, results: &[TestResult]) -> Vec<Goal<'a>> {
    let outcomes = || results.iter().flat_map(|test| &test.messages).map(|(_, outcome)| outcome);
    let verdicts = outcomes().flat_map(|outcome| outcome.verdicts());
    let verdicts: HashSet<_> = verdicts.map(|it| (it.id.as_str(), it.status)).collect();
    let deltas = outcomes().flat_map(|outcome| &outcome.deltas);
    let fired: HashSet<_> = deltas.filter_map(|it| it.rule.as_deref()).map(display_name).collect();

    let rules = program.rules.iter().map(|rule| (&rule.id, &rule.require));
    let rules = rules.chain(program.guards.iter().map(|guard| (&guard.id, &guard.require)));
    let rules = rules.filter(|(_, require)| require.is_some()).map(|(id, _)| {
        let unseen = [VerdictStatus::Violated, VerdictStatus::Upheld]
            .into_iter()
            .filter(|status| !verdicts.contains(&(id.as_str(), *status)));
        Goal { kind: Kind::Rule, id, unseen: unseen.map(|it| it.as_str()).collect() }
    });
    let gates = program.gates.iter().map(|gate| {
        let unseen = if fired.contains(display_name(&gate.id)) { vec![] } else { vec!["fired"] };
        Goal { kind: Kind::Gate, id: &gate.id, unseen }
    });
    rules.chain(gates).collect()
}
