use serde_json::{Value, json};

use crate::editor::{Editor, each, edited};

const PRELUDE: &str = "import std.english
signal score: number
let rest = following(reply, doses)
lexicon doses { \"mg\" }
commitment careful { require score > 0 }
boundary safe { require score > 1 }
";

#[test]
fn completion_knows_where_it_is() {
    let mut editor = Editor::new();
    // The text after the prelude, what must be offered, and what must not.
    for (text, offered, withheld) in [
        ("‸", "commitment lexicon override", "audit reply"),
        ("comm‸", "commitment", "reply"),
        ("hedge‸", "hedge", "careful"),
        ("refuse ‸", "careful safe", "doses score commitment"),
        ("hedge careful, ca‸\nlet b = 1", "careful", "safe"),
        ("hedge careful ‸", "soft strong with", "careful"),
        ("override ‸", "audit lexicon", "signal"),
        ("override lexicon ‸", "hedges", "doses"),
        ("extend lexicon ‸", "hedges", "doses"),
        ("import ‸", "std.medical", "medical"),
        ("import std.‸", "medical english", "std.medical"),
        ("signal a: ‸", "bool number string list", "reply"),
        ("@allow(‸", "unused shadowed-name", "syntax"),
        ("pack a { domain ‸ }", "medical", "version"),
        ("lexicon a { \"b\" + ‸ }", "doses hedges", "score"),
        ("commitment a {\n  ‸\n}", "needs when require", "reply commitment"),
        ("commitment a { when ‸", "reply score rest count any", "sentence doses"),
        ("commitment a { when reply has ‸ require && }", "doses hedges", "score reply"),
        ("commitment a { when && require reply starts with [doses, ‸", "doses", "score"),
        ("commitment a { when count(reply, ‸) }", "doses", "score"),
        ("concept c { learned \"dose\" } let a = reply means ‸", "c", "doses reply"),
        ("concept c { learned \"dose\" } let a = passage(reply, ‸)", "c", "doses reply"),
        ("concept c {\n  yes \"a\"\n  ‸\n}", "yes no threshold", "reply"),
        ("commitment a { when known(‸) }", "score", "rest"),
        ("commitment a {\n  when score > 1\n  ‸\n}", "require and", "reply"),
        ("commitment a { when reply.‸ }", "prose sentences is_question", "name summary"),
        ("commitment a { when reply.first ‸ }", "has contains", "reply"),
        ("let a = rest.first.‸\nlet b = 1", "words", "index"),
        ("let a = any c in calls: c.‸", "name input output index", "prose"),
        ("let a = (any c in calls: true) and any s in reply.words: ‸", "s", "c"),
        ("extract a { kind ‸ }", "decision_made", "decision"),
        ("extract a { when ‸ }", "sentence speaker", "reply candidate.origin"),
        ("extract a { when speaker == ‸ }", "user assistant", "high score"),
        ("drop a { when candidate.‸ }", "summary confidence origin", "prose mentions"),
        ("drop a { when candidate.confidence <= ‸ }", "low certain", "user"),
        ("promote a { kind fact, ‸ }", "decision goal", "hypothesis"),
        ("promote a { when ‸ }", "item.mentions", "reply sentence"),
        ("test \"a\" {\n  user \"b\"\n  ‸\n}", "assistant expect", "pass"),
        ("test \"a\" { assistant \"b\" with { ‸ } }", "score", "rest"),
        ("test \"a\" { assistant \"b\" expect ‸ }", "pass violated no decision", "careful"),
        ("test \"a\" { assistant \"b\" expect violated ‸ }", "careful safe", "pass"),
        ("test \"a\" { user \"b\" candidate ‸ }", "fact_learned", "fact"),
    ] {
        let items =
            editor.write("a.policy", &format!("{PRELUDE}{text}")).list("completion", json!({}));
        let labels = each(&items, "/label");
        assert!(offered.split(' ').all(|label| labels.contains(&label)), "{text}: {labels:?}");
        assert!(!withheld.split(' ').any(|label| labels.contains(&label)), "{text}: {labels:?}");
    }
}

#[test]
fn nothing_is_offered_in_text_or_for_a_new_name() {
    let mut editor = Editor::new();
    for text in [
        "// a.‸",
        "let a = \"reply.‸\"",
        "let a = \"b‸",
        "commitment ‸",
        "let a = any ‸",
        "let a = 1 /‸",
    ] {
        assert_eq!(
            editor.write("a.policy", text).list("completion", json!({})),
            [Value::Null; 0],
            "{text}"
        );
    }
}

/// The text once the completion with this label is accepted.
fn accepted(editor: &mut Editor, marked: &str, label: &str) -> String {
    let items = editor.write("a.policy", marked).list("completion", json!({}));
    let item = items.iter().find(|item| item["label"] == label).unwrap();
    let mut edits = item["additionalTextEdits"].as_array().cloned().unwrap_or_default();
    edits.push(item["textEdit"].clone());
    edited(&marked.replace('‸', ""), &edits.into())
}

#[test]
fn snippets_go_only_to_clients_that_take_them() {
    assert_eq!(
        accepted(&mut Editor::new(), "bou‸", "boundary"),
        "boundary ${1:name} {\n\trequire $0\n}"
    );
    assert_eq!(accepted(&mut Editor::with(json!({})), "bou‸", "boundary"), "boundary");
}

#[test]
fn a_standard_lexicon_brings_its_import() {
    let text = accepted(&mut Editor::new(), "pack a {}\nlet b = reply has hed‸", "hedges");
    assert_eq!(text, "pack a {}\n\nimport std.english\nlet b = reply has hedges");
}

#[test]
fn import_paths_are_completed() {
    let mut editor = Editor::new();
    editor.folder.write("shared/base.policy", "").write("shared/notes.txt", "");
    assert_eq!(accepted(&mut editor, "import \"sh‸\"", "shared/"), "import \"shared/\"");
    let items = editor.write("a.policy", "import \"shared/‸").list("completion", json!({}));
    assert_eq!(each(&items, "/label"), ["base.policy"]);
}
