//! Names that mean nothing, or two things, and what was probably meant.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::compilation::Compilation;
use super::exports::module_declaring;
use crate::compiler::lower::Wanted;
use crate::compiler::parse::pieces::pieces;
use crate::compiler::report::diagnostic::{Code, Diagnostic, Place, with_article};
use crate::compiler::resolve::claims::{Claim, nothing_to_override};
use crate::compiler::resolve::declarations::{Declaration, Space};
use crate::compiler::resolve::modules::ModuleId;
use crate::compiler::resolve::names::{Lookup, Names};
use crate::compiler::resolve::remedies::remediated;
use crate::compiler::source::db::Db;
use crate::pack::Input;
use crate::pack::types::Type;
use crate::support::suggest::nearest;
use crate::syntax::Span;
use crate::syntax::ast::Keyword;

/// Bounds the comparing of unknown names with known ones, which is quadratic.
const MOST_COMPARISONS: usize = 500_000;

pub(crate) fn check(db: &dyn Db, compilation: &Compilation, out: &mut Vec<Diagnostic>) {
    let names = &compilation.names;
    let mut search = Search {
        db,
        names,
        comparisons: 0,
        unparsed: OnceCell::new(),
        import_places: HashMap::default(),
    };
    for (id, decl) in names.decls.iter().enumerate() {
        let ids = remediated(decl).iter().map(|it| (&*it.value, Wanted::Rule, decl.place(it.span)));
        for (name, wanted, place) in compilation.names_used(id).chain(ids) {
            let space = if wanted == Wanted::Rule { Space::Rule } else { Space::Value };
            out.extend(match names.lookup(decl.module, space, name) {
                Lookup::Found(rule) if names.decls[rule].is_about_memory() => {
                    Some(not_a_reply_rule(&names.decls[rule], place))
                }
                Lookup::Found(rule)
                    if names.decls[rule].keyword() == Keyword::Redact
                        && decl.keyword() != Keyword::Test =>
                {
                    let message = format!("`{name}` is a `redact`, which takes no remediation");
                    let error = Diagnostic::new(Code::TypeMismatch, place, message)
                        .label("not a commitment");
                    Some(error.help(
                        "to refuse such a reply, write a commitment that `require`s no match",
                    ))
                }
                Lookup::Found(_) => None,
                Lookup::Ambiguous(one, other) => Some(ambiguous(names, place, [one, other])),
                Lookup::Missing => search.missing(decl.module, name, wanted, place),
            });
        }
    }
    for &(id, lookup) in &names.dangling {
        let decl = &names.decls[id];
        out.extend(match lookup {
            Lookup::Ambiguous(one, other) => {
                Some(ambiguous(names, decl.name_place(), [one, other]))
            }
            _ if decl.is_override() => search.idle_override(decl),
            _ => search.missing(decl.module, decl.name(), Wanted::Lexicon, decl.name_place()),
        });
    }
}

fn not_a_reply_rule(rule: &Declaration, place: Place) -> Diagnostic {
    let message = format!("`{}` is a rule for memory, not for replies", rule.name());
    Diagnostic::new(Code::TypeMismatch, place, message)
        .label("expected a commitment or a boundary")
        .related(rule.name_place(), "declared here")
        .help("only commitments and boundaries have verdicts and remediations")
}

fn ambiguous(names: &Names, place: Place, both: [usize; 2]) -> Diagnostic {
    let [one, other] = both.map(|id| &names.decls[id]);
    Diagnostic::new(Code::DuplicateId, place, format!("`{}` comes from two imports", one.name()))
        .label("this could mean either")
        .related(one.name_place(), "one is declared here")
        .related(other.name_place(), "the other here")
        .help("rename one of them, or start its name with `_` to keep it private to its file")
}

struct Search<'a> {
    db: &'a dyn Db,
    names: &'a Names,
    comparisons: usize,
    /// Words that text which does not parse seems to declare.
    unparsed: OnceCell<HashSet<&'a str>>,
    import_places: HashMap<ModuleId, (Place, &'static str, &'static str)>,
}

impl<'a> Search<'a> {
    /// Nothing, if an error that is already reported may be what hides the declaration.
    fn missing(
        &mut self,
        module: ModuleId,
        name: &str,
        wanted: Wanted,
        place: Place,
    ) -> Option<Diagnostic> {
        if self.may_be_hidden(module, name) {
            return None;
        }
        let (space, noun, declaration) = match wanted {
            Wanted::Rule => (Space::Rule, "rule", format!("commitment {name} {{ … }}")),
            Wanted::Lexicon => (Space::Value, "lexicon", format!("lexicon {name} {{ … }}")),
            Wanted::Concept => (Space::Value, "concept", format!("concept {name} {{ … }}")),
            Wanted::Signal | Wanted::Supplied => {
                (Space::Value, "signal", format!("signal {name}: TYPE"))
            }
            Wanted::Value(_) => {
                (Space::Value, "name", format!("signal {name}: TYPE` or `let {name} = …"))
            }
        };
        let error = Diagnostic::new(Code::UnknownId, place, format!("unknown {noun} `{name}`"));
        let error = error.label("not declared");
        let inputs = Input::ALL.iter().filter(|input| {
            matches!(wanted, Wanted::Value(it) if it.is_none_or(|it| input.scopes().contains(&it)))
        });
        let inputs = inputs.map(|input| input.as_str());
        let member =
            inputs.clone().find(|input| input.split_once('.').is_some_and(|it| it.1 == name));
        let meant = member
            .filter(|_| wanted != Wanted::Value(None))
            .or_else(|| self.nearest(module, name, |it| fits(it, wanted), inputs));
        let error = match meant {
            Some(meant) => error.did_you_mean(meant),
            None => error.help(match Type::of_constant(name).filter(|_| space == Space::Value) {
                Some((of, _)) => {
                    format!("`{name}` is a constant only beside {}", with_article(of.name()))
                }
                None => format!("declare it with `{declaration}`"),
            }),
        };
        Some(self.elsewhere(error, module, space, name))
    }

    fn idle_override(&mut self, decl: &Declaration) -> Option<Diagnostic> {
        let (module, name, space) = (decl.module, decl.name(), decl.space()?);
        if self.may_be_hidden(module, name) {
            return None;
        }
        let mut error = nothing_to_override(Claim::by(decl), &format!("`{name}`"));
        let fits = |other: &Declaration| other.module != module && other.space() == Some(space);
        if let Some(meant) = self.nearest(module, name, fits, [].into_iter()) {
            error = error.did_you_mean(meant);
            error.fixes.reverse();
        }
        Some(self.elsewhere(error, module, space, name))
    }

    fn may_be_hidden(&self, module: ModuleId, name: &str) -> bool {
        let unparsed = self.unparsed.get_or_init(|| {
            let all = self.names.modules.list.iter().flat_map(|it| pieces(self.db, it.file));
            let broken = all.filter(|piece| !piece.parsed.errors.is_empty());
            broken.flat_map(|piece| piece.text.lines()).filter_map(seemingly_declared).collect()
        });
        self.names.modules.list[module].is_incomplete || unparsed.contains(name)
    }

    fn nearest(
        &mut self,
        module: ModuleId,
        name: &str,
        fits: impl Fn(&Declaration) -> bool,
        builtins: impl Iterator<Item = &'a str>,
    ) -> Option<&'a str> {
        if self.comparisons > MOST_COMPARISONS {
            return None;
        }
        self.comparisons += self.names.decls.len();
        let known = self.names.visible(module).filter(|(_, decl)| fits(decl));
        nearest(name, known.map(|(_, decl)| decl.name()).chain(builtins))
    }

    /// Says so if this very name is declared out of reach, which beats any other suggestion.
    fn elsewhere(
        &mut self,
        error: Diagnostic,
        module: ModuleId,
        space: Space,
        name: &str,
    ) -> Diagnostic {
        let (db, names) = (self.db, self.names);
        let declared =
            |space| names.declarations_of(space, name).iter().map(|&id| &names.decls[id]);
        let unseen = declared(space).find(|decl| decl.module != module);
        if let Some(decl) =
            unseen.filter(|decl| decl.is_private() || decl.file.std_path(db).is_none())
        {
            let file = decl.file.name(db);
            let help = if decl.is_private() {
                format!("a name that starts with `_` is private to its file, `{file}`")
            } else {
                format!("`{file}` declares it, but this file does not import that one")
            };
            return error.related(decl.name_place(), "declared here").help(help);
        }
        if let Some(library) = module_declaring(space, name) {
            let (place, before, after) = self.import_place(module);
            let mut error =
                error.help(format!("`std.{library}` declares it: add `import std.{library}`")).fix(
                    format!("Import `std.{library}`"),
                    place,
                    format!("{before}import std.{library}{after}"),
                );
            error.fixes.rotate_right(1);
            return error;
        }
        let other_space = if space == Space::Rule { Space::Value } else { Space::Rule };
        match declared(other_space).find(|decl| names.modules.sees(module, decl.module)) {
            Some(decl) => {
                error.related(decl.name_place(), format!("this is {}", with_article(&decl.noun())))
            }
            None => error,
        }
    }

    /// Where a new import goes, with the line breaks before and after it.
    fn import_place(&mut self, module: ModuleId) -> (Place, &'static str, &'static str) {
        let (db, file) = (self.db, self.names.modules.list[module].file);
        *self.import_places.entry(module).or_insert_with(|| {
            let (line, gap) =
                if file.text(db).contains("\r\n") { ("\r\n", "\r\n\r\n") } else { ("\n", "\n\n") };
            let decls =
                || pieces(db, file).iter().filter_map(|piece| Some((piece.offset, piece.decl()?)));
            let after = |keyword| {
                let (offset, decl) = decls().rfind(|(_, decl)| decl.keyword.value == keyword)?;
                // A comment on the same line stays with what it is about.
                let rest = file.text(db)[offset + decl.span.end..].split(['\r', '\n']).next()?;
                let comment = if rest.trim_start().starts_with("//") { rest.len() } else { 0 };
                Some(offset + decl.span.end + comment)
            };
            let first = || decls().next().map_or(0, |(offset, decl)| offset + decl.full_span.start);
            let (at, before, after) = match (after(Keyword::Import), after(Keyword::Pack)) {
                (Some(end), _) => (end, line, ""),
                (None, Some(end)) => (end, gap, ""),
                (None, None) => (first(), "", gap),
            };
            (Place { file, span: Span::new(at, at) }, before, after)
        })
    }
}

fn fits(decl: &Declaration, wanted: Wanted) -> bool {
    match wanted {
        Wanted::Value(_) => matches!(decl.keyword(), Keyword::Signal | Keyword::Let),
        Wanted::Lexicon => decl.keyword() == Keyword::Lexicon,
        Wanted::Signal | Wanted::Supplied => decl.keyword() == Keyword::Signal,
        Wanted::Concept => decl.keyword() == Keyword::Concept,
        Wanted::Rule => decl.has_verdicts(),
    }
}

/// `NAME`, in a line such as `lexcion NAME {`, whose keyword is misspelt.
fn seemingly_declared(line: &str) -> Option<&str> {
    let (head, _) = line.split_once(['{', '=', ':'])?;
    let mut words = head.split_whitespace();
    let (first, name) = (words.next()?, words.next()?);
    let is_clause = matches!(first, "needs" | "when" | "require" | "about" | "and" | "or" | "not");
    (!is_clause && words.next().is_none()).then_some(name)
}
