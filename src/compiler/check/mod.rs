//! The passes over a whole policy, which find every error in it.

pub(super) mod compilation;
mod examples;
pub(super) mod exports;
pub(super) mod passes;
pub(super) mod sealing;
pub(super) mod unknown;
pub(super) mod unused;
