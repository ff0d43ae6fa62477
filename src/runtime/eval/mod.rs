//! Evaluates expressions, in Kleene's three-valued logic: `None` is unknown.

mod catalog;
mod concepts;
mod evidence;
mod json;
mod lists;
mod memo;
mod texts;
mod value;

pub(super) use self::catalog::Catalog;
pub(super) use self::concepts::Scored;
pub(super) use self::evidence::MOST_EVIDENCE;
use self::evidence::{Note, thin};
pub(super) use self::memo::Memo;
use self::value::{List, Store, Value};
pub(super) use self::value::{Part, Text};
use super::context::{Context, Source};
use super::linked::{Level, Linked, Node, NodeId};
use super::signals::{Datum, Signals};
use crate::pack::{Comparison, Input, Search};
use crate::text::{Budget, OutOfBudget, Region, Span};
use crate::vocabulary::{Confidence, Origin, Speaker};

pub(super) type Step<T> = Result<T, OutOfBudget>;

/// Evaluates the expressions of one message, or of one item.
pub(super) struct Evaluator<'a> {
    pub(super) linked: &'a Linked,
    pub(super) context: &'a mut Context,
    pub(super) budget: Budget,
    /// Whether outcomes carry evidence, and the surface of a reply that passed.
    pub(super) is_detailed: bool,
    pub(super) speaker: Speaker,
    signals: &'a Signals,
    memo: &'a mut Memo,
    /// What `sentence` reads.
    sentence: Text,
    /// Where the sentence is in its turn.
    place: Span,
    subject: Subject,
}

/// The candidate or item that memory's rules are looking at.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    pub(super) summary: Text,
    pub(super) confidence: Confidence,
    pub(super) origin: Origin,
    pub(super) mentions: usize,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(
        linked: &'a Linked,
        context: &'a mut Context,
        signals: &'a Signals,
        memo: &'a mut Memo,
        speaker: Speaker,
        budget: Budget,
    ) -> Evaluator<'a> {
        memo.start_message(linked.cache_slots);
        let empty = Text::Part(Part::default());
        Evaluator {
            linked,
            context,
            budget,
            is_detailed: false,
            speaker,
            signals,
            memo,
            sentence: empty,
            place: Span::default(),
            subject: Subject {
                summary: empty,
                confidence: Confidence::Low,
                origin: Origin::Rule,
                mentions: 0,
            },
        }
    }

    /// Makes `sentence` read this text, between the `before` and the `after` of `place`.
    pub(super) fn look_at_sentence(&mut self, sentence: Text, place: Span) {
        (self.sentence, self.place) = (sentence, place);
        self.memo.expire(Level::Sentence);
    }

    pub(super) fn look_at_subject(&mut self, subject: Subject) {
        self.subject = subject;
        self.memo.expire(Level::Candidate);
    }

    /// Evaluates a condition, adding to the evidence.
    pub(super) fn holds(&mut self, clause: NodeId) -> Step<Option<bool>> {
        let regions = self.memo.regions.len();
        let truth = self.truth(clause);
        self.memo.release(regions);
        truth
    }

    pub(super) fn text(&mut self, node: NodeId) -> Step<Option<Text>> {
        Ok(match self.value(node)? {
            Value::Text(text) => Some(text),
            _ => None,
        })
    }

    pub(super) fn whole(&mut self, source: Source) -> Part {
        Part { source, region: self.context.document(source).whole() }
    }

    /// Most of a policy is logic over `has`, so that has a path that builds no [`Value`].
    fn truth(&mut self, node: NodeId) -> Step<Option<bool>> {
        self.budget.spend(1)?;
        Ok(match self.linked.node(node) {
            Node::And(operands) => self.junction(operands, false)?,
            Node::Or(operands) => self.junction(operands, true)?,
            Node::Not(of) => self.truth(*of)?.map(|truth| !truth),
            Node::Search(Search::Has, of, lexicon) => match self.part(*of)? {
                Some(part) => Some(self.has(part, *lexicon)?),
                None => None,
            },
            _ => match self.value(node)? {
                Value::Bool(truth) => Some(truth),
                _ => None,
            },
        })
    }

    /// `and` or `or`, which the first operand that is `decisive` decides.
    fn junction(&mut self, operands: &[NodeId], decisive: bool) -> Step<Option<bool>> {
        let mark = self.memo.notes.len();
        let mut result = Some(!decisive);
        for operand in operands {
            let own = self.memo.notes.len();
            match self.truth(*operand)? {
                Some(truth) if truth == decisive => {
                    if own > mark {
                        self.memo.notes.drain(mark..own);
                    }
                    return Ok(Some(decisive));
                }
                Some(_) => {}
                None => result = None,
            }
        }
        thin(&mut self.memo.notes, mark);
        Ok(result)
    }

    fn value(&mut self, node: NodeId) -> Step<Value> {
        Ok(match *self.linked.node(node) {
            Node::And(_) | Node::Or(_) | Node::Not(_) => self.truth(node)?.into(),
            Node::Bool(value) => Value::Bool(value),
            Node::Number(value) => Value::Number(value),
            Node::String(literal) => Value::Text(Text::Stored(Store::Literal(literal), 0)),
            Node::List(literal) => Value::List(List::Stored(Store::Literal(literal))),
            Node::Constant(position) => Value::Constant(position),
            Node::Input(input) => self.input(input)?,
            Node::Signal(signal) => self.signal(signal),
            Node::Known(signal) => {
                let is_known = self.signals.get(signal).is_some();
                self.memo.notes.extend((!is_known).then_some(Note::Missing(signal)));
                Value::Bool(is_known)
            }
            Node::Variable(out) => self.memo.variables[self.memo.variables.len() - 1 - out],
            Node::Cached { slot, level, of } => match self.memo.recall(slot, level) {
                Some(value) => value,
                None => {
                    let mark = self.memo.notes.len();
                    let value = self.value(of)?;
                    self.memo.keep(slot, level, value, mark);
                    value
                }
            },
            Node::Negate(of) => match self.value(of)? {
                Value::Number(value) => Value::Number(-value),
                _ => Value::Unknown,
            },
            Node::Arithmetic(op, left, right) => match (self.value(left)?, self.value(right)?) {
                (Value::Number(left), Value::Number(right)) => {
                    op.apply(left, right).map_or(Value::Unknown, Value::Number)
                }
                _ => Value::Unknown,
            },
            Node::Compare(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.compare(op, left, right)?.into()
            }
            Node::Length(of) => match self.value(of)? {
                Value::List(list) => Value::Number(self.length(list) as f64),
                Value::Json(spot) => self.size(spot),
                _ => Value::Unknown,
            },
            Node::In { item, list } => self.is_in(item, list)?.into(),
            Node::Quantify { op, list, body, plan } => self.quantify(op, list, body, plan)?,
            Node::Get { of, key, of_text } => self.get(of, key, of_text)?,
            Node::As(to, of) => self.read_as(to, of)?,
            Node::IsKnown { of, rests_on_arguments } => self.is_known(of, rests_on_arguments)?,
            Node::Position(of) => self.position_in_array(of)?,
            Node::Only { when, value } => match self.truth(when)? {
                Some(true) => self.value(value)?,
                Some(false) => Value::Number(0.0),
                None => Value::Unknown,
            },
            Node::Contains { text, part } => match (self.text(text)?, self.text(part)?) {
                (Some(text), Some(part)) => Value::Bool(self.contains(text, part)?),
                _ => Value::Unknown,
            },
            Node::Search(op, of, lexicon) => match self.part(of)? {
                Some(part) => self.search(op, part, lexicon)?,
                None => Value::Unknown,
            },
            Node::Concept(op, text, concept) => self.sense(op, text, concept)?,
            Node::Running(op, search) => self.running(op, search)?,
            Node::OfSystem(member) => {
                Value::List(List::OfSystem(self.context.split_system(member, &mut self.budget)?))
            }
            Node::Member(member, of) => {
                let of = self.value(of)?;
                self.member(member, of)?
            }
        })
    }

    fn compare(&mut self, op: Comparison, left: Value, right: Value) -> Step<Option<bool>> {
        let ordering = match (left, right) {
            (Value::Json(_), _) | (_, Value::Json(_)) => return self.compare_json(op, left, right),
            (Value::Number(left), Value::Number(right)) => left.partial_cmp(&right),
            (Value::Constant(left), Value::Constant(right)) => Some(left.cmp(&right)),
            (Value::Bool(left), Value::Bool(right)) => Some(left.cmp(&right)),
            (Value::Text(left), Value::Text(right)) => {
                self.note_strings([left, right]);
                Some(self.relate(left, right, str::cmp)?)
            }
            _ => None,
        };
        Ok(ordering.map(|ordering| match op {
            Comparison::Equal => ordering.is_eq(),
            Comparison::NotEqual => ordering.is_ne(),
            Comparison::Less => ordering.is_lt(),
            Comparison::LessOrEqual => ordering.is_le(),
            Comparison::Greater => ordering.is_gt(),
            Comparison::GreaterOrEqual => ordering.is_ge(),
        }))
    }

    fn input(&mut self, input: Input) -> Step<Value> {
        let turn = Source::Turn(self.speaker);
        let of_turn = |start, end| Part {
            source: turn,
            region: Region { span: Span { start, end }, prose: false },
        };
        Ok(match input {
            Input::Sentence => Value::Text(self.sentence),
            Input::Reply | Input::Turn => self.whole(turn).into(),
            Input::Prompt => self.whole(Source::Turn(Speaker::User)).into(),
            Input::Previous => self.whole(Source::Turn(self.speaker.other())).into(),
            Input::System => {
                self.context.join_system(&mut self.budget)?;
                self.whole(Source::System).into()
            }
            Input::Before => self.trimmed(of_turn(0, self.place.start)).into(),
            Input::After => {
                let end = self.whole(turn).region.span.end;
                self.trimmed(of_turn(self.place.end, end)).into()
            }
            Input::Calls => Value::List(List::Calls(self.context.calls.turn_start as u32)),
            Input::HistoryCalls => Value::List(List::Calls(0)),
            Input::HistoryPrompts => Value::List(List::Prompts),
            Input::Call => Value::Call { at: self.context.calls.earlier() as u32, first: 0 },
            Input::History => unreachable!("`history` is only read by running searches"),
            Input::Speaker | Input::ItemSpeaker => Value::Constant(self.speaker as u8),
            Input::CandidateSummary | Input::ItemSummary => Value::Text(self.subject.summary),
            Input::CandidateConfidence | Input::ItemConfidence => {
                Value::Constant(self.subject.confidence as u8)
            }
            Input::CandidateOrigin => Value::Constant(self.subject.origin as u8),
            Input::ItemMentions => Value::Number(self.subject.mentions as f64),
        })
    }

    fn signal(&mut self, signal: u32) -> Value {
        let Some(datum) = self.signals.get(signal) else {
            self.memo.notes.push(Note::Missing(signal));
            return Value::Unknown;
        };
        self.memo.notes.push(Note::Signal(signal));
        match datum {
            Datum::Bool(value) => Value::Bool(*value),
            Datum::Number(value) => Value::Number(*value),
            Datum::String(_) => Value::Text(Text::Stored(Store::Signal(signal), 0)),
            Datum::List(_) => Value::List(List::Stored(Store::Signal(signal))),
        }
    }
}
