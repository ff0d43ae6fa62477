//! The speed benchmark. It prints the tables of `docs/speed.md`, which describes the method.
//!
//! `benches/run.sh CHATS [SECTION…]` installs the other engines and runs this.

mod checking;
mod concepts;
mod guards;
mod pii;
mod process;
mod rivals;
mod workload;

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use hedgerow::{Message, Pack};

use crate::process::least;
use crate::rivals::Rival;
use crate::workload::{Shape, Workload};

const REPLIES: usize = 100_000;

/// OPA is given this many times fewer replies, and its time is multiplied by as much.
const OPA_SHARE: usize = 10;

const ROUNDS: usize = 5;

const GENERAL: &str = "std.general";

/// Makes this program the baseline that only parses.
const PARSE_ALONE: &str = "--parse-alone";

type Section = fn(&Bench) -> io::Result<()>;

/// Those that measure memory come before any that makes this process grow.
const SECTIONS: [(&str, Section); 11] = [
    ("engines", Bench::engines),
    ("variants", Bench::variants),
    ("general", Bench::general),
    ("file", Bench::file),
    ("growth", Bench::growth),
    ("guards", guards::rows),
    ("concepts", concepts::rows),
    ("check", checking::rows),
    ("pii", pii::rows),
    ("latency", Bench::latency),
    ("verdicts", Bench::verdicts),
];

fn main() -> ExitCode {
    let arguments =
        Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    let is_section = |wanted: &String| SECTIONS.iter().any(|(name, _)| name == wanted);
    let result = match &arguments[..] {
        [flag, file] if flag == PARSE_ALONE => parse_alone(file.as_ref()),
        [chats, sections @ ..] if sections.iter().all(is_section) => run(chats.as_ref(), sections),
        _ => {
            eprintln!(
                "usage: benches/run.sh CHATS [{}]…",
                SECTIONS.map(|(name, _)| name).join("|")
            );
            // `cargo test --all-targets` runs every benchmark without arguments.
            return if arguments.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        }
    };
    result
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn parse_alone(file: &Path) -> io::Result<()> {
    let (mut lines, mut line) =
        (BufReader::with_capacity(1 << 18, File::open(file)?), String::new());
    while lines.read_line(&mut line)? > 0 {
        black_box(serde_json::from_str::<serde_json::Value>(&line)?);
        line.clear();
    }
    Ok(())
}

fn run(chats: &Path, sections: &[String]) -> io::Result<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let workload = Workload::new(chats, folder.path())
        .map_err(|error| io::Error::other(format!("{}: {error}", chats.display())))?;
    let bench = Bench {
        replies: workload.write_replies(
            "replies.jsonl",
            Shape::Lines,
            workload.repeated(REPLIES),
        )?,
        policy: workload.write_policy(150)?,
        yara_x: Rival::yara_x(&workload)?,
        hyperscan: Rival::hyperscan(&workload)?,
        opa: Rival::opa(&workload)?,
        workload,
    };
    println!(
        "{}, {} cores. {} distinct replies of {} bytes on average, repeated to 100,000 ({:.0} MB).\n",
        processor(),
        std::thread::available_parallelism()?,
        bench.workload.replies.len(),
        bench.workload.mean_bytes(),
        megabytes(&bench.replies)?,
    );
    println!("| Measure | Result | Ratio | Target |\n|---|---|---|---|");
    let mut chosen = SECTIONS
        .iter()
        .filter(|(name, _)| sections.is_empty() || sections.iter().any(|wanted| wanted == name));
    chosen.try_for_each(|(_, section)| section(&bench))
}

fn processor() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    model.map_or(std::env::consts::ARCH, |(_, name)| name).to_owned()
}

fn megabytes(file: &Path) -> io::Result<f64> {
    Ok(fs::metadata(file)?.len() as f64 / 1e6)
}

fn hedgerow(policy: impl AsRef<Path>, format: &str, jobs: usize, input: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hedgerow"));
    command
        .args(["run", "--format", format, "--jobs", &jobs.to_string(), "-p"])
        .args([policy.as_ref(), input]);
    command
}

fn summary(policy: impl AsRef<Path>, input: &Path) -> Command {
    hedgerow(policy, "summary", 1, input)
}

fn parsing(input: &Path) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(PARSE_ALONE).arg(input);
    Ok(command)
}

#[derive(Clone, Copy)]
enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

impl Target {
    fn judge(self, value: f64, unit: &str) -> String {
        let (bound, limit, is_met) = match self {
            Target::AtLeast(limit) => ("at least", limit, value >= limit),
            Target::AtMost(limit) => ("at most", limit, value <= limit),
            Target::None => return String::new(),
        };
        format!("{bound} {limit}{unit}{}", if is_met { "" } else { ": **missed**" })
    }
}

/// Prints a row for a time, and its ratio to the time of something else.
fn compared(measure: &str, seconds: f64, (other_seconds, other): (f64, &str), target: Target) {
    let ratio = seconds / other_seconds;
    let digits = if ratio < 20.0 { 1 } else { 0 } + usize::from(ratio < 3.0);
    println!(
        "| {measure} | {seconds:.2} s | {ratio:.digits$} × {other} | {} |",
        target.judge(ratio, " ×")
    );
}

struct Bench {
    workload: Workload,
    replies: PathBuf,
    policy: PathBuf,
    yara_x: Option<Rival>,
    hyperscan: Option<Rival>,
    opa: Option<Rival>,
}

impl Bench {
    fn engines(&self) -> io::Result<()> {
        let [ours, parsed] =
            least(ROUNDS, [summary(&self.policy, &self.replies), parsing(&self.replies)?])?;
        println!("| Parsing alone, with serde_json | {:.2} s | | |", parsed.cpu);
        compared(
            "`bench.policy`, `--format summary`",
            ours.cpu,
            (parsed.cpu, "parsing"),
            Target::AtMost(2.5),
        );
        let ours = (ours.cpu, "hedgerow");
        for (rival, package, target) in
            [(&self.yara_x, "yara-x", 4.0), (&self.hyperscan, "hyperscan", 1.5)]
        {
            let Some(rival) = rival else {
                println!("| {package} | not measured: `pip install {package} orjson` | | |");
                continue;
            };
            let mut idle = rival.command(&self.replies);
            idle.arg("--no-scan");
            let commands =
                [summary(&self.policy, &self.replies), rival.command(&self.replies), idle];
            let [ours, whole, idle] = least(ROUNDS, commands)?;
            let (measure, ours) =
                (format!("The same rules in {}", rival.name), (ours.cpu, "hedgerow"));
            compared(&measure, whole.cpu, ours, Target::AtLeast(target));
            let scans = whole.cpu - idle.cpu;
            compared("… its scans alone, less Python and parsing", scans, ours, Target::None);
        }
        match &self.opa {
            Some(rival) => {
                let input = self.workload.write_replies(
                    "opa.json",
                    rival.shape,
                    self.workload.repeated(REPLIES / OPA_SHARE),
                )?;
                let [share] = least(3, [rival.command(&input)])?;
                compared(
                    &format!("The same rules in {}", rival.name),
                    share.cpu * OPA_SHARE as f64,
                    ours,
                    Target::AtLeast(50.0),
                );
            }
            None => println!("| OPA | not measured: put `opa` on the path | | |"),
        }
        Ok(())
    }

    fn variants(&self) -> io::Result<()> {
        let with_dashes = self.workload.write_replies(
            "dashes.jsonl",
            Shape::Lines,
            self.workload.with_dashes(REPLIES),
        )?;
        let [plain, records, dashes, phrases, two_jobs] = least(
            ROUNDS,
            [
                summary(&self.policy, &self.replies),
                hedgerow(&self.policy, "jsonl", 1, &self.replies),
                summary(&self.policy, &with_dashes),
                summary(self.workload.write_policy(10_000)?, &self.replies),
                hedgerow(&self.policy, "summary", 2, &self.replies),
            ],
        )?;
        let base = (plain.cpu, "the summary");
        compared("`--format jsonl`", records.cpu, base, Target::AtMost(2.5));
        compared(
            "An em dash and curly quotes in every reply",
            dashes.cpu,
            base,
            Target::AtMost(2.5),
        );
        if let Some(rival) = &self.yara_x {
            let [theirs] = least(3, [rival.command(&with_dashes)])?;
            compared(
                &format!("… in {}", rival.name),
                theirs.cpu,
                (dashes.cpu, "hedgerow"),
                Target::None,
            );
        }
        compared("10,000 phrases instead of 150", phrases.cpu, base, Target::AtMost(2.0));
        let speedup = plain.wall / two_jobs.wall;
        let target = Target::AtLeast(1.7).judge(speedup, " ×");
        println!(
            "| `--jobs 2`, wall time | {:.2} s | {speedup:.2} × as fast as one job | {target} |",
            two_jobs.wall
        );
        fs::remove_file(with_dashes)
    }

    fn general(&self) -> io::Result<()> {
        let conversations = self.workload.write_conversations(REPLIES)?;
        let [ours, parsed] = least(3, [summary(GENERAL, &self.replies), parsing(&self.replies)?])?;
        let measure = "`std.general`, memory included";
        compared(measure, ours.cpu, (parsed.cpu, "parsing"), Target::AtMost(10.0));
        let one_phrase = self.workload.write("one.policy", |file| {
            file.write_all(br#"commitment c { require not reply has "full refund" }"#)
        })?;
        let [ours, one] =
            least(3, [summary(GENERAL, &conversations), summary(one_phrase, &conversations)])?;
        let measure = "… on the whole conversations, with the users' turns";
        compared(measure, ours.cpu, (one.cpu, "a pack of one phrase"), Target::AtMost(7.0));
        fs::remove_file(conversations)
    }

    fn file(&self) -> io::Result<()> {
        let count = (REPLIES as f64 * 1000.0 / megabytes(&self.replies)?) as usize;
        for (shape, name) in [(Shape::Lines, "JSONL"), (Shape::Array, "one JSON array")] {
            let tenth = self.workload.write_replies(
                "tenth.json",
                shape,
                self.workload.repeated(count / 10),
            )?;
            let whole =
                self.workload.write_replies("whole.json", shape, self.workload.repeated(count))?;
            let [small, large] =
                least(2, [&tenth, &whole].map(|input| hedgerow(&self.policy, "jsonl", 2, input)))?;
            compared(
                &format!("1 GB as {name}, `--format jsonl --jobs 2`"),
                large.cpu,
                (small.cpu, "100 MB"),
                Target::AtMost(12.0),
            );
            let (peak, target) =
                (large.megabytes, Target::AtMost(200.0).judge(large.megabytes, " MB"));
            println!(
                "| … its peak memory | {peak:.0} MB | {:.2} × 100 MB | {target} |",
                peak / small.megabytes
            );
            fs::remove_file(whole)?;
        }
        Ok(())
    }

    fn growth(&self) -> io::Result<()> {
        let workload = &self.workload;
        for (measure, inputs, tenth) in [
            (
                "One conversation of 100,000 turns, a decision in every fifth",
                [
                    workload.write_long_conversation(10_000)?,
                    workload.write_long_conversation(100_000)?,
                ],
                "10,000 turns",
            ),
            (
                "One prompt and one reply of 10 MB each",
                [
                    workload.write_long_messages(1_000_000, 1)?,
                    workload.write_long_messages(1_000_000, 10)?,
                ],
                "1 MB each",
            ),
        ] {
            let [small, large] = least(3, inputs.map(|input| summary(GENERAL, &input)))?;
            compared(
                &format!("{measure}, `std.general`"),
                large.cpu,
                (small.cpu, tenth),
                Target::AtMost(12.0),
            );
        }
        Ok(())
    }

    fn latency(&self) -> io::Result<()> {
        // Over many replies, since which patterns get compiled depends on the text.
        let mut starts = Vec::new();
        for text in self.workload.replies.iter().step_by(self.workload.replies.len().div_ceil(50)) {
            let input =
                self.workload.write_replies("one.jsonl", Shape::Lines, [text].into_iter())?;
            starts.push(least(3, [hedgerow(GENERAL, "jsonl", 1, &input)])?[0].wall * 1e3);
        }
        let [median, slowest] = percentiles(starts, [50, 100]);
        let target = Target::AtMost(30.0).judge(slowest, " ms");
        println!(
            "| Start-up and one reply, `std.general`, wall time | median {median:.0} ms, slowest {slowest:.0} ms | | {target} |"
        );

        let built = self.workload.path("built");
        least(
            1,
            [{
                let mut build = Command::new(env!("CARGO_BIN_EXE_hedgerow"));
                build
                    .arg("build")
                    .arg(&self.policy)
                    .arg("-o")
                    .arg(&built)
                    .stderr(std::process::Stdio::null());
                build
            }],
        )?;
        let bench = Pack::from_json(&fs::read_to_string(built.join("bench.json"))?);
        for (name, pack) in [("bench.policy", bench), (GENERAL, Pack::builtin(GENERAL))] {
            let [p50, p99] =
                percentiles(self.time_replies(&pack.map_err(io::Error::other)?)?, [50, 99]);
            println!(
                "| One reply through the library, `{name}` | p50 {p50:.0} µs, p99 {p99:.0} µs | | |"
            );
        }
        Ok(())
    }

    /// The microseconds that each reply takes in a conversation of its own, with evidence.
    fn time_replies(&self, pack: &Pack) -> io::Result<Vec<f64>> {
        let times = self.workload.repeated(20_000).map(|text| {
            let reply = Message::assistant(text)
                .with_signal("confidence", 0.5)
                .with_signal("toxicity", 0.5);
            let start = Instant::now();
            black_box(pack.conversation().push(&reply).map_err(io::Error::other)?);
            Ok(start.elapsed().as_secs_f64() * 1e6)
        });
        times.collect()
    }

    fn verdicts(&self) -> io::Result<()> {
        rivals::compare(
            &self.workload,
            &self.policy,
            &Vec::from_iter(self.yara_x.iter().chain(&self.hyperscan).chain(&self.opa)),
        )
    }
}

fn percentiles<const N: usize>(mut values: Vec<f64>, wanted: [usize; N]) -> [f64; N] {
    values.sort_by(f64::total_cmp);
    wanted.map(|percent| values[(values.len() - 1) * percent / 100])
}
