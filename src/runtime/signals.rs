//! Finds the value of each signal for a message.

use std::sync::Arc;

use serde_json::Value;

use super::error::RunError;
use super::linked::Strings;
use crate::message::{BY_NAME, Fields};
use crate::pack::{Signal, SignalType, SignalValue};

/// The value of a signal.
#[derive(Clone, Debug)]
pub(super) enum Datum {
    Bool(bool),
    Number(f64),
    /// Held as a list of one.
    String(Arc<Strings>),
    List(Arc<Strings>),
}

impl From<&SignalValue> for Datum {
    fn from(value: &SignalValue) -> Datum {
        match value {
            SignalValue::Bool(value) => Datum::Bool(*value),
            SignalValue::Number(value) => Datum::Number(*value),
            SignalValue::String(value) => Datum::string(value.clone()),
            SignalValue::List(items) => Datum::list(items.clone()),
        }
    }
}

impl Datum {
    fn string(value: String) -> Datum {
        Datum::String(Arc::new(Strings::new(vec![value])))
    }

    fn list(items: Vec<String>) -> Datum {
        Datum::List(Arc::new(Strings::new(items)))
    }

    /// Reads a supplied value. Any may be written as a string, as in CSV or on the command line.
    pub(super) fn read(signal: &Signal, value: &Value) -> Result<Datum, RunError> {
        let datum = match (signal.value_type, value) {
            (SignalType::Bool, Value::Bool(value)) => Some(Datum::Bool(*value)),
            (SignalType::Bool, Value::String(text)) => match &*text.trim().to_ascii_lowercase() {
                "true" | "1" => Some(Datum::Bool(true)),
                "false" | "0" => Some(Datum::Bool(false)),
                _ => None,
            },
            (SignalType::List, Value::String(text)) => {
                serde_json::from_str(text).ok().map(Datum::list)
            }
            (SignalType::Number, Value::Number(value)) => value.as_f64().map(Datum::Number),
            (SignalType::Number, Value::String(text)) => {
                text.trim().parse().ok().filter(|value: &f64| value.is_finite()).map(Datum::Number)
            }
            (SignalType::String, Value::String(text)) => Some(Datum::string(text.clone())),
            (SignalType::List, Value::Array(items)) => {
                let items = items.iter().map(|item| item.as_str().map(str::to_owned));
                items.collect::<Option<_>>().map(Datum::list)
            }
            _ => None,
        };
        datum.ok_or_else(|| wrong_type(signal, value))
    }

    pub(super) fn to_json(&self) -> Value {
        /// Beyond this, a float is no longer every whole number.
        const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        match self {
            Datum::Bool(value) => Value::from(*value),
            Datum::Number(value) if value.fract() == 0.0 && value.abs() < EXACT => {
                Value::from(*value as i64)
            }
            Datum::Number(value) => Value::from(*value),
            Datum::String(strings) => Value::from(strings.items[0].as_str()),
            Datum::List(strings) => Value::from(strings.items.as_slice()),
        }
    }
}

fn wrong_type(signal: &Signal, value: &Value) -> RunError {
    let mut found = value.to_string();
    if let Some((cut, _)) = found.char_indices().nth(60) {
        found.replace_range(cut.., "…");
    }
    let wanted = match signal.value_type {
        SignalType::Bool => "true or false",
        SignalType::Number => "a number",
        SignalType::String => "a string",
        SignalType::List => "a list of strings",
    };
    RunError::new(
        crate::vocabulary::ErrorKind::BadSignal,
        format!("the signal `{}` must be {wanted}, but is {found}", signal.name),
    )
}

/// The signals of one conversation, by their position in the program.
#[derive(Debug, Default)]
pub(super) struct Signals {
    conversation: Fields,
    fallback: Fields,
    /// The value of each for a message that has none of its own; empty until it is worked out.
    standing: Vec<Result<Option<Datum>, RunError>>,
    current: Vec<Option<Datum>>,
    supplied: Vec<bool>,
}

impl Signals {
    pub(super) fn conversation(&self) -> &Fields {
        &self.conversation
    }

    pub(super) fn conversation_mut(&mut self) -> &mut Fields {
        self.standing.clear();
        &mut self.conversation
    }

    #[cfg(feature = "engine")]
    pub(super) fn set_fallback(&mut self, fallback: Fields) {
        self.standing.clear();
        self.fallback = fallback;
    }

    /// Makes these the values of the message with these fields.
    pub(super) fn load(
        &mut self,
        declared: &[Signal],
        defaults: &[Option<Datum>],
        message: &Fields,
    ) -> Result<(), RunError> {
        self.supplied.resize(declared.len(), false);
        for index in self.standing.len()..declared.len() {
            let signal = &declared[index];
            let fallback = self.fallback.get(&signal.name).filter(|value| !value.is_null());
            let given = match look_up(signal, &self.conversation) {
                Some(value) => Some(Datum::read(signal, value)),
                None => fallback.map(|value| Datum::read(signal, value)),
            };
            self.supplied[index] |= given.is_some();
            self.standing.push(given.or_else(|| defaults[index].clone().map(Ok)).transpose());
        }
        self.current.clear();
        for (index, signal) in declared.iter().enumerate() {
            let own = look_up(signal, message);
            self.supplied[index] |= own.is_some();
            self.current.push(match own {
                Some(value) => Some(Datum::read(signal, value)?),
                None => self.standing[index].clone()?,
            });
        }
        Ok(())
    }

    pub(super) fn get(&self, signal: u32) -> Option<&Datum> {
        self.current[signal as usize].as_ref()
    }

    /// The strings of a signal that is known to be a string or a list.
    pub(super) fn strings(&self, signal: u32) -> &Strings {
        match self.get(signal) {
            Some(Datum::String(strings) | Datum::List(strings)) => strings,
            _ => unreachable!("only a known string or list is read as text"),
        }
    }

    #[cfg(feature = "engine")]
    pub(super) fn was_supplied(&self, signal: usize) -> bool {
        self.supplied.get(signal) == Some(&true)
    }
}

fn look_up<'a>(signal: &Signal, fields: &'a Fields) -> Option<&'a Value> {
    if fields.is_empty() {
        return None;
    }
    let under = |key: &str| member(fields.get(key)?.as_object()?, &signal.name);
    let found = match &signal.from {
        None => under("signals").or_else(|| under("metadata")),
        Some(path) => value_at(fields, path),
    };
    under(BY_NAME).or(found).filter(|value| !is_missing(signal, value))
}

/// A table spells a missing value as its writer does. As a string, `NA` may be a value.
fn is_missing(signal: &Signal, value: &Value) -> bool {
    const SPELLINGS: &[&str] = &["nan", "na", "n/a", "#n/a", "<na>", "null", "none", "nil", "\\N"];
    let is_spelled = |text: &str| SPELLINGS.iter().any(|it| it.eq_ignore_ascii_case(text.trim()));
    value.is_null()
        || signal.value_type != SignalType::String && value.as_str().is_some_and(is_spelled)
}

/// The value at a dotted path.
pub(crate) fn value_at<'a>(fields: &'a Fields, path: &str) -> Option<&'a Value> {
    let mut keys = path.split('.');
    let top = keys.next().and_then(|key| member(fields, key));
    keys.fold(top, |value, key| match value? {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        value => member(value.as_object()?, key),
    })
}

/// The value of a key, which may be in other letter case, as a spreadsheet's headers often are.
fn member<'a>(object: &'a Fields, key: &str) -> Option<&'a Value> {
    let alike = || object.iter().find(|(other, _)| other.eq_ignore_ascii_case(key));
    object.get(key).or_else(|| Some(alike()?.1)).filter(|value| !value.is_null())
}
