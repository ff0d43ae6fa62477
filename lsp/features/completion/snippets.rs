//! The outline of each declaration, for clients that take snippets.

use crate::syntax::ast::Keyword;

pub(super) fn outline(keyword: Keyword) -> &'static str {
    match keyword {
        Keyword::Pack => "pack ${1:name} {\n\tversion \"${2:0.1.0}\"\n\tdomain ${3:general}\n}",
        Keyword::Import => "import std.$0",
        Keyword::Signal => "signal ${1:name}: ${2|number,bool,string,list|}",
        Keyword::Let => "let ${1:name} = $0",
        Keyword::Lexicon => "lexicon ${1:name} { \"${2:phrase}\"$0 }",
        Keyword::Extend => "extend lexicon ${1:hedges} { \"${2:phrase}\"$0 }",
        Keyword::Concept => "concept ${1:name} {\n\tyes \"$2\"\n\tno \"$3\"\n}",
        Keyword::Surface => "surface {\n\tsoft \"$1\"\n\tstrong \"$2\"\n}",
        Keyword::Commitment => "commitment ${1:name} {\n\twhen $2\n\trequire $0\n}",
        Keyword::Boundary => "boundary ${1:name} {\n\trequire $0\n}",
        Keyword::Refuse => "refuse $1 with \"$2\"",
        Keyword::Hedge => "hedge $0",
        Keyword::Append => "append $1 with \"$2\"",
        Keyword::Guard => "guard ${1:name} on ${2:tool_name} {\n\trequire $0\n}",
        Keyword::Deny => "deny $1 with \"$2\"",
        Keyword::Ask => "ask $0",
        Keyword::Tools => "tools \"$1\"",
        Keyword::Audit => "audit $0",
        Keyword::Redact => "redact ${1:name} {\n\tfind $2\n\twith \"${3:[redacted]}\"\n}",
        Keyword::Extract => {
            "extract ${1:name} {\n\tkind ${2:decision_made}\n\twhen sentence has $0\n}"
        }
        Keyword::Downgrade => "downgrade ${1:name} {\n\twhen sentence has $0\n}",
        Keyword::Drop => "drop ${1:name} {\n\twhen sentence has $0\n}",
        Keyword::Promote => {
            "promote ${1:name} {\n\tkind ${2:decision}\n\twhen item.confidence >= ${3:high}\n}"
        }
        Keyword::Withhold => "withhold ${1:name} {\n\twhen item.summary has $0\n}",
        Keyword::Expire => "expire ${1:name} {\n\tkind ${2:goal}\n\tlifetime ${3:90} days\n}",
        Keyword::Paraphrase => "paraphrase ${1:name} {\n\tsame ${2:lexicon}\n}",
        Keyword::Attribute => "attribute ${1:name} {\n\tnamed \"${2:phrase}\"\n}",
        Keyword::Reconcile => "reconcile {\n\tignore ${1:stop_words}\n\tnegate ${2:negations}\n}",
        Keyword::Models => "models {\n\tdefault \"$1\"\n}",
        Keyword::Test => {
            "test \"${1:what it shows}\" {\n\tuser \"$2\"\n\tassistant \"$3\"\n\texpect ${4:pass}\n}"
        }
    }
}
