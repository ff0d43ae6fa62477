//! Tells of what the readers did not understand: a line for each kind in each file.

use crate::cli::terminal;
use crate::cli::terminal::one_line;
use crate::transcript::{Warning, Warnings};

pub(super) struct Teller {
    /// Those of the file that is being read, which are told once their counts are known.
    pending: Warnings,
    /// Whether they are errors.
    strict: bool,
    pub(super) total: u64,
}

impl Teller {
    pub(super) fn new(strict: bool) -> Teller {
        Teller { pending: Warnings::default(), strict, total: 0 }
    }

    pub(super) fn add(&mut self, warnings: Warnings) {
        for warning in warnings {
            if self.pending.file() != Some(&warning.file) {
                self.flush();
            }
            self.total += warning.count;
            let early = is_pipe(&warning).then(|| warning.clone());
            if self.pending.add(warning)
                && let Some(warning) = early
            {
                self.tell(&warning);
            }
        }
    }

    pub(super) fn flush(&mut self) {
        let pending = std::mem::take(&mut self.pending).into_iter();
        pending.filter(|it| !is_pipe(it) || it.count > 1).for_each(|it| self.tell(&it));
    }

    fn tell(&self, warning: &Warning) {
        let tell = if self.strict { terminal::error } else { terminal::warning };
        tell(&one_line(&warning.to_string()));
    }
}

/// A pipe may never end, so the first of each kind is told at once.
fn is_pipe(warning: &Warning) -> bool {
    &*warning.file == "-"
}
