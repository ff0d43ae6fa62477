//! The steps of a test.

use super::Errors;
use super::values::{self, name, spanned, string};
use crate::syntax::ast::{Author, Expectation, Literal, Name, Spanned, TestStep};
use crate::syntax::grammar::{Node, Rule};
use crate::vocabulary::{Action, GuardAction, ItemKind, VerdictStatus};

/// The step that `node` is, unless it is a brace.
pub(super) fn step(node: &Node<'_>, errors: &mut Errors) -> Option<TestStep> {
    let children: Vec<_> = node.children().collect();
    Some(match (node.rule(), &children[..]) {
        (Rule::message, [author, text, ..]) => TestStep::Message {
            author: Author::from_word(author.text())?,
            text: string(text, errors),
            stub: node.child(Rule::kw_stub).is_some(),
            signals: signals(node, errors),
        },
        (Rule::tool, [_, tool, input @ .., _, output]) => TestStep::Tool {
            name: tool_name(tool, errors),
            input: input.first().map(|input| string(input, errors)),
            output: string(output, errors),
        },
        (Rule::proposal, [_, tool, rest @ ..]) => TestStep::Call {
            name: tool_name(tool, errors),
            input: rest.first().filter(|it| it.rule() == Rule::string).map(|it| string(it, errors)),
            signals: signals(node, errors),
        },
        (Rule::candidate, [_, kind, summary, confidence @ ..]) => TestStep::Candidate {
            kind: name(kind),
            summary: string(summary, errors),
            confidence: confidence.first().map(name),
        },
        (Rule::expect, _) => TestStep::Expect(expectation(node, errors)?),
        _ => return None,
    })
}

fn tool_name(node: &Node<'_>, errors: &mut Errors) -> Name {
    if node.rule() == Rule::string { string(node, errors) } else { name(node) }
}

fn signals(step: &Node<'_>, errors: &mut Errors) -> Vec<(Name, Spanned<Literal>)> {
    let parts = step.child(Rule::signals).into_iter().flat_map(|all| all.children());
    let settings = parts.filter(|part| part.rule() == Rule::setting);
    settings.map(|it| (name(&it.first()), values::literal(&it.last(), errors))).collect()
}

fn expectation(node: &Node<'_>, errors: &mut Errors) -> Option<Expectation> {
    let negated = node.child(Rule::kw_no).is_some();
    let word = node.children().nth(1 + usize::from(negated))?.text();
    let rule = node.child(Rule::name).as_ref().map(name);
    let text = node.child(Rule::string).map(|text| string(&text, errors));
    Some(if let Some(action) = Action::from_word(word) {
        Expectation::Action { action, rule }
    } else if let Some(action) = GuardAction::from_word(word) {
        Expectation::Ruling { action, guard: rule }
    } else if let Some(status) = VerdictStatus::from_word(word) {
        Expectation::Verdict { status, rule: rule? }
    } else if let Some(kind) = ItemKind::from_word(word) {
        Expectation::Item { negated, kind, text }
    } else if let Some(entry) = node.child(Rule::entry) {
        Expectation::SurfaceHas(spanned(&entry, values::entry(&entry, errors)))
    } else if word == "surface" {
        Expectation::Surface(text?)
    } else {
        Expectation::Promotion { negated, text }
    })
}
