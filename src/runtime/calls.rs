//! The tool calls of a conversation. Each is kept as it was written, and is parsed or prepared for
//! searching only once a rule asks.

use std::ops::Range;

use foldhash::HashMap;

use super::context::{Place, Said};
use super::json::{Json, Tree};
use super::meant::{Meant, Shifts};
use crate::message::Message;
use crate::support::CharIndex;
use crate::text::Span;

#[derive(Debug, Default)]
pub(super) struct Calls {
    pub(super) list: Vec<Call>,
    /// Where the calls since the latest user turn start.
    pub(super) turn_start: usize,
    /// Whether those of earlier turns stay.
    pub(super) keeps_all: bool,
    /// Whether the last of the list is being judged, and so is not among the earlier calls.
    pub(super) is_judging: bool,
    /// The positions of the calls that were answered or taken back, in that order.
    pub(super) changes: Vec<u32>,
    /// Counts the times that the list was emptied.
    pub(super) era: u64,
    /// For each id, the calls that have it and may be unanswered, latest last.
    by_id: HashMap<String, Vec<usize>>,
    /// Every call of this turn before this one has its output.
    first_unanswered: usize,
}

#[derive(Debug, Default)]
pub(super) struct Call {
    pub(super) id: Option<String>,
    pub(super) turn: String,
    /// The turn that has its output.
    pub(super) answered_in: Option<String>,
    fields: [Payload; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Field {
    Name,
    Input,
    Output,
}

/// A call's field, or a JSON value in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Spot {
    pub(super) call: u32,
    pub(super) field: Field,
    pub(super) node: u32,
}

impl Spot {
    const WHOLE: u32 = u32::MAX;

    pub(super) fn whole(call: u32, field: Field) -> Spot {
        Spot { call, field, node: Spot::WHOLE }
    }

    pub(super) fn is_whole(self) -> bool {
        self.node == Spot::WHOLE
    }
}

#[derive(Debug, Default)]
struct Payload {
    text: String,
    derived: Option<Box<Derived>>,
}

#[derive(Debug, Default)]
struct Derived {
    /// Absent until it is asked for, and then absent within if the text is not JSON.
    tree: Option<Option<Tree>>,
    /// The whole and the strings that have been searched, by node.
    opened: HashMap<u32, (Said, Shifts)>,
    chars: CharIndex,
}

impl Call {
    pub(super) fn text(&self, field: Field) -> &str {
        &self.fields[field as usize].text
    }
}

impl Calls {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.by_id.clear();
        self.changes.clear();
        self.era += 1;
        (self.turn_start, self.first_unanswered) = (0, 0);
    }

    pub(super) fn start_turn(&mut self) {
        if !self.keeps_all {
            self.clear();
        }
        (self.turn_start, self.first_unanswered) = (self.list.len(), self.list.len());
    }

    /// How many calls come before whatever is being judged.
    pub(super) fn earlier(&self) -> usize {
        self.list.len() - usize::from(self.is_judging)
    }

    /// Gives the call's position.
    pub(super) fn add(&mut self, turn: &str, id: Option<&str>, name: &str, input: &str) -> usize {
        let fields = [name, input, ""].map(|text| Payload { text: text.to_owned(), derived: None });
        let at = self.list.len();
        if let Some(id) = id {
            self.by_id.entry(id.to_owned()).or_default().push(at);
        }
        let (id, turn) = (id.map(str::to_owned), turn.to_owned());
        self.list.push(Call { id, turn, answered_in: None, fields });
        at
    }

    /// Takes back the calls from `length` on, which were only proposed and have no ids.
    pub(super) fn take_back(&mut self, length: usize) {
        // The last was never among the earlier calls.
        self.changes.extend((length + 1..self.list.len()).map(|next| next as u32 - 1));
        self.list.truncate(length);
    }

    /// The position of the call that a tool message answers: the latest with its id. Output proves
    /// a call, so one that the log left out is added.
    pub(super) fn answered_by(&mut self, turn: &str, message: &Message) -> usize {
        let list = &self.list;
        let is_open = |at: &usize| list.get(*at).is_some_and(|call| call.answered_in.is_none());
        while self.first_unanswered < list.len() && !is_open(&self.first_unanswered) {
            self.first_unanswered += 1;
        }
        let id = message.answers.as_deref();
        let same = id.and_then(|id| self.by_id.get_mut(id));
        let named = same.and_then(|same| std::iter::from_fn(|| same.pop()).find(is_open));
        let earliest = Some(self.first_unanswered)
            .filter(is_open)
            .filter(|at| id.is_none() || list[*at].id.is_none());
        named.or(earliest).unwrap_or_else(|| {
            self.add(turn, id, message.tool_name.as_deref().unwrap_or_default(), "")
        })
    }

    pub(super) fn answer(&mut self, at: usize, turn: &str, output: &str) {
        let call = &mut self.list[at];
        call.answered_in = Some(turn.to_owned());
        call.fields[Field::Output as usize] = Payload { text: output.to_owned(), derived: None };
        self.changes.push(at as u32);
    }

    fn payload(&self, spot: Spot) -> &Payload {
        &self.list[spot.call as usize].fields[spot.field as usize]
    }

    fn derived(&mut self, spot: Spot) -> (&str, &mut Derived) {
        let Payload { text, derived } =
            &mut self.list[spot.call as usize].fields[spot.field as usize];
        (text, derived.get_or_insert_default())
    }

    /// The whole field as it was written.
    pub(super) fn written(&self, spot: Spot) -> &str {
        &self.payload(spot).text
    }

    /// The field's outermost value, if it is JSON.
    pub(super) fn parse(&mut self, whole: Spot) -> Option<Spot> {
        let (text, derived) = self.derived(whole);
        let tree = derived.tree.get_or_insert_with(|| Tree::parse(text)).as_ref()?;
        Some(Spot { node: tree.root(), ..whole })
    }

    /// A value of a field that has been parsed.
    pub(super) fn json(&self, spot: Spot) -> Json<'_> {
        let Payload { text, derived } = self.payload(spot);
        let tree = derived.as_ref().and_then(|derived| derived.tree.as_ref()?.as_ref());
        tree.expect("a value comes from its tree").get(text, spot.node)
    }

    /// Where a whole field, or the inside of a string, is in the field.
    fn extent(&self, spot: Spot) -> Range<usize> {
        if spot.is_whole() {
            return 0..self.written(spot).len();
        }
        let span = self.json(spot).span();
        span.start + 1..span.end - 1
    }

    /// A whole field or a string, as it is meant.
    pub(super) fn opened(&mut self, spot: Spot) -> &mut (Said, Shifts) {
        let extent = self.extent(spot);
        let (text, derived) = self.derived(spot);
        derived.opened.entry(spot.node).or_insert_with(|| {
            let written = &text[extent];
            let meant =
                if spot.is_whole() { Meant::of(written) } else { Meant::of_string(written) };
            let mut said = Said::default();
            said.set("", meant.as_ref().map_or(written, |meant| &meant.text));
            (said, meant.map(|meant| meant.shifts).unwrap_or_default())
        })
    }

    /// Where a span of what [`Calls::opened`] gave is in the field.
    pub(super) fn written_range(&mut self, spot: Spot, span: Span) -> Range<usize> {
        let (origin, span) = (self.extent(spot).start, self.opened(spot).1.to_written(span));
        origin + span.start as usize..origin + span.end as usize
    }

    /// Where a byte of a field is, and what evidence calls the field.
    pub(super) fn place(&mut self, spot: Spot, bytes: usize) -> (Place, String) {
        let (text, derived) = self.derived(spot);
        let chars = derived.chars.chars_before(text, bytes);
        let (at, call) = (spot.call as usize, &self.list[spot.call as usize]);
        let (turn, field) = match spot.field {
            Field::Name => (&call.turn, "name"),
            Field::Input => (&call.turn, "input"),
            Field::Output => (call.answered_in.as_ref().unwrap_or(&call.turn), "output"),
        };
        let within = match at.checked_sub(self.turn_start) {
            _ if at == self.earlier() => format!("call.{field}"),
            Some(index) => format!("calls[{index}].{field}"),
            None => format!("history.calls[{at}].{field}"),
        };
        (Place { turn: turn.clone(), bytes, chars }, within)
    }
}
