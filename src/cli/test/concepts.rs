//! How well each concept's examples hold together: every one is scored by a fit to the others.

use std::collections::HashSet;

use crate::cli::Stop;
use crate::cli::terminal::one_line;
use crate::compiler::{self, Database, File};
use crate::meaning;
use crate::pack::concept::Concept;
use crate::pack::display_name;

/// The most misjudged examples that are shown for one concept.
const MOST_SHOWN: usize = 5;

/// A paragraph for each concept with examples, however many of the files import it.
pub(super) fn report(db: &Database, files: &[File]) -> Result<String, Stop> {
    let packs = files.iter().filter_map(|file| compiler::compiled_pack(db, *file));
    let mut seen = HashSet::new();
    let concepts = packs.flat_map(|pack| &pack.program.concepts).filter(|it| {
        it.learned.is_none() && seen.insert((display_name(&it.name), &it.yes, &it.no))
    });
    concepts
        .map(|it| Ok(paragraph(it, &meaning::cross_validated(it).map_err(Stop::Error)?)))
        .collect()
}

fn paragraph(concept: &Concept, scores: &[f64]) -> String {
    let Concept { name, threshold, yes, no, .. } = concept;
    let examples = yes.iter().map(|it| ("yes", it)).chain(no.iter().map(|it| ("no", it)));
    let mut wrong = Vec::from_iter(examples.zip(scores));
    wrong.retain(|((side, _), score)| (*side == "yes") != (*score >= threshold));
    wrong.sort_by(|a, b| (b.1 - threshold).abs().total_cmp(&(a.1 - threshold).abs()));
    let missed = wrong.iter().filter(|((side, _), _)| *side == "yes").count();
    let (found, cleared) = (yes.len() - missed, no.len() - (wrong.len() - missed));
    let mut lines = format!(
        "concept {}: cross-validated F1 {:.2}; right on {found} of {} `yes`, and {cleared} of {} `no`\n",
        display_name(name),
        (2 * found) as f64 / (2 * found + wrong.len()) as f64,
        yes.len(),
        no.len(),
    );
    for ((side, example), score) in wrong.iter().take(MOST_SHOWN) {
        lines += &format!("  {score:.2}  {side:3} \"{}\"\n", one_line(example));
    }
    if wrong.len() > MOST_SHOWN {
        lines += &format!("  and {} more\n", wrong.len() - MOST_SHOWN);
    }
    lines + "\n"
}
