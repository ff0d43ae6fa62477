//! The one error that a binding meets.

use crate::pack::LoadError;
use crate::runtime::RunError;
use crate::vocabulary::ErrorKind;

/// Any of the crate's errors, with its kind.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl ToString) -> Error {
        Error { kind, message: message.to_string() }
    }

    pub(crate) fn malformed(cause: impl ToString) -> Error {
        Error::new(ErrorKind::Malformed, cause)
    }

    /// What went wrong, for a program to act on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

macro_rules! from {
    ($($error:ty),+) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Error {
                Error::new(error.kind(), error)
            }
        }
    )+};
}
from!(LoadError, RunError);
#[cfg(feature = "compiler")]
from!(crate::compile::CompileError);
