//! Spells the parts of a compiled pack as a policy would, since a pack holds no source.

use crate::pack::{
    self, Arithmetic, Entry, Expr, Remedy, Search, Sense, SignalValue, Step, display_name,
};

pub(super) fn string(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', r"\n").replace('\t', r"\t"))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

pub(super) fn signal_value(value: &SignalValue) -> String {
    match value {
        SignalValue::Bool(value) => value.to_string(),
        SignalValue::Number(value) => value.to_string(),
        SignalValue::String(text) => string(text),
        SignalValue::List(items) => list(items.iter().map(|item| string(item))),
    }
}

pub(super) fn remedy(remedy: &Remedy) -> String {
    let (verb, with) = remedy.spelled();
    match with {
        Some(wording) => format!("{verb} with {}", string(wording)),
        None => verb,
    }
}

pub(super) fn entry(entry: &Entry) -> String {
    match entry {
        Entry::Phrase(phrase) => string(phrase),
        Entry::Pattern(pattern) => format!("re\"{pattern}\""),
        Entry::Lexicon(name) => display_name(name).to_owned(),
        Entry::Sequence(steps) => steps.iter().enumerate().map(step).collect(),
    }
}

fn step((index, step): (usize, &Step)) -> String {
    let joint = match (index, step.gap) {
        (0, _) => String::new(),
        (_, 0) => " + ".to_owned(),
        (_, gap) => format!(" ~{gap} "),
    };
    format!("{joint}{}{}", alternatives(&step.any_of), if step.optional { "?" } else { "" })
}

fn alternatives(any_of: &[Entry]) -> String {
    match any_of {
        [only] if !matches!(only, Entry::Sequence(_)) => entry(only),
        _ => list(any_of.iter().map(entry)),
    }
}

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Quantifier,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negation,
    Atom,
}

pub(super) fn expr(expr: &Expr) -> String {
    spell(expr).1
}

/// An operand, in parentheses unless it binds at least as tightly as `least`.
fn operand(expr: &Expr, least: Binding) -> String {
    match spell(expr) {
        (binding, text) if binding >= least => text,
        (_, text) => format!("({text})"),
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn spell(node: &Expr) -> (Binding, String) {
    use Binding::{And, Atom, Comparison, Negation, Not, Or, Product, Quantifier, Sum};
    let joined = |operands: &[Expr], word: &str, least| {
        Vec::from_iter(operands.iter().map(|each| operand(each, least))).join(word)
    };
    let comparison =
        |left: &Expr, op: &str, right| (Comparison, format!("{} {op} {right}", operand(left, Sum)));
    match node {
        Expr::Bool(value) => (Atom, value.to_string()),
        Expr::Number(value) => (Atom, value.to_string()),
        Expr::String(text) => (Atom, string(text)),
        Expr::List(items) => (Atom, list(items.iter().map(|item| string(item)))),
        Expr::Input(input) => (Atom, input.to_string()),
        Expr::Constant(name) | Expr::Signal(name) | Expr::Variable(name) | Expr::Let(name) => {
            (Atom, display_name(name).to_owned())
        }
        Expr::Known(signal) => (Atom, format!("known({signal})")),
        Expr::As { of, .. } => spell(of),
        Expr::IsKnown(of) => (Atom, format!("known({})", expr(of))),
        Expr::Position(of) => (Atom, format!("position({})", expr(of))),
        Expr::Get { of, key } => match &**key {
            Expr::String(word) if is_word(word) => (Atom, format!("{}.{word}", operand(of, Atom))),
            _ => (Atom, format!("{}[{}]", operand(of, Atom), expr(key))),
        },
        Expr::Only { when, value } => {
            (Quantifier, format!(" where {}: {}", operand(when, Or), expr(value)))
        }
        Expr::Quantify {
            op: op @ (pack::Quantifier::Count | pack::Quantifier::Sum),
            variable,
            list,
            body,
        } => {
            let colon = if matches!(**body, Expr::Only { .. }) { "" } else { ": " };
            (Atom, format!("{op}({variable} in {}{colon}{})", operand(list, Sum), expr(body)))
        }
        Expr::Length(of) => (Atom, format!("count({})", expr(of))),
        Expr::Member { of, name } => (Atom, format!("{}.{name}", operand(of, Atom))),
        Expr::Not(of) => (Not, format!("not {}", operand(of, Not))),
        Expr::Negate(of) => (Negation, format!("-{}", operand(of, Atom))),
        Expr::And(operands) => (And, joined(operands, " and ", Not)),
        Expr::Or(operands) => (Or, joined(operands, " or ", And)),
        Expr::Compare { op, left, right } | Expr::Relate { op, left, right } => {
            comparison(left, op.as_str(), operand(right, Sum))
        }
        Expr::In { item, list } => comparison(item, "in", operand(list, Sum)),
        Expr::Contains { text, part } => comparison(text, "contains", operand(part, Sum)),
        Expr::Concept { op: Sense::Means, text, name } => {
            comparison(text, "means", display_name(name).into())
        }
        Expr::Concept { op, text, name } => {
            (Atom, format!("{op}({}, {})", expr(text), display_name(name)))
        }
        Expr::Arithmetic { op, left, right } => {
            let (own, tighter) = match op {
                Arithmetic::Add | Arithmetic::Subtract => (Sum, Product),
                Arithmetic::Multiply | Arithmetic::Divide => (Product, Negation),
            };
            (own, format!("{} {op} {}", operand(left, own), operand(right, tighter)))
        }
        Expr::Search {
            op: op @ (Search::Has | Search::StartsWith | Search::EndsWith),
            text,
            any_of,
        } => comparison(text, &op.as_str().replace('_', " "), alternatives(any_of)),
        Expr::Search { op, text, any_of } => {
            (Atom, format!("{op}({}, {})", expr(text), alternatives(any_of)))
        }
        Expr::Quantify { op, variable, list, body } => {
            (Quantifier, format!("{op} {variable} in {}: {}", operand(list, Sum), expr(body)))
        }
    }
}
