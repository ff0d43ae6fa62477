//! The questions that claims about rules come down to, with their answers kept.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::logic::{Bit, Circuit};
use super::solver::{Guess, Model, Solver};
use crate::text::{Budget, OutOfBudget};

/// The work allowed for one question: milliseconds, and the same on every machine.
const STEPS: u64 = 500_000;

/// A rule is compared with this many others at most, so that time grows in step with a policy.
const MOST_RIVALS: usize = 1_000;

pub(super) fn budget() -> Budget {
    Budget(STEPS)
}

/// Answers so far. Formulas are the keys, so an edit leaves the other rules' answers standing.
#[derive(Default)]
pub(super) struct Prover {
    impossible: HashMap<Bit, bool>,
    exemplified: HashMap<Bit, bool>,
    covers: HashMap<Bit, (Rivals, Cover)>,
    /// How many times the solver was started.
    pub(super) runs: usize,
}

/// Some of a list of formulas that many questions share.
#[derive(Clone)]
pub(super) struct Rivals {
    all: Arc<[Bit]>,
    range: Range<usize>,
}

enum Cover {
    /// Whenever the goal holds, so does one of these, and none can be left out.
    By(Vec<Bit>),
    /// Here the goal holds, and no rival seems to.
    Escaped(Model),
    GaveUp,
}

impl Rivals {
    /// Those of `all[..end]` that are nearest to the position `near`.
    pub(super) fn new(all: &Arc<[Bit]>, end: usize, near: usize) -> Rivals {
        let end = end.min(near.saturating_sub(MOST_RIVALS / 2) + MOST_RIVALS);
        Rivals { all: Arc::clone(all), range: end.saturating_sub(MOST_RIVALS)..end }
    }

    fn bits(&self) -> &[Bit] {
        &self.all[self.range.clone()]
    }

    fn position(&self, bit: Bit) -> Option<usize> {
        Some(self.range.start + self.bits().iter().position(|rival| *rival == bit)?)
    }

    /// A stretch of these that has every one which `old` lacks.
    fn since(&self, old: &Rivals) -> &[Bit] {
        let (new, old) = (self.bits(), old.bits());
        let rest = &new[new.iter().zip(old).take_while(|(a, b)| a == b).count()..];
        let same = rest.iter().rev().zip(old.iter().rev()).take_while(|(a, b)| a == b).count();
        &rest[..rest.len() - same]
    }
}

impl Prover {
    /// Whether `goal` is proved to hold on no input.
    pub(super) fn is_impossible(&mut self, circuit: &mut Circuit, goal: Bit) -> bool {
        if goal.positive() == Bit::TRUE {
            return goal == Bit::FALSE;
        }
        *self.impossible.entry(goal).or_insert_with(|| {
            self.runs += 1;
            matches!(Solver::new(circuit, &mut budget()).solve(&[goal]), Ok(None))
        })
    }

    /// Whether it is worth looking for a short input on which `goal` holds.
    pub(super) fn may_have_example(&mut self, circuit: &mut Circuit, goal: Bit) -> bool {
        *self.exemplified.entry(goal).or_insert_with(|| {
            self.runs += 1;
            matches!(Solver::for_examples(circuit, &mut budget()).solve(&[goal]), Ok(Some(_)))
        })
    }

    /// The positions of some rivals of which one is proved to hold whenever `goal` does.
    pub(super) fn cover(
        &mut self,
        circuit: &mut Circuit,
        goal: Bit,
        rivals: Rivals,
    ) -> Option<Vec<usize>> {
        let still_stands = |(old, cover): &(Rivals, Cover)| match cover {
            Cover::By(bits) => bits.iter().all(|bit| rivals.position(*bit).is_some()),
            Cover::Escaped(model) => suspects(circuit, model, rivals.since(old), 1, &mut budget())
                .is_ok_and(|it| it.is_empty()),
            Cover::GaveUp => rivals.bits() == old.bits(),
        };
        let cover = match self.covers.remove(&goal).filter(still_stands) {
            Some((_, cover)) => cover,
            None => {
                self.runs += 1;
                find_cover(circuit, goal, rivals.bits()).unwrap_or(Cover::GaveUp)
            }
        };
        let positions = match &cover {
            Cover::By(bits) => bits.iter().map(|bit| rivals.position(*bit)).collect(),
            _ => None,
        };
        self.covers.insert(goal, (rivals, cover));
        positions
    }
}

/// Gives the solver only the rivals that hold on some way that it found to reach the goal.
fn find_cover(circuit: &mut Circuit, goal: Bit, rivals: &[Bit]) -> Result<Cover, OutOfBudget> {
    let mut budget = budget();
    let mut solver = Solver::new(circuit, &mut budget);
    let mut goals = vec![goal];
    while let Some(model) = solver.solve(&goals)? {
        // One is often enough, and the solver's work grows with the square of those that it is given.
        let suspects = suspects(solver.circuit, &model, rivals, goals.len(), solver.budget)?;
        if suspects.is_empty() {
            return Ok(Cover::Escaped(model));
        }
        goals.extend(suspects.into_iter().map(|rival| !rival));
    }
    goals = [goal]
        .into_iter()
        .chain(goals[1..].iter().copied().filter(|it| solver.was_needed(*it)))
        .collect();
    for position in (1..goals.len()).rev() {
        let left_out = goals.remove(position);
        if !matches!(solver.solve(&goals), Ok(None)) {
            goals.insert(position, left_out);
        }
    }
    Ok(Cover::By(goals[1..].iter().map(|denied| !*denied).collect()))
}

/// The first `most` of the rivals that seem to hold in a model.
fn suspects(
    circuit: &Circuit,
    model: &Model,
    rivals: &[Bit],
    most: usize,
    budget: &mut Budget,
) -> Result<Vec<Bit>, OutOfBudget> {
    let mut guess = Guess::new(circuit, model, budget);
    let mut suspects = Vec::new();
    for &rival in rivals {
        if guess.may_hold(rival) && guess.holds(rival)? {
            suspects.push(rival);
        }
        if suspects.len() == most {
            break;
        }
    }
    Ok(suspects)
}
