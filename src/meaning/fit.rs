//! Fits a concept to its examples.

use super::model::Model;
use crate::pack::concept::{Concept, DIMENSIONS, Fitted};
use crate::runtime::scorer::{Scorer, similarity};

pub(super) fn fitted(model: &Model, concept: &Concept) -> Fitted {
    let [yes, no] = [&concept.yes, &concept.no].map(|side| {
        let all = model.embed(&Vec::from_iter(side.iter().map(String::as_str)));
        let mean = |at: usize| all.iter().map(|it| it[at]).sum::<f32>() / all.len() as f32;
        Vec::from_iter((0..DIMENSIONS).map(mean))
    });
    let weights = Vec::from_iter(yes.iter().zip(&no).map(|(yes, no)| 20.0 * (yes - no)));
    let bias = -(similarity(&weights, &yes) + similarity(&weights, &no).max(0.0)) / 2.0;
    let scale = weights.iter().fold(1e-6_f32, |most, it| most.max(it.abs())) / 127.0;
    let byte = |weight: &f32| format!("{:02x}", (weight / scale).round() as i8);
    Fitted { bias: bias.into(), scale: scale.into(), weights: weights.iter().map(byte).collect() }
}
