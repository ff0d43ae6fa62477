//! What may be written at the cursor, going by the tokens before it, since the declaration that is
//! being typed seldom parses.

use crate::pack::program::{Domain, SignalType};
use crate::pack::types::Scope;
use crate::syntax::ast::Keyword;
use crate::syntax::grammar::block_of;
use crate::syntax::length_of_attributes;
use crate::syntax::lexer::{Kind, Token};
use crate::vocabulary::{Action, CandidateKind, Confidence, GuardAction, ItemKind, VerdictStatus};

/// A kind of thing that fits at the cursor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Want<'t, 'a> {
    Declaration {
        overriding: bool,
    },
    Keywords(&'static [&'static str]),
    Constants(&'static [&'static str]),
    /// The names declared with these keywords.
    Names(&'static [Keyword]),
    /// The same, of other files only.
    Imported(&'static [Keyword]),
    Modules {
        qualified: bool,
    },
    Warnings,
    /// The tools that the schemas list.
    Tools,
    /// The start of an operand, after these tokens of its expression.
    Value(Option<Scope>, &'t [Token<'a>]),
    /// A member of what these tokens end with.
    Member(&'t [Token<'a>]),
}

const LEXICONS: Want<'_, '_> = Want::Names(&[Keyword::Lexicon]);
const CONCEPTS: Want<'_, '_> = Want::Names(&[Keyword::Concept]);
const RULES: Want<'_, '_> = Want::Names(&[Keyword::Commitment, Keyword::Boundary]);
const GUARDS: Want<'_, '_> = Want::Names(&[Keyword::Guard]);
const JUDGED: Want<'_, '_> = Want::Names(&[Keyword::Commitment, Keyword::Boundary, Keyword::Guard]);
const COMMITMENTS: Want<'_, '_> = Want::Names(&[Keyword::Commitment]);
const SIGNALS: Want<'_, '_> = Want::Names(&[Keyword::Signal]);
const BOOLS: Want<'_, '_> = Want::Keywords(&["true", "false"]);
const DECLARATION: Want<'_, '_> = Want::Declaration { overriding: false };
const OPERATORS: Want<'_, '_> =
    Want::Keywords(&["and", "or", "has", "means", "in", "contains", "starts with", "ends with"]);

/// `tokens` are those of the nearest declaration before the cursor.
pub(super) fn wanted<'t, 'a>(tokens: &'t [Token<'a>], starts_line: bool) -> Vec<Want<'t, 'a>> {
    let (attributes, tokens) = tokens.split_at(length_of_attributes(tokens));
    let overriding = tokens.first().is_some_and(|first| first.text == "override");
    let Some((first, rest)) = tokens[usize::from(overriding)..].split_first() else {
        let in_attribute = !overriding && matches!(last(attributes), "(" | ",");
        return vec![if in_attribute { Want::Warnings } else { Want::Declaration { overriding } }];
    };
    let next_declaration = || starts_line.then_some(DECLARATION).into_iter().collect::<Vec<_>>();
    let Some(keyword) = Keyword::from_word(first.text) else { return next_declaration() };
    if let Some(brace) = rest.iter().position(|token| token.text == "{") {
        let count = |brace| rest.iter().filter(|token| token.text == brace).count();
        if count("}") >= count("{") {
            return vec![DECLARATION];
        }
        let is_on_prompts = last(&rest[..brace]) == "prompt";
        return in_block(keyword, is_on_prompts, &rest[brace + 1..], starts_line);
    }
    match (keyword, last(rest)) {
        (Keyword::Import, "") => vec![Want::Modules { qualified: true }],
        (Keyword::Import, ".") => vec![Want::Modules { qualified: false }],
        (Keyword::Extend, "") => vec![Want::Keywords(&["lexicon"])],
        (Keyword::Extend, "lexicon") => vec![Want::Imported(&[Keyword::Lexicon])],
        (Keyword::Refuse, "" | ",") => vec![RULES],
        (Keyword::Hedge | Keyword::Append, "" | ",") => vec![COMMITMENTS],
        (Keyword::Audit, "" | ",") => vec![COMMITMENTS, GUARDS],
        (Keyword::Deny | Keyword::Ask, "" | ",") => vec![GUARDS],
        (Keyword::Guard, _) if rest.len() == 1 => vec![Want::Keywords(&["on"])],
        (Keyword::Guard, "on") => vec![Want::Tools, Want::Keywords(&["prompt", "*"])],
        (Keyword::Guard, ",") => vec![Want::Tools],
        (_, "") if overriding => {
            vec![Want::Imported(std::slice::from_ref(&Keyword::ALL[keyword as usize]))]
        }
        (_, "" | "with" | "from") => Vec::new(),
        (Keyword::Signal, ":") => vec![Want::Constants(SignalType::WORDS)],
        (Keyword::Signal, "=") => vec![BOOLS],
        (Keyword::Signal, _) if !starts_line && rest.len() == 3 => vec![Want::Keywords(&["from"])],
        (Keyword::Let, _) if rest.len() > 1 => {
            in_expression(None, &rest[2..], next_declaration(), starts_line)
        }
        (Keyword::Hedge, _) if !starts_line && ends_with_name(rest) => {
            vec![Want::Keywords(&["soft", "strong", "with"])]
        }
        (Keyword::Hedge, "soft" | "strong") if !starts_line => vec![Want::Keywords(&["with"])],
        (Keyword::Refuse | Keyword::Append | Keyword::Deny | Keyword::Ask, _)
            if !starts_line && ends_with_name(rest) =>
        {
            vec![Want::Keywords(&["with"])]
        }
        _ => next_declaration(),
    }
}

fn last<'a>(tokens: &[Token<'a>]) -> &'a str {
    tokens.last().map_or("", |token| token.text)
}

fn ends_with_name(tokens: &[Token<'_>]) -> bool {
    tokens.last().is_some_and(Token::is_name)
}

fn in_block<'t, 'a>(
    keyword: Keyword,
    is_on_prompts: bool,
    body: &'t [Token<'a>],
    starts_line: bool,
) -> Vec<Want<'t, 'a>> {
    let openers = block_of(keyword).map_or(&[][..], |block| block.clauses);
    let clauses = Want::Keywords(openers);
    let opens_clause = |index: &usize| {
        openers.contains(&body[*index].text)
            && (*index == 0
                || body[*index - 1].ends_operand()
                || body[*index].starts_line && !body[*index].is_name()
                || body[*index - 1].text == "}")
    };
    let start = (0..body.len()).rev().find(opens_clause);
    let (clause, rest) = start.map_or(("", body), |start| (body[start].text, &body[start + 1..]));
    let scope = match keyword {
        Keyword::Extract => Scope::Extract,
        Keyword::Downgrade | Keyword::Drop => Scope::Gate,
        Keyword::Promote | Keyword::Withhold | Keyword::Expire => Scope::Promotion,
        Keyword::Guard if is_on_prompts => Scope::Prompt,
        Keyword::Guard => Scope::Call,
        _ => Scope::Reply,
    };
    let wants_entry = matches!(last(rest), "" | "," | "+" | "[")
        || rest.last().is_some_and(|t| t.kind == Kind::Number);
    let sections = Want::Keywords(&["except", "unless after"]);
    match (keyword, clause, last(rest)) {
        (_, "unless", "") => vec![Want::Keywords(&["after"])],
        (_, "unless", "after") => vec![LEXICONS],
        (Keyword::Lexicon | Keyword::Extend, ..) if wants_entry => vec![LEXICONS, sections],
        (Keyword::Lexicon | Keyword::Extend, ..) => vec![sections],
        (Keyword::Redact, "find", _) if wants_entry => vec![LEXICONS],
        (Keyword::Redact, "in", "" | ",") => vec![Want::Constants(crate::pack::Place::WORDS)],
        (_, "ignore" | "negate" | "refer", _) if wants_entry => vec![LEXICONS],
        (_, "same" | "distinguish" | "revise" | "add", _) if wants_entry => vec![LEXICONS],
        (_, "direct" | "split" | "named" | "value", _) if wants_entry => vec![LEXICONS],
        (_, "needs" | "when" | "require" | "about", _) => {
            in_expression(Some(scope), rest, vec![clauses], starts_line)
        }
        (Keyword::Promote | Keyword::Expire, "kind", "" | ",") => {
            vec![Want::Constants(&ItemKind::WORDS[..ItemKind::Hypothesis as usize])]
        }
        (Keyword::Withhold, "kind", "" | ",") => vec![Want::Constants(ItemKind::WORDS)],
        (_, "kind", "" | ",") | (_, "candidate", "") => vec![Want::Constants(CandidateKind::WORDS)],
        (_, "confidence", "") => vec![Want::Constants(Confidence::WORDS)],
        (Keyword::Concept, "yes" | "no", "") => vec![Want::Keywords(&["from"])],
        (_, "languages", "" | ",") => vec![Want::Constants(crate::pack::languages::names())],
        (_, "domain", "") => vec![Want::Constants(Domain::WORDS)],
        (_, "", _) => vec![clauses],
        (Keyword::Test, ..) if starts_line && !matches!(last(rest), "{" | "," | "[" | "") => {
            vec![clauses]
        }
        (Keyword::Test, ..) => in_step(clause, rest),
        (_, _, "" | "," | "because") => Vec::new(),
        (_, "block", _) if !starts_line => vec![Want::Keywords(&["because"])],
        _ => vec![clauses],
    }
}

fn in_step<'t, 'a>(step: &str, rest: &[Token<'_>]) -> Vec<Want<'t, 'a>> {
    let items = [Want::Keywords(ItemKind::WORDS), Want::Keywords(&["promotion"])];
    match (step, last(rest)) {
        ("expect", "") => {
            let replies =
                [Action::WORDS, GuardAction::WORDS, VerdictStatus::WORDS, &["surface", "no"]]
                    .map(Want::Keywords);
            [&replies[..], &items].concat()
        }
        ("expect", "no") => items.to_vec(),
        ("expect", "redact") => vec![Want::Names(&[Keyword::Redact])],
        ("expect", "hedge") => vec![COMMITMENTS],
        ("expect", "refuse") => vec![RULES],
        ("expect", "deny" | "ask") => vec![GUARDS],
        ("expect", "upheld" | "violated" | "unchecked") => vec![JUDGED],
        ("tool" | "call", "") => vec![Want::Tools],
        ("expect", "surface") => vec![Want::Keywords(&["has"])],
        ("expect", "has" | "[" | "," | "+") => vec![LEXICONS],
        ("candidate", _) if rest.len() == 2 => vec![Want::Constants(Confidence::WORDS)],
        (_, "{" | ",") => vec![SIGNALS],
        (_, ":") => vec![BOOLS],
        ("assistant", _) if rest.len() == 1 => vec![Want::Keywords(&["with", "stub"])],
        ("system" | "user", _) if rest.len() == 1 => vec![Want::Keywords(&["with"])],
        ("assistant", "stub") => vec![Want::Keywords(&["with"])],
        _ => Vec::new(),
    }
}

/// `afterwards` is what may follow the whole expression.
fn in_expression<'t, 'a>(
    scope: Option<Scope>,
    tokens: &'t [Token<'a>],
    afterwards: Vec<Want<'t, 'a>>,
    starts_line: bool,
) -> Vec<Want<'t, 'a>> {
    let before = &tokens[..tokens.len().saturating_sub(1)];
    let is_quantifier = |tokens: &[Token<'_>]| match tokens {
        [.., dot, _] if dot.text == "." => false,
        _ => matches!(last(tokens), "any" | "all" | "first" | "last"),
    };
    let bracket = open_bracket(tokens);
    let function = bracket.map_or("", |index| last(&tokens[..index]));
    let is_key = |index: usize| tokens[..index].last().is_some_and(Token::ends_operand);
    let in_list = bracket.is_some_and(|index| tokens[index].text == "[" && !is_key(index));
    vec![match last(tokens) {
        "." => Want::Member(before),
        _ if is_quantifier(tokens) => return Vec::new(),
        _ if is_quantifier(before) => Want::Keywords(&["in"]),
        "starts" | "ends" => Want::Keywords(&["with"]),
        "means" if before.last().is_some_and(Token::ends_operand) => CONCEPTS,
        "," if matches!(function, "score" | "passage") => CONCEPTS,
        "has" | "with" => LEXICONS,
        _ if in_list => LEXICONS,
        "(" if function == "known" && !matches!(scope, None | Some(Scope::Call)) => SIGNALS,
        "," if matches!(function, "count" | "matches" | "preceding" | "following") => LEXICONS,
        _ if last(before) == "." || tokens.last().is_some_and(Token::ends_operand) => {
            let mut wants = if bracket.is_some() { Vec::new() } else { afterwards };
            wants.insert(if starts_line { wants.len() } else { 0 }, OPERATORS);
            return wants;
        }
        _ => Want::Value(scope, tokens),
    }]
}

/// The index of the innermost bracket that `tokens` leave open.
pub(super) fn open_bracket(tokens: &[Token<'_>]) -> Option<usize> {
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" => open.push(index),
            ")" | "]" => drop(open.pop()),
            _ => {}
        }
    }
    open.pop()
}

/// The quantifiers' variables that are in scope after `tokens`, each with the dotted name that its
/// list starts with.
pub(super) fn variables<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<(&'a str, &'t [Token<'a>])> {
    let (mut found, mut outer) = (Vec::new(), Vec::new());
    for index in 0..tokens.len() {
        let rest = &tokens[index..];
        match rest[0].text {
            "(" => outer.push(found.len()),
            ")" => found.truncate(outer.pop().unwrap_or(0)),
            _ => {}
        }
        let is_total = rest[0].text == "(" && matches!(last(&tokens[..index]), "count" | "sum");
        if let [word, name, Token { text: "in", .. }, list @ ..] = rest
            && (is_total || matches!(word.text, "any" | "all" | "first" | "last"))
            && !list.is_empty()
        {
            let members = list[1..].chunks_exact(2).take_while(|pair| pair[0].text == ".").count();
            found.push((name.text, &list[..=2 * members]));
        }
    }
    found
}
