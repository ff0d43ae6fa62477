//! `hedgerow test`.

mod concepts;
mod coverage;
mod junit;

use std::io::Write;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};

use super::diagnostics::Reporter;
use super::policy;
use super::report::counted;
use super::terminal::one_line;
use super::terminal::{self, ERROR};
use super::{Ending, Status};
use crate::compiler::{self, Database, Diagnostic, File, Renderer};

const PASSED: Style = AnsiColor::Green.on_default();

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// Policies, `std.NAME` or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List the rules never seen both violated and upheld, and the gates that never fired
    #[arg(long)]
    coverage: bool,
    /// Fail if less than this share of rules is covered, from 0 to 100. Implies --coverage
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_coverage: Option<f64>,
    /// Skip the tests that reach a concept, and so neither load nor download the model
    #[arg(long)]
    no_model: bool,
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people
    Text,
    /// JUnit XML, for CI. Coverage and the scores of concepts go to standard error
    Junit,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|it| (0.0..=100.0).contains(it)).ok_or("expected a number from 0 to 100")
}

pub(super) fn run(args: Args) -> Ending {
    let (db, targets, status) = policy::open_sources(&args.paths);
    if targets.is_empty() {
        return Ok(status);
    }
    let db = if args.no_model { db } else { db.with_model(crate::load::with_model) };
    let files: Vec<File> = targets.iter().map(|target| target.file).collect();
    files.iter().try_for_each(|file| policy::scored(&db, *file).map(drop))?;
    let mut reporter = Reporter::new(&db);
    let broken = files.iter().filter(|file| reporter.report(errors(&db, **file))).count();
    let results = || files.iter().flat_map(|file| compiler::test_results(&db, *file));
    let (total, failed) =
        (results().count(), results().filter(|it| !it.failures.is_empty()).count());
    let skipped = results().filter(|it| it.was_skipped()).count();
    let concepts = if args.no_model { String::new() } else { concepts::report(&db, &files)? };
    if total == 0 && broken == 0 && concepts.is_empty() {
        terminal::warning("there are no tests; add a `test \"NAME\" { … }` block");
    }
    terminal::print(&match args.format {
        Format::Text => {
            listing(&db, &files)
                + &concepts
                + &tally(total - failed - skipped, failed, skipped, broken)
        }
        Format::Junit => junit::report(&db, &files),
    })?;
    if args.format == Format::Junit {
        write!(anstream::stderr(), "{concepts}")?;
    }
    let mut fails = failed > 0 || broken > 0;
    if args.coverage || args.min_coverage.is_some() {
        let (report, percent) = coverage::report(&db, &files);
        match args.format {
            Format::Text => terminal::print(&format!("\n{report}"))?,
            Format::Junit => write!(anstream::stderr(), "{report}")?,
        }
        if let Some(least) = args.min_coverage.filter(|least| percent < *least) {
            terminal::error(&format!("coverage is below the minimum of {least}%"));
            fails = true;
        }
    }
    Ok(status.max(if fails { Status::Findings } else { Status::Fine }))
}

fn errors(db: &Database, file: File) -> Vec<Diagnostic> {
    compiler::compile_diagnostics(db, file).into_iter().filter(Diagnostic::is_error).collect()
}

/// Every test under its file's name, and then each failure in full.
fn listing(db: &Database, files: &[File]) -> String {
    let (mut listing, mut failures) = (String::new(), String::new());
    let mut renderer = Renderer::new(db);
    for &file in files.iter().filter(|file| !compiler::test_results(db, **file).is_empty()) {
        listing += &format!("{}\n", one_line(file.name(db)));
        for test in compiler::test_results(db, file) {
            let (style, word) = match test.failures.is_empty() {
                _ if test.was_skipped() => (Style::new(), "skip"),
                true => (PASSED, "ok"),
                false => (ERROR, "FAILED"),
            };
            listing += &format!("  {style}{word:6}{style:#}  {}\n", one_line(&test.name));
            failures.extend(
                compiler::failure_errors(file, test).iter().map(|error| renderer.styled(error)),
            );
        }
        listing.push('\n');
    }
    listing + &failures
}

fn tally(passed: usize, failed: usize, skipped: usize, broken: usize) -> String {
    let skipped = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
    let broken =
        (broken > 0).then(|| format!("; {} did not compile", counted(broken as u64, "file")));
    format!("{passed} passed, {failed} failed{skipped}{}.\n", broken.unwrap_or_default())
}
