//! Runs every example in the README and in `docs/`. Each page has a scratch folder, with copies of
//! `examples/` and `packs/`, and its code blocks are taken in order:
//!
//! - `policy` must check clean and pass its tests. With `error=CODE` or `warning=CODE`, it must
//!   give that diagnostic instead.
//! - `console` has commands after `$ `, each followed by what it prints. A `…` stands for any text.
//! - `file=NAME` on any block first writes it to that file.
//! - `model` on a `console` block leaves it to the run that has `HEDGEROW_TEST_MODEL` set, which
//!   takes only the pages that have such a block. So are the tests that reach a concept.
//!
//! `rust` blocks are doctests, and the Python package's tests run the `python` ones.
#![cfg(all(feature = "cli", unix))]

#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use support::{Scratch, has_model, model_setting, repository};
use walkdir::WalkDir;

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(repository().join(folder)).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = files_in("docs").filter(|path| path.extension().is_some_and(|it| it == "md"));
    docs.chain([repository().join("README.md")])
}

/// The info string and the text of each fenced block.
fn blocks(markdown: &str) -> Vec<(String, String)> {
    let (mut blocks, mut events) = (Vec::new(), Parser::new(markdown));
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event {
            let lines = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            blocks.push((info.into_string(), lines.collect()));
        }
    }
    blocks
}

fn attribute<'a>(info: &'a str, name: &str) -> Option<&'a str> {
    info.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

fn needs_model(info: &str) -> bool {
    info.split(' ').any(|word| word == "model")
}

fn check_policy(scratch: &Scratch, info: &str, source: &str) -> Result<(), String> {
    let file = attribute(info, "file").unwrap_or("example.policy");
    let checked = scratch.write(file, source).run(&["check", "--format", "json", file]);
    let expected = attribute(info, "error").or(attribute(info, "warning"));
    let is_right = match expected {
        Some(code) => checked.records().iter().any(|diagnostic| diagnostic["code"] == code),
        None => checked.status == 0 && checked.stdout.is_empty(),
    };
    if !is_right {
        return Err(format!("{source}\ngave\n{}{}", checked.stdout, checked.stderr));
    }
    let has_tests = expected.is_none() && source.lines().any(|line| line.starts_with("test "));
    let test: &[&str] = if has_model() { &["test", file] } else { &["test", "--no-model", file] };
    match has_tests.then(|| scratch.run(test)) {
        Some(tested) if tested.status != 0 => Err(tested.stdout + &tested.stderr),
        _ => Ok(()),
    }
}

fn check_console(scratch: &Scratch, session: &str) -> Result<(), String> {
    let binaries = Path::new(env!("CARGO_BIN_EXE_hedgerow")).parent().unwrap();
    for exchange in format!("\n{session}").replace("\\\n", " ").split("\n$ ").skip(1) {
        let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let ran = Command::new("bash")
            .args(["-c", &format!("exec 2>&1\n{command}")])
            .current_dir(scratch.path(""))
            .env("PATH", format!("{}:{}", binaries.display(), env::var("PATH").unwrap()))
            .env("NO_COLOR", "1")
            .envs(model_setting())
            .env_remove("COLUMNS")
            .output()
            .unwrap();
        let printed = String::from_utf8(ran.stdout).unwrap();
        if !fits(expected, &printed) {
            return Err(format!("$ {command}\nshould print\n{expected}\nbut prints\n{printed}"));
        }
    }
    Ok(())
}

fn fits(expected: &str, printed: &str) -> bool {
    let [expected, printed] = [expected, printed].map(|text| {
        let lines = text.trim_end().lines().map(|line| format!("{}\n", line.trim_end()));
        lines.collect::<String>()
    });
    let expected = format!("\n{expected}").replace("\n…\n", "\n…");
    let parts = Vec::from_iter(expected[1..].split('…').map(regex_syntax::escape));
    let pattern = format!(r"(?s)\A{}\z", parts.join(".*"));
    regex_automata::meta::Regex::new(&pattern).unwrap().is_match(&printed)
}

fn faults_of(page: &Path) -> Vec<String> {
    let blocks = blocks(&fs::read_to_string(page).unwrap());
    if has_model() && !blocks.iter().any(|(info, _)| needs_model(info)) {
        return Vec::new();
    }
    let scratch = Scratch::new();
    for file in files_in("examples").chain(files_in("packs")) {
        let name = file.strip_prefix(repository()).unwrap().to_str().unwrap();
        scratch.write(name, fs::read(&file).unwrap());
    }
    let check = |(info, text): (String, String)| {
        attribute(&info, "file").inspect(|file| _ = scratch.write(file, &text));
        match info.split(' ').next() {
            Some("policy") => check_policy(&scratch, &info, &text).err(),
            Some("console") if has_model() || !needs_model(&info) => {
                check_console(&scratch, &text).err()
            }
            _ => None,
        }
    };
    let faults = blocks.into_iter().filter_map(check);
    faults.map(|fault| format!("{}:\n{fault}", page.display())).collect()
}

#[test]
fn every_example_does_what_its_page_says() {
    let faults: Vec<String> = std::thread::scope(|scope| {
        let pages = Vec::from_iter(pages().map(|page| scope.spawn(move || faults_of(&page))));
        pages.into_iter().flat_map(|page| page.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        for event in Parser::new_ext(
            &fs::read_to_string(&page).unwrap(),
            pulldown_cmark::Options::ENABLE_TABLES,
        ) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let path = dest_url.split('#').next().unwrap();
            if !path.contains("://") && !page.with_file_name("").join(path).exists() {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
