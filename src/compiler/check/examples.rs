//! Gathers each concept's examples, from the policy and from files, and checks them.

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::compiler::report::diagnostic::{Code, Diagnostic, Place};
use crate::compiler::resolve::declarations::{DeclId, Declaration};
use crate::compiler::source::db::Db;
use crate::pack::concept::{LONGEST_EXAMPLE, MOST_EXAMPLES};
use crate::syntax::ast::{DeclKind, Example, Str};
use crate::syntax::lexer::LINE_BREAKS;

/// With fewer on a side, a concept learns the examples' wording more than their meaning.
const ENOUGH: usize = 8;

/// By concept, its `yes` examples and its `no` ones, each once and in order.
pub(crate) type Examples = HashMap<DeclId, [Vec<String>; 2]>;

/// An example, with where it or its file is named.
type Placed<'a> = (&'a str, Place);

pub(crate) fn gather(db: &dyn Db, decls: &[Declaration], out: &mut Vec<Diagnostic>) -> Examples {
    let mut all = Examples::new();
    for (id, decl) in decls.iter().enumerate() {
        let DeclKind::Concept(concept) = &decl.ast().kind else { continue };
        if concept.learned.is_some() || decl.ast().broken {
            continue;
        }
        let reported = out.len();
        let sides = [&concept.yes, &concept.no].map(|side| read(db, decl, side, out));
        if out.len() == reported {
            let doubts = count(decl, &sides).into_iter().chain(overlaps(&sides));
            out.extend(doubts.filter(|it| it.is_error() || !decl.allows(it.code)));
        }
        all.insert(id, sides.map(|side| side.iter().map(|it| it.0.to_owned()).collect()));
    }
    all
}

fn read<'a>(
    db: &'a dyn Db,
    decl: &Declaration,
    side: &'a [Example],
    out: &mut Vec<Diagnostic>,
) -> Vec<Placed<'a>> {
    let mut found = Vec::new();
    for example in side {
        let (Example::Text(written) | Example::File(written)) = example;
        let place = decl.place(written.span);
        match example {
            Example::Text(text) => found.push((text.value.trim(), place)),
            Example::File(path) => match lines_of(db, decl, path) {
                Ok(lines) => found.extend(lines.into_iter().map(|line| (line, place))),
                Err(cause) => {
                    let message = format!("cannot read examples from `{}`", path.value);
                    out.push(Diagnostic::new(Code::UnknownId, place, message).label(cause).help(
                        "name a UTF-8 file with one example on each line; the path starts from \
                         the folder of this policy",
                    ));
                }
            },
        }
    }
    if let Some((_, place)) = found.iter().find(|(text, _)| text.is_empty()) {
        let error = Diagnostic::new(Code::Syntax, *place, "this example is empty");
        out.push(error.label("says nothing").help("write a sentence here, or remove it"));
    }
    if let Some((_, place)) = found.iter().find(|(text, _)| text.len() > LONGEST_EXAMPLE) {
        let message = format!("an example is longer than the limit of {LONGEST_EXAMPLE} bytes");
        let error = Diagnostic::new(Code::Limit, *place, message).label("too long");
        out.push(error.help("texts are scored a sentence at a time, so give single sentences"));
    }
    let mut seen = HashSet::default();
    found.retain(|(text, _)| seen.insert(*text));
    found
}

fn lines_of<'a>(db: &'a dyn Db, decl: &Declaration, path: &Str) -> Result<Vec<&'a str>, String> {
    let file =
        db.imported_file(decl.file, &path.value).ok_or("it is not in the standard library")?;
    let lines = Vec::from_iter(
        file.data(db)?.split(LINE_BREAKS).map(str::trim).filter(|it| !it.is_empty()),
    );
    if lines.is_empty() { Err("it has none".to_owned()) } else { Ok(lines) }
}

fn count(decl: &Declaration, [yes, no]: &[Vec<Placed<'_>>; 2]) -> Option<Diagnostic> {
    let (name, place) = (decl.name(), decl.name_place());
    let found = if yes.len().max(no.len()) > MOST_EXAMPLES {
        let message = format!("`{name}` is past the limit of {MOST_EXAMPLES} examples on a side");
        Diagnostic::new(Code::Limit, place, message).help("keep those that differ most")
    } else if yes.len().min(no.len()) < ENOUGH {
        Diagnostic::new(Code::FewExamples, place, format!("`{name}` has too few examples"))
            .help(format!("give at least {ENOUGH} on each side, in varied words; 16 is better"))
    } else {
        return None;
    };
    Some(found.label(format!("{} for `yes`, and {} for `no`", yes.len(), no.len())))
}

/// The model is blind to letter case and spacing.
fn overlaps([yes, no]: &[Vec<Placed<'_>>; 2]) -> Vec<Diagnostic> {
    let key = |text: &str| Vec::from_iter(text.to_lowercase().split_whitespace()).join(" ");
    let meant: HashMap<String, Place> = yes.iter().map(|(text, at)| (key(text), *at)).collect();
    let warning = |(text, place): &Placed<'_>| {
        let other = *meant.get(&key(text))?;
        let message = format!("the example {text:?} is on both sides");
        Some(
            Diagnostic::new(Code::ExampleOverlap, *place, message)
                .label("a `no` here")
                .related(other, "a `yes` here")
                .help("remove it from one of the two"),
        )
    };
    no.iter().filter_map(warning).collect()
}
