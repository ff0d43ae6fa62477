//! Stands for `decoder.rs` in Wasm, where nobody names an encoding, so a file is in UTF-16 or
//! Windows-1252. The library's decoder would link the tables of all the others: 140 kB, gzipped.

use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, UTF_16BE, WINDOWS_1252};

use super::input::Stream;

/// Windows-1252 from 0x80 to 0x9f. The rest of it is Latin-1.
const NOT_LATIN_1: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

pub(super) fn stream(mut stream: Stream, encoding: &'static Encoding) -> Stream {
    let mut bytes = Vec::new();
    let failure = stream.read_to_end(&mut bytes).err();
    Box::new(Cursor::new(text(&bytes, encoding)).chain(Ending(failure)))
}

pub(super) fn text(bytes: &[u8], encoding: &'static Encoding) -> String {
    if encoding == WINDOWS_1252 {
        let special = |byte: u8| NOT_LATIN_1.chars().nth(byte.checked_sub(0x80)?.into());
        return bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into())).collect();
    }
    let unit = if encoding == UTF_16BE { u16::from_be_bytes } else { u16::from_le_bytes };
    let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit));
    char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// A stream with no bytes, which fails if the one before it did.
struct Ending(Option<io::Error>);

impl Read for Ending {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
