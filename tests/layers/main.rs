//! Imports point one way: between the layers, and between the compiler's files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A module may import those on the rows above its own, and no others.
const LAYERS: &[&[&str]] = &[
    &["support", "vocabulary"],
    &["text", "message", "codes"],
    &["pack"],
    &["runtime", "syntax"],
    &["records", "analysis"],
    &["testing", "transcript", "meaning", "llm", "store"],
    &["compiler", "load"],
    &["compile"],
    &["engine"],
    &["ffi"],
    &["serve", "lsp"],
    &["cli", "fuzzing"],
];

/// What reads logs, asks models or stores memory knows nothing of a policy's source, and the
/// compiler knows nothing of them.
const APART: [&[&str]; 2] =
    [&["syntax", "analysis", "testing", "compiler"], &["transcript", "meaning", "llm", "store"]];

const COMPILER_FOLDERS: [&str; 9] =
    ["source", "report", "parse", "resolve", "lower", "check", "emit", "verify", "editor"];

type Module = Vec<String>;

/// Each module but the tests, with the paths in the crate that it names.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut folders = vec![root.join("src"), root.join("lsp")];
    let mut files: Vec<PathBuf> = Vec::new();
    while let Some(folder) = folders.pop() {
        let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.file_stem().unwrap() != "tests") {
            if path.is_dir() { folders.push(path) } else { files.push(path) }
        }
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "rs"));
    let of_file = |path: &PathBuf| {
        let relative = path.strip_prefix(root).unwrap().with_extension("");
        let parts = relative.iter().map(|part| part.to_str().unwrap().to_owned());
        let module: Module = parts.filter(|part| part != "src" && part != "mod").collect();
        let paths = paths_in(&std::fs::read_to_string(path).unwrap(), &module);
        (module, paths)
    };
    files
        .iter()
        .map(of_file)
        .filter(|(module, _)| !["lib", "main"].contains(&&*module[0]))
        .collect()
}

fn paths_in(source: &str, module: &Module) -> BTreeSet<Module> {
    let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = code.collect::<String>().replace("pub(in crate::", "pub(in ");
    let mut paths = BTreeSet::new();
    for start in ["crate::", "super::"] {
        for (at, _) in code.match_indices(start).filter(|(at, _)| !code[..*at].ends_with(':')) {
            expand(&code[at..], module.clone(), &mut paths);
        }
    }
    paths
}

/// Adds each path of the `use` tree that `text` starts with, and returns the rest.
fn expand<'a>(mut text: &'a str, mut path: Module, paths: &mut BTreeSet<Module>) -> &'a str {
    loop {
        if text.starts_with('{') {
            while text.starts_with(['{', ',']) {
                text = expand(text[1..].trim_start(), path.clone(), paths);
                text = &text[text.find([',', '}']).unwrap()..];
            }
            return &text[1..];
        }
        let (name, rest) =
            text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
        match name {
            "" => return rest,
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            _ => path.push(name.to_owned()),
        }
        let Some(rest) = rest.strip_prefix("::") else {
            paths.insert(path);
            return rest;
        };
        text = rest;
    }
}

fn may_import(from: &str, to: &str) -> bool {
    let row = |name| LAYERS.iter().position(|row| row.contains(&name));
    let side = |name| APART.iter().position(|side| side.contains(&name));
    let is_across = side(from).zip(side(to)).is_some_and(|(a, b)| a != b);
    from == to || !is_across && row(from).zip(row(to)).is_some_and(|(from, to)| to < from)
}

#[test]
fn no_import_points_against_the_layers() {
    let mut wrong = Vec::new();
    for (module, paths) in imports() {
        let against = paths.iter().filter(|path| !may_import(&module[0], &path[0]));
        wrong.extend(against.map(|path| format!("{} -> {}", module.join("::"), path.join("::"))));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_import_against_the_layers_is_seen_however_it_is_written() {
    let module = vec!["runtime".to_owned(), "eval".to_owned()];
    for source in [
        "use crate::cli::Stop;",
        "use crate::{pack::{Rule, Tier as T}, cli};",
        "fn f() { super::super::cli::main() }",
    ] {
        let paths = paths_in(source, &module);
        assert!(paths.iter().any(|path| !may_import("runtime", &path[0])), "{source}");
    }
}

#[test]
fn the_compiler_has_no_circle_of_files() {
    let mut files = imports();
    files.retain(|module, _| module[0] == "compiler" && module.len() > 1);
    let file_of = |path: &Module| {
        let prefixes = (1..=path.len()).rev().map(|length| path[..length].to_vec());
        prefixes.into_iter().find(|prefix| files.contains_key(prefix))
    };
    let rank = |file: &Module| COMPILER_FOLDERS.iter().position(|it| *it == file[1]).unwrap();
    let mut waiting = BTreeMap::new();
    for (file, paths) in &files {
        let inner = paths.iter().filter(|path| path[0] == "compiler");
        let read = inner.map(|path| file_of(path).unwrap_or_else(|| panic!("{file:?}: {path:?}")));
        let read = Vec::from_iter(read.filter(|other| other != file));
        assert!(read.iter().all(|other| rank(other) <= rank(file)), "{file:?} reads {read:?}");
        waiting.insert(file.clone(), read);
    }
    assert!(waiting.len() > 30);
    while let Some((leaf, _)) =
        waiting.iter().find(|(_, read)| read.iter().all(|it| !waiting.contains_key(it)))
    {
        waiting.remove(&leaf.clone());
    }
    assert!(waiting.is_empty(), "{:#?}", waiting.keys());
}
