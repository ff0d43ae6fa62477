//! Concepts, as a pack stores them.

use serde::{Deserialize, Serialize};

use super::fault::{BAD_PACK, Fault, Path};
use super::program::{Program, stored};

/// How many numbers the encoder gives for a text.
pub(crate) const DIMENSIONS: usize = 384;

stored! {
    /// Something that a text can mean, which a model scores.
    pub(crate) struct Concept {
        pub(crate) name: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub(crate) description: String,
        /// The least score at which a text means it: above 0, and at most 1.
        pub(crate) threshold: f64,
        /// The name of a head that hedgerow ships. Such a concept has no examples.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) learned: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) yes: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(crate) no: Vec<String>,
        /// What was fitted to the examples. Without it, they are fitted on loading.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(crate) fitted: Option<Fitted>,
    }

    /// A sentence's score is the logistic function of `bias + scale * weights . embedding`.
    pub(crate) struct Fitted {
        pub(crate) bias: f64,
        pub(crate) scale: f64,
        /// A signed byte for each number of an embedding, in hexadecimal.
        pub(crate) weights: String,
    }

    /// The pretrained model that the concepts rest on.
    pub(crate) struct Encoder {
        /// Its repository on Hugging Face.
        pub(crate) name: String,
        /// The SHA-256 of its `model.safetensors`.
        pub(crate) sha256: String,
    }
}

#[cfg(any(feature = "compiler", feature = "meaning"))]
impl Encoder {
    pub(crate) const NAME: &str = "sentence-transformers/all-MiniLM-L6-v2";
    pub(crate) const SHA256: &str =
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db";

    /// The one that this release runs.
    pub(crate) fn current() -> Encoder {
        Encoder { name: Encoder::NAME.to_owned(), sha256: Encoder::SHA256.to_owned() }
    }
}

/// The most examples on one side of a concept, and the most bytes of one.
pub(crate) const MOST_EXAMPLES: usize = 500;
pub(crate) const LONGEST_EXAMPLE: usize = 2_000;

impl Fitted {
    /// The weights with their scale applied, if they are well formed.
    pub(crate) fn weights(&self) -> Option<Vec<f32>> {
        let weight = |at: usize| {
            let byte = u8::from_str_radix(self.weights.get(2 * at..2 * at + 2)?, 16).ok()?;
            Some(f32::from(byte.cast_signed()) * self.scale as f32)
        };
        let is_sound = self.weights.len() == 2 * DIMENSIONS && self.scale.abs() < 1e6;
        is_sound.then(|| (0..DIMENSIONS).map(weight).collect())?
    }

    /// Whether the two differ by no more than the rounding of two processors can explain.
    #[cfg(feature = "cli")]
    fn is_near(&self, other: &Fitted) -> bool {
        let (Some(ours), Some(theirs)) = (self.weights(), other.weights()) else { return false };
        (self.bias - other.bias).abs() < 0.002
            && ours.iter().zip(theirs).all(|(a, b)| f64::from(a - b).abs() < 1.5 * self.scale)
    }
}

impl Program {
    pub(crate) fn needs_model(&self) -> bool {
        !self.concepts.is_empty() || !self.paraphrases.is_empty()
    }

    /// Takes the weights of an earlier build wherever they are the same but for rounding, so that a
    /// committed pack is not stale on another kind of processor.
    #[cfg(feature = "cli")]
    pub(crate) fn keep_weights_of(&mut self, earlier: &Program) {
        for (concept, old) in self.concepts.iter_mut().zip(&earlier.concepts) {
            if let (Some(fitted), Some(old)) = (&mut concept.fitted, &old.fitted)
                && fitted.is_near(old)
            {
                fitted.clone_from(old);
            }
        }
    }

    /// Whether some concept's examples have not been fitted yet.
    pub(crate) fn needs_fitting(&self) -> bool {
        self.concepts.iter().any(|concept| concept.learned.is_none() && concept.fitted.is_none())
    }
}

pub(super) fn check(program: &Program) -> Result<(), Fault> {
    for (index, concept) in program.concepts.iter().enumerate() {
        let Concept { name, threshold, learned, yes, no, fitted, .. } = concept;
        let fault = match (learned, fitted) {
            _ if program.encoder.is_none() => "needs the program to name its `encoder`",
            _ if *threshold <= 0.0 || *threshold > 1.0 => {
                "needs a threshold above 0, and at most 1"
            }
            (Some(_), None) if yes.is_empty() && no.is_empty() => continue,
            (Some(_), _) => "is learned, so it can have no examples and no weights",
            _ if yes.is_empty() || no.is_empty() => "needs `learned`, or examples on both sides",
            _ if yes.len().max(no.len()) > MOST_EXAMPLES => "is past the limit on examples",
            _ if yes.iter().chain(no).any(|it| it.len() > LONGEST_EXAMPLE) => {
                "has too long an example"
            }
            (_, Some(fitted)) if fitted.weights().is_none() => "has malformed weights",
            _ => continue,
        };
        let path = Path::program("concepts").index(index);
        return Err(Fault::new(BAD_PACK, path, format!("the concept `{name}` {fault}")));
    }
    Ok(())
}
