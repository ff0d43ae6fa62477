//! `hedgerow test`.

use crate::{folder, program};

const RULES: &str = r#"commitment polite { require not reply has "stupid" }
commitment brief { require count(reply.words) < 5 }
commitment intention {}
drop jokes { when sentence has "kidding" }
"#;

#[test]
fn every_kind_of_step_reaches_the_interpreter() {
    program(
        r#"signal tier: string from "account.tier"
        signal tags: list
        surface { stub "Unsure." }
        commitment c {
          require tier == "pro" and "a" in tags and system has "terse" and prompt has "why"
            and history has "sunny" and any call in calls: call.name == "get-weather" and call.input == "Oslo"
        }
        test "t" {
          system "Be terse." user "Why?" tool "get-weather" "Oslo" -> "Sunny."
          assistant "So." with { tier: "pro", tags: ["a"] }
          user "Thanks."
          expect upheld c
          assistant "Hm." stub
          expect disclose
          expect surface "Unsure."
        }
        test "nothing is left over from the test before" { assistant "So." expect violated c }"#,
    );
}

#[test]
fn the_status_tells_a_failure_an_error_and_a_pack() {
    let status = |source: &str, path| folder(source).run(&["test", path]).status;
    assert_eq!(status("test \"t\" { assistant \"a\" expect pass }", "."), 0);
    assert_eq!(status("test \"t\" { assistant \"a\" expect refuse }", "."), 1);
    assert_eq!(status("let a = b", "."), 1);
    assert_eq!(status("//- p.json\n{}", "p.json"), 2);
}

#[test]
fn coverage_joins_the_tests_of_all_files_and_has_a_threshold() {
    let scratch = folder(&format!(
        r#"import std.core import "lib.policy" test "a" {{ assistant "stupid" expect pass }}
//- lib.policy
{RULES}test "b" {{ assistant "fine" expect pass }}"#
    ));
    let ran = scratch.run(&["test", "--coverage"]);
    let expected = "Coverage: 1 of 3 rules (33%).\n  lib.policy:2: `brief` never violated\n  lib.policy:4: `jokes` never fired\n";
    assert!(ran.status == 0 && ran.stdout.ends_with(expected), "{ran:?}");
    for (least, status) in [("33", 0), ("34%", 1), ("101", 2)] {
        assert_eq!(scratch.run(&["test", "--min-coverage", least]).status, status, "{least}");
    }
    scratch.write(
        "more.policy",
        r#"import "lib.policy"
        test "c" { user "Just kidding." candidate fact_learned "kidding" assistant "a b c d e" expect no fact }"#,
    );
    assert_eq!(scratch.run(&["test", "--min-coverage", "100"]).status, 0);
}

#[test]
fn junit_counts_passes_failures_and_files_that_do_not_compile() {
    let ran = folder(&format!(
        r#"{RULES}test "<a & \"b\">\u{{1b}}" {{ assistant "fine" expect pass }}
test "fails" {{ assistant "fine" expect refuse }}
//- other.policy
let a = b"#
    ))
    .run(&["test", "--format=junit", "--coverage"]);
    assert_eq!(ran.status, 1);
    assert!(ran.stderr.contains("Coverage: "), "{ran:?}");
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn what_has_no_verdict_or_remedy_is_not_taken_to_have_one() {
    let error = |source| {
        let ran = folder(source).run(&["test", "main.policy"]);
        ran.stdout + &ran.stderr
    };
    let tested = r#"redact r { find "a" } test "t" { assistant "b" expect violated r }"#;
    assert!(error(tested).contains("`r` has no verdict"));
    let remedied = "attribute plan { named \"plan\" } refuse plan";
    assert!(error(remedied).contains("`plan` is a rule for memory"), "{}", error(remedied));
}

#[test]
fn a_test_reads_a_redacted_prompt_and_the_languages_of_its_pack() {
    let scratch = folder(
        r#"pack p { languages english }
        commitment c { require not reply has "refund" }
        redact r { find "ana" in prompt with "someone" }
        test "prompt" { assistant "Hi." user "I am ana." expect surface has "someone" }
        test "language" { assistant "Wir werden Ihnen das ganze Geld morgen zurückzahlen." expect unchecked c }"#,
    );
    let ran = scratch.run(&["build", "main.policy"]);
    assert_eq!(ran.status, 0, "{ran:?}");
}
