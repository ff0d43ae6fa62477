//! A statement as `paraphrase` reads it: its terms, its sense, and its embedding.

use std::sync::{Arc, OnceLock};

use super::content::{Content, Reader};
use super::words::{Word, covers, first_overlap};
use crate::runtime::eval::Step;
use crate::runtime::scorer::{Scorer, similarity};
use crate::text::{Span, fold};

/// A longer statement says too many things to be another's paraphrase.
const MOST_WORDS: usize = 40;

#[derive(Debug)]
pub(super) struct Gist {
    pub(super) whole: Embedded,
    /// Every word, folded.
    pub(super) words: Vec<String>,
    pub(super) terms: Vec<Term>,
    pub(super) is_negated: bool,
    /// Whether it announces a change, by `revise`.
    pub(super) revises: bool,
    /// Whether it is one of many, by `add`.
    pub(super) adds: bool,
}

/// A content word, or a match of `same` or `distinguish`.
#[derive(Debug)]
pub(super) struct Term {
    pub(super) word: Word,
    pub(super) alone: Embedded,
    /// The entry of `same` that it matches.
    pub(super) group: Option<usize>,
    pub(super) is_value: bool,
    pub(super) is_name: bool,
    pub(super) distinguishes: bool,
}

/// A text, which is embedded when it is first compared.
#[derive(Debug)]
pub(super) struct Embedded {
    scorer: Arc<dyn Scorer>,
    text: String,
    embedding: OnceLock<Vec<f32>>,
}

impl Embedded {
    fn embedding(&self) -> &[f32] {
        self.embedding.get_or_init(|| self.scorer.embed(&[&self.text]).concat())
    }

    pub(super) fn closeness(&self, other: &Embedded) -> f32 {
        similarity(self.embedding(), other.embedding())
    }
}

impl Term {
    /// Whether its letters must be the same to be the same, and not only like.
    pub(super) fn is_exact(&self) -> bool {
        self.is_value || self.is_name || !self.word.symbols.is_empty()
    }

    /// Whether the two are one term, without asking the model.
    pub(super) fn is_form_of(&self, other: &Term) -> bool {
        let (this, that) = (&self.word, &other.word);
        let [these, those] = [this, that].map(|word| word.bare.split('\'').next());
        if self.group.is_some() && self.group == other.group {
            true
        } else if self.is_exact() || other.is_exact() {
            these == those && this.symbols == that.symbols
        } else {
            these == those || this.may_name(that)
        }
    }
}

/// Nothing unless the pack has a `paraphrase`, and its model.
pub(super) fn read(
    reader: &mut Reader<'_>,
    content: &Content,
    negations: &[Span],
) -> Step<Option<Arc<Gist>>> {
    let linked = reader.linked;
    let (Some(lexicons), Some(scorer)) = (&linked.paraphrase, &linked.concepts.scorer) else {
        return Ok(None);
    };
    let mut all = Vec::new();
    reader.document.words(reader.region, &mut all);
    if all.len() > MOST_WORDS {
        return Ok(None);
    }
    let (ignored, negated) =
        (reader.find_any(&lexicons.ignore)?, reader.find_any(&lexicons.negate)?);
    let values = reader.find_any(&lexicons.value)?;
    let distinguishing = reader.find_any(&lexicons.distinguish)?;
    let groups = lexicons.same.iter().map(|group| reader.find(Some(*group)));
    let groups = groups.collect::<Step<Vec<_>>>()?;
    let revises = !reader.find_any(&lexicons.revise)?.is_empty();
    let adds = !reader.find_any(&lexicons.add)?.is_empty();

    let text = reader.document.text();
    let embedded =
        |text: String| Embedded { scorer: Arc::clone(scorer), text, embedding: OnceLock::new() };
    let (mut words, mut terms) = (Vec::new(), Vec::<Term>::new());
    for span in all.iter().map(|word| word.span) {
        let (written, is_first) = (&text[span.range()], words.is_empty());
        words.push(fold(written));
        let said = content.in_order().find(|word| word.span == span);
        // A phrase may take in a value to be sure of itself, as in "over 5", and must not hide it.
        let is_value = said.is_some_and(|word| word.has_digit() || covers(&values, span));
        let group = groups.iter().position(|matches| !is_value && covers(matches, span));
        let distinguishes = covers(&distinguishing, span);
        let counts = said.is_some() && !covers(&negated, span) || distinguishes || group.is_some();
        let is_known = group.is_some() && terms.iter().any(|term| term.group == group);
        if !is_value && (!counts || is_known || covers(&ignored, span)) {
            continue;
        }
        let symbols = said.map(|word| word.symbols.clone()).unwrap_or_default();
        let word =
            Word { bare: fold(written), symbols, span, is_content: true, follows_content: false };
        terms.push(Term {
            alone: embedded(word.bare.clone()),
            group,
            is_value,
            is_name: !is_first && written.contains(char::is_uppercase),
            distinguishes,
            word,
        });
    }
    // "I no longer hate it" is negated twice.
    let reverses = negated.iter().any(|span| first_overlap(negations, *span).is_none());
    Ok(Some(Arc::new(Gist {
        whole: embedded(text[reader.region.span.range()].to_owned()),
        words,
        terms,
        is_negated: content.negated.is_some() != reverses,
        revises,
        adds,
    })))
}
