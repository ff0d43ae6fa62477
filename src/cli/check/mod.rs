//! `hedgerow check`.

mod built;
mod lines;
mod sarif;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use super::policy;
use super::report::counted;
use super::{Ending, Status, terminal};
use crate::compiler::{self, Database, Diagnostic, Renderer};

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Policies, built packs, CORE packs, `std.NAME` or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// With the source, for people
    Text,
    /// One JSON object a line
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub(super) fn run(args: Args) -> Ending {
    let (db, targets, status) = policy::open(&args.paths);
    let has_source = targets.iter().any(|target| !target.is_pack);
    let check = |target: &policy::Target| match target.is_pack {
        true => {
            let mut found = built::diagnostics(&db, target.file);
            // Its policy has the same warnings, at better places.
            found.retain(|it| it.is_error() || target.is_named || !has_source);
            found
        }
        false => compiler::diagnostics(&db, target.file),
    };
    let mut found: Vec<Diagnostic> = targets.iter().flat_map(check).collect();
    // An error in an import is found once for each file that imports it.
    let mut seen = HashSet::new();
    found.retain(|it| seen.insert((it.place, it.code, it.message.clone())));

    terminal::print(&formatted(&db, &found, args.format, status == Status::Fine))?;
    if args.format == Format::Text && !targets.is_empty() {
        // There is nowhere left to report a failure to write to standard error.
        let _ = writeln!(anstream::stderr(), "{}", tally(targets.len(), &found));
    }
    let fails = found.iter().any(|it| it.is_error() || args.deny_warnings);
    Ok(status.max(if fails { Status::Findings } else { Status::Fine }))
}

fn formatted(db: &Database, found: &[Diagnostic], format: Format, read_all: bool) -> String {
    let mut renderer = Renderer::new(db);
    match format {
        Format::Text => found.iter().map(|it| renderer.styled(it)).collect(),
        Format::Json => found.iter().map(|it| lines::json(db, &mut renderer, it)).collect(),
        Format::Github => found.iter().map(|it| lines::github(db, &mut renderer, it)).collect(),
        Format::Sarif => sarif::log(db, &mut renderer, found, read_all),
    }
}

fn tally(files: usize, found: &[Diagnostic]) -> String {
    let files = counted(files as u64, "file");
    let errors = found.iter().filter(|it| it.is_error()).count();
    let Some(first) = found.iter().min_by_key(|it| it.severity) else {
        return format!("Checked {files}: no errors or warnings.");
    };
    let (errors, warnings) =
        (counted(errors as u64, "error"), counted((found.len() - errors) as u64, "warning"));
    format!("Checked {files}: {errors}, {warnings}. See `hedgerow explain {}`.", first.code)
}

/// The help and the notes as one text, for formats that have one place for both.
fn advice(diagnostic: &Diagnostic) -> Option<String> {
    let parts: Vec<&str> =
        diagnostic.help.iter().chain(&diagnostic.notes).map(|it| &**it).collect();
    (!parts.is_empty()).then(|| parts.join("\n"))
}

fn message_with_advice(diagnostic: &Diagnostic) -> String {
    let advice = advice(diagnostic).map(|advice| format!("\nhelp: {advice}"));
    format!("{}{}", diagnostic.message, advice.unwrap_or_default())
}
