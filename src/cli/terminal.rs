//! Prints, and makes users' text safe to print.

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::Stop;
use crate::support::inert::push_inert;
pub(super) use crate::support::inert::steers;

pub(super) const ERROR: Style = AnsiColor::Red.on_default().bold();
pub(super) const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub(super) fn error(message: &str) {
    tell(ERROR, "error", message);
}

pub(super) fn warning(message: &str) {
    tell(WARNING, "warning", message);
}

fn tell(style: Style, label: &str, message: &str) {
    // There is nowhere left to report a failure to write to standard error.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}: {}", inert(message));
}

/// Spells out the characters that would steer a terminal. Line feeds and tabs stay.
pub(super) fn inert(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    push_inert(&mut shown, text.chars());
    Cow::Owned(shown)
}

/// Standard output, gathered so that a reader who leaves early cannot change the exit status.
pub(super) fn print(text: &str) -> Result<(), Stop> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// A name, safe to print within one line.
pub(super) fn one_line(text: &str) -> String {
    inert(text).replace('\n', "\\n")
}
