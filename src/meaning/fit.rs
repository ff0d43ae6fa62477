//! Fits a concept to its examples, and keeps the result in the user's cache folder.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::model::Model;
use super::ridge;
use crate::pack::concept::{Concept, Encoder, Fitted};
use crate::runtime::scorer::Scorer;
use crate::support::{cache_folder, sha256};

/// Raise it with any change that gives other weights for the same examples.
const METHOD: u32 = 2;

/// Sentences about nothing in particular, one on each line.
const UNRELATED: &str = include_str!("../../packs/meaning/unrelated.txt");

#[derive(Serialize, Deserialize)]
pub(super) struct Fit {
    pub(super) fitted: Fitted,
    /// The logit of each `yes` and then of each `no`, by a fit to all the other examples.
    pub(super) left_out: Vec<f32>,
}

pub(super) fn fit(model: &Model, concept: &Concept) -> Fit {
    let key = (METHOD, Encoder::SHA256, UNRELATED, &concept.yes, &concept.no);
    let name = sha256(serde_json::to_vec(&key).expect("it has no maps"));
    let folder = cache_folder().map(|cache| cache.join("concepts"));
    let kept = || serde_json::from_slice(&fs::read(folder.as_ref()?.join(&name)).ok()?).ok();
    let is_sound = |fit: &Fit| {
        fit.fitted.weights().is_some() && fit.left_out.len() == concept.yes.len() + concept.no.len()
    };
    kept().filter(is_sound).unwrap_or_else(|| {
        let fit = afresh(model, concept);
        // A fit that can't be kept is only made again.
        let _ = folder.as_ref().map(|folder| keep(&fit, folder, &name));
        fit
    })
}

fn afresh(model: &Model, concept: &Concept) -> Fit {
    let [yes, no] = [&concept.yes, &concept.no]
        .map(|side| model.features(&Vec::from_iter(side.iter().map(String::as_str))));
    static OF_UNRELATED: OnceLock<Vec<Vec<f32>>> = OnceLock::new();
    let unrelated = OF_UNRELATED.get_or_init(|| model.features(&Vec::from_iter(UNRELATED.lines())));
    let ridge::Ridge { weights, bias, left_out } = ridge::fit(&yes, &no, unrelated);
    let largest = weights.iter().fold(0.0_f64, |most, weight| most.max(weight.abs()));
    let scale = ((largest / 127.0 * 1e4).floor() + 1.0) / 1e4;
    let byte = |weight: &f64| format!("{:02x}", (weight / scale).round() as i8);
    let (bias, weights) = ((bias * 1e3).round() / 1e3, weights.iter().map(byte).collect());
    let left_out = left_out.into_iter().map(|logit| logit as f32).collect();
    Fit { fitted: Fitted { bias, scale, weights }, left_out }
}

fn keep(fit: &Fit, folder: &Path, name: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec(fit)?)?;
    file.persist(folder.join(name))?;
    Ok(())
}
