//! Walks over imports and over names. None recurses, so a chain may be of any length.

use std::ops::Range;

/// The nodes of a graph with each after those that it leads to, as far as its cycles allow.
pub(crate) struct Sorted {
    pub(crate) order: Vec<usize>,
    /// Cycles that share no node. Each lists its nodes with the position of the edge taken.
    pub(crate) cycles: Vec<Vec<(usize, usize)>>,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    /// On the path, at this position.
    Open(usize),
    Done,
}

/// Sorts the graph in which node `n` has an edge to each of `edges[n]`.
pub(crate) fn sort(edges: &[Vec<usize>]) -> Sorted {
    let mut sorted = Sorted { order: Vec::with_capacity(edges.len()), cycles: Vec::new() };
    let mut states = vec![State::Unseen; edges.len()];
    // Each node on the path, with how many of its edges have been taken.
    let mut path: Vec<(usize, usize)> = Vec::new();
    // The stretches of the path that are in a cycle already found.
    let mut reported: Vec<Range<usize>> = Vec::new();
    for start in 0..edges.len() {
        if let State::Unseen = states[start] {
            states[start] = State::Open(0);
            path.push((start, 0));
        }
        while let Some((node, taken)) = path.last_mut() {
            let Some(&next) = edges[*node].get(*taken) else {
                states[*node] = State::Done;
                sorted.order.push(*node);
                path.pop();
                reported.pop_if(|stretch| {
                    stretch.end = stretch.end.min(path.len());
                    stretch.start == stretch.end
                });
                continue;
            };
            *taken += 1;
            match states[next] {
                State::Unseen => {
                    states[next] = State::Open(path.len());
                    path.push((next, 0));
                }
                State::Open(at) if reported.last().is_none_or(|stretch| stretch.end <= at) => {
                    reported.push(at..path.len());
                    sorted
                        .cycles
                        .push(path[at..].iter().map(|&(n, taken)| (n, taken - 1)).collect());
                }
                State::Open(_) | State::Done => {}
            }
        }
    }
    sorted
}

/// A set of nodes.
#[derive(Clone, Default)]
pub(crate) struct NodeSet(Vec<u64>);

impl NodeSet {
    pub(crate) fn contains(&self, node: usize) -> bool {
        self.0.get(node / 64).is_some_and(|word| word >> (node % 64) & 1 == 1)
    }

    /// Returns whether the node is new to the set.
    pub(crate) fn insert(&mut self, node: usize) -> bool {
        let is_new = !self.contains(node);
        self.0.resize(self.0.len().max(node / 64 + 1), 0);
        self.0[node / 64] |= 1 << (node % 64);
        is_new
    }

    pub(crate) fn add_all(&mut self, other: &NodeSet) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }
}

/// Every node that the `starts` lead to, themselves included, with the start that it was first
/// reached from.
pub(crate) fn reached(
    edges: &[Vec<usize>],
    starts: impl IntoIterator<Item = usize>,
) -> Vec<(usize, usize)> {
    let (mut seen, mut found, mut pending) = (NodeSet::default(), Vec::new(), Vec::new());
    for start in starts {
        pending.push(start);
        while let Some(node) = pending.pop() {
            if seen.insert(node) {
                found.push((node, start));
                pending.extend(&edges[node]);
            }
        }
    }
    found
}
