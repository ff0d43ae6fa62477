use super::as_saved::gzip;
use super::formats::fixtures;
use super::*;

#[test]
fn a_line_cut_off_anywhere_costs_only_itself() {
    let (a, b, c) = (saying("a"), saying(r#"é \"b\""#), saying("c"));
    for cut in 1..b.len() {
        let lines = |before: &str, after: &str| {
            [before.as_bytes(), &b.as_bytes()[..cut], after.as_bytes()].concat()
        };
        let places = |bytes| {
            let outcomes = read_with(bytes, ReadOptions::default()).into_iter();
            outcomes
                .map(|outcome| outcome.map(|found| found.id).map_err(|error| error.line.unwrap()))
                .collect::<Vec<_>>()
        };
        let id = |number: u8| Ok(format!("f#{number}"));
        assert_eq!(places(lines(&format!("{a}\n"), "")), [id(1), Err(2)], "{cut}");
        assert_eq!(
            places(lines(&format!("{a}\n"), &format!("\n{c}\n"))),
            [id(1), Err(2), id(3)],
            "{cut}"
        );
        assert_eq!(places(lines("", &format!("\n{a}\n{c}"))), [Err(1), id(2), id(3)], "{cut}");
    }
}

#[test]
fn a_file_cut_off_anywhere_is_never_an_empty_success() {
    for (name, _) in &fixtures() {
        let bytes = fixture(name).into_bytes();
        for cut in (0..bytes.trim_ascii_end().len()).step_by(7) {
            let outcomes = read_with(&bytes[..cut], ReadOptions::default());
            assert!(!outcomes.is_empty(), "{name} at {cut}");
            assert!(
                !name.ends_with(".json") || outcomes.iter().any(Result::is_err),
                "{name} at {cut}"
            );
        }
    }
}

#[test]
fn a_bad_element_of_an_array_costs_only_itself() {
    let (a, c) = (saying("a"), saying("c"));
    check(
        format!(
            "[\n  {a},\n  7,\n  {{\n    \"messages\": [\n      {{\"role\": \"user}}\n    ]\n  }},\n  {c}\n]"
        ),
        r#"= f#1
        user: a
        ! 3: expected an object with `messages`, or messages with `role` and `content`, but found "7"
        ! 6: invalid JSON at column 22: a string has a raw line break or tab, or lacks its closing quote
        = f#4
        user: c"#,
    );
    check(format!("[{a},\n"), "= f#1\nuser: a\n! 2: the JSON is cut off before its `]`");
    check(format!("[{a}, {{\"mess"), "= f#1\nuser: a\n! 1: the JSON is cut off before its end");
}

#[test]
fn errors_name_their_cause() {
    let message = |fields: &str| {
        format!(r#"{{"messages": [{{"role": "user", "content": "a"}}, {{{fields}}}]}}"#)
    };
    let cases = [
        (message(r#""role": "boss", "content": "a""#), r#"message 2: unknown role "boss""#),
        (
            message(r#""content": "a""#),
            r#"expected `role` and `content`, but found an object with "content""#,
        ),
        (message(r#""role": "ai", "contnet": "a""#), r#"expected `content`, but found "contnet""#),
        (message(r#""role": "ai", "signals": 3"#), "`signals` must be an object, not 3"),
        (
            message(r#""role": "ai", "content": "", "stub": "maybe""#),
            "`stub` must be true or false",
        ),
        (
            message(r#""role": "ai", "candidates": [{"kind": "x", "summary": ""}]"#),
            r#"candidate 1: unknown kind "x""#,
        ),
        (r#"{"messages": "hello"}"#.to_owned(), "`messages` must be an array"),
        ("{'messages': []}".to_owned(), "column 2: strings need double quotes"),
        (r#"{"messages": [],}"#.to_owned(), "trailing comma"),
        (
            format!(r#"{{"a": {}{}}}"#, "[".repeat(999), "]".repeat(999)),
            "nested deeper than the limit of 128",
        ),
        (r#"{"mapping": {"a": {"parent": "a"}}, "current_node": "a"}"#.to_owned(), "form a loop"),
        (
            r#"{"mapping": {}, "current_node": "a"}"#.to_owned(),
            r#"the node "a" is not in `mapping`"#,
        ),
        (
            r#"{"name": "s", "attributes": {"gen_ai.prompt": "[{\"ro"}}"#.to_owned(),
            "length limit may have cut it off",
        ),
        (String::new(), "no conversation found; expected an object with `messages`"),
        ("[]".to_owned(), "no conversation found"),
        ("role,content\n".to_owned(), "no conversation found; expected a header"),
        (
            r#"{"spans": [{"name": "GET", "attributes": {}}]}"#.to_owned(),
            "expected spans that recorded their messages",
        ),
        (
            r#"{"type": "summary", "leafUuid": "a"}"#.to_owned(),
            "no conversation found; expected Claude Code",
        ),
        (
            "name,age\nAda,36\n".to_owned(),
            r#"CSV with role and content columns, or `User:` and `Assistant:` lines, but the file starts with "name,age""#,
        ),
        ("a\u{7}".to_owned(), r#"starts with "a\u{7}""#),
        ("GIF89a\0\0".to_owned(), "the file is not text"),
    ];
    for (text, cause) in cases {
        let outline = read(&text);
        assert!(
            outline.starts_with('!') && outline.lines().count() == 1 && outline.contains(cause),
            "{text}: {outline}"
        );
    }
}

#[test]
fn what_comes_before_a_cut_in_compressed_data_is_read() {
    let packed = gzip(format!("{}\n", saying("a")).as_bytes());
    check(&packed[..packed.len() - 4], "= f#1\nuser: a\n! the compressed data is cut off");
}

#[test]
fn limits_are_named_and_the_rest_is_read() {
    let limited = |text: String| {
        outline(&read_with(
            text,
            ReadOptions {
                max_message_bytes: 100,
                max_conversation_bytes: 1 << 10,
                ..ReadOptions::default()
            },
        ))
    };
    let message = "a message is larger than the limit of 100 bytes; --max-message-bytes raises it";
    let conversation =
        "the conversation is larger than the limit of 1 KiB; --max-conversation-bytes raises it";
    let (long, huge, b) = ("a".repeat(101), "a".repeat(600_000), saying("b"));
    same(&limited(format!("{}\n{b}", saying(&long))), &format!("! 1: {message}\n= f#2\nuser: b"));
    same(
        &limited(format!("{}\n{b}", saying(&huge))),
        &format!("! 1: {conversation}\n= f#2\nuser: b"),
    );
    same(&limited(format!("User: {huge}\nAI: b")), &format!("= f#1\nassistant: b\n! 1: {message}"));
    same(
        &limited(format!("role,text\nuser,{long}\nai,b")),
        &format!("= f#1\nassistant: b\n! 2: {message}"),
    );
    same(&limited("User: abcdefghij\n".repeat(200)), &format!("! 1: {conversation}"));
}
