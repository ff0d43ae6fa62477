//! What was read with a doubt, or not at all. Like warnings are counted, so that a file gives a
//! few lines however long it is.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

/// How many topics one file may have before the rest are counted as one.
const MAX_TOPICS: usize = 20;
const OTHER_TOPICS: &str = "";

/// A warning that has yet to be given its place.
pub(super) struct Note {
    /// Notes on one topic are counted as one warning, in the words of the first.
    pub(super) topic: Cow<'static, str>,
    pub(super) message: String,
}

impl Note {
    pub(super) fn new(topic: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Note {
        Note { topic: topic.into(), message: message.into() }
    }
}

/// The `warning` record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename = "warning")]
pub(crate) struct Warning {
    pub(crate) file: Arc<str>,
    /// Of the first place.
    pub(crate) line: Option<u64>,
    pub(crate) message: String,
    /// How many places it stands for.
    pub(crate) count: u64,
    #[serde(skip)]
    topic: Cow<'static, str>,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message)?,
            None => write!(f, "{}: {}", self.file, self.message)?,
        }
        if self.count > 1 { write!(f, " (and {} more like it)", self.count - 1) } else { Ok(()) }
    }
}

impl Warning {
    /// Names the files that a folder or an archive holds beside its transcripts.
    pub(crate) fn skipped(place: &str, names: &[String]) -> Option<Warning> {
        let more = if names.len() > 5 { ", …" } else { "" };
        let listed = names[..names.len().min(5)].join(", ");
        let message = match names.len() {
            0 => return None,
            1 => format!("skipped {listed}, which is not named like a transcript"),
            n => format!("skipped {n} that are not named like transcripts: {listed}{more}"),
        };
        Some(Warning { file: place.into(), line: None, message, count: 1, topic: "skipped".into() })
    }
}

/// The warnings of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Warnings(Vec<Warning>);

impl Warnings {
    pub(super) fn note(&mut self, file: &Arc<str>, line: Option<u64>, note: Note) {
        let Note { topic, message } = note;
        self.add(Warning { file: Arc::clone(file), line, message, count: 1, topic });
    }

    /// Whether it was the first on its topic.
    pub(crate) fn add(&mut self, mut warning: Warning) -> bool {
        let find = |known: &[Warning], topic: &str| known.iter().position(|it| it.topic == topic);
        if self.0.len() >= MAX_TOPICS && find(&self.0, &warning.topic).is_none() {
            warning.topic = OTHER_TOPICS.into();
        }
        let Some(at) = find(&self.0, &warning.topic) else {
            self.0.push(warning);
            return true;
        };
        let known = &mut self.0[at];
        known.count += warning.count;
        if warning.line < known.line {
            (known.line, known.message) = (warning.line, warning.message);
        }
        false
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The file that they are about.
    pub(crate) fn file(&self) -> Option<&str> {
        self.0.first().map(|warning| &*warning.file)
    }
}

impl From<Option<Warning>> for Warnings {
    fn from(warning: Option<Warning>) -> Warnings {
        Warnings(Vec::from_iter(warning))
    }
}

impl IntoIterator for Warnings {
    type Item = Warning;
    type IntoIter = std::vec::IntoIter<Warning>;

    /// In the order of their lines.
    fn into_iter(mut self) -> Self::IntoIter {
        self.0.sort_by_key(|warning| warning.line);
        self.0.into_iter()
    }
}
