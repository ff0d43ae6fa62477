; For a policy as Rust's parser sees it: its tokens are right, and its tree means nothing.

(line_comment) @comment
(string_literal) @string
[(integer_literal) (float_literal)] @constant.numeric
(boolean_literal) @constant.builtin.boolean
["let" "in"] @keyword

([(identifier) (type_identifier) (field_identifier) (shorthand_field_identifier)] @keyword
  (#any-of? @keyword
    ; Generated: keywords
    "all" "and" "any" "append" "attribute" "boundary" "commitment"
    "contains" "downgrade" "drop" "ends" "except" "expect" "expire"
    "extend" "extract" "first" "has" "hedge" "import" "in"
    "let" "lexicon" "models" "needs" "not" "or" "override"
    "pack" "paraphrase" "promote" "reconcile" "refuse" "require" "signal"
    "soft" "starts" "strong" "surface" "test" "tool" "unless"
    "when" "with" "withhold"))

([(identifier) (type_identifier) (field_identifier) (shorthand_field_identifier)] @variable.builtin
  (#any-of? @variable.builtin
    "user" "assistant"
    ; Generated: inputs
    "after" "before" "call" "calls" "candidate" "history" "item"
    "previous" "prompt" "reply" "sentence" "speaker" "system" "turn"))
