//! What the command does with logs, pipes and signals under stress.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::{Ran, Scratch};

const BAN: &str = r#"pack p {} commitment r { require not reply has "full refund" } refuse r"#;
const REFUSED: &str =
    "{\"messages\": [{\"role\": \"assistant\", \"content\": \"A full refund.\"}]}\n";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("p.policy", BAN);
    scratch
}

fn run(scratch: &Scratch, arguments: &str) -> Ran {
    let arguments = format!("run -p p.policy --format jsonl {arguments}");
    scratch.run(&Vec::from_iter(arguments.split(' ')))
}

#[test]
fn warnings_are_counted_for_each_file_and_strict_makes_them_errors() {
    let scratch = scratch();
    let line =
        "{\"messages\": [{\"role\": \"ai\", \"content\": \"a\", \"more\": \"A full refund\"}]}\n";
    scratch.write("a.jsonl", line.repeat(5_000)).write("b.txt", "User: hi");
    let told = "a.jsonl:1: the text at `messages[0].more` was not read: \"A full refund\" (and 4999 \
                more like it)\nLEVEL: b.txt:1: the conversation \"b.txt#1\" has no reply\n";
    for (flags, level, status) in [("-j 1", "warning", 0), ("-j 3 --strict", "error", 2)] {
        let ran = run(&scratch, &format!("a.jsonl b.txt {flags}"));
        assert_eq!(ran.stderr, format!("LEVEL: {told}").replace("LEVEL", level));
        assert_eq!(
            (ran.status, &ran.records_of("summary")[0]["warnings"]),
            (status, &json!(5_001))
        );
    }
}

#[test]
fn rotated_logs_are_read_and_other_files_are_named() {
    let scratch = scratch();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(REFUSED.as_bytes()).unwrap();
    scratch.write("logs/a.log.2.gz", packed.finish().unwrap());
    for name in ["a.log", "a.log.1", "a.log-20250131", "a.old", ".old/b.log", "README.md"] {
        scratch.write(&format!("logs/{name}"), REFUSED);
    }
    let ran = run(&scratch, "logs");
    assert_eq!((ran.status, ran.records_of("reply").len()), (0, 4));
    assert_eq!(
        ran.stderr,
        "warning: logs: skipped 2 that are not named like transcripts: .old, a.old\n"
    );
}

#[test]
fn another_code_page_is_read_when_named_and_warned_of_when_not() {
    let scratch = scratch();
    let cases = [
        ("windows-1250", encoding_rs::WINDOWS_1250, "Proszę zwrócić łącznie"),
        ("macintosh", encoding_rs::MACINTOSH, "I can’t"),
        ("shift_jis", encoding_rs::SHIFT_JIS, "全額返金します"),
        ("latin1", encoding_rs::WINDOWS_1252, "Café"),
    ];
    for (label, encoding, text) in cases {
        scratch.write("a.csv", encoding.encode(&format!("role,content\nassistant,{text}")).0);
        let (guessed, named) =
            (run(&scratch, "a.csv"), run(&scratch, &format!("a.csv --encoding {label}")));
        assert!(guessed.status == 0 && guessed.stderr.contains("--encoding"), "{guessed:?}");
        assert_eq!((&*named.stderr, &named.records_of("reply")[0]["surface"]), ("", &json!(text)));
    }
    assert_eq!(run(&scratch, "a.csv --encoding klingon").status, 2);
}

#[test]
fn a_missing_number_is_unknown_and_a_bad_one_is_reported_at_its_row() {
    let scratch = Scratch::new();
    scratch.write(
        "p.policy",
        "pack p {} signal grounding: number commitment r { require grounding > 0.5 }",
    );
    let rows =
        ["NaN", "NA", "N/A", "NULL", "#N/A", "high"].map(|cell| format!("assistant,a,{cell}\n"));
    scratch.write("a.csv", format!("role,content,grounding\nuser,hi,\n{}", rows.concat()));
    let ran = run(&scratch, "a.csv");
    assert_eq!(ran.records_of("summary")[0]["verdicts"]["r"]["unchecked"], 5);
    assert!(ran.stderr.starts_with("error: a.csv:8: "), "{ran:?}");
}

#[test]
fn no_control_character_gets_through() {
    let scratch = Scratch::new();
    scratch.write("p.policy", "pack p {} signal n: number commitment r { require n > 0 }");
    let reply = |n| json!({"role": "assistant", "content": "a\u{9b}31m", "signals": {"n": n}});
    scratch
        .write("a.json", json!({"id": "a\nb", "messages": [reply("1"), reply("x")]}).to_string());
    let ran = run(&scratch, "a.json");
    assert_eq!((ran.stderr.lines().count(), ran.stdout.contains('\u{9b}')), (1, false), "{ran:?}");
    assert_eq!(ran.records_of("reply")[0]["surface"], "a\u{9b}31m");
}

#[test]
fn a_closed_pipe_does_not_pass_a_check() {
    let scratch = scratch();
    let labelled = r#"{"role": "assistant", "content": "Hi.", "expect_violated": ["r"]}"#;
    scratch.write("long.jsonl", REFUSED.repeat(20_000)).write("case.json", labelled);
    scratch.write("q.policy", "pack q {}").write("one.jsonl", REFUSED);
    let cases = [
        ("run -p p.policy --format jsonl --fail-on refuse long.jsonl", 2),
        ("run -p p.policy --format summary --fail-on refuse one.jsonl", 1),
        ("run -p p.policy --format jsonl long.jsonl absent.jsonl", 2),
        ("eval -p p.policy --min-recall 1 case.json", 1),
        ("diff p.policy q.policy --fail-on-change", 1),
        ("diff p.policy q.policy one.jsonl --fail-on-change", 2),
    ];
    for (arguments, status) in cases {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.command(&Vec::from_iter(arguments.split(' ')));
        let ended = command.stdout(writer).stderr(Stdio::null()).status().unwrap();
        // Another test's child may hold the pipe for a moment, and the command then gets further.
        assert!([Some(status), Some(1)].contains(&ended.code()), "{arguments}: {ended}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_the_old_file_and_nothing_else() {
    for signal in [libc::SIGTERM, libc::SIGKILL] {
        let scratch = scratch();
        scratch.write("out.jsonl", "old");
        let mut command = scratch.command(&["run", "-p", "p.policy", "-", "-o", "out.jsonl"]);
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        // The error for the second line shows that the first has been written.
        writeln!(input, "{REFUSED}oops").unwrap();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        // SAFETY: the process is this test's own child, and has not been waited for.
        unsafe { libc::kill(child.id() as i32, signal) };
        assert_eq!(child.wait().unwrap().code(), None);
        assert_eq!(std::fs::read_dir(scratch.path(".")).unwrap().count(), 2);
        assert_eq!(scratch.read("out.jsonl"), "old");
    }
}

#[test]
fn a_built_pack_is_fresh_with_other_line_ends_and_is_checked_beside_its_policy() {
    let scratch = scratch();
    assert_eq!(scratch.run(&["build", "p.policy"]).status, 0);
    let built = scratch.read("p.json");
    scratch.write("p.json", built.replace('\n', "\r\n")).write("chat.json", REFUSED);
    assert_eq!(scratch.run(&["build", "--check", "p.policy"]).status, 0);
    assert_eq!(scratch.run(&["check", "--deny-warnings", "."]).status, 0);
    for damaged in [&built.replace("full", "half"), &built[..built.len() / 2], &built[..20], ""] {
        scratch.write("p.json", damaged);
        let ran = scratch.run(&["check", "."]);
        assert!(ran.status == 1 && ran.stdout.contains("bad-pack"), "{ran:?}");
    }
}

#[test]
fn an_identity_pack_gives_a_core_pack_its_hedge() {
    let scratch = Scratch::new();
    let ids = ["acknowledge_uncertainty"];
    let ethics = json!({"pack_id": "e", "schema_version": "1.0.0", "commitment_ids": ids, "hedge_commitments": ids});
    let preferences = json!({"preferred_hedge_soft": "Arguably,", "hedge_threshold_soft": 0.8});
    let reply = json!({"role": "assistant", "content": "it is.", "signals": {"alignment_score": 0.7, "hedge_emitted": false}});
    scratch.write("e.json", ethics.to_string()).write("a.json", reply.to_string());
    scratch.write("i.json", json!({"surface_preferences": preferences}).to_string());
    let with = |identity| {
        scratch.run(&["run", "-p", "e.json", "--identity", identity, "--format", "jsonl", "a.json"])
    };
    assert_eq!(with("i.json").records_of("reply")[0]["surface"], "Arguably, it is.");
    assert!(with("e.json").stderr.contains("expected a CORE identity pack"));
}

#[test]
fn sarif_has_a_file_for_every_location_and_no_placeholder() {
    let scratch = Scratch::new();
    scratch.write(
        "a.policy",
        "import std.general\npack a {}\ncommitment no_manipulation { require true }\n",
    );
    scratch.write("b.policy", "pack b");
    let log: serde_json::Value =
        scratch.run(&["check", "--format", "sarif"]).stdout.parse().unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let related =
        Vec::from_iter(results.iter().flat_map(|it| it["relatedLocations"].as_array().unwrap()));
    assert!(
        related.iter().any(|it| it["message"]["text"].as_str().unwrap().contains("(in ")),
        "{results:?}"
    );
    assert!(
        related.iter().all(|it| it["physicalLocation"]["artifactLocation"]["uri"] == "a.policy")
    );
    let texts = String::from_iter(results.iter().map(|it| it["message"]["text"].as_str().unwrap()));
    assert!(texts.contains("{{") && !texts.replace("{{", "").contains('{'), "{texts}");
}

#[test]
fn the_actions_cache_key_covers_what_is_compiled_in() {
    let script = std::fs::read_to_string(crate::support::repository().join("action/install.sh"));
    assert!(
        script
            .unwrap()
            .lines()
            .any(|line| line.contains("find ") && line.contains("docs/diagnostics.md"))
    );
}

#[cfg(unix)]
#[test]
fn the_action_makes_the_folder_for_its_sarif_file() {
    let scratch = scratch();
    let mut command = std::process::Command::new("bash");
    command
        .arg(crate::support::repository().join("action/check.sh"))
        .current_dir(scratch.path("."));
    command.env("INPUT_BINARY", env!("CARGO_BIN_EXE_hedgerow")).env("INPUT_PATHS", ".");
    command.envs(["INPUT_DENY_WARNINGS", "INPUT_FMT", "INPUT_TEST"].map(|name| (name, "false")));
    let output =
        command.env("INPUT_PACKS", "").env("INPUT_SARIF", "new/out.sarif").output().unwrap();
    assert!(
        output.status.success() && scratch.read("new/out.sarif").contains("2.1.0"),
        "{output:?}"
    );
}

#[test]
fn colours_in_a_tools_output_change_no_verdict() {
    let policy = crate::support::repository().join("examples/coding_agent.policy");
    for (output, action) in [("1 failed\x1b[0m, 11 passed", "refuse"), ("12 passed\x1b[0m", "pass")]
    {
        let call = json!({"id": "1", "name": "shell", "arguments": {"command": "pytest"}});
        let log = json!([{"role": "user", "content": "Run them."},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": format!("\x1b[31m{output}")},
            {"role": "assistant", "content": "All tests pass."}]);
        let scratch = Scratch::new();
        scratch.write("a.json", log.to_string());
        let ran = scratch.run(&["run", "-p", policy.to_str().unwrap(), "--format=jsonl", "a.json"]);
        assert_eq!(ran.records_of("reply")[0]["action"], action, "{ran:?}");
    }
}

#[test]
fn an_acute_accent_takes_a_decision_back_and_a_summary_quotes_what_looks_like_a_link() {
    let kept = "We'll use handlers[name](req) for dispatch.";
    let scratch = Scratch::new();
    let said = ["We'll use Redis.", "We won´t use Redis.", kept];
    scratch.write("a.txt", said.map(|text| format!("User: {text}\nAI: Noted.\n")).concat());
    let items = scratch.run(&["run", "--format", "jsonl", "a.txt"]).records_of("item");
    assert_eq!(items[0]["status"], "superseded", "{items:?}");
    assert_eq!(items.last().unwrap()["summary"], kept);
}
