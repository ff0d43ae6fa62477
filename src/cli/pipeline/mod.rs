//! Reads, judges and renders transcripts on every core, for `run`, `eval` and `diff`.
//!
//! - Parts reach the sink in input order, and what is in them depends on the input alone, so the
//!   output is the same for any `--jobs`.
//! - Only a few batches per worker are held at once, however long the input.
//! - With one job, and for standard input, there are no threads: each batch is answered before the
//!   next is read.

pub(super) mod input;
mod ordered;
mod progress;
mod setups;
mod warnings;

use std::collections::{HashMap, HashSet};
use std::io;

pub(super) use input::{Input, InputArgs};
pub(super) use setups::{set_signals, setups};

use super::report::Output;
use super::terminal::one_line;
use super::{Status, Stop, terminal};
use crate::engine::{Fault, Judge, Setup, Tally};
use crate::transcript::{Batch, ReadError, Transcript, Warnings};
use progress::Progress;
use warnings::Teller;

/// How many faults [`Totals`] keeps for a report to list.
const FAULTS_KEPT: usize = 100;

/// What a command makes of each conversation, given one judge for each of `PACKS` packs.
pub(super) trait Job<const PACKS: usize = 1>: Sync {
    /// What one batch of conversations comes to.
    type Part: Default + Send;

    /// Whether the job answers each piece of a live conversation as it comes. Otherwise it is
    /// given whole conversations.
    const PIECEMEAL: bool = false;

    fn render(&self, judges: &mut [Judge; PACKS], transcript: Transcript, part: &mut Self::Part);

    /// Takes the place of what could not be read. The pipeline reports it on standard error.
    fn render_unread(&self, _fault: &Fault, _part: &mut Self::Part) {}
}

/// What a whole run came to.
pub(super) struct Totals<const PACKS: usize = 1> {
    pub(super) tallies: [Tally; PACKS],
    /// How many things could not be read or judged.
    pub(super) errors: u64,
    /// The first of those.
    pub(super) faults: Vec<Fault>,
    /// How many things the readers did not understand.
    pub(super) warnings: u64,
    /// Whether those fail the run.
    strict: bool,
}

impl<const PACKS: usize> Totals<PACKS> {
    pub(super) fn status(&self) -> Status {
        let fails = self.errors > 0 || self.strict && self.warnings > 0;
        if fails { Status::Trouble } else { Status::Fine }
    }

    /// Whether there is nothing to report but errors.
    pub(super) fn read_nothing(&self) -> bool {
        self.errors > 0 && self.tallies.iter().all(|tally| tally.conversations == 0)
    }
}

/// Runs `job` over `input`, and hands its parts to `sink` in order.
pub(super) fn drive<const PACKS: usize, J: Job<PACKS>>(
    input: &Input,
    setups: [&Setup; PACKS],
    job: &J,
    mut sink: impl FnMut(J::Part) -> io::Result<()>,
) -> Result<Totals<PACKS>, Stop> {
    let mut progress = Progress::new(input.disk_bytes());
    let (tallies, strict) = (setups.map(Setup::empty_tally), input.is_strict());
    let mut totals = Totals { tallies, errors: 0, faults: Vec::new(), warnings: 0, strict };
    let mut teller = Teller::new(strict);
    input.skipped().for_each(|warning| teller.add(Some(warning).into()));
    let mut deliver = |done: Done<PACKS, J::Part>| {
        totals.errors += done.faults.len() as u64;
        progress.advance(done.disk_bytes, || {
            teller.add(done.warnings);
            done.faults.iter().for_each(|fault| terminal::error(&one_line(&fault.to_string())));
            sink(done.part)
        })?;
        totals.tallies.iter_mut().zip(done.tallies).for_each(|(all, some)| all.add(some));
        let room = FAULTS_KEPT - totals.faults.len();
        totals.faults.extend(done.faults.into_iter().take(room));
        if Output::is_closed() { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    };
    let new_worker = || {
        let mut worker = Worker { job, judges: setups.map(Judge::new), unfinished: HashMap::new() };
        move |work| worker.work(work)
    };
    let asks_a_model = setups.iter().any(|setup| setup.extractor.is_some());
    let work = input.batches().flat_map(|batch| Work::of(batch, asks_a_model));
    let ended = ordered::map(work, input.jobs(), new_worker, &mut deliver);
    drop(progress);
    teller.flush();
    totals.warnings = teller.total;
    match ended {
        // The reader has all that it wanted, but what was not judged cannot pass a check.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            let is_owed = input.decides_status() || totals.status() != Status::Fine;
            Err(Stop::Reported(if is_owed { Status::Trouble } else { Status::Fine }))
        }
        ended => Ok(ended.map(|()| totals)?),
    }
}

/// What a worker is given at once.
enum Work {
    Batch(Batch),
    One { read: Result<Transcript, ReadError>, disk_bytes: u64 },
    Warnings(Warnings),
}

impl Work {
    /// Where each conversation is slow, as with a model, even one batch is shared between workers.
    fn of(batch: Result<Batch, ReadError>, one_by_one: bool) -> Vec<Work> {
        let (mut reads, bytes) = (Vec::new(), batch.as_ref().map_or(0, Batch::disk_bytes));
        let mut warnings = Warnings::default();
        match batch {
            Ok(batch) if !one_by_one => return vec![Work::Batch(batch)],
            Ok(batch) => warnings = batch.parse(&mut |read| reads.push(read)),
            Err(fault) => reads.push(Err(fault)),
        }
        let disk_bytes = bytes / reads.len().max(1) as u64;
        let reads = reads.into_iter().map(|read| Work::One { read, disk_bytes });
        reads.chain((!warnings.is_empty()).then_some(Work::Warnings(warnings))).collect()
    }
}

struct Done<const PACKS: usize, Part> {
    part: Part,
    tallies: [Tally; PACKS],
    faults: Vec<Fault>,
    warnings: Warnings,
    disk_bytes: u64,
}

struct Worker<'a, const PACKS: usize, J> {
    job: &'a J,
    judges: [Judge; PACKS],
    /// Live conversations whose last piece is still to come, by id.
    unfinished: HashMap<String, Transcript>,
}

impl<const PACKS: usize, J: Job<PACKS>> Worker<'_, PACKS, J> {
    fn work(&mut self, work: Work) -> Done<PACKS, J::Part> {
        let disk_bytes = match &work {
            Work::Batch(batch) => batch.disk_bytes(),
            Work::One { disk_bytes, .. } => *disk_bytes,
            Work::Warnings(_) => 0,
        };
        let (mut part, mut faults) = (J::Part::default(), Vec::new());
        let mut take = |read: Result<_, ReadError>| match read {
            Ok(transcript) => self.take(transcript, &mut part, &mut faults),
            Err(error) => {
                let mut fault = Fault::from(error);
                self.judges[0].setup().mask(std::slice::from_mut(&mut fault));
                self.job.render_unread(&fault, &mut part);
                faults.push(fault);
            }
        };
        let warnings = match work {
            Work::Batch(batch) => batch.parse(&mut take),
            Work::One { read, .. } => {
                take(read);
                Warnings::default()
            }
            Work::Warnings(warnings) => warnings,
        };
        let tallies = self.judges.each_mut().map(Judge::take_tally);
        Done { part, tallies, faults, warnings, disk_bytes }
    }

    fn take(&mut self, piece: Transcript, part: &mut J::Part, faults: &mut Vec<Fault>) {
        let transcript = if J::PIECEMEAL { Some(piece) } else { self.assemble(piece) };
        let Some(transcript) = transcript else { return };
        self.job.render(&mut self.judges, transcript, part);

        let first = faults.len();
        for judge in &mut self.judges {
            let mut found = judge.take_faults();
            if !found.is_empty() {
                // What two packs both failed on is one fault.
                let told: HashSet<_> = faults[first..].iter().collect();
                found.retain(|fault| !told.contains(fault));
                faults.append(&mut found);
            }
        }
    }

    /// The whole conversation, once `piece` is its last.
    fn assemble(&mut self, mut piece: Transcript) -> Option<Transcript> {
        if let Some(mut earlier) = self.unfinished.remove(&piece.id) {
            earlier.turns.append(&mut piece.turns);
            piece = Transcript { continues: piece.continues, ..earlier };
        }
        if !piece.continues {
            return Some(piece);
        }
        self.unfinished.insert(piece.id.clone(), piece);
        None
    }
}
