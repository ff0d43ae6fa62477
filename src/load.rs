//! Loading a pack, and the one place where a pack with concepts is given its model.

use std::sync::Arc;

use crate::pack::{self, CompiledPack, LoadError, Loaded};
use crate::runtime::Pack;
use crate::runtime::scorer::Scorer;
use crate::support::suggest::nearest;
use crate::vocabulary::ErrorKind;

impl Pack {
    /// Loads what `hedgerow build` wrote, or a CORE ethics pack.
    ///
    /// # Errors
    ///
    /// If the pack is malformed, was changed after it was built, or has a newer format. If it has
    /// concepts, also if their model is not on this machine and cannot be downloaded.
    pub fn from_json(json: &str) -> Result<Pack, LoadError> {
        Pack::from_loaded(pack::from_json(json)?)
    }

    /// Loads a pack of the standard library, such as `std.general`.
    ///
    /// # Errors
    ///
    /// If there is none of that name, or as for [`Pack::from_json`] if it has concepts.
    pub fn builtin(name: &str) -> Result<Pack, LoadError> {
        Pack::from_loaded(pack::builtin(name).ok_or_else(|| {
            let hint = match nearest(name, pack::builtin_names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => {
                    format!("there are {}", pack::builtin_names().collect::<Vec<_>>().join(", "))
                }
            };
            LoadError::new(
                ErrorKind::NotFound,
                format!("there is no built-in pack `{}`; {hint}", name.escape_debug()),
            )
        })?)
    }

    fn from_loaded(Loaded { mut pack, digest, warnings }: Loaded) -> Result<Pack, LoadError> {
        // Fitting changes the pack, and so its digest.
        let digest = (!pack.program.needs_fitting()).then_some(digest);
        let scorer = scorer_for(&mut pack)?;
        Pack::new(pack, digest, warnings, scorer)
    }
}

/// Links what the compiler made, with its concepts fitted and their model loaded.
#[cfg(feature = "compiler")]
pub(crate) fn with_model(mut pack: CompiledPack) -> Result<Pack, LoadError> {
    let scorer = scorer_for(&mut pack)?;
    Pack::new(pack, None, Vec::new(), scorer)
}

fn scorer_for(pack: &mut CompiledPack) -> Result<Option<Arc<dyn Scorer>>, LoadError> {
    if !pack.program.needs_model() {
        return Ok(None);
    }
    prepare(&mut pack.program).map(Some).map_err(|cause| {
        let name = pack.name.escape_debug();
        let what = if pack.program.concepts.is_empty() { "paraphrases" } else { "concepts" };
        LoadError::new(ErrorKind::NoModel, format!("the pack `{name}` has {what}, but {cause}"))
    })
}

#[cfg(feature = "meaning")]
use crate::meaning::prepare;

#[cfg(not(feature = "meaning"))]
fn prepare(_: &mut pack::Program) -> Result<Arc<dyn Scorer>, String> {
    Err(String::from(if cfg!(target_family = "wasm") {
        "their model does not run in JavaScript; run this pack with `hedgerow serve`, \
         or use one that goes by words, such as `std.general`"
    } else {
        "this build of hedgerow has no model to score them; turn on its `meaning` feature"
    }))
}
