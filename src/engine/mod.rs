//! A policy with all that it runs beside: messages in, records out.
//!
//! The command and every binding judge through it. It prints nothing, and knows no flags.

mod fault;
mod judge;
#[cfg(feature = "cli")]
mod keeping;
mod mask;
mod setup;
mod tally;

pub(crate) use fault::Fault;
pub(crate) use judge::Judge;
#[cfg(feature = "cli")]
pub(crate) use keeping::{Keeping, Subject};
pub(crate) use setup::Setup;
pub(crate) use tally::Tally;
