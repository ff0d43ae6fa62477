//! From policies to packs and diagnostics, as salsa queries.
//!
//! The folders are in the order of the work, and each reads only those before it: `source`,
//! `report`, `parse`, `resolve`, `lower`, `check`, `emit`, `verify`, `editor`.
//!
//! - It reads only through [`Files`], and writes nothing.
//! - Parsing and type checking are cached for each declaration by its text, so an edit redoes one
//!   declaration and those that it changes the meaning of. The passes over the whole policy look
//!   names up, and check it against its files of tools and examples.
//! - Every error is found in one run, and what is already in error raises nothing more.
//! - A policy without errors gives a pack that loads and links, the same on any machine.
//! - Nothing recurses through names or imports.
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the commands use the rest")
)]

mod check;
mod editor;
mod emit;
mod lower;
mod parse;
mod report;
mod resolve;
mod source;
#[cfg(test)]
mod tests;
mod verify;

pub(crate) use check::schemas::{Schema, Tool, tools_of};
pub(crate) use editor::symbols::{
    Occurrence, Role, Symbol, SymbolId, Target, occurrences, symbol, visible,
};
pub(crate) use emit::assemble::{compiled_pack, linked, pack_name, runnable};
pub(crate) use lower::Builtin;
pub(crate) use parse::pieces::{Piece, encoding_error, pieces, syntax_errors};
pub(crate) use report::diagnostic::{Code, Diagnostic, Fix, Place, Severity};
pub(crate) use report::render::Renderer;
pub(crate) use resolve::modules::{dependencies, imports};
pub(crate) use source::db::{Database, Db, File, Files, NoFiles, tidy};
pub(crate) use source::stdlib::{std_modules, std_owner, std_sources};
pub(crate) use verify::findings::finding_at;
pub(crate) use verify::gather::{compile_diagnostics, diagnostics, editor_diagnostics};
pub(crate) use verify::test_blocks::{failure_errors, has_tests, test_goals, test_results};
