//! Diagnostics, and how they are shown.

pub(super) mod diagnostic;
pub(super) mod lines;
pub(super) mod render;
