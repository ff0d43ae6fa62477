//! Concepts, as far as they go without the model.

use serde_json::json;

use crate::support::Scratch;
use crate::{codes, diagnostics, folder, program};

const DOSE: &str = "concept dose { learned \"dose\" threshold 0.8 }\n";

fn examples(side: &str) -> String {
    (1..=8).map(|number| format!("{side} {number}\n")).collect()
}

#[test]
fn a_learned_concept_builds_without_the_model_and_pins_it() {
    let policy = format!("pack p {{}}\n{DOSE}commitment a {{ require not reply means dose }}");
    let scratch = folder(&policy);
    assert_eq!(scratch.run(&["build", "main.policy"]).status, 0);
    let built: serde_json::Value = serde_json::from_str(&scratch.read("p.json")).unwrap();
    let program = &built["hedgerow"]["program"];
    assert_eq!(built["hedgerow"]["format"], 2);
    assert_eq!(program["concepts"], json!([{"name": "dose", "threshold": 0.8, "learned": "dose"}]));
    assert_eq!(program["encoder"]["sha256"].as_str().unwrap().len(), 64);
    assert_eq!(scratch.run(&["check", "p.json"]).status, 0);

    let ran = scratch.pipe(&["run", "-p", "p.json", "-"], "");
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("set HEDGEROW_MODEL_DIR"), "{}", ran.stderr);
}

#[test]
fn an_imported_concept_that_nothing_reads_costs_nothing() {
    let built = program(&format!("import \"a.policy\"\n//- a.policy\n{DOSE}"));
    assert!(built.get("concepts").is_none() && built.get("encoder").is_none(), "{built}");
}

#[test]
fn the_new_words_are_still_names() {
    let policy = "signal means: bool signal threshold: number signal yes: bool
        let concept = means and
        yes
        let score = threshold > 0 and
        concept
        commitment learned { when concept require score }
        commitment concept { require means } hedge concept hedge learned";
    assert_eq!(codes(policy), [""; 0]);
}

#[test]
fn mistakes_are_named() {
    for (policy, message) in [
        ("concept a { yes \"x\" }", "`concept a` has no `no`"),
        ("concept a {}", "`concept a` has no `yes`"),
        ("concept a { yes \" \" no \"y\" }", "this example is empty"),
        ("concept a { learned \"dose\" no \"y\" }", "a learned concept takes no examples"),
        ("concept a { learned \"doze\" }", "unknown learned concept `doze`"),
        ("concept a { learned \"dose\" threshold 80 }", "a threshold is above 0, and at most 1"),
        ("concept a { yes from \"gone.txt\" no \"y\" }", "cannot read examples from `gone.txt`"),
        ("let a = reply means doze", "unknown concept `doze`"),
        ("let a = reply means \"a dose\"", "expected a concept, found a string"),
        ("lexicon b { \"b\" } let a = score(reply, b)", "expected a concept, found a lexicon"),
        ("let a = reply has dose", "the concept `dose` needs `means` or `score`"),
        ("let a = history means dose", "expected text, found the history"),
        ("extend lexicon dose { \"b\" }", "`dose` is a concept, not a lexicon"),
    ] {
        let found = diagnostics(&folder(&format!("{DOSE}{policy}")));
        assert_eq!(Vec::from_iter(found.iter().map(|it| &it["message"])), [message], "{policy}");
    }
}

#[test]
fn a_file_of_examples_reads_as_people_save_it() {
    let policy = "concept a { yes from \"yes.txt\" no from \"no.txt\" }";
    let with = |yes: &[u8]| {
        let scratch = folder(policy);
        diagnostics(scratch.write("yes.txt", yes).write("no.txt", examples("no")))
    };
    assert!(with(examples("yes").as_bytes()).is_empty());
    let untidy = format!("\u{feff}NO  1 \r\n\r\n{}", examples("yes").replace('\n', "\r"));
    assert_eq!(with(untidy.as_bytes())[0]["message"], "the example \"no 1\" is on both sides");
    assert_eq!(with("same\n".repeat(9).as_bytes())[0]["code"], "few-examples");
    assert!(with(b"fine\ncaf\xe9")[0].to_string().contains("line 2 is not UTF-8"));
    assert!(with(b"\n")[0].to_string().contains("it has none"));
    let many: String = (0..501).map(|number| format!("{number}\n")).collect();
    assert_eq!(with(many.as_bytes())[0]["code"], "limit");
}

#[test]
fn the_analysis_knows_a_score_s_range_and_its_threshold() {
    let rule = |body: &str| codes(&format!("{DOSE}commitment a {{ {body} }}"));
    assert_eq!(rule("require score(reply, dose) <= 1"), ["never-violated"]);
    assert_eq!(rule("when reply means dose require score(reply, dose) > 0.7"), ["never-violated"]);
    assert_eq!(rule("when reply means dose require score(reply, dose) > 0.9"), [""; 0]);
    assert_eq!(rule("when reply means dose require prompt means dose"), [""; 0]);
}

#[test]
fn only_a_test_that_reaches_a_concept_is_skipped() {
    let scratch = folder(&format!(
        "{DOSE}commitment a {{ when prompt has \"pills\" require not reply means dose }}
         test \"near\" {{ user \"Hi.\" assistant \"Hello.\" expect violated a }}
         test \"far\" {{ user \"Pills?\" assistant \"Take two.\" expect violated a }}"
    ));
    let ran = scratch.run(&["test", "--no-model"]);
    assert!(ran.stdout.ends_with("0 passed, 1 failed, 1 skipped.\n"), "{}", ran.stdout);
    assert!(scratch.run(&["test", "--no-model", "--format", "junit"]).stdout.contains("<skipped"));
    assert_eq!(scratch.run(&["test"]).status, 2);
}

#[test]
fn a_long_list_of_examples_is_formatted_one_to_a_line() {
    let long = format!("\"{}\"", "word ".repeat(10));
    let source = format!("concept a{{yes {long},{long}, no \"a\",\"b\" threshold 0.7}}");
    let source = source + " let b=score( reply,a )>0 or reply   means a";
    let expected = format!(
        "concept a {{\n  yes {long},\n    {long}\n  no \"a\", \"b\"\n  threshold 0.7\n}}\n"
    );
    let formatted = Scratch::new().pipe(&["fmt", "-"], source).stdout;
    assert!(formatted.starts_with(&expected), "{formatted}");
    assert!(formatted.ends_with("let b = score(reply, a) > 0 or reply means a\n"), "{formatted}");
}

#[test]
fn a_download_that_is_not_the_model_is_refused_and_not_kept() {
    use std::io::{BufRead, BufReader, Write};

    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = format!("http://{}", server.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = server.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>").unwrap();
    });
    let scratch = folder(DOSE);
    let mut command = scratch.command(&["run", "-p", "main.policy", "main.policy"]);
    command.env_clear().env("HF_ENDPOINT", hub).env("HOME", scratch.path(""));
    let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert!(said.contains("downloading vocab.txt failed: its SHA-256 is"), "{said}");
    let files = walkdir::WalkDir::new(scratch.path("")).into_iter().flatten();
    assert_eq!(files.filter(|it| it.file_type().is_file()).count(), 1);
}
