//! Gives every lexicon an index, the unnamed ones that expressions spell out included.

use foldhash::HashMap;

use crate::pack::{Entry, Lexicon, LoadError, display_name};
use crate::text::{LexiconId, LexiconSpec, Matcher, SequenceStep, Term};

const LONGEST_LABEL: usize = 80;

pub(super) struct Lexicons<'a> {
    named: HashMap<&'a str, LexiconId>,
    unnamed: HashMap<&'a [Entry], LexiconId>,
    specs: Vec<LexiconSpec<'a>>,
    labels: Vec<String>,
}

impl<'a> Lexicons<'a> {
    pub(super) fn new(declared: &'a [Lexicon]) -> Lexicons<'a> {
        let names = declared.iter().map(|lexicon| lexicon.name.as_str());
        let mut lexicons = Lexicons {
            named: names.clone().zip((0..).map(LexiconId)).collect(),
            unnamed: HashMap::default(),
            specs: Vec::new(),
            labels: names.map(|name| display_name(name).to_owned()).collect(),
        };
        for lexicon in declared {
            lexicons.specs.push(LexiconSpec {
                entries: lexicons.terms(&lexicon.entries),
                except: lexicons.terms(&lexicon.except),
                unless_after: lexicons.terms(&lexicon.unless_after),
            });
        }
        lexicons
    }

    /// The lexicon that matches what any of the entries does.
    pub(super) fn any_of(&mut self, entries: &'a [Entry]) -> LexiconId {
        if let [Entry::Lexicon(name)] = entries {
            return self.named[name.as_str()];
        }
        if let Some(known) = self.unnamed.get(entries) {
            return *known;
        }
        let id = LexiconId(self.specs.len() as u32);
        self.specs.push(LexiconSpec { entries: self.terms(entries), ..LexiconSpec::default() });
        self.labels.push(label(entries));
        self.unnamed.insert(entries, id);
        id
    }

    pub(super) fn compile(self) -> Result<(Matcher, Vec<String>), LoadError> {
        let matcher = Matcher::new(&self.specs).map_err(|(LexiconId(id), error)| {
            let label = self.labels[id as usize].escape_debug();
            LoadError::new(
                crate::vocabulary::ErrorKind::Malformed,
                format!("in the lexicon `{label}`: {error}"),
            )
        })?;
        Ok((matcher, self.labels))
    }

    fn terms(&self, entries: &'a [Entry]) -> Vec<Term<'a>> {
        let term = |entry: &'a Entry| match entry {
            Entry::Phrase(phrase) => Term::Phrase(phrase),
            Entry::Pattern(pattern) => Term::Pattern(pattern),
            Entry::Lexicon(name) => Term::Lexicon(self.named[name.as_str()]),
            Entry::Sequence(steps) => Term::Sequence(
                steps
                    .iter()
                    .map(|step| SequenceStep {
                        gap: step.gap,
                        any_of: self.terms(&step.any_of),
                        optional: step.optional,
                    })
                    .collect(),
            ),
        };
        entries.iter().map(term).collect()
    }
}

fn label(entries: &[Entry]) -> String {
    let mut label = String::new();
    write_entries(entries, &mut label);
    if let Some((cut, _)) = label.char_indices().nth(LONGEST_LABEL) {
        label.replace_range(cut.., "…");
    }
    label
}

fn write_entries(entries: &[Entry], out: &mut String) {
    let bare = matches!(entries, [only] if !matches!(only, Entry::Sequence(_)));
    out.push_str(if bare { "" } else { "[" });
    for (position, entry) in entries.iter().enumerate().take(LONGEST_LABEL) {
        out.push_str(if position == 0 { "" } else { ", " });
        match entry {
            Entry::Phrase(phrase) => out.extend(["\"", phrase, "\""]),
            Entry::Pattern(pattern) => out.extend(["re\"", pattern, "\""]),
            Entry::Lexicon(name) => out.push_str(display_name(name)),
            Entry::Sequence(steps) => {
                for (position, step) in steps.iter().enumerate() {
                    match (position, step.gap) {
                        (0, _) => {}
                        (_, 0) => out.push_str(" + "),
                        (_, gap) => out.push_str(&format!(" ~{gap} ")),
                    }
                    write_entries(&step.any_of, out);
                    out.push_str(if step.optional { "?" } else { "" });
                }
            }
        }
    }
    out.push_str(if bare { "" } else { "]" });
}
