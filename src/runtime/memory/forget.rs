//! Obeys a request to forget. Retired items count, since they keep their text.

use foldhash::HashMap;

use super::content::Content;
use super::index::search_keys;
use super::ledger::{Entry, Ledger};
use super::target;
use crate::runtime::outcome::Delta;
use crate::vocabulary::{CandidateKind, Confidence, Speaker};

/// Erases the `target` that a request names, or what its words do, or else the `closest`. Returns
/// the latest of the items that were forgotten.
pub(super) fn obey(
    ledger: &mut Ledger,
    (speaker, turn): (Speaker, &str),
    delta: &mut Delta,
    content: Content,
    (target, closest): (Option<usize>, Option<usize>),
) -> Option<usize> {
    let whole =
        |positions: Vec<usize>| Vec::from_iter(positions.into_iter().map(|at| (at, Vec::new())));
    let mut meant = match (delta.kind, target) {
        (CandidateKind::AllForgotten, _) => {
            if let Some(link) = &mut ledger.link {
                link.erases_all |= !link.is_replaying;
            }
            whole((0..ledger.entries.len()).collect())
        }
        (CandidateKind::ConversationForgotten, _) if ledger.is_off_the_record => Vec::new(),
        (CandidateKind::ConversationForgotten, _) => {
            ledger.is_off_the_record = true;
            let is_new = |at: &usize| {
                ledger.entries[*at].kept.as_ref().is_none_or(|kept| kept.earlier_turns == 0)
            };
            whole(ledger.own.iter().copied().filter(is_new).collect())
        }
        (_, Some(target)) => whole(vec![target]),
        _ if content.is_empty() => Vec::new(),
        _ => ledger.catalogue.named(&ledger.entries, &content),
    };
    let points_back = content.is_empty() || content.refers;
    if meant.is_empty() && delta.kind == CandidateKind::ItemForgotten {
        meant = whole(match closest {
            Some(closest) if content.claims().next().is_none() => vec![closest],
            _ if points_back => target::said_just_before(ledger, speaker),
            _ => Vec::new(),
        });
    }
    let mut latest = None;
    for (position, spared) in meant {
        if !ledger.entries[position].is_forgotten() {
            let standing = format!("forgotten in {turn}");
            ledger.spare(position, &spared, |ledger| ledger.forget(position, standing));
            latest = Some(position);
        }
    }
    if latest.is_none() && delta.kind == CandidateKind::ItemForgotten {
        delta.reason = Some("no item was found to forget".to_owned());
    }
    if delta.confidence == Confidence::Certain && !content.is_empty() {
        ledger.ban(delta.summary.clone(), content);
    }
    latest
}

/// Every item, by its search keys. It is brought up to date when a request needs it.
#[derive(Debug, Default)]
pub(super) struct Catalogue {
    by_key: HashMap<String, Vec<usize>>,
    listed: usize,
}

impl Catalogue {
    /// The items that the request names, each with the parts of it that it does not.
    fn named(&mut self, entries: &[Entry], request: &Content) -> Vec<(usize, Vec<usize>)> {
        for (position, entry) in entries.iter().enumerate().skip(self.listed) {
            for key in search_keys(&entry.content) {
                self.by_key.entry(key).or_default().push(position);
            }
        }
        self.listed = entries.len();
        let mut near = Vec::new();
        for key in search_keys(request) {
            let Some(positions) = self.by_key.get_mut(&key) else { continue };
            positions.retain(|at| !entries[*at].is_forgotten());
            near.extend_from_slice(positions);
        }
        near.sort_unstable();
        near.dedup();

        let mut named = Vec::new();
        for asked in request.statements() {
            let meant = |test: fn(&Content, &Content) -> bool| {
                Vec::from_iter(near.iter().copied().filter(|at| test(asked, &entries[*at].content)))
            };
            let exactly = meant(names);
            named.extend(if exactly.is_empty() { meant(comes_close) } else { exactly });
        }
        named.sort_unstable();
        named.dedup();
        named.into_iter().map(|at| (at, spared(request, &entries[at].content))).collect()
    }
}

fn spared(request: &Content, item: &Content) -> Vec<usize> {
    let is_touched = |at: &usize| {
        let part = &item.parts[*at].content;
        request.statements().any(|asked| names(asked, part) || found_in(asked, part) > 0)
    };
    (0..item.parts.len()).filter(|at| !is_touched(at)).collect()
}

/// The item has all of the request's words, or an attribute that it mentions.
pub(super) fn names(request: &Content, item: &Content) -> bool {
    found_in(request, item) == request.in_order().count()
        || request.claims().any(|asked| item.claims().any(|claim| claim.is_meant_by(asked)))
}

/// The request has all of the item's words, or the item most of a longer request's.
fn comes_close(request: &Content, item: &Content) -> bool {
    let is_quoted =
        |statement: &Content| found_in(statement, request) == statement.in_order().count();
    item.statements().any(is_quoted)
        || request.claims().next().is_none()
            && 2 * found_in(request, item) > request.in_order().count()
}

fn found_in(these: &Content, those: &Content) -> usize {
    these.in_order().filter(|word| those.in_order().any(|other| word.may_name(other))).count()
}
