//! One policy with its imports, checked.

use std::sync::Arc;

use foldhash::HashMap;

use super::examples::Examples;
use crate::compiler::lower::{Lowered, Part, Referent, Wanted};
use crate::compiler::report::diagnostic::{Code, Diagnostic, Place};
use crate::compiler::resolve::declarations::{DeclId, Declaration, Space};
use crate::compiler::resolve::graph;
use crate::compiler::resolve::modules::ROOT;
use crate::compiler::resolve::names::{Lookup, Names};
use crate::compiler::resolve::remedies::Remediation;
use crate::compiler::resolve::settings::Settings;

/// All that is known of a policy before its pack is put together. Lists are indexed by [`DeclId`].
pub(crate) struct Compilation {
    pub(crate) names: Names,
    /// Each declaration's name in the pack.
    pub(crate) stored: Vec<Arc<str>>,
    pub(crate) lowered: Vec<Arc<Lowered>>,
    /// The holders that each declaration reads, and the `extend`s that apply to it.
    pub(crate) reads: Vec<Vec<DeclId>>,
    /// Each declaration after those that it reads.
    pub(crate) bottom_up: Vec<DeclId>,
    /// By the original of a rule, the remediation that holds.
    pub(crate) remedies: HashMap<DeclId, Remediation>,
    pub(crate) settings: Settings,
    pub(crate) examples: Examples,
    /// The errors in every file, and the warnings in the root.
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Compilation {
    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The root's declarations, which come first.
    pub(crate) fn own(&self) -> impl Iterator<Item = (DeclId, &Declaration)> {
        self.names.decls.iter().enumerate().take_while(|(_, decl)| decl.module == ROOT)
    }

    /// Where the root has the thing that a diagnostic about all of it belongs on.
    pub(crate) fn header_place(&self) -> Place {
        let header = self.settings.header.or(self.own().next().map(|(id, _)| id));
        let start = Place { file: self.names.modules.list[ROOT].file, span: Default::default() };
        header.map_or(start, |id| self.names.decls[id].name_place())
    }

    /// Each name that a declaration uses, with what was wanted there and where it is written.
    pub(crate) fn names_used(&self, id: DeclId) -> impl Iterator<Item = (&str, Wanted, Place)> {
        let decl = &self.names.decls[id];
        self.lowered[id].uses.iter().filter_map(move |used| match used.referent {
            Referent::Name(wanted) => {
                Some((&decl.piece.text[used.span.range()], wanted, decl.place(used.span)))
            }
            _ => None,
        })
    }

    /// Places what lowering found, and shows the declaration of any name that has the wrong type.
    pub(crate) fn report_types(&self, out: &mut Vec<Diagnostic>) {
        let retyped = self.retyped_overrides(out);
        for (id, decl) in self.names.decls.iter().enumerate() {
            let found = &self.lowered[id].diagnostics;
            if found.is_empty() {
                continue;
            }
            let used: HashMap<Place, &str> = self.names_used(id).map(|it| (it.2, it.0)).collect();
            let is_misled = self.reads[id].iter().any(|&read| retyped.contains(read));
            for diagnostic in found.iter().filter(|it| !is_misled || it.code != Code::TypeMismatch)
            {
                let mut placed = diagnostic.clone().placed(decl.file, decl.piece.offset);
                if placed.code == Code::TypeMismatch
                    && let Some(name) = used.get(&placed.place)
                    && let Lookup::Found(original) =
                        self.names.lookup(decl.module, Space::Value, name)
                {
                    let declared = self.names.decls[self.names.holder(original)].name_place();
                    placed = placed.related(declared, format!("`{name}` is declared here"));
                }
                out.push(placed);
            }
        }
    }

    /// Reports each `override let` that changes the type, so that its readers need not complain.
    fn retyped_overrides(&self, out: &mut Vec<Diagnostic>) -> graph::NodeSet {
        let mut retyped = graph::NodeSet::default();
        for (id, decl) in self.names.decls.iter().enumerate() {
            let original = self.names.original(id);
            if let (Part::Let(_, new), Part::Let(_, old)) =
                (&self.lowered[id].part, &self.lowered[original].part)
                && new.value_type != old.value_type
            {
                let message = format!("this override changes the type of `{}`", decl.name());
                let had = format!("the original has the type {}", old.value_type.name());
                out.push(
                    Diagnostic::new(Code::TypeMismatch, decl.name_place(), message)
                        .label(format!("this has the type {}", new.value_type.name()))
                        .related(self.names.decls[original].name_place(), had)
                        .help(
                            "keep the type, which imported rules rely on, or choose another name",
                        ),
                );
                retyped.insert(id);
            }
        }
        retyped
    }
}
