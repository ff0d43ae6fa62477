//! A call's input or output as JSON. Every value knows where it is in the text, so that evidence
//! can point at it, and no string is copied unless it has escapes.
//!
//! An object that repeats a key is not JSON here. Parsers disagree on which of the two counts, so a
//! guard could be shown one value and the tool another.

use std::ops::Range;

use super::meant::unescape;
use crate::pack::MAX_NESTING;

/// Beyond this, a float is no longer every whole number.
const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The values of one text. The children of each are side by side, an object's sorted by key.
#[derive(Debug, Default)]
pub(super) struct Tree {
    entries: Vec<Entry>,
    unescaped: String,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: Kind,
    slot: Slot,
    span: Run,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Null,
    Bool(bool),
    Number,
    String(Chars),
    Array(Run),
    Object(Run),
}

/// Where a value is in its parent.
#[derive(Clone, Copy, Debug)]
enum Slot {
    Root,
    Element(u32),
    Member(Chars),
}

/// A string's content: bytes of the text, or of [`Tree::unescaped`].
#[derive(Clone, Copy, Debug)]
struct Chars {
    run: Run,
    had_escapes: bool,
}

#[derive(Clone, Copy, Debug)]
struct Run(u32, u32);

impl Run {
    fn of(range: Range<usize>) -> Run {
        Run(range.start as u32, range.end as u32)
    }

    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

impl Chars {
    fn get<'a>(self, text: &'a str, unescaped: &'a str) -> &'a str {
        &(if self.had_escapes { unescaped } else { text })[self.run.range()]
    }
}

/// What a value is, with the nodes of its children.
pub(super) enum Shape<'a> {
    Null,
    Bool(bool),
    Number(f64),
    String(&'a str),
    Array(Range<u32>),
    Object(Range<u32>),
}

/// One value of a tree.
#[derive(Clone, Copy)]
pub(super) struct Json<'a> {
    tree: &'a Tree,
    text: &'a str,
    entry: &'a Entry,
}

impl Tree {
    /// Nothing, if `text` is not JSON, repeats a key or nests too deep.
    pub(super) fn parse(text: &str) -> Option<Tree> {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut parser = Parser { text, at, tree: Tree::default(), pending: Vec::new() };
        let root = parser.value(Slot::Root, 0)?;
        parser.tree.entries.push(root);
        parser.next().is_none().then_some(parser.tree)
    }

    pub(super) fn root(&self) -> u32 {
        self.entries.len() as u32 - 1
    }

    /// `text` is the one that was parsed.
    pub(super) fn get<'a>(&'a self, text: &'a str, node: u32) -> Json<'a> {
        Json { tree: self, text, entry: &self.entries[node as usize] }
    }
}

impl<'a> Json<'a> {
    pub(super) fn shape(self) -> Shape<'a> {
        match self.entry.kind {
            Kind::Null => Shape::Null,
            Kind::Bool(value) => Shape::Bool(value),
            Kind::Number => Shape::Number(self.text[self.span()].parse().expect("it was parsed")),
            Kind::String(chars) => Shape::String(chars.get(self.text, &self.tree.unescaped)),
            Kind::Array(Run(start, end)) => Shape::Array(start..end),
            Kind::Object(Run(start, end)) => Shape::Object(start..end),
        }
    }

    pub(super) fn is_null(self) -> bool {
        matches!(self.entry.kind, Kind::Null)
    }

    /// Its bytes in the text, with a string's quotes.
    pub(super) fn span(self) -> Range<usize> {
        self.entry.span.range()
    }

    /// Its name, if it is a member of an object.
    pub(super) fn key(self) -> Option<&'a str> {
        self.entry.key(self.text, &self.tree.unescaped)
    }

    /// Its place, if it is an element of an array.
    pub(super) fn position(self) -> Option<u32> {
        if let Slot::Element(position) = self.entry.slot { Some(position) } else { None }
    }

    /// The node of an object's member.
    pub(super) fn member(self, key: &str) -> Option<u32> {
        let Kind::Object(run) = self.entry.kind else { return None };
        let found = self.tree.entries[run.range()].binary_search_by_key(&ranked(Some(key)), |it| {
            ranked(it.key(self.text, &self.tree.unescaped))
        });
        Some(run.0 + found.ok()? as u32)
    }

    /// Appends bytes that are the same for two values exactly if they are equal. The first says
    /// what type it has.
    pub(super) fn encode(self, out: &mut Vec<u8>) {
        match self.shape() {
            Shape::Null => out.push(b'0'),
            Shape::Bool(value) => encode_bool(value, out),
            Shape::String(text) => encode_text(text, out),
            Shape::Number(value) => {
                // Two long ids can round to one float.
                let digits = &self.text[self.span()];
                let is_rounded = value.abs() >= EXACT
                    && !digits.contains(['.', 'e', 'E'])
                    && format!("{value:.0}") != digits;
                encode_number(value, if is_rounded { digits } else { "" }, out);
            }
            Shape::Array(nodes) | Shape::Object(nodes) => {
                out.push(self.text.as_bytes()[self.span().start]);
                for child in nodes.map(|node| self.tree.get(self.text, node)) {
                    child.key().inspect(|key| encode_text(key, out));
                    child.encode(out);
                }
                out.push(b'.');
            }
        }
    }
}

pub(super) fn encode_bool(value: bool, out: &mut Vec<u8>) {
    out.extend([b'b', value.into()]);
}

/// `digits` tells apart the whole numbers that round to `value`.
pub(super) fn encode_number(value: f64, digits: &str, out: &mut Vec<u8>) {
    out.push(b'n');
    out.extend((value + 0.0).to_le_bytes());
    encode_text(digits, out);
}

pub(super) fn encode_text(text: &str, out: &mut Vec<u8>) {
    out.push(b's');
    out.extend((text.len() as u32).to_le_bytes());
    out.extend(text.as_bytes());
}

impl Entry {
    fn key<'a>(&self, text: &'a str, unescaped: &'a str) -> Option<&'a str> {
        if let Slot::Member(chars) = self.slot { Some(chars.get(text, unescaped)) } else { None }
    }
}

/// The order of keys. Most differ in length, which is quicker to compare.
fn ranked(key: Option<&str>) -> (usize, &str) {
    let key = key.unwrap_or_default();
    (key.len(), key)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    tree: Tree,
    /// The children of the arrays and objects that are still open.
    pending: Vec<Entry>,
}

impl Parser<'_> {
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// The next byte after any white space, which is not taken.
    fn next(&mut self) -> Option<u8> {
        while matches!(self.byte()?, b' ' | b'\t' | b'\n' | b'\r') {
            self.at += 1;
        }
        self.byte()
    }

    fn take(&mut self, wanted: u8) -> bool {
        let is_there = self.next() == Some(wanted);
        self.at += usize::from(is_there);
        is_there
    }

    fn value(&mut self, slot: Slot, depth: usize) -> Option<Entry> {
        let (first, start) = (self.next()?, self.at);
        let kind = match first {
            b'"' => Kind::String(self.string()?),
            b'[' => Kind::Array(self.children(b']', depth)?),
            b'{' => Kind::Object(self.children(b'}', depth)?),
            b't' => self.word("true", Kind::Bool(true))?,
            b'f' => self.word("false", Kind::Bool(false))?,
            b'n' => self.word("null", Kind::Null)?,
            _ => self.number()?,
        };
        Some(Entry { kind, slot, span: Run::of(start..self.at) })
    }

    fn word(&mut self, word: &str, kind: Kind) -> Option<Kind> {
        self.text[self.at..].starts_with(word).then(|| {
            self.at += word.len();
            kind
        })
    }

    fn number(&mut self) -> Option<Kind> {
        self.skip(b"-");
        if !self.skip(b"0") {
            self.digits()?;
        }
        if self.skip(b".") {
            self.digits()?;
        }
        if self.skip(b"eE") {
            self.skip(b"+-");
            self.digits()?;
        }
        Some(Kind::Number)
    }

    fn skip(&mut self, any_of: &[u8]) -> bool {
        let is_there = self.byte().is_some_and(|byte| any_of.contains(&byte));
        self.at += usize::from(is_there);
        is_there
    }

    fn digits(&mut self) -> Option<()> {
        let count = self.text[self.at..].bytes().take_while(u8::is_ascii_digit).count();
        self.at += count;
        (count > 0).then_some(())
    }

    fn string(&mut self) -> Option<Chars> {
        self.take(b'"').then_some(())?;
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let mut had_escapes = false;
        loop {
            let is_special = |byte: &u8| matches!(byte, b'"' | b'\\' | ..b' ');
            self.at += bytes.get(self.at..)?.iter().position(is_special)?;
            match bytes[self.at] {
                b'"' => break,
                b'\\' => (had_escapes, self.at) = (true, self.at + 2),
                _ => return None,
            }
        }
        let mut run = start..self.at;
        self.at += 1;
        if had_escapes {
            let out = &mut self.tree.unescaped;
            let first = out.len();
            unescape(&self.text[run], out, |_, _| {}).then_some(())?;
            run = first..out.len();
        }
        Some(Chars { run: Run::of(run), had_escapes })
    }

    fn children(&mut self, close: u8, depth: usize) -> Option<Run> {
        (depth < MAX_NESTING).then_some(())?;
        self.at += 1;
        let mark = self.pending.len();
        while !self.take(close) {
            let position = self.pending.len() - mark;
            (position == 0 || self.take(b',')).then_some(())?;
            let mut slot = Slot::Element(position as u32);
            if close == b'}' {
                slot = Slot::Member(self.string()?);
                self.take(b':').then_some(())?;
            }
            let child = self.value(slot, depth + 1)?;
            self.pending.push(child);
        }
        if close == b'}' {
            let key = |entry: &Entry| ranked(entry.key(self.text, &self.tree.unescaped));
            let members = &mut self.pending[mark..];
            members.sort_unstable_by_key(key);
            members.windows(2).all(|pair| key(&pair[0]) != key(&pair[1])).then_some(())?;
        }
        let start = self.tree.entries.len();
        self.tree.entries.extend(self.pending.drain(mark..));
        Some(Run::of(start..self.tree.entries.len()))
    }
}
