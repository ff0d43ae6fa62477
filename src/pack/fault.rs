//! What is wrong with a pack, and where.

use std::fmt;
use std::ops::Range;

use super::json;
use crate::support::suggest::nearest;
use crate::vocabulary::ErrorKind;

/// Why a pack could not be loaded.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct LoadError {
    kind: ErrorKind,
    message: String,
}

impl LoadError {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What went wrong, for a program to act on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// An error or a warning about a pack's JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    /// The diagnostic that the same fault is in source, or `bad-pack` if it has none.
    pub(crate) code: &'static str,
    pub(super) kind: ErrorKind,
    pub(crate) message: String,
    pub(crate) path: Path,
    /// The bytes at fault. Where only the path is known, [`Fault::placed`] finds them.
    pub(crate) span: Option<Range<usize>>,
}

pub(super) const BAD_PACK: &str = "bad-pack";

/// Messages quote the file, which may hold anything.
const LONGEST_MESSAGE: usize = 600;

impl Fault {
    pub(super) fn new(code: &'static str, path: Path, message: impl AsRef<str>) -> Fault {
        let mut chars = message.as_ref().chars();
        let mut message = String::new();
        for c in chars.by_ref().take(LONGEST_MESSAGE) {
            if c.is_control() { message.extend(c.escape_default()) } else { message.push(c) }
        }
        message.extend(chars.next().map(|_| '…'));
        Fault { code, kind: ErrorKind::Malformed, message, path, span: None }
    }

    pub(super) fn at_byte(offset: usize, message: impl AsRef<str>) -> Fault {
        Fault { span: Some(offset..offset), ..Fault::new(BAD_PACK, Path::default(), message) }
    }

    pub(super) fn unknown<'a>(
        path: Path,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Fault {
        let hint = nearest(name, known).map(|name| format!("; did you mean `{name}`?"));
        let message = format!("there is no {what} `{name}`{}", hint.unwrap_or_default());
        Fault::new("unknown-id", path, message)
    }

    pub(super) fn placed(mut self, text: &str) -> Fault {
        self.span.get_or_insert_with(|| json::locate(text, &self.path));
        self
    }

    pub(super) fn into_error(self, text: &str) -> LoadError {
        let before = &text[..self.span.map_or(0, |span| span.start)];
        let line = before.matches('\n').count() + 1;
        let line_start = before.rsplit('\n').next().unwrap_or(before);
        let column = line_start.trim_start_matches(json::BOM).chars().count() + 1;
        let path = if self.path.0.is_empty() { String::new() } else { format!(" ({})", self.path) };
        LoadError::new(self.kind, format!("line {line}, column {column}{path}: {}", self.message))
    }
}

/// The way from the top of a JSON document to one of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Path(pub(super) Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Segment {
    Key(String),
    Index(usize),
}

impl Path {
    pub(super) fn top(key: &str) -> Path {
        Path::default().key(key)
    }

    pub(super) fn program(key: &str) -> Path {
        Path::top("hedgerow").key("program").key(key)
    }

    pub(super) fn key(&self, key: &str) -> Path {
        self.then(Segment::Key(key.to_owned()))
    }

    pub(super) fn index(&self, index: usize) -> Path {
        self.then(Segment::Index(index))
    }

    fn then(&self, segment: Segment) -> Path {
        Path(self.0.iter().cloned().chain([segment]).collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) if position == 0 => write!(f, "{}", key.escape_debug())?,
                Segment::Key(key) => write!(f, ".{}", key.escape_debug())?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
