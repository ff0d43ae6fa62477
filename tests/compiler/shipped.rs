//! The policies in `packs/` and `examples/`.

use crate::support::{Scratch, repository};

#[track_caller]
fn passes(args: &[&str]) {
    let output = Scratch::new().command(args).current_dir(repository()).output().unwrap();
    let (stdout, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{stdout}{stderr}");
}

#[test]
fn have_no_warnings() {
    passes(&["check", "--deny-warnings", "packs", "examples"]);
}

#[test]
fn are_formatted() {
    passes(&["fmt", "--check", "packs", "examples"]);
}

#[test]
fn pass_their_tests() {
    passes(&["test", "--no-model", "packs", "examples"]);
}

#[test]
fn are_built_as_they_stand() {
    passes(&["build", "--check", "--pooled", "packs", "-o", "packs/built"]);
}
