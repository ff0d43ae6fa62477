//! What could not be read or judged.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::transcript::{ReadError, Transcript};

/// The `error` record.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "type", rename = "error")]
pub(crate) struct Fault {
    file: Arc<str>,
    line: Option<u64>,
    pub(super) message: String,
    /// Set if the conversation was read, so that its other records and its `end` follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    conversation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<String>,
}

impl Fault {
    /// Places it at its turn's own line, if that has one.
    pub(crate) fn at(self, line: Option<std::num::NonZeroU64>) -> Fault {
        Fault { line: line.map(u64::from).or(self.line), ..self }
    }

    /// A fault in one turn of a conversation or, without a turn, in its memory.
    pub(crate) fn within(
        transcript: &Transcript,
        turn: Option<String>,
        cause: impl fmt::Display,
    ) -> Fault {
        let part = turn.as_ref().map_or("memory".to_owned(), |turn| format!("turn {turn}"));
        Fault {
            file: transcript.file.clone(),
            line: Some(transcript.line),
            message: format!("conversation {}, {part}: {cause}", transcript.id),
            conversation: Some(transcript.id.clone()),
            turn,
        }
    }
}

impl From<ReadError> for Fault {
    fn from(ReadError { file, line, message }: ReadError) -> Fault {
        Fault { file, line, message, conversation: None, turn: None }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}
