//! A stream of bytes, unpacked and in UTF-8, behind a buffer that records can share.
//!
//! A failure to read ends the stream like the end of the file, so that all before it is still
//! used, and is kept for [`Input::take_failure`].

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use flate2::read::MultiGzDecoder;

use super::decoder;
use super::encoding::{self, BYTE_ORDER_MARK};
use super::json::excerpt;
use super::warning::Note;

pub(super) type Stream = Box<dyn Read + Send>;

/// Small enough to stay in a core's cache between reading and parsing.
const BUFFER_BYTES: usize = 256 << 10;

/// How many used buffers wait to be filled again, which spares clearing new ones.
const MOST_RETIRED: usize = 8;

pub(super) struct Input {
    stream: Option<Stream>,
    buffer: Arc<Vec<u8>>,
    /// Earlier buffers, oldest first. Records may still be in them.
    retired: VecDeque<Arc<Vec<u8>>>,
    /// The part of the buffer that was read and not yet consumed.
    pending: Range<usize>,
    failure: Option<String>,
    /// Unknown while nothing has named it and all has been ASCII.
    encoding: Option<&'static Encoding>,
    note: Option<Note>,
}

/// Some of an input's bytes, held without a copy.
pub(super) struct Slice {
    buffer: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Slice {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

impl Input {
    pub(super) fn new(stream: Stream, named: Option<&'static Encoding>) -> Result<Input, String> {
        let (mut start, mut stream) = peek(stream)?;
        if start.starts_with(&[0x1f, 0x8b]) {
            (start, stream) = peek(Box::new(MultiGzDecoder::new(stream)))?;
        }
        if let Some(kind) = unreadable_kind(&start) {
            return Err(kind.to_owned());
        }
        let encoding = encoding::declared(&start, named)?;
        let stream = Some(encoding::decoded(stream, encoding.unwrap_or(UTF_8)));
        let (buffer, retired, pending) = Default::default();
        let mut input =
            Input { stream, buffer, retired, pending, failure: None, encoding, note: None };
        input.fill();
        if input.pending().starts_with(BYTE_ORDER_MARK) {
            input.consume(BYTE_ORDER_MARK.len());
        }
        Ok(input)
    }

    pub(super) fn pending(&self) -> &[u8] {
        &self.buffer[self.pending.clone()]
    }

    pub(super) fn consume(&mut self, bytes: usize) {
        self.pending.start += bytes;
    }

    pub(super) fn split_off(&mut self, bytes: usize) -> Slice {
        let start = self.pending.start;
        self.consume(bytes);
        Slice { buffer: Arc::clone(&self.buffer), range: start..start + bytes }
    }

    /// Adds to the pending bytes with one read, so that a pipe is never waited on for more than it
    /// has. False at the end.
    pub(super) fn fill(&mut self) -> bool {
        let is_full = self.pending.end == self.buffer.len();
        if self.stream.is_some() && (is_full || Arc::get_mut(&mut self.buffer).is_none()) {
            self.change_buffer();
        }
        let Some(stream) = &mut self.stream else { return false };
        let buffer = Arc::make_mut(&mut self.buffer);
        match read_some(stream, &mut buffer[self.pending.end..]) {
            Ok(0) => self.stream = None,
            Ok(read) => return self.accept(read),
            Err(error) => (self.stream, self.failure) = (None, Some(describe(&error))),
        }
        self.stream.is_some()
    }

    /// Moves the pending bytes to the start of a buffer that no record is in.
    fn change_buffer(&mut self) {
        // A small input gets a small buffer, and a large record one that doubles.
        let kept = self.pending.len();
        let size = (2 * self.buffer.len()).clamp(8 << 10, BUFFER_BYTES).max(2 * kept);
        let free = self.retired.pop_front_if(|it| size == it.len() && Arc::get_mut(it).is_some());
        let mut buffer = free.unwrap_or_else(|| Arc::new(vec![0; size]));
        Arc::make_mut(&mut buffer)[..kept].copy_from_slice(self.pending());
        let used = std::mem::replace(&mut self.buffer, buffer);
        self.pending = 0..kept;
        if used.len() == BUFFER_BYTES && self.retired.len() < MOST_RETIRED {
            self.retired.push_back(used);
        }
    }

    /// Makes the bytes that were just read pending, unless they are the first that aren't ASCII.
    fn accept(&mut self, read: usize) -> bool {
        let fresh = self.pending.end..self.pending.end + read;
        let bytes = &self.buffer[fresh.clone()];
        let has_replacement = || memchr::memmem::find(bytes, "\u{fffd}".as_bytes()).is_some();
        match self.encoding {
            None if !bytes.is_ascii() => return self.choose_encoding(bytes.to_vec()),
            Some(encoding) if encoding != UTF_8 && has_replacement() => {
                let message = format!("some bytes are not valid {}", encoding.name());
                self.note = Some(Note::new("encoding", message + "; see --encoding"));
            }
            _ => {}
        }
        self.pending.end = fresh.end;
        true
    }

    /// Reads `bytes` again, and the rest, as UTF-8 or else as the Windows-1252 that Excel and
    /// Notepad write in the West. All before was ASCII, which is the same in both.
    fn choose_encoding(&mut self, mut bytes: Vec<u8>) -> bool {
        let Some(mut rest) = self.stream.take() else { return false };
        while encoding::whole_characters(&bytes).len() < bytes.len()
            && rest.by_ref().take(1).read_to_end(&mut bytes).is_ok_and(|read| read == 1)
        {}
        let encoding = if encoding::is_utf8(&bytes) { UTF_8 } else { WINDOWS_1252 };
        if encoding != UTF_8 {
            let mut words = bytes.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
            let word = words.find(|word| !word.is_ascii()).unwrap_or_default();
            let message = format!(
                "the file is not UTF-8, so it is read as Windows-1252, which gives {}; name its \
                 encoding with --encoding",
                excerpt(&decoder::text(word, encoding))
            );
            self.note = Some(Note::new("encoding", message));
        }
        self.encoding = Some(encoding);
        self.stream = Some(encoding::decoded(Box::new(Cursor::new(bytes).chain(rest)), encoding));
        self.fill()
    }

    pub(super) fn take_note(&mut self) -> Option<Note> {
        self.note.take()
    }

    /// The next line, without its ending. Of one longer than `limit`, only the start is kept, which
    /// is still longer than `limit`.
    pub(super) fn line(&mut self, limit: u64) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        loop {
            let pending = self.pending();
            let end = memchr::memchr2(b'\n', b'\r', pending);
            let length = end.unwrap_or(pending.len());
            if line.len() as u64 <= limit {
                line.extend_from_slice(&pending[..length]);
            }
            let is_return = pending.get(length) == Some(&b'\r');
            self.consume(length + usize::from(end.is_some()));
            if is_return && self.byte(0) == Some(b'\n') {
                self.consume(1);
            }
            if end.is_some() {
                return Some(line);
            }
            if !self.fill() {
                return (!line.is_empty()).then_some(line);
            }
        }
    }

    /// The pending byte at `index`, read if need be.
    pub(super) fn byte(&mut self, index: usize) -> Option<u8> {
        while self.pending.len() <= index && self.fill() {}
        self.pending().get(index).copied()
    }

    pub(super) fn take_failure(&mut self) -> Option<String> {
        self.failure.take()
    }
}

fn read_some(stream: &mut Stream, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match stream.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// The first bytes of a stream, enough to know its kind, and the whole stream again.
fn peek(mut stream: Stream) -> Result<(Vec<u8>, Stream), String> {
    let mut start = Vec::new();
    let mut buffer = [0; 8 << 10];
    while start.len() < 4 && !start.ends_with(b"\n") {
        match read_some(&mut stream, &mut buffer).map_err(|error| describe(&error))? {
            0 => break,
            read => start.extend_from_slice(&buffer[..read]),
        }
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

fn unreadable_kind(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [b'P', b'K', 3, 4, ..] => "a zip archive can only be read from a file of its own",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "the file is compressed with zstd; unpack it, or use gzip",
        [0xfd, b'7', b'z', b'X', ..] => "the file is compressed with xz; unpack it, or use gzip",
        [b'P', b'A', b'R', b'1', ..] => "the file is Parquet; export it as JSON lines or CSV",
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "the file is an Office document; save it as CSV or text",
        _ => return None,
    })
}

pub(super) fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file".to_owned(),
        io::ErrorKind::UnexpectedEof => "the compressed data is cut off".to_owned(),
        _ => format!("cannot be read: {error}"),
    }
}

/// How many bytes have come off the disk.
#[derive(Clone, Default)]
pub(super) struct Meter(Arc<AtomicU64>);

impl Meter {
    pub(super) fn watch(&self, stream: impl Read + Send + 'static) -> Stream {
        Box::new(Metered { stream, meter: self.clone() })
    }

    /// The bytes read since the last call.
    pub(super) fn take(&self) -> u64 {
        self.0.swap(0, Ordering::Relaxed)
    }
}

struct Metered<R> {
    stream: R,
    meter: Meter,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        self.meter.0.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}
