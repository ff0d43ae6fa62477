//! One text, and the questions that can be asked of it and of its parts.

use std::borrow::Cow;

use super::evaluate::Evaluator;
use super::hits::{self, Hits};
use super::index::Coverage;
use super::layer::Layer;
use super::layout::Layout;
use super::markdown::may_have_links;
use super::matcher::NodeId;
use super::pattern::Haystack;
use super::{Budget, LexiconId, Matcher, OutOfBudget, Region, Span, overlapping, words};

/// One text, with whatever has been worked out about it. Everything is computed on first use, and
/// once. Between two calls of `set_text`, a document must meet only one matcher.
#[derive(Debug, Default)]
pub(crate) struct Document {
    text: String,
    layout: Layout,
    /// The text, and its prose if that is less.
    layers: Box<[Layer; 2]>,
    may_have_links: Option<bool>,
    generation: u64,
}

impl Document {
    /// Starts over on another text of less than 4 GiB, keeping the buffers.
    pub(crate) fn set_text(&mut self, text: &str) {
        self.text.clear();
        self.text.push_str(text);
        self.layout.forget();
        self.may_have_links = None;
        self.layers.iter_mut().for_each(Layer::forget);
        self.generation += 1;
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Changes whenever the text is set.
    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    pub(crate) fn whole(&self) -> Region {
        Region { span: Span::new(0, self.text.len()), prose: false }
    }

    /// The original text of a region.
    pub(crate) fn slice(&mut self, region: Region) -> Cow<'_, str> {
        if !region.prose {
            return Cow::Borrowed(&self.text[region.span.range()]);
        }
        let mut prose = Cow::Borrowed("");
        self.layout
            .markup(&self.text)
            .for_each_visible(region.span, |part| prose += &self.text[part.range()]);
        prose
    }

    /// The span's text at its full length, with spaces in place of what is not prose.
    pub(crate) fn blanked(&mut self, span: Span) -> String {
        let mut prose = String::new();
        self.layout.markup(&self.text).for_each_visible(span, |part| {
            prose += &" ".repeat((part.start - span.start) as usize - prose.len());
            prose += &self.text[part.range()];
        });
        prose
    }

    /// The original text of a region of prose, with its links but without code blocks and quotes.
    pub(crate) fn quote(&mut self, region: Region) -> String {
        let hidden = &self.layout.markup(&self.text).hidden;
        let hidden = &hidden[hidden.partition_point(|part| part.span.end <= region.span.start)..];
        let within = hidden.iter().take_while(|part| part.span.start < region.span.end);
        let (mut quote, mut start) = (String::new(), region.span.start);
        for block in within.filter(|part| part.is_block()).map(|part| part.span.clip(region.span)) {
            quote += &self.text[Span { start, end: block.start }.range()];
            start = block.end;
        }
        quote + &self.text[Span { start, ..region.span }.range()]
    }

    /// Whether it is already known that the lexicon matches nowhere in the region. It takes a few
    /// loads, so most questions about most sentences need go no further.
    #[inline]
    fn rules_out(&mut self, matcher: &Matcher, lexicon: LexiconId, region: Region) -> bool {
        let layer = self.layer_of(region);
        self.layers[layer].rules_out(matcher.roots[lexicon.0 as usize])
    }

    #[inline]
    fn layer_of(&mut self, region: Region) -> usize {
        usize::from(region.prose && !self.layout.markup(&self.text).hidden.is_empty())
    }

    /// Makes sure that a layer has been scanned for the phrases of `node`.
    #[inline]
    fn scan(
        &mut self,
        which: usize,
        matcher: &Matcher,
        node: NodeId,
        budget: &mut Budget,
    ) -> Result<(), OutOfBudget> {
        let layer = &mut self.layers[which];
        if layer.coverage() == Coverage::Nothing {
            layer.read(
                &self.text,
                if which == 0 { &[] } else { &self.layout.markup(&self.text).hidden },
            );
        }
        let (coverage, index) = matcher.index_for(node);
        if layer.coverage() < coverage {
            layer.scan(coverage, index, budget)?;
        }
        Ok(())
    }

    /// False only if no sentence has any of the lexicons. It does not cut the text into sentences.
    pub(crate) fn may_be_in_a_sentence(
        &mut self,
        matcher: &Matcher,
        lexicons: &[LexiconId],
        budget: &mut Budget,
    ) -> Result<bool, OutOfBudget> {
        // Links are all that a sentence leaves out, so without them the Markdown need not be parsed.
        let prose = *self.may_have_links.get_or_insert_with(|| may_have_links(&self.text));
        let which = self.layer_of(Region { prose, ..self.whole() });
        for lexicon in lexicons {
            let node = matcher.roots[lexicon.0 as usize];
            self.scan(which, matcher, node, budget)?;
            if !self.layers[which].rules_out(node) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn hits<'a>(
        &'a mut self,
        matcher: &'a Matcher,
        lexicon: LexiconId,
        region: Region,
        budget: &'a mut Budget,
    ) -> Result<Hits<'a>, OutOfBudget> {
        let (which, node) = (self.layer_of(region), matcher.roots[lexicon.0 as usize]);
        self.scan(which, matcher, node, budget)?;
        let layer = &mut self.layers[which];
        let window = layer.window(region.span);
        let evaluator =
            Evaluator { matcher, layer, original: &self.text, layout: &mut self.layout, budget };
        evaluator.hits(node, window)
    }

    /// Appends the first `most` of the lexicon's matches in the region: leftmost-longest, not
    /// overlapping, without the cancelled ones.
    #[inline]
    pub(crate) fn find(
        &mut self,
        matcher: &Matcher,
        lexicon: LexiconId,
        region: Region,
        most: usize,
        budget: &mut Budget,
        out: &mut Vec<Span>,
    ) -> Result<(), OutOfBudget> {
        if region.span.is_empty() || self.rules_out(matcher, lexicon, region) {
            return Ok(());
        }
        let read = self.hits(matcher, lexicon, region, budget)?.choose(most, out);
        budget.spend(read)
    }

    /// Appends every match in the region, those that overlap included, so that together they
    /// leave no remnant.
    pub(crate) fn cover(
        &mut self,
        matcher: &Matcher,
        lexicon: LexiconId,
        region: Region,
        budget: &mut Budget,
        out: &mut Vec<Span>,
    ) -> Result<(), OutOfBudget> {
        let hits = self.hits(matcher, lexicon, region, budget)?;
        out.extend(hits::inside(hits.window, hits.spans).map(|hit| hits.normal.to_original(hit)));
        Ok(())
    }

    /// Whether a match in the whole text has any of `span`.
    pub(crate) fn touches(
        &mut self,
        matcher: &Matcher,
        lexicon: LexiconId,
        span: Span,
        budget: &mut Budget,
    ) -> Result<bool, OutOfBudget> {
        let hits = self.hits(matcher, lexicon, self.whole(), budget)?;
        let span = hits.normal.to_normal(span);
        let near = hits::from(span.start.saturating_sub(hits.longest), hits.spans);
        let near = &near[..near.partition_point(|hit| hit.start < span.end)];
        Ok(near.iter().rev().any(|hit| hit.end > span.start))
    }

    /// The leftmost-longest match that has only space and punctuation before it.
    #[inline]
    pub(crate) fn starts_with(
        &mut self,
        matcher: &Matcher,
        lexicon: LexiconId,
        region: Region,
        budget: &mut Budget,
    ) -> Result<Option<Span>, OutOfBudget> {
        if region.span.is_empty() || self.rules_out(matcher, lexicon, region) {
            return Ok(None);
        }
        let (found, read) = self.hits(matcher, lexicon, region, budget)?.opening();
        budget.spend(read).map(|()| found)
    }

    /// The leftmost-longest match that has only space and punctuation after it.
    #[inline]
    pub(crate) fn ends_with(
        &mut self,
        matcher: &Matcher,
        lexicon: LexiconId,
        region: Region,
        budget: &mut Budget,
    ) -> Result<Option<Span>, OutOfBudget> {
        if region.span.is_empty() || self.rules_out(matcher, lexicon, region) {
            return Ok(None);
        }
        let hits = self.hits(matcher, lexicon, region, budget)?;
        let ((found, read), window, patterns) =
            (hits.closing(), hits.window, matcher.bare_patterns(lexicon));
        let overlapped = if patterns.is_empty() { None } else { hits.overlapped_end() };
        budget.spend(read)?;
        let (None, Some(end)) = (found, overlapped) else { return Ok(found) };
        // A pattern's successive matches can step over the one at the end, as `\d\d` does in "123".
        let layer = self.layer_of(region);
        let Layer { normal, tokens, .. } = &self.layers[layer];
        let (haystack, mut found) =
            (Haystack { normal: normal.text(), tokens, window }, Vec::new());
        for &pattern in patterns {
            found.extend(matcher.patterns[pattern].ending_at(haystack, end, budget)?);
        }
        Ok(found.into_iter().min().map(|longest| normal.to_original(longest)))
    }

    /// The sentences of the region's prose, cut to the region.
    fn sentences_in(&mut self, region: Region) -> impl DoubleEndedIterator<Item = Region> {
        let sentences = overlapping(self.layout.sentences(&self.text), region.span);
        let text = &self.text;
        sentences.iter().filter_map(move |sentence| trimmed(text, sentence.clip(region.span)))
    }

    /// Appends the sentences of the region's prose, trimmed, without list or heading markers.
    pub(crate) fn sentences(&mut self, region: Region, out: &mut Vec<Region>) {
        out.extend(self.sentences_in(region));
    }

    pub(crate) fn first_sentence(&mut self, region: Region) -> Option<Region> {
        self.sentences_in(region).next()
    }

    pub(crate) fn last_sentence(&mut self, region: Region) -> Option<Region> {
        self.sentences_in(region).next_back()
    }

    /// Appends the clauses of the region's sentences, without the marks between them.
    pub(crate) fn clauses(&mut self, region: Region, out: &mut Vec<Region>) {
        let first = out.len();
        self.sentences(region, out);
        let last = out.len();
        let marks = self.layout.clause_marks(&self.text);
        for index in first..last {
            let sentence = out[index].span;
            let mut start = sentence.start;
            for mark in overlapping(marks, sentence) {
                out.extend(trimmed(&self.text, Span { start, end: mark.start }.clip(sentence)));
                start = mark.end.min(sentence.end);
            }
            out.extend(trimmed(&self.text, Span { start, end: sentence.end }));
        }
        out.drain(first..last);
    }

    /// Appends the words of the region's sentences.
    pub(crate) fn words(&mut self, region: Region, out: &mut Vec<Region>) {
        let first = out.len();
        self.sentences(region, out);
        let last = out.len();
        let markup = self.layout.markup(&self.text);
        for index in first..last {
            markup.for_each_visible(out[index].span, |part| {
                let text = &self.text[..part.end as usize];
                let words = std::iter::successors(words::next(text, part.start as usize), |word| {
                    words::next(text, word.end)
                });
                out.extend(
                    words.map(|word| Region { span: Span::new(word.start, word.end), prose: true }),
                );
            });
        }
        out.drain(first..last);
    }

    /// The first question mark of the region's prose, outside inline code and URLs.
    pub(crate) fn question_mark(&mut self, region: Region) -> Option<Span> {
        overlapping(self.layout.question_marks(&self.text), region.span).first().copied()
    }
}

/// The prose of `span` without the white space at its edges, unless that is all of it.
fn trimmed(text: &str, span: Span) -> Option<Region> {
    let rest = text[span.range()].trim_start();
    let start = span.end as usize - rest.len();
    (!rest.is_empty())
        .then(|| Region { span: Span::new(start, start + rest.trim_end().len()), prose: true })
}
