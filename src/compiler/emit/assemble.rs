//! Puts the lowered declarations together as a pack.

use crate::compiler::check::compilation::Compilation;
use crate::compiler::check::passes::compile;
use crate::compiler::emit::pattern_limit::pattern_overflow;
use crate::compiler::lower::Part;
use crate::compiler::report::diagnostic::Place;
use crate::compiler::resolve::declarations::{DeclId, Space};
use crate::compiler::resolve::graph;
use crate::compiler::resolve::modules::ROOT;
use crate::compiler::source::db::{Db, File};
use crate::pack::concept::{Concept, Encoder};
use crate::pack::{self, CompiledPack, Domain, LoadError, Program};
use crate::runtime::Pack;
use crate::syntax::ast::{DeclKind, Keyword};

const DEFAULT_VERSION: &str = "0.1.0";

/// The lexicon of `std.english` that the analysis takes its hedged sentences from.
const HEDGES: &str = "hedges";

/// The policy's pack, if it has no errors. Without a `pack` declaration it is named for its file.
#[salsa::tracked(returns(as_ref))]
pub(crate) fn compiled_pack(db: &dyn Db, root: File) -> Option<CompiledPack> {
    let compilation = compile(db, root);
    if compilation.has_errors() {
        return None;
    }
    let stem = root.path(db).file_stem().map_or("policy".into(), |stem| stem.to_string_lossy());
    let mut pack = CompiledPack {
        name: root.std_module(db).unwrap_or(&stem).to_owned(),
        version: DEFAULT_VERSION.to_owned(),
        description: String::new(),
        domain: Domain::General,
        program: compilation.program(compilation.kept()),
    };

    if let Some(id) = compilation.settings.header
        && let decl = compilation.names.decls[id].ast()
        && let (DeclKind::Pack(header), Part::Pack(domain, _)) =
            (&decl.kind, &compilation.lowered[id].part)
    {
        pack.name.clone_from(&header.name.value);
        pack.version = header.version.as_ref().map_or(pack.version, |it| it.value.value.clone());
        pack.description.clone_from(&decl.doc);
        pack.domain = *domain;
    }
    Some(pack)
}

/// The name in the file's `pack` declaration, which makes it buildable.
pub(crate) fn pack_name(db: &dyn Db, root: File) -> Option<(&str, Place)> {
    let compilation = compile(db, root);
    let header = &compilation.names.decls[compilation.settings.header?];
    Some((header.name(), header.name_place()))
}

/// The policy ready to run, if it has no errors. An edit that leaves the pack as it was does not
/// link it again.
#[salsa::tracked(no_eq, returns(as_ref))]
pub(crate) fn linked(db: &dyn Db, root: File) -> Option<Pack> {
    Pack::link(compiled_pack(db, root)?.clone()).ok()
}

/// [`linked`], with a model for any concepts if the database was given a way to load one.
pub(crate) fn runnable(db: &dyn Db, root: File) -> Option<Result<&Pack, &LoadError>> {
    with_model(db, root).map(Result::as_ref).or_else(|| linked(db, root).map(Ok))
}

#[salsa::tracked(no_eq, returns(as_ref))]
fn with_model(db: &dyn Db, root: File) -> Option<Result<Pack, LoadError>> {
    let pack = compiled_pack(db, root).filter(|pack| pack.program.needs_model())?;
    let load = db.model_loader()?;
    pattern_overflow(db, root).is_none().then(|| load(pack.clone()))
}

impl Compilation {
    /// Whether the declaration stands in the pack, rather than one that overrides it.
    pub(crate) fn holds(&self, id: DeclId) -> bool {
        match self.names.decls[id].keyword() {
            Keyword::Reconcile => self.settings.reconcile == Some(id),
            Keyword::Models => self.settings.models == Some(id),
            Keyword::Test => false,
            _ => self.names.holder(id) == id,
        }
    }

    /// All but the imported lexicons, concepts and `let`s that nothing reads.
    pub(crate) fn kept(&self) -> impl Iterator<Item = DeclId> {
        let names = &self.names;
        let has_memory = names.decls.iter().any(|decl| decl.is_memory_rule());
        let hedges = names.declarations_of(Space::Value, HEDGES).iter().filter(move |_| has_memory);
        let extended = self.own().filter(|(_, decl)| decl.keyword() == Keyword::Extend);
        let extended =
            extended.filter_map(|(_, it)| names.lookup(ROOT, Space::Value, it.name()).found());
        let is_wanted = |&id: &DeclId| {
            let decl = &names.decls[id];
            let is_helper = matches!(
                decl.keyword(),
                Keyword::Let | Keyword::Lexicon | Keyword::Extend | Keyword::Concept
            );
            self.holds(id) && (decl.module == ROOT || !is_helper)
        };
        let helpers = hedges.copied().chain(extended).map(|id| names.holder(id));
        (0..names.decls.len()).filter(is_wanted).chain(helpers)
    }

    /// These declarations and all that they read, in order.
    pub(crate) fn with_reads(&self, wanted: impl Iterator<Item = DeclId>) -> Vec<DeclId> {
        let reached = graph::reached(&self.reads, wanted);
        let mut ids: Vec<DeclId> = reached.into_iter().map(|(id, _)| id).collect();
        ids.sort_unstable();
        ids
    }

    /// The program that has these declarations, all that they read, and the pack's wording.
    pub(crate) fn program(&self, wanted: impl Iterator<Item = DeclId>) -> Program {
        let mut program = Program { surface: self.settings.surface.clone(), ..Program::default() };
        self.with_reads(wanted).into_iter().for_each(|id| self.add(id, &mut program));
        // No other rule may take a sentence that asks to forget.
        program.extracts.sort_by_key(|extract| !extract.kind.forgets());
        program
    }

    fn add(&self, decl: DeclId, program: &mut Program) {
        let (name, description) =
            (self.stored[decl].to_string(), self.description(decl).to_owned());
        match &self.lowered[decl].part {
            Part::Signal(signal) => {
                program.signals.push(pack::Signal { name, description, ..signal.clone() })
            }
            Part::Let(value, _) => {
                program.lets.push(pack::Let { name, description, value: value.clone() })
            }
            Part::Lexicon(body, _) if self.names.decls[decl].keyword() == Keyword::Lexicon => {
                let mut lexicon = pack::Lexicon { name, description, ..body.clone() };
                for extension in self.names.extensions_of(decl) {
                    if let Part::Lexicon(more, _) = &self.lowered[extension].part {
                        lexicon.entries.extend_from_slice(&more.entries);
                        lexicon.except.extend_from_slice(&more.except);
                        lexicon.unless_after.extend_from_slice(&more.unless_after);
                    }
                }
                program.lexicons.push(lexicon);
            }
            Part::Concept(concept) => {
                let [yes, no] = self.examples.get(&decl).cloned().unwrap_or_default();
                program.concepts.push(Concept { name, description, yes, no, ..concept.clone() });
                program.encoder = Some(Encoder::current());
            }
            Part::Rule(rule) => {
                let remediation = self.remedies.get(&self.names.original(decl));
                let remedy = remediation.and_then(|it| it.remedy.clone());
                program.rules.push(pack::Rule { id: name, description, remedy, ..rule.clone() });
            }
            Part::Redact(rule) => {
                program.redactions.push(pack::Redact { id: name, description, ..rule.clone() })
            }
            Part::Guard(guard) => {
                let remediation = self.remedies.get(&self.names.original(decl));
                let remedy = remediation.and_then(|it| it.remedy.clone());
                program.guards.push(pack::Guard { id: name, description, remedy, ..guard.clone() });
            }
            Part::Extract(rule) => {
                program.extracts.push(pack::Extract { id: name, description, ..rule.clone() })
            }
            Part::Gate(rule) => {
                program.gates.push(pack::Gate { id: name, description, ..rule.clone() })
            }
            Part::Promotion(rule) => {
                program.promotions.push(pack::Promotion { id: name, description, ..rule.clone() });
            }
            Part::Expiry(rule) => {
                program.expiries.push(pack::Expiry { id: name, description, ..rule.clone() });
            }
            Part::Paraphrase(it) => {
                program.paraphrases.push(pack::Paraphrase { id: name, description, ..it.clone() });
                program.encoder = Some(Encoder::current());
            }
            Part::Attribute(it) => {
                program.attributes.push(pack::Attribute { id: name, description, ..it.clone() });
            }
            Part::Reconcile(reconcile) => program.reconcile = Some(reconcile.clone()),
            Part::Pack(_, languages) => program.languages.clone_from(languages),
            Part::Models(models) => program.models = Some(models.clone()),
            Part::Lexicon(..) | Part::Test(_) | Part::None => {}
        }
    }

    /// Its `///` lines. A signal that is declared again without any keeps those that it had.
    pub(crate) fn description(&self, id: DeclId) -> &str {
        let (names, decl) = (&self.names, &self.names.decls[id]);
        if decl.keyword() != Keyword::Signal {
            return &decl.ast().doc;
        }
        let same = names.declarations_of(Space::Value, decl.name()).iter();
        let repeats = same.filter(|&&other| names.original(other) == names.original(id));
        repeats
            .map(|&it| names.decls[it].ast().doc.as_str())
            .find(|doc| !doc.is_empty())
            .unwrap_or("")
    }
}
