//! A built pack's file: CORE's fields, with the program beside them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Loaded;
use super::layout::lay_out;
use super::program::{CompiledPack, Domain, Program, Remedy, Rule};
use crate::vocabulary::RuleSource;

/// The newest format that can be read.
pub(super) const FORMAT: u64 = 2;

/// The version of CORE's ethics pack schema.
pub(super) const SCHEMA_VERSION: &str = "1.0.0";

/// A compiled hedgerow policy. With at least one commitment, it is also a CORE ethics pack.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "hedgerow pack"))]
pub(super) struct PackFile<'a> {
    /// The pack's name.
    pub(super) pack_id: String,
    pub(super) version: String,
    pub(super) description: String,
    /// The version of CORE's schema.
    #[cfg_attr(test, schemars(extend("const" = SCHEMA_VERSION)))]
    pub(super) schema_version: String,
    pub(super) domain: Domain,
    /// Written empty, which CORE reads as not ratified.
    pub(super) mastery_report_sha256: String,
    /// The ids of the program's `ethics` rules.
    pub(super) commitment_ids: Vec<String>,
    pub(super) commitment_descriptions: BTreeMap<String, String>,
    /// The commitments whose violation replaces the reply.
    pub(super) refusal_commitments: Vec<String>,
    /// The commitments whose violation adds a prefix or a notice.
    pub(super) hedge_commitments: Vec<String>,
    pub(super) hedgerow: Section<'a>,
}

/// What hedgerow adds to a CORE ethics pack.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Section<'a> {
    /// The lowest format that can express the program.
    #[cfg_attr(test, schemars(range(min = 1, max = FORMAT)))]
    format: u64,
    /// The SHA-256 of the RFC 8785 form of the whole file without this field, in hexadecimal.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[cfg_attr(test, schemars(pattern("^[0-9a-f]{64}$")))]
    digest: String,
    pub(super) program: Cow<'a, Program>,
}

impl<'a> PackFile<'a> {
    /// The file of a pack, without its digest.
    fn of(pack: &'a CompiledPack) -> PackFile<'a> {
        let program = without_dead_remedies(&pack.program);
        let lists = CoreLists::of(&program);
        PackFile {
            pack_id: pack.name.clone(),
            version: pack.version.clone(),
            description: pack.description.clone(),
            schema_version: SCHEMA_VERSION.to_owned(),
            domain: pack.domain,
            mastery_report_sha256: String::new(),
            commitment_ids: lists.commitments,
            commitment_descriptions: commitments(&program)
                .map(|rule| (rule.id.clone(), rule.description.clone()))
                .collect(),
            refusal_commitments: lists.refused,
            hedge_commitments: lists.hedged,
            hedgerow: Section { format: program.format(), digest: String::new(), program },
        }
    }

    pub(super) fn into_loaded(self) -> Loaded {
        let pack = CompiledPack {
            name: self.pack_id,
            version: self.version,
            description: self.description,
            domain: self.domain,
            program: self.hedgerow.program.into_owned(),
        };
        Loaded { pack, digest: self.hedgerow.digest, warnings: Vec::new() }
    }
}

/// A CORE pack may remediate a rule that has no check, but a built pack may not.
fn without_dead_remedies(program: &Program) -> Cow<'_, Program> {
    let mut live = Cow::Borrowed(program);
    for (index, rule) in program.rules.iter().enumerate() {
        if rule.require.is_none() && rule.remedy.is_some() {
            live.to_mut().rules[index].remedy = None;
        }
    }
    live
}

fn commitments(program: &Program) -> impl Iterator<Item = &Rule> {
    program.rules.iter().filter(|rule| rule.source == RuleSource::Ethics)
}

/// A program's commitments, as CORE lists them.
pub(super) struct CoreLists {
    pub(super) commitments: Vec<String>,
    pub(super) refused: Vec<String>,
    pub(super) hedged: Vec<String>,
}

impl CoreLists {
    pub(super) fn of(program: &Program) -> CoreLists {
        let ids = |keep: fn(&Option<Remedy>) -> bool| {
            let kept = commitments(program).filter(|rule| keep(&rule.remedy));
            kept.map(|rule| rule.id.clone()).collect()
        };
        CoreLists {
            commitments: ids(|_| true),
            refused: ids(|remedy| matches!(remedy, Some(Remedy::Refuse { .. }))),
            hedged: ids(|remedy| {
                matches!(remedy, Some(Remedy::Hedge { .. } | Remedy::Append { .. }))
            }),
        }
    }
}

/// The pack's file: the same bytes from the same source on any machine.
pub(crate) fn to_json(pack: &CompiledPack) -> String {
    lay_out(&to_compact_json(pack))
}

pub(super) fn to_compact_json(pack: &CompiledPack) -> String {
    let mut file = PackFile::of(pack);
    file.hedgerow.digest = canonical_digest(&file);
    serde_json::to_string(&file).expect("a pack's keys are strings")
}

/// The digest that [`to_json`] writes.
pub(crate) fn digest(pack: &CompiledPack) -> String {
    canonical_digest(&PackFile::of(pack))
}

/// The SHA-256 of a value's RFC 8785 form.
pub(super) fn canonical_digest(value: &impl Serialize) -> String {
    let canonical = serde_json_canonicalizer::to_vec(value).expect("a pack's numbers are finite");
    crate::support::sha256(canonical)
}
