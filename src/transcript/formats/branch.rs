//! Finds the branch that a person last saw in a conversation with edits and retries.

use foldhash::HashSet;
use serde_json::Value;

use crate::transcript::reading::Reading;

/// Accounts for the messages that an edit or a retry replaced. `roots` are the parents that are
/// named but not there. With several, a link is broken and the others may have been shown, so they
/// are left to be reported.
pub(super) fn pass_others<'a>(
    nodes: impl Iterator<Item = &'a Value>,
    roots: impl Iterator<Item = &'a str>,
    branch: &[&Value],
    reading: &Reading<'_>,
) {
    if HashSet::from_iter(roots).len() > 1 {
        return;
    }
    let kept: HashSet<_> = branch.iter().map(|node| std::ptr::from_ref(*node)).collect();
    for node in nodes.filter(|node| node.is_object() && !kept.contains(&std::ptr::from_ref(*node)))
    {
        reading.take(node);
    }
}

/// The nodes from the root to `leaf`. `parent` gives nothing for the root.
pub(super) fn ending_at<N: Copy>(
    leaf: N,
    nodes: usize,
    parent: impl Fn(N) -> Option<N>,
) -> Result<Vec<N>, String> {
    let mut branch = vec![leaf];
    let mut node = leaf;
    while let Some(above) = parent(node) {
        if branch.len() >= nodes {
            return Err("the messages' parents form a loop".to_owned());
        }
        branch.push(above);
        node = above;
    }
    branch.reverse();
    Ok(branch)
}
