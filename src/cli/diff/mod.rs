//! `hedgerow diff`: what changed between two policies, and which turns that changes.

mod declarations;
mod outline;
mod rulings;
mod source;
mod text;
mod turns;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::pipeline::{self, Input, InputArgs, Job, Totals};
use super::report::Output;
use super::{Ending, Status, policy, terminal};
use crate::engine::{Fault, Judge, Setup};
use crate::records::push_json_line;
use crate::transcript::Transcript;
use turns::{Difference, Subject};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The policy in use: a `.policy` file, a built pack, a CORE ethics pack or `std.NAME`
    old: PathBuf,
    /// The policy to compare with it
    new: PathBuf,
    /// Transcripts to run both over, or folders of them; `-` is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to write
    #[arg(long, default_value = "text")]
    format: Format,
    /// How many examples of each change the text shows
    #[arg(long, value_name = "N", default_value_t = 3)]
    examples: usize,
    /// Exit with status 1 if a reply, call, prompt or item changes or, without transcripts, if the policy does
    #[arg(long)]
    fail_on_change: bool,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The changed declarations, then counts and examples of each change
    Text,
    /// One record for each changed declaration, reply, call, prompt and item
    Jsonl,
}

pub(super) fn run(args: Args) -> Ending {
    let [old, new] = crate::cli::pipeline::setups(
        [policy::load(&args.old)?, policy::load(&args.new)?],
        &args.input,
    )?;
    let input = Input::find(&args.files, &args.input, &[&old.pack, &new.pack])?;
    let input = input.checked(args.fail_on_change);
    let changes = declarations::compare(old.pack.compiled(), new.pack.compiled());

    let mut output = Output::Stdout;
    let (mut page, mut lines) = (output.page(), Vec::new());
    match args.format {
        Format::Text => text::declarations(&mut page, &changes),
        Format::Jsonl => changes.iter().for_each(|change| push_json_line(&mut lines, change)),
    }
    output.write_page(&page)?;
    output.write_json(&lines)?;

    let job = Comparison { format: args.format, examples: args.examples };
    let mut groups = Groups::default();
    let totals = pipeline::drive(&input, [&old, &new], &job, |part| {
        groups.add(part.groups, args.examples);
        output.write_json(&part.lines)
    })?;

    let (mut page, mut lines) = (output.page(), Vec::new());
    match args.format {
        Format::Text if args.files.is_empty() || totals.read_nothing() => {}
        Format::Text => text::differences(&mut page, &groups, &totals.tallies[1]),
        Format::Jsonl => {
            push_json_line(&mut lines, &summary([&old, &new], changes.len(), &groups, &totals));
        }
    }
    output.write_page(&page)?;
    output.write_json(&lines)?;
    if totals.tallies[1].replies() > 0 {
        new.caveats(&totals.tallies[1]).iter().for_each(|caveat| terminal::warning(caveat));
    }

    let changed = if args.files.is_empty() { !changes.is_empty() } else { !groups.is_empty() };
    Ok(totals.status().max(if changed && args.fail_on_change {
        Status::Findings
    } else {
        Status::Fine
    }))
}

/// The `summary` record.
fn summary<'a>(
    setups: [&'a Setup; 2],
    declarations: usize,
    groups: &'a Groups,
    totals: &Totals<2>,
) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Side<'a> {
        pack: &'a str,
        digest: &'a str,
    }
    #[derive(Serialize)]
    #[serde(tag = "type", rename = "summary")]
    struct Summary<'a> {
        old: Side<'a>,
        new: Side<'a>,
        declarations: usize,
        conversations: u64,
        replies: u64,
        changed_replies: BTreeMap<&'a String, u64>,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        changed_calls: BTreeMap<&'a String, u64>,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        changed_prompts: BTreeMap<&'a String, u64>,
        changed_items: BTreeMap<&'a String, u64>,
        errors: u64,
    }
    let [old, new] =
        setups.map(|setup| Side { pack: setup.pack.name(), digest: setup.pack.digest() });
    let [changed_replies, changed_calls, changed_prompts, changed_items] =
        [&groups.replies, &groups.calls, &groups.prompts, &groups.items]
            .map(|groups| groups.iter().map(|(change, group)| (change, group.count)).collect());
    let tally = &totals.tallies[1];
    Summary {
        old,
        new,
        declarations,
        conversations: tally.conversations,
        replies: tally.replies(),
        changed_replies,
        changed_calls,
        changed_prompts,
        changed_items,
        errors: totals.errors,
    }
}

/// The differences, by the change that they are counted under.
#[derive(Default)]
struct Groups {
    replies: BTreeMap<String, Group>,
    calls: BTreeMap<String, Group>,
    prompts: BTreeMap<String, Group>,
    items: BTreeMap<String, Group>,
}

#[derive(Default)]
struct Group {
    count: u64,
    /// How often each rule's verdict changed.
    by_rule: BTreeMap<String, u64>,
    examples: Vec<Difference>,
}

impl Groups {
    fn is_empty(&self) -> bool {
        [&self.replies, &self.calls, &self.prompts, &self.items].iter().all(|it| it.is_empty())
    }

    fn count(&mut self, mut difference: Difference, examples: usize) {
        let (groups, verdicts) = match &difference.subject {
            Subject::Reply { verdicts, .. } => (&mut self.replies, &verdicts[..]),
            Subject::Call { verdicts, .. } => (&mut self.calls, &verdicts[..]),
            Subject::Prompt { verdicts, .. } => (&mut self.prompts, &verdicts[..]),
            Subject::Item { .. } => (&mut self.items, &[][..]),
        };
        let group = groups.entry(difference.change.clone()).or_default();
        group.count += 1;
        for verdict in verdicts {
            *group.by_rule.entry(verdict.id.clone()).or_default() += 1;
        }
        if group.examples.len() < examples {
            difference.abridge();
            group.examples.push(difference);
        }
    }

    fn add(&mut self, later: Groups, examples: usize) {
        for (all, later) in [
            (&mut self.replies, later.replies),
            (&mut self.calls, later.calls),
            (&mut self.prompts, later.prompts),
            (&mut self.items, later.items),
        ] {
            for (change, later) in later {
                let group = all.entry(change).or_default();
                group.count += later.count;
                for (id, count) in later.by_rule {
                    *group.by_rule.entry(id).or_default() += count;
                }
                group.examples.extend(later.examples);
                group.examples.truncate(examples);
            }
        }
    }
}

struct Comparison {
    format: Format,
    examples: usize,
}

#[derive(Default)]
struct Part {
    groups: Groups,
    lines: Vec<u8>,
}

impl Job<2> for Comparison {
    type Part = Part;

    fn render(&self, judges: &mut [Judge; 2], transcript: Transcript, part: &mut Part) {
        turns::compare(judges, transcript, |found| match found {
            Ok(difference) => {
                if self.format == Format::Jsonl {
                    push_json_line(&mut part.lines, &difference);
                }
                part.groups.count(difference, self.examples);
            }
            Err(fault) => self.render_unread(fault, part),
        });
    }

    fn render_unread(&self, fault: &Fault, part: &mut Part) {
        if self.format == Format::Jsonl {
            push_json_line(&mut part.lines, fault);
        }
    }
}
