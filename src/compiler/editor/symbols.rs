//! What the names in a file refer to, for an editor. All of it works on a file with errors.

use crate::compiler::check::compilation::Compilation;
use crate::compiler::check::passes::compile;
use crate::compiler::lower::{Builtin, Part, Referent, Wanted};
use crate::compiler::report::diagnostic::Place;
use crate::compiler::resolve::declarations::{DeclId, Space};
use crate::compiler::resolve::modules::ROOT;
use crate::compiler::resolve::remedies::remediated;
use crate::compiler::source::db::{Db, File};
use crate::pack::Remedy;
use crate::pack::types::Type;
use crate::syntax::Span;
use crate::syntax::ast::Keyword;

/// A signal, `let`, lexicon, concept or rule. It is valid for one root file, until the next edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SymbolId(DeclId);

/// A word that refers to something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Occurrence {
    pub(crate) span: Span,
    pub(crate) role: Role,
    pub(crate) target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It declares or overrides the name.
    Declaration,
    /// It is the name after `extend lexicon`.
    Extension,
    Use,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Symbol(SymbolId),
    /// A quantifier's variable, with where in the file it is declared.
    Variable {
        declared: Span,
        value_type: Option<Type>,
    },
    Builtin(Builtin),
}

/// A name as the root file's pack has it, with overrides applied.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Symbol<'db> {
    pub(crate) id: SymbolId,
    pub(crate) name: &'db str,
    pub(crate) keyword: Keyword,
    pub(crate) doc: &'db str,
    /// For a signal or a `let` that is not in error.
    pub(crate) value_type: Option<Type>,
    /// The name in the declaration that holds.
    pub(crate) place: Place,
    /// The name in the original, in each override and in each repeat of a signal. Two files' symbols
    /// are the same if they share one of these.
    pub(crate) declarations: Vec<Place>,
    /// The name in each `extend` that applies.
    pub(crate) extensions: Vec<Place>,
    /// A rule's remediation, with the rule's ID there.
    pub(crate) remedy: Option<(&'db Remedy, Place)>,
}

/// Every word of the file that refers to something known, from the top.
#[salsa::tracked(returns(deref))]
pub(crate) fn occurrences(db: &dyn Db, file: File) -> Vec<Occurrence> {
    let compilation = compile(db, file);
    let names = &compilation.names;
    let look_up = |space, name: &str| {
        Some(Target::Symbol(SymbolId(names.lookup(ROOT, space, name).found()?)))
    };
    let mut found = Vec::new();
    for (id, decl) in compilation.own() {
        let mut add = |span: Span, role, target: Option<Target>| {
            found.extend(target.map(|target| Occurrence {
                span: decl.place(span).span,
                role,
                target,
            }));
        };
        match decl.ast().name() {
            Some(name) if decl.space().is_some() => {
                add(
                    name.span,
                    Role::Declaration,
                    Some(Target::Symbol(SymbolId(names.original(id)))),
                );
            }
            Some(name) if decl.keyword() == Keyword::Extend => {
                add(name.span, Role::Extension, look_up(Space::Value, &name.value));
            }
            _ => {}
        }
        for rule in remediated(decl) {
            add(rule.span, Role::Use, look_up(Space::Rule, &rule.value));
        }
        for used in &compilation.lowered[id].uses {
            let word = &decl.piece.text[used.span.range()];
            let (role, target) = match used.referent {
                Referent::Name(Wanted::Rule) => (Role::Use, look_up(Space::Rule, word)),
                Referent::Name(_) => (Role::Use, look_up(Space::Value, word)),
                Referent::Builtin(builtin) => (Role::Use, Some(Target::Builtin(builtin))),
                Referent::Variable { declared, value_type } => {
                    let role = if declared == used.span { Role::Declaration } else { Role::Use };
                    (
                        role,
                        Some(Target::Variable { declared: decl.place(declared).span, value_type }),
                    )
                }
            };
            add(used.span, role, target);
        }
    }
    found.sort_by_key(|occurrence| occurrence.span);
    found
}

/// The symbol that an occurrence in `file` refers to.
pub(crate) fn symbol(db: &dyn Db, file: File, id: SymbolId) -> Symbol<'_> {
    compile(db, file).symbol(id)
}

/// Every symbol that `file` can name, in order.
pub(crate) fn visible(db: &dyn Db, file: File) -> Vec<Symbol<'_>> {
    let compilation = compile(db, file);
    let names = &compilation.names;
    let meant = names.visible(ROOT).filter(|(id, decl)| {
        decl.space().and_then(|space| names.lookup(ROOT, space, decl.name()).found()) == Some(*id)
    });
    meant.map(|(id, _)| compilation.symbol(SymbolId(id))).collect()
}

impl Compilation {
    fn symbol(&self, id: SymbolId) -> Symbol<'_> {
        let (names, original) = (&self.names, id.0);
        let holder = names.holder(original);
        let decl = &names.decls[holder];
        let place = |id: DeclId| names.decls[id].name_place();
        let same = decl.space().map_or(&[][..], |space| names.declarations_of(space, decl.name()));
        let others =
            same.iter().copied().filter(|&it| it != original && names.original(it) == original);
        Symbol {
            id,
            name: decl.name(),
            keyword: decl.keyword(),
            doc: self.description(holder),
            value_type: match &self.lowered[holder].part {
                Part::Signal(signal) => Some(signal.value_type.into()),
                Part::Let(_, shape) => Some(shape.value_type),
                _ => None,
            },
            place: place(holder),
            declarations: std::iter::once(original).chain(others).map(place).collect(),
            extensions: names.extensions_of(holder).map(place).collect(),
            remedy: self
                .remedies
                .get(&original)
                .and_then(|it| Some((it.remedy.as_ref()?, it.place))),
        }
    }
}
