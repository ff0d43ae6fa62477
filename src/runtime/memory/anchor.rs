//! Finds the sentences that an outside candidate rests on.

use foldhash::HashMap;

use super::content::{Content, Reader};
use crate::message::Candidate;
use crate::runtime::context::Source;
use crate::runtime::eval::{Evaluator, Step};
use crate::text::Region;

pub(super) struct Anchors<'a> {
    sentences: &'a [Region],
    /// The positions of the sentences that have each content word, once a candidate needs them.
    by_word: Option<HashMap<String, Vec<usize>>>,
}

impl<'a> Anchors<'a> {
    pub(super) fn new(sentences: &'a [Region]) -> Anchors<'a> {
        Anchors { sentences, by_word: None }
    }

    /// The positions of the sentences that overlap the quote, else of those tied for most shared
    /// content. A quote that is in the turn but in no sentence, as in a code block, has none.
    pub(super) fn of(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        candidate: &Candidate,
        content: &Content,
    ) -> Step<Vec<usize>> {
        // "Scratch that." has no content to share, so it can only be found as it was written.
        let verbatim = content.is_empty().then_some(candidate.summary.as_str());
        for quote in candidate.quote.as_deref().into_iter().chain(verbatim) {
            if let Some(quoted) = self.quoted(evaluator, quote.trim())? {
                return Ok(quoted);
            }
        }
        self.closest(evaluator, content)
    }

    fn quoted(&self, evaluator: &mut Evaluator<'_>, quote: &str) -> Step<Option<Vec<usize>>> {
        if quote.is_empty() {
            return Ok(None);
        }
        let text = evaluator.context.document(Source::Turn(evaluator.speaker)).text();
        evaluator.budget.spend(text.len() / 16)?;
        let mut quoted: Option<Vec<usize>> = None;
        for (start, _) in text.match_indices(quote) {
            let first = self.sentences.partition_point(|s| s.span.end as usize <= start);
            let last =
                self.sentences.partition_point(|s| (s.span.start as usize) < start + quote.len());
            evaluator.budget.spend(1 + last.saturating_sub(first))?;
            let quoted = quoted.get_or_insert_default();
            quoted.extend(quoted.last().map_or(first, |seen| first.max(seen + 1))..last);
        }
        Ok(quoted)
    }

    fn closest(&mut self, evaluator: &mut Evaluator<'_>, content: &Content) -> Step<Vec<usize>> {
        if self.by_word.is_none() {
            let document = evaluator.context.document(Source::Turn(evaluator.speaker));
            let mut by_word: HashMap<String, Vec<usize>> = HashMap::default();
            for (position, sentence) in self.sentences.iter().enumerate() {
                let (linked, budget) = (evaluator.linked, &mut evaluator.budget);
                let said = Reader { linked, document, region: *sentence, budget }.words()?;
                said.words
                    .into_iter()
                    .for_each(|word| by_word.entry(word).or_default().push(position));
            }
            self.by_word = Some(by_word);
        }
        let mut shared: HashMap<usize, usize> = HashMap::default();
        for positions in content.words.iter().filter_map(|word| self.by_word.as_ref()?.get(word)) {
            evaluator.budget.spend(positions.len())?;
            positions.iter().for_each(|position| *shared.entry(*position).or_default() += 1);
        }
        let most = shared.values().copied().max();
        let mut closest: Vec<usize> = shared
            .into_iter()
            .filter(|(_, count)| Some(*count) == most)
            .map(|(at, _)| at)
            .collect();
        closest.sort_unstable();
        Ok(closest)
    }
}
