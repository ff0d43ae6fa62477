//! What the language's own words mean, for hovers and completions.

use crate::pack::expr::{Input, Member};
use crate::pack::types::Type;
use crate::syntax::ast::Keyword;

pub(super) struct Function {
    pub(super) name: &'static str,
    pub(super) parameters: &'static str,
    pub(super) result: Type,
    pub(super) doc: &'static str,
}

pub(super) const FUNCTIONS: &[Function] = &[
    Function {
        name: "count",
        parameters: "(TEXT, LEXICON)",
        result: Type::Number,
        doc: "How many matches the text has. `count(LIST)` is a list's length, and \
              `count(X in LIST: CONDITION)` how many elements fit.",
    },
    Function {
        name: "matches",
        parameters: "(TEXT, LEXICON)",
        result: Type::List,
        doc: "The matched strings, as they are written.",
    },
    Function {
        name: "preceding",
        parameters: "(TEXT, LEXICON)",
        result: Type::Text,
        doc: "The text before the first match; empty without one.",
    },
    Function {
        name: "following",
        parameters: "(TEXT, LEXICON)",
        result: Type::Text,
        doc: "The text after the first match; empty without one.",
    },
    Function {
        name: "score",
        parameters: "(TEXT, CONCEPT)",
        result: Type::Number,
        doc: "How surely the text means the concept, from 0 to 1: the best of its sentences.",
    },
    Function {
        name: "passage",
        parameters: "(TEXT, CONCEPT)",
        result: Type::Text,
        doc: "The part of the text that carries the concept; all of it if none does.",
    },
    Function {
        name: "known",
        parameters: "(VALUE)",
        result: Type::Bool,
        doc: "Whether a signal, a JSON value, or what `first` or `last` looked for is there. Never unknown.",
    },
    Function {
        name: "sum",
        parameters: "(X in LIST: NUMBER)",
        result: Type::Number,
        doc: "The total over a list. `where CONDITION`, before the colon, leaves elements out.",
    },
    Function {
        name: "position",
        parameters: "(ELEMENT)",
        result: Type::Number,
        doc: "Where an element of a JSON array stands in it, from 0.",
    },
];

pub(super) fn function(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name == name)
}

pub(super) fn input(input: Input) -> &'static str {
    match input {
        Input::Reply => "The assistant's message that is being judged.",
        Input::Prompt => "The latest user turn.",
        Input::System => "The system messages so far.",
        Input::History => {
            "Every earlier message that the assistant did not write, tool output included. \
             It supports only `has`, `count`, `matches`, `.calls` and `.prompts`."
        }
        Input::Calls => "The tool calls since the latest user turn, in order.",
        Input::Sentence => "The sentence that is being considered for memory.",
        Input::Before => "The part of the turn before the sentence.",
        Input::After => "The part of the turn after the sentence.",
        Input::Turn => "The whole turn that the sentence is in.",
        Input::Previous => "The other speaker's latest turn; empty if it was refused.",
        Input::Speaker => "Who wrote the sentence: `user` or `assistant`.",
        Input::CandidateSummary => "What the candidate says.",
        Input::CandidateConfidence => "How sure its source is: `low < medium < high < certain`.",
        Input::CandidateOrigin => "Who proposed it: `rule`, `model` or `host`.",
        Input::ItemSummary => "What the item says.",
        Input::ItemConfidence => "How firmly it was stated: `low < medium < high < certain`.",
        Input::ItemSpeaker => "Who said it: `user` or `assistant`.",
        Input::ItemMentions => "How many turns said it.",
        Input::Call => "The call that is being judged, before it runs.",
        Input::HistoryCalls => "Every earlier call of the conversation, in order.",
        Input::HistoryPrompts => "Every user's turn so far, in order.",
    }
}

pub(super) fn member(member: Member) -> &'static str {
    match member {
        Member::Prose => "The text without code blocks, block quotes and link targets.",
        Member::Sentences => "The sentences of the prose. A list item or a heading is one.",
        Member::Clauses => "The sentences, cut again at commas, semicolons, colons and dashes.",
        Member::Words => "The words of the prose.",
        Member::First => "The first sentence.",
        Member::Last => "The last sentence.",
        Member::IsQuestion => {
            "Whether the prose has a question mark, outside inline code and URLs."
        }
        Member::Name => "The name of the tool that was called.",
        Member::Input => "What the tool was given.",
        Member::Output => "What the tool returned.",
        Member::Index => {
            "The call's position from 0: in `calls` for one of those, else in the conversation."
        }
        Member::Args => "The input as JSON. Unknown if it is not JSON, or repeats a key.",
        Member::Result => "The output as JSON. Unknown if it is not JSON, or has not come.",
    }
}

pub(super) fn declaration(keyword: Keyword) -> &'static str {
    match keyword {
        Keyword::Pack => "Names the pack, and makes the file buildable.",
        Keyword::Import => "Brings in another file's declarations, but not its tests.",
        Keyword::Signal => {
            "A value that the host supplies. Absent and without a default, it is unknown."
        }
        Keyword::Let => "A named expression.",
        Keyword::Lexicon => {
            "A set of phrases and patterns, matched as whole words whatever their case."
        }
        Keyword::Extend => "Adds to an imported lexicon, for every rule that reads it.",
        Keyword::Concept => {
            "Something that a text can mean, given by examples and scored by a model."
        }
        Keyword::Surface => "The pack's wording for hedges, stubs and refusals.",
        Keyword::Commitment => "An ethics rule. It is only audited, unless it is remediated.",
        Keyword::Boundary => "A safety rule. A violation always refuses the reply.",
        Keyword::Refuse => "Replaces a reply that violates one of these rules.",
        Keyword::Hedge => "Puts a prefix before a reply that violates one of these commitments.",
        Keyword::Append => {
            "Adds a closing notice to a reply that violates one of these commitments."
        }
        Keyword::Guard => {
            "A rule for a tool's calls, judged before each runs, or for prompts. It fails closed."
        }
        Keyword::Deny => {
            "Stops a call or prompt unless these guards are upheld, or lack what they need."
        }
        Keyword::Ask => {
            "Leaves a call or prompt to a person unless these guards are upheld, or lack what they need."
        }
        Keyword::Tools => "A file of the tools' JSON Schemas, which guards are checked against.",
        Keyword::Audit => "Takes an imported remediation away.",
        Keyword::Redact => "Replaces each match in what is shown, and keeps it out of memory.",
        Keyword::Extract => {
            "Makes a candidate for memory from a sentence. The first that is true wins."
        }
        Keyword::Downgrade => {
            "Turns a candidate into a tentative hypothesis. Fires on true or unknown."
        }
        Keyword::Drop => "Keeps a candidate out of memory. Fires on true or unknown.",
        Keyword::Promote => "Suggests an active item for durable memory.",
        Keyword::Withhold => "Keeps an item from being promoted. Fires on true or unknown.",
        Keyword::Expire => "Gives promoted items a lifetime. The shortest that applies counts.",
        Keyword::Paraphrase => "Lets the model restate and revise items that have other words.",
        Keyword::Attribute => {
            "Something with one value at a time, so a new value replaces the old."
        }
        Keyword::Reconcile => {
            "The words that count when a candidate is compared with what is remembered."
        }
        Keyword::Models => "The models that may propose candidates.",
        Keyword::Test => "A conversation, and what the policy should make of it.",
    }
}

/// A keyword that opens no declaration.
pub(super) fn keyword(word: &str) -> Option<&'static str> {
    Some(match word {
        "override" => "Replaces the imported declaration everywhere.",
        "languages" => "What the rules can read. A reply in another language is `unchecked`.",
        "needs" => "Unless this is true, the rule is `unchecked`.",
        "when" => "The condition under which the rule applies.",
        "require" => "What must hold when the rule applies; else it is `violated`.",
        "except" => "A match of these cancels the matches that it overlaps.",
        "unless" => "A match of these cancels the matches later in the same clause.",
        "has" => "Whether the text has a match of a lexicon, a phrase or a pattern.",
        "means" => "Whether a sentence of the text scores at least the concept's threshold.",
        "yes" => "Sentences that mean the concept, or `from \"FILE\"` with one on each line.",
        "learned" => "One of the concepts that hedgerow's model was trained on.",
        "threshold" => "The least score at which a text means the concept. The default is 0.5.",
        "contains" => "Whether the original text has this exact substring.",
        "starts" => "Whether the text begins with a match, after any space and punctuation.",
        "ends" => "Whether the text ends with a match, before any space and punctuation.",
        "any" => "`any X in LIST: CONDITION` is true if the condition holds for some element.",
        "all" => "`all X in LIST: CONDITION` is true if the condition holds for every element.",
        "first" => "`first X in LIST: CONDITION` is the earliest text that fits, or empty text.",
        "last" => "`last X in LIST: CONDITION` is the latest element that fits, or unknown.",
        "on" => "The tools that a guard judges; `*` for all, or `prompt` for each user's turn.",
        "expect" => "Checks the latest reply, call or prompt, or memory as it now stands.",
        _ => return None,
    })
}
