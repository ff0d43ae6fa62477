//! From a checked policy to its pack.

pub(super) mod assemble;
pub(super) mod pattern_limit;
