//! The style itself: where each kind of node has spaces, groups and possible line breaks.

use std::iter::Peekable;

use super::follows_blank;
use super::print::{Break, Indent, Item};
use crate::syntax::grammar::{Node, Rule};
use crate::syntax::lexer::{self, Token};

/// The items of a piece: its declaration, if it has one, and its comments.
pub(super) fn lay_out<'a>(piece: &'a str, declaration: Option<&Node<'a>>) -> Vec<Item<'a>> {
    let comments: Vec<_> = lexer::tokens(piece).filter(Token::is_comment).collect();
    let comments = comments.into_iter().peekable();
    let mut layout = Layout { piece, comments, items: Vec::new(), last: None };
    if let Some(declaration) = declaration {
        layout.node(declaration);
    }
    layout.comments_before(piece.len());
    layout.items
}

struct Layout<'a> {
    piece: &'a str,
    comments: Peekable<std::vec::IntoIter<Token<'a>>>,
    items: Vec<Item<'a>>,
    /// The latest token or comment; none after the comment that trails an opening bracket.
    last: Option<Item<'a>>,
}

impl<'a> Layout<'a> {
    fn node(&mut self, node: &Node<'a>) {
        let children: Vec<_> = node.children().collect();
        match (node.rule(), &children[..]) {
            (_, []) => self.token(node),
            (Rule::declaration, _) => self.declaration(&children),
            (_, [only]) => self.node(only),
            (Rule::lexicon | Rule::extension, _) => self.block(&children, Self::lexicon_body),
            (Rule::guard, _) => self.guard(&children),
            (Rule::list | Rule::strings, _) => self.bracketed(&children, Break::Fill),
            (Rule::group | Rule::arguments | Rule::signals, _) => {
                self.bracketed(&children, Break::Line)
            }
            (_, [.., last]) if last.rule() == Rule::close_brace => {
                self.block(&children, Self::clauses)
            }
            (Rule::expression | Rule::conjunction | Rule::sum | Rule::product | Rule::entry, _) => {
                self.run(node.rule(), &children, Indent::Chain);
            }
            (rule, _) => self.run(rule, &children, Indent::Block),
        }
    }

    fn token(&mut self, node: &Node<'a>) {
        // A comma stays with what it follows, and a comment in between comes after both.
        if node.rule() != Rule::comma {
            self.comments_before(node.span().start);
        }
        self.write(Item::Text(node.text()));
    }

    fn write(&mut self, item: Item<'a>) {
        self.items.push(item);
        self.last = Some(item);
    }

    fn comments_before(&mut self, offset: usize) {
        while let Some(comment) = self.comments.next_if(|comment| comment.start < offset) {
            let text = comment.text.trim_end();
            if !comment.starts_line && matches!(self.last, Some(Item::Text(_))) {
                self.items.push(Item::Trailing(text));
                self.last = (!self.is_at_start()).then_some(Item::Trailing(text));
            } else {
                self.keep_blank_line(comment.start);
                self.write(Item::Comment(text));
            }
        }
    }

    fn is_at_start(&self) -> bool {
        matches!(self.last, None | Some(Item::Text("{" | "[" | "(")))
    }

    /// Keeps the source's blank line before `offset`, unless it would follow an opening bracket.
    fn keep_blank_line(&mut self, offset: usize) {
        if !self.is_at_start() && follows_blank(self.piece, offset) {
            self.items.push(Item::Blank);
        }
    }

    /// Starts the line of a declaration or a clause.
    fn new_line(&mut self, node: &Node<'a>) {
        let start = node.span().start;
        self.comments_before(start);
        self.items.push(Item::Break(Break::Always));
        self.keep_blank_line(start);
    }

    /// Opens a group at `node`, whose leading comments must not break it.
    fn open(&mut self, node: &Node<'a>, indent: Indent) {
        self.comments_before(node.span().start);
        self.items.push(Item::Open(indent));
    }

    fn declaration(&mut self, children: &[Node<'a>]) {
        let mut is_overridden = false;
        for child in children {
            if is_overridden {
                self.items.push(Item::Space);
            } else {
                self.new_line(child);
            }
            self.node(child);
            is_overridden = child.rule() == Rule::kw_override;
        }
    }

    /// Nodes side by side, in a group.
    fn run(&mut self, parent: Rule, nodes: &[Node<'a>], indent: Indent) {
        let nodes = without_trailing_commas(nodes);
        self.open(&nodes[0], indent);
        self.node(&nodes[0]);
        for (index, pair) in nodes.windows(2).enumerate() {
            self.items.extend(match pair[0].rule() {
                Rule::comma if parent == Rule::examples => Some(Item::Break(Break::Line)),
                Rule::comma => Some(Item::Break(break_after_comma(&nodes, index, Break::Fill))),
                left => between(parent, left, pair[1].rule()),
            });
            self.node(&pair[1]);
        }
        self.items.push(Item::Close);
    }

    /// Elements and their commas.
    fn elements(&mut self, nodes: &[Node<'a>], after_comma: Break) {
        let nodes = without_trailing_commas(nodes);
        for (index, node) in nodes.iter().enumerate() {
            self.node(node);
            if node.rule() == Rule::comma {
                self.items.push(Item::Break(break_after_comma(&nodes, index, after_comma)));
            }
        }
    }

    fn bracketed(&mut self, nodes: &[Node<'a>], after_comma: Break) {
        self.enclosed(nodes, |layout, inside| {
            let is_padded = nodes[0].rule() == Rule::open_brace;
            layout.items.push(Item::Break(if is_padded { Break::Line } else { Break::Edge }));
            layout.elements(inside, after_comma);
        });
    }

    /// A pair of brackets around what `body` makes of the nodes between them, if there are any.
    fn enclosed(&mut self, nodes: &[Node<'a>], body: impl FnOnce(&mut Self, &[Node<'a>])) {
        self.open(&nodes[0], Indent::Block);
        self.close_with(nodes, body);
    }

    /// [`Layout::enclosed`], as the end of a group that is already open.
    fn close_with(&mut self, nodes: &[Node<'a>], body: impl FnOnce(&mut Self, &[Node<'a>])) {
        let [open, inside @ .., close] = nodes else { return };
        self.token(open);
        if !inside.is_empty() {
            body(self, inside);
            self.items.extend((open.rule() == Rule::open_brace).then_some(Item::Space));
        }
        self.comments_before(close.span().start);
        if !inside.is_empty() || self.last != Some(Item::Text(open.text())) {
            self.items.push(Item::Break(Break::End));
        }
        self.token(close);
        self.items.push(Item::Close);
    }

    fn block(&mut self, nodes: &[Node<'a>], body: fn(&mut Self, &[Node<'a>])) {
        let brace = nodes.iter().position(|node| node.rule() == Rule::open_brace).unwrap_or(0);
        for word in &nodes[..brace] {
            self.token(word);
            self.items.push(Item::Space);
        }
        self.enclosed(&nodes[brace..], body);
    }

    /// A long list of tools goes on deeper than the clauses, which keep their usual place.
    fn guard(&mut self, nodes: &[Node<'a>]) {
        let [keyword, name, on, block @ ..] = nodes else { return };
        self.open(keyword, Indent::Chain);
        for word in [keyword, name] {
            self.token(word);
            self.items.push(Item::Space);
        }
        self.run(Rule::on, &on.children().collect::<Vec<_>>(), Indent::Chain);
        self.items.push(Item::Space);
        self.close_with(block, Self::clauses);
    }

    fn clauses(&mut self, nodes: &[Node<'a>]) {
        for node in nodes {
            self.new_line(node);
            self.node(node);
        }
    }

    fn lexicon_body(&mut self, nodes: &[Node<'a>]) {
        let opens_section =
            |node: &Node<'_>| matches!(node.rule(), Rule::kw_except | Rule::kw_unless);
        for section in nodes.chunk_by(|_, next| !opens_section(next)) {
            if opens_section(&section[0]) {
                self.new_line(&section[0]);
                self.run(Rule::lexicon, section, Indent::Block);
            } else {
                self.items.push(Item::Break(Break::Line));
                self.elements(section, Break::Fill);
            }
        }
    }
}

fn without_trailing_commas<'a>(nodes: &[Node<'a>]) -> Vec<Node<'a>> {
    let trails = |index: usize| {
        nodes[index].rule() == Rule::comma
            && nodes.get(index + 1).is_none_or(|next| next.rule() == Rule::close_paren)
    };
    (0..nodes.len()).filter(|index| !trails(*index)).map(|index| nodes[index].clone()).collect()
}

/// Once a list takes several lines, a sequence has its own: among phrases, it is hard to see its end.
fn break_after_comma(nodes: &[Node<'_>], comma: usize, usual: Break) -> Break {
    let is_sequence =
        |node: &Node<'_>| node.rule() == Rule::entry && node.last().rule() == Rule::step;
    if nodes[comma - 1..=comma + 1].iter().any(is_sequence) { Break::Line } else { usual }
}

/// What separates two neighbours under `parent`.
fn between(parent: Rule, left: Rule, right: Rule) -> Option<Item<'static>> {
    match (parent, left, right) {
        (_, _, Rule::comma | Rule::colon | Rule::dot | Rule::question | Rule::arguments)
        | (_, _, Rule::open_paren | Rule::close_paren)
        | (_, _, Rule::index | Rule::close_bracket)
        | (_, Rule::dot | Rule::tilde | Rule::open_paren | Rule::open_bracket, _)
        | (Rule::operand | Rule::literal, Rule::minus, _) => None,
        (_, _, Rule::kw_and | Rule::kw_or) | (Rule::quantifier | Rule::total, Rule::colon, _) => {
            Some(Item::Break(Break::Line))
        }
        (Rule::proposal, _, Rule::string) if left != Rule::kw_call => {
            Some(Item::Break(Break::Fill))
        }
        (_, _, Rule::step | Rule::with | Rule::because | Rule::arrow)
        | (Rule::sum | Rule::product, _, Rule::plus | Rule::minus | Rule::star | Rule::slash) => {
            Some(Item::Break(Break::Fill))
        }
        _ => Some(Item::Space),
    }
}
