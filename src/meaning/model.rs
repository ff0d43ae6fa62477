//! The scorer. The tuned encoder reads a text in its setting, for the learned concepts. The
//! pretrained one embeds a sentence alone, so that users' concepts outlive our adapter.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::bert::{Bert, LAYERS, Linear, Sequence};
use super::files::{VOCABULARY, WEIGHTS};
use super::tokenizer::{CLS, SEP, Tokenizer};
use super::weights::{Tensors, Weights};
use crate::pack::concept::DIMENSIONS;
use crate::runtime::scorer::{Reading, Scorer, Setting, similarity};

const ADAPTER: &[u8] = include_bytes!("../../packs/meaning/adapter.safetensors");

/// The most tokens of a text that are read together.
const WINDOW: usize = 160;

/// The tokens that are read of the start of the user's previous turn, and of each end of a prompt.
const OF_USER: usize = 32;

/// The tokens that are read of the end of the turn that a user answers.
const OF_ASSISTANT: usize = 48;

/// About how many tokens make a batch, which bounds the memory of a call.
const BATCH: usize = 256;

pub(super) struct Model {
    tokenizer: Tokenizer,
    base: Tensors,
    adapter: Tensors,
    heads: Vec<String>,
    /// Each encoder is built when it is first used, so a pack pays only for the kinds that it has.
    pretrained: OnceLock<Bert>,
    tuned: OnceLock<(Bert, Linear)>,
}

impl Model {
    /// The process's one model. A failure is not kept, so a later pack may try again.
    pub(super) fn shared() -> Result<Arc<Model>, String> {
        static MODEL: Mutex<Option<Arc<Model>>> = Mutex::new(None);
        let mut shared = MODEL.lock().unwrap_or_else(PoisonError::into_inner);
        let model = shared.clone().map_or_else(|| Model::load().map(Arc::new), Ok)?;
        Ok(Arc::clone(shared.insert(model)))
    }

    fn load() -> Result<Model, String> {
        let adapter = Tensors::new(ADAPTER);
        let head =
            |name: String| Some(name.strip_prefix("head.")?.strip_suffix(".bias")?.to_owned());
        Ok(Model {
            tokenizer: Tokenizer::new(&String::from_utf8_lossy(&VOCABULARY.get()?)),
            base: Tensors::new(WEIGHTS.get()?),
            heads: adapter.names().into_iter().filter_map(head).collect(),
            adapter,
            pretrained: OnceLock::new(),
            tuned: OnceLock::new(),
        })
    }

    fn weights(&self, is_tuned: bool) -> Weights<'_> {
        Weights { base: &self.base, adapter: is_tuned.then_some(&self.adapter) }
    }

    fn tune(&self) -> (Bert, Linear) {
        let [matrix, bias] = ["weight", "bias"].map(|part| {
            let of_head = |head| self.adapter.get(&format!("head.{head}.{part}"));
            Vec::from_iter(self.heads.iter().filter_map(of_head).flatten())
        });
        (Bert::new(self.weights(true)), Linear::new(&matrix, bias))
    }

    fn ids(&self, text: &str) -> Vec<u32> {
        self.tokenizer.tokens(text, 0).iter().map(|token| token.id).collect()
    }

    /// The direction of each text's mean token, averaged over the layers from `first` on.
    fn pooled(&self, texts: &[&str], first: usize) -> Vec<Vec<f32>> {
        let mut pending = texts.iter().enumerate().flat_map(|(owner, text)| {
            let sequence = |window: &[u32]| {
                (
                    owner,
                    Sequence { ids: [&[CLS], window, &[SEP]].concat(), second_from: usize::MAX },
                )
            };
            Vec::from_iter(self.ids(text).chunks(WINDOW).map(sequence))
        });
        let mut sums = vec![vec![vec![0.0; DIMENSIONS]; LAYERS - first]; texts.len()];
        on_one_core(|| {
            let bert = self.pretrained.get_or_init(|| Bert::new(self.weights(false)));
            loop {
                let (mut batch, mut owners) = (Vec::new(), Vec::new());
                while owners.len() < BATCH
                    && let Some((owner, sequence)) = pending.next()
                {
                    owners.resize(owners.len() + sequence.ids.len(), owner);
                    batch.push(sequence);
                }
                if batch.is_empty() {
                    break;
                }
                bert.run_through(self.weights(false), &batch, |layer, hidden| {
                    let Some(nth) = layer.checked_sub(first) else { return };
                    for (owner, row) in owners.iter().zip(hidden.chunks(DIMENSIONS)) {
                        add(&mut sums[*owner][nth], row);
                    }
                });
            }
        });
        let average = |layers: Vec<Vec<f32>>| {
            let mut all = vec![0.0; DIMENSIONS];
            layers.into_iter().for_each(|sum| add(&mut all, &direction(sum)));
            direction(all)
        };
        sums.into_iter().map(average).collect()
    }

    /// `[CLS] earlier [SEP] answered [SEP]`, as the adapter was trained on it.
    fn preamble(&self, setting: &Setting) -> Vec<u32> {
        let (mut earlier, mut answered) = (self.ids(&setting.user), self.ids(&setting.assistant));
        if setting.is_reply {
            answered = std::mem::replace(&mut earlier, self.ids("assistant"));
            if answered.len() > 2 * OF_USER {
                answered.drain(OF_USER..answered.len() - OF_USER);
            }
        } else {
            earlier.truncate(OF_USER);
            answered.drain(..answered.len().saturating_sub(OF_ASSISTANT));
        }
        [&[CLS], &earlier[..], &[SEP], &answered[..], &[SEP]].concat()
    }
}

impl Scorer for Model {
    fn head(&self, name: &str) -> Option<usize> {
        self.heads.iter().position(|head| head == name)
    }

    fn read(&self, sentences: &[(u32, String)], setting: &Setting) -> Reading {
        let (mut reading, mut ids) = (Reading::default(), Vec::new());
        for (offset, sentence) in sentences {
            let tokens = self.tokenizer.tokens(sentence, *offset);
            reading.words.extend(tokens.iter().map(|token| token.word));
            ids.push(Vec::from_iter(tokens.iter().map(|token| token.id)));
        }
        let preamble = self.preamble(setting);
        on_one_core(|| {
            let (bert, heads) = self.tuned.get_or_init(|| self.tune());
            for window in windows(&ids) {
                let ids = [&preamble[..], &window[..], &[SEP]].concat();
                let hidden =
                    bert.run(self.weights(true), &[Sequence { ids, second_from: preamble.len() }]);
                let mut logits = Vec::new();
                heads.apply(&hidden[preamble.len() * DIMENSIONS..], &mut logits);
                reading.logits.extend(&logits[..window.len() * self.heads.len()]);
            }
        });
        reading
    }

    fn embed(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        self.pooled(texts, LAYERS - 1)
    }

    /// The last layer was trained to keep only what a text is about. Those before it still tell a
    /// request from a report, or a promise from its denial.
    fn features(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        self.pooled(texts, 1)
    }
}

fn add(sum: &mut [f32], more: &[f32]) {
    sum.iter_mut().zip(more).for_each(|(sum, number)| *sum += number);
}

fn direction(mut vector: Vec<f32>) -> Vec<f32> {
    let length = similarity(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|number| *number /= length);
    vector
}

/// As many whole sentences as fit in each window. A longer sentence is cut into several.
fn windows(sentences: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let mut windows: Vec<Vec<u32>> = Vec::new();
    for part in sentences.iter().flat_map(|sentence| sentence.chunks(WINDOW)) {
        match windows.last_mut().filter(|window| window.len() + part.len() <= WINDOW) {
            Some(window) => window.extend(part),
            None => windows.push(part.to_vec()),
        }
    }
    windows
}

/// Keeps the matrix library off rayon's global pool, which would fight the host's own threads for
/// cores, and would hang in a process that forked after using it.
fn on_one_core(work: impl FnOnce() + Send) {
    match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("heads", &self.heads).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::windows;

    #[test]
    fn windows_keep_sentences_whole_where_they_fit_and_drop_nothing() {
        let sentences = [100, 60, 1, 0, 330, 20].map(|length| vec![7; length]);
        let lengths = Vec::from_iter(windows(&sentences).iter().map(Vec::len));
        assert_eq!(lengths, [160, 1, 160, 160, 30]);
    }
}
