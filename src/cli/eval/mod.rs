//! `hedgerow eval`: scores a policy against the labels in transcripts.

mod mark;
mod qualify;
mod score;
mod text;

use std::path::PathBuf;

use serde::Serialize;

use super::model::{ModelArgs, Unlisted};
use super::pipeline::{self, Input, InputArgs, Job, Totals};
use super::report::Output;
use super::{Ending, Status, Stop, policy, terminal};
use crate::engine::{Judge, Setup};
use crate::records::push_json_line;
use crate::support::suggest;
use crate::transcript::Transcript;
use mark::Miss;
use qualify::Qualification;
use score::Scores;

/// The field in which a conversation may name the pack that its labels were written for.
const PACK_FIELD: &str = "pack";

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Labelled transcripts or folders of them; `-` is standard input. With --llm, the default is
    /// the built-in pathological fixture
    #[arg(value_name = "FILE", required_unless_present = "llm")]
    files: Vec<PathBuf>,
    /// A `.policy` file, a built pack, a CORE ethics pack or `std.NAME`
    #[arg(short, long, default_value = "std.general")]
    policy: PathBuf,
    /// Exit with status 1 if canonization is above this, such as 0.03 or 3%
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    max_canonization: f64,
    /// Exit with status 1 if the recall of kinds or of rules is below this
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_recall: Option<f64>,
    /// Exit with status 1 if the precision of kinds or of rules is below this
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_precision: Option<f64>,
    /// What to write
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// The misses, then the scores
    Text,
    /// The same, as one object
    Json,
}

fn share(argument: &str) -> Result<f64, &'static str> {
    // Read as `7e-2`, 7% is exactly the number that 0.07 is.
    let number = argument.strip_suffix('%').map_or(argument.to_owned(), |n| format!("{n}e-2"));
    let share = number.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("expected a share from 0 to 1, or a percentage such as 3%")
}

/// All that `eval` reports, and the shape of `--format json`.
#[derive(Serialize)]
struct Evaluation<'a> {
    pack: &'a str,
    digest: &'a str,
    passed: bool,
    /// The thresholds that were not met.
    failures: Vec<String>,
    errors: u64,
    /// How many conversations were labelled for other packs.
    skipped: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Qualification>,
    #[serde(flatten)]
    scores: Scores,
    misses: Vec<Miss>,
}

pub(super) fn run(args: Args) -> Ending {
    let [mut setup] = crate::cli::pipeline::setups([policy::load(&args.policy)?], &args.input)?;
    setup.extractor = args.model.extractor(&setup.pack, Unlisted::Try)?;
    let files = Input::find(&args.files, &args.input, &[&setup.pack])?.with_labels(PACK_FIELD);
    let fixture = files.built_in(qualify::FIXTURE.0, qualify::FIXTURE.1);
    let (totals, marks) = mark_all(if args.files.is_empty() { &fixture } else { &files }, &setup)?;
    if totals.read_nothing() {
        return Ok(Status::Trouble);
    }
    let (scores, misses, skipped) = marks.settle();
    if !scores.has_labels() {
        let labels = "`expect`, `expect_violated` or `unsettled`";
        return Err(Stop::Error(format!("nothing to score: no message has {labels}")));
    }
    if scores.rules.messages > 0 {
        setup.caveats(&totals.tallies[0]).iter().for_each(|caveat| terminal::warning(caveat));
        warn_of_unknown_rules(&setup, &scores);
    }

    let failures = failures(&args, &scores);
    let mut status =
        totals.status().max(if failures.is_empty() { Status::Fine } else { Status::Findings });
    let mut model = None;
    if let Some(extractor) = &setup.extractor {
        let (canonization, errors) = if args.files.is_empty() {
            (scores.canonization, totals.errors)
        } else {
            let (totals, marks) = mark_all(&fixture, &setup)?;
            status = status.max(totals.status());
            (marks.settle().0.canonization, totals.errors)
        };
        let is_too_high = scores.canonization.rate() > Some(args.max_canonization);
        model = Some(Qualification::new(&extractor.model, canonization, errors, is_too_high));
    }
    let evaluation = Evaluation {
        pack: setup.pack.name(),
        digest: setup.pack.digest(),
        passed: status == Status::Fine,
        failures,
        errors: totals.errors,
        skipped,
        model,
        scores,
        misses,
    };
    let mut output = Output::Stdout;
    match args.format {
        Format::Text => {
            let mut page = output.page();
            text::render(&mut page, &evaluation);
            output.write_page(&page)?;
        }
        Format::Json => {
            let mut json = Vec::new();
            push_json_line(&mut json, &evaluation);
            output.write_json(&json)?;
        }
    }
    Ok(status)
}

fn mark_all(input: &Input, setup: &Setup) -> Result<(Totals, Marks), Stop> {
    let mut marks = Marks::default();
    let totals = pipeline::drive(input, [setup], &Marking { pack: setup.pack.name() }, |part| {
        part.into_iter().for_each(|marked| marks.add(marked));
        Ok(())
    })?;
    Ok((totals, marks))
}

fn failures(args: &Args, scores: &Scores) -> Vec<String> {
    let mut failures = Vec::new();
    if let Some(rate) = scores.canonization.rate().filter(|rate| *rate > args.max_canonization) {
        let (rate, most) = (text::percent(rate), args.max_canonization);
        failures.push(format!("canonization is {rate}, above --max-canonization {most}"));
    }
    let (kinds, rules) = (scores.kinds.all, scores.rules.all);
    let floors = [
        ("recall", args.min_recall, [kinds.recall(), rules.recall()]),
        ("precision", args.min_precision, [kinds.precision(), rules.precision()]),
    ];
    for (measure, least, rates) in floors {
        let Some(least) = least else { continue };
        if least > 0.0 && rates == [None, None] {
            failures.push(format!("--min-{measure} is set, but there is no {measure} to measure"));
        }
        for (what, rate) in ["kinds", "rules"].into_iter().zip(rates) {
            if let Some(rate) = rate.filter(|rate| *rate < least) {
                failures.push(format!(
                    "{measure} of {what} is {rate:.3}, below --min-{measure} {least}"
                ));
            }
        }
    }
    failures
}

fn warn_of_unknown_rules(setup: &Setup, scores: &Scores) {
    let mut known = Vec::from_iter(setup.rules().into_iter().map(|rule| &*rule.id));
    known.extend(setup.guards().into_iter().map(|guard| &*guard.id));
    for id in scores.rules.each.keys().filter(|id| !known.contains(&id.as_str())) {
        let hint = suggest::nearest(id, known.iter().copied())
            .map_or_else(String::new, |near| format!("; did you mean `{near}`?"));
        terminal::warning(&format!(
            "`expect_violated` names `{id}`, which the pack lacks, so it counts as missed{hint}"
        ));
    }
}

struct Marking<'a> {
    pack: &'a str,
}

struct Marked {
    /// Whether the pack that the conversation names is this one, if it names any.
    for_this_pack: Option<bool>,
    scores: Scores,
    misses: Vec<Miss>,
}

impl Job for Marking<'_> {
    type Part = Vec<Marked>;

    fn render(&self, [judge]: &mut [Judge; 1], mut transcript: Transcript, part: &mut Self::Part) {
        let named = transcript.fields.get(PACK_FIELD).and_then(|pack| pack.as_str());
        let for_this_pack = named
            .map(|named| named.trim_start_matches("std.") == self.pack.trim_start_matches("std."));
        let (scores, misses) = mark::mark(judge, &mut transcript);
        part.push(Marked { for_this_pack, scores, misses });
    }
}

/// One file can hold the cases of several packs. If some name this pack, those that name another
/// are left out; if none does, as for a policy that imports theirs, all count.
#[derive(Default)]
struct Marks {
    names_this_pack: bool,
    scores: Scores,
    scores_for_others: Scores,
    /// Each with whether its conversation names another pack.
    misses: Vec<(bool, Miss)>,
}

impl Marks {
    fn add(&mut self, marked: Marked) {
        self.names_this_pack |= marked.for_this_pack == Some(true);
        let for_another = marked.for_this_pack == Some(false);
        let scores = if for_another { &mut self.scores_for_others } else { &mut self.scores };
        scores.add(&marked.scores);
        self.misses.extend(marked.misses.into_iter().map(|miss| (for_another, miss)));
    }

    /// The scores and misses that count, and how many conversations were left out.
    fn settle(mut self) -> (Scores, Vec<Miss>, u64) {
        let mut skipped = 0;
        if self.names_this_pack {
            self.misses.retain(|(for_another, _)| !for_another);
            skipped = self.scores_for_others.conversations;
        } else {
            self.scores.add(&self.scores_for_others);
        }
        (self.scores, self.misses.into_iter().map(|(_, miss)| miss).collect(), skipped)
    }
}
