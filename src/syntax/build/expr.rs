//! Expressions. The grammar reads a chain of operators as a flat list; it becomes a tree here, and
//! is given up as soon as that would be deeper than the limit.

use super::Errors;
use super::values::{self, name, spanned};
use crate::pack::expr::{Arithmetic, Comparison, MAX_NESTING, Quantifier};
use crate::syntax::Span;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Number, Spanned};
use crate::syntax::grammar::{Node, Rule};
use crate::syntax::limits::too_deep;

pub(super) fn expression(node: &Node<'_>, errors: &mut Errors) -> Expr {
    match build(node, errors) {
        Ok(tree) => tree.expr,
        Err(TooDeep(span)) => {
            errors.push(too_deep(span));
            spanned(node, ExprKind::Error)
        }
    }
}

struct Tree {
    expr: Expr,
    depth: usize,
    /// Its span with any parentheses, which that of a name leaves out.
    extent: Span,
}

struct TooDeep(Span);

type Built = Result<Tree, TooDeep>;

/// A node whose deepest child has the depth `below`.
fn tree(value: ExprKind, span: Span, below: usize) -> Built {
    if below >= MAX_NESTING {
        return Err(TooDeep(span));
    }
    Ok(Tree { expr: Spanned { value, span }, depth: below + 1, extent: span })
}

fn build(node: &Node<'_>, errors: &mut Errors) -> Built {
    let mut node = node.clone();
    while node.rule() != Rule::list && node.children().take(2).count() == 1 {
        node = node.first();
    }
    let leaf = match node.rule() {
        Rule::expression => return connect(&node, ExprKind::Or, errors),
        Rule::conjunction => return connect(&node, ExprKind::And, errors),
        Rule::comparison | Rule::sum | Rule::product => return chain(&node, errors),
        Rule::negation | Rule::operand => return affixed(&node, errors),
        Rule::group => return group(&node, errors),
        Rule::call => return call(&node, errors),
        Rule::quantifier | Rule::total => return quantifier(&node, errors),
        Rule::list => ExprKind::List(values::entries(&node, errors)),
        Rule::number => ExprKind::Number(Number::new(values::number(&node, errors))),
        Rule::string => ExprKind::String(values::string(&node, errors).value),
        Rule::pattern => ExprKind::Pattern(values::pattern(&node)),
        Rule::kw_true => ExprKind::Bool(true),
        Rule::kw_false => ExprKind::Bool(false),
        _ => ExprKind::Name(node.text().to_owned()),
    };
    tree(leaf, node.span(), 0)
}

/// The expressions of `nodes`, and the depth of the deepest.
fn all<'a>(
    nodes: impl Iterator<Item = Node<'a>>,
    errors: &mut Errors,
) -> Result<(Vec<Expr>, usize), TooDeep> {
    let (mut exprs, mut depth) = (Vec::new(), 0);
    for node in nodes {
        let built = build(&node, errors)?;
        depth = depth.max(built.depth);
        exprs.push(built.expr);
    }
    Ok((exprs, depth))
}

fn connect(node: &Node<'_>, connective: fn(Vec<Expr>) -> ExprKind, errors: &mut Errors) -> Built {
    let (operands, depth) = all(node.children().step_by(2), errors)?;
    tree(connective(operands), node.span(), depth)
}

fn chain(node: &Node<'_>, errors: &mut Errors) -> Built {
    let mut left = build(&node.first(), errors)?;
    let mut rest = node.children().skip(1);
    while let (Some(op), Some(right)) = (rest.next(), rest.next()) {
        let right = build(&right, errors)?;
        let value = ExprKind::Binary {
            op: spanned(&op, operator(&op)),
            left: Box::new(left.expr),
            right: Box::new(right.expr),
        };
        left = tree(value, left.extent.to(right.extent), left.depth.max(right.depth))?;
    }
    Ok(left)
}

fn operator(node: &Node<'_>) -> BinaryOp {
    match node.children().next().as_ref().unwrap_or(node).text() {
        "in" => BinaryOp::In,
        "has" => BinaryOp::Has,
        "means" => BinaryOp::Means,
        "contains" => BinaryOp::Contains,
        "starts" => BinaryOp::StartsWith,
        "ends" => BinaryOp::EndsWith,
        symbol => (Comparison::from_word(symbol).map(BinaryOp::Compare))
            .or(Arithmetic::from_word(symbol).map(BinaryOp::Arithmetic))
            .expect("the grammar has no other operator"),
    }
}

/// An operand with its `not`s or minus signs before it, and its members after it.
fn affixed(node: &Node<'_>, errors: &mut Errors) -> Built {
    let children: Vec<_> = node.children().collect();
    let count = children.iter().take_while(|n| matches!(n.rule(), Rule::kw_not | Rule::minus));
    let (prefixes, rest) = children.split_at(count.count());
    let mut built = build(&rest[0], errors)?;
    for suffix in rest[1..].iter().filter(|child| child.rule() != Rule::dot) {
        let (of, span) = (Box::new(built.expr), built.extent.to(suffix.span()));
        built = match suffix.child(Rule::expression) {
            Some(key) => {
                let key = build(&key, errors)?;
                tree(
                    ExprKind::Index { of, key: Box::new(key.expr) },
                    span,
                    built.depth.max(key.depth),
                )?
            }
            None => tree(ExprKind::Member { of, name: name(suffix) }, span, built.depth)?,
        };
    }
    for prefix in prefixes.iter().rev() {
        let apply = if prefix.rule() == Rule::kw_not { ExprKind::Not } else { ExprKind::Negate };
        built = tree(apply(Box::new(built.expr)), prefix.span().to(built.extent), built.depth)?;
    }
    Ok(built)
}

fn group(node: &Node<'_>, errors: &mut Errors) -> Built {
    let mut inner = build(&node.child(Rule::expression).expect("a group has one"), errors)?;
    inner.extent = node.span();
    if !matches!(inner.expr.value, ExprKind::Name(_) | ExprKind::Pattern(_)) {
        inner.expr.span = inner.extent;
    }
    Ok(inner)
}

fn expressions_in<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    node.children().filter(|child| child.rule() == Rule::expression)
}

fn call(node: &Node<'_>, errors: &mut Errors) -> Built {
    let (arguments, depth) = all(expressions_in(&node.last()), errors)?;
    tree(ExprKind::Call { function: name(&node.first()), arguments }, node.span(), depth)
}

fn quantifier(node: &Node<'_>, errors: &mut Errors) -> Built {
    let (mut operands, mut depth) = all(expressions_in(node), errors)?;
    let word = node.first();
    if let Some(only) = node.child(Rule::only)
        && let Some(value) = operands.pop()
    {
        let when = build(&only.last(), errors)?;
        let span = only.span().to(value.span);
        let body = ExprKind::Only { when: Box::new(when.expr), value: Box::new(value) };
        let body = tree(body, span, depth.max(when.depth))?;
        depth = body.depth;
        operands.push(body.expr);
    }
    let (Some(op), Some(variable), Ok([list, body])) =
        (Quantifier::from_word(word.text()), node.child(Rule::name), <[_; 2]>::try_from(operands))
    else {
        unreachable!("the grammar gives a quantifier these parts")
    };
    let value = ExprKind::Quantify {
        op: spanned(&word, op),
        variable: name(&variable),
        list: Box::new(list),
        body: Box::new(body),
    };
    tree(value, node.span(), depth)
}
