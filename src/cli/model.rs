//! The `--llm` flags of `run` and `eval`.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::values::seconds;
use super::{Stop, terminal};
use crate::llm::{self, Cache, Client, Dialect, Extractor, Patience};
use crate::runtime::Pack;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Language model")]
pub(super) struct ModelArgs {
    /// Also ask the model at this OpenAI-compatible address for memory candidates. Any key comes
    /// from HEDGEROW_API_KEY
    #[arg(long, value_name = "URL")]
    llm: Option<String>,
    /// The model to ask [default: the policy's]
    #[arg(long, value_name = "NAME", requires = "llm")]
    model: Option<String>,
    /// How long one attempt may take
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    llm_timeout: Duration,
    /// How often to try again after a time-out, a lost connection or a busy server
    #[arg(long, value_name = "N", default_value = "3")]
    llm_retries: u8,
    /// Where to keep answers [default: hedgerow/llm in the user's cache folder]
    #[arg(long, value_name = "DIR", requires = "llm")]
    llm_cache: Option<PathBuf>,
    /// Neither read nor keep answers
    #[arg(long, requires = "llm", conflicts_with = "llm_cache")]
    no_llm_cache: bool,
}

/// What to do about a model that the policy refuses.
#[derive(Clone, Copy)]
pub(super) enum Unlisted {
    Refuse,
    /// Only `eval` may, since that is how a model earns its place.
    Try,
}

impl ModelArgs {
    /// Checks the model against the pack. Nothing is sent yet.
    pub(super) fn extractor(
        &self,
        pack: &Pack,
        unlisted: Unlisted,
    ) -> Result<Option<Arc<Extractor>>, Stop> {
        // Not a `value_parser`, whose errors would quote an address that holds a password.
        let Some(address) = &self.llm else { return Ok(None) };
        let endpoint = address.parse().map_err(|cause| Stop::Error(format!("--llm: {cause}")))?;

        let models = pack.compiled().program.models.as_ref();
        let model = self.model.clone().or_else(|| models?.default.clone()).ok_or_else(|| {
            Stop::Error("the policy has no default model; name one with --model".to_owned())
        })?;
        match (llm::objection(models, &model), unlisted) {
            (None, _) => {}
            (Some(objection), Unlisted::Try) => {
                terminal::warning(&format!("{objection}; `eval` tries it, but `run` will not"));
            }
            (Some(objection), Unlisted::Refuse) => {
                return Err(Stop::Error(format!(
                    "{objection}\nTry it with `hedgerow eval --llm URL --model {model}`, and if it \
                     qualifies, allow it in the policy's `models`."
                )));
            }
        }

        let key =
            env::var_os("HEDGEROW_API_KEY").map(|key| key.to_string_lossy().trim().to_owned());
        let patience = Patience { timeout: self.llm_timeout, retries: self.llm_retries };
        let client = Client::new(endpoint, key.filter(|key| !key.is_empty()), patience)
            .map_err(|cause| Stop::Error(cause.to_owned()))?;
        Ok(Some(Arc::new(Extractor {
            model,
            client,
            cache: self.cache(),
            dialect: Dialect::default(),
        })))
    }

    fn cache(&self) -> Option<Cache> {
        let folder = self.llm_cache.clone().or_else(Cache::default_folder);
        let folder = folder.filter(|_| !self.no_llm_cache)?;
        let warn = |error: &_| {
            terminal::warning(&format!("{}: {error}, so answers are not kept", folder.display()));
        };
        Cache::open(&folder).inspect_err(warn).ok()
    }
}
