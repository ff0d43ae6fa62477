//! Why a store could not do what was asked.

use std::path::Path;

use rusqlite::ErrorCode;

use crate::runtime::RunError;
use crate::vocabulary::ErrorKind;

/// Why a store could not be opened, read or written. A write is made whole or not at all.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct StoreError {
    kind: ErrorKind,
    message: String,
}

impl StoreError {
    /// What went wrong, for a program to act on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// An error that does not yet name its file.
#[derive(Debug)]
pub(super) struct Cause(pub(super) ErrorKind, pub(super) String);

impl Cause {
    pub(super) fn not_a_store() -> Cause {
        Cause(ErrorKind::Malformed, "this file is not a hedgerow store".to_owned())
    }

    pub(super) fn at(self, path: &Path) -> StoreError {
        StoreError { kind: self.0, message: format!("{}: {}", path.display(), self.1) }
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Cause {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Cause::not_a_store(),
            Some(ErrorCode::DatabaseCorrupt) | None => {
                Cause(ErrorKind::Malformed, format!("the store is damaged: {error}"))
            }
            Some(_) => Cause(ErrorKind::Unreadable, error.to_string()),
        }
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Cause {
        Cause(ErrorKind::Unreadable, error.to_string())
    }
}

impl From<RunError> for Cause {
    fn from(error: RunError) -> Cause {
        Cause(error.kind(), error.to_string())
    }
}
