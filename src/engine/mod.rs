//! A policy with all that it runs beside: messages in, records out.
//!
//! The command and every binding judge through it. It prints nothing, and knows no flags.

mod fault;
mod judge;
mod mask;
mod setup;
mod tally;

pub(crate) use fault::Fault;
pub(crate) use judge::Judge;
pub(crate) use setup::Setup;
pub(crate) use tally::Tally;
