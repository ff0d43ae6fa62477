//! The interpreter. It knows nothing of files, formats or the compiler.
//!
//! - A [`Pack`] is immutable. All that changes lives in a [`Conversation`].
//! - Names become indices once, in [`link`]. Nothing is looked up by name while judging.
//! - Evaluating a reply changes nothing, so a draft can be judged. Committing a message changes
//!   memory only after every rule has been evaluated.

mod calls;
mod context;
mod conversation;
mod edit;
mod error;
mod eval;
mod guards;
mod history;
mod intake;
mod json;
mod json_runs;
mod link;
mod linked;
mod meant;
mod memory;
mod outcome;
mod pack;
mod redact;
mod reply;
mod saved;
pub(crate) mod scorer;
mod signals;
mod stream;

pub use conversation::Conversation;
pub use error::RunError;
#[cfg(feature = "store")]
pub(crate) use memory::{Archive, Archived, Change, Link, Reach, SharedArchive};
pub use outcome::{
    CallRuling, Delta, Evidence, Item, Outcome, PromptRuling, Redaction, Reply, Verdict,
};
pub use pack::Pack;
#[cfg(feature = "cli")]
pub(crate) use signals::value_at;
#[cfg(feature = "engine")]
pub(crate) use stream::Draft;
pub use stream::Stream;
