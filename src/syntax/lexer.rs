//! A lossless token stream: any text is the concatenation of its tokens.
//!
//! Only a closed `"""` string and white space span lines, so a stray quote spoils one line at most.

use logos::{Lexer, Logos};

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
pub(crate) enum Kind {
    #[regex(r"[ \t\r\n]+")]
    Space,
    #[token("//", rest_of_line)]
    #[token("////", rest_of_line)]
    Comment,
    #[token("///", rest_of_line)]
    Doc,
    /// A name or a keyword; inside `@allow(…)`, a code with its hyphens.
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    /// `@` and the word after it.
    #[regex("@[A-Za-z0-9_]*")]
    Attribute,
    #[regex(r"[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")]
    Number,
    #[token("\"")]
    #[token("\"\"\"")]
    String,
    #[token("re\"")]
    Pattern,
    /// Punctuation, with that of other languages, so that it can be reported whole.
    #[regex(r"[-+*/~?.,:;()\[\]{}<>=!&|]|==|!=|<=|>=|->|&&|\|\||===|!==|<>|=>|:=")]
    Symbol,
    /// A string or pattern without its closing quote, to the end of the line.
    Unclosed,
    /// Text in single, back or curly quotes.
    #[regex("'[^'\r\n]*'|`[^`\r\n]*`|“[^“”\r\n]*”|‘[^‘’\r\n]*’")]
    Misquoted,
    /// `# …` or `/* …`, to the end of the line.
    #[token("#", rest_of_line)]
    #[token("/*", rest_of_line)]
    ForeignComment,
    /// A word that starts with a digit or has a letter outside ASCII.
    BadWord,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    pub(crate) start: usize,
    /// Nothing but white space stands before it on its line.
    pub(crate) starts_line: bool,
}

impl Token<'_> {
    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(crate) fn span(&self) -> Span {
        Span::new(self.start, self.end())
    }

    pub(crate) fn is_comment(&self) -> bool {
        matches!(self.kind, Kind::Comment | Kind::Doc)
    }

    pub(crate) fn is_trivia(&self) -> bool {
        self.kind == Kind::Space || self.is_comment()
    }

    /// Whether it is a word that could name something.
    pub(crate) fn is_name(&self) -> bool {
        self.kind == Kind::Word && !super::grammar::is_reserved(self.text)
    }

    /// Whether an expression or a list's element could end with it.
    pub(crate) fn ends_operand(&self) -> bool {
        match self.kind {
            Kind::Word => {
                !super::grammar::is_keyword(self.text) || matches!(self.text, "true" | "false")
            }
            Kind::Symbol => matches!(self.text, ")" | "]" | "?"),
            _ => true,
        }
    }
}

pub(crate) const BOM: &str = "\u{feff}";
pub(crate) const LINE_BREAKS: [char; 2] = ['\n', '\r'];
pub(crate) const TRIPLE_QUOTE: &str = "\"\"\"";

/// Every token of `text`, white space and comments included.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut lexer = Kind::lexer(text);
    let mut starts_line = true;
    let mut in_attribute = false;
    std::iter::from_fn(move || {
        let kind = lexer.next()?.unwrap_or(Kind::Unknown);
        let kind = finish(&mut lexer, kind, in_attribute);
        let token = Token { kind, text: lexer.slice(), start: lexer.span().start, starts_line };
        starts_line = kind == Kind::Space && (starts_line || token.text.contains(LINE_BREAKS));
        in_attribute = kind == Kind::Attribute
            || in_attribute
                && (token.is_trivia() || kind == Kind::Word || matches!(token.text, "(" | ","));
        Some(token)
    })
}

/// The tokens that the grammar sees.
pub(crate) fn significant(text: &str) -> Vec<Token<'_>> {
    tokens(text).filter(|token| !token.is_trivia()).collect()
}

/// The ending of the first line.
#[cfg(any(feature = "editor", test))]
pub(crate) fn line_ending(text: &str) -> &'static str {
    match text.find(LINE_BREAKS).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// Reads the rest of a token whose start has been recognised, and settles its kind.
fn finish(lexer: &mut Lexer<'_, Kind>, kind: Kind, in_attribute: bool) -> Kind {
    match kind {
        Kind::String if lexer.slice() == TRIPLE_QUOTE => {
            let Some(length) = lexer.remainder().find(TRIPLE_QUOTE) else {
                rest_of_line(lexer);
                return Kind::Unclosed;
            };
            lexer.bump(length);
            bump_while(lexer, |c| c == '"');
            kind
        }
        Kind::String | Kind::Pattern => {
            let mut escaped = false;
            bump_while(lexer, |c| {
                let inside = !LINE_BREAKS.contains(&c) && (escaped || c != '"');
                escaped = !escaped && c == '\\';
                inside
            });
            if !lexer.remainder().starts_with('"') {
                return Kind::Unclosed;
            }
            lexer.bump(1);
            kind
        }
        Kind::Word | Kind::Number => {
            if in_attribute {
                bump_while(lexer, |c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
            }
            if bump_while(lexer, is_letter) { Kind::BadWord } else { kind }
        }
        Kind::Unknown if lexer.span().start == 0 && lexer.slice() == BOM => Kind::Space,
        Kind::Unknown if lexer.slice().starts_with(is_letter) => {
            bump_while(lexer, is_letter);
            Kind::BadWord
        }
        _ => kind,
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn rest_of_line(lexer: &mut Lexer<'_, Kind>) {
    bump_while(lexer, |c| !LINE_BREAKS.contains(&c));
}

/// Extends the token over the characters that `wanted` accepts; true if there were any.
fn bump_while(lexer: &mut Lexer<'_, Kind>, mut wanted: impl FnMut(char) -> bool) -> bool {
    let rest = lexer.remainder();
    let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
    lexer.bump(length);
    length > 0
}
