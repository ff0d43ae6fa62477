//! `hedgerow build`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::diagnostics::Reporter;
use super::policy::{self, Target};
use super::terminal::one_line;
use super::{Ending, Status, Stop, files, terminal};
use crate::compiler::{self, Code, Database, Diagnostic, Place};
use crate::runtime::Pack;
use crate::{load, pack};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Policies, or folders of them [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder to write each NAME.json in
    #[arg(short, long, value_name = "DIR", default_value = ".")]
    output: PathBuf,
    /// Write nothing, and fail if a pack is stale or missing
    #[arg(long)]
    check: bool,
    /// Write the standard library as `packs/built/` holds it
    #[arg(long, hide = true)]
    pooled: bool,
}

pub(super) fn run(args: Args) -> Ending {
    let (db, targets, mut status) = policy::open_sources(&args.paths);
    // The standard library's concepts are all learned, so there is nothing to fit.
    let db = if args.pooled { db } else { db.with_model(load::with_model) };
    let mut reporter = Reporter::new(&db);
    let mut clashes = name_clashes(&db, &targets);
    let (mut has_pack, mut pool) = (false, BTreeMap::new());
    for target in &targets {
        let (file, name) = (target.file, target.file.name(&db));
        let is_pack = compiler::pack_name(&db, file).is_some();
        let clash = clashes.remove(&file);
        has_pack |= is_pack;
        let fitted = policy::scored(&db, file)?.map(Pack::compiled);
        let tests = compiler::test_results(&db, file).iter();
        let failures = tests.flat_map(|test| compiler::failure_errors(file, test));
        let found = compiler::diagnostics(&db, file).into_iter().chain(failures);
        let has_errors = reporter.report(found.chain(clash));
        let outcome = match fitted.or(compiler::compiled_pack(&db, file)).filter(|_| !has_errors) {
            Some(pack) if is_pack && args.pooled => {
                let module = Path::new(name).file_stem().unwrap_or_default();
                pool.insert(format!("std.{}", module.display()), pack);
                Status::Fine
            }
            Some(pack) if is_pack => {
                let name = format!("{}.json", pack.name);
                emit(&name, &json_replacing(&args.output.join(&name), pack), &args)?
            }
            Some(_) if !target.is_named => Status::Fine,
            Some(_) => {
                terminal::error(&format!(
                    "{name} has no `pack` declaration; add `pack NAME {{}}` to build it"
                ));
                Status::Findings
            }
            None => {
                terminal::error(&format!("{name} was not built"));
                Status::Findings
            }
        };
        status = status.max(outcome);
    }
    if args.pooled && status == Status::Fine {
        for (name, contents) in pack::pooled(&pool) {
            status = status.max(emit(name, &contents, &args)?);
        }
    }
    if !has_pack && status == Status::Fine {
        terminal::error("there is nothing to build: no policy has a `pack` declaration");
        return Ok(Status::Findings);
    }
    Ok(status)
}

/// An error for each policy whose pack would be written to the same file as another's.
fn name_clashes(db: &Database, targets: &[Target]) -> HashMap<compiler::File, Diagnostic> {
    // Some file systems ignore letter case.
    let mut first_with: HashMap<String, Place> = HashMap::new();
    let mut clashes = HashMap::new();
    for (name, place) in targets.iter().filter_map(|target| compiler::pack_name(db, target.file)) {
        let first = *first_with.entry(name.to_lowercase()).or_insert(place);
        if first == place {
            continue;
        }
        for (one, other) in [(place, first), (first, place)] {
            let error =
                Diagnostic::new(Code::DuplicateId, one, format!("two packs are named `{name}`"))
                    .related(other, "the other one")
                    .help("rename one, or build them into different folders");
            clashes.insert(one.file, error);
        }
    }
    clashes
}

/// The pack's file, in which weights that only round differently stay as they are at `path`.
fn json_replacing(path: &Path, pack: &pack::CompiledPack) -> String {
    let has_weights = pack.program.concepts.iter().any(|concept| concept.fitted.is_some());
    let old = (has_weights && path.is_file()).then(|| fs::read_to_string(path).ok()).flatten();
    let Some(old) = old.and_then(|json| pack::from_json(&json).ok()) else {
        return pack::to_json(pack);
    };
    let mut pack = pack.clone();
    pack.program.keep_weights_of(&old.pack.program);
    pack::to_json(&pack)
}

fn emit(name: &str, json: &str, args: &Args) -> Result<Status, Stop> {
    let path = args.output.join(name);
    let shown = one_line(&path.strip_prefix(".").unwrap_or(&path).display().to_string());
    let (status, line) = match (path.is_file().then(|| fs::read(&path)), args.check) {
        (Some(Ok(old)), _) if is_same(&old, json) => {
            (Status::Fine, format!("{shown} is up to date"))
        }
        (Some(Ok(_)), true) => {
            (Status::Findings, format!("{shown} is stale; build it again without `--check`"))
        }
        (None, true) => {
            (Status::Findings, format!("{shown} is missing; build it without `--check`"))
        }
        (Some(Err(error)), true) => return Ok(trouble(&shown, &error)),
        (_, false) => match write(&args.output, &path, json) {
            Ok(()) => (Status::Fine, format!("Wrote {shown}")),
            Err(error) => return Ok(trouble(&shown, &error)),
        },
    };
    terminal::print(&format!("{line}\n"))?;
    Ok(status)
}

/// Git on Windows gives a file other line ends, and an editor a byte-order mark.
fn is_same(old: &[u8], json: &str) -> bool {
    str::from_utf8(old).is_ok_and(|old| old.trim_start_matches('\u{feff}').lines().eq(json.lines()))
}

fn write(folder: &Path, path: &Path, json: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    files::write_whole(path, json.as_bytes())
}

fn trouble(path: &str, error: &io::Error) -> Status {
    terminal::error(&format!("{path}: {error}"));
    Status::Trouble
}
