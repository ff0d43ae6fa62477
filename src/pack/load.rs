//! From untrusted text to a pack.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::fault::{BAD_PACK, Fault, LoadError, Path};
use super::file::{CoreLists, FORMAT, PackFile, SCHEMA_VERSION, canonical_digest};
use super::json::{self, Strict};
use super::validate::{unique, validate};
use super::{Loaded, core_pack};
use crate::support::suggest::nearest;
use crate::vocabulary::ErrorKind;

const KEYS: [&str; 11] = [
    "pack_id",
    "version",
    "description",
    "schema_version",
    "domain",
    "mastery_report_sha256",
    "commitment_ids",
    "commitment_descriptions",
    "refusal_commitments",
    "hedge_commitments",
    "hedgerow",
];

/// Reads a built pack or a CORE ethics pack, trusting nothing.
pub(crate) fn from_json(text: &str) -> Result<Loaded, LoadError> {
    let (loaded, _) = read(text).map_err(|fault| fault.into_error(text))?;
    Ok(loaded)
}

/// [`from_json`], with the error or each of the warnings as a code and a span.
#[cfg(any(test, feature = "cli"))]
pub(crate) fn from_json_with_faults(text: &str) -> Result<(Loaded, Vec<Fault>), Fault> {
    let (loaded, warnings) = read(text)?;
    Ok((loaded, warnings.into_iter().map(|warning| warning.placed(text)).collect()))
}

fn read(text: &str) -> Result<(Loaded, Vec<Fault>), Fault> {
    json::with_room_for(text, || {
        let Strict(Value::Object(mut top)) = json::parse(text)? else {
            return Err(Fault::new(BAD_PACK, Path::default(), "a pack is a JSON object"));
        };
        // A newer format may change anything else, so it is named first.
        top.get("hedgerow").map(check_format).transpose()?;
        check_keys(&top)?;
        if !top.contains_key("pack_id") {
            let message = "this is not a pack: it has no `pack_id`";
            return Err(Fault::new(BAD_PACK, Path::default(), message));
        }
        let Some(section) = top.get_mut("hedgerow").and_then(Value::as_object_mut) else {
            return core_pack::read(text, canonical_digest(&top));
        };
        let stated = section.remove("digest");
        check_digest(stated, &canonical_digest(&top))?;
        Ok((read_built(text)?, Vec::new()))
    })
    .map_err(|fault| fault.placed(text))
}

fn check_format(section: &Value) -> Result<(), Fault> {
    let format = section.get("format").and_then(Value::as_u64);
    let kind = if format > Some(FORMAT) { ErrorKind::NewerFormat } else { ErrorKind::Malformed };
    let message = match format {
        Some(1..=FORMAT) => return Ok(()),
        Some(newer) if newer > FORMAT => format!(
            "this pack has format {newer}, and hedgerow {} reads up to {FORMAT}; upgrade \
             hedgerow, or build the pack again with this version",
            env!("CARGO_PKG_VERSION")
        ),
        _ => "`hedgerow` must be an object whose `format` is a whole number from 1".to_owned(),
    };
    Err(Fault { kind, ..Fault::new(BAD_PACK, Path::top("hedgerow").key("format"), message) })
}

/// CORE ignores unknown keys, so a misspelt list would silently remediate nothing.
fn check_keys(top: &Map<String, Value>) -> Result<(), Fault> {
    for key in top.keys().filter(|key| !KEYS.contains(&key.as_str())) {
        // Stricter than a suggestion: a key that is merely similar is someone's own, and allowed.
        let is_slip = |known: &&str| {
            strsim::osa_distance(&key.to_lowercase(), known) <= (known.len() / 5).clamp(1, 3)
        };
        if let Some(meant) = nearest(key, KEYS).filter(is_slip) {
            let message = format!("unknown key `{key}`; did you mean `{meant}`?");
            return Err(Fault::new("unknown-id", Path::top(key), message));
        }
    }
    Ok(())
}

fn check_digest(stated: Option<Value>, actual: &str) -> Result<(), Fault> {
    let message = match stated {
        Some(stated) if stated == actual => return Ok(()),
        Some(_) => "the digest does not match, so the pack was changed after it was built",
        None => "the pack has no `digest`",
    };
    let message = format!("{message}; build it again from its `.policy` file");
    let path = Path::top("hedgerow").key("digest");
    Err(Fault { kind: ErrorKind::Altered, ..Fault::new(BAD_PACK, path, message) })
}

fn read_built(text: &str) -> Result<Loaded, Fault> {
    let file: PackFile<'_> = json::parse(text)?;
    let stated = CoreLists {
        commitments: file.commitment_ids.clone(),
        refused: file.refusal_commitments.clone(),
        hedged: file.hedge_commitments.clone(),
    };
    check_core_fields(&file.pack_id, &file.schema_version, &stated)?;
    unique("commitment", Path::top("refusal_commitments"), stated.refused.iter())?;
    unique("commitment", Path::top("hedge_commitments"), stated.hedged.iter())?;
    validate(&file.hedgerow.program)?;
    let actual = CoreLists::of(&file.hedgerow.program);
    check_agreement("commitment_ids", &stated.commitments, &actual.commitments)?;
    check_agreement("refusal_commitments", &stated.refused, &actual.refused)?;
    check_agreement("hedge_commitments", &stated.hedged, &actual.hedged)?;
    let described: Vec<String> = file.commitment_descriptions.keys().cloned().collect();
    check_agreement("commitment_descriptions", &described, &actual.commitments)?;
    Ok(file.into_loaded())
}

/// What holds of any pack, built or CORE's.
pub(super) fn check_core_fields(
    pack_id: &str,
    schema_version: &str,
    lists: &CoreLists,
) -> Result<(), Fault> {
    if pack_id.is_empty() {
        return Err(Fault::new(BAD_PACK, Path::top("pack_id"), "`pack_id` is empty"));
    }
    if schema_version != SCHEMA_VERSION {
        let message = format!("`schema_version` is `{schema_version}`, not `{SCHEMA_VERSION}`");
        return Err(Fault::new(BAD_PACK, Path::top("schema_version"), message));
    }
    let declared = unique("commitment", Path::top("commitment_ids"), lists.commitments.iter())?;
    for (key, ids) in
        [("refusal_commitments", &lists.refused), ("hedge_commitments", &lists.hedged)]
    {
        if let Some(index) = ids.iter().position(|id| !declared.contains_key(id.as_str())) {
            let known = lists.commitments.iter().map(String::as_str);
            return Err(Fault::unknown(
                Path::top(key).index(index),
                "commitment",
                &ids[index],
                known,
            ));
        }
    }
    let refused: HashSet<&String> = lists.refused.iter().collect();
    let Some(index) = lists.hedged.iter().position(|id| refused.contains(id)) else {
        return Ok(());
    };
    let message = format!(
        "`{}` is in both `refusal_commitments` and `hedge_commitments`; a commitment has one \
         remediation",
        lists.hedged[index]
    );
    Err(Fault::new("remediation-overlap", Path::top("hedge_commitments").index(index), message))
}

/// Otherwise CORE and hedgerow would enforce different things from one file.
fn check_agreement(key: &str, stated: &[String], actual: &[String]) -> Result<(), Fault> {
    let first_not_in = |ids: &[String], others: &[String]| {
        let others: HashSet<&String> = others.iter().collect();
        ids.iter().find(|id| !others.contains(id)).cloned()
    };
    let difference = match (first_not_in(stated, actual), first_not_in(actual, stated)) {
        (Some(extra), _) => format!("it should not have `{extra}`"),
        (_, Some(missing)) => format!("it lacks `{missing}`"),
        (None, None) => return Ok(()),
    };
    let message = format!("`{key}` does not agree with the program: {difference}");
    Err(Fault::new(BAD_PACK, Path::top(key), message))
}
