//! After an edit, runs only the tests that it could have broken.
//!
//! A rule bears on a test only where the test names it or it is violated. So a test that passed
//! still does if it is unchanged, the wording is unchanged, no changed rule bore on it, and none is
//! violated by its messages now, which a pack of only those rules can tell. A test that looks at
//! memory also needs the memory rules to be unchanged; any other runs on a pack without them.
//!
//! Only editors rely on this. `test` and `build` run everything on the whole pack.

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt, HashSet};

use super::test_blocks::{failure_errors, linked_probes, tests};
use crate::compiler::check::compilation::Compilation;
use crate::compiler::check::passes::compile;
use crate::compiler::emit::assemble::linked;
use crate::compiler::emit::pattern_limit::pattern_overflow;
use crate::compiler::lower::Part;
use crate::compiler::report::diagnostic::Diagnostic;
use crate::compiler::resolve::declarations::DeclId;
use crate::compiler::source::db::{Db, File, lock};
use crate::pack::{CompiledPack, Surface};
use crate::runtime::Pack;
use crate::testing::{self, Runner};

/// A hash of a declaration's text, and that of all that it reads.
type Fingerprint = u64;

/// The latest version of a policy that had no errors, and the tests that passed on it.
#[derive(Default)]
struct Tested {
    version: Version,
    /// For each test that passed, the IDs of the rules that bore on it.
    passed: HashMap<Fingerprint, Vec<String>>,
}

#[derive(Default)]
struct Version {
    /// The commitments, boundaries and guards, in order.
    rules: Vec<RuleVersion>,
    memory: Vec<Fingerprint>,
    /// The redactions and the pack's header, which bear on every test.
    common: Vec<Fingerprint>,
    surface: Surface,
}

struct RuleVersion {
    id: Arc<str>,
    decl: DeclId,
    /// Covers its remediation too.
    fingerprint: Fingerprint,
}

/// How one version differs from the one before.
struct Change<'a> {
    /// The IDs of the rules that were added, changed or removed.
    ids: HashSet<&'a str>,
    /// Runs those that were added or changed, if there are any.
    runner: Option<Runner>,
    touches_memory: bool,
}

/// An error for each `expect` that fails.
#[salsa::tracked(returns(deref))]
pub(crate) fn test_failures(db: &dyn Db, root: File) -> Vec<Diagnostic> {
    let compilation = compile(db, root);
    let is_sound = !compilation.has_errors() && pattern_overflow(db, root).is_none();
    if !is_sound || tests(db, root).next().is_none() {
        return Vec::new();
    }
    let (probes, fingerprints) = (linked_probes(db, root), fingerprints(compilation));
    let cache = db.caches(root).of::<Tested>();
    let mut tested = lock(&cache);
    let Tested { version: old, passed: mut passed_before } = std::mem::take(&mut *tested);
    let version = Version::of(compilation, &fingerprints);
    let mut change =
        if passed_before.is_empty() { None } else { Change::between(&old, &version, compilation) };

    let (mut passed, mut errors) = (HashMap::new(), Vec::new());
    let (whole, for_replies) =
        (|| linked(db, root).map(Runner::new), || linked_for_replies(db, root).map(Runner::new));
    let (mut whole, mut for_replies) = (LazyCell::new(whole), LazyCell::new(for_replies));
    for (id, test) in tests(db, root) {
        if let Some(bearing) = passed_before.remove(&fingerprints[id])
            && change.as_mut().is_some_and(|change| change.spares(&test, &bearing))
        {
            passed.insert(fingerprints[id], bearing);
            continue;
        }
        let runner = if test.is_about_memory() { &mut *whole } else { &mut *for_replies };
        let Some(runner) = runner else { continue };
        let result = runner.run(&test, probes);
        errors.extend(failure_errors(root, &result));
        if result.failures.is_empty() && !result.needs_model {
            let bearing = test.rules_named().chain(result.rules_violated());
            passed.insert(fingerprints[id], bearing.map(str::to_owned).collect());
        }
    }
    drop(change);
    *tested = Tested { version, passed };
    errors
}

#[salsa::tracked]
fn pack_for_replies(db: &dyn Db, root: File) -> CompiledPack {
    let compilation = compile(db, root);
    let is_rule = |id: &DeclId| {
        compilation.names.decls[*id].has_verdicts()
            || matches!(compilation.lowered[*id].part, Part::Redact(_) | Part::Pack(..))
    };
    testing::unnamed(compilation.program(compilation.kept().filter(is_rule)))
}

#[salsa::tracked(no_eq, returns(as_ref))]
fn linked_for_replies(db: &dyn Db, root: File) -> Option<Pack> {
    Pack::link(pack_for_replies(db, root).clone()).ok()
}

fn fingerprints(compilation: &Compilation) -> Vec<Fingerprint> {
    let mut fingerprints = vec![0; compilation.lowered.len()];
    for &id in &compilation.bottom_up {
        let reads: Vec<_> = compilation.reads[id].iter().map(|&read| fingerprints[read]).collect();
        fingerprints[id] =
            FixedState::default().hash_one((&compilation.names.decls[id].piece.text, reads));
    }
    fingerprints
}

impl Version {
    fn of(compilation: &Compilation, fingerprints: &[Fingerprint]) -> Version {
        let mut version =
            Version { surface: compilation.settings.surface.clone(), ..Version::default() };
        for (id, lowered) in
            compilation.lowered.iter().enumerate().filter(|(id, _)| compilation.holds(*id))
        {
            match lowered.part {
                Part::Rule(_) | Part::Guard(_) => {
                    let remediation = compilation.remedies.get(&compilation.names.original(id));
                    let both = (fingerprints[id], remediation.map(|it| fingerprints[it.decl]));
                    version.rules.push(RuleVersion {
                        id: Arc::clone(&compilation.stored[id]),
                        decl: id,
                        fingerprint: FixedState::default().hash_one(both),
                    });
                }
                Part::Expiry(_)
                | Part::Attribute(_)
                | Part::Paraphrase(_)
                | Part::Extract(_)
                | Part::Gate(_)
                | Part::Promotion(_)
                | Part::Reconcile(_) => {
                    version.memory.push(fingerprints[id]);
                }
                Part::Redact(_) | Part::Pack(..) => version.common.push(fingerprints[id]),
                _ => {}
            }
        }
        version
    }
}

impl<'a> Change<'a> {
    /// Nothing, if every test should be run again.
    fn between(
        old: &'a Version,
        new: &'a Version,
        compilation: &Compilation,
    ) -> Option<Change<'a>> {
        let split = |version: &'a Version, other: &Version| -> (Vec<_>, Vec<_>) {
            let others: HashSet<Fingerprint> =
                other.rules.iter().map(|rule| rule.fingerprint).collect();
            version.rules.iter().partition(|rule| others.contains(&rule.fingerprint))
        };
        let ((old_kept, removed), (new_kept, added)) = (split(old, new), split(new, old));
        let is_reordered = !old_kept
            .iter()
            .map(|rule| rule.fingerprint)
            .eq(new_kept.iter().map(|rule| rule.fingerprint));
        if old.surface != new.surface
            || old.common != new.common
            || is_reordered
            || added.len() > new_kept.len()
        {
            return None;
        }
        let mut runner = None;
        if !added.is_empty() {
            let program = compilation.program(added.iter().map(|rule| rule.decl));
            runner = Some(Runner::new(&Pack::link(testing::unnamed(program)).ok()?));
        }
        let ids = removed.iter().chain(&added).map(|rule| &*rule.id).collect();
        Some(Change { ids, runner, touches_memory: old.memory != new.memory })
    }

    fn spares(&mut self, test: &testing::Test<'_>, bearing: &[String]) -> bool {
        let is_touched = self.touches_memory && test.is_about_memory()
            || bearing.iter().any(|id| self.ids.contains(id.as_str()));
        !is_touched && self.runner.as_mut().is_none_or(|runner| runner.violates_nothing(test))
    }
}
