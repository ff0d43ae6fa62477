//! `hedgerow explain`.

use anstyle::Style;

use super::{Ending, Status, Stop, policy, terminal};
use crate::compiler::{Code, Severity, std_modules, std_sources};
use crate::support::suggest::nearest;

const HEADING: Style = Style::new().bold();

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// A diagnostic's code, such as `unknown-id`, or a module, such as `std.english`. Without one,
    /// lists them all
    #[arg(value_name = "CODE|std.NAME")]
    topic: Option<String>,
}

pub(super) fn run(args: Args) -> Ending {
    terminal::print(&match args.topic.as_deref() {
        None => index(),
        Some(topic) if let Some(code) = Code::from_word(topic) => page(code),
        Some(topic) => source(topic).ok_or_else(|| Stop::Error(unknown(topic)))?,
    })?;
    Ok(Status::Fine)
}

fn index() -> String {
    let mut index = String::new();
    for (heading, severity) in [("Errors", Severity::Error), ("Warnings", Severity::Warning)] {
        index += &format!("{HEADING}{heading}{HEADING:#}\n");
        for code in Code::ALL.iter().filter(|code| code.severity() == severity) {
            index += &format!("  {code:20} {}\n", code.summary());
        }
        index.push('\n');
    }
    index += &format!("{HEADING}Modules{HEADING:#}\n");
    index.extend(std_modules().map(|module| format!("  std.{module}\n")));
    index
}

/// The page for a terminal: code is indented rather than fenced.
fn page(code: Code) -> String {
    let mut page = format!("{HEADING}{code}{HEADING:#} ({})\n\n", code.severity());
    let mut is_code = false;
    for line in code.page().lines() {
        match line.strip_prefix("### ") {
            _ if line.starts_with("```") => is_code = !is_code,
            _ if is_code && !line.is_empty() => page += &format!("    {line}\n"),
            Some(heading) => page += &format!("{HEADING}{heading}{HEADING:#}\n"),
            None => page += &format!("{line}\n"),
        }
    }
    page
}

/// A module's text, followed by that of each of its parts.
fn source(topic: &str) -> Option<String> {
    let mut files = std_sources(topic.strip_prefix("std.")?).into_iter();
    let (_, module) = files.next()?;
    let parts = files.map(|(path, text)| format!("\n// ==== {path} ====\n\n{text}"));
    Some(std::iter::once(module.to_owned()).chain(parts).collect())
}

fn unknown(topic: &str) -> String {
    if topic.starts_with("std.") {
        return policy::no_such_module(topic);
    }
    let module =
        std_modules().find(|module| *module == topic).map(|module| format!("std.{module}"));
    match module.as_deref().or_else(|| nearest(topic, Code::WORDS.iter().copied())) {
        Some(meant) => format!("there is no diagnostic `{topic}`; did you mean `{meant}`?"),
        None => format!("there is no diagnostic `{topic}`; `hedgerow explain` lists them"),
    }
}
