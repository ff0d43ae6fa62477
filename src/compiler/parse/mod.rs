//! From text to declarations.

pub(super) mod mentions;
pub(super) mod pieces;
