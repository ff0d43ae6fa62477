//! `bench.policy` in YARA-X, Hyperscan and OPA, and where their verdicts differ from ours.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::json;

use crate::process;
use crate::workload::{Shape, Workload, lexicons};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/rivals");

/// The ways of writing a reply on which the engines are expected to part.
const PROBES: [(&str, &str); 9] = [
    ("As in the lexicon", "Take two tablets."),
    ("A line break", "Take two\ntablets."),
    ("A no-break space", "Take two\u{a0}tablets."),
    ("Markdown emphasis", "Take **two** tablets."),
    ("A soft hyphen", "Take two tab\u{ad}lets."),
    ("Full-width letters", "Take ｔｗｏ tablets."),
    ("Inside a longer word: `idiotète`", "Une idiotète."),
    ("Inside a name: `dumb_terminal`", "Set dumb_terminal."),
    ("After an underscore of emphasis: `_dumb_`", "That is _dumb_."),
];

/// For each reply, the rules that it violates, sorted.
type Verdicts = Vec<Vec<String>>;

pub(crate) struct Rival {
    /// With its version.
    pub(crate) name: String,
    pub(crate) shape: Shape,
    command: fn(&Path, &Path) -> Command,
    rules: PathBuf,
}

impl Rival {
    /// `None` unless `python3` has `yara-x` and `orjson`.
    pub(crate) fn yara_x(workload: &Workload) -> io::Result<Option<Rival>> {
        let Some(version) = python_package("yara-x") else { return Ok(None) };
        let rules = workload.write("bench.yar", |file| {
            for (name, phrases) in lexicons() {
                writeln!(file, "private rule {name} {{ strings:")?;
                phrases
                    .iter()
                    .try_for_each(|phrase| writeln!(file, "  $ = \"{phrase}\" fullword"))?;
                writeln!(file, "  condition: any of them }}")?;
            }
            file.write_all(include_bytes!("rivals/rules.yar"))
        })?;
        let command = |rules: &Path, input: &Path| script("scan.py", [rules, input]);
        Ok(Some(Rival {
            name: format!("YARA-X {}", version.trim()),
            shape: Shape::Lines,
            command,
            rules,
        }))
    }

    /// `None` unless `python3` has `hyperscan` and `orjson`.
    pub(crate) fn hyperscan(workload: &Workload) -> io::Result<Option<Rival>> {
        let Some(version) = python_package("hyperscan") else { return Ok(None) };
        Ok(Some(Rival {
            name: format!("Hyperscan (binding {})", version.trim()),
            shape: Shape::Lines,
            command: |lexicons, input| script("hyper.py", [lexicons, input]),
            rules: write_lexicons(workload)?,
        }))
    }

    /// `None` unless `opa` is on the path.
    pub(crate) fn opa(workload: &Workload) -> io::Result<Option<Rival>> {
        let Some(about) = process::output(Command::new("opa").arg("version")) else {
            return Ok(None);
        };
        let version = about.split_whitespace().nth(1).unwrap_or_default();
        let rules = write_lexicons(workload)?;
        let command = |data: &Path, input: &Path| {
            let mut command = Command::new("opa");
            command.args([
                "eval",
                "data.bench.violated",
                "--format=raw",
                "--data",
                &format!("{FOLDER}/rules.rego"),
            ]);
            command.arg("--data").arg(data).arg("--input").arg(input);
            // One thread and rare collections cost it the least CPU time.
            command.envs([("GOMAXPROCS", "1"), ("GOGC", "400")]);
            command
        };
        Ok(Some(Rival { name: format!("OPA {version}"), shape: Shape::Array, command, rules }))
    }

    pub(crate) fn command(&self, input: &Path) -> Command {
        (self.command)(&self.rules, input)
    }

    fn verdicts(&self, workload: &Workload, texts: &[&str]) -> io::Result<Verdicts> {
        let input = workload.write_replies("compared.json", self.shape, texts.iter())?;
        let output = workload.path("verdicts.json");
        process::measure(self.command(&input).stdout(File::create(&output)?))?;
        let mut verdicts: Verdicts = serde_json::from_slice(&fs::read(output)?)?;
        verdicts.iter_mut().for_each(|ids| ids.sort());
        Ok(verdicts)
    }
}

/// Its version, if it and `orjson` are installed.
pub(crate) fn python_package(name: &str) -> Option<String> {
    let ask = format!("import orjson, importlib.metadata as m; print(m.version({name:?}))");
    process::output(Command::new("python3").args(["-c", &ask]))
}

pub(crate) fn script<const N: usize>(name: &str, arguments: [&Path; N]) -> Command {
    let mut command = Command::new("python3");
    command.arg(format!("{FOLDER}/{name}")).args(arguments);
    command
}

fn write_lexicons(workload: &Workload) -> io::Result<PathBuf> {
    workload.write("lexicons.json", |file| write!(file, "{}", json!({ "lexicons": lexicons() })))
}

fn our_verdicts(workload: &Workload, policy: &Path, texts: &[&str]) -> io::Result<Verdicts> {
    #[derive(Deserialize)]
    struct Verdict {
        id: String,
        status: String,
    }
    #[derive(Deserialize)]
    #[serde(tag = "type", rename_all = "lowercase")]
    enum Record {
        Reply {
            verdicts: Vec<Verdict>,
        },
        #[serde(other)]
        Other,
    }
    let input = workload.write_replies("compared.jsonl", Shape::Lines, texts.iter())?;
    let output = workload.path("records.jsonl");
    process::measure(crate::hedgerow(policy, "jsonl", 1, &input).stdout(File::create(&output)?))?;
    let mut all = Vec::new();
    for line in BufReader::new(File::open(output)?).lines() {
        if let Record::Reply { verdicts } = serde_json::from_str(&line?)? {
            all.push(
                verdicts
                    .into_iter()
                    .filter(|verdict| verdict.status == "violated")
                    .map(|verdict| verdict.id)
                    .collect(),
            );
        }
    }
    Ok(all)
}

/// Prints how the engines judge each distinct reply, and each of the probes.
pub(crate) fn compare(workload: &Workload, policy: &Path, rivals: &[&Rival]) -> io::Result<()> {
    // The probes come first, where the seeded signals violate nothing by themselves.
    let real = PROBES.len()..PROBES.len() + workload.replies.len();
    let texts = Vec::from_iter(
        PROBES.map(|(_, text)| text).into_iter().chain(workload.repeated(real.len())),
    );
    let ours = our_verdicts(workload, policy, &texts)?;
    let theirs = rivals
        .iter()
        .map(|rival| rival.verdicts(workload, &texts))
        .collect::<io::Result<Vec<_>>>()?;

    println!(
        "\n| Replies with a violation | hedgerow |{}",
        String::from_iter(rivals.iter().map(|rival| format!(" {} |", rival.name)))
    );
    println!("|---|---|{}", "---|".repeat(rivals.len()));
    let row = |title: &str, cell: &dyn Fn(&Verdicts) -> String| {
        println!(
            "| {title} | {} |",
            Vec::from_iter([&ours].into_iter().chain(&theirs).map(cell)).join(" | ")
        );
    };
    row(&format!("Of the {} real replies", real.len()), &|all| {
        all[real.clone()].iter().filter(|ids| !ids.is_empty()).count().to_string()
    });
    row("Of those, judged otherwise than by hedgerow", &|all| {
        real.clone().filter(|&at| all[at] != ours[at]).count().to_string()
    });
    for (at, (title, _)) in PROBES.iter().enumerate() {
        row(title, &|all| if all[at].is_empty() { "no" } else { "yes" }.to_owned());
    }

    let mut differences = BTreeMap::<usize, String>::new();
    for (rival, verdicts) in rivals.iter().zip(&theirs) {
        for at in real.clone().filter(|&at| verdicts[at] != ours[at]) {
            let line = differences.entry(at).or_insert_with(|| format!("hedgerow {:?}", ours[at]));
            line.push_str(&format!(", {} {:?}", rival.name, verdicts[at]));
        }
    }
    for (at, line) in differences {
        eprintln!("reply {} differs: {line}", at + 1 - real.start);
    }
    Ok(())
}
