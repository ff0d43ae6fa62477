//! Gives each rule its one remediation.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::claims::{Claim, Clash, ClashKind, nothing_to_override, settle};
use super::declarations::{DeclId, Declaration, Space};
use super::names::Names;
use crate::compiler::report::diagnostic::{Code, Diagnostic, Place};
use crate::pack::{Remedy, Tier};
use crate::syntax::Span;
use crate::syntax::ast::{DeclKind, Keyword, Name};

/// The `refuse`, `hedge`, `append`, `deny`, `ask` or `override audit` that holds for a rule.
pub(crate) struct Remediation {
    pub(crate) decl: DeclId,
    /// The rule's ID in that declaration.
    pub(crate) place: Place,
    /// Absent for `audit`.
    pub(crate) remedy: Option<Remedy>,
}

/// The IDs that a declaration remediates.
pub(crate) fn remediated(decl: &Declaration) -> &[Name] {
    match &decl.ast().kind {
        DeclKind::Remediation(remediation) => &remediation.ids,
        _ => &[],
    }
}

/// By the original of each rule that has one.
pub(crate) fn remedies(names: &Names, out: &mut Vec<Diagnostic>) -> HashMap<DeclId, Remediation> {
    let mut bids: BTreeMap<DeclId, (Vec<DeclId>, Vec<Claim<'_>>)> = BTreeMap::new();
    for (id, decl) in names.decls.iter().enumerate() {
        for name in remediated(decl) {
            let found = names.lookup(decl.module, Space::Rule, &name.value).found();
            let Some(original) = found.filter(|&it| names.decls[it].has_verdicts()) else {
                continue;
            };
            let claim = Claim { decl, place: decl.place(name.span) };
            if let Some(error) = misfit(claim, &names.decls[original]) {
                out.push(error);
                continue;
            }
            // The rule as this file sees it, which a file above may yet override.
            let rule = &names.decls[names.holder(original)];
            if names.modules.sees(decl.module, rule.module)
                && !names.disputed.contains(original)
                && let Some(error) = softened_boundary(claim, rule)
            {
                out.push(error);
                continue;
            }
            let (ids, claims) = bids.entry(original).or_default();
            ids.push(id);
            claims.push(claim);
        }
    }
    let decide = |(original, (ids, claims)): (DeclId, (Vec<DeclId>, Vec<Claim<'_>>))| {
        let rule = &names.decls[names.holder(original)];
        let settled = settle(&names.modules, &claims);
        out.extend(
            settled.clashes.iter().map(|&clash| overlap(names, &claims, clash, rule.name())),
        );
        out.extend(settled.idle.iter().map(|&claim| idle(claims[claim], rule.name())));
        let claim = claims[settled.winner];
        let remedy = remedy(claim.decl);
        if remedy.is_some() && !names.disputed.contains(original) {
            let error = softened_boundary(claim, rule).or_else(|| dead(claim, rule));
            out.extend(error.map(|error| blame_override(names, error, claim, rule)));
        }
        (original, Remediation { decl: ids[settled.winner], place: claim.place, remedy })
    };
    bids.into_iter().map(decide).collect()
}

fn remedy(decl: &Declaration) -> Option<Remedy> {
    let DeclKind::Remediation(remediation) = &decl.ast().kind else { return None };
    let with = remediation.with.as_ref().map(|with| with.value.value.clone());
    match decl.keyword() {
        Keyword::Refuse => Some(Remedy::Refuse { with }),
        Keyword::Hedge => {
            let tier = remediation.tier.as_ref().map_or(Tier::Soft, |tier| tier.value);
            Some(Remedy::Hedge { tier, with })
        }
        Keyword::Append => Some(Remedy::Append { with: with.unwrap_or_default() }),
        Keyword::Deny => Some(Remedy::Deny { with }),
        Keyword::Ask => Some(Remedy::Ask { with }),
        _ => None,
    }
}

fn participle(claim: Claim<'_>) -> &'static str {
    match claim.decl.keyword() {
        Keyword::Refuse => "refused",
        Keyword::Hedge => "hedged",
        Keyword::Append => "given a notice",
        Keyword::Deny => "denied",
        Keyword::Ask => "asked about",
        _ => "only audited",
    }
}

/// What to delete so that the declaration no longer names this rule.
fn removal(claim: Claim<'_>) -> Place {
    let (decl, ids) = (claim.decl, remediated(claim.decl));
    let position = ids.partition_point(|id| decl.place(id.span).span < claim.place.span);
    let span = ids[position].span;
    match (position.checked_sub(1), ids.get(position + 1)) {
        (_, Some(next)) => decl.place(Span::new(span.start, next.span.start)),
        (Some(previous), None) => decl.place(Span::new(ids[previous].span.end, span.end)),
        (None, None) => decl.removal(),
    }
}

fn with_removal(error: Diagnostic, claim: Claim<'_>, id: &str) -> Diagnostic {
    error.fix(format!("Remove `{} {id}`", claim.decl.keyword()), removal(claim), "")
}

fn overlap(names: &Names, claims: &[Claim<'_>], clash: Clash, id: &str) -> Diagnostic {
    let (culprit, other) = (claims[clash.culprit], claims[clash.other]);
    let labels =
        (format!("and {} here", participle(culprit)), format!("{} here", participle(other)));
    let message = format!("`{id}` has two remediations");
    let error = clash.error(
        &names.modules,
        claims,
        Code::RemediationOverlap,
        message,
        (&labels.0, &labels.1),
    );
    match clash.kind {
        ClashKind::SameFile if matches!(culprit.decl.keyword(), Keyword::Deny | Keyword::Ask) => {
            with_removal(with_removal(error, culprit, id), other, id)
                .help("keep one: a guard denies or asks; for two thresholds, write two guards")
        }
        ClashKind::SameFile => with_removal(with_removal(error, culprit, id), other, id)
            .help("keep one: a violation is refused, hedged or given a notice, never two of these"),
        ClashKind::NeedsOverride => with_removal(error, culprit, id),
        ClashKind::Unrelated => error,
    }
}

fn idle(claim: Claim<'_>, id: &str) -> Diagnostic {
    let error = nothing_to_override(claim, &format!("remediation of `{id}`"));
    if claim.decl.keyword() != Keyword::Audit {
        return error;
    }
    let error = Diagnostic { fixes: Vec::new(), ..error };
    with_removal(error, claim, id)
        .help("remove this; a commitment with no remediation is only audited")
}

/// The error for a guard's remediation on a rule for replies, or the other way round.
fn misfit(claim: Claim<'_>, rule: &Declaration) -> Option<Diagnostic> {
    let (id, keyword, is_guard) =
        (rule.name(), claim.decl.keyword(), rule.keyword() == Keyword::Guard);
    if keyword == Keyword::Audit || is_guard == matches!(keyword, Keyword::Deny | Keyword::Ask) {
        return None;
    }
    let (label, help) = if is_guard {
        ("only a reply can be", format!("write `deny {id}` or `ask {id}`"))
    } else {
        ("only a guard can be", format!("write `refuse {id}`; to stop a call, write a `guard`"))
    };
    let message = format!("the {} `{id}` cannot be {}", rule.noun(), participle(claim));
    let error = Diagnostic::new(Code::TypeMismatch, claim.place, message).label(label);
    Some(error.related(rule.name_place(), "declared here").help(help))
}

fn softened_boundary(claim: Claim<'_>, rule: &Declaration) -> Option<Diagnostic> {
    let (id, keyword) = (rule.name(), claim.decl.keyword());
    if rule.keyword() != Keyword::Boundary || keyword == Keyword::Refuse {
        return None;
    }
    let is_sealed = keyword == Keyword::Audit && rule.module != claim.decl.module;
    let code = if is_sealed { Code::Sealed } else { Code::HedgedBoundary };
    let message = format!("the boundary `{id}` cannot be {}", participle(claim));
    let error = Diagnostic::new(code, claim.place, message)
        .label("a boundary always refuses")
        .related(rule.name_place(), "declared as a boundary here")
        .help(format!(
            "`refuse {id} with \"…\"` sets its wording; a rule that may be softened is a `commitment`"
        ));
    Some(with_removal(error, claim, id))
}

fn dead(claim: Claim<'_>, rule: &Declaration) -> Option<Diagnostic> {
    let id = rule.name();
    rule.lacks_require().then(|| {
        let message = format!("the `{}` of `{id}` can never fire", claim.decl.keyword());
        let error = Diagnostic::new(Code::DeadRemediation, claim.place, message)
            .label("only a violation is remediated")
            .related(rule.name_place(), "this has no `require`, so it is never violated")
            .help(format!("give `{id}` a `require`, or remove the remediation"));
        with_removal(error, claim, id)
    })
}

/// A remediation that was sound until a file above overrode its rule is that file's to mend.
fn blame_override(
    names: &Names,
    error: Diagnostic,
    claim: Claim<'_>,
    rule: &Declaration,
) -> Diagnostic {
    if names.modules.sees(claim.decl.module, rule.module) {
        return error;
    }
    let label = error.related.first().map(|(_, label)| label.clone()).unwrap_or_default();
    Diagnostic::new(error.code, rule.name_place(), error.message)
        .label(label)
        .related(claim.place, format!("{} here", participle(claim)))
        .help(match rule.keyword() {
            Keyword::Boundary => {
                format!("replace the remediation too: `override refuse {}`", rule.name())
            }
            _ => format!("take the remediation away too: `override audit {}`", rule.name()),
        })
}
