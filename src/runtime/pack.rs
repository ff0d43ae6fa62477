//! A pack, loaded and ready to run.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::conversation::Conversation;
use super::link::link;
use super::linked::Linked;
use super::saved;
use super::scorer::{Concepts, Scorer};
use crate::pack::{self, CompiledPack, LoadError, Program};

/// A loaded policy. It is immutable and cheap to clone, so load it once and share it between
/// threads.
#[derive(Clone)]
pub struct Pack(Arc<Shared>);

struct Shared {
    compiled: CompiledPack,
    linked: Linked,
    digest: OnceLock<String>,
    warnings: Vec<String>,
}

impl Pack {
    /// Links a pack that the compiler has checked, without a model for its concepts.
    #[cfg(feature = "compiler")]
    pub(crate) fn link(compiled: CompiledPack) -> Result<Pack, LoadError> {
        Pack::new(compiled, None, Vec::new(), None)
    }

    pub(crate) fn new(
        compiled: CompiledPack,
        digest: Option<String>,
        mut warnings: Vec<String>,
        scorer: Option<Arc<dyn Scorer>>,
    ) -> Result<Pack, LoadError> {
        if cfg!(not(feature = "languages")) && !compiled.program.languages.is_empty() {
            let warning = "the pack states its languages, but hedgerow was built without the \
                           `languages` feature, so a reply in another language may be upheld";
            warnings.push(warning.to_owned());
        }
        let mut linked = link(&compiled.program)?;
        linked.concepts = Concepts::link(&compiled.program.concepts, scorer);
        let digest = digest.map_or_else(OnceLock::new, OnceLock::from);
        Ok(Pack(Arc::new(Shared { compiled, linked, digest, warnings })))
    }

    /// The name in its `pack` declaration.
    pub fn name(&self) -> &str {
        &self.compiled().name
    }

    /// The version in its `pack` declaration.
    pub fn version(&self) -> &str {
        &self.compiled().version
    }

    /// The SHA-256 of its JSON, in hexadecimal. It changes whenever the policy does.
    pub fn digest(&self) -> &str {
        self.0.digest.get_or_init(|| pack::digest(self.compiled()))
    }

    /// What loaded but deserves a look, such as a CORE remediation that can never fire.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The pack as `hedgerow build` writes it.
    pub fn to_json(&self) -> String {
        pack::to_json(self.compiled())
    }

    /// Starts a conversation.
    pub fn conversation(&self) -> Conversation {
        Conversation::new(self.clone())
    }

    /// Carries on from [`Conversation::save`], under this pack. If another pack saved it,
    /// [`Conversation::previous_pack`] says so.
    ///
    /// # Errors
    ///
    /// If `saved` is not a saved conversation, or has a newer format.
    pub fn resume(&self, saved: &str) -> Result<Conversation, LoadError> {
        saved::resume(self, saved)
    }

    /// Whether a guard or a `redact` covers prompts.
    #[cfg(feature = "serve")]
    pub(crate) fn guards_prompts(&self) -> bool {
        self.parts().1.guards_prompts
    }

    pub(crate) fn has_guards(&self) -> bool {
        !self.0.linked.guards.is_empty()
    }

    pub(crate) fn compiled(&self) -> &CompiledPack {
        &self.0.compiled
    }

    pub(super) fn parts(&self) -> (&Program, &Linked) {
        (&self.0.compiled.program, &self.0.linked)
    }
}

#[cfg(feature = "engine")]
impl Pack {
    /// Whether a model scores its concepts, so that even a short text takes milliseconds.
    #[cfg(feature = "serve")]
    pub(crate) fn has_model(&self) -> bool {
        self.0.linked.concepts.scorer.is_some()
    }

    /// The top-level fields that the pack's `from` paths start at.
    pub(crate) fn signal_fields(&self) -> Vec<String> {
        let paths =
            self.compiled().program.signals.iter().filter_map(|signal| signal.from.as_ref());
        paths.filter_map(|path| path.split('.').next()).map(str::to_owned).collect()
    }

    /// Checks a value from the command line; `Ok(false)` if there is no such signal.
    pub(crate) fn accepts_signal(
        &self,
        name: &str,
        value: &serde_json::Value,
    ) -> Result<bool, super::RunError> {
        let signal = self.compiled().program.signals.iter().find(|signal| signal.name == name);
        let datum = signal.map(|signal| super::signals::Datum::read(signal, value));
        Ok(datum.transpose()?.is_some())
    }
}

#[cfg(feature = "compiler")]
impl Pack {
    /// Every named lexicon that matches in `text`, with its matches.
    pub(crate) fn lexicon_matches(&self, text: &str) -> Vec<(&str, Vec<crate::text::Span>)> {
        use crate::text::{Document, LexiconId};

        let (program, Linked { matcher, .. }) = self.parts();
        let (mut document, mut budget) = (Document::default(), super::error::budget(text.len()));
        document.set_text(text);
        let matched =
            program.lexicons.iter().zip((0..).map(LexiconId)).filter_map(|(lexicon, id)| {
                let mut spans = Vec::new();
                document
                    .find(matcher, id, document.whole(), usize::MAX, &mut budget, &mut spans)
                    .ok()?;
                (!spans.is_empty()).then(|| (pack::display_name(&lexicon.name), spans))
            });
        matched.collect()
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pack")
            .field("name", &self.name())
            .field("version", &self.version())
            .finish_non_exhaustive()
    }
}
