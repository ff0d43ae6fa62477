//! Parses a pattern, refuses those that could never work, and reads facts off its tree.

use std::sync::LazyLock;

use regex_syntax::ParserBuilder;
use regex_syntax::ast::ErrorKind;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};

use crate::text::TermError;
use crate::text::normal::Normal;

pub(super) fn parse(source: &str) -> Result<Hir, TermError> {
    let hir = ParserBuilder::new().case_insensitive(true).nest_limit(128).build().parse(source);
    let hir = hir.map_err(|error| explain(&error))?;
    if hir.properties().minimum_len() == Some(0) {
        return Err(TermError::new(
            "this pattern matches empty text",
            "make it require at least one character, for example with `+` in place of `*`",
        ));
    }
    for (needed, name) in [(&['\n', '\r'][..], "a line break"), (&['\n', '\r', '\t'], "a tab")] {
        if needs_one_of(&hir, needed) {
            return Err(TermError::new(
                format!("this pattern needs {name}, which it will never see"),
                r"every run of white space is matched as one space: write a space or `\s`",
            ));
        }
    }
    Ok(if source.is_ascii() && !source.contains(r"\u") && !source.contains(r"\x") {
        hir
    } else {
        map_leaves(&hir, &with_normal_forms)
    })
}

fn explain(error: &regex_syntax::Error) -> TermError {
    let (reason, span, help) = match error {
        regex_syntax::Error::Parse(error) => {
            (error.kind().to_string(), Some(error.span()), help_for(error.kind()))
        }
        regex_syntax::Error::Translate(error) => {
            (error.kind().to_string(), Some(error.span()), None)
        }
        other => (other.to_string(), None, None),
    };
    TermError {
        message: format!("invalid pattern: {reason}"),
        help: Some(help.unwrap_or("patterns have the syntax of Rust's `regex` crate").to_owned()),
        span: span.map(|span| span.start.offset..span.end.offset),
    }
}

fn help_for(kind: &ErrorKind) -> Option<&'static str> {
    Some(match kind {
        ErrorKind::UnsupportedLookAround => {
            "to rule out a context, give the lexicon an `except` or `unless after` list"
        }
        ErrorKind::UnsupportedBackreference => {
            "write out each of the alternatives that the group could match"
        }
        ErrorKind::GroupUnclosed => r"close it with `)`, or write `\(` for a parenthesis",
        ErrorKind::GroupUnopened => r"write `\)` for a parenthesis",
        ErrorKind::ClassUnclosed => r"close it with `]`, or write `\[` for a bracket",
        ErrorKind::ClassRangeInvalid | ErrorKind::ClassRangeLiteral => {
            "a range runs from the lower character to the higher; put `-` last to mean a hyphen"
        }
        ErrorKind::RepetitionMissing => {
            r"write `.*` for any text, or `\*`, `\+`, `\?` or `\{` for the character itself"
        }
        ErrorKind::RepetitionCountUnclosed | ErrorKind::RepetitionCountDecimalEmpty => {
            r"write a count as `{2}`, `{2,}` or `{0,5}`, and a brace as `\{`"
        }
        ErrorKind::EscapeUnrecognized => r"remove the backslash, or write `\\` for one",
        _ => return None,
    })
}

/// Whether every match has one of `needed`.
fn needs_one_of(hir: &Hir, needed: &[char]) -> bool {
    let is_needed = |c: char| needed.contains(&c);
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => false,
        HirKind::Literal(literal) => literal.0.iter().any(|&byte| is_needed(byte.into())),
        HirKind::Class(class) => {
            !class.is_empty()
                && characters(class)
                    .iter()
                    .all(|range| (range.start()..=range.end()).all(is_needed))
        }
        HirKind::Repetition(repetition) => {
            repetition.min > 0 && needs_one_of(&repetition.sub, needed)
        }
        HirKind::Capture(capture) => needs_one_of(&capture.sub, needed),
        HirKind::Concat(parts) => parts.iter().any(|part| needs_one_of(part, needed)),
        HirKind::Alternation(parts) => parts.iter().all(|part| needs_one_of(part, needed)),
    }
}

/// A class as characters. A class of bytes is ASCII, since patterns must match valid UTF-8.
pub(in crate::text) fn characters(class: &Class) -> std::borrow::Cow<'_, ClassUnicode> {
    match class {
        Class::Unicode(class) => std::borrow::Cow::Borrowed(class),
        Class::Bytes(class) => {
            std::borrow::Cow::Owned(class.to_unicode_class().unwrap_or_else(ClassUnicode::empty))
        }
    }
}

/// Rebuilds a tree, without its groups, from what `change` makes of each leaf.
fn map_leaves(hir: &Hir, change: &impl Fn(&Hir) -> Option<Hir>) -> Hir {
    let all = |parts: &[Hir]| parts.iter().map(|part| map_leaves(part, change)).collect();
    match hir.kind() {
        HirKind::Repetition(repetition) => {
            let Repetition { min, max, greedy, ref sub } = *repetition;
            Hir::repetition(Repetition { min, max, greedy, sub: Box::new(map_leaves(sub, change)) })
        }
        HirKind::Capture(capture) => map_leaves(&capture.sub, change),
        HirKind::Concat(parts) => Hir::concat(all(parts)),
        HirKind::Alternation(parts) => Hir::alternation(all(parts)),
        _ => change(hir).unwrap_or_else(|| hir.clone()),
    }
}

/// Lets a character written in a pattern match what normalising makes of it: `’` matches `'`.
fn with_normal_forms(leaf: &Hir) -> Option<Hir> {
    /// A class with more members was not typed out character by character.
    const MOST_MEMBERS: usize = 16;
    let normal_form = |c: char| match Normal::of(c.encode_utf8(&mut [0; 4])).text() {
        _ if c.is_whitespace() && !c.is_ascii() => " ".to_owned(),
        "" => c.to_string(),
        normal => normal.to_owned(),
    };
    match leaf.kind() {
        HirKind::Literal(literal) => {
            let normal: String =
                str::from_utf8(&literal.0).ok()?.chars().map(normal_form).collect();
            Some(Hir::literal(normal.into_bytes()))
        }
        HirKind::Class(Class::Unicode(class)) => {
            let members = || class.iter().flat_map(|range| range.start()..=range.end());
            if members().nth(MOST_MEMBERS).is_some() {
                return None;
            }
            let forms = members().filter_map(|c| normal_form(c).parse::<char>().ok());
            let mut class = class.clone();
            class.union(&ClassUnicode::new(forms.map(|c| ClassUnicodeRange::new(c, c))));
            Some(Hir::class(Class::Unicode(class)))
        }
        _ => None,
    }
}

/// A pattern that matches the same in text that has no letter or digit outside ASCII.
pub(super) fn narrow(hir: &Hir) -> Hir {
    fn between(start: char, end: char) -> ClassUnicode {
        ClassUnicode::new([ClassUnicodeRange::new(start, end)])
    }
    /// All that such text can have outside ASCII.
    static SIGNS: LazyLock<ClassUnicode> = LazyLock::new(|| {
        let mut signs = between('\u{80}', char::MAX);
        if let Ok(HirKind::Class(Class::Unicode(word))) =
            regex_syntax::parse(r"\w").map(Hir::into_kind)
        {
            signs.difference(&word);
        }
        signs
    });
    map_leaves(hir, &|leaf| match leaf.kind() {
        HirKind::Class(Class::Unicode(class)) if !class.is_ascii() => {
            let mut signs = class.clone();
            signs.intersect(&SIGNS);
            // Whichever description takes fewer ranges.
            let mut narrow = class.clone();
            narrow.intersect(&between('\0', '\x7f'));
            narrow.union(&signs);
            let is_smaller = narrow.ranges().len() <= class.ranges().len();
            is_smaller.then(|| Hir::class(Class::Unicode(narrow)))
        }
        HirKind::Look(look) => Some(Hir::look(match look {
            Look::WordUnicode => Look::WordAscii,
            Look::WordUnicodeNegate => Look::WordAsciiNegate,
            Look::WordStartUnicode => Look::WordStartAscii,
            Look::WordEndUnicode => Look::WordEndAscii,
            Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
            Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
            other => *other,
        })),
        _ => None,
    })
}

/// At least the bytes that the pattern's automata take, found without building them.
pub(super) fn size_bound(hir: &Hir) -> usize {
    /// A state and its transitions, forwards and in reverse.
    const STATE: usize = 80;
    let sum = |parts: &[Hir]| parts.iter().map(size_bound).fold(0, usize::saturating_add);
    let inner = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => 0,
        HirKind::Literal(literal) => literal.0.len() * STATE,
        HirKind::Class(class) if characters(class).is_ascii() => STATE * 2,
        // A range takes several sequences of bytes, but most ranges share some with a neighbour.
        HirKind::Class(class) => (characters(class).ranges().len() * 2 + 24) * STATE,
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1) as usize;
            size_bound(&repetition.sub).saturating_add(STATE).saturating_mul(copies)
        }
        HirKind::Capture(capture) => size_bound(&capture.sub),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => sum(parts),
    };
    inner.saturating_add(STATE)
}

/// The most spaces that a match can have, if there is a most.
pub(super) fn most_spaces(hir: &Hir) -> Option<usize> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Some(0),
        HirKind::Literal(literal) => Some(literal.0.iter().filter(|&&byte| byte == b' ').count()),
        HirKind::Class(class) => Some(
            characters(class)
                .iter()
                .any(|range| (range.start()..=range.end()).contains(&' '))
                .into(),
        ),
        HirKind::Repetition(repetition) => match most_spaces(&repetition.sub)? {
            0 => Some(0),
            // `\s+` takes one space at most, as normalised text never has two in a row.
            _ if is_white_space(&repetition.sub) => Some(1),
            each => each.checked_mul(repetition.max? as usize),
        },
        HirKind::Capture(capture) => most_spaces(&capture.sub),
        HirKind::Concat(parts) => {
            parts.iter().try_fold(0, |sum: usize, part| sum.checked_add(most_spaces(part)?))
        }
        HirKind::Alternation(parts) => {
            parts.iter().try_fold(0, |most: usize, part| Some(most.max(most_spaces(part)?)))
        }
    }
}

fn is_white_space(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => *literal.0 == *b" ",
        HirKind::Class(class) => characters(class)
            .iter()
            .all(|range| (range.start()..=range.end()).all(char::is_whitespace)),
        _ => false,
    }
}
