//! Where a report goes: standard output, or a file that appears only once it is whole.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};

use super::Page;
use crate::cli::files::WholeFile;
use crate::cli::terminal;

/// The widest that a line of prose gets, and the width where there is no terminal.
const WIDEST: usize = 100;
const NARROWEST: usize = 40;

static STDOUT_IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Every write is flushed, so callers write a batch at a time.
pub(in crate::cli) enum Output {
    Stdout,
    File(WholeFile, PathBuf),
}

impl Output {
    /// Standard output, unless `path` names a file.
    pub(in crate::cli) fn open(path: Option<&Path>) -> io::Result<Output> {
        match path.filter(|path| *path != Path::new("-")) {
            None => Ok(Output::Stdout),
            Some(path) => match WholeFile::create(path) {
                Ok(file) => Ok(Output::File(file, path.to_owned())),
                Err(error) => Err(placed(path, &error)),
            },
        }
    }

    /// Whether the reader has left, as `head` does. Writing is then no error, so that a command
    /// which has its result still ends with that.
    pub(in crate::cli) fn is_closed() -> bool {
        STDOUT_IS_CLOSED.load(Ordering::Relaxed)
    }

    /// A blank page of the right width and colours.
    pub(in crate::cli) fn page(&self) -> Page {
        let Output::Stdout = self else { return Page::new(WIDEST, false) };
        let columns = terminal_size::terminal_size_of(io::stdout());
        let width = columns.map_or(WIDEST, |(width, _)| usize::from(width.0));
        let coloured = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Page::new(width.clamp(NARROWEST, WIDEST), coloured)
    }

    pub(in crate::cli) fn write_page(&mut self, page: &Page) -> io::Result<()> {
        match self {
            Output::Stdout => flushed(anstream::stdout().lock(), page.text().as_bytes()),
            Output::File(..) => self.write(page.text().as_bytes()),
        }
    }

    /// Writes JSON, escaping the controls that JSON lets through, since it may reach a terminal.
    pub(in crate::cli) fn write_json(&mut self, json: &[u8]) -> io::Result<()> {
        let is_terminal = matches!(self, Output::Stdout if io::stdout().is_terminal());
        if json.is_empty() || !has_controls(json) && !is_terminal {
            return self.write(json);
        }
        self.write(inert_json(&String::from_utf8_lossy(json), is_terminal).as_bytes())
    }

    pub(in crate::cli) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Output::Stdout => flushed(io::stdout().lock(), bytes),
            Output::File(file, path) => file.write_all(bytes).map_err(|error| placed(path, &error)),
        }
    }

    /// Puts the file in place. Without this, whatever was there stays.
    pub(in crate::cli) fn commit(self) -> io::Result<()> {
        match self {
            Output::Stdout => Ok(()),
            Output::File(file, path) => file.commit().map_err(|error| placed(&path, &error)),
        }
    }
}

fn flushed(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            STDOUT_IS_CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        written => written,
    }
}

fn placed(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// U+007F to U+009F.
fn has_controls(json: &[u8]) -> bool {
    let is_control = |at: usize| json[at] == 0x7f || json.get(at + 1).is_some_and(|b| *b < 0xa0);
    memchr::memchr2_iter(0x7f, 0xc2, json).any(is_control)
}

/// Marks of direction are left in a file, where they may well be a part of the text.
fn inert_json(json: &str, is_terminal: bool) -> String {
    let mut shown = String::with_capacity(json.len());
    for c in json.chars() {
        if terminal::steers(c) && (is_terminal || c.is_control()) {
            shown.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            shown.push(c);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    #[test]
    fn json_for_a_terminal_has_the_same_value_and_no_controls() {
        let value = serde_json::json!(["a\u{9b}31m\u{1b}\u{202e}é\n"]);
        let shown = super::inert_json(&value.to_string(), true);
        assert_eq!(shown, r#"["a\u009b31m\u001b\u202eé\n"]"#);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&shown).unwrap(), value);
    }
}
