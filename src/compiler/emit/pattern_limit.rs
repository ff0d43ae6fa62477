//! The limit on the size of all of a pack's patterns. It is the one way in which a policy that is
//! otherwise sound fails to link, and is far cheaper to ask about than linking.

use crate::compiler::check::passes::compile;
use crate::compiler::report::diagnostic::{Code, Diagnostic, Place};
use crate::compiler::source::db::{Db, File};
use crate::text::{LexiconId, LexiconSpec, Matcher, Term};

/// The error on the pattern that takes the pack past the limit, if it has no other errors.
#[salsa::tracked(returns(as_ref))]
pub(crate) fn pattern_overflow(db: &dyn Db, root: File) -> Option<Diagnostic> {
    let compilation = compile(db, root);
    if compilation.has_errors() {
        return None;
    }
    let mut ids = compilation.with_reads(compilation.kept());
    // The imports fit by themselves, or say so when they are checked, so they are counted first.
    let own = ids.partition_point(|&id| compilation.names.decls[id].file == root);
    ids.rotate_left(own);
    let patterns_of = |&id: &usize| {
        let (decl, patterns) = (&compilation.names.decls[id], &compilation.lowered[id].patterns);
        patterns
            .iter()
            .map(move |pattern| (decl.place(pattern.span), Term::Pattern(&pattern.value)))
    };
    let alone =
        |(place, term)| (place, LexiconSpec { entries: vec![term], ..LexiconSpec::default() });
    let (places, lexicons): (Vec<Place>, Vec<_>) =
        ids.iter().flat_map(patterns_of).map(alone).unzip();
    let (LexiconId(culprit), error) = Matcher::new(&lexicons).err()?;
    let found = Diagnostic::new(Code::Limit, places[culprit as usize], error.message);
    Some(Diagnostic { help: error.help, ..found }.label("the limit is passed at this pattern"))
}
