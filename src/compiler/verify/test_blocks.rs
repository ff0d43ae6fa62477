//! Runs a policy's tests.

use super::findings::Sources;
use crate::analysis::Subject;
use crate::compiler::check::passes::compile;
use crate::compiler::emit::assemble::{compiled_pack, runnable};
use crate::compiler::lower::{Part, Wanted};
use crate::compiler::report::diagnostic::{Code, Diagnostic, Place};
use crate::compiler::resolve::declarations::{DeclId, Space};
use crate::compiler::resolve::modules::ROOT;
use crate::compiler::source::db::{Db, File};
use crate::pack::CompiledPack;
use crate::runtime::Pack;
use crate::testing::{self, Failure, Goal, Probes, Runner, Test, TestResult};

/// The result of each of the file's tests, with spans in the file; none if the policy has errors.
#[salsa::tracked(no_eq, returns(deref))]
pub(crate) fn test_results(db: &dyn Db, root: File) -> Vec<TestResult> {
    let Some(pack) = tests(db, root).next().and_then(|_| runnable(db, root)?.ok()) else {
        return Vec::new();
    };
    let probes = linked_probes(db, root);
    let mut runner = Runner::new(pack);
    tests(db, root).map(|(_, test)| runner.run(&test, probes)).collect()
}

/// An error for each `expect` that failed in one of the file's tests.
pub(crate) fn failure_errors(file: File, test: &TestResult) -> Vec<Diagnostic> {
    let place = |span| Place { file, span };
    let error = |failure: &Failure| {
        let mut error = Diagnostic::new(Code::FailedTest, place(failure.span), &failure.message)
            .label(&failure.label)
            .related(place(test.span), "in this test");
        error.related.extend(failure.about.map(|(step, what)| (place(step), what.to_owned())));
        Diagnostic { notes: failure.notes.clone(), ..error }
    };
    test.failures.iter().map(error).collect()
}

/// Each rule that the file's tests could exercise, with where it is declared.
pub(crate) fn test_goals(db: &dyn Db, root: File) -> Vec<(Place, Goal<'_>)> {
    let Some(pack) = compiled_pack(db, root) else { return Vec::new() };
    let sources = Sources::of(compile(db, root));
    let goals = testing::goals(&pack.program, test_results(db, root));
    let place = |goal: &Goal<'_>| {
        let subject = Subject { kind: goal.kind, name: goal.id.to_owned(), entry: None };
        sources.locate(&subject).map(|(_, place)| place)
    };
    goals.into_iter().filter_map(|goal| Some((place(&goal)?, goal))).collect()
}

pub(crate) fn has_tests(db: &dyn Db, root: File) -> bool {
    tests(db, root).next().is_some()
}

pub(crate) fn tests(db: &dyn Db, root: File) -> impl Iterator<Item = (DeclId, Test<'_>)> {
    let compilation = compile(db, root);
    compilation.own().filter_map(|(id, decl)| {
        let Part::Test(steps) = &compilation.lowered[id].part else { return None };
        let (span, offset) = (decl.name_place().span, decl.piece.offset);
        Some((id, Test { name: decl.name(), span, offset, steps }))
    })
}

/// What `expect surface has` looks for is no part of the pack, so it has a pack of its own.
#[salsa::tracked(returns(as_ref))]
fn probe_pack(db: &dyn Db, root: File) -> Option<CompiledPack> {
    let compilation = compile(db, root);
    let used = tests(db, root).flat_map(|(id, _)| compilation.names_used(id));
    let lexicons = used.filter(|used| used.1 == Wanted::Lexicon).filter_map(|(name, ..)| {
        Some(compilation.names.holder(compilation.names.lookup(ROOT, Space::Value, name).found()?))
    });
    Probes::pack(tests(db, root).map(|(_, test)| test), compilation.program(lexicons))
}

#[salsa::tracked(no_eq)]
pub(crate) fn linked_probes(db: &dyn Db, root: File) -> Probes {
    Probes::new(probe_pack(db, root).map(|pack| Pack::link(pack.clone())))
}
