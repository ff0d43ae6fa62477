//! The passes over a whole policy, which find every error in it.

pub(super) mod compilation;
mod examples;
pub(super) mod exports;
pub(super) mod passes;
pub(super) mod schemas;
pub(super) mod sealing;
pub(super) mod tools;
pub(super) mod unknown;
pub(super) mod unused;
