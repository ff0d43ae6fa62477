//! All that the interpreter knows of a model.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::pack::concept::Concept;
use crate::pack::display_name;
use crate::text::{Document, Span};

/// Scores text. The same arguments always give the same answer.
pub(crate) trait Scorer: Debug + Send + Sync + RefUnwindSafe {
    /// The position of a learned concept among a [`Reading`]'s logits.
    fn head(&self, name: &str) -> Option<usize>;

    /// Reads the sentences of one text, each given with its offset, for every head at once.
    fn read(&self, sentences: &[(u32, String)], setting: &Setting) -> Reading;

    /// What each text is about, by itself, as a vector of length 1. See [`similarity`].
    fn embed(&self, texts: &[&str]) -> Vec<Vec<f32>>;

    /// What a concept's examples are fitted on: as [`Scorer::embed`], with how each text is put.
    /// Built packs hold weights for these, so they may never change.
    fn features(&self, texts: &[&str]) -> Vec<Vec<f32>>;
}

/// The dot product. Of two embeddings it is their cosine, which is near 1 for a paraphrase.
pub(crate) fn similarity(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// A score. It has four places, so that what a rule compares is what its evidence shows.
pub(crate) fn probability(logit: f32) -> f64 {
    (1e4 / (1.0 + f64::from(-logit).exp())).round() / 1e4
}

/// What was said just before a turn. The default is a text that stands alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Setting {
    pub(crate) is_reply: bool,
    /// The prose of the user's previous turn.
    pub(crate) user: String,
    /// That of the assistant's, which a reply is read without.
    pub(crate) assistant: String,
}

impl Setting {
    pub(super) fn new(is_reply: bool, user: &mut Document, assistant: &mut Document) -> Setting {
        let assistant = if is_reply { String::new() } else { ends_of_prose(assistant) };
        Setting { is_reply, user: ends_of_prose(user), assistant }
    }
}

/// The model reads only a few dozen words at either end of an earlier turn.
fn ends_of_prose(turn: &mut Document) -> String {
    const KEPT: usize = 2048;
    let mut sentences = Vec::new();
    turn.sentences(turn.whole(), &mut sentences);
    let mut prose = Vec::from_iter(sentences.iter().map(|it| turn.blanked(it.span))).join(" ");
    if prose.len() > 2 * KEPT {
        let middle = prose.floor_char_boundary(KEPT)..prose.floor_char_boundary(prose.len() - KEPT);
        prose.replace_range(middle, " ");
    }
    prose
}

/// A text's tokens, with a logit from each head.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    /// The word that each token is from, in order.
    pub(crate) words: Vec<Span>,
    /// A row for each token.
    pub(crate) logits: Vec<f32>,
}

impl Reading {
    /// The tokens of the words that overlap `span`, each with its word and its logit.
    fn tokens(&self, head: usize, span: Span) -> impl ExactSizeIterator<Item = (Span, f32)> {
        let first = self.words.partition_point(|word| word.end <= span.start);
        let tokens = first..self.words.partition_point(|word| word.start < span.end);
        let heads = self.logits.len() / self.words.len().max(1);
        tokens.map(move |token| (self.words[token], self.logits[token * heads + head]))
    }

    /// The mean over the span's tokens, if it has any.
    pub(super) fn logit(&self, head: usize, span: Span) -> Option<f32> {
        let tokens = self.tokens(head, span);
        let count = tokens.len();
        (count > 0).then(|| tokens.map(|(_, logit)| logit).sum::<f32>() / count as f32)
    }

    /// From the first to the last of the span's words that has a token which counts.
    pub(super) fn extent(
        &self,
        head: usize,
        span: Span,
        counts: impl Fn(f32) -> bool,
    ) -> Option<Span> {
        let words = self.tokens(head, span).filter(|(_, logit)| counts(*logit));
        words.map(|(word, _)| word).reduce(|first, last| Span { end: last.end, ..first })
    }
}

/// A pack's concepts, parallel to the program's, and what scores them.
#[derive(Debug, Default)]
pub(super) struct Concepts {
    /// Absent if the pack needs no model, or the compiler linked it, which never waits for one.
    pub(super) scorer: Option<Arc<dyn Scorer>>,
    pub(super) list: Vec<LinkedConcept>,
}

#[derive(Debug)]
pub(super) struct LinkedConcept {
    pub(super) name: String,
    pub(super) threshold: f64,
    /// Absent without a scorer.
    pub(super) method: Option<Method>,
}

#[derive(Debug)]
pub(super) enum Method {
    Head(usize),
    Linear { weights: Vec<f32>, bias: f32 },
}

impl Concepts {
    pub(super) fn link(concepts: &[Concept], scorer: Option<Arc<dyn Scorer>>) -> Concepts {
        let method = |concept: &Concept| {
            let scorer = scorer.as_ref()?;
            match &concept.fitted {
                Some(it) => Some(Method::Linear { weights: it.weights()?, bias: it.bias as f32 }),
                None => scorer.head(concept.learned.as_ref()?).map(Method::Head),
            }
        };
        let link = |concept: &Concept| LinkedConcept {
            name: display_name(&concept.name).to_owned(),
            threshold: concept.threshold,
            method: method(concept),
        };
        Concepts { list: concepts.iter().map(link).collect(), scorer }
    }

    /// Whether a turn's [`Setting`] is worth keeping.
    pub(super) fn read_in_context(&self) -> bool {
        self.list.iter().any(|concept| matches!(concept.method, Some(Method::Head(_))))
    }
}
