//! The `hedgerow` command, for programs that ship it under their own entry point.

mod build;
mod check;
mod completions;
mod diagnostics;
mod diff;
mod eval;
mod explain;
mod files;
mod fmt;
mod hook;
mod init;
mod interrupt;
mod memory;
mod model;
mod pipeline;
mod policy;
mod report;
mod run;
#[cfg(feature = "serve")]
mod serve;
mod terminal;
mod test;
mod values;

use std::ffi::OsString;
use std::io;

use clap::{Parser, Subcommand};

/// Checks what an AI assistant may say, do and remember.
#[derive(Debug, Parser)]
#[command(name = "hedgerow", bin_name = "hedgerow", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 fine, 1 findings, 2 could not do the job.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Run a policy over transcripts
    Run(run::Args),
    /// Find the errors and doubtful rules in policies or packs
    Check(check::Args),
    /// Check and test policies, then write their packs
    Build(build::Args),
    /// Run the `test` blocks of policies
    Test(test::Args),
    /// Format policies in place
    Fmt(fmt::Args),
    /// Score a policy or a model on labelled transcripts
    Eval(eval::Args),
    /// Show what changed between two policies, and which turns it changes
    Diff(diff::Args),
    /// List, trace and erase what a store holds
    #[command(subcommand)]
    Memory(memory::Command),
    /// Enforce a policy over HTTP, as a proxy before a model or as a check that others call
    #[cfg(feature = "serve")]
    Serve(serve::Args),
    /// Enforce a policy from a coding agent's hooks
    Hook(hook::Args),
    /// Show a diagnostic's manual page, or a built-in module's source
    Explain(explain::Args),
    /// Write a starter policy and a sample transcript
    Init(init::Args),
    /// Start the language server on standard input and output
    Lsp {
        /// Accepted because some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// How a command ended. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    Findings = 1,
    Trouble = 2,
}

/// Why a command stopped early.
#[derive(Debug)]
enum Stop {
    /// It could not do the job, for this reason.
    Error(String),
    /// It has already said why.
    Reported(Status),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        match error.kind() {
            // The reader has all that it wanted, as in `| head`.
            io::ErrorKind::BrokenPipe => Stop::Reported(Status::Fine),
            _ => Stop::Error(error.to_string()),
        }
    }
}

type Ending = Result<Status, Stop>;

/// Runs the command line `args`, whose first item is the program's name, and returns the exit
/// status: 0 fine, 1 findings, 2 could not do the job.
pub fn main(args: impl IntoIterator<Item = OsString>) -> u8 {
    let ending = match Cli::try_parse_from(args) {
        Ok(cli) => dispatch(cli.command),
        Err(usage) => {
            let status = if usage.use_stderr() { Status::Trouble } else { Status::Fine };
            usage.print().map(|()| status).map_err(Stop::from)
        }
    };
    let status = match ending {
        Ok(status) | Err(Stop::Reported(status)) => status,
        Err(Stop::Error(message)) => {
            terminal::error(&message);
            Status::Trouble
        }
    };
    status as u8
}

fn dispatch(command: Command) -> Ending {
    match command {
        Command::Run(args) => run::run(args),
        Command::Check(args) => check::run(args),
        Command::Build(args) => build::run(args),
        Command::Test(args) => test::run(args),
        Command::Fmt(args) => fmt::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Memory(command) => memory::run(command),
        #[cfg(feature = "serve")]
        Command::Serve(args) => serve::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Init(args) => init::run(args),
        Command::Lsp { .. } => match crate::lsp::serve() {
            Ok(true) => Ok(Status::Fine),
            Ok(false) => Ok(Status::Findings),
            Err(error) => Err(Stop::Error(error.to_string())),
        },
        Command::Completions(args) => completions::run(args),
    }
}
