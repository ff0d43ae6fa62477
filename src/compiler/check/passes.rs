//! Checks one policy with its imports. This is the only place that knows the order of the passes.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::examples;
use super::sealing;
use super::tools;
use super::unknown;
use super::unused;
use crate::compiler::lower::{Lowered, Meaning, Part, Unit, lower_piece};
use crate::compiler::parse::pieces::syntax_errors;
use crate::compiler::report::diagnostic::Diagnostic;
use crate::compiler::resolve::declarations::{DeclId, Declaration, Space, declarations};
use crate::compiler::resolve::graph;
use crate::compiler::resolve::modules::{Modules, cycle_error};
use crate::compiler::resolve::names::{Lookup, Names};
use crate::compiler::resolve::remedies::remedies;
use crate::compiler::resolve::settings::Settings;
use crate::compiler::source::db::{Db, File};
use crate::syntax::ast::Keyword;

use super::compilation::Compilation;

#[salsa::tracked(no_eq)]
pub(crate) fn compile(db: &dyn Db, root: File) -> Compilation {
    let mut found = Vec::new();
    let modules = Modules::of(db, root, &mut found);
    found.extend(modules.list.iter().flat_map(|module| syntax_errors(db, module.file)));
    let decls = declarations(db, &modules);
    let names = Names::resolve(db, modules, decls, &mut found);
    let stored = stored_names(db, &names);
    let (lowered, reads, bottom_up) = lower_all(db, &names, &stored, &mut found);
    let remedies = remedies(&names, &mut found);
    let settings = Settings::of(&names, &mut found);
    let examples = examples::gather(db, &names.decls, &mut found);
    let mut compilation = Compilation {
        names,
        stored,
        lowered,
        reads,
        bottom_up,
        remedies,
        settings,
        examples,
        diagnostics: Vec::new(),
    };
    compilation.report_types(&mut found);
    unknown::check(db, &compilation, &mut found);
    sealing::check(&compilation, &mut found);
    tools::check(db, &compilation, &mut found);
    unused::check(db, &compilation, &mut found);
    found.retain(|diagnostic| diagnostic.is_error() || diagnostic.place.file == root);
    compilation.diagnostics = found;
    compilation
}

/// The first in order keeps a plain name, and the others have their file's stem before it.
fn stored_names(db: &dyn Db, names: &Names) -> Vec<Arc<str>> {
    let mut taken: HashSet<(Space, Arc<str>)> = HashSet::with_capacity(names.decls.len());
    let mut stored: Vec<Arc<str>> = names.decls.iter().map(|decl| decl.name().into()).collect();
    let holders = || names.decls.iter().enumerate().filter(|(id, _)| names.holder(*id) == *id);
    // Hosts know signals and reply rules by their plain names.
    let is_public = |decl: &Declaration| decl.has_verdicts() || decl.keyword() == Keyword::Signal;
    let reply_rules = holders().filter(|(_, decl)| decl.has_verdicts());
    taken.extend(reply_rules.map(|(id, _)| (Space::Rule, Arc::clone(&stored[id]))));
    let mut repeats: HashMap<String, usize> = HashMap::new();
    for (id, decl) in holders().filter(|(_, decl)| !is_public(decl)) {
        if decl.space().is_none_or(|space| taken.insert((space, Arc::clone(&stored[id])))) {
            continue;
        }
        let stem = match decl.file.std_path(db) {
            Some(_) => decl.file.name(db).trim_end_matches(".policy").into(),
            None => decl.file.path(db).file_stem().unwrap_or_default().to_string_lossy(),
        };
        let name = decl.name();
        stored[id] =
            match repeats.entry(format!("{stem}::{name}")).and_modify(|n| *n += 1).or_insert(1) {
                1 => format!("{stem}::{name}").into(),
                nth => format!("{stem}/{nth}::{name}").into(),
            };
    }
    stored
}

/// Lowers each declaration after those that it reads. Also gives what each reads, and that order.
fn lower_all(
    db: &dyn Db,
    names: &Names,
    stored: &[Arc<str>],
    out: &mut Vec<Diagnostic>,
) -> (Vec<Arc<Lowered>>, Vec<Vec<DeclId>>, Vec<DeclId>) {
    let look_up = |decl: &Declaration| -> Vec<Lookup> {
        decl.piece
            .mentions
            .iter()
            .map(|it| names.lookup(decl.module, Space::Value, &it.name))
            .collect()
    };
    let lookups: Vec<Vec<Lookup>> = names.decls.iter().map(look_up).collect();
    let reads_of = |(id, lookups): (DeclId, &Vec<Lookup>)| {
        let holders = lookups.iter().filter_map(|it| it.found()).map(|it| names.holder(it));
        holders.chain(names.extensions_of(id)).collect()
    };
    let reads: Vec<Vec<DeclId>> = lookups.iter().enumerate().map(reads_of).collect();
    let sorted = graph::sort(&reads);
    out.extend(sorted.cycles.iter().map(|cycle| name_cycle(names, &reads, cycle)));

    let mut lowered: Vec<Option<Arc<Lowered>>> = vec![None; names.decls.len()];
    let mut meanings = vec![Meaning::Unknown; names.decls.len()];
    for &id in &sorted.order {
        let meaning_of = |lookup: &Lookup| match *lookup {
            Lookup::Found(it) if !names.disputed.contains(it) => meanings[names.holder(it)].clone(),
            Lookup::Found(_) | Lookup::Ambiguous(..) => Meaning::Unknown,
            Lookup::Missing => Meaning::Undeclared,
        };
        let known: Vec<Meaning> = lookups[id].iter().map(meaning_of).collect();
        let text = Arc::clone(&names.decls[id].piece.text);
        let result = lower_piece(db, Unit::new(db, text, known));
        let stored = Arc::clone(&stored[id]);
        meanings[id] = match &result.part {
            Part::Signal(signal) => Meaning::Signal(signal.value_type.into()),
            Part::Let(_, shape) => Meaning::Let { stored, shape: *shape },
            Part::Concept(_) => Meaning::Concept { stored },
            Part::Lexicon(_, height) => names
                .extensions_of(id)
                .try_fold(*height, |most, extension| match meanings[extension] {
                    Meaning::Lexicon { height, .. } => Some(most.max(height)),
                    _ => None,
                })
                .map_or(Meaning::Unknown, |height| Meaning::Lexicon { stored, height }),
            _ => Meaning::Unknown,
        };
        lowered[id] = Some(result);
    }
    (lowered.into_iter().flatten().collect(), reads, sorted.order)
}

fn name_cycle(names: &Names, reads: &[Vec<DeclId>], cycle: &[(DeclId, usize)]) -> Diagnostic {
    let link = |&(id, edge): &(DeclId, usize)| {
        let decl = &names.decls[id];
        let target = &names.decls[reads[id][edge]];
        let mention = decl.piece.mentions.iter().find(|mention| mention.name == target.name());
        match mention.filter(|_| target.keyword() != Keyword::Extend) {
            Some(mention) => {
                (decl.place(mention.span), format!("`{}` reads `{}`", decl.name(), target.name()))
            }
            None => (target.name_place(), format!("this becomes part of `{}`", decl.name())),
        }
    };
    // Start from the nearest to the root, which is the likeliest to have closed the cycle.
    let mut cycle = cycle.to_vec();
    let nearest = (0..cycle.len()).min_by_key(|&position| cycle[position].0).unwrap_or(0);
    cycle.rotate_left(nearest);
    let first = &names.decls[cycle[0].0];
    let imports_same =
        |&other: &DeclId| names.modules.imports(first.module, names.decls[other].module);
    let hides_import = names.declarations_of(Space::Value, first.name()).iter().any(imports_same);
    let help = match first.keyword() {
        Keyword::Lexicon if hides_import => {
            "to add to the imported lexicon, write `extend lexicon`"
        }
        _ => "there is no recursion; remove one of these references",
    };
    let message = format!("`{}` is defined in terms of itself", first.name());
    cycle_error(message, cycle.iter().map(link)).help(help)
}
