//! Random policies of three files, drawn from few enough names that they meet often.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::open;
use crate::compiler::verify::retest::test_failures;
use crate::compiler::{
    Database, Diagnostic, File, Renderer, compiled_pack, diagnostics, editor_diagnostics, linked,
    occurrences, test_results, visible,
};
use crate::pack;

const FILES: [&str; 3] = ["main.policy", "left.policy", "right.policy"];

/// `$` stands for an expression.
const DECLARATIONS: &[&str] = &[
    "import \"left.policy\"",
    "import \"right.policy\"",
    "import \"./right.policy\"",
    "pack p {}",
    "signal n: number",
    "signal n: number = 1",
    "signal _s: string",
    "signal a: bool",
    "let a = $",
    "let b = $",
    "let _c = $",
    "override let a = $",
    "override let b = $",
    "lexicon l { \"x\" }",
    "lexicon m { l, \"y\" + l? }",
    "lexicon _c { re\"z+\" except m }",
    "override lexicon l { \"w\" }",
    "extend lexicon l { \"v\" }",
    "extend lexicon l { m }",
    "commitment r { require $ }",
    "commitment q { when $ }",
    "boundary s { require $ }",
    "commitment _t { require $ }",
    "override commitment r { require $ }",
    "override commitment r {}",
    "override boundary r { require $ }",
    "refuse r",
    "hedge r, q",
    "append r with \"x\"",
    "override hedge r",
    "override audit r",
    "refuse s with \"x\"",
    "surface { soft \"x\" }",
    "extract _t { kind fact_learned when $ }",
    "extract e { kind goal_set when $ about $ }",
    "drop _t { when $ }",
    "downgrade g { when $ }",
    "override drop g {}",
    "promote _p { when $ }",
    "reconcile { ignore l }",
    "override reconcile { negate \"not\" }",
    "models { allow \"m\" }",
    "test \"t\" { assistant \"x\" with { n: 1 } expect surface has l expect upheld r }",
];

const ATOMS: &[&str] = &[
    "true",
    "true",
    "true",
    "a",
    "b",
    "_c",
    "n > 1",
    "known(n)",
    "_s == \"x\"",
    "reply has l",
    "reply has \"x\"",
    "sentence has [m, \"x\" ~2 l]",
    "speaker in [user]",
    "high <= item.confidence",
    "reply",
    "sentence",
    "1",
    "calls",
    "history",
    "[\"x\"]",
    "speaker",
    "x",
    "candidate.origin",
];

const FORMS: &[&str] = &[
    "not $",
    "$ and $",
    "$ or $",
    "$ == $",
    "$ < $",
    "$ in $",
    "$ + $",
    "count($) > 0",
    "$ has l",
    "$ starts with l",
    "$ contains $",
    "any x in $: $",
    "first x in $: $",
    "$.words",
    "$.name",
    "matches($, l)",
    "preceding($, l)",
];

fn fill(template: &str, operands: [String; 2]) -> String {
    operands.iter().fold(template.to_owned(), |text, it| text.replacen('$', &format!("({it})"), 1))
}

fn declaration() -> impl Strategy<Value = String> {
    let expr = select(ATOMS).prop_map(String::from).prop_recursive(2, 3, 2, |inner| {
        (select(FORMS), [inner.clone(), inner]).prop_map(|(form, operands)| fill(form, operands))
    });
    (select(DECLARATIONS), [expr.clone(), expr]).prop_map(|(decl, operands)| fill(decl, operands))
}

/// Each declaration, with the file that it is added to.
fn edits(most: usize) -> impl Strategy<Value = Vec<(usize, String)>> {
    prop::collection::vec((0..FILES.len(), declaration()), most)
}

fn runner(cases: u32) -> TestRunner {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(7), None);
    TestRunner::new(Config {
        cases,
        rng_seed,
        failure_persistence,
        max_shrink_iters: 0,
        ..Config::default()
    })
}

fn open_texts(texts: &[String; 3]) -> (Database, File) {
    open(&std::array::from_fn::<_, 3, _>(|at| (FILES[at], texts[at].as_str())))
}

fn rendered(db: &Database, file: File) -> String {
    let mut renderer = Renderer::new(db);
    editor_diagnostics(db, file).iter().map(|it| renderer.plain(it)).collect()
}

#[test]
fn whatever_checks_clean_loads_and_links() {
    let grows = |edits: Vec<(usize, String)>| {
        let mut texts =
            ["import \"left.policy\"\nimport \"right.policy\"\n", "", ""].map(String::from);
        let (mut db, root) = open_texts(&texts);
        let mut kept = 0;
        for (file, declaration) in edits {
            let longer = format!("{}{declaration}\n", texts[file]);
            db.set_text(Path::new(FILES[file]), longer.clone());
            if diagnostics(&db, root).iter().any(Diagnostic::is_error) {
                db.set_text(Path::new(FILES[file]), texts[file].clone());
                continue;
            }
            (texts[file], kept) = (longer, kept + 1);
            let built = compiled_pack(&db, root).expect("it has no errors");
            let loaded = pack::from_json(&pack::to_json(built));
            let loaded = loaded.unwrap_or_else(|error| panic!("{error}\n{texts:#?}"));
            assert_eq!(&loaded.pack, built);
            assert!(linked(&db, root).is_some(), "{texts:#?}");
        }
        assert!(kept >= 8, "only {kept} declarations were sound");
        Ok(())
    };
    runner(12).run(&edits(100), grows).unwrap();
}

#[test]
fn after_any_edits_the_diagnostics_are_those_of_a_cold_check() {
    let agrees = |(edits, cuts): (Vec<(usize, String)>, Vec<usize>)| {
        let mut texts = ["import \"left.policy\"\n", "", ""].map(String::from);
        let (mut db, root) = open_texts(&texts);
        for ((file, declaration), cut) in edits.into_iter().zip(cuts) {
            // Some declarations are left half typed.
            texts[file] += &format!("{}\n", &declaration[..cut.min(declaration.len())]);
            db.set_text(Path::new(FILES[file]), texts[file].clone());
            let (cold, cold_root) = open_texts(&texts);
            assert_eq!(rendered(&db, root), rendered(&cold, cold_root));
            assert_eq!(occurrences(&db, root), occurrences(&cold, cold_root));
            assert_eq!(visible(&db, root).len(), visible(&cold, cold_root).len());
        }
        Ok(())
    };
    runner(20).run(&(edits(16), prop::collection::vec(0..200_usize, 16)), agrees).unwrap();
}

/// Each line of a policy, in the forms that an edit may give it.
const LINES: &[&[&str]] = &[
    &["signal n: number", "signal n: number = 0", "signal n: number = 2"],
    &["lexicon l { \"x\" }", "lexicon l { \"y\" }", "lexicon l { \"x\", \"z\" }"],
    &["", "extend lexicon l { \"w\" }"],
    &["", "surface { soft \"Hm.\" }"],
    &["", "commitment first { require not reply has \"y\" } hedge first with \"A\""],
    &["commitment a { require not reply has l }", "commitment a { require n > 1 }"],
    &["commitment b { require not reply has \"y\" }", "commitment b { needs false require false }"],
    &["commitment c { when prompt has l require false }", "commitment c { require reply != \"\" }"],
    &[
        "",
        "boundary d { require not reply has \"z\" }",
        "commitment first { require not reply has \"y\" } hedge first with \"A\"",
    ],
    &["commitment e {} commitment f {} commitment g {}"],
    &["", "hedge a", "refuse a"],
    &["hedge b", "hedge b with \"B\"", "append b with \"B\""],
    &[
        "extract m { kind fact_learned when sentence has l }",
        "extract m { kind fact_learned when true }",
    ],
    &["", "drop _d { when sentence has \"w\" }"],
    &[
        r#"test "1" { assistant "x" expect pass } test "2" { assistant "y" expect surface "Perhaps y" }
         test "3" { assistant "y" expect surface "B y" } test "4" { assistant "z" expect pass }
         test "5" { user "x" assistant "w" expect upheld c } test "6" { assistant "v" expect upheld b }
         test "7" { assistant "w" expect fact } test "8" { assistant "z" expect no fact }
         test "9" { assistant "x" expect surface has l } test "10" { assistant "v" expect upheld a }"#,
    ],
];

#[test]
fn a_test_that_is_not_run_again_would_have_passed() {
    let agrees = |edits: Vec<(usize, usize)>| {
        let mut lines: Vec<&str> = LINES.iter().map(|forms| forms[0]).collect();
        let (mut db, root) = open(&[(FILES[0], "")]);
        for (line, form) in edits {
            lines[line] = LINES[line][form % LINES[line].len()];
            db.set_text(Path::new(FILES[0]), lines.join("\n"));
            let in_full = test_results(&db, root).iter().flat_map(|test| &test.failures);
            let in_full: Vec<_> = in_full.map(|failure| failure.span).collect();
            let rerun: Vec<_> = test_failures(&db, root).iter().map(|it| it.place.span).collect();
            assert_eq!(rerun, in_full, "{lines:#?}");
            assert!(linked(&db, root).is_none() || !in_full.is_empty(), "2 and 3 cannot both pass");
        }
        Ok(())
    };
    runner(20).run(&prop::collection::vec((0..LINES.len(), 0..6_usize), 25), agrees).unwrap();
}
