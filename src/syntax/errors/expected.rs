//! What the grammar would have accepted, in words.

use crate::syntax::grammar::{Rule, keyword_of, openers};
use crate::syntax::lexer::Token;

/// The rules that were tried where a parse failed.
pub(super) struct Expected<'a>(pub(super) &'a [Rule]);

const EXPRESSION: &str = "an expression";
const ENTRY: &str = "a phrase, a pattern or a lexicon's name";
const OPERATOR: &str = "an operator";

impl Expected<'_> {
    pub(super) fn has(&self, rule: Rule) -> bool {
        self.0.contains(&rule)
    }

    pub(super) fn declaration(&self) -> bool {
        self.has(Rule::declaration) || self.has(Rule::kw_lexicon) && self.has(Rule::kw_let)
    }

    pub(super) fn expression(&self) -> bool {
        self.0.iter().any(|rule| noun(*rule) == Some(EXPRESSION))
    }

    pub(super) fn operator(&self) -> bool {
        self.has(Rule::kw_and)
    }

    pub(super) fn entry(&self) -> bool {
        !self.expression() && (self.has(Rule::entry) || self.has(Rule::pattern))
    }

    /// The keywords that could stand here.
    pub(super) fn keywords(&self) -> Vec<String> {
        if self.has(Rule::declaration) {
            return openers().map(str::to_owned).collect();
        }
        self.0.iter().flat_map(|rule| keywords(*rule)).collect()
    }

    pub(super) fn describe(&self) -> String {
        if self.declaration() {
            return "a declaration".to_owned();
        } else if self.expression() {
            return EXPRESSION.to_owned();
        } else if self.entry() {
            return ENTRY.to_owned();
        } else if self.has(Rule::kw_pass) {
            return "an outcome".to_owned();
        } else if self.0 == [Rule::open_paren] {
            return "`(`".to_owned();
        } else if self.0 == [Rule::dot] {
            return "`.`".to_owned();
        }
        let mut choices: Vec<String> = Vec::new();
        // Keywords first, then punctuation and the rest.
        let words = self.0.iter().filter(|rule| noun(**rule).is_none()).flat_map(|r| keywords(*r));
        let nouns = self.0.iter().filter_map(|rule| noun(*rule)).filter(|noun| !noun.is_empty());
        for choice in words.map(|word| format!("`{word}`")).chain(nouns.map(str::to_owned)) {
            if !choices.contains(&choice) && (choice != OPERATOR || self.operator()) {
                choices.push(choice);
            }
        }
        match choices.split_last() {
            None => "the end of the declaration".to_owned(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        }
    }

    /// A reminder of the form that was being written.
    pub(super) fn example(&self, before: &[Token<'_>]) -> Option<&'static str> {
        if self.declaration() {
            return Some(
                "a declaration starts with a word such as `import`, `lexicon`, `commitment`, \
                 `hedge` or `test`",
            );
        }
        if self.has(Rule::kw_pass) {
            return Some(
                "expect an action (`pass`, `hedge`, `refuse`, `disclose`; `allow`, `ask`, `deny`), \
                 a `surface`, a verdict \
                 (`upheld`, `violated`, `unchecked`), a kind of item, or a `promotion`",
            );
        }
        before.iter().rev().find_map(|token| form(token.text))
    }
}

/// The keywords that a rule can start with.
fn keywords(rule: Rule) -> Vec<String> {
    let words: &[&str] = match rule {
        Rule::wording => &["soft", "strong", "stub", "refusal"],
        Rule::examples => &["yes", "no"],
        Rule::message => &["system", "user", "assistant"],
        Rule::proposal => &["call"],
        Rule::on => &["on"],
        Rule::comparator => &["in", "has", "means", "contains", "starts", "ends"],

        Rule::literal => &["true", "false"],
        Rule::within => &["in"],
        Rule::reply_rule => &["commitment", "boundary"],
        Rule::filter => &["downgrade", "drop", "promote", "withhold"],
        _ => {
            return keyword_of(rule).into_iter().collect();
        }
    };
    words.iter().map(|word| (*word).to_owned()).collect()
}

/// How to speak of a rule that is not just a keyword; empty if it is not worth a mention.
fn noun(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::expression
        | Rule::conjunction
        | Rule::negation
        | Rule::comparison
        | Rule::sum
        | Rule::product
        | Rule::operand
        | Rule::quantifier
        | Rule::total => EXPRESSION,
        Rule::kw_or | Rule::kw_and | Rule::comparator | Rule::star | Rule::slash => OPERATOR,
        Rule::name | Rule::word => "a name",
        Rule::member => "a member's name",
        Rule::type_name => "a type",
        Rule::code => "a warning's code",
        Rule::string => "a string",
        Rule::number => "a number",
        Rule::literal => "a number, a string, `true`, `false` or a list of strings",
        Rule::kw_std => "`std.NAME`",
        Rule::equals => "`=`",
        Rule::arrow => "`->`",
        Rule::comma => "`,`",
        Rule::colon => "`:`",
        Rule::close_paren => "`)`",
        Rule::close_bracket => "`]`",
        Rule::open_brace => "`{`",
        Rule::close_brace => "`}`",
        Rule::dot | Rule::open_paren => OPERATOR,
        Rule::plus | Rule::minus | Rule::step | Rule::question | Rule::EOI => "",
        _ => return None,
    })
}

/// The form of what `word` opens.
fn form(word: &str) -> Option<&'static str> {
    Some(match word {
        "@allow" => "write it as `@allow(unused)`, before a declaration",
        "pack" => "write it as `pack NAME { version \"1.0.0\" domain general }`",
        "import" => "write it as `import std.english` or `import \"other.policy\"`",
        "signal" => {
            "write it as `signal NAME: TYPE`, where TYPE is `bool`, `number`, `string` or `list`"
        }
        "let" => "write it as `let NAME = EXPRESSION`",
        "lexicon" => {
            "write it as `lexicon NAME { \"a phrase\", re\"a pattern\", another_lexicon }`"
        }
        "yes" | "learned" => "write it as `concept NAME { yes \"…\", \"…\" no \"…\", \"…\" }`",
        "extend" => "write it as `extend lexicon NAME { \"a phrase\" }`",
        "commitment" | "boundary" => {
            "a rule is written `commitment NAME { when CONDITION require CONDITION }`"
        }
        "guard" => {
            "write it as `guard NAME on TOOL { require CONDITION }`; `on *` is every tool, and `on prompt` each user's turn"
        }
        "tools" => "write it as `tools \"schemas.json\"`",
        "append" => "write it as `append NAME with \"the notice\"`",
        "redact" => "write it as `redact NAME { find LEXICON in reply, prompt with \"[gone]\" }`",
        "extract" => "write it as `extract NAME { kind KIND when CONDITION }`",
        "test" => "write it as `test \"what it shows\" { assistant \"…\" expect pass }`",
        "tool" => "write it as `tool NAME \"input\" -> \"output\"`",

        "any" | "all" => "a quantifier is written `any s in reply.sentences: s has hedges`",
        _ => return None,
    })
}
