//! The operands and members of an expression that is still being written.

use lsp_types::{CompletionItem, CompletionItemKind};

use super::context::{open_bracket, variables};
use super::{item, keyword, of_symbol};
use crate::compiler::Symbol;
use crate::lsp::features::built_ins::{self, FUNCTIONS};
use crate::pack::expr::{Comparison, Input, Member};
use crate::pack::types::{Scope, Type};
use crate::syntax::ast::Keyword;
use crate::syntax::lexer::{Kind, Token};

/// What may start an operand after `before`. A `let` has no scope, and may read anything.
pub(super) fn operands(
    symbols: &[Symbol<'_>],
    scope: Option<Scope>,
    before: &[Token<'_>],
) -> Vec<CompletionItem> {
    if let [left @ .., operator] = before
        && Comparison::from_word(operator.text).is_some()
        && let Some(enumeration) = type_of(symbols, left).filter(|it| !it.constants().is_empty())
    {
        let constant =
            |word: &&str| item(word, CompletionItemKind::ENUM_MEMBER, enumeration.name(), "");
        return enumeration.constants().iter().map(constant).collect();
    }
    let variables = variables(before).into_iter().map(|(name, list)| {
        item(name, CompletionItemKind::VARIABLE, element_of(symbols, list).name(), "")
    });
    let inputs =
        Input::ALL.iter().filter(|input| scope.is_none_or(|scope| input.scopes().contains(&scope)));
    let declared = symbols.iter().filter(|symbol| match symbol.keyword {
        Keyword::Signal => scope != Some(Scope::Promotion),
        keyword => keyword == Keyword::Let,
    });
    let functions = FUNCTIONS.iter().map(|it| {
        item(
            it.name,
            CompletionItemKind::FUNCTION,
            &format!("{}: {}", it.parameters, it.result.name()),
            it.doc,
        )
    });
    (variables.chain(inputs.map(|input| of_input(input.as_str(), *input))))
        .chain(declared.map(of_symbol))
        .chain(functions)
        .chain(["not", "any", "all", "first", "last", "true", "false"].map(keyword))
        .collect()
}

/// The members of what `before` ends with; all of them if its type can't be told.
pub(super) fn members(symbols: &[Symbol<'_>], before: &[Token<'_>]) -> Vec<CompletionItem> {
    if let Some(Token { text: record @ ("candidate" | "item" | "history"), .. }) = before.last() {
        let field = |input: &Input| {
            Some(of_input(input.as_str().strip_prefix(record)?.strip_prefix('.')?, *input))
        };
        return Input::ALL.iter().filter_map(field).collect();
    }
    let owner = type_of(symbols, before);
    let members =
        Member::ALL.iter().filter(|member| owner.is_none_or(|owner| member.signature().0 == owner));
    // The call being judged has not run.
    let is_judged = matches!(before.last(), Some(Token { text: "call", .. }))
        && variables(before).iter().all(|(name, _)| *name != "call");
    let members =
        members.filter(|it| !(is_judged && matches!(it, Member::Output | Member::Result)));
    let offer = |&member: &Member| {
        item(
            member.as_str(),
            CompletionItemKind::PROPERTY,
            member.signature().1.name(),
            built_ins::member(member),
        )
    };
    members.map(offer).collect()
}

fn of_input(label: &str, input: Input) -> CompletionItem {
    item(label, CompletionItemKind::VARIABLE, input.value_type().name(), built_ins::input(input))
}

/// The type of the operand that `tokens` end with.
fn type_of(symbols: &[Symbol<'_>], tokens: &[Token<'_>]) -> Option<Type> {
    match tokens {
        [before @ .., Token { text: ".", .. }, _]
            if type_of(symbols, before) == Some(Type::Json) =>
        {
            Some(Type::Json)
        }
        [.., owner, Token { text: ".", .. }, name] => {
            (Input::from_word(&format!("{}.{}", owner.text, name.text)))
                .map(Input::value_type)
                .or_else(|| Some(Member::from_word(name.text)?.signature().1))
        }
        [inside @ .., Token { text: ")", .. }] => {
            Some(built_ins::function(inside[..open_bracket(inside)?].last()?.text)?.result)
        }
        [.., Token { kind: Kind::String, .. }] => Some(Type::Text),
        [.., name] => {
            match variables(&tokens[..tokens.len() - 1])
                .into_iter()
                .rfind(|(variable, _)| *variable == name.text)
            {
                Some((_, list)) => Some(element_of(symbols, list)),
                None => type_of_name(symbols, name.text),
            }
        }
        [] => None,
    }
}

fn type_of_name(symbols: &[Symbol<'_>], name: &str) -> Option<Type> {
    let declared = symbols.iter().filter(|symbol| symbol.name == name).find_map(|it| it.value_type);
    declared.or(Input::from_word(name).map(Input::value_type))
}

/// What a quantifier binds, given the dotted name that its list starts with.
fn element_of(symbols: &[Symbol<'_>], list: &[Token<'_>]) -> Type {
    // The list may start with the variable of another quantifier, which is not in these tokens.
    let is_json = list.iter().skip(1).any(|token| matches!(token.text, "args" | "result"));
    let element = type_of(symbols, list).and_then(Type::element);
    element.unwrap_or(if is_json { Type::Json } else { Type::Text })
}
