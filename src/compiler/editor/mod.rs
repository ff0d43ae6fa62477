//! What an editor asks about a file.

pub(super) mod symbols;
