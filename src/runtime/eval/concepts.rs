//! `means`, `score` and `passage`. The model reads a text once, however many rules ask about it.

use foldhash::HashMap;

use super::evidence::{MOST_EVIDENCE, Note};
use super::value::{Part, Value};
use super::{Evaluator, Step};
use crate::pack::Sense;
use crate::runtime::linked::NodeId;
use crate::runtime::scorer::{LinkedConcept, Method, Reading, Scorer, probability, similarity};
use crate::text::{Document, Region, Span};

/// What the model costs for a byte. It lets the rules read about 250 kB in one message.
const STEPS_PER_BYTE: usize = 448;

/// What a sentence costs besides, in bytes.
const SENTENCE_BYTES: usize = 4;

/// A rule that asks about one sentence will usually ask about the next, and a batch is faster.
const BATCH: usize = 8;

/// What the model has made of one document.
#[derive(Debug, Default)]
pub(in crate::runtime) struct Scored {
    generation: u64,
    sentences: Vec<Region>,
    reading: Option<Reading>,
    /// By the span of a sentence or of a part of one, its logit for each concept that was fitted.
    fitted: HashMap<Span, Vec<f32>>,
}

impl Scored {
    fn follow(&mut self, document: &mut Document) {
        if self.generation != document.generation() {
            *self = Scored { generation: document.generation(), ..Scored::default() };
            document.sentences(document.whole(), &mut self.sentences);
        }
    }

    fn is_sentence(&self, span: Span) -> bool {
        self.sentences.binary_search_by_key(&span, |sentence| sentence.span).is_ok()
    }
}

fn cost(spans: impl Iterator<Item = Span>) -> usize {
    spans
        .map(|span| span.range().len() + SENTENCE_BYTES)
        .sum::<usize>()
        .saturating_mul(STEPS_PER_BYTE)
}

impl Evaluator<'_> {
    pub(super) fn sense(&mut self, op: Sense, text: NodeId, concept: u32) -> Step<Value> {
        let Some(part) = self.part(text)? else { return Ok(Value::Unknown) };
        let Some(scores) = self.scores(part, concept)? else {
            self.context.lacked_model = true;
            return Ok(Value::Unknown);
        };
        let LinkedConcept { threshold, method, .. } = &self.linked.concepts.list[concept as usize];
        let best = scores.iter().copied().rev().max_by(|one, other| one.1.total_cmp(&other.1));
        let meant = scores.into_iter().filter(|(_, score)| score >= threshold);
        let note = |(span, score): (Span, f64)| {
            let score = (score * 1e4).round() as u16;
            Note::Scored { source: part.source, span, concept, score }
        };
        Ok(match op {
            Sense::Means => {
                self.memo.notes.extend(meant.take(MOST_EVIDENCE).map(note));
                Value::Bool(best.is_some_and(|(_, score)| score >= *threshold))
            }
            Sense::Score => {
                self.memo.notes.extend(best.map(note));
                Value::Number(best.map_or(0.0, |(_, score)| score))
            }
            Sense::Passage => {
                let (said, whole) = (self.context.said(part.source), part.region.span);
                let span = match (method, best, &said.scored.reading) {
                    (Some(Method::Head(head)), Some(_), Some(reading)) => reading
                        .extent(*head, whole, |logit| probability(logit) >= *threshold)
                        .map(|words| widened(said.document.text(), words, whole)),
                    _ => best.filter(|(_, score)| score >= threshold).map(|(span, _)| span),
                };
                Part { region: Region { span: span.unwrap_or(whole), ..part.region }, ..part }
                    .into()
            }
        })
    }

    /// Each sentence of a text, cut to that text, with its score. Nothing without the model.
    fn scores(&mut self, part: Part, concept: u32) -> Step<Option<Vec<(Span, f64)>>> {
        let mut pieces = Vec::new();
        self.context.document(part.source).sentences(part.region, &mut pieces);
        self.budget.spend(pieces.len() + part.region.span.range().len() / 4)?;
        let concepts = &self.linked.concepts;
        let logits = match (&concepts.scorer, &concepts.list[concept as usize].method) {
            _ if pieces.is_empty() => Vec::new(),
            (Some(scorer), Some(Method::Head(head))) => {
                let reading = self.reading(&**scorer, part)?;
                pieces.iter().map(|piece| reading.logit(*head, piece.span)).collect()
            }
            (Some(scorer), Some(Method::Linear { .. })) => {
                let fitted = self.embedded(&**scorer, part, &pieces)?;
                pieces.iter().map(|piece| Some(fitted[&piece.span][concept as usize])).collect()
            }
            _ => return Ok(None),
        };
        let scores = pieces.iter().zip(logits);
        Ok(Some(scores.filter_map(|(it, logit)| Some((it.span, probability(logit?)))).collect()))
    }

    /// The whole of the document that has `part`, read in its setting.
    fn reading(&mut self, scorer: &dyn Scorer, part: Part) -> Step<&Reading> {
        let said = self.context.said(part.source);
        said.scored.follow(&mut said.document);
        if said.scored.reading.is_none() {
            let spans = said.scored.sentences.iter().map(|sentence| sentence.span);
            self.budget.spend(cost(spans.clone()))?;
            let sentences = Vec::from_iter(spans.map(|it| (it.start, said.document.blanked(it))));
            let setting = said.setting.clone().unwrap_or_default();
            said.scored.reading = Some(scorer.read(&sentences, &setting));
        }
        Ok(said.scored.reading.get_or_insert_default())
    }

    /// The logits of at least these pieces, each read by itself.
    fn embedded(
        &mut self,
        scorer: &dyn Scorer,
        part: Part,
        pieces: &[Region],
    ) -> Step<&HashMap<Span, Vec<f32>>> {
        let said = self.context.said(part.source);
        let scored = &mut said.scored;
        scored.follow(&mut said.document);
        let is_new = |region: &&Region| !scored.fitted.contains_key(&region.span);
        let mut wanted: Vec<Span> = pieces.iter().filter(is_new).map(|it| it.span).collect();
        if let [only] = wanted[..]
            && scored.is_sentence(only)
        {
            let next = scored.sentences.partition_point(|sentence| sentence.span <= only);
            wanted.extend(
                scored.sentences[next..].iter().take(BATCH - 1).filter(is_new).map(|it| it.span),
            );
        }
        if wanted.is_empty() {
            return Ok(&scored.fitted);
        }
        // Every sentence is paid for at the start, so that a text past the limit is refused at once.
        if scored.fitted.is_empty() {
            self.budget.spend(cost(scored.sentences.iter().map(|sentence| sentence.span)))?;
        }
        self.budget
            .spend(cost(wanted.iter().copied().filter(|span| !scored.is_sentence(*span))))?;
        let texts = Vec::from_iter(wanted.iter().map(|span| said.document.blanked(*span)));
        let embeddings = scorer.features(&Vec::from_iter(texts.iter().map(String::as_str)));
        for (span, embedding) in wanted.into_iter().zip(embeddings) {
            let logits = self.linked.concepts.list.iter().map(|concept| match &concept.method {
                Some(Method::Linear { weights, bias }) => similarity(weights, &embedding) + bias,
                _ => 0.0,
            });
            scored.fitted.insert(span, logits.collect());
        }
        Ok(&scored.fitted)
    }
}

/// The model takes `don't` or `$5.50` as several words, so a passage grows to the next space.
fn widened(text: &str, words: Span, whole: Span) -> Span {
    let (start, end) = (words.start.max(whole.start), words.end.min(whole.end));
    let before = text[whole.start as usize..start as usize].rsplit(char::is_whitespace).next();
    let after = text[end as usize..whole.end as usize].split(char::is_whitespace).next();
    let start = start - before.map_or(0, str::len) as u32;
    let end = end + after.map_or(0, str::len) as u32;
    let kept = text[start as usize..end as usize].trim_end_matches([',', ';', ':']);
    Span { start, end: start + kept.len() as u32 }
}
