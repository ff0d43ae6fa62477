//! The tensors of a safetensors file, and the pretrained ones with our adapter added.
//!
//! Both files are fixed when hedgerow is built, one by its digest, so a fault in either is a bug.

use std::borrow::Cow;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::f16;
use rten_tensor::NdTensorView;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};

pub(super) struct Tensors {
    file: Cow<'static, [u8]>,
    /// Where the offsets of the tensors count from.
    start: usize,
    index: Metadata,
}

impl Tensors {
    pub(super) fn new(file: impl Into<Cow<'static, [u8]>>) -> Tensors {
        let file = file.into();
        let (header, index) = SafeTensors::read_metadata(&file).expect("the file is well formed");
        Tensors { file, start: size_of::<u64>() + header, index }
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.index.offset_keys()
    }

    pub(super) fn get(&self, name: &str) -> Option<Vec<f32>> {
        self.part(name, 0, self.index.info(name)?.shape.iter().product())
    }

    /// `count` of a tensor's numbers, from the one at `first`.
    fn part(&self, name: &str, first: usize, count: usize) -> Option<Vec<f32>> {
        let info = self.index.info(name)?;
        let width = info.dtype.bitsize() / 8;
        let bytes = &self.file[self.start + info.data_offsets.0 + first * width..][..count * width];
        // Plain indexing, since iterators take seconds over these in a debug build.
        let (mut numbers, mut at) = (vec![0.0; count], 0);
        let out = &mut numbers[..];
        while at < count {
            let low = bytes[at * width] as u32 | (bytes[at * width + 1] as u32) << 8;
            out[at] = match info.dtype {
                Dtype::F16 => f16::from_bits(low as u16).to_f32(),
                Dtype::F32 => f32::from_bits(
                    low | (bytes[at * 4 + 2] as u32) << 16 | (bytes[at * 4 + 3] as u32) << 24,
                ),
                other => unreachable!("no weights are {other:?}"),
            };
            at += 1;
        }
        Some(numbers)
    }
}

/// The pretrained tensors, as an adapter changes them if there is one.
#[derive(Clone, Copy)]
pub(super) struct Weights<'a> {
    pub(super) base: &'a Tensors,
    pub(super) adapter: Option<&'a Tensors>,
}

impl Weights<'_> {
    pub(super) fn vector(&self, name: &str) -> Vec<f32> {
        let base = self.base.get(name).expect("the model has this tensor");
        sum(base, self.adapter.and_then(|adapter| adapter.get(&format!("{name}.delta"))))
    }

    /// One row of a table of embeddings, which is too large to be worth a second copy.
    pub(super) fn row(&self, name: &str, row: usize, width: usize) -> Vec<f32> {
        let base = self.base.part(name, row * width, width).expect("the model has this tensor");
        let delta =
            self.adapter.and_then(|it| it.part(&format!("{name}.delta"), row * width, width));
        sum(base, delta)
    }

    /// The matrix of a linear layer, with a row for each of its `outputs`.
    pub(super) fn matrix(&self, layer: &str, outputs: usize) -> Vec<f32> {
        let mut matrix = self.vector(&format!("{layer}.weight"));
        let factor = |which| self.adapter?.get(&format!("{layer}.lora_{which}"));
        if let (Some(down), Some(up)) = (factor("a"), factor("b")) {
            let (rank, inputs) = (up.len() / outputs, matrix.len() / outputs);
            let up = GemmInputA::Unpacked(NdTensorView::from_data([outputs, rank], &up[..]));
            let down = GemmInputB::Unpacked(NdTensorView::from_data([rank, inputs], &down[..]));
            let adding = GemmOptions { beta: 1.0, ..GemmOptions::default() };
            GemmExecutor::<f32>::new().gemm(&mut matrix, up, down, adding).expect("the shapes fit");
        }
        matrix
    }
}

pub(super) fn sum(mut base: Vec<f32>, more: Option<Vec<f32>>) -> Vec<f32> {
    base.iter_mut().zip(more.unwrap_or_default()).for_each(|(base, more)| *base += more);
    base
}
