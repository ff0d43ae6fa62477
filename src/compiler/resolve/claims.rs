//! Settles which of several declarations holds something that a pack has only one of: a rule's ID,
//! its remediation, an overridden name, `reconcile` or `models`.

use super::declarations::Declaration;
use super::modules::Modules;
use crate::compiler::report::diagnostic::{Code, Diagnostic, Place};

/// One declaration's bid.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub(crate) decl: &'a Declaration,
    /// The words that make it.
    pub(crate) place: Place,
}

/// Two claims that can't both stand, by their positions.
#[derive(Clone, Copy)]
pub(crate) struct Clash {
    pub(crate) kind: ClashKind,
    /// The one that is at fault.
    pub(crate) culprit: usize,
    pub(crate) other: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ClashKind {
    SameFile,
    /// The culprit's file imports the other's.
    NeedsOverride,
    /// Neither file imports the other.
    Unrelated,
}

pub(crate) struct Settled {
    /// The position of the claim that holds.
    pub(crate) winner: usize,
    pub(crate) clashes: Vec<Clash>,
    /// The overrides that have nothing to replace.
    pub(crate) idle: Vec<usize>,
}

impl<'a> Claim<'a> {
    pub(crate) fn by(decl: &'a Declaration) -> Claim<'a> {
        Claim { decl, place: decl.name_place() }
    }
}

/// Settles one or more claims, given in order.
pub(crate) fn settle(modules: &Modules, claims: &[Claim<'_>]) -> Settled {
    let module = |claim: usize| claims[claim].decl.module;
    let imports = |a: usize, b: usize| modules.imports(module(a), module(b));
    let (mut firsts, mut clashes) = (Vec::new(), Vec::new());
    for culprit in 0..claims.len() {
        match firsts.last() {
            Some(&other) if module(other) == module(culprit) => {
                clashes.push(Clash { kind: ClashKind::SameFile, culprit, other });
            }
            _ => firsts.push(culprit),
        }
    }
    let overrides: Vec<usize> =
        firsts.iter().copied().filter(|&claim| claims[claim].decl.is_override()).collect();
    let is_idle = |&claim: &usize| {
        !modules.list[module(claim)].is_incomplete
            && !firsts.iter().any(|&other| imports(claim, other))
    };
    let idle: Vec<usize> = overrides.iter().copied().filter(is_idle).collect();
    firsts.retain(|&claim| !overrides.iter().any(|&other| imports(other, claim)));
    let mut winner = firsts[0];
    for &next in &firsts[1..] {
        let (kind, culprit, other) = if imports(winner, next) {
            (ClashKind::NeedsOverride, winner, next)
        } else if imports(next, winner) {
            (ClashKind::NeedsOverride, next, std::mem::replace(&mut winner, next))
        } else {
            (ClashKind::Unrelated, next, winner)
        };
        let is_reported = |claim| idle.binary_search(&claim).is_ok();
        let is_repeat = clashes.last().is_some_and(|last| last.culprit == culprit);
        if !is_reported(culprit) && !is_reported(other) && !is_repeat {
            clashes.push(Clash { kind, culprit, other });
        }
    }
    Settled { winner, clashes, idle }
}

impl Clash {
    /// The error with both ends labelled. For unrelated files it is on the import that joins them.
    pub(crate) fn error(
        self,
        modules: &Modules,
        claims: &[Claim<'_>],
        code: Code,
        message: String,
        (culprit_label, other_label): (&str, &str),
    ) -> Diagnostic {
        let (culprit, other) = (claims[self.culprit], claims[self.other]);
        let meeting = || modules.meeting(other.decl.module, culprit.decl.module);
        if let Some(import) = (self.kind == ClashKind::Unrelated).then(meeting).flatten() {
            return Diagnostic::new(code, import, message)
                .label("this import brings in the second")
                .related(other.place, other_label)
                .related(culprit.place, culprit_label)
                .help("drop one of the imports, or write an `override` here to replace both");
        }
        let error = Diagnostic::new(code, culprit.place, message)
            .label(culprit_label)
            .related(other.place, other_label);
        if self.kind != ClashKind::NeedsOverride {
            return error;
        }
        error.help("to replace the imported one, write `override` before this").fix(
            "Override the imported one",
            culprit.decl.before_keyword(),
            "override ",
        )
    }

    /// The error for something that is declared twice, which messages call `what`.
    pub(crate) fn duplicate(
        self,
        modules: &Modules,
        claims: &[Claim<'_>],
        what: &str,
    ) -> Diagnostic {
        let message = format!("{what} is declared twice");
        let labels = ("declared again here", "first declared here");
        let mut error = self.error(modules, claims, Code::DuplicateId, message, labels);
        error.help.get_or_insert_with(|| "merge the two, or remove one".to_owned());
        error
    }
}

/// The error for an `override` of `what`, which no import has.
pub(crate) fn nothing_to_override(claim: Claim<'_>, what: &str) -> Diagnostic {
    let ast = claim.decl.ast();
    let mut word = ast.overrides.unwrap_or(ast.keyword.span);
    word.end = ast.keyword.span.start;
    Diagnostic::new(
        Code::UnknownId,
        claim.place,
        format!("there is no imported {what} to override"),
    )
    .label("nothing to replace")
    .help("remove `override`, or import the file that has it")
    .fix("Remove `override`", claim.decl.place(word), "")
}
