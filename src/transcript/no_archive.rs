//! Stands for `archive.rs` in Wasm, which has no file to read an archive from.

use std::fs::File;

use super::input::{Meter, Stream};

pub(super) const MAGIC: &[u8; 4] = b"PK\x03\x04";
const REFUSAL: &str = "a zip archive cannot be read here; unpack it first";

#[derive(Clone)]
pub(super) struct Member {
    pub(super) name: String,
}

pub(super) fn members(_: File) -> Result<(Vec<Member>, Vec<String>), String> {
    Err(REFUSAL.to_owned())
}

impl Member {
    pub(super) fn open(&self, _: File, _: &Meter) -> Result<Stream, String> {
        Err(REFUSAL.to_owned())
    }
}
