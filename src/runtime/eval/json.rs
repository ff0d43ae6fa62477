//! Operations on JSON. Nothing is converted: a value of another type than is wanted is unknown.

use super::evidence::Note;
use super::texts::BYTES_PER_STEP;
use super::value::{List, Text, Value};
use super::{Evaluator, Step};
use crate::pack::{Comparison, Member, Scalar};
use crate::runtime::calls::{Field, Spot};
use crate::runtime::json::{Shape, encode_bool, encode_number, encode_text};
use crate::runtime::linked::NodeId;

impl Evaluator<'_> {
    pub(super) fn json(&self, spot: Spot) -> Value {
        if self.context.calls.json(spot).is_null() { Value::Unknown } else { Value::Json(spot) }
    }

    /// A JSON bool, number or string as a plain value. Anything else stays as it is.
    pub(super) fn plain(&self, value: Value) -> Value {
        let Value::Json(spot) = value else { return value };
        match self.context.calls.json(spot).shape() {
            Shape::Bool(value) => Value::Bool(value),
            Shape::Number(value) => Value::Number(value),
            Shape::String(_) => Value::Text(Text::OfCall(spot)),
            _ => value,
        }
    }

    pub(super) fn read_as(&mut self, to: Scalar, of: NodeId) -> Step<Value> {
        let json = self.value(of)?;
        let value = match (to, self.plain(json)) {
            // What is done with a string decides whether all of it is evidence.
            (Scalar::Text, text @ Value::Text(_)) => return Ok(text),
            (Scalar::Bool, value @ Value::Bool(_)) | (Scalar::Number, value @ Value::Number(_)) => {
                value
            }
            _ => Value::Unknown,
        };
        self.note_json(json);
        Ok(value)
    }

    pub(super) fn get(&mut self, of: NodeId, key: NodeId, of_text: Option<Member>) -> Step<Value> {
        let of = self.value(of)?;
        let (of, key) = (self.plain(of), self.value(key)?);
        let (spot, node) = match (of, self.plain(key), of_text) {
            (Value::Text(_), _, Some(member)) => return self.member(member, of),
            (Value::Json(spot), Value::Text(key), _) => (spot, self.member_node(spot, key)?),
            (Value::Json(spot), Value::Number(at), _) if at >= 0.0 && at.fract() == 0.0 => {
                let Shape::Array(mut nodes) = self.context.calls.json(spot).shape() else {
                    return Ok(Value::Unknown);
                };
                (spot, nodes.nth(at as usize))
            }
            _ => return Ok(Value::Unknown),
        };
        Ok(node.map_or(Value::Unknown, |node| self.json(Spot { node, ..spot })))
    }

    /// Arguments that can't be read here may yet have the member for the tool, so nothing is known
    /// to be missing from them. Otherwise `not known(call.args.force)` would let them through.
    pub(super) fn is_known(&mut self, of: NodeId, rests_on_arguments: bool) -> Step<Value> {
        let is_known = !matches!(self.value(of)?, Value::Unknown);
        let is_in_doubt = !is_known && rests_on_arguments && !self.has_plain_arguments();
        Ok((!is_in_doubt).then_some(is_known).into())
    }

    /// Whether the call being judged has an object for its arguments, or none at all.
    fn has_plain_arguments(&mut self) -> bool {
        let calls = &mut self.context.calls;
        let input = Spot::whole(calls.earlier() as u32, Field::Input);
        match calls.parse(input) {
            Some(root) => matches!(calls.json(root).shape(), Shape::Object(_) | Shape::Null),
            None => calls.written(input).trim().is_empty(),
        }
    }

    fn member_node(&mut self, object: Spot, key: Text) -> Step<Option<u32>> {
        self.with_string(key, |this, key| Ok(this.context.calls.json(object).member(key)))
    }

    /// How many elements or members it has.
    pub(super) fn size(&mut self, spot: Spot) -> Value {
        self.memo.notes.push(Note::Json(spot));
        match self.context.calls.json(spot).shape() {
            Shape::Array(nodes) | Shape::Object(nodes) => Value::Number(nodes.len() as f64),
            _ => Value::Unknown,
        }
    }

    pub(super) fn elements(&self, spot: Spot) -> Option<List> {
        let Shape::Array(nodes) = self.context.calls.json(spot).shape() else { return None };
        Some(List::Elements(Spot { node: nodes.start, ..spot }, nodes.len() as u32))
    }

    pub(super) fn position_in_array(&mut self, of: NodeId) -> Step<Value> {
        let Value::Json(spot) = self.value(of)? else { return Ok(Value::Unknown) };
        let position = self.context.calls.json(spot).position();
        Ok(position.map_or(Value::Unknown, |position| Value::Number(position.into())))
    }

    /// Compares two values, of which one or both are JSON.
    pub(super) fn compare_json(
        &mut self,
        op: Comparison,
        left: Value,
        right: Value,
    ) -> Step<Option<bool>> {
        let is_equality = matches!(op, Comparison::Equal | Comparison::NotEqual);
        self.note_json(left);
        self.note_json(right);
        match (self.plain(left), self.plain(right)) {
            (left @ Value::Text(_), right @ Value::Text(_)) => self.compare(op, left, right),
            (Value::Number(_), Value::Number(_)) | (Value::Json(_), Value::Json(_))
                if is_equality && matches!((left, right), (Value::Json(_), Value::Json(_))) =>
            {
                let (left, right) = (self.encoded(left)?, self.encoded(right)?);
                Ok((left[0] == right[0]).then_some((left == right) == (op == Comparison::Equal)))
            }
            (left @ Value::Number(_), right @ Value::Number(_)) => self.compare(op, left, right),
            (left @ Value::Bool(_), right @ Value::Bool(_)) if is_equality => {
                self.compare(op, left, right)
            }
            _ => Ok(None),
        }
    }

    /// Whether an array has this element, or an object this key.
    pub(super) fn is_in_json(&mut self, item: Value, spot: Spot) -> Step<Option<bool>> {
        let mut is_in = Some(false);
        match (self.context.calls.json(spot).shape(), self.plain(item)) {
            (Shape::Object(_), Value::Text(key)) => {
                is_in = Some(self.member_node(spot, key)?.is_some())
            }
            (Shape::Array(nodes), known) if !matches!(known, Value::Unknown) => {
                self.budget.spend(nodes.len())?;
                let mark = self.memo.notes.len();
                for node in nodes {
                    let element = self.json(Spot { node, ..spot });
                    match self.compare(Comparison::Equal, item, element)? {
                        Some(true) => return Ok(Some(true)),
                        Some(false) => {}
                        None => is_in = None,
                    }
                    self.memo.notes.truncate(mark);
                }
            }
            _ => is_in = None,
        }
        self.note_json(item);
        Ok(is_in)
    }

    /// Bytes that two values share exactly if they are equal, of which the first gives the type.
    /// None, for a value that equals nothing.
    pub(super) fn encoded(&mut self, value: Value) -> Step<Vec<u8>> {
        let mut out = Vec::new();
        match value {
            Value::Json(spot) => self.context.calls.json(spot).encode(&mut out),
            Value::Bool(value) => encode_bool(value, &mut out),
            Value::Number(value) => encode_number(value, "", &mut out),
            Value::Text(text) => encode_text(&self.string(text), &mut out),
            _ => {}
        }
        self.budget.spend(out.len() / BYTES_PER_STEP)?;
        Ok(out)
    }

    fn note_json(&mut self, value: Value) {
        if let Value::Json(spot) = value {
            self.memo.notes.push(Note::Json(spot));
        }
    }

    /// Notes those of the texts that are JSON strings.
    pub(super) fn note_strings<const N: usize>(&mut self, texts: [Text; N]) {
        for text in texts {
            if let Text::OfCall(spot) = text
                && !spot.is_whole()
            {
                self.memo.notes.push(Note::Json(spot));
            }
        }
    }
}
