//! Files as people save them give the same result as clean ones.

use std::io::{Cursor, Write};

use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::formats::fixtures;
use super::*;

pub(super) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_format_survives_every_encoding() {
    for (name, _) in &fixtures() {
        let text = fixture(name);
        let marked = format!("\u{feff}{text}");
        let little =
            |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let (head, tail) = text.as_bytes().split_at(20);
        let variants = [
            ("a byte-order mark", marked.clone().into_bytes()),
            ("UTF-16LE", little(&marked)),
            ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            ("UTF-16 with no mark", little(&text)),
            ("Windows-1252", encoding_rs::WINDOWS_1252.encode(&text).0.into_owned()),
            ("CRLF", text.replace('\n', "\r\n").into_bytes()),
            ("CR", text.replace('\n', "\r").into_bytes()),
            ("blank lines", format!("\n \n{text}\n\n").into_bytes()),
            ("no last line break", text.trim_end().into()),
            ("gzip", gzip(text.as_bytes())),
            ("gzip in two members", [gzip(head), gzip(tail)].concat()),
            ("gzipped UTF-16", gzip(&little(&marked))),
        ];
        for (variant, bytes) in variants {
            assert_eq!(read(bytes), read(&text), "{name} with {variant}");
        }
    }
}

#[test]
fn records_may_be_laid_out_in_any_way() {
    let (a, b) = (saying("a"), saying(r#"b \"}\\"#));
    let pretty = |json: &str| format!("{:#}", json.parse::<serde_json::Value>().unwrap());
    let flush_left = |json: &str| pretty(json).replace("  ", "");
    let layouts = [
        format!("{a}\n\n\n{b}"),
        format!("{a}{b}"),
        format!("```json\n{a}\n{b}\n```\n"),
        format!("{a},\n{b},\n"),
        format!("{a}\n\u{feff}{b}"),
        format!("\u{1e}{a}\n\u{1e}{b}\n"),
        format!("[{a},{b}]"),
        format!("[{a}]\n[{b}]"),
        format!("{}\n{}", pretty(&a), pretty(&b)),
        format!("{a}\n{}", flush_left(&b)),
        flush_left(&format!("[{a},{b}]")),
    ];
    for layout in layouts {
        check(layout, "= f#1\nuser: a\n= f#2\nuser: b \"}\\");
    }
}

#[test]
fn keys_and_roles_may_be_spelled_in_other_ways() {
    check(
        r#"{"ID": 7, "Messages": [{"Role": "Human", "Content": "a"}, {"ROLE": " AI ", "text": 4},
            {"role": "USER", "content": null}, {"role": "assistant", "content": {"total": 3}},
            {"role": "assistant", "toolCalls": [{"Function": {"Name": "f", "Arguments": "x"}}]}]}"#,
        "= 7\nuser: a\nassistant: 4\nuser:\nassistant: {\"total\":3}\ncall: f x",
    );
}

#[test]
fn a_lone_surrogate_becomes_a_replacement_character() {
    check(
        saying(r"\ud83d \ud83d\ude00 \ude00 \\ud83d\ud83d"),
        "= f#1\nuser: \u{fffd} 😀 \u{fffd} \\ud83d\u{fffd}",
    );
}

fn read_zip(members: &[(&str, &str)], damage: impl Fn(&mut Vec<u8>)) -> String {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let methods = [CompressionMethod::Stored, CompressionMethod::Deflated];
    for ((name, text), method) in members.iter().zip(methods.iter().cycle()) {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(*method)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let mut bytes = zip.finish().unwrap().into_inner();
    damage(&mut bytes);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    outline(&drain(Source::file(file.path(), &Arc::default())))
        .replace(file.path().to_str().unwrap(), "z")
}

#[test]
fn an_export_is_read_from_its_zip() {
    let export = fixture("chatgpt.json");
    let members =
        [("user.json", "{}"), ("data/conversations.json", &*export), ("chat.html", "<p>")];
    assert_eq!(read_zip(&members, |_| {}), read(&export));
    let logs = [("b.txt", "User: b"), ("a.jsonl", &*saying("a")), ("__MACOSX/._a.jsonl", "\0")];
    same(&read_zip(&logs, |_| {}), "= z/a.jsonl#1\nuser: a\n= z/b.txt#1\nuser: b");
}

#[test]
fn a_bad_zip_says_what_is_wrong() {
    same(
        &read_zip(&[("a.png", "")], |_| {}),
        "! expected `conversations.json` or other transcripts in the archive",
    );
    let log = [("a.txt", "User: q")];
    let cut = read_zip(&log, |bytes| bytes.truncate(50));
    assert!(cut.starts_with("! the zip archive is damaged or cut off"), "{cut}");
    let altered = read_zip(&log, |bytes| {
        let at = memchr::memmem::find(bytes, b"User: q").unwrap();
        bytes[at + 6] = b'x';
    });
    assert!(altered.ends_with("the checksum does not match\n"), "{altered}");
}

#[test]
fn text_under_an_unknown_type_is_not_lost() {
    check(
        r#"{"role": "ai", "content": [{"type": "markdown", "text": "a"}]}"#,
        "= f#1\nassistant: a",
    );
}

#[test]
fn json_lines_may_give_way_to_another_layout() {
    let a = saying("a");
    let wrapped = a.replace("}]", "}\n]");
    let outline = read(format!("{a}\n{a}\n{wrapped}\n{a}\n{a}{a}\n{a} {a}\n"));
    assert_eq!(
        (outline.matches("user: a").count(), outline.contains('!')),
        (8, false),
        "{outline}"
    );
}
