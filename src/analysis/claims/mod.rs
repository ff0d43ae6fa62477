//! The warnings, and where each one goes.

mod canonization;
mod extracts;
mod guards;
mod overlap;
mod replies;
mod route;
mod samples;
mod witness;

use foldhash::HashSet;

use super::finding::{Finding, Kind, Related, Subject};
use super::logic::{Bit, Encoder, MatchId};
use super::prover::Prover;
use crate::pack::{CompiledPack, Entry, Expr, Extract, Promotion, display_name};
use crate::vocabulary::CandidateKind;

/// How many names a message lists, and how many other places a warning points to.
const MOST_NAMED: usize = 4;

/// One pass over one version of a pack.
pub(super) struct Analysis<'a> {
    pub(super) pack: &'a CompiledPack,
    pub(super) is_own: &'a dyn Fn(&Subject) -> bool,
    pub(super) encoder: Encoder<'a>,
    pub(super) prover: &'a mut Prover,
    pub(super) cleared: &'a mut Cleared,
    pub(super) findings: Vec<Finding>,
}

/// What was searched before, with nothing found.
#[derive(Default)]
pub(super) struct Cleared {
    /// The entries of a lexicon's three sections, and which of them are names.
    lexicons: HashSet<([Vec<MatchId>; 3], Vec<bool>)>,
    /// The formula of a way into memory, its kind of candidate and its `promote` rule.
    routes: HashSet<(Bit, CandidateKind, String)>,
    /// The rules that `routes` were tried under, of which a route's formula has only some.
    memory: (Vec<Extract>, Vec<Promotion>),
}

impl<'a> Analysis<'a> {
    pub(super) fn run(mut self) -> Vec<Finding> {
        replies::check(&mut self);
        guards::check(&mut self);
        extracts::check(&mut self);
        canonization::check(&mut self);
        overlap::check(&mut self);
        self.findings
    }

    fn is_impossible(&mut self, bits: impl IntoIterator<Item = Bit>) -> bool {
        let goal = self.encoder.circuit.and(bits);
        self.prover.is_impossible(self.encoder.circuit, goal)
    }

    /// Reports a finding at the first thing that the file owns: its subject, something related, or
    /// a `let` or lexicon that `clauses` read. If it owns none, the finding is another file's.
    fn report(&mut self, mut finding: Finding, clauses: impl IntoIterator<Item = &'a Expr>) {
        if !(self.is_own)(&finding.subject) {
            let own = finding.related.iter().position(|it| (self.is_own)(&it.subject));
            let own = own.map(|position| finding.related.remove(position)).or_else(|| {
                let label = "the imported rules read this".to_owned();
                Some(Related { subject: self.own_name_in(clauses)?, label })
            });
            let Some(mut own) = own else { return };
            std::mem::swap(&mut own.subject, &mut finding.subject);
            std::mem::swap(&mut own.label, &mut finding.label);
            finding.related.insert(0, own);
        }
        finding.related.truncate(MOST_NAMED);
        self.findings.push(finding);
    }

    /// A `let` or lexicon of the file's own that `clauses` read, however indirectly. A `let` is
    /// likelier to be at fault, so it comes first.
    fn own_name_in(&self, clauses: impl IntoIterator<Item = &'a Expr>) -> Option<Subject> {
        let mut seen = HashSet::default();
        let (mut exprs, mut entries) = (Vec::from_iter(clauses), Vec::new());
        while let Some(expr) = exprs.pop() {
            match expr {
                Expr::Let(name) if seen.insert((Kind::Let, name)) => {
                    let subject = Subject::new(Kind::Let, name);
                    if (self.is_own)(&subject) {
                        return Some(subject);
                    }
                    exprs.push(self.encoder.lets[&**name]);
                }
                Expr::Search { any_of, .. } => entries.extend(any_of),
                _ => {}
            }
            exprs.extend(expr.operands());
        }
        while let Some(entry) = entries.pop() {
            match entry {
                Entry::Lexicon(name) if seen.insert((Kind::Lexicon, name)) => {
                    let subject = Subject::new(Kind::Lexicon, name);
                    if (self.is_own)(&subject) {
                        return Some(subject);
                    }
                    let lexicon = self.encoder.lexicons[&**name];
                    entries.extend(
                        lexicon.entries.iter().chain(&lexicon.except).chain(&lexicon.unless_after),
                    );
                }
                Entry::Sequence(steps) => entries.extend(steps.iter().flat_map(|it| &it.any_of)),
                _ => {}
            }
        }
        None
    }
}

/// "`a`, `b` or `c`", for the conjunction "or".
fn listed<'n>(names: impl IntoIterator<Item = &'n str>, conjunction: &str) -> String {
    let mut names: Vec<String> =
        names.into_iter().map(|it| format!("`{}`", display_name(it))).collect();
    if names.len() > MOST_NAMED {
        let others = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{others} others"));
    }
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} {conjunction} {last}", names.join(", ")),
        only => only.unwrap_or_default(),
    }
}

fn related(kind: Kind, name: &str, label: &str) -> Related {
    Related { subject: Subject::new(kind, name), label: label.to_owned() }
}
