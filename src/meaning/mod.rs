//! The model that scores concepts: its files, its tokens, its arithmetic, and fitting examples.
//!
//! - Nothing here runs, and no file or network is touched, until a pack has a concept or a paraphrase.
//! - The pretrained files are used only if they match their digests. Without them there is an
//!   error, and never another way of scoring.
//! - A process loads the model once. A call uses one core, and any number may run at once.
//! - No text is dropped: what is longer than a window is read in several.

mod bert;
mod files;
mod fit;
mod model;
mod ridge;
mod tokenizer;
mod weights;

use std::sync::Arc;

use self::model::Model;
use crate::pack::Program;
use crate::pack::concept::Encoder;
use crate::runtime::scorer::Scorer;

/// Loads the model, and fits the concepts that need it. An error reads on from "but".
pub(crate) fn prepare(program: &mut Program) -> Result<Arc<dyn Scorer>, String> {
    if let Some(other) = program.encoder.as_ref().filter(|it| **it != Encoder::current()) {
        return Err(format!(
            "it was built for the model `{}` with the digest `{}`, which this release does not \
             run; build it again",
            other.name.escape_debug(),
            other.sha256.escape_debug()
        ));
    }
    let model = Model::shared()?;
    for concept in &mut program.concepts {
        match &concept.learned {
            Some(head) if model.head(head).is_none() => {
                let head = head.escape_debug();
                return Err(format!(
                    "this release has no learned concept `{head}`; upgrade hedgerow"
                ));
            }
            None if concept.fitted.is_none() => {
                concept.fitted = Some(fit::fit(&model, concept).fitted)
            }
            _ => {}
        }
    }
    Ok(model)
}

/// The score of each `yes` and then of each `no`, by a fit to all of the concept's other examples.
#[cfg(feature = "cli")]
pub(crate) fn cross_validated(concept: &crate::pack::concept::Concept) -> Result<Vec<f64>, String> {
    let logits = fit::fit(&*Model::shared()?, concept).left_out;
    Ok(logits.into_iter().map(crate::runtime::scorer::probability).collect())
}
