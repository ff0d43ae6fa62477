//! Microsoft Agent Framework's messages, whose parts are `contents`.

use serde_json::Value;

use super::definition::{ALL_SHARED, Definition, Shape};
use crate::transcript::json::Lookup;
use crate::transcript::reading::Reading;
use crate::transcript::{Turn, message};

pub(super) const FORMAT: Definition = Definition {
    shares: ALL_SHARED,
    message: Some(Shape { matches, read }),
    ..Definition::expecting("Agent Framework messages with `role` and `contents`")
};

fn matches(source: &Value) -> bool {
    source.at("contents").is_array() && source.has("role") && !source.has("content")
}

fn read(source: &Value, reading: &Reading<'_>, turns: &mut Vec<Turn>) -> Result<(), String> {
    let role = message::role(message::role_name(source).unwrap_or_default())?;
    message::read_said(role, source.entry("contents"), source, reading, turns)
}
