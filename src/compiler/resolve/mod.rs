//! Imports and names: which declaration holds, and what each name means.

pub(super) mod claims;
pub(super) mod declarations;
pub(super) mod graph;
pub(super) mod modules;
pub(super) mod names;
pub(super) mod remedies;
pub(super) mod settings;
