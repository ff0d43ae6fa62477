//! A boundary, and all that it reads, can be changed only from its own file or one that it imports.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};

use super::compilation::Compilation;
use crate::compiler::report::diagnostic::{Code, Diagnostic};
use crate::compiler::resolve::declarations::{DeclId, Declaration};
use crate::compiler::resolve::graph;
use crate::compiler::resolve::modules::ModuleId;
use crate::syntax::ast::Keyword;

pub(crate) fn check(compilation: &Compilation, out: &mut Vec<Diagnostic>) {
    let names = &compilation.names;
    // By original, the overrides and extensions that have not been reported yet.
    let mut changes: HashMap<DeclId, Vec<DeclId>> = HashMap::new();
    changes.extend(names.extensions.iter().map(|(original, all)| (*original, all.clone())));
    let mut boundaries: BTreeMap<ModuleId, Vec<DeclId>> = BTreeMap::new();
    for (id, decl) in names.decls.iter().enumerate() {
        if decl.is_override() && names.original(id) != id {
            changes.entry(names.original(id)).or_default().push(id);
        }
        if decl.keyword() == Keyword::Boundary {
            boundaries.entry(decl.module).or_default().push(id);
        }
    }
    if changes.is_empty() {
        return;
    }
    for (module, boundaries) in boundaries {
        for (read, boundary) in graph::reached(&compilation.reads, boundaries) {
            let Some(changes) = changes.get_mut(&names.original(read)) else { continue };
            let is_foreign =
                |change: &mut DeclId| !names.modules.sees(module, names.decls[*change].module);
            for change in changes.extract_if(.., is_foreign) {
                out.push(sealed(&names.decls[change], &names.decls[boundary], read == boundary));
            }
        }
    }
}

fn sealed(change: &Declaration, boundary: &Declaration, is_itself: bool) -> Diagnostic {
    let (name, id) = (change.name(), boundary.name());
    let verb = if change.is_override() { "overridden" } else { "extended" };
    let (message, label, help) = if is_itself {
        (
            format!("the imported boundary `{id}` cannot be overridden"),
            "declared as a boundary here".to_owned(),
            "to be stricter, add a boundary of your own under another name",
        )
    } else {
        (
            format!("`{name}` cannot be {verb}, because the imported boundary `{id}` reads it"),
            format!("this boundary reads `{name}`, directly or through other names"),
            "declare what you need under another name, and read that in your own rules",
        )
    };
    Diagnostic::new(Code::Sealed, change.name_place(), message)
        .label("sealed")
        .related(boundary.name_place(), label)
        .help(help)
}
