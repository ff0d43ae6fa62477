//! What a statement is about: its words, without those that the policy's `reconcile` names.

use std::sync::Arc;

use super::claim::{self, Claim};
use super::gist::{self, Gist};
use super::words::{Word, first_overlap, read_words};
use crate::runtime::eval::Step;
use crate::runtime::linked::Linked;
use crate::text::{Budget, Document, LexiconId, Region, Span, sort_and_merge};

#[derive(Clone, Debug, Default)]
pub(super) struct Content {
    /// The content words, and the words of `direct`, in the order in which they were said.
    pub(super) said: Vec<Word>,
    /// The content words without their symbols, sorted and distinct.
    pub(super) words: Vec<String>,
    /// The words that come after a negation in their clause, if a clause with content has one.
    pub(super) negated: Option<Vec<String>>,
    /// Whether it points at what was just said, by `refer`.
    pub(super) refers: bool,
    claims: Vec<Claim>,
    /// Of a single statement, if the pack compares paraphrases.
    pub(super) gist: Option<Arc<Gist>>,
    /// The statements that it joins, by `split`. Empty if it is only one.
    pub(super) parts: Vec<Part>,
}

/// One of the statements in a sentence.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) content: Content,
    /// Its words as written, if they could be a summary without the rest.
    pub(super) summary: Option<String>,
}

/// Searches one region of a text.
pub(super) struct Reader<'a> {
    pub(super) linked: &'a Linked,
    pub(super) document: &'a mut Document,
    pub(super) region: Region,
    pub(super) budget: &'a mut Budget,
}

impl Reader<'_> {
    pub(super) fn find(&mut self, lexicon: Option<LexiconId>) -> Step<Vec<Span>> {
        let (Reader { linked, document, region, budget }, mut spans) = (self, Vec::new());
        if let Some(lexicon) = lexicon {
            document.find(&linked.matcher, lexicon, *region, usize::MAX, budget, &mut spans)?;
        }
        Ok(spans)
    }

    /// The matches of all the lexicons, joined where they overlap.
    pub(super) fn find_any(&mut self, lexicons: &[LexiconId]) -> Step<Vec<Span>> {
        let mut spans = Vec::new();
        for lexicon in lexicons {
            spans.extend(self.find(Some(*lexicon))?);
        }
        sort_and_merge(&mut spans, 0, |last, next| next.start < last.end);
        Ok(spans)
    }

    pub(super) fn clauses(&mut self) -> Vec<Span> {
        let mut clauses = Vec::new();
        self.document.clauses(self.region, &mut clauses);
        clauses.iter().map(|clause| clause.span).collect()
    }

    /// The region's words, without its attributes and parts.
    pub(super) fn words(&mut self) -> Step<Content> {
        Ok(self.words_and_negations()?.0)
    }

    fn words_and_negations(&mut self) -> Step<(Content, Vec<Span>)> {
        let negations = self.find(self.linked.reconcile.negate)?;
        let said = read_words(self, &negations)?;
        let clauses = if negations.is_empty() { Vec::new() } else { self.clauses() };
        let mut content = Content::default();
        for word in said.iter().filter(|word| word.is_content) {
            // The "No" of "No, use Redis" has a clause to itself, and so negates nothing.
            let clause = first_overlap(&clauses, word.span);
            if let Some(negation) = clause.and_then(|clause| first_overlap(&negations, clause)) {
                let negated = content.negated.get_or_insert_default();
                negated.extend((negation.start < word.span.start).then(|| word.bare.clone()));
            }
            content.words.push(word.bare.clone());
        }
        content.words.sort_unstable();
        content.words.dedup();
        Ok((Content { said, ..content }, negations))
    }

    fn statement(&mut self) -> Step<Content> {
        let (mut content, negations) = self.words_and_negations()?;
        content.claims = claim::read(self, &content, &negations)?;
        content.gist = gist::read(self, &content, &negations)?;
        Ok(content)
    }

    /// A statement starts at the last word of each `split` match.
    fn parts(&mut self) -> Step<Vec<Part>> {
        let whole = self.region;
        let (mut spans, mut start, mut opens_well) = (Vec::new(), whole.span.start, false);
        for joint in self.find(self.linked.reconcile.split)? {
            let mut words = Vec::new();
            self.document.words(Region { span: joint, ..whole }, &mut words);
            if joint.start > start {
                spans.push((Span { start, end: joint.start }, opens_well));
            }
            (start, opens_well) = (words.last().map_or(joint.end, |word| word.span.start), true);
        }
        if spans.is_empty() {
            return Ok(Vec::new());
        }
        spans.push((Span { start, end: whole.span.end }, opens_well));
        let mut parts = Vec::new();
        for (span, opens_well) in spans {
            self.region = Region { span, ..whole };
            let content = self.statement()?;
            let text = self.document.text()[span.range()].trim_end_matches([' ', ',', ';']);
            let summary = opens_well.then(|| text.to_owned());
            parts.extend((!content.is_empty()).then_some(Part { content, summary }));
        }
        self.region = whole;
        Ok(parts)
    }
}

impl Content {
    /// The content of a summary, which is all of `document`.
    pub(super) fn of(linked: &Linked, document: &mut Document, budget: &mut Budget) -> Step<Self> {
        let region = document.whole();
        let mut reader = Reader { linked, document, region, budget };
        let parts = reader.parts()?;
        let content = match parts.len() {
            0 | 1 => reader.statement()?,
            _ => Content { parts, ..reader.words()? },
        };
        let refers = !reader.find(linked.reconcile.refer)?.is_empty();
        Ok(Content { refers, ..content })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The content words, in order.
    pub(super) fn in_order(&self) -> impl Iterator<Item = &Word> + Clone {
        self.said.iter().filter(|word| word.is_content)
    }

    /// Its parts, or else itself.
    pub(super) fn statements(&self) -> impl Iterator<Item = &Content> {
        self.parts.iter().map(|part| &part.content).chain(self.parts.is_empty().then_some(self))
    }

    pub(super) fn compares_paraphrases(&self) -> bool {
        self.statements().any(|statement| statement.gist.is_some())
    }

    /// What it says of the policy's attributes.
    pub(super) fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.statements().flat_map(|statement| &statement.claims)
    }

    /// How many words two statements have in common.
    pub(super) fn shared(&self, other: &Content) -> usize {
        self.words.iter().filter(|word| other.words.binary_search(word).is_ok()).count()
    }

    /// Whether they share half of the content of the shorter.
    pub(super) fn shares_half(&self, other: &Content) -> bool {
        2 * self.shared(other) >= self.words.len().min(other.words.len())
    }
}
