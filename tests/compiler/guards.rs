//! Guards' diagnostics, their test steps and their coverage.

use crate::{codes, diagnostics, folder, program};

const TOOLS: &str = r#"
tools "tools.json"
//- tools.json
[{"type": "function", "function": {"name": "refund", "parameters": {"type": "object", "properties": {
  "amount": {"type": "number"},
  "reason": {"type": "string", "enum": ["damaged", "late"]},
  "items": {"type": "array", "items": {"$ref": "REF"}}},
  "$defs": {"item": {"type": "object", "properties": {"sku": {"type": "string"}}}}}}},
 {"name": "search", "input_schema": {"type": "object", "properties": {"query": {"type": "string"}}}}]
"#;

fn with_tools(policy: &str) -> String {
    format!("{policy}{}", TOOLS.replace("REF", "#/$defs/item"))
}

/// The one diagnostic, as `CODE: MESSAGE; HELP`.
#[track_caller]
fn diagnostic(fixture: &str) -> String {
    let found = diagnostics(&folder(fixture));
    assert_eq!(found.len(), 1, "{fixture}\n{found:#?}");
    let [code, message, help] = ["code", "message", "help"].map(|key| found[0][key].to_string());
    format!("{code}: {message}; {help}").replace('"', "")
}

#[test]
fn the_schemas_catch_slips_and_suggest_what_was_meant() {
    for (guard, expected) in [
        ("refnud { require false }", "unknown-id: unknown tool `refnud`; did you mean `refund`?"),
        (r#""x_*" { require false }"#, "unknown tool `x_*`; use `refund` or `search`"),
        ("refund { require call.args.amuont < 5 }", "argument `amuont`; did you mean `amount`?"),
        (r#"refund { require call.args.query != "" }"#, "unknown argument `query`"),
        (r#"refund { require all i in call.args.items: i.skus != "" }"#, "did you mean `sku`?"),
        (r#"refund { require call.args.reason == "damagd" }"#, "unknown value `damagd`"),
        (r#"refund { require call.args.amount == "5" }"#, "expected a string, found a number"),
        ("refund { require count(call.args.reason) < 3 }", "expected an array, found a string"),
        (r#"refund { require any c in calls: c.name == "serch" }"#, "unknown tool `serch`"),
    ] {
        let found = diagnostic(&with_tools(&format!("guard g on {guard}")));
        assert!(found.contains(expected), "{guard}: {found}");
    }
    let through_a_let = "let n = call.args.amuont guard g on refund { require n < 5 }";
    assert!(diagnostic(&with_tools(through_a_let)).contains("did you mean `amount`?"));
    let sound = r#"guard g on * { require call.args.query != "" or call.args.items[0].sku != "" }"#;
    assert_eq!(codes(&with_tools(sound)), [""; 0]);
}

#[test]
fn a_schema_file_that_cannot_be_read_is_named() {
    for file in ["", "\n//- t.json\n{", "\n//- t.json\n[]"] {
        let found = diagnostic(&format!("tools \"t.json\"{file}"));
        assert!(found.contains("cannot read the tools in `t.json`"), "{found}");
    }
}

#[test]
fn mistakes_in_guards_are_named() {
    for (policy, expected) in [
        ("guard g on t { require false } deny g ask g", "remediation-overlap"),
        ("guard g on t { require false } refuse g", "the guard `g` cannot be refused"),
        (r#"commitment c { require reply has "a" } deny c"#, "`c` cannot be denied"),
        ("guard g on t { require sum(item in call.args.l: item) < 5 }", "`item` is a reserved"),
        ("guard g on t {} deny g", "dead-remediation"),
        (r#"guard g on t { require reply has "a" }"#, "`reply` cannot be read in a guard on tools"),
        (r#"guard g on prompt { require call.name == "a" }"#, "`call` cannot be read"),
        ("guard g on t { require call.result.ok }", "`call` has no `result` yet"),
        (r#"guard g on t { when call.name == "u" require false } deny g"#, "so it stops nothing"),
        ("guard g on t { require call.args.n < 5 or call.args.n > 3 } deny g", "it cannot check"),
        ("guard g on t { require call.args.n < 3 and call.args.n > 5 }", "can never be upheld"),
    ] {
        let found = diagnostic(policy);
        assert!(found.contains(expected), "{policy}: {found}");
    }
}

#[test]
fn the_new_words_are_still_names_and_cost_no_format() {
    let policy = "pack p {} signal guard: bool signal deny: bool signal on: number
        let ask = any call in calls: call.name == \"a\"
        let last = guard and deny
        commitment tools { when ask require last or on > 0 }";
    let scratch = folder(policy);
    assert_eq!(scratch.run(&["build", "main.policy"]).status, 0);
    assert!(scratch.read("p.json").contains("\"format\": 1,"));
}

#[test]
fn an_imported_guards_remedy_can_be_overridden() {
    let built = program(
        "import \"a.policy\" override ask one override audit two
        test \"t\" { call t expect ask one expect violated two }
        //- a.policy
        guard one on t { require false } guard two on t { require false } deny one, two",
    );
    assert!(built["guards"][1].get("remedy").is_none(), "{built}");
}

#[test]
fn the_further_clauses_of_tau_bench_can_be_stated() {
    assert_eq!(program(include_str!("further.policy"))["guards"].as_array().unwrap().len(), 6);
}

#[test]
fn a_failed_step_says_what_the_guards_did_and_coverage_counts_guards() {
    let scratch = folder(
        r#"guard small on pay { require call.args.n < 5 } deny small
        guard polite on prompt { require not prompt has "idiot" }
        test "both ways" {
          user "Hi."
          call pay """{"n": 9}""" expect deny small
          call pay """{"n": 1}""" expect allow
        }
        test "mistyped" { call pay """{"n": "1"}""" expect allow }"#,
    );
    let ran = scratch.run(&["test", "--coverage", "main.policy"]);
    assert_eq!(ran.status, 1);
    insta::assert_snapshot!(ran.stdout);
}
