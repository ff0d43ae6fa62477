//! Each kind of declaration, from its parts.

use super::expr::expression;
use super::values::{self, name, spanned, string};
use super::{Errors, Head, steps};
use crate::pack::program::{Place, Tier};
use crate::syntax::ast::{
    self, Clause, DeclKind, Example, Expr, ExprKind, Keyword, Name, Spanned, Str,
};
use crate::syntax::grammar::{Node, Rule};
use crate::syntax::lexer::Token;
use crate::syntax::{Span, SyntaxError};

/// A child of a declaration.
pub(in crate::syntax) enum Part<'a> {
    Parsed(Node<'a>),
    /// A clause that did not parse, and its first token.
    Failed(Token<'a>, Span),
}

struct Parts<'p, 'a> {
    all: &'p [Part<'a>],
    errors: &'p mut Errors,
}

/// The declaration, unless a part that it cannot do without is missing.
pub(super) fn declaration(head: &Head, all: &[Part<'_>], errors: &mut Errors) -> Option<DeclKind> {
    let mut parts = Parts { all, errors };
    let declared = head.name.clone();
    Some(match head.keyword.value {
        Keyword::Pack => DeclKind::Pack(ast::Pack {
            name: declared?,
            version: parts.text("version"),
            domain: parts.word("domain"),
            languages: parts.clause("languages", |node, _| names(node.children())),
        }),
        Keyword::Import => DeclKind::Import(match parts.node(Rule::module) {
            Some(module) => {
                let name = module.children().skip(2).map(|part| part.text()).collect();
                ast::Import::Std(spanned(&module, name))
            }
            None => ast::Import::Path(string(&parts.node(Rule::string)?, parts.errors)),
        }),
        Keyword::Signal => DeclKind::Signal(ast::Signal {
            name: declared?,
            value_type: name(&parts.node(Rule::type_name)?),
            from: parts.text("from"),
            default: parts.node(Rule::literal).map(|node| values::literal(&node, parts.errors)),
        }),
        Keyword::Let => DeclKind::Let(ast::Let {
            name: declared?,
            value: expression(&parts.node(Rule::expression)?, parts.errors),
        }),
        Keyword::Lexicon | Keyword::Extend => DeclKind::Lexicon(lexicon(declared?, &mut parts)),
        Keyword::Concept => DeclKind::Concept(concept(declared?, &mut parts)),
        Keyword::Surface => DeclKind::Surface(ast::Surface {
            soft: parts.text("soft"),
            strong: parts.text("strong"),
            stub: parts.text("stub"),
            refusal: parts.text("refusal"),
        }),
        Keyword::Commitment | Keyword::Boundary | Keyword::Guard => DeclKind::Rule(ast::Rule {
            name: declared?,
            on: head.on.clone(),
            needs: parts.expression("needs"),
            when: parts.expression("when"),
            require: parts.expression("require"),
        }),
        Keyword::Refuse
        | Keyword::Hedge
        | Keyword::Append
        | Keyword::Audit
        | Keyword::Deny
        | Keyword::Ask => DeclKind::Remediation(ast::Remediation {
            ids: names(parts.nodes()),
            tier: parts.nodes().find_map(|n| Some(spanned(&n, Tier::from_word(n.text())?))),
            with: parts.text("with"),
        }),
        Keyword::Redact => DeclKind::Redact(redact(declared?, &mut parts)),
        Keyword::Extract => DeclKind::MemoryRule(extract(declared?, &mut parts)),
        Keyword::Downgrade | Keyword::Drop | Keyword::Promote | Keyword::Withhold => {
            DeclKind::MemoryRule(memory_rule(declared?, &mut parts))
        }
        Keyword::Expire => DeclKind::MemoryRule(expiry(declared?, &mut parts)),
        Keyword::Paraphrase => DeclKind::Paraphrase(ast::Paraphrase {
            name: declared?,
            lists: ast::Paraphrase::CLAUSES.map(|word| parts.clause(word, values::entries)).into(),
        }),
        Keyword::Attribute => DeclKind::Attribute(attribute(declared?, &mut parts)),
        Keyword::Reconcile => DeclKind::Reconcile(ast::Reconcile {
            ignore: parts.clause("ignore", values::entries),
            negate: parts.clause("negate", values::entries),
            refer: parts.clause("refer", values::entries),
            direct: parts.clause("direct", values::entries),
            split: parts.clause("split", values::entries),
        }),
        Keyword::Models => DeclKind::Models(models(&mut parts)),
        Keyword::Tools => DeclKind::Tools(string(&parts.node(Rule::string)?, parts.errors)),
        Keyword::Test => DeclKind::Test(test(declared?, &mut parts)),
    })
}

impl<'p, 'a> Parts<'p, 'a> {
    fn nodes(&self) -> impl Iterator<Item = Node<'a>> + use<'p, 'a> {
        self.all.iter().filter_map(|part| match part {
            Part::Parsed(node) => Some(node.clone()),
            Part::Failed(..) => None,
        })
    }

    fn node(&self, rule: Rule) -> Option<Node<'a>> {
        self.nodes().find(|node| node.rule() == rule)
    }

    /// The clause that starts with `keyword`, of which there may be only one.
    fn clause<T>(
        &mut self,
        keyword: &str,
        value: impl FnOnce(&Node<'a>, &mut Errors) -> T,
    ) -> Option<Clause<T>> {
        let opens = |node: &Node<'_>| node.children().next().is_some_and(|n| n.text() == keyword);
        let mut found = self.nodes().filter(opens);
        let first = found.next()?;
        self.errors.extend(found.map(|again| repeated(&again.first(), first.first().span())));
        Some(clause(&first, value(&first, self.errors)))
    }

    fn text(&mut self, keyword: &str) -> Option<Clause<Str>> {
        self.clause(keyword, |node, errors| string(&node.last(), errors))
    }

    fn word(&mut self, keyword: &str) -> Option<Clause<Name>> {
        self.clause(keyword, |node, _| name(&node.last()))
    }

    fn expression(&mut self, keyword: &str) -> Option<Clause<Expr>> {
        self.clause(keyword, |node, errors| expression(&node.last(), errors)).or_else(|| {
            self.all.iter().find_map(|part| match *part {
                Part::Failed(first, span) if first.text == keyword => {
                    let value = Spanned { value: ExprKind::Error, span };
                    Some(Clause { keyword: first.span(), span, value })
                }
                _ => None,
            })
        })
    }
}

fn clause<T>(node: &Node<'_>, value: T) -> Clause<T> {
    Clause { keyword: node.first().span(), span: node.span(), value }
}

fn names<'a>(nodes: impl Iterator<Item = Node<'a>>) -> Vec<Name> {
    nodes.filter(|node| node.rule() == Rule::name).map(|node| name(&node)).collect()
}

fn repeated(keyword: &Node<'_>, first: Span) -> SyntaxError {
    let help = match keyword.text() {
        "needs" | "when" | "require" => "join the two conditions with `and` or `or`",
        "kind" | "ignore" | "negate" | "refer" | "except" | "unless" | "find" | "in" => {
            "join the two lists with a comma"
        }
        "languages" | "direct" | "split" | "named" | "value" => "join the two lists with a comma",
        "same" | "distinguish" | "revise" | "add" => "join the two lists with a comma",
        _ => "remove one of them",
    };
    SyntaxError::new(keyword.span(), format!("`{}` is given twice", keyword.text()), "given again")
        .related(first, "first given here")
        .help(help)
}

fn lexicon(name: Name, parts: &mut Parts<'_, '_>) -> ast::Lexicon {
    let mut sections: [(Option<Span>, Vec<ast::Entry>); 3] = Default::default();
    let mut current = 0;
    for part in parts.all {
        let word = match part {
            Part::Parsed(node) if node.rule() == Rule::entry => {
                sections[current].1.extend(values::entry(node, parts.errors));
                continue;
            }
            Part::Parsed(node) => node.text(),
            Part::Failed(first, _) => first.text,
        };
        current = match word {
            "except" => 1,
            "unless" => 2,
            _ => continue,
        };
        if let Part::Parsed(keyword) = part
            && let Some(first) = sections[current].0.replace(keyword.span())
        {
            parts.errors.push(repeated(keyword, first));
        }
    }
    let [entries, except, unless_after] = sections.map(|(_, entries)| entries);
    ast::Lexicon { name, entries, except, unless_after }
}

fn redact(name: Name, parts: &mut Parts<'_, '_>) -> ast::Redact {
    let places = |node: &Node<'_>, _: &mut Errors| {
        node.children().filter_map(|word| Place::from_word(word.text())).collect()
    };
    let (find, within) = (parts.clause("find", values::entries), parts.clause("in", places));
    if parts.errors.is_empty() && find.is_none() {
        let message = format!("`redact {}` has no `find`", name.value);
        let error = SyntaxError::new(name.span, message, "needs a `find`");
        parts.errors.push(error.help("say what to take out, as in `find payment_cards`"));
    }
    ast::Redact { name, find, within, with: parts.text("with") }
}

fn concept(name: Name, parts: &mut Parts<'_, '_>) -> ast::Concept {
    let (mut yes, mut no) = (Vec::new(), Vec::new());
    for node in parts.nodes().filter(|node| node.rule() == Rule::examples) {
        let side = if node.first().rule() == Rule::kw_yes { &mut yes } else { &mut no };
        let example =
            node.child(Rule::kw_from).map_or(Example::Text as fn(_) -> _, |_| Example::File);
        side.extend(values::strings(&node, parts.errors).into_iter().map(example));
    }
    let threshold = parts.clause("threshold", |node, errors| {
        spanned(&node.last(), ast::Number::new(values::number(&node.last(), errors)))
    });
    let concept = ast::Concept { name, yes, no, learned: parts.text("learned"), threshold };
    if parts.errors.is_empty() {
        parts.errors.extend(concept_error(&concept));
    }
    concept
}

fn concept_error(concept: &ast::Concept) -> Option<SyntaxError> {
    let ast::Concept { name, yes, no, learned, threshold } = concept;
    let lacks = |side: &str, help: &str| {
        let message = format!("`concept {}` has no `{side}`", name.value);
        SyntaxError::new(name.span, message, "needs examples on both sides").help(help)
    };
    Some(match (learned, threshold.as_ref().map(|it| &it.value)) {
        (Some(learned), _) if !yes.is_empty() || !no.is_empty() => {
            SyntaxError::new(learned.span, "a learned concept takes no examples", "already trained")
                .help("declare your examples as a second concept, and join the two with `or`")
        }
        (None, _) if yes.is_empty() => {
            lacks("yes", "give sentences that mean it, as in `yes \"…\", \"…\"`")
        }
        (None, _) if no.is_empty() => {
            lacks("no", "give sentences that come close but don't mean it, as in `no \"…\", \"…\"`")
        }
        (_, Some(least)) if least.value.get() <= 0.0 || least.value.get() > 1.0 => {
            SyntaxError::new(least.span, "a threshold is above 0, and at most 1", "out of range")
                .help("it is the least score that counts; the default is 0.5")
        }
        _ => return None,
    })
}

fn memory_rule(name: Name, parts: &mut Parts<'_, '_>) -> ast::MemoryRule {
    ast::MemoryRule {
        name,
        kinds: parts.clause("kind", |node, _| names(node.children())),
        when: parts.expression("when"),
        confidence: parts.word("confidence"),
        about: parts.expression("about"),
        lifetime: None,
    }
}

fn expiry(name: Name, parts: &mut Parts<'_, '_>) -> ast::MemoryRule {
    let lifetime = parts.clause("lifetime", |node, errors| {
        let amount = node.child(Rule::number).map_or(0.0, |amount| values::number(&amount, errors));
        (ast::Number::new(amount), values::name(&node.last()))
    });
    let rule = ast::MemoryRule { lifetime, ..memory_rule(name, parts) };
    if rule.lifetime.is_none() && parts.errors.is_empty() {
        let message = format!("`expire {}` has no `lifetime`", rule.name.value);
        let error = SyntaxError::new(rule.name.span, message, "needs a `lifetime`");
        parts.errors.push(error.help("say for how long, as in `lifetime 90 days`"));
    }
    rule
}

fn attribute(name: Name, parts: &mut Parts<'_, '_>) -> ast::Attribute {
    let [named, value] = ["named", "value"].map(|word| parts.clause(word, values::entries));
    if named.is_none() && parts.errors.is_empty() {
        let message = format!("`attribute {}` has no `named`", name.value);
        let error = SyntaxError::new(name.span, message, "needs a `named`");
        parts.errors.push(error.help("say which words bring it up, as in `named \"shoe size\"`"));
    }
    ast::Attribute { name, named, value }
}

fn extract(name: Name, parts: &mut Parts<'_, '_>) -> ast::MemoryRule {
    let rule = memory_rule(name, parts);
    if !parts.errors.is_empty() {
        return rule;
    }
    let lacks = |clause: &str, help: &str| {
        let message = format!("`extract {}` has no `{clause}`", rule.name.value);
        SyntaxError::new(rule.name.span, message, format!("needs a `{clause}`")).help(help)
    };
    match rule.kinds.as_ref().map(|kinds| &kinds.value[..]) {
        None => parts.errors.push(lacks("kind", "say what it finds, as in `kind decision_made`")),
        Some([_, second, ..]) => parts.errors.push(
            SyntaxError::new(
                second.span,
                "an `extract` makes one kind of candidate",
                "a second kind",
            )
            .help("write one `extract` for each kind"),
        ),
        Some(_) => {}
    }
    if rule.when.is_none() {
        parts
            .errors
            .push(lacks("when", "say which sentences, as in `when sentence has \"let's use\"`"));
    }
    rule
}

fn models(parts: &mut Parts<'_, '_>) -> ast::Models {
    let mut models = ast::Models { default: parts.text("default"), ..ast::Models::default() };
    for node in parts.nodes() {
        match node.rule() {
            Rule::allow => models.allow.extend(values::strings(&node, parts.errors)),
            Rule::block => {
                let because =
                    node.child(Rule::because).map(|why| string(&why.last(), parts.errors));
                let names = values::strings(&node, parts.errors).into_iter();
                models
                    .block
                    .extend(names.map(|name| ast::BlockedModel { name, because: because.clone() }));
            }
            _ => {}
        }
    }
    models
}

fn test(name: Str, parts: &mut Parts<'_, '_>) -> ast::Test {
    let steps = parts.nodes().filter_map(|node| {
        let step = steps::step(&node, parts.errors)?;
        Some(clause(&node, step))
    });
    let steps = steps.collect();
    if parts.errors.is_empty() && parts.node(Rule::expect).is_none() {
        parts.errors.push(
            SyntaxError::new(name.span, "this test has no `expect`", "checks nothing")
                .help("end it with what should happen, such as `expect pass`"),
        );
    }
    ast::Test { name, steps }
}
