//! Test results as JUnit XML: a suite for each file, where a file that does not compile is one
//! case in error.

use crate::cli::terminal::inert;
use crate::compiler::{self, Database, Diagnostic, File, Place, Renderer};

const SKIPPED: &str = "skipped";

#[derive(Clone, Copy, Default)]
struct Counts {
    tests: usize,
    failures: usize,
    errors: usize,
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Counts { tests, failures, errors } = self;
        write!(f, r#"tests="{tests}" failures="{failures}" errors="{errors}""#)
    }
}

pub(super) fn report(db: &Database, files: &[File]) -> String {
    let (mut suites, mut all) = (String::new(), Counts::default());
    let mut renderer = Renderer::new(db);
    for &file in files {
        let (mut cases, mut counts) = (String::new(), Counts::default());
        let errors = super::errors(db, file);
        if !errors.is_empty() {
            let start = Place { file, span: Default::default() };
            cases += &case(db, &mut renderer, ("compiles", start), "error", &errors);
            counts = Counts { tests: 1, failures: 0, errors: 1 };
        }
        for test in compiler::test_results(db, file) {
            let failures = compiler::failure_errors(file, test);
            let named = (&*test.name, Place { file, span: test.span });
            let element = if test.was_skipped() { SKIPPED } else { "failure" };
            cases += &case(db, &mut renderer, named, element, &failures);
            counts.tests += 1;
            counts.failures += usize::from(!failures.is_empty());
        }
        let name = attribute(file.name(db));
        suites += &format!("  <testsuite name=\"{name}\" {counts}>\n{cases}  </testsuite>\n");
        all.tests += counts.tests;
        all.failures += counts.failures;
        all.errors += counts.errors;
    }
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    format!("{declaration}\n<testsuites name=\"hedgerow\" {all}>\n{suites}</testsuites>\n")
}

fn case(
    db: &Database,
    renderer: &mut Renderer<'_>,
    (name, place): (&str, Place),
    element: &str,
    faults: &[Diagnostic],
) -> String {
    let (name, file) = (attribute(name), attribute(place.file.name(db)));
    let line = renderer.positions(place).0.line;
    let open =
        format!(r#"    <testcase name="{name}" classname="{file}" file="{file}" line="{line}""#);
    if element == SKIPPED {
        return format!(
            "{open}>\n      <{SKIPPED} message=\"needs the model\"/>\n    </testcase>\n"
        );
    }
    let Some(first) = faults.first() else { return format!("{open}/>\n") };
    let details =
        text(faults.iter().map(|fault| renderer.plain(fault)).collect::<String>().trim_end());
    let (message, code) = (attribute(&first.message), first.code);
    let fault = format!(r#"<{element} message="{message}" type="{code}">{details}</{element}>"#);
    format!("{open}>\n      {fault}\n    </testcase>\n")
}

/// XML has no way to write control characters, or the last two of the basic plane.
fn text(raw: &str) -> String {
    quick_xml::escape::escape(inert(raw)).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn attribute(raw: &str) -> String {
    text(raw).replace('\n', "&#10;").replace('\t', "&#9;")
}
