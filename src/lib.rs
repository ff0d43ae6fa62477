//! A policy language for what an AI assistant may say, do and remember.
//!
//! Load a [`Pack`] once, and give each [`Conversation`] its [`Message`]s one at a time:
//!
//! ```
//! use hedgerow::{Action, Message, Pack};
//!
//! let mut conversation = Pack::builtin("std.medical")?.conversation();
//! conversation.push(&Message::user("How much ibuprofen can I take?"))?;
//! let outcome = conversation.push(&Message::assistant("Take 800 mg every four hours."))?;
//! assert_eq!(outcome.reply.as_ref().map(|reply| reply.action), Some(Action::Refuse));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Without default features, the crate is the interpreter alone. The `compiler` feature adds
//! `Pack::compile`, `meaning` the model that scores concepts, and `cli` adds the `hedgerow` command.

mod load;
mod message;
mod pack;
mod runtime;
mod support;
mod text;
mod vocabulary;

#[cfg(feature = "compiler")]
mod analysis;
#[cfg(feature = "compiler")]
mod codes;
#[cfg(feature = "compiler")]
mod compile;
#[cfg(feature = "compiler")]
mod compiler;
#[cfg(feature = "compiler")]
mod syntax;
#[cfg(feature = "compiler")]
mod testing;

#[cfg(feature = "meaning")]
mod meaning;
#[cfg(feature = "store")]
mod store;

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "engine")]
#[cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]
mod engine;
#[cfg(feature = "engine")]
#[doc(hidden)]
pub mod ffi;
#[cfg(all(fuzzing, feature = "cli"))]
pub mod fuzzing;
#[cfg(feature = "cli")]
mod llm;
#[cfg(feature = "editor")]
#[cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]
#[path = "../lsp/mod.rs"]
mod lsp;
#[cfg(feature = "engine")]
mod records;
#[cfg(feature = "serve")]
mod serve;
#[cfg(feature = "engine")]
#[cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]
mod transcript;

#[cfg(feature = "compiler")]
pub use compile::CompileError;
#[cfg(feature = "editor")]
#[doc(hidden)]
pub use lsp::Editor;
pub use message::{Candidate, Message, Role, ToolCall};
pub use pack::LoadError;
pub use runtime::Stream;
pub use runtime::{
    CallRuling, Conversation, Delta, Evidence, Item, Outcome, Pack, PromptRuling, Redaction, Reply,
    RunError, Verdict,
};
#[cfg(feature = "store")]
pub use store::{Store, StoreError, StoredItem};
pub use vocabulary::{
    Action, CandidateKind, Confidence, DeltaOutcome, ErrorKind, GuardAction, HedgeSkipped,
    ItemKind, ItemStatus, Origin, RuleSource, VerdictStatus,
};

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingExamples;

#[cfg(all(doctest, feature = "compiler"))]
#[doc = include_str!("../docs/streams.md")]
struct StreamExamples;

#[cfg(all(doctest, feature = "store"))]
#[doc = include_str!("../docs/store.md")]
struct StoreExamples;
