//! Where the text of a policy comes from: the database, and the standard library.

pub(super) mod db;
pub(super) mod stdlib;
