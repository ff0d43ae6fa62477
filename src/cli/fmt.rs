//! `hedgerow fmt`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::diagnostics::Reporter;
use super::{Ending, Status, Stop, files, terminal};
use crate::compiler::{self, Database, NoFiles};
use crate::syntax::{self, MAX_FILE_BYTES};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Policies, or folders of them; `-` formats standard input to standard output
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Change nothing; list the files that are not formatted, and fail if there are any
    #[arg(long)]
    check: bool,
}

const STDIN: &str = "<stdin>";

pub(super) fn run(args: Args) -> Ending {
    let mut status = Status::Fine;
    for path in &args.paths {
        if path == Path::new("-") {
            status = status.max(filter(args.check)?);
            continue;
        }
        let found = files::walk(path, files::is_policy);
        if found.is_empty() {
            terminal::warning(&format!("{}: no `.policy` files here", path.display()));
        }
        for file in found {
            status = status.max(
                match file.map_err(Stop::Error).and_then(|f| in_place(&f, args.check)) {
                    Err(Stop::Error(message)) => {
                        terminal::error(&message);
                        Status::Trouble
                    }
                    ending => ending?,
                },
            );
        }
    }
    Ok(status)
}

fn filter(check: bool) -> Ending {
    let bytes = read(io::stdin()).map_err(|cause| Stop::Error(format!("{STDIN}: {cause}")))?;
    let formatted = formatted(Path::new(STDIN), &bytes);
    // An editor puts the output in place of its buffer, so text with errors goes through too.
    match &formatted {
        _ if check => {}
        Some(formatted) => io::stdout().write_all(formatted)?,
        None => drop(io::copy(&mut bytes.as_slice().chain(io::stdin()), &mut io::stdout())?),
    }
    match formatted {
        Some(formatted) if check && formatted != bytes => unformatted(STDIN),
        Some(_) => Ok(Status::Fine),
        None => Ok(Status::Findings),
    }
}

fn in_place(path: &Path, check: bool) -> Ending {
    let path = path.strip_prefix(".").unwrap_or(path);
    let name = path.display().to_string();
    let placed = |cause: io::Error| Stop::Error(format!("{name}: {cause}"));
    let bytes = File::open(path).and_then(read).map_err(placed)?;
    match formatted(path, &bytes) {
        None => Ok(Status::Findings),
        Some(formatted) if formatted == bytes => Ok(Status::Fine),
        Some(_) if check => unformatted(&name),
        Some(formatted) => {
            files::write_whole(path, &formatted).map_err(placed)?;
            Ok(Status::Fine)
        }
    }
}

/// Stops once there is more than a policy may have.
fn read(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The formatted text, unless it has syntax errors, which are shown as `check` shows them.
fn formatted(path: &Path, bytes: &[u8]) -> Option<Vec<u8>> {
    let formatted = str::from_utf8(bytes).ok().and_then(syntax::format);
    if formatted.is_none() {
        let mut db = Database::new(NoFiles);
        let file = db.set_bytes(path, bytes.to_vec());
        Reporter::new(&db).report(compiler::syntax_errors(&db, file));
    }
    formatted.map(String::into_bytes)
}

fn unformatted(name: &str) -> Ending {
    // The status must tell even if nobody reads the list to its end.
    let _ = writeln!(io::stdout(), "{} is not formatted", terminal::inert(name));
    Ok(Status::Findings)
}
