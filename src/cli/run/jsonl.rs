//! `--format jsonl` and `--format summary`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::cli::Stop;
use crate::cli::pipeline::{self, Input, Job, Totals};
use crate::cli::report::Output;
use crate::engine::{Fault, Judge, Setup};
use crate::records::push_json_line;
use crate::transcript::Transcript;

pub(super) fn write(
    input: &Input,
    setup: &Setup,
    findings_only: bool,
    output: &mut Output,
) -> Result<Totals, Stop> {
    let job = Records { findings_only };
    let totals = pipeline::drive(input, [setup], &job, |lines| output.write_json(&lines))?;
    close(setup, totals, output)
}

pub(super) fn write_summary(
    input: &Input,
    setup: &Setup,
    output: &mut Output,
) -> Result<Totals, Stop> {
    close(setup, pipeline::drive(input, [setup], &CountsAlone, |()| Ok(()))?, output)
}

fn close(setup: &Setup, totals: Totals, output: &mut Output) -> Result<Totals, Stop> {
    let mut line = Vec::new();
    push_json_line(&mut line, &summary(setup, &totals));
    output.write_json(&line)?;
    Ok(totals)
}

/// The `summary` record.
fn summary<'a>(setup: &'a Setup, totals: &'a Totals) -> impl Serialize + 'a {
    #[derive(Serialize)]
    #[serde(tag = "type", rename = "summary")]
    struct Summary<'a, Actions, Rulings, Verdicts, Deltas> {
        pack: &'a str,
        digest: &'a str,
        conversations: u64,
        turns: u64,
        replies: u64,
        actions: Actions,
        #[serde(skip_serializing_if = "Option::is_none")]
        calls: Option<Rulings>,
        #[serde(skip_serializing_if = "Option::is_none")]
        prompts: Option<Rulings>,
        verdicts: BTreeMap<&'a str, Verdicts>,
        deltas: Deltas,
        items: u64,
        promoted: u64,
        errors: u64,
        warnings: u64,
    }
    let [tally] = &totals.tallies;
    let rules = setup.rules().into_iter().map(|rule| &*rule.id).zip(tally.verdicts.iter().copied());
    let guards = setup.guards().into_iter().map(|it| (&*it.id, tally.verdicts_of_guard(&it.id)));
    Summary {
        pack: setup.pack.name(),
        digest: setup.pack.digest(),
        conversations: tally.conversations,
        turns: tally.turns,
        replies: tally.replies(),
        actions: tally.actions,
        calls: setup.pack.has_guards().then_some(tally.calls),
        prompts: setup.pack.has_guards().then_some(tally.prompts),
        verdicts: rules.chain(guards).collect(),
        deltas: tally.deltas,
        items: tally.items,
        promoted: tally.promoted,
        errors: totals.errors,
        warnings: totals.warnings,
    }
}

struct Records {
    findings_only: bool,
}

impl Job for Records {
    type Part = Vec<u8>;
    const PIECEMEAL: bool = true;

    fn render(&self, [judge]: &mut [Judge; 1], transcript: Transcript, lines: &mut Vec<u8>) {
        judge.write_records(transcript, self.findings_only, lines);
    }

    fn render_unread(&self, fault: &Fault, lines: &mut Vec<u8>) {
        push_json_line(lines, fault);
    }
}

struct CountsAlone;

impl Job for CountsAlone {
    type Part = ();
    const PIECEMEAL: bool = true;

    fn render(&self, [judge]: &mut [Judge; 1], mut transcript: Transcript, (): &mut ()) {
        judge.items_of(&mut transcript);
    }
}
