//! Operations on lists.

use super::evidence::{Note, thin};
use super::texts::BYTES_PER_STEP;
use super::value::{List, Part, Store, Text, Value};
use super::{Evaluator, Step};
use crate::pack::Quantifier;
use crate::runtime::calls::Spot;
use crate::runtime::context::Source;
use crate::runtime::linked::{NodeId, Strings};

/// What putting a string in a set costs, so that the budget bounds the sets' memory too.
const STEPS_TO_INDEX: usize = 8;
/// Up to this length, trying every element costs less than keeping a catalog.
const LONGEST_SCAN: usize = 32;

impl Evaluator<'_> {
    pub(super) fn length(&self, list: List) -> usize {
        match list {
            List::Parts { start, end, .. } => (end - start) as usize,
            List::Calls(first) => self.context.calls.earlier() - first as usize,
            List::Prompts => self.context.prompts.len(),
            List::OfSystem(list) => self.context.system_lists[list as usize].parts.len(),
            List::Elements(_, length) => length as usize,
            List::Stored(Store::Literal(list)) => self.linked.literals[list as usize].items.len(),
            List::Stored(Store::Signal(signal)) => self.signals.strings(signal).items.len(),
            List::Stored(Store::Running(search)) => self.context.history.tally(search).count,
        }
    }

    pub(super) fn element(&mut self, list: List, at: usize) -> Value {
        match list {
            List::Parts { source, start, .. } => {
                Part { source, region: self.memo.regions[start as usize + at] }.into()
            }
            List::Stored(store) => Value::Text(Text::Stored(store, at as u32)),
            List::Calls(first) => Value::Call { at: first + at as u32, first },
            List::Prompts => self.whole(Source::Prompt(at as u32)).into(),
            List::OfSystem(list) => self.context.system_lists[list as usize].parts[at].into(),
            List::Elements(first, _) => self.json(Spot { node: first.node + at as u32, ..first }),
        }
    }

    /// The evidence that one element is, if a lexicon matched it.
    fn note_of(&self, list: List, at: usize) -> Option<Note> {
        match list {
            List::Parts { source, start, lexicon: lexicon @ Some(_), .. } => {
                Some(Note::Words(source, self.memo.regions[start as usize + at].span, lexicon))
            }
            List::Stored(Store::Running(search)) => Some(Note::Running(search, Some(at as u32))),
            _ => None,
        }
    }

    /// Evaluates a list whose elements will be evidence one by one, and not as a whole.
    fn list(&mut self, node: NodeId) -> Step<Value> {
        let mark = self.memo.notes.len();
        let value = self.value(node)?;
        self.memo.notes.extract_if(mark.., |note| !note.is_of_signal()).for_each(drop);
        Ok(value)
    }

    pub(super) fn quantify(
        &mut self,
        op: Quantifier,
        list: NodeId,
        body: NodeId,
        plan: Option<u32>,
    ) -> Step<Value> {
        let list = match self.list(list)? {
            Value::List(list) => list,
            Value::Json(spot) if let Some(elements) = self.elements(spot) => elements,
            _ => return Ok(Value::Unknown),
        };
        match (plan, self.length(list)) {
            (Some(plan), length) if length > LONGEST_SCAN => self.look_up(op, list, body, plan),
            (_, length) => self.scan(op, list, body, 0..length),
        }
    }

    /// The value of `node` with the element at `at` as the innermost variable.
    pub(super) fn value_for(&mut self, list: List, at: usize, node: NodeId) -> Step<Value> {
        let (element, regions) = (self.element(list, at), self.memo.regions.len());
        self.budget.spend(1)?;
        self.memo.variables.push(element);
        let value = self.value(node)?;
        self.memo.variables.pop();
        self.memo.release(regions);
        Ok(value)
    }

    /// The quantifier's value over the elements at these positions, which are in order.
    pub(super) fn scan(
        &mut self,
        op: Quantifier,
        list: List,
        body: NodeId,
        mut positions: impl DoubleEndedIterator<Item = usize>,
    ) -> Step<Value> {
        use Quantifier::{All, Any, Count, First, Last, Sum};
        let mark = self.memo.notes.len();
        let is_of_texts = !matches!(list, List::Calls(_) | List::Elements(..));
        let (mut is_unknown, mut total) = (false, 0.0_f64);
        while let Some(at) = if op == Last { positions.next_back() } else { positions.next() } {
            let own = self.memo.notes.len();
            self.memo.notes.extend(self.note_of(list, at));
            match (op, self.value_for(list, at, body)?) {
                (Any, decided @ Value::Bool(true)) | (All, decided @ Value::Bool(false)) => {
                    self.memo.notes.drain(mark..own);
                    return Ok(decided);
                }
                (First | Last, Value::Bool(true)) => {
                    self.memo.notes.drain(mark..own);
                    return Ok(self.element(list, at));
                }
                // A text that may fit hides which one is first.
                (First, Value::Unknown) if is_of_texts => return Ok(Value::Unknown),
                (Count, Value::Bool(true)) => total += 1.0,
                (Sum, Value::Number(amount)) => total += amount,
                (_, Value::Unknown) => is_unknown = true,
                _ => {}
            }
            if matches!(op, First | Last) && !is_of_texts {
                self.memo.notes.extract_if(own.., |note| !note.is_of_signal()).for_each(drop);
            }
            thin(&mut self.memo.notes, mark);
        }
        Ok(match op {
            First if is_of_texts => Part::default().into(),
            Any | All if !is_unknown => Value::Bool(op == All),
            Count | Sum if !is_unknown && !total.is_nan() => Value::Number(total),
            _ => Value::Unknown,
        })
    }

    pub(super) fn is_in(&mut self, item: NodeId, list: NodeId) -> Step<Option<bool>> {
        let (item, list) = match (self.value(item)?, self.list(list)?) {
            (item, Value::Json(spot)) => return self.is_in_json(item, spot),
            (item, Value::List(list)) if let Value::Text(item) = self.plain(item) => (item, list),
            _ => return Ok(None),
        };
        self.note_strings([item]);
        let position = self.with_string(item, |this, item| this.position(list, item))?;
        self.memo.notes.extend(position.and_then(|at| self.note_of(list, at)));
        Ok(Some(position.is_some()))
    }

    fn position(&mut self, list: List, item: &str) -> Step<Option<usize>> {
        Ok(match list {
            List::Stored(Store::Literal(list)) => {
                self.linked.literals[list as usize].position(item)
            }
            List::Stored(Store::Signal(signal)) => self.signals.strings(signal).position(item),
            List::Stored(Store::Running(search)) => {
                self.context.history.tally(search).positions.get(item).copied()
            }
            List::Calls(_) | List::Elements(..) => unreachable!("their elements are not text"),
            List::Prompts => {
                self.budget.spend(self.context.prompts.len())?;
                self.context.prompts.iter().position(|prompt| prompt.document.text() == item)
            }
            List::OfSystem(list) => {
                self.context.system_lists[list as usize].positions.get(item).copied()
            }
            List::Parts { start, end, .. } if start == end => None,
            List::Parts { source, start, end, .. } => {
                if !self.memo.sets.contains_key(&(start, end)) {
                    let mut items = Vec::new();
                    for region in &self.memo.regions[start as usize..end as usize] {
                        let text = self.context.document(source).slice(*region).into_owned();
                        self.budget.spend(STEPS_TO_INDEX + text.len() / BYTES_PER_STEP)?;
                        items.push(text);
                    }
                    self.memo.sets.insert((start, end), Strings::new(items));
                    self.memo.pin();
                }
                self.memo.sets[&(start, end)].position(item)
            }
        })
    }
}
