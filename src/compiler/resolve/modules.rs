//! The files that a policy imports, each once, in *order*: a file, then each import in turn.

use std::collections::{HashMap, HashSet};

use super::graph::{self, NodeSet};
use crate::compiler::parse::pieces::{pieces, whole_file_error};
use crate::compiler::report::diagnostic::{Code, Diagnostic, Place, unknown_word};
use crate::compiler::source::db::{Db, File};
use crate::compiler::source::stdlib::std_modules;
use crate::syntax::Span;
use crate::syntax::ast::{self, DeclKind, Keyword};

/// A position in [`Modules::list`].
pub(crate) type ModuleId = usize;

/// The file that is being compiled.
pub(crate) const ROOT: ModuleId = 0;

/// An `import` that leads somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Import {
    /// The path or `std.NAME`, in the importing file.
    pub(crate) span: Span,
    pub(crate) file: File,
}

pub(crate) struct Module {
    pub(crate) file: File,
    imports: Vec<(ModuleId, Span)>,
    /// The modules that it imports, directly or not.
    reach: NodeSet,
    /// Greater than that of any module that it imports.
    height: usize,
    /// An import failed here or beneath, so a name that seems unknown may not be.
    pub(crate) is_incomplete: bool,
}

pub(crate) struct Modules {
    pub(crate) list: Vec<Module>,
    /// Each module after those that it imports.
    pub(crate) bottom_up: Vec<ModuleId>,
}

#[derive(PartialEq, Eq)]
struct Imports {
    found: Vec<Import>,
    errors: Vec<Diagnostic>,
    is_incomplete: bool,
}

/// The file's own imports, without those that can't be read.
pub(crate) fn imports(db: &dyn Db, file: File) -> &[Import] {
    &resolve_imports(db, file).found
}

/// The file and all that it imports, in order.
pub(crate) fn dependencies(db: &dyn Db, root: File) -> Vec<File> {
    let (mut files, mut pending) = (Vec::new(), vec![root]);
    let mut seen = HashSet::new();
    while let Some(file) = pending.pop() {
        if seen.insert(file) {
            files.push(file);
            pending.extend(imports(db, file).iter().rev().map(|import| import.file));
        }
    }
    files
}

#[salsa::tracked]
fn resolve_imports(db: &dyn Db, file: File) -> Imports {
    let (mut found, mut errors) = (Vec::new(), Vec::new());
    let mut is_incomplete = whole_file_error(db, file).is_some();
    for piece in pieces(db, file) {
        let Some(decl) = piece.decl().filter(|it| it.keyword.value == Keyword::Import) else {
            continue;
        };
        let DeclKind::Import(import) = &decl.kind else {
            is_incomplete = true;
            continue;
        };
        match resolve(db, file, import) {
            Ok(import) => found.push(Import { span: import.span.shifted(piece.offset), ..import }),
            Err(error) => {
                is_incomplete = true;
                errors.extend((!decl.broken).then(|| error.placed(file, piece.offset)));
            }
        }
    }
    Imports { found, errors, is_incomplete }
}

fn resolve(db: &dyn Db, from: File, import: &ast::Import) -> Result<Import, Box<Diagnostic<Span>>> {
    match import {
        ast::Import::Std(name) => match db.std_file(&name.value) {
            Some(file) => Ok(Import { span: name.span, file }),
            None => {
                let known: Vec<String> = std_modules().map(|name| format!("std.{name}")).collect();
                let known: Vec<&str> = known.iter().map(String::as_str).collect();
                Err(unknown_word("module", &format!("std.{}", name.value), name.span, &known)
                    .into())
            }
        },
        ast::Import::Path(path) => {
            let cause = match db.imported_file(from, &path.value) {
                Some(file) => match file.read_error(db) {
                    Some(cause) => cause,
                    None => return Ok(Import { span: path.span, file }),
                },
                None => "it is not in the standard library",
            };
            let message = format!("cannot import `{}`", path.value);
            let error = Diagnostic::new(Code::UnknownId, path.span, message).label(cause);
            let module = path.value.strip_prefix("std.").filter(|it| db.std_file(it).is_some());
            Err(Box::new(match module {
                Some(_) => error.did_you_mean(&path.value),
                None => error.help("the path starts from the folder of the file that imports it"),
            }))
        }
    }
}

impl Modules {
    pub(crate) fn of(db: &dyn Db, root: File, errors: &mut Vec<Diagnostic>) -> Modules {
        let files = dependencies(db, root);
        let ids: HashMap<File, ModuleId> = files.iter().copied().zip(0..).collect();
        let module = |&file: &File| {
            let resolved = resolve_imports(db, file);
            errors.extend(resolved.errors.iter().cloned());
            Module {
                file,
                imports: resolved.found.iter().map(|it| (ids[&it.file], it.span)).collect(),
                reach: NodeSet::default(),
                height: 0,
                is_incomplete: resolved.is_incomplete,
            }
        };
        let list: Vec<Module> = files.iter().map(module).collect();
        let edges: Vec<Vec<ModuleId>> =
            list.iter().map(|module| module.imports.iter().map(|(id, _)| *id).collect()).collect();
        let sorted = graph::sort(&edges);
        let mut modules = Modules { list, bottom_up: sorted.order };
        errors.extend(sorted.cycles.iter().map(|cycle| modules.cycle_error(db, cycle)));
        modules.find_reach();
        modules
    }

    /// An import that closes a cycle is left out, as one that failed.
    fn find_reach(&mut self) {
        let mut done = NodeSet::default();
        for (height, &id) in self.bottom_up.iter().enumerate() {
            let (mut reach, mut is_incomplete) = (NodeSet::default(), false);
            for &(import, _) in &self.list[id].imports {
                is_incomplete |= !done.contains(import) || self.list[import].is_incomplete;
                if done.contains(import) {
                    reach.insert(import);
                    reach.add_all(&self.list[import].reach);
                }
            }
            self.list[id].reach = reach;
            self.list[id].height = height;
            self.list[id].is_incomplete |= is_incomplete;
            done.insert(id);
        }
    }

    fn cycle_error(&self, db: &dyn Db, cycle: &[(ModuleId, usize)]) -> Diagnostic {
        let name = |id: ModuleId| self.list[id].file.name(db);
        let link = |&(id, import): &(ModuleId, usize)| {
            let (target, span) = self.list[id].imports[import];
            let label = format!("`{}` imports `{}`", name(id), name(target));
            (Place { file: self.list[id].file, span }, label)
        };
        let message = format!("`{}` imports itself", name(cycle[0].0));
        cycle_error(message, cycle.iter().map(link))
            .help("move what these files share into another, and import that from each")
    }

    /// Whether `importer` imports `imported`, directly or not.
    pub(crate) fn imports(&self, importer: ModuleId, imported: ModuleId) -> bool {
        self.list[importer].reach.contains(imported)
    }

    /// Whether the public names of `other` can be used in `module`.
    pub(crate) fn sees(&self, module: ModuleId, other: ModuleId) -> bool {
        module == other || self.imports(module, other)
    }

    /// The first import of `importer` that brings in `imported`.
    pub(crate) fn route(&self, importer: ModuleId, imported: ModuleId) -> Option<Place> {
        let Module { file, imports, .. } = &self.list[importer];
        let (_, span) = imports.iter().find(|(direct, _)| self.sees(*direct, imported))?;
        Some(Place { file: *file, span: *span })
    }

    /// The import that first brings two unrelated modules together.
    pub(crate) fn meeting(&self, first: ModuleId, second: ModuleId) -> Option<Place> {
        let has_both = |id: &&ModuleId| self.imports(**id, first) && self.imports(**id, second);
        let importer = *self.bottom_up.iter().find(has_both)?;
        let routes = [first, second].into_iter().filter_map(|id| self.route(importer, id));
        routes.max_by_key(|place| place.span)
    }

    pub(crate) fn height(&self, module: ModuleId) -> usize {
        self.list[module].height
    }

    pub(crate) fn id_of(&self, file: File) -> Option<ModuleId> {
        self.list.iter().position(|module| module.file == file)
    }
}

/// The error for a cycle with these labelled links, of which there is at least one.
pub(crate) fn cycle_error(
    message: String,
    mut links: impl ExactSizeIterator<Item = (Place, String)>,
) -> Diagnostic {
    const MOST_SHOWN: usize = 8;
    let hidden = links.len().saturating_sub(MOST_SHOWN);
    let (place, label) = links.next().expect("a cycle has a link");
    let mut error = Diagnostic::new(Code::Cycle, place, message).label(label);
    error.related.extend(links.take(MOST_SHOWN - 1));
    error.notes.extend((hidden > 0).then(|| format!("the cycle goes on through {hidden} more")));
    error
}
