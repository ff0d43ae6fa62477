//! Cuts a stream into JSON values by their brackets, without parsing them.
//!
//! Values may stand one per line, be pretty-printed one after another, or be the elements of a
//! top-level array, which is never held whole. A value that is broken ends at the next line that
//! opens a bracket no further in than it did, so that the values after it are still found.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::encoding::BYTE_ORDER_MARK;
use super::input::{Input, Slice};

/// How far a value may run on past a line that looks like the start of the next, in a file whose
/// earlier values had no such lines.
const MAX_DOUBT_BYTES: usize = 16 << 20;

static JOINT: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("}{"));

pub(super) enum Frame {
    /// What should be one object or array. If it is broken, the parser will say how.
    Value(Slice),
    /// Text that opens no bracket, up to the end of its line or element.
    Stray(Slice),
    TooLarge,
    ArrayEnd,
    /// The input ended inside the top-level array.
    ArrayCutOff,
}

pub(super) struct Framer {
    pub(super) input: Input,
    max_bytes: u64,
    /// Whether the writer may be waiting for an answer to its last line.
    live: bool,
    line: u64,
    /// The white space that starts the current line, once something has followed it.
    indent: Option<usize>,
    column: usize,
    in_array: bool,
    /// Whether an object outside an array has followed something else on its line.
    has_shared_line: bool,
    /// The last whole value, if there was one.
    previous: Option<Shape>,
    /// How many of the pending bytes were scanned as part of a value that proved broken. Values
    /// that start there take no benefit of the doubt, which keeps the work linear.
    suspect: usize,
    /// The closing brackets that the value being scanned still owes.
    owed: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Shape {
    one_line: bool,
    has_outdented_line: bool,
}

/// A place in the value being scanned.
#[derive(Clone, Copy, Default)]
struct Place {
    at: usize,
    lines: u64,
}

impl Framer {
    pub(super) fn new(input: Input, max_bytes: u64, live: bool) -> Framer {
        Framer {
            input,
            max_bytes,
            live,
            line: 1,
            indent: None,
            column: 0,
            in_array: false,
            has_shared_line: false,
            previous: None,
            suspect: 0,
            owed: Vec::new(),
        }
    }

    pub(super) fn line(&self) -> u64 {
        self.line
    }

    /// The next frame, and the line that it starts on.
    pub(super) fn next(&mut self) -> Option<(u64, Frame)> {
        loop {
            let line = self.line;
            let Some(byte) = self.input.byte(0) else {
                return std::mem::take(&mut self.in_array).then_some((line, Frame::ArrayCutOff));
            };
            if byte == b'\n' {
                (self.line, self.indent, self.column) = (line + 1, None, 0);
                self.skip(1);
                continue;
            }
            // 0x1e starts a record in RFC 7464, and 0x1a ends a DOS file.
            if matches!(byte, b' ' | b'\t' | b'\r' | b',' | 0x1a | 0x1e) {
                self.column += 1;
                self.skip(1);
                continue;
            }
            // Files that were joined with `cat` each bring their own.
            if byte == BYTE_ORDER_MARK[0]
                && self.input.byte(2).is_some()
                && self.input.pending().starts_with(BYTE_ORDER_MARK)
            {
                self.skip(BYTE_ORDER_MARK.len());
                continue;
            }
            let starts_line = self.indent.is_none();
            self.has_shared_line |= !starts_line && !self.in_array && byte == b'{';
            let indent = *self.indent.get_or_insert(self.column);
            if byte == b'{'
                && let Some(at) = self.whole_line()
            {
                return Some((line, Frame::Value(self.cut(Place { at, lines: 0 }))));
            }
            match byte {
                b'[' if !self.in_array && self.opens_array() => {
                    self.in_array = true;
                    self.skip(1);
                }
                b']' if self.in_array => {
                    self.in_array = false;
                    self.skip(1);
                    return Some((line, Frame::ArrayEnd));
                }
                b'[' if !self.in_array => return Some((line, self.stray())),
                b'{' | b'[' => return Some((line, self.value(indent))),
                _ => return Some((line, self.stray())),
            }
        }
    }

    /// The length of the current line, if the file has so far been JSON lines and this looks like
    /// another. Finding a line's end is several times faster than following its brackets.
    fn whole_line(&mut self) -> Option<usize> {
        let is_lines = self.previous.is_some_and(|shape| shape.one_line) && !self.has_shared_line;
        if !is_lines || self.in_array {
            return None;
        }
        let max_bytes = self.max_bytes.min(MAX_DOUBT_BYTES as u64);
        let mut searched = 0;
        let end = loop {
            let pending = self.input.pending();
            if let Some(offset) = memchr::memchr(b'\n', &pending[searched..]) {
                break searched + offset;
            }
            searched = pending.len();
            if searched as u64 > max_bytes || !self.input.fill() {
                return None;
            }
        };
        let line = self.input.pending()[..end].trim_ascii_end();
        // `cat` joins two records if the first file has no last line break.
        let is_one = line.ends_with(b"}") && JOINT.find(line).is_none();
        let is_one = is_one && end as u64 <= max_bytes && !self.may_go_on(end);
        is_one.then_some(end)
    }

    /// Whether the line after `end` may be more of the same value.
    fn may_go_on(&mut self, end: usize) -> bool {
        !self.live && matches!(self.input.byte(end + 1), Some(b' ' | b'\t' | b',' | b']' | b'}'))
    }

    /// Tells `[{…` from a log line such as `[INFO] started`.
    fn opens_array(&mut self) -> bool {
        let mut after = (1..).map_while(|index| self.input.byte(index));
        matches!(
            after.find(|byte| !matches!(byte, b' ' | b'\t' | b'\r')),
            None | Some(b'{' | b'[' | b']' | b'"' | b'\n' | b'n')
        )
    }

    fn skip(&mut self, bytes: usize) {
        self.input.consume(bytes);
        self.suspect = self.suspect.saturating_sub(bytes);
    }

    fn cut(&mut self, end: Place) -> Slice {
        self.line += end.lines;
        self.suspect = self.suspect.saturating_sub(end.at);
        self.input.split_off(end.at)
    }

    fn stray(&mut self) -> Frame {
        let (mut at, mut quoted, mut escaped) = (0, false, false);
        while let Some(byte) = self.input.byte(at) {
            let ends_element = self.in_array && !quoted && matches!(byte, b',' | b']');
            if byte == b'\n' || ends_element {
                break;
            }
            quoted ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            at += 1;
            if at as u64 > self.max_bytes {
                self.input.line(0);
                (self.line, self.indent, self.column) = (self.line + 1, None, 0);
                return Frame::TooLarge;
            }
        }
        Frame::Stray(self.cut(Place { at, lines: 0 }))
    }

    fn value(&mut self, indent: usize) -> Frame {
        let mut scan = Scan { broken: self.suspect > 0, ..Scan::default() };
        // The end of the first line that was followed by what may be the next value.
        let mut doubt: Option<Place> = None;
        let mut too_large = false;
        self.owed.clear();
        let whole = loop {
            match scan.advance(self.input.pending(), &mut self.owed) {
                Stop::Closed => break !scan.broken || doubt.is_none(),
                Stop::NeedsMore => {
                    let usual = self.previous.is_some_and(|shape| !shape.has_outdented_line);
                    if usual && doubt.is_some_and(|end| scan.place.at - end.at > MAX_DOUBT_BYTES) {
                        break false;
                    }
                    if too_large || scan.place.at as u64 > self.max_bytes {
                        (too_large, doubt) = (true, None);
                        self.cut(std::mem::take(&mut scan.place));
                    }
                    if !self.input.fill() {
                        scan.place.at = self.input.pending().len();
                        break false;
                    }
                }
                Stop::LineEnd => {
                    if self.live && scan.place.lines == 0 && !self.invites_more(&scan) {
                        break false;
                    }
                    if self.opens_value(scan.place.at + 1, indent) {
                        doubt.get_or_insert(scan.place);
                        if scan.broken || !scan.expects_value(&self.owed) {
                            break false;
                        }
                    }
                    scan.place = Place { at: scan.place.at + 1, lines: scan.place.lines + 1 };
                }
            }
        };
        let mut end = scan.place;
        if whole {
            let shape = Shape { one_line: end.lines == 0, has_outdented_line: doubt.is_some() };
            self.previous = Some(shape);
        } else {
            self.suspect = self.suspect.max(end.at);
            end = doubt.unwrap_or(end);
            // The array was cut off with its element: one error says so.
            self.in_array &= !self.live && self.input.byte(end.at).is_some();
        }
        let slice = self.cut(end);
        if too_large || end.at as u64 > self.max_bytes {
            return Frame::TooLarge;
        }
        Frame::Value(slice)
    }

    /// Whether a first line that leaves brackets open was meant to, and is worth waiting on.
    fn invites_more(&self, scan: &Scan) -> bool {
        let line = self.input.pending()[..scan.place.at].trim_ascii();
        if self.previous.is_some_and(|shape| shape.one_line) && !self.in_array {
            return line == b"{";
        }
        !scan.broken && matches!(scan.last, b'{' | b'[' | b',')
    }

    /// Whether the line at `start` opens a bracket within `indent` columns.
    fn opens_value(&mut self, start: usize, indent: usize) -> bool {
        let mut line = (start..=start + indent).map_while(|index| self.input.byte(index));
        matches!(line.find(|byte| !matches!(byte, b' ' | b'\t')), Some(b'{' | b'['))
    }
}

#[derive(Default)]
struct Scan {
    place: Place,
    in_string: bool,
    /// The last byte outside a string that was not white space.
    last: u8,
    broken: bool,
}

enum Stop {
    Closed,
    LineEnd,
    NeedsMore,
}

impl Scan {
    fn expects_value(&self, owed: &[u8]) -> bool {
        matches!((self.last, owed.last()), (b':' | b'[', _) | (b',', Some(b']')))
    }

    fn advance(&mut self, bytes: &[u8], owed: &mut Vec<u8>) -> Stop {
        let mut at = self.place.at;
        let stop = loop {
            if self.in_string {
                match string_end(bytes, at) {
                    Ok(end) if bytes[end] == b'"' => at = end + 1,
                    Ok(end) => (at, self.broken) = (end, true),
                    Err(resume) => {
                        at = resume;
                        break Stop::NeedsMore;
                    }
                }
                self.in_string = false;
            }
            let Some(&byte) = bytes.get(at) else { break Stop::NeedsMore };
            match byte {
                b'\n' => break Stop::LineEnd,
                b' ' | b'\t' | b'\r' => {
                    at += 1;
                    continue;
                }
                b'"' => self.in_string = true,
                b'{' => owed.push(b'}'),
                b'[' => owed.push(b']'),
                b'}' | b']' => self.broken |= owed.pop() != Some(byte),
                _ => {}
            }
            (at, self.last) = (at + 1, byte);
            if owed.is_empty() {
                break Stop::Closed;
            }
        };
        self.place.at = at;
        stop
    }
}

/// The closing quote or the line break that ends a string, or else where to resume: never in the
/// middle of an escape.
fn string_end(bytes: &[u8], start: usize) -> Result<usize, usize> {
    let is_escaped = |at: usize| {
        bytes[start..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
    };
    let mut at = start;
    while let Some(offset) = memchr::memchr2(b'"', b'\n', &bytes[at..]) {
        at += offset;
        if bytes[at] == b'\n' || !is_escaped(at) {
            return Ok(at);
        }
        at += 1;
    }
    Err(bytes.len() - usize::from(is_escaped(bytes.len())))
}
