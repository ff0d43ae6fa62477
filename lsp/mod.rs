//! The language server: the protocol and its positions, over the compiler's queries.
//!
//! - Requests are answered one at a time, in order, from the text as it was when they were sent.
//!   One that is cancelled while it waits is not started.
//! - Diagnostics are worked out on another thread. An edit cancels that, and what is published is
//!   never older than the text.
//! - An open document's text wins over the disk.
//! - No message ends the server but `exit`: a malformed one, or a panic, gets an error for an answer.

mod capabilities;
mod editor;
mod features;
mod lines;
#[cfg(feature = "cli")]
mod server;
#[cfg(feature = "cli")]
mod std_sources;
#[cfg(feature = "cli")]
mod transport;
mod uris;
mod workspace;

pub use editor::Editor;
#[cfg(feature = "cli")]
pub(crate) use server::serve;

/// Without the command there is no folder to open the standard library from.
#[cfg(not(feature = "cli"))]
mod std_sources {
    use std::path::{Path, PathBuf};

    pub(super) fn on_disk(_: &str) -> Option<PathBuf> {
        None
    }

    pub(super) fn original(_: &Path, _: &str) -> Option<&'static str> {
        None
    }
}
