//! Prints the compiler's diagnostics.

use std::collections::HashSet;
use std::io::Write;

use crate::compiler::{Database, Diagnostic, Renderer};

/// Shows diagnostics on standard error, each once, though several policies may share an import.
pub(super) struct Reporter<'db> {
    renderer: Renderer<'db>,
    shown: HashSet<Diagnostic>,
}

impl<'db> Reporter<'db> {
    pub(super) fn new(db: &'db Database) -> Reporter<'db> {
        Reporter { renderer: Renderer::new(db), shown: HashSet::new() }
    }

    /// Returns whether any of them is an error.
    pub(super) fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> bool {
        let mut has_error = false;
        for diagnostic in diagnostics {
            has_error |= diagnostic.is_error();
            if !self.shown.contains(&diagnostic) {
                // There is nowhere left to report a failure to write to standard error.
                let _ = write!(anstream::stderr(), "{}", self.renderer.styled(&diagnostic));
                self.shown.insert(diagnostic);
            }
        }
        has_error
    }
}
