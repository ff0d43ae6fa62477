//! The root's signals, `let`s, lexicons and concepts that nothing reads.

use foldhash::HashSet;

use super::compilation::Compilation;
use crate::compiler::lower::Wanted;
use crate::compiler::parse::pieces::pieces;
use crate::compiler::report::diagnostic::{Code, Diagnostic};
use crate::compiler::resolve::declarations::Space;
use crate::compiler::resolve::graph::NodeSet;
use crate::compiler::resolve::modules::ROOT;
use crate::compiler::source::db::Db;
use crate::syntax::ast::Keyword;

/// Needs the errors that are already in `out`, since one of them may hide a use.
pub(crate) fn check(db: &dyn Db, compilation: &Compilation, out: &mut Vec<Diagnostic>) {
    let names = &compilation.names;
    let mut read = NodeSet::default();
    for (id, decl) in names.decls.iter().enumerate() {
        if decl.keyword() != Keyword::Test {
            compilation.reads[id].iter().for_each(|&it| _ = read.insert(names.original(it)));
            continue;
        }
        for (name, ..) in compilation.names_used(id).filter(|used| used.1 == Wanted::Lexicon) {
            names.lookup(ROOT, Space::Value, name).found().map(|original| read.insert(original));
        }
    }
    let root = &names.modules.list[ROOT];
    let unparsed = pieces(db, root.file).iter().filter(|piece| !piece.parsed.errors.is_empty());
    let suggested = out.iter().flat_map(|error| &error.fixes).flat_map(|fix| &fix.edits);
    let perhaps_read: HashSet<&str> = unparsed
        .flat_map(|piece| piece.text.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .chain(suggested.map(|(_, text)| text.as_str()))
        .collect();
    let dangling: HashSet<_> = names.dangling.iter().map(|(id, _)| *id).collect();
    let mut warnings = Vec::new();
    for (id, decl) in compilation.own().filter(|(_, decl)| decl.space() == Some(Space::Value)) {
        // Without `pack` the file is a library, whose public names are for its importers.
        let is_for_others = compilation.settings.header.is_none() && !decl.is_private();
        let is_in_doubt = names.disputed.contains(names.original(id))
            || perhaps_read.contains(decl.name())
            || dangling.contains(&id)
            || decl.is_override() && root.is_incomplete;
        if read.contains(names.original(id))
            || is_for_others
            || is_in_doubt
            || decl.allows(Code::Unused)
        {
            continue;
        }
        let (noun, name) = (decl.noun(), decl.name());
        warnings.push(
            Diagnostic::new(
                Code::Unused,
                decl.name_place(),
                format!("the {noun} `{name}` is never read"),
            )
            .label("no rule reads this")
            .help("use it in a rule, remove it, or put `@allow(unused)` before it")
            .fix(format!("Remove `{name}`"), decl.removal(), ""),
        );
    }
    out.append(&mut warnings);
}
