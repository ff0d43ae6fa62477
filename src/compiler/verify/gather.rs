//! A policy's diagnostics, gathered and in order.

use std::collections::HashMap;

use super::findings::findings;
use super::retest::test_failures;
use crate::compiler::check::passes::compile;
use crate::compiler::emit::pattern_limit::pattern_overflow;
use crate::compiler::report::diagnostic::Diagnostic;
use crate::compiler::resolve::modules::ROOT;
use crate::compiler::source::db::{Db, File};

/// What stops the policy from running, in it and in its imports, with the warnings that need no
/// analysis.
pub(crate) fn compile_diagnostics(db: &dyn Db, root: File) -> Vec<Diagnostic> {
    let compilation = compile(db, root);
    let mut found = compilation.diagnostics.clone();
    found.extend(pattern_overflow(db, root).cloned());
    // Nobody can mend a built-in file, so a fault that shows there belongs to its import.
    let is_built_in = |file: File| file != root && file.std_path(db).is_some();
    sorted(db, root, found.into_iter().map(|it| move_to_root(db, root, it, is_built_in)).collect())
}

/// Everything that `hedgerow check` reports.
pub(crate) fn diagnostics(db: &dyn Db, root: File) -> Vec<Diagnostic> {
    let mut found = compile_diagnostics(db, root);
    found.extend_from_slice(findings(db, root));
    sorted(db, root, found)
}

/// [`diagnostics`] and failed tests, all placed in `root`: one in an import is on that import.
pub(crate) fn editor_diagnostics(db: &dyn Db, root: File) -> Vec<Diagnostic> {
    let found = diagnostics(db, root).into_iter().chain(test_failures(db, root).iter().cloned());
    sorted(db, root, found.map(|it| move_to_root(db, root, it, |file| file != root)).collect())
}

fn move_to_root(
    db: &dyn Db,
    root: File,
    mut diagnostic: Diagnostic,
    is_foreign: impl Fn(File) -> bool,
) -> Diagnostic {
    let origin = diagnostic.place;
    if !is_foreign(origin.file) {
        return diagnostic;
    }
    let compilation = compile(db, root);
    let modules = &compilation.names.modules;
    let import = modules.id_of(origin.file).and_then(|module| modules.route(ROOT, module));
    let (place, label) = match diagnostic.related.iter().position(|(place, _)| place.file == root) {
        Some(own) => diagnostic.related.remove(own),
        None => (import.unwrap_or_else(|| compilation.header_place()), "imported here".to_owned()),
    };
    diagnostic.message = format!("in `{}`: {}", origin.file.name(db), diagnostic.message);
    let origin_label = std::mem::replace(&mut diagnostic.label, label);
    diagnostic.related.insert(0, (origin, origin_label));
    diagnostic.fixes.clear();
    Diagnostic { place, ..diagnostic }
}

/// By file in order, then from the top.
fn sorted(db: &dyn Db, root: File, mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let files = compile(db, root).names.modules.list.iter().map(|module| module.file);
    let positions: HashMap<File, usize> = files.zip(0..).collect();
    found.sort_by_key(|it| (positions.get(&it.place.file).copied(), it.place.span, it.code));
    found
}
