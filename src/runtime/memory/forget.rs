//! Finds the items that a request to forget means. Retired items count, since they keep their text.

use foldhash::HashMap;

use super::content::Content;
use super::index::search_keys;
use super::ledger::Entry;

/// Every item, by its search keys. It is brought up to date when a request needs it.
#[derive(Debug, Default)]
pub(super) struct Catalogue {
    by_key: HashMap<String, Vec<usize>>,
    listed: usize,
}

impl Catalogue {
    /// The items that the request names, each with the parts of it that it does not.
    pub(super) fn named(
        &mut self,
        entries: &[Entry],
        request: &Content,
    ) -> Vec<(usize, Vec<usize>)> {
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
