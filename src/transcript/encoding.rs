//! Turns a file's bytes into UTF-8. A file has one encoding: that of its byte-order mark, else the
//! one that was named, else UTF-8.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::decoder;
use super::input::Stream;

pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The encoding of a label such as `windows-1250`, `latin1` or `shift_jis`.
pub(crate) fn encoding_named(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        "expected an encoding such as utf-8, windows-1250, macintosh or shift_jis".to_owned()
    })
}

/// The encoding of a file with this start, if the file or the user says.
pub(super) fn declared(
    start: &[u8],
    named: Option<&'static Encoding>,
) -> Result<Option<&'static Encoding>, String> {
    let unmarked = match start {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err("the file is in UTF-32; save it as UTF-8".to_owned());
        }
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => Some(UTF_16LE),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => Some(UTF_16BE),
        _ => None,
    };
    Ok(Encoding::for_bom(start).map(|(marked, _)| marked).or(named).or(unmarked))
}

/// UTF-8 is passed as it is, so that a bad byte costs only its record.
pub(super) fn decoded(stream: Stream, encoding: &'static Encoding) -> Stream {
    if encoding == UTF_8 {
        return stream;
    }
    decoder::stream(stream, encoding)
}

/// Whether the first stretch of a file that is not ASCII is UTF-8, if need be with a few bad bytes.
pub(super) fn is_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good >= bad
}

/// Leaves out a last character that was cut in two.
pub(super) fn whole_characters(bytes: &[u8]) -> &[u8] {
    match str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => &bytes[..error.valid_up_to()],
        _ => bytes,
    }
}

pub(super) fn utf8(bytes: &[u8]) -> Result<&str, String> {
    let advice = "save the file as UTF-8, or name its encoding with --encoding";
    str::from_utf8(bytes).map_err(|_| format!("the text is not valid UTF-8; {advice}"))
}
