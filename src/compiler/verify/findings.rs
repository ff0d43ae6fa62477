//! Finds what the analysis says of a pack in the source that it came from.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;

use crate::analysis::{Analyzer, Finding, Kind, Section, Subject};
use crate::compiler::check::compilation::Compilation;
use crate::compiler::check::passes::compile;
use crate::compiler::emit::assemble::compiled_pack;
use crate::compiler::emit::pattern_limit::pattern_overflow;
use crate::compiler::lower::{Lowered, Part};
use crate::compiler::report::diagnostic::{Diagnostic, Place};
use crate::compiler::resolve::declarations::{DeclId, Declaration};
use crate::compiler::resolve::modules::ROOT;
use crate::compiler::source::db::{Db, File, lock};
use crate::syntax::ast::{DeclKind, Entry, Keyword};

/// The analysis's warnings about what `root` has written, if it has no errors.
#[salsa::tracked(returns(deref))]
pub(crate) fn findings(db: &dyn Db, root: File) -> Vec<Diagnostic> {
    let Some(pack) = compiled_pack(db, root).filter(|_| pattern_overflow(db, root).is_none())
    else {
        return Vec::new();
    };
    let sources = Sources::of(compile(db, root));
    let is_own = |subject: &Subject| sources.locate(subject).is_some_and(|(_, at)| at.file == root);
    let findings = lock(&db.caches(root).of::<Analyzer>()).analyze(pack, &is_own);
    findings.into_iter().filter_map(|finding| sources.warning(finding)).collect()
}

/// A finding as a warning at `place`, without its related places.
pub(crate) fn finding_at(finding: &Finding, place: Place) -> Diagnostic {
    let mut warning = Diagnostic::new(finding.code, place, &finding.message).label(&finding.label);
    if let Some(steps) = &finding.witness {
        let indented = steps.lines().map(|step| format!("\n    {step}"));
        warning = warning.note(format!("for example:{}", indented.collect::<String>()));
    }
    warning.help(&finding.help)
}

/// A declaration, and a place in it.
type Located = (DeclId, Place);

/// The declaration behind each name of the pack.
pub(crate) struct Sources<'a> {
    compilation: &'a Compilation,
    holders: HashMap<(Kind, &'a str), DeclId>,
    /// The entries of each section that has been asked about, with every `extend` applied.
    sections: RefCell<HashMap<(DeclId, Section), Vec<Located>>>,
}

impl<'a> Sources<'a> {
    pub(crate) fn of(compilation: &'a Compilation) -> Sources<'a> {
        let holder = |(id, lowered): (DeclId, &Arc<Lowered>)| {
            let kind = match lowered.part {
                _ if compilation.names.holder(id) != id => return None,
                Part::Rule(_) | Part::Guard(_) => Kind::Rule,
                Part::Extract(_) => Kind::Extract,
                Part::Gate(_) => Kind::Gate,
                Part::Promotion(_) => Kind::Promotion,
                Part::Let(..) => Kind::Let,
                _ if compilation.names.decls[id].keyword() == Keyword::Lexicon => Kind::Lexicon,
                _ => return None,
            };
            Some(((kind, &*compilation.stored[id]), id))
        };
        let holders = compilation.lowered.iter().enumerate().filter_map(holder).collect();
        Sources { compilation, holders, sections: RefCell::default() }
    }

    /// Where the subject is written. Of a lexicon's parts, the root's is preferred.
    pub(crate) fn locate(&self, subject: &Subject) -> Option<Located> {
        let names = &self.compilation.names;
        let kind = if subject.kind == Kind::Remedy { Kind::Rule } else { subject.kind };
        let id = *self.holders.get(&(kind, subject.name.as_str()))?;
        if subject.kind == Kind::Remedy
            && let Some(remediation) = self.compilation.remedies.get(&names.original(id))
        {
            return Some((remediation.decl, remediation.place));
        }
        let mut parts = std::iter::once(id).chain(names.extensions_of(id));
        let Some(entry) = &subject.entry else {
            let id = parts.find(|&part| names.decls[part].module == ROOT).unwrap_or(id);
            return Some((id, names.decls[id].name_place()));
        };
        let mut sections = self.sections.borrow_mut();
        let section = sections.entry((id, entry.section)).or_insert_with(|| {
            let located = |part: DeclId| {
                let decl = &names.decls[part];
                entries_of(decl, entry.section).iter().map(move |it| (part, decl.place(it.span)))
            };
            parts.flat_map(located).collect()
        });
        section.get(entry.index).copied()
    }

    fn warning(&self, finding: Finding) -> Option<Diagnostic> {
        let decls = &self.compilation.names.decls;
        let (id, place) = self.locate(&finding.subject)?;
        let mut warning = finding_at(&finding, place);
        // A rule and its remediation are one thing to their author, who may mark either.
        let counterpart = match finding.subject.kind {
            Kind::Rule => Kind::Remedy,
            Kind::Remedy => Kind::Rule,
            kind => kind,
        };
        let counterpart = self.locate(&Subject { kind: counterpart, ..finding.subject });
        if decls[id].allows(warning.code)
            || counterpart.is_some_and(|it| decls[it.0].allows(warning.code))
        {
            return None;
        }
        for related in finding.related {
            let place = self.locate(&related.subject).map(|(_, place)| place);
            warning.related.extend(place.map(|place| (place, related.label)));
        }
        Some(warning)
    }
}

fn entries_of(decl: &Declaration, section: Section) -> &[Entry] {
    let DeclKind::Lexicon(lexicon) = &decl.ast().kind else { return &[] };
    match section {
        Section::Entries => &lexicon.entries,
        Section::Except => &lexicon.except,
        Section::UnlessAfter => &lexicon.unless_after,
    }
}
