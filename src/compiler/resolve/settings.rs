//! What a pack has one of: its header, its wording, `reconcile` and `models`.

use foldhash::{HashMap, HashMapExt};

use super::claims::{Claim, ClashKind, nothing_to_override, settle};
use super::declarations::DeclId;
use super::names::Names;
use crate::compiler::report::diagnostic::{Code, Diagnostic};
use crate::pack::Surface;
use crate::syntax::ast::{self, Clause, DeclKind, Keyword, Str};

pub(crate) struct Settings {
    /// The root's `pack`.
    pub(crate) header: Option<DeclId>,
    pub(crate) surface: Surface,
    pub(crate) reconcile: Option<DeclId>,
    pub(crate) models: Option<DeclId>,
}

impl Settings {
    pub(crate) fn of(names: &Names, out: &mut Vec<Diagnostic>) -> Settings {
        check_test_names(names, out);
        Settings {
            header: single(names, Keyword::Pack, out),
            surface: Surface {
                soft: wording(names, "soft", |surface| &surface.soft, out),
                strong: wording(names, "strong", |surface| &surface.strong, out),
                stub: wording(names, "stub", |surface| &surface.stub, out),
                refusal: wording(names, "refusal", |surface| &surface.refusal, out),
            },
            reconcile: single(names, Keyword::Reconcile, out),
            models: single(names, Keyword::Models, out),
        }
    }
}

fn single(names: &Names, keyword: Keyword, out: &mut Vec<Diagnostic>) -> Option<DeclId> {
    let all = names.decls.iter().enumerate().filter(|(_, decl)| decl.keyword() == keyword);
    let (ids, claims): (Vec<DeclId>, Vec<Claim<'_>>) =
        all.map(|(id, it)| (id, Claim::by(it))).unzip();
    if claims.is_empty() {
        return None;
    }
    let (settled, what) = (settle(&names.modules, &claims), format!("`{keyword}`"));
    out.extend(settled.clashes.iter().map(|clash| clash.duplicate(&names.modules, &claims, &what)));
    out.extend(settled.idle.iter().map(|&idle| nothing_to_override(claims[idle], &what)));
    Some(ids[settled.winner])
}

/// A file's wording wins over that of its imports, and otherwise the first in order does.
fn wording(
    names: &Names,
    key: &str,
    clause: fn(&ast::Surface) -> &Option<Clause<Str>>,
    out: &mut Vec<Diagnostic>,
) -> Option<String> {
    let (mut texts, mut claims) = (Vec::new(), Vec::new());
    for decl in &names.decls {
        if let DeclKind::Surface(surface) = &decl.ast().kind
            && let Some(clause) = clause(surface)
        {
            texts.push(&clause.value.value);
            claims.push(Claim { decl, place: decl.place(clause.keyword) });
        }
    }
    let is_outranked = |claim: &Claim<'_>| {
        claims.iter().any(|other| names.modules.imports(other.decl.module, claim.decl.module))
    };
    let winner = claims.iter().position(|claim| !is_outranked(claim))?;
    let clashes = settle(&names.modules, &claims).clashes;
    let repeats = clashes.iter().filter(|clash| clash.kind == ClashKind::SameFile);
    let what = format!("the `{key}` wording");
    out.extend(repeats.map(|clash| clash.duplicate(&names.modules, &claims, &what)));
    Some(texts[winner].clone())
}

fn check_test_names(names: &Names, out: &mut Vec<Diagnostic>) {
    let mut seen = HashMap::new();
    for test in names.decls.iter().filter(|it| it.keyword() == Keyword::Test) {
        let Some(name) = test.ast().name() else { continue };
        let first = *seen.entry(&name.value).or_insert(test.name_place());
        if first != test.name_place() {
            out.push(
                Diagnostic::new(
                    Code::DuplicateId,
                    test.name_place(),
                    "two tests have the same name",
                )
                .label("declared again here")
                .related(first, "first declared here")
                .help("rename one, so that a report can tell them apart"),
            );
        }
    }
}
