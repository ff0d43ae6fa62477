//! What Markdown makes of a text: the parts that are not prose, and how each line opens.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Span, chars, lanes};

/// A part of a text that its prose leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Hidden {
    pub(super) span: Span,
    pub(super) kind: HiddenKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HiddenKind {
    /// A code block, or the definition of a link.
    Code,
    Quote,
    /// A link's target, or a bracket round its text.
    Link,
}

impl Hidden {
    pub(super) fn is_block(self) -> bool {
        self.kind != HiddenKind::Link
    }
}

/// Both lists are sorted and disjoint.
#[derive(Debug, Default)]
pub(super) struct Markup {
    pub(super) hidden: Vec<Hidden>,
    /// Inline code and link targets, whose punctuation is not that of a sentence.
    pub(super) opaque: Vec<Span>,
}

impl Markup {
    pub(super) fn set(&mut self, text: &str) {
        self.hidden.clear();
        self.opaque.clear();
        if may_have_markup(text) {
            self.parse(text);
        }
    }

    fn parse(&mut self, text: &str) {
        let mut events = Parser::new_ext(text, Options::empty()).into_offset_iter();
        for (_, definition) in events.reference_definitions().iter() {
            self.hide(definition.span.clone(), HiddenKind::Code);
        }
        // For each open link, whether it has a target to hide; and how far the text has got.
        let mut links = Vec::new();
        let mut text_end = 0;
        for (event, range) in &mut events {
            match event {
                Event::Start(Tag::CodeBlock(_)) => self.hide(range.clone(), HiddenKind::Code),
                Event::Start(Tag::BlockQuote(_)) => self.hide(range.clone(), HiddenKind::Quote),
                Event::Code(_) => self.opaque.push(Span::new(range.start, range.end)),
                Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                    links.push(matches!(link_type, LinkType::Inline | LinkType::Reference));
                    text_end = range.start;
                    continue;
                }
                Event::End(TagEnd::Link | TagEnd::Image) if links.pop() == Some(true) => {
                    self.hide_link(text, range.clone(), text_end);
                }
                _ => {}
            }
            text_end = range.end;
        }
        // Of parts inside one another, the outermost stays.
        self.hidden.sort_unstable_by_key(|part| (part.span.start, u32::MAX - part.span.end));
        self.hidden.dedup_by(|next, last| next.span.start < last.span.end);
        self.opaque.sort_unstable();
        self.opaque.dedup_by(|next, last| next.start < last.end);
    }

    /// Leaves only the text of a link, so that "see [your doctor](…)" reads as it is shown. The
    /// brackets stay if a word touches them.
    fn hide_link(&mut self, text: &str, link: Range<usize>, text_end: usize) {
        let Some(close) = text.get(text_end..link.end).and_then(|rest| rest.find(']')) else {
            return;
        };
        let close = text_end + close;
        self.opaque.push(Span::new(close, link.end));
        if text[..link.start].ends_with(chars::is_word)
            || text[link.end..].starts_with(chars::is_word)
        {
            return self.hide(close + 1..link.end, HiddenKind::Link);
        }
        let opening =
            link.start..link.start + if text[link.start..].starts_with('!') { 2 } else { 1 };
        self.hide(opening, HiddenKind::Link);
        self.hide(close..link.end, HiddenKind::Link);
    }

    fn hide(&mut self, range: Range<usize>, kind: HiddenKind) {
        if !range.is_empty() {
            self.hidden.push(Hidden { span: Span::new(range.start, range.end), kind });
        }
    }

    /// Calls `visit` with each part of `span` that is prose.
    pub(super) fn for_each_visible(&self, span: Span, mut visit: impl FnMut(Span)) {
        let first = self.hidden.partition_point(|part| part.span.end <= span.start);
        let mut start = span.start;
        for part in self.hidden[first..].iter().take_while(|part| part.span.start < span.end) {
            if start < part.span.start {
                visit(Span { start, end: part.span.start });
            }
            start = part.span.end;
        }
        if start < span.end {
            visit(Span { start, end: span.end });
        }
    }
}

/// Whether the text has any sign of code, a quote or a link. Most have none, and need no parser.
fn may_have_markup(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_indented = |line: &[u8]| line.starts_with(b"    ");
    let mut at = 0;
    while let Some(found) = lanes::find(bytes, at, |chunk| {
        [b'`', b'~', b'>', b']', b'\t', b'\n']
            .iter()
            .fold(lanes::Lanes::ZERO, |any, &byte| any | lanes::equal(chunk, byte))
    }) {
        at = found + 1;
        let is_sign = match bytes[found] {
            b'~' => bytes[at..].starts_with(b"~~"),
            b']' => matches!(bytes.get(at), Some(b'(' | b':')),
            b'\n' => is_indented(&bytes[at..]),
            _ => true,
        };
        if is_sign {
            return true;
        }
    }
    is_indented(bytes)
}

/// False only if no link has a target to hide.
pub(super) fn may_have_links(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b']', bytes).any(|at| matches!(bytes.get(at + 1), Some(b'(' | b'[')))
}

/// The length of the list or heading marker that `line` opens with, and the space after it.
pub(super) fn marker_len(line: &str) -> Option<usize> {
    let count = |wanted: fn(&u8) -> bool| line.bytes().take_while(wanted).count();
    let len = match line.chars().next()? {
        bullet @ ('-' | '*' | '+' | '•' | '◦' | '▪' | '‣') => bullet.len_utf8(),
        '#' => Some(count(|&byte| byte == b'#')).filter(|&hashes| hashes <= 6)?,
        '0'..='9' => {
            let digits = count(u8::is_ascii_digit);
            (digits <= 9 && line[digits..].starts_with(['.', ')'])).then_some(digits + 1)?
        }
        _ => return None,
    };
    let content = line[len..].trim_start_matches([' ', '\t']);
    Some(line.len() - content.len()).filter(|&with_space| with_space > len)
}

/// Whether the line only draws something: a rule, a heading's underline, or a table's.
pub(super) fn is_rule(line: &str) -> bool {
    line.bytes()
        .all(|byte| matches!(byte, b'-' | b'=' | b'*' | b'_' | b'|' | b':' | b'#' | b' ' | b'\t'))
}

/// Whether `text` opens with a Markdown heading, list, quote, fence or table.
pub(crate) fn opens_with_block(text: &str) -> bool {
    let mut lines = text.trim_start().lines();
    let first = lines.next().unwrap_or_default();
    let is_underlined = lines.next().map(str::trim).is_some_and(|second| {
        let is_table =
            first.contains('|') && second.contains('|') && second.contains('-') && is_rule(second);
        is_table
            || ['=', '-'].iter().any(|&rule| second.len() > 1 && second.chars().all(|c| c == rule))
    });
    is_underlined
        || marker_len(first).is_some()
        || ["```", "~~~", ">", "|"].iter().any(|opening| first.starts_with(opening))
}
