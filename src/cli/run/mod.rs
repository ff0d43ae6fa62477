//! `hedgerow run`: its flags and exit status. Each format has a file beside this one.

mod html;
mod identity;
mod jsonl;
pub(super) mod markdown;
mod review;
mod rulings;
mod text;

use std::path::{Path, PathBuf};

use super::memory::StoreArgs;
use super::model::{ModelArgs, Unlisted};
use super::pipeline::{Input, InputArgs};
use super::report::Output;
use super::{Ending, Status, Stop, files, policy, terminal};
use crate::engine::Tally;
use crate::vocabulary::{Action, GuardAction, VerdictStatus};
use identity::Identity;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Transcripts or folders of them; `-` is standard input, answered line by line
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// A `.policy` file, a built pack, a CORE ethics pack or `std.NAME`
    #[arg(short, long, default_value = "std.general")]
    policy: PathBuf,
    /// A CORE identity pack, whose hedge phrases replace the policy's
    #[arg(long, value_name = "FILE")]
    identity: Option<PathBuf>,
    /// What to write [default: text, or what `-o` ends in if that is .html or .jsonl]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file, which is replaced only once the run has ended
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Report only what violates a rule, is redacted or is stopped, and the promoted items
    #[arg(long)]
    findings: bool,
    /// List every item that was held back, however long the text report gets
    #[arg(long, conflicts_with = "findings")]
    all: bool,
    /// Mask whatever `redact` matches, in every record and report
    #[arg(long)]
    redact_records: bool,
    /// Exit with status 1 if there is any of these
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Findings and memory, for reading in a terminal
    Text,
    /// One record per line, for programs
    Jsonl,
    /// The closing `summary` record alone
    Summary,
    /// The promoted items, as Markdown
    Memory,
    /// One self-contained page, for sharing
    Html,
}

impl Format {
    fn of_file(path: &Path) -> Option<Format> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "html" | "htm" => Some(Format::Html),
            "jsonl" => Some(Format::Jsonl),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum FailOn {
    /// A refused reply
    Refuse,
    /// A hedged or refused reply
    Hedge,
    /// A reply or prompt with something to redact
    Redact,
    /// A denied call or prompt
    Deny,
    /// A call or prompt that is denied, or needs approval
    Ask,
    /// A violated rule, even one that is only audited
    Violation,
    /// A rule that could not be decided
    Unchecked,
}

impl FailOn {
    fn is_met(self, tally: &Tally) -> bool {
        0 < match self {
            FailOn::Refuse => tally.actions[Action::Refuse],
            FailOn::Hedge => tally.actions[Action::Hedge] + tally.actions[Action::Refuse],
            FailOn::Redact => tally.redacted,
            FailOn::Deny => tally.rulings_of(GuardAction::Deny),
            FailOn::Ask => tally.rulings_of(GuardAction::Ask) + tally.rulings_of(GuardAction::Deny),
            FailOn::Violation => tally.verdicts_of(VerdictStatus::Violated),
            FailOn::Unchecked => tally.verdicts_of(VerdictStatus::Unchecked),
        }
    }
}

pub(super) fn run(mut args: Args) -> Ending {
    let file = args.output.as_deref();
    let format = args.format.or_else(|| Format::of_file(file?)).unwrap_or(Format::Text);
    let mut pack = policy::load(&args.policy)?;
    if let Some(identity) = args.identity.as_deref().map(Identity::read).transpose()? {
        pack = identity.word(&pack)?;
        args.input.default_signal(&pack, identity::THRESHOLD, identity.hedge_threshold_soft);
    }
    let [mut setup] = crate::cli::pipeline::setups([pack], &args.input)?;
    setup.detailed = !matches!(format, Format::Summary | Format::Memory);
    setup.masks_records = args.redact_records;
    if args.redact_records && setup.pack.compiled().program.redactions.is_empty() {
        let pack = setup.pack.name();
        let cause = format!("--redact-records would mask nothing: `{pack}` has no `redact` rule");
        return Err(Stop::Error(cause));
    }
    setup.extractor = args.model.extractor(&setup.pack, Unlisted::Refuse)?;
    let input = Input::find(&args.files, &args.input, &[&setup.pack])?.apart_from(file)?;
    let input = input.checked(!args.fail_on.is_empty());
    let mut policies = args.identity.iter().chain([&args.policy]);
    if let Some(policy) = policies.find(|it| file.is_some_and(|file| files::are_one(file, it))) {
        let policy = policy.display();
        return Err(Stop::Error(format!("{policy}: the output would replace the policy")));
    }
    setup.keeping = args.store.open(file)?;
    let input = input.for_store(setup.keeping.as_ref());

    let mut output = Output::open(file)?;
    let totals = match format {
        Format::Text => text::write(&input, &setup, args.findings, args.all, &mut output),
        Format::Jsonl => jsonl::write(&input, &setup, args.findings, &mut output),
        Format::Summary => jsonl::write_summary(&input, &setup, &mut output),
        Format::Memory => markdown::write(&input, &setup, &mut output),
        Format::Html => html::write(&input, &setup, args.findings, &mut output),
    }?;
    if totals.read_nothing() {
        // A mistyped input must not cost the last good report.
        return Ok(Status::Trouble);
    }
    output.commit()?;

    let [tally] = &totals.tallies;
    setup.caveats(tally).iter().for_each(|caveat| terminal::warning(caveat));
    let failed = args.fail_on.iter().any(|condition| condition.is_met(tally));
    Ok(totals.status().max(if failed { Status::Findings } else { Status::Fine }))
}
