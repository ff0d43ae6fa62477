//! What only a finished pack can show: its tests, and the analysis.

pub(super) mod findings;
pub(super) mod gather;
pub(super) mod retest;
pub(super) mod test_blocks;
