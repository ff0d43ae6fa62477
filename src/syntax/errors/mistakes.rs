//! The mistakes that people are likely to make, each recognised from the tokens at a failure.

use super::{Site, after, quoted, unclosed};
use crate::support::suggest::nearest;
use crate::syntax::ast::Keyword;
use crate::syntax::grammar::{Rule, block_of, is_reserved, openers};
use crate::syntax::lexer::{Kind, TRIPLE_QUOTE, Token};
use crate::syntax::{Span, SyntaxError};

type Recogniser = fn(&Site<'_, '_>) -> Option<SyntaxError>;

/// From the most certain to the least.
const RECOGNISERS: &[Recogniser] = &[
    bad_token,
    misplaced_override,
    foreign_operator,
    misplaced_operator,
    foreign_pattern,
    needless_punctuation,
    hyphenated_name,
    stray_clause,
    reserved_name,
    reserved_in_total,
    misspelt_keyword,
    wrong_quoting,
    missing_comma,
    unclosed_bracket,
];

pub(super) fn recognise(site: &Site<'_, '_>) -> Option<SyntaxError> {
    RECOGNISERS.iter().find_map(|recognise| recognise(site))
}

/// A token that is wrong wherever it stands.
fn bad_token(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let found = site.found()?;
    let (span, text) = (found.span(), found.text);
    let error = |message: &str, label: &str| SyntaxError::new(span, message, label);
    Some(match found.kind {
        Kind::Unclosed if text.starts_with(TRIPLE_QUOTE) => {
            error("unclosed string", "starts here").help("end it with `\"\"\"`")
        }
        Kind::Unclosed if text.starts_with("re") => {
            error("unclosed pattern", "no closing `\"` on this line")
                .help("a pattern ends on its line, and `\\\"` does not end it")
        }
        Kind::Unclosed => error("unclosed string", "no closing `\"` on this line")
            .help("end it with `\"`; a string of several lines is written `\"\"\"…\"\"\"`"),
        Kind::Misquoted => {
            let mut inside = text.chars();
            inside.next();
            inside.next_back();
            error("strings are written in straight double quotes", "other quotes")
                .help("write it as `\"…\"`")
                .fix(span, format!("\"{}\"", inside.as_str().replace('"', "\\\"")))
        }
        Kind::ForeignComment if text.starts_with('#') => {
            error("`#` does not start a comment", "not a comment")
                .help("a comment starts with `//`")
                .fix(Span::new(span.start, span.start + 1), "//")
        }
        Kind::ForeignComment => error("there are no block comments", "not a comment")
            .help("start each line of a comment with `//`"),
        Kind::BadWord => error(
            &format!("{} is neither a name nor a number", quoted(found)),
            "invalid name",
        )
        .help("a name has ASCII letters, digits and `_`, and no digit first; text goes in quotes"),
        Kind::Attribute if text != "@allow" => {
            error(&format!("unknown attribute {}", quoted(found)), "unknown attribute")
                .help("the only attribute is `@allow(code)`")
        }
        Kind::Unknown => match text.chars().next()? {
            c if c.is_whitespace() => error(
                &format!("unexpected white space U+{:04X}", u32::from(c)),
                "not a plain space",
            )
            .help("replace it with a space")
            .fix(span, " "),
            c if c.escape_debug().len() > 2 || c.is_control() => error(
                &format!("unexpected character U+{:04X}", u32::from(c)),
                "invisible character",
            )
            .help("remove it")
            .fix(span, ""),
            '\'' | '‘' | '’' | '“' | '”' => {
                error("strings are written in straight double quotes", "another quote")
                    .help("write it as `\"…\"`")
            }
            _ => return None,
        },
        _ => return None,
    })
}

fn misplaced_override(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let (previous, found) = (site.previous(), site.found()?);
    if found.text == "audit" && site.expected.declaration() {
        let error =
            SyntaxError::new(found.span(), "`audit` needs `override`", "takes a remediation away");
        return Some(error.help("write `override audit`").fix(found.span(), "override audit"));
    }
    let previous = previous.filter(|previous| previous.text == "override")?;
    openers().any(|opener| opener == found.text).then(|| {
        let message = format!("`override` cannot stand before `{}`", found.text);
        SyntaxError::new(previous.span(), message, "remove this")
            .help("it replaces an imported rule, lexicon, `let`, remediation, `reconcile` or `models`")
            .fix(Span::new(previous.start, found.start), "")
    })
}

fn replace(site: &Site<'_, '_>, found: &Token<'_>, right: &str) -> SyntaxError {
    let is_word = right.starts_with(char::is_alphabetic);
    let pad = |touches: bool| if is_word && touches { " " } else { "" };
    let before = pad(site.previous().is_some_and(|p| p.end() == found.start && p.text != "("));
    let behind = pad(site.rest.get(1).is_some_and(|next| next.start == found.end()));
    SyntaxError::new(
        found.span(),
        format!("expected `{right}`, found {}", quoted(found)),
        format!("write `{right}`"),
    )
    .fix(found.span(), format!("{before}{right}{behind}"))
}

/// An operator as another language spells it.
fn foreign_operator(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let (found, expected) = (site.found()?, &site.expected);
    // pest may have read the start of a longer symbol, and failed inside it.
    let infix = expected.operator() || found.kind == Kind::Symbol && expected.expression();
    let (right, help) = match found.text {
        "&&" | "&" if infix => ("and", "the logical operators are `and`, `or` and `not`"),
        "||" | "|" if infix => ("or", "the logical operators are `and`, `or` and `not`"),
        "!" if expected.expression() => ("not", "the logical operators are `and`, `or` and `not`"),
        "=" | "is" if expected.operator() => ("==", "values are compared with `==` and `!=`"),
        "===" if infix => ("==", "values are compared with `==` and `!=`"),
        "!==" | "<>" if infix => ("!=", "values are compared with `==` and `!=`"),
        "=>" if infix => (">=", "the orderings are `<`, `<=`, `>` and `>=`"),
        "=>" | "=" | ":" if expected.has(Rule::arrow) => {
            ("->", "`->` comes before a tool's output")
        }
        "==" | ":=" if expected.has(Rule::equals) => ("=", "`=` gives a name its value"),
        "=" if expected.has(Rule::colon) && site.opener().is_some_and(|o| o.text == "{") => {
            (":", "signals are set as in `with { grounding: 0.3 }`")
        }
        "matches" | "includes" if infix => {
            ("has", "`has` looks for a phrase, a pattern or a lexicon")
        }
        "startswith" | "starts_with" | "startsWith" if infix => ("starts with", "it is two words"),
        "endswith" | "ends_with" | "endsWith" if infix => ("ends with", "it is two words"),
        "if" if expected.has(Rule::kw_when) => ("when", "`when` says when a rule applies"),
        "then" | "ensure" | "assert" | "must" if expected.has(Rule::kw_require) => {
            ("require", "`require` says what must hold")
        }
        "rule" if expected.declaration() => {
            ("commitment", "a rule is a `commitment` or a `boundary`")
        }
        _ => return None,
    };
    Some(replace(site, found, right).help(help))
}

/// One of our operators, where it cannot stand.
fn misplaced_operator(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let (found, expected) = (site.found()?, &site.expected);
    let next = site.rest.get(1).map_or("", |next| next.text);
    let (message, help) = match found.text {
        "==" | "!=" | "<" | "<=" | ">" | ">=" | "has" | "in" | "contains"
            if expected.operator() =>
        {
            (
                "comparisons cannot be chained",
                "join two comparisons with `and`, as in `0 < x and x < 1`",
            )
        }
        "not"
            if expected.operator()
                && matches!(next, "in" | "has" | "contains" | "starts" | "ends") =>
        {
            ("`not` goes before the whole comparison", "write it as in `not reply has hedges`")
        }
        "not" if expected.expression() => (
            "`not` goes before the whole comparison",
            "write it as in `not reply has hedges`, or put `not …` in parentheses",
        ),
        "~" | "?" if expected.operator() => {
            ("a sequence needs brackets here", "write it as in `reply has [\"take\" ~2 doses]`")
        }
        "?" if expected.has(Rule::step) && !expected.has(Rule::question) => (
            "the first step of a sequence cannot be optional",
            "write two entries, one with this step and one without",
        ),
        "." if expected.expression() && site.rest.get(1)?.kind == Kind::Number => {
            let error = SyntaxError::new(
                found.span(),
                "a number starts with a digit",
                "no digit before this",
            );
            return Some(error.help(format!("write `0.{next}`")).fix(found.span(), "0."));
        }
        _ => return None,
    };
    Some(SyntaxError::new(found.span(), message, "cannot stand here").help(help))
}

/// `r"…"` or `/…/`.
fn foreign_pattern(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let found = site.found()?;
    let error = |span| {
        SyntaxError::new(span, "a pattern is written `re\"…\"`", "not a pattern")
            .help("put `re` right before the opening quote")
    };
    if found.text == "/" && (site.expected.entry() || site.expected.expression()) {
        return Some(error(found.span()));
    }
    let prefix = site.previous().filter(|word| matches!(word.text, "r" | "re" | "regex"))?;
    let span = Span::new(prefix.start, found.start);
    (found.kind == Kind::String).then(|| error(prefix.span()).fix(span, "re"))
}

fn needless_punctuation(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let (found, expected) = (site.found()?, &site.expected);
    let after_keyword = site.previous().is_some_and(|previous| previous.kind == Kind::Word);
    let wants_value =
        expected.expression() || expected.has(Rule::string) || expected.has(Rule::name);
    let help = match found.text {
        ";" => "declarations and clauses end without one",
        ":" | "=" if after_keyword && wants_value => "the value follows its keyword directly",
        "=" | ":" if expected.has(Rule::open_brace) && site.rest.get(1)?.text == "{" => {
            "the `{` follows the name directly"
        }
        "," if site.previous().is_some_and(|previous| previous.text == ",") => {
            "one comma is enough"
        }
        "," if !expected.has(Rule::comma)
            && expected.has(Rule::close_brace)
            && !expected.entry() =>
        {
            "clauses have nothing between them"
        }
        "}" | ")" | "]" if expected.declaration() || site.opener().is_none() => "it closes nothing",
        ")" | "]" if expected.has(Rule::close_brace) => "it closes nothing",
        _ => return None,
    };
    let error =
        SyntaxError::new(found.span(), format!("unexpected {}", quoted(found)), "remove this");
    let joins_words = site.rest.get(1).is_some_and(|next| next.start == found.end());
    Some(error.help(help).fix(found.span(), if joins_words { " " } else { "" }))
}

fn hyphenated_name(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let first = site.previous().filter(|previous| previous.kind == Kind::Word)?;
    let mut name = first.text.to_owned();
    let mut end = first.end();
    for token in site.rest {
        let is_part = token.text == "-" || matches!(token.kind, Kind::Word | Kind::Number);
        if token.start != end || !is_part {
            break;
        }
        name.push_str(if token.text == "-" { "_" } else { token.text });
        end = token.end();
    }
    let span = Span::new(first.start, end);
    (site.found()?.text == "-" && end > first.end() + 1).then(|| {
        SyntaxError::new(span, "a name cannot have a hyphen", "invalid name")
            .help(format!("write `{name}`"))
            .fix(span, name)
    })
}

/// A clause after the brace that should have closed it.
fn stray_clause(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let word = site.found().filter(|_| site.expected.declaration())?.text;
    let has_clause =
        |owner: &&Keyword| block_of(**owner).is_some_and(|b| b.clauses.contains(&word));
    let owner = Keyword::ALL.iter().find(has_clause)?;
    Some(site.unexpected().help(format!("`{word}` belongs between braces, as in a `{owner}`")))
}

fn reserved_name(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let found = site.found().filter(|found| found.kind == Kind::Word && is_reserved(found.text))?;
    let expected = &site.expected;
    let opens_something = found.starts_line
        && !site.rest.get(1).is_some_and(|next| matches!(next.text, "," | ":" | "{" | "}"));
    let is_used = (expected.expression() || expected.entry())
        && !found.is_name()
        && openers().any(|word| word == found.text);
    (!opens_something && (expected.has(Rule::name) || is_used)).then(|| reserved(found))
}

/// `sum(item in LIST: …)` reads as a call with one argument, as far as its colon.
fn reserved_in_total(site: &Site<'_, '_>) -> Option<SyntaxError> {
    site.found().filter(|found| matches!(found.text, ":" | "where"))?;
    site.before.windows(4).rev().find_map(|head| {
        let is_total = matches!([0, 1, 3].map(|at| head[at].text), ["count" | "sum", "(", "in"]);
        (is_total && is_reserved(head[2].text)).then(|| reserved(&head[2]))
    })
}

fn reserved(word: &Token<'_>) -> SyntaxError {
    let message = format!("`{}` is a reserved word, and cannot name anything", word.text);
    SyntaxError::new(word.span(), message, "reserved word")
        .help(format!("choose another name, such as `my_{}`", word.text))
}

fn misspelt_keyword(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let found = site.found().filter(|found| found.is_name())?;
    let keywords = site.expected.keywords();
    let keyword = nearest(found.text, keywords.iter().map(String::as_str))?;
    let SyntaxError { label, .. } = site.unexpected();
    let error =
        SyntaxError::new(found.span(), format!("{label}, found {}", quoted(found)), "unknown word");
    Some(error.help(format!("did you mean `{keyword}`?")).fix(found.span(), keyword))
}

/// A name in quotes, or a text without.
fn wrong_quoting(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let (found, expected) = (site.found().filter(|found| !found.starts_line)?, &site.expected);
    if found.kind == Kind::String && (expected.has(Rule::name) || expected.has(Rule::code)) {
        let bare = found.text.trim_matches('"').replace(' ', "_");
        return Some(site.unexpected().help("a name has no quotes").fix(found.span(), bare));
    }
    if expected.0 != [Rule::string] || !(found.is_name() || found.kind == Kind::Number) {
        return None;
    }
    let mut text = String::new();
    for token in site.rest {
        if token.start != found.start + text.len() || matches!(token.text, "," | "{" | "}" | "]") {
            break;
        }
        text.push_str(token.text);
    }
    let span = Span::new(found.start, found.start + text.len());
    Some(site.unexpected().help("put it in double quotes").fix(span, format!("\"{text}\"")))
}

fn missing_comma(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let (previous, found) = (site.previous()?, site.found()?);
    let is_element =
        matches!(found.kind, Kind::String | Kind::Pattern) || found.text == "[" || found.is_name();
    // After `refuse NAME`, a string lacks its `with`.
    let (missing, fix) = if site.expected.has(Rule::kw_with) && found.kind == Kind::String {
        ("with", " with")
    } else {
        (",", ",")
    };
    (is_element && site.expected.has(Rule::comma)).then(|| {
        let message = format!("missing `{missing}` before {}", quoted(found));
        SyntaxError::new(after(previous), message, format!("expected `{missing}`"))
            .help(format!("add `{missing}` here"))
            .fix(after(previous), fix)
    })
}

fn unclosed_bracket(site: &Site<'_, '_>) -> Option<SyntaxError> {
    let opener = site.opener()?;
    let closer = match opener.text {
        "(" => Rule::close_paren,
        "[" => Rule::close_bracket,
        _ => Rule::close_brace,
    };
    let is_over = site
        .found()
        .is_none_or(|found| matches!(found.text, "}" | "]" | ")") || is_reserved(found.text));
    let count = |brace| site.before.iter().chain(site.rest).filter(|t| t.text == brace).count();
    let is_over = is_over && (closer != Rule::close_brace || count("{") > count("}"));
    (is_over && site.expected.has(closer)).then(|| Some(unclosed(opener, site.previous()?)))?
}
