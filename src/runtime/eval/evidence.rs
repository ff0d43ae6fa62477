//! What a value rests on.
//!
//! Evaluating leaves cheap [`Note`]s. Where one operand or element decides a value, the notes of
//! the others are dropped. Only those that reach a verdict or a delta become [`Evidence`].

use foldhash::HashSet;

use super::value::Part;
use super::{Evaluator, Step};
use crate::pack::Signal;
use crate::runtime::calls::Spot;
use crate::runtime::context::{Place, Source};
use crate::runtime::outcome::Evidence;
use crate::text::{LexiconId, Span};

/// The most spans of evidence for one verdict or delta.
pub(in crate::runtime) const MOST_EVIDENCE: usize = 20;
/// The most bytes of a JSON value that are quoted.
const LONGEST_VALUE: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Note {
    /// Every match of a lexicon in a text.
    Matches(Part, LexiconId),
    /// One match, or else a question mark.
    Words(Source, Span, Option<LexiconId>),
    /// Every match of a running search, or the one at this position.
    Running(u32, Option<u32>),
    /// A sentence, or a part of one, with its score in ten-thousandths.
    Scored {
        source: Source,
        span: Span,
        concept: u32,
        score: u16,
    },
    /// A JSON value that was compared or counted.
    Json(Spot),
    Signal(u32),
    Missing(u32),
}

impl Note {
    pub(super) fn is_of_signal(self) -> bool {
        matches!(self, Note::Signal(_) | Note::Missing(_))
    }
}

/// Bounds the notes from `mark` on, losing none that could be shown.
pub(super) fn thin(notes: &mut Vec<Note>, mark: usize) {
    if notes.len() - mark <= 4 * MOST_EVIDENCE {
        return;
    }
    let (mut seen, mut of_text) = (HashSet::default(), 0);
    for note in notes.split_off(mark) {
        if (note.is_of_signal() || of_text < MOST_EVIDENCE) && seen.insert(note) {
            of_text += usize::from(!note.is_of_signal());
            notes.push(note);
        }
    }
}

impl Evaluator<'_> {
    pub(in crate::runtime) fn forget_evidence(&mut self) {
        self.memo.notes.clear();
    }

    /// Sets `names` to those of the absent signals that were met, reusing its strings.
    pub(in crate::runtime) fn missing(&self, signals: &[Signal], names: &mut Vec<String>) {
        let mut count = 0;
        for note in &self.memo.notes {
            let Note::Missing(signal) = note else { continue };
            let name = &signals[*signal as usize].name;
            if !names[..count].contains(name) {
                match names.get_mut(count) {
                    Some(spare) => spare.clone_from(name),
                    None => names.push(name.clone()),
                }
                count += 1;
            }
        }
        names.truncate(count);
    }

    /// Appends what was noted since the evidence was last forgotten, if the outcome is detailed.
    pub(in crate::runtime) fn evidence(
        &mut self,
        signals: &[Signal],
        out: &mut Vec<Evidence>,
    ) -> Step<()> {
        if !self.is_detailed {
            return Ok(());
        }
        thin(&mut self.memo.notes, 0);
        let mut spans = Vec::new();
        for position in 0..self.memo.notes.len() {
            match self.memo.notes[position] {
                Note::Matches(Part { source, region }, lexicon) => {
                    spans.clear();
                    let (matcher, budget) = (&self.linked.matcher, &mut self.budget);
                    let document = self.context.document(source);
                    document.find(matcher, lexicon, region, MOST_EVIDENCE, budget, &mut spans)?;
                    spans
                        .iter()
                        .for_each(|span| add(out, self.words(source, *span, Some(lexicon))));
                }
                Note::Words(source, span, lexicon) => add(out, self.words(source, span, lexicon)),
                Note::Running(search, only) => {
                    let found = self.context.history.tally(search).found.len();
                    let indices = only.map_or(0..found, |at| at as usize..at as usize + 1);
                    indices.take(MOST_EVIDENCE).for_each(|at| add(out, self.earlier(search, at)));
                }
                Note::Scored { source, span, concept, score } => {
                    let concept = &self.linked.concepts.list[concept as usize].name;
                    add(out, scored(self.words(source, span, None), concept, score));
                }
                Note::Signal(signal) => {
                    if let Some(datum) = self.signals.get(signal) {
                        let signal = signals[signal as usize].name.clone();
                        add(out, Evidence::Signal { signal, value: datum.to_json() });
                    }
                }
                Note::Json(spot) => add(out, self.value_at(spot)),
                Note::Missing(_) => {}
            }
        }
        Ok(())
    }

    fn words(&mut self, source: Source, span: Span, lexicon: Option<LexiconId>) -> Evidence {
        let within = match source {
            Source::Turn(_) | Source::System | Source::Instruction(_) | Source::Prompt(_) => None,
            Source::Summary => Some("candidate.summary".to_owned()),
            Source::Call(spot) => {
                let bytes = self.context.calls.written_range(spot, span);
                let (place, within) = self.context.calls.place(spot, bytes.start);
                let text = self.context.calls.written(spot)[bytes].to_owned();
                let label = lexicon.map_or("is_question", |lexicon| self.label(lexicon));
                return quote(place, text, label, Some(within));
            }
            Source::Scratch(_) => Some("string".to_owned()),
        };
        let (start, end) = (span.start as usize, span.end as usize);
        let text = self.context.document(source).text()[start..end].to_owned();
        let place = self.context.place(source, start);
        quote(place, text, lexicon.map_or("is_question", |lexicon| self.label(lexicon)), within)
    }

    /// A JSON value as it is written, under its key.
    fn value_at(&mut self, spot: Spot) -> Evidence {
        let span = self.context.calls.json(spot).span();
        let (place, within) = self.context.calls.place(spot, span.start);
        let (json, text) = (self.context.calls.json(spot), &self.context.calls.written(spot)[span]);
        let label = match (json.key(), json.position()) {
            (Some(key), _) => format!(".{}", &key[..key.floor_char_boundary(LONGEST_VALUE)]),
            (_, Some(position)) => format!(".[{position}]"),
            _ => ".".to_owned(),
        };
        quote(
            place,
            text[..text.floor_char_boundary(LONGEST_VALUE)].to_owned(),
            &label,
            Some(within),
        )
    }

    fn earlier(&self, search: u32, index: usize) -> Evidence {
        let history = &self.context.history;
        let lexicon = self.label(self.linked.running_searches[search as usize].lexicon);
        quote(
            history.place(search, index),
            history.written(search, index).to_owned(),
            lexicon,
            None,
        )
    }

    fn label(&self, lexicon: LexiconId) -> &str {
        &self.linked.lexicon_labels[lexicon.0 as usize]
    }
}

fn quote(place: Place, text: String, lexicon: &str, within: Option<String>) -> Evidence {
    Evidence::Text {
        turn: place.turn,
        lexicon: lexicon.to_owned(),
        start: place.bytes,
        end: place.bytes + text.len(),
        char_start: place.chars,
        char_end: place.chars + text.chars().count(),
        text,
        within,
    }
}

/// The same words, as the evidence of a concept.
fn scored(words: Evidence, concept: &str, score: u16) -> Evidence {
    let Evidence::Text { turn, text, start, end, char_start, char_end, within, .. } = words else {
        return words;
    };
    let (concept, score) = (concept.to_owned(), f64::from(score) / 1e4);
    Evidence::Concept { turn, concept, score, text, start, end, char_start, char_end, within }
}

fn add(out: &mut Vec<Evidence>, evidence: Evidence) {
    let is_text = |evidence: &Evidence| !matches!(evidence, Evidence::Signal { .. });
    let is_full = is_text(&evidence) && out.iter().filter(|e| is_text(e)).count() >= MOST_EVIDENCE;
    if !is_full && !out.contains(&evidence) {
        out.push(evidence);
    }
}
