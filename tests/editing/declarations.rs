//! Guards and concepts in the editor.

use serde_json::json;

use crate::editor::{Editor, each};

const TOOLS: &str = r#"[
  {"name": "refund", "description": "Pays money back.", "input_schema": {"properties": {
    "amount": {"type": "number", "description": "In cents."},
    "items": {"type": "array", "items": {"properties": {"sku": {"type": "string"}}}}}}},
  {"name": "web-search", "input_schema": {"properties": {"query": {"type": "string"}}}}]"#;

fn hover(editor: &mut Editor, marked: &str) -> String {
    let found = editor.write("a.policy", marked).ask("hover", json!({}));
    found["contents"]["value"].as_str().unwrap_or_else(|| panic!("{marked}")).to_owned()
}

#[test]
fn tools_and_their_arguments_are_completed() {
    let mut editor = Editor::new();
    editor.folder.write("tools.json", TOOLS);
    let prelude = "tools \"tools.json\"\nguard small on refund { require false }\n\
        commitment kind { require reply has \"thanks\" }\n";
    for (text, offered, withheld) in [
        ("guard g on ‸", "refund web-search prompt", "amount"),
        ("guard g on refund, ‸ { require false }", "web-search", "amount"),
        ("guard g on refund { require ‸ }", "call prompt history", "reply"),
        ("guard g on prompt { require ‸ }", "prompt", "call reply"),
        ("guard g on refund { require call.‸ }", "name input args", "result output"),
        ("guard g on refund { require call.args.‸ }", "amount items", "query"),
        ("guard g on * { require call.args.‸ }", "amount query", "sku"),
        ("guard g on refund { require call.args.items[0].‸ }", "sku", "amount"),
        ("guard g on refund { require all i in call.args.items: i.‸ }", "sku", "amount"),
        ("let a = call.args.‸", "amount query", "sku"),
        ("let a = history.‸", "calls prompts", "amount"),
        ("let a = last c in history.calls: c.‸", "args result", "amount"),
        ("deny ‸", "small", "kind"),
        ("refuse ‸", "kind", "small"),
        ("test \"t\" { call ‸ }", "refund", "small"),
        ("test \"t\" { call refund expect ‸ }", "allow ask deny", "small"),
        ("test \"t\" { call refund expect deny ‸ }", "small", "kind"),
    ] {
        let items =
            editor.write("a.policy", &format!("{prelude}{text}")).list("completion", json!({}));
        let labels = each(&items, "/label");
        assert!(offered.split(' ').all(|label| labels.contains(&label)), "{text}: {labels:?}");
        assert!(!withheld.split(' ').any(|label| labels.contains(&label)), "{text}: {labels:?}");
    }
}

#[test]
fn a_guard_is_described_renamed_and_tested() {
    let policy = r#"/// A refund is small.
guard small on refund { require call.args.amount < 5 }
deny small with "Too much."
test "t" { call refund """{"amount": 9}""" expect deny small }"#;
    let mut editor = Editor::new();
    let marked = policy.replace("deny small with", "deny ‸small with");
    assert!(hover(&mut editor, &marked).contains("A refund is small."));
    let edit = editor.ask("rename", json!({"newName": "modest"}));
    assert_eq!(editor.after(&edit, "a.policy").matches("modest").count(), 3);
    let step = hover(&mut editor, &policy.replace("{ call", "{ ‸call"));
    assert!(step.contains("deny") && step.contains("small"), "{step}");
}

#[test]
fn a_concept_is_checked_described_and_renamed_without_the_model() {
    let policy = r#"/// Talk of the sky.
concept weather { yes "It rains." no "It costs 5." }
boundary b { require not reply means ‸weather or score(prompt, weather) > 0.9 }
test "t" { assistant "Snow." expect pass }"#;
    let mut editor = Editor::new();
    editor.write("a.policy", policy);
    assert!(each(&editor.diagnostics("a.policy"), "/code").iter().all(|it| *it == "few-examples"));
    assert!(hover(&mut editor, policy).contains("Talk of the sky."));
    let edit = editor.ask("rename", json!({"newName": "sky"}));
    assert!(!editor.after(&edit, "a.policy").contains("weather"));
}
