//! Turns POLICY and PATH arguments into loaded packs and the compiler's files.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::diagnostics::Reporter;
use super::{Status, Stop, files, terminal};
use crate::compile::Disk;
use crate::compiler::{self, Database, Db, Diagnostic, File};
use crate::load::with_model;
use crate::pack::builtin_names;
use crate::runtime::Pack;
use crate::support::suggest::nearest;
use crate::syntax::MAX_FILE_BYTES;

const MAX_PACK_BYTES: u64 = 256 << 20;

/// What an argument names.
enum Source {
    Policy(Vec<u8>),
    /// A built pack, or a CORE pack.
    Json(Vec<u8>),
    /// `std.NAME`, by its `NAME`.
    Standard(&'static str),
}

/// Loads a `.policy` file, a built pack, a CORE pack or `std.NAME`, printing its diagnostics.
pub(super) fn load(policy: &Path) -> Result<Pack, Stop> {
    let name = policy.display();
    let pack = match read(policy).map_err(Stop::Error)? {
        Source::Standard(module) => {
            let name = format!("std.{module}");
            if builtin_names().any(|built| built == name) {
                Pack::builtin(&name).map_err(|error| Stop::Error(error.to_string()))?
            } else {
                let db = Database::new(Disk).with_model(with_model);
                compile(&db, db.std_file(module).expect("the module is listed"))?
            }
        }
        Source::Json(bytes) => {
            let unreadable =
                |cause: &dyn std::fmt::Display| Stop::Error(format!("{name}: {cause}"));
            let json = str::from_utf8(&bytes).map_err(|error| unreadable(&error))?;
            Pack::from_json(json).map_err(|error| unreadable(&error))?
        }
        Source::Policy(bytes) => {
            let mut db = Database::new(Disk).with_model(with_model);
            let file = db.set_bytes(policy, bytes);
            compile(&db, file)?
        }
    };
    pack.warnings().iter().for_each(|warning| terminal::warning(&format!("{name}: {warning}")));
    Ok(pack)
}

fn compile(db: &Database, file: File) -> Result<Pack, Stop> {
    let pack = compiler::runnable(db, file).ok_or_else(|| {
        let errors =
            compiler::compile_diagnostics(db, file).into_iter().filter(Diagnostic::is_error);
        Reporter::new(db).report(errors);
        Stop::Reported(Status::Findings)
    })?;
    pack.cloned().map_err(|error| Stop::Error(error.to_string()))
}

/// The pack with its concepts fitted, if it compiles and has examples to fit or tests to run.
pub(super) fn scored(db: &Database, file: File) -> Result<Option<&Pack>, Stop> {
    let Some(pack) = compiler::compiled_pack(db, file) else { return Ok(None) };
    if !pack.program.needs_fitting() && !compiler::has_tests(db, file) {
        return Ok(None);
    }
    compiler::runnable(db, file).transpose().map_err(|error| Stop::Error(error.to_string()))
}

/// An error is a message that names its place.
fn read(path: &Path) -> Result<Source, String> {
    let module = path.to_str().and_then(|name| name.strip_prefix("std."));
    if let Some(module) = compiler::std_modules().find(|known| module == Some(known)) {
        return Ok(Source::Standard(module));
    }
    read_file(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound if module.is_some() && !files::is_policy(path) => {
            no_such_module(&path.display().to_string())
        }
        io::ErrorKind::NotFound
            if compiler::std_modules().any(|known| path == Path::new(known)) =>
        {
            format!("{0}: {error}; did you mean `std.{0}`?", path.display())
        }
        _ => format!("{}: {error}", path.display()),
    })
}

pub(super) fn no_such_module(name: &str) -> String {
    let known: Vec<String> =
        compiler::std_modules().map(|module| format!("std.{module}")).collect();
    match nearest(name, known.iter().map(String::as_str)) {
        Some(meant) => format!("there is no module `{name}`; did you mean `{meant}`?"),
        None => format!("there is no module `{name}`; the modules are {}", known.join(", ")),
    }
}

fn read_file(path: &Path) -> io::Result<Source> {
    let (file, mut bytes) = (fs::File::open(path)?, Vec::new());
    (&file).take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
    if files::is_policy(path) || !is_json(path) && !start.starts_with(b"{") {
        return Ok(Source::Policy(bytes));
    }
    file.take(MAX_PACK_BYTES).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_PACK_BYTES {
        let limit = MAX_PACK_BYTES >> 20;
        return Err(io::Error::other(format!("the pack is larger than the limit of {limit} MiB")));
    }
    Ok(Source::Json(bytes))
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// One of the files that PATH arguments stand for.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) file: File,
    /// It is a built pack or a CORE pack, not source.
    pub(super) is_pack: bool,
    /// It was named itself, not found in a folder.
    pub(super) is_named: bool,
}

/// Reads the policies and packs under `paths`, or under the current folder if there are none. What
/// can't be read is reported, and shows in the status.
pub(super) fn open(paths: &[PathBuf]) -> (Database, Vec<Target>, Status) {
    open_with(paths, true)
}

fn open_with(paths: &[PathBuf], packs: bool) -> (Database, Vec<Target>, Status) {
    let (mut db, mut targets, mut status) = (Database::new(Disk), Vec::new(), Status::Fine);
    let here = [PathBuf::from(".")];
    for path in if paths.is_empty() { &here } else { paths } {
        let is_named = !path.is_dir();
        for found in if is_named { vec![Ok(path.clone())] } else { policies_in(path, packs) } {
            let opened = found.and_then(|path| {
                let path = path.strip_prefix(".").unwrap_or(&path);
                Ok(match read(path)? {
                    Source::Standard(module) => (db.std_file(module).expect("it is listed"), false),
                    Source::Policy(bytes) => (db.set_bytes(path, bytes), false),
                    Source::Json(bytes) => (db.set_bytes(path, bytes), true),
                })
            });
            match opened {
                Ok((file, is_pack)) => targets.push(Target { file, is_pack, is_named }),
                Err(message) => {
                    terminal::error(&message);
                    status = Status::Trouble;
                }
            }
        }
    }
    let mut seen = HashSet::new();
    targets.retain(|target| seen.insert(target.file));
    (db, targets, status)
}

/// [`open`], for a command that needs source.
pub(super) fn open_sources(paths: &[PathBuf]) -> (Database, Vec<Target>, Status) {
    let (db, mut targets, mut status) = open_with(paths, false);
    for pack in targets.extract_if(.., |target| target.is_pack) {
        let name = pack.file.name(&db);
        terminal::error(&format!(
            "{name}: this is a pack; give the `.policy` file that it was built from"
        ));
        status = Status::Trouble;
    }
    (db, targets, status)
}

/// A folder without any policy stands for its packs, whatever `packs` is.
fn policies_in(folder: &Path, packs: bool) -> Vec<Result<PathBuf, String>> {
    let is_pack = |path: &Path| {
        // The keys of a pack's start, so that one which was cut short is still known, and a large
        // log is not read.
        let mut start = Vec::new();
        let read = |file: fs::File| file.take(1 << 20).read_to_end(&mut start);
        is_json(path)
            && path.is_file()
            && fs::File::open(path).and_then(read).is_ok()
            && (memchr::memmem::find(&start, b"\"commitment_ids\"").is_some()
                || is_cut_pack(&start)
                || path.with_extension("policy").is_file() && start.trim_ascii().is_empty())
    };
    let mut found = files::walk(folder, |path| files::is_policy(path) && path.is_file());
    if packs || found.is_empty() {
        found.extend(files::walk(folder, is_pack));
    }
    if found.is_empty() {
        found.push(Err(format!("{}: there is no `.policy` file in this folder", folder.display())));
    }
    found
}

/// Whether it starts as `build` starts a pack. CORE's other kinds of pack do too, but are whole.
fn is_cut_pack(start: &[u8]) -> bool {
    let inside = start.trim_ascii_start().strip_prefix(b"{").unwrap_or_default();
    inside.trim_ascii_start().starts_with(b"\"pack_id\"") && !start.trim_ascii_end().ends_with(b"}")
}
