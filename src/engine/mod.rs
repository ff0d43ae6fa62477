//! A policy with all that it runs beside: messages in, records out.
//!
//! It prints nothing, and knows no flags.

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

use crate::runtime::Pack;
use crate::transcript::ReadOptions;

/// How to read messages so that they keep what `pack` takes signals from.
pub(crate) fn read_options(pack: &Pack) -> ReadOptions {
    ReadOptions { keep_fields: pack.signal_fields(), ..ReadOptions::default() }
}
