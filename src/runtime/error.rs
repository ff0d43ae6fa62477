//! Why a message could not be judged.

use crate::text::{Budget, OutOfBudget};
use crate::vocabulary::ErrorKind;

/// The steps that the rules may spend on one message.
const STEPS_PER_MESSAGE: u64 = 100_000_000;

/// What each byte adds to that. The limit is for work that grows faster than the text, and reading a
/// long message once, sentence by sentence, must not use it up.
const STEPS_PER_BYTE: u64 = 64;

/// The work that may be spent on a text of this many bytes.
pub(super) fn budget(bytes: usize) -> Budget {
    Budget(STEPS_PER_MESSAGE + STEPS_PER_BYTE * bytes as u64)
}

/// Why a message could not be judged. It still counts as a turn, and the conversation can go on.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct RunError {
    kind: ErrorKind,
    message: String,
}

impl RunError {
    pub(super) fn new(kind: ErrorKind, message: String) -> RunError {
        RunError { kind, message }
    }

    /// What went wrong, for a program to act on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Fails if what was just evaluated needed a model that the pack was linked without.
    pub(super) fn unless_model(lacked_model: &mut bool) -> Result<(), RunError> {
        match std::mem::take(lacked_model) {
            true => Err(RunError::new(ErrorKind::NoModel, "this needs the model".to_owned())),
            false => Ok(()),
        }
    }

    /// `doing` names the rule, or the other work, that took the last step.
    pub(super) fn out_of_budget(_: OutOfBudget, doing: &str) -> RunError {
        RunError::new(
            ErrorKind::TooMuchWork,
            format!(
                "the limit of {STEPS_PER_MESSAGE} steps of work on one message was reached in {doing}"
            ),
        )
    }
}
