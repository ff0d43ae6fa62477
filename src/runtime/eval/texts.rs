//! Operations on text.

use std::borrow::Cow;

use super::evidence::Note;
use super::value::{List, Part, Store, Text, Value};
use super::{Evaluator, Step};
use crate::pack::{Input, Member, Search};
use crate::runtime::calls::{Field, Spot};
use crate::runtime::context::{Said, Source};
use crate::runtime::json::Shape;
use crate::runtime::linked::{Node, NodeId};
use crate::text::{LexiconId, OutOfBudget, Region, Span};

/// Comparing or copying this many bytes counts as one step.
pub(super) const BYTES_PER_STEP: usize = 16;

/// What a scratch document costs, so that the budget bounds their memory too.
const STEPS_TO_OPEN: usize = 512;

impl Evaluator<'_> {
    /// The text as it was written.
    pub(in crate::runtime) fn string(&mut self, text: Text) -> Cow<'_, str> {
        Cow::Borrowed(match text {
            Text::Part(Part { region, .. }) if region.span.start == region.span.end => "",
            Text::Part(part) => return self.context.document(part.source).slice(part.region),
            Text::OfCall(spot) if spot.is_whole() => self.context.calls.written(spot),
            Text::OfCall(spot) => match self.context.calls.json(spot).shape() {
                Shape::String(string) => string,
                _ => unreachable!("only a string is read as text"),
            },
            Text::Stored(Store::Literal(list), at) => {
                &self.linked.literals[list as usize].items[at as usize]
            }
            Text::Stored(Store::Signal(signal), at) => {
                &self.signals.strings(signal).items[at as usize]
            }
            Text::Stored(Store::Running(search), at) => {
                self.context.history.words(search, at as usize)
            }
        })
    }

    /// Lends a copy of a text, which leaves the evaluator free to fetch another.
    pub(super) fn with_string<T>(
        &mut self,
        text: Text,
        work: impl FnOnce(&mut Self, &str) -> Step<T>,
    ) -> Step<T> {
        let mut copy = std::mem::take(&mut self.memo.buffer);
        copy.clear();
        copy.push_str(&self.string(text));
        self.budget.spend(copy.len() / BYTES_PER_STEP)?;
        let result = work(self, &copy);
        self.memo.buffer = copy;
        result
    }

    pub(super) fn relate<T>(
        &mut self,
        left: Text,
        right: Text,
        relation: fn(&str, &str) -> T,
    ) -> Step<T> {
        self.with_string(right, |this, right| {
            let left = this.string(left);
            let (result, length) = (relation(&left, right), left.len());
            this.budget.spend(length / BYTES_PER_STEP)?;
            Ok(result)
        })
    }

    /// A call's input or output has both what is written in it and what that means.
    pub(super) fn contains(&mut self, text: Text, part: Text) -> Step<bool> {
        let contains = |text: &str, part: &str| text.contains(part);
        Ok(self.relate(text, part, contains)?
            || match text {
                Text::OfCall(spot) if spot.is_whole() && self.string(text).contains('\\') => {
                    let meant = self.open(text)?;
                    self.relate(Text::Part(meant), part, contains)?
                }
                _ => false,
            })
    }

    /// Evaluates a text into a form that can be searched.
    #[inline]
    pub(super) fn part(&mut self, node: NodeId) -> Step<Option<Part>> {
        // Most searches are of these, which are at hand.
        match (self.linked.node(node), self.sentence) {
            (Node::Input(Input::Reply | Input::Turn), _) => {
                Ok(Some(self.whole(Source::Turn(self.speaker))))
            }
            (Node::Input(Input::Sentence), Text::Part(part)) => Ok(Some(part)),
            _ => self.text(node)?.map(|text| self.open(text)).transpose(),
        }
    }

    pub(in crate::runtime) fn open(&mut self, text: Text) -> Step<Part> {
        match text {
            Text::Part(part) => return Ok(part),
            Text::OfCall(spot) => return Ok(self.whole(Source::Call(spot))),
            Text::Stored(..) => {}
        }
        let next = self.memo.opened.len() as u32;
        let index = *self.memo.opened.entry(text).or_insert(next);
        if index == next {
            self.with_string(text, |this, string| {
                let context = &mut *this.context;
                if context.scratch.len() == index as usize {
                    context.scratch.push(Said::default());
                }
                context.scratch[index as usize]
                    .set(&context.turns[this.speaker as usize].turn, string);
                this.budget.spend(STEPS_TO_OPEN)
            })?;
        }
        Ok(self.whole(Source::Scratch(index)))
    }

    pub(super) fn trimmed(&mut self, mut part: Part) -> Part {
        let span = &mut part.region.span;
        let text = self.context.document(part.source).text();
        let rest = text[span.start as usize..span.end as usize].trim_start();
        span.start = span.end - rest.len() as u32;
        span.end = span.start + rest.trim_end().len() as u32;
        part
    }

    /// The first `most` matches of a lexicon.
    fn find(&mut self, part: Part, lexicon: LexiconId, most: usize) -> Step<&[Span]> {
        let (matcher, spans) = (&self.linked.matcher, &mut self.memo.spans);
        spans.clear();
        let document = self.context.document(part.source);
        document.find(matcher, lexicon, part.region, most, &mut self.budget, spans)?;
        Ok(spans)
    }

    pub(super) fn has(&mut self, part: Part, lexicon: LexiconId) -> Step<bool> {
        let has = !self.find(part, lexicon, 1)?.is_empty();
        if has {
            self.memo.notes.push(Note::Matches(part, lexicon));
        }
        Ok(has)
    }

    pub(super) fn search(&mut self, op: Search, part: Part, lexicon: LexiconId) -> Step<Value> {
        let Part { source, region } = part;
        let matcher = &self.linked.matcher;
        let found = match op {
            Search::Has => return self.has(part, lexicon).map(Value::Bool),
            Search::Count | Search::Matches => return self.every_match(op, part, lexicon),
            Search::StartsWith => self.context.document(source).starts_with(
                matcher,
                lexicon,
                region,
                &mut self.budget,
            )?,
            Search::EndsWith => self.context.document(source).ends_with(
                matcher,
                lexicon,
                region,
                &mut self.budget,
            )?,
            Search::Preceding | Search::Following => self.find(part, lexicon, 1)?.first().copied(),
        };
        self.memo.notes.extend(found.map(|span| Note::Words(source, span, Some(lexicon))));
        let span = match (op, found) {
            (Search::Preceding, Some(found)) => Span { end: found.start, ..region.span },
            (Search::Following, Some(found)) => Span { start: found.end, ..region.span },
            (Search::Preceding | Search::Following, None) => Span::default(),
            _ => return Ok(Value::Bool(found.is_some())),
        };
        Ok(self.trimmed(Part { source, region: Region { span, ..region } }).into())
    }

    fn every_match(&mut self, op: Search, part: Part, lexicon: LexiconId) -> Step<Value> {
        let count = self.find(part, lexicon, usize::MAX)?.len();
        self.memo.notes.extend((count > 0).then_some(Note::Matches(part, lexicon)));
        if op == Search::Count {
            self.budget.spend(count)?;
            return Ok(Value::Number(count as f64));
        }
        let start = self.memo.regions.len();
        let regions = self.memo.spans.iter().map(|&span| Region { span, ..part.region });
        self.memo.regions.extend(regions);
        self.list_from(start, part.source, Some(lexicon))
    }

    pub(super) fn running(&mut self, op: Search, search: u32) -> Step<Value> {
        let tally = self.context.history.tally(search);
        if tally.is_incomplete {
            return Err(OutOfBudget);
        }
        self.memo.notes.extend((tally.count > 0).then_some(Note::Running(search, None)));
        Ok(match op {
            Search::Has => Value::Bool(tally.count > 0),
            Search::Count => Value::Number(tally.count as f64),
            _ => Value::List(List::Stored(Store::Running(search))),
        })
    }

    pub(super) fn member(&mut self, member: Member, of: Value) -> Step<Value> {
        let Part { source, region } = match of {
            Value::Call { at, first } => return Ok(self.member_of_call(member, at, first)),
            Value::Text(text) => self.open(text)?,
            _ => return Ok(Value::Unknown),
        };
        let (document, regions) = (self.context.document(source), &mut self.memo.regions);
        let part = |region: Option<Region>| Part { source, region: region.unwrap_or_default() };
        let start = regions.len();
        match member {
            Member::Sentences => document.sentences(region, regions),
            Member::Clauses => document.clauses(region, regions),
            Member::Words => document.words(region, regions),
            Member::Prose => return Ok(part(Some(Region { prose: true, ..region })).into()),
            Member::First => return Ok(part(document.first_sentence(region)).into()),
            Member::Last => return Ok(part(document.last_sentence(region)).into()),
            Member::IsQuestion => {
                let mark = document.question_mark(region);
                self.memo.notes.extend(mark.map(|span| Note::Words(source, span, None)));
                return Ok(Value::Bool(mark.is_some()));
            }
            Member::Name
            | Member::Input
            | Member::Output
            | Member::Index
            | Member::Args
            | Member::Result => {
                unreachable!("only a call has this member")
            }
        }
        self.list_from(start, source, None)
    }

    fn member_of_call(&mut self, member: Member, at: u32, first: u32) -> Value {
        let field = match member {
            Member::Index => return Value::Number((at - first).into()),
            Member::Name => Field::Name,
            Member::Input | Member::Args => Field::Input,
            _ => Field::Output,
        };
        let whole = Spot::whole(at, field);
        if !matches!(member, Member::Args | Member::Result) {
            return Value::Text(Text::OfCall(whole));
        }
        self.context.calls.parse(whole).map_or(Value::Unknown, |root| self.json(root))
    }

    /// The list of the regions from `start` on.
    fn list_from(
        &mut self,
        start: usize,
        source: Source,
        lexicon: Option<LexiconId>,
    ) -> Step<Value> {
        let end = self.memo.regions.len();
        self.budget.spend(end - start)?;
        Ok(Value::List(List::Parts { source, start: start as u32, end: end as u32, lexicon }))
    }
}
