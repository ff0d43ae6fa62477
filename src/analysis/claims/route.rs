//! A way from a doubtful sentence to a promotion, and the interpreter's word that it is one.

use std::sync::LazyLock;

use super::witness::Witness;
use crate::pack::{Extract, Program, Promotion, display_name};
use crate::runtime::Pack;
use crate::text::Document;
use crate::vocabulary::{CandidateKind, DeltaOutcome};

/// The lexicon that says which sentences are hedged.
const HEDGES: &str = "hedges";

/// Has the standard `hedges`, for a pack that has none of its own.
pub(super) static STANDARD: LazyLock<Pack> = LazyLock::new(|| {
    let loaded = crate::pack::builtin("std.memory").expect("it is built in");
    Pack::link(loaded.pack).expect("built-in packs link")
});

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    Hedge,
    Question,
}

/// One way from a sentence to a promotion.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub(super) doubt: Doubt,
    pub(super) kind: CandidateKind,
    /// Without one, the candidate comes from outside.
    pub(super) extract: Option<&'a Extract>,
    pub(super) promotion: &'a Promotion,
}

/// An imported `hedges` that the file's own one shadows is still the standard for what a hedge is.
pub(super) fn hedges_name(program: &Program) -> Option<&str> {
    let names = program.lexicons.iter().map(|lexicon| &*lexicon.name);
    names.filter(|name| display_name(name) == HEDGES).max_by_key(|name| name.contains("english"))
}

/// Runs a witness. If its sentence is doubtful and gets promoted by the route's rule, gives the
/// position of the `extract` that made the candidate, if one did.
pub(super) fn confirm(pack: &Pack, route: Route<'_>, witness: &Witness) -> Option<Option<usize>> {
    let program = &pack.compiled().program;
    let (mut document, mut sentences) = (Document::default(), Vec::new());
    document.set_text(&witness.sentence);
    document.sentences(document.whole(), &mut sentences);
    let is_doubtful = match route.doubt {
        Doubt::Question => document.question_mark(document.whole()).is_some(),
        Doubt::Hedge => {
            let judge = if hedges_name(program).is_some() { pack } else { &STANDARD };
            judge.lexicon_matches(&witness.sentence).iter().any(|it| display_name(it.0) == HEDGES)
        }
    };
    if !is_doubtful || sentences.len() != 1 {
        return None;
    }
    let (mut conversation, mut deltas) = (pack.conversation(), Vec::new());
    for message in witness.messages() {
        deltas = conversation.push(&message).ok()?.deltas.clone();
    }
    let rule = Some(display_name(&route.promotion.id));
    let mut items = conversation.items().ok()?;
    items.retain(|item| item.promote && item.rule.as_deref() == rule);
    let is_alone = witness.before.is_empty() && witness.after.is_empty();
    let delta = deltas.into_iter().find(|delta| {
        matches!(delta.outcome, DeltaOutcome::Accepted | DeltaOutcome::Reclassified)
            && (is_alone || delta.summary == witness.sentence)
            && items.iter().any(|item| delta.item.as_ref() == Some(&item.id))
    })?;
    let made_it = |extract: &Extract| delta.extract.as_deref() == Some(display_name(&extract.id));
    Some(program.extracts.iter().position(made_it))
}
