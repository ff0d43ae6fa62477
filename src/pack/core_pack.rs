//! CORE's ethics packs, which list commitments but hold no checks. Those come from `std.core`.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use super::fault::{BAD_PACK, Fault, Path};
use super::file::CoreLists;
use super::load::check_core_fields;
use super::program::{CompiledPack, Domain, Program, Remedy, Rule, Tier};
use super::{Loaded, builtin, json};
use crate::vocabulary::RuleSource;

#[derive(Deserialize)]
struct CoreFile {
    pack_id: String,
    #[serde(default)]
    version: String,
    #[serde(default)]
    description: String,
    schema_version: String,
    domain: Option<String>,
    commitment_ids: Vec<String>,
    commitment_descriptions: Option<BTreeMap<String, String>>,
    refusal_commitments: Option<Vec<String>>,
    hedge_commitments: Option<Vec<String>>,
}

pub(super) fn read(text: &str, digest: String) -> Result<(Loaded, Vec<Fault>), Fault> {
    let file: CoreFile = json::parse(text)?;
    let lists = CoreLists {
        commitments: file.commitment_ids,
        refused: file.refusal_commitments.unwrap_or_default(),
        hedged: file.hedge_commitments.unwrap_or_default(),
    };
    check_core_fields(&file.pack_id, &file.schema_version, &lists)?;
    if lists.commitments.is_empty() {
        return Err(Fault::new(BAD_PACK, Path::top("commitment_ids"), "`commitment_ids` is empty"));
    }
    let mut faults = Vec::new();
    let domain = domain(file.domain.as_deref(), &mut faults);
    let descriptions = file.commitment_descriptions.unwrap_or_default();
    let mut program = program(&lists.commitments, descriptions)?;
    remediate(&mut program.rules, &lists, &mut faults);
    let pack = CompiledPack {
        name: file.pack_id,
        version: file.version,
        description: file.description,
        domain,
        program,
    };
    let warnings = faults.iter().map(|fault| fault.message.clone()).collect();
    Ok((Loaded { pack, digest, warnings }, faults))
}

fn domain(word: Option<&str>, warnings: &mut Vec<Fault>) -> Domain {
    let Some(word) = word else { return Domain::General };
    Domain::from_word(word).unwrap_or_else(|| {
        let known = Domain::WORDS.join(", ");
        let message = format!("the domain `{word}` is read as `custom`; the domains are {known}");
        warnings.push(Fault::new("unknown-id", Path::top("domain"), message));
        Domain::Custom
    })
}

/// `std.core`, with these commitments in place of its own.
fn program(ids: &[String], mut descriptions: BTreeMap<String, String>) -> Result<Program, Fault> {
    let mut program = builtin::core().pack.program;
    let standard = std::mem::take(&mut program.rules);
    for (index, id) in ids.iter().enumerate() {
        let mut rule = standard.iter().find(|rule| rule.id == *id).cloned().unwrap_or(Rule {
            id: id.clone(),
            description: String::new(),
            source: RuleSource::Ethics,
            needs: None,
            when: None,
            require: None,
            remedy: None,
        });
        if rule.source == RuleSource::Safety {
            let message = format!("`{id}` is one of the boundaries that every CORE pack has");
            return Err(Fault::new(
                "duplicate-id",
                Path::top("commitment_ids").index(index),
                message,
            ));
        }
        rule.description = descriptions.remove(id).unwrap_or(rule.description);
        program.rules.push(rule);
    }
    program.rules.extend(standard.into_iter().filter(|rule| rule.source == RuleSource::Safety));
    Ok(program)
}

fn remediate(rules: &mut [Rule], lists: &CoreLists, warnings: &mut Vec<Fault>) {
    let positions: HashMap<&String, usize> = lists.commitments.iter().zip(0..).collect();
    let hedge = Remedy::Hedge { tier: Tier::Soft, with: None };
    for (key, noun, ids, remedy) in [
        ("refusal_commitments", "refusal", &lists.refused, Remedy::Refuse { with: None }),
        ("hedge_commitments", "hedge", &lists.hedged, hedge),
    ] {
        for (index, id) in ids.iter().enumerate() {
            let rule = &mut rules[positions[id]];
            let is_repeat = rule.remedy.replace(remedy.clone()).is_some();
            if rule.require.is_none() && !is_repeat {
                let message =
                    format!("the {noun} for `{id}` can never fire: no check is behind it");
                warnings.push(Fault::new("dead-remediation", Path::top(key).index(index), message));
            }
        }
    }
}
