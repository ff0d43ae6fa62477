//! The compiled form of a policy: its JSON, digest and validation.
//!
//! - [`to_json`] depends on nothing but the pack, and [`from_json`] gives that pack back.
//! - A pack that [`from_json`] returns is well typed, names nothing undeclared, has no cycle, and
//!   nests no deeper than [`MAX_NESTING`]. The interpreter relies on that. Phrases and patterns are
//!   not checked here, but when they are compiled.
//! - No input makes loading panic or overflow the stack, and every fault has a line and a column.

mod builtin;
pub(crate) mod concept;
mod core_pack;
pub(crate) mod expr;
mod fault;
mod file;
mod format;
mod guard;
mod json;
#[cfg(feature = "languages")]
pub(crate) mod languages;
mod layout;
mod load;
pub(crate) mod program;
#[cfg(test)]
mod tests;
mod typecheck;
pub(crate) mod types;
mod validate;

#[cfg(feature = "cli")]
pub(crate) use builtin::pooled;
pub(crate) use builtin::{builtin, builtin_names};
pub(crate) use expr::*;
#[cfg(feature = "cli")]
pub(crate) use fault::Fault;
pub use fault::LoadError;
pub(crate) use file::{digest, to_json};
pub(crate) use guard::*;
pub(crate) use load::from_json;
#[cfg(any(test, feature = "cli"))]
pub(crate) use load::from_json_with_faults;
pub(crate) use program::*;

/// A pack that was read and found sound.
pub(crate) struct Loaded {
    pub(crate) pack: CompiledPack,
    pub(crate) digest: String,
    /// Things that load but that the user should hear of, such as a remediation that can't fire.
    pub(crate) warnings: Vec<String>,
}
