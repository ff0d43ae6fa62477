//! Finds the transcripts in a zip archive, and streams them out of it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::input::{Meter, Stream, describe};

pub(super) const MAGIC: &[u8; 4] = b"PK\x03\x04";

/// One file in an archive.
#[derive(Clone)]
pub(super) struct Member {
    pub(super) name: String,
    /// Or why it can't be read.
    packed: Result<Packed, String>,
}

/// Where a member's data is. The `zip` crate's own reader borrows its archive, so it is not used.
#[derive(Clone, Copy)]
struct Packed {
    start: u64,
    size: u64,
    method: CompressionMethod,
    crc: u32,
}

impl Packed {
    fn find(archive: &mut ZipArchive<BufReader<File>>, index: usize) -> Result<Packed, String> {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        if entry.encrypted() {
            return Err("the archive is encrypted; unpack it first".to_owned());
        }
        let start = entry.data_start().ok_or_else(|| damaged("a file has no data"))?;
        let (size, method, crc) = (entry.compressed_size(), entry.compression(), entry.crc32());
        Ok(Packed { start, size, method, crc })
    }
}

/// An export's conversation files if there are any, or else all that look like transcripts; and
/// the names of those that may be missed.
pub(super) fn members(file: File) -> Result<(Vec<Member>, Vec<String>), String> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let names = archive.file_names().map(|name| name.map(Cow::into_owned));
    let names = names.collect::<Result<Vec<_>, _>>().map_err(damaged)?;
    let member = |(index, name)| Member { name, packed: Packed::find(&mut archive, index) };
    let mut members = Vec::from_iter(names.into_iter().enumerate().map(member));
    if members.iter().any(|member| member.name == "[Content_Types].xml") {
        return Err("the file is an Office document; save it as CSV or text".to_owned());
    }
    let others = members.extract_if(.., |it| !super::is_transcript_name(Path::new(&it.name)));
    let mut skipped: Vec<_> = others.map(|member| member.name).collect();
    skipped.retain(|name| !name.ends_with('/') && !super::is_aside_name(Path::new(name)));
    if members.iter().any(Member::is_export) {
        members.retain(Member::is_export);
        skipped.clear();
    }
    if members.is_empty() {
        return Err("expected `conversations.json` or other transcripts in the archive".to_owned());
    }
    members.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((members, skipped))
}

impl Member {
    /// `conversations.json`, or `conversations-000.json` and so on in a large export.
    fn is_export(&self) -> bool {
        let name = self.name.rsplit('/').next().unwrap_or_default();
        let number = name.strip_prefix("conversations").and_then(|end| end.strip_suffix(".json"));
        number.is_some_and(|number| number.bytes().all(|b| b == b'-' || b.is_ascii_digit()))
    }

    pub(super) fn open(&self, mut file: File, meter: &Meter) -> Result<Stream, String> {
        let Packed { start, size, method, crc } = self.packed.clone()?;
        file.seek(SeekFrom::Start(start)).map_err(|error| describe(&error))?;
        let packed = meter.watch(file.take(size));
        let stream: Stream = match method {
            CompressionMethod::Stored => packed,
            CompressionMethod::Deflated => Box::new(DeflateDecoder::new(packed)),
            _ => return Err(format!("the archive is compressed with {method}; unpack it first")),
        };
        Ok(Box::new(Checked { stream: CrcReader::new(stream), crc }))
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the zip archive is damaged or cut off: {cause}")
}

struct Checked {
    stream: CrcReader<Stream>,
    crc: u32,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        if read == 0 && !buffer.is_empty() && self.stream.crc().sum() != self.crc {
            return Err(io::Error::other(damaged("the checksum does not match")));
        }
        Ok(read)
    }
}
