//! The names of tools and of their arguments, from the schemas that `tools` names.

use lsp_types::{CompletionItem, CompletionItemKind};

use super::context::variables;
use super::item;
use crate::compiler::{Schema, Tool};
use crate::pack::names_tool;
use crate::syntax::grammar::is_name;
use crate::syntax::lexer::Token;

pub(super) fn names(tools: &[&Tool]) -> Vec<CompletionItem> {
    let offer = |tool: &&Tool| CompletionItem {
        insert_text: (!is_name(&tool.name)).then(|| format!("{:?}", tool.name)),
        ..item(&tool.name, CompletionItemKind::FUNCTION, "tool", &tool.description)
    };
    tools.iter().map(offer).collect()
}

/// The members of the part of `call.args` that `before` ends with. `declaration` has all the tokens
/// up to the cursor; outside a guard, the call may be of any tool.
pub(super) fn arguments(
    tools: &[&Tool],
    declaration: &[Token<'_>],
    before: &[Token<'_>],
) -> Vec<CompletionItem> {
    let header = declaration.iter().take_while(|token| !matches!(token.text, "{" | "="));
    let on = Vec::from_iter(header.skip_while(|token| token.text != "on").skip(1));
    let is_covered = |tool: &&&Tool| {
        on.is_empty() || on.iter().any(|it| names_tool(it.text.trim_matches('"'), &tool.name))
    };
    let arguments = Schema::arguments(tools.iter().filter(is_covered).copied());
    let Some(owner) = schema_of(&arguments, &variables(before), before) else { return Vec::new() };
    let offer = |(name, description): (&str, &str)| {
        let types = owner.member(name).and_then(|member| member.types()).unwrap_or_default();
        item(name, CompletionItemKind::FIELD, &types.join(" or "), description)
    };
    let is_word = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    owner.members().into_iter().filter(|(name, _)| is_word(name)).map(offer).collect()
}

fn schema_of<'s>(
    arguments: &Schema<'s>,
    variables: &[(&str, &[Token<'_>])],
    tokens: &[Token<'_>],
) -> Option<Schema<'s>> {
    match tokens {
        [.., Token { text: "call", .. }, Token { text: ".", .. }, Token { text: "args", .. }] => {
            Some(arguments.clone())
        }
        [owner @ .., Token { text: ".", .. }, name] => {
            schema_of(arguments, variables, owner)?.member(name.text)
        }
        [owner @ .., Token { text: "[", .. }, _, Token { text: "]", .. }] => {
            Some(schema_of(arguments, variables, owner)?.elements())
        }
        [.., name] => {
            let at = variables.iter().rposition(|(variable, _)| *variable == name.text)?;
            Some(schema_of(arguments, &variables[..at], variables[at].1)?.elements())
        }
        [] => None,
    }
}
