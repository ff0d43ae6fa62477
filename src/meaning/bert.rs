//! The forward pass of a BERT encoder with MiniLM-L6's sizes.
//!
//! A batch is its sequences end to end, without padding: only attention tells them apart.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::weights::{Weights, sum};
use crate::pack::concept::DIMENSIONS as WIDTH;

pub(super) const LAYERS: usize = 6;
const HEADS: usize = 12;
const HEAD_WIDTH: usize = WIDTH / HEADS;
const EPSILON: f32 = 1e-12;

type Gemm = GemmExecutor<f32>;

/// What the encoder reads at once.
pub(super) struct Sequence {
    pub(super) ids: Vec<u32>,
    /// The position from which tokens have the second type.
    pub(super) second_from: usize,
}

pub(super) struct Bert {
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    /// The queries, keys and values, side by side.
    project: Linear,
    merge: Linear,
    attended: Norm,
    expand: Linear,
    contract: Linear,
    norm: Norm,
}

pub(super) struct Linear {
    matrix: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
}

impl Bert {
    pub(super) fn new(weights: Weights<'_>) -> Bert {
        let layer = |index: usize| {
            let name = |part: &str| format!("encoder.layer.{index}.{part}");
            let linear = |parts: &[&str]| {
                let (mut matrix, mut bias) = (Vec::new(), Vec::new());
                for layer in parts.iter().map(|part| name(part)) {
                    let own = weights.vector(&format!("{layer}.bias"));
                    matrix.append(&mut weights.matrix(&layer, own.len()));
                    bias.extend(own);
                }
                Linear::new(&matrix, bias)
            };
            Layer {
                project: linear(&[
                    "attention.self.query",
                    "attention.self.key",
                    "attention.self.value",
                ]),
                merge: linear(&["attention.output.dense"]),
                attended: Norm::new(weights, &name("attention.output")),
                expand: linear(&["intermediate.dense"]),
                contract: linear(&["output.dense"]),
                norm: Norm::new(weights, &name("output")),
            }
        };
        Bert { norm: Norm::new(weights, "embeddings"), layers: (0..LAYERS).map(layer).collect() }
    }

    /// The last hidden state: a row for each token of each sequence.
    pub(super) fn run(&self, weights: Weights<'_>, batch: &[Sequence]) -> Vec<f32> {
        self.run_through(weights, batch, |_, _| {})
    }

    /// As [`Bert::run`], showing `visit` the state after each layer, which it counts from 0.
    pub(super) fn run_through(
        &self,
        weights: Weights<'_>,
        batch: &[Sequence],
        mut visit: impl FnMut(usize, &[f32]),
    ) -> Vec<f32> {
        let row =
            |table, row| weights.row(&format!("embeddings.{table}_embeddings.weight"), row, WIDTH);
        let mut hidden = Vec::new();
        for Sequence { ids, second_from } in batch {
            for (position, id) in ids.iter().enumerate() {
                let kind = row("token_type", usize::from(position >= *second_from));
                let word = sum(row("word", *id as usize), Some(kind));
                hidden.append(&mut sum(word, Some(row("position", position))));
            }
        }
        self.norm.apply(&mut hidden);
        let (gemm, mut wide, mut mixed) = (Gemm::new(), Vec::new(), vec![0.0; hidden.len()]);
        for (depth, layer) in self.layers.iter().enumerate() {
            layer.project.apply(&hidden, &mut wide);
            let mut first = 0;
            for length in batch.iter().map(|sequence| sequence.ids.len()) {
                let (projected, out) = (&wide[first * 3 * WIDTH..], &mut mixed[first * WIDTH..]);
                attend(&gemm, &projected[..length * 3 * WIDTH], out);
                first += length;
            }
            layer.merge.multiply(&mixed, &mut hidden, 1.0);
            layer.attended.apply(&mut hidden);
            layer.expand.apply(&hidden, &mut wide);
            Gelu {}.map_mut(&mut wide);
            layer.contract.multiply(&wide, &mut hidden, 1.0);
            layer.norm.apply(&mut hidden);
            visit(depth, &hidden);
        }
        hidden
    }
}

/// Self-attention over one sequence.
fn attend(gemm: &Gemm, projected: &[f32], out: &mut [f32]) {
    let length = projected.len() / (3 * WIDTH);
    let (mut shares, mut mixed) = (vec![0.0; length * length], vec![0.0; length * HEAD_WIDTH]);
    for column in (0..WIDTH).step_by(HEAD_WIDTH) {
        let [queries, keys, values] = [0, 1, 2].map(|part| {
            let numbers = &projected[part * WIDTH + column..];
            NdTensorView::from_slice_with_strides([length, HEAD_WIDTH], numbers, [3 * WIDTH, 1])
                .expect("the shapes fit")
        });
        let scaled =
            GemmOptions { alpha: (HEAD_WIDTH as f32).sqrt().recip(), ..Default::default() };
        let (queries, keys) =
            (GemmInputA::Unpacked(queries), GemmInputB::Unpacked(keys.transposed()));
        gemm.gemm(&mut shares, queries, keys, scaled).expect("the shapes fit");
        for row in shares.chunks_mut(length) {
            Softmax::new_mut(row).dispatch();
        }
        let shares = GemmInputA::Unpacked(NdTensorView::from_data([length, length], &shares[..]));
        gemm.gemm(&mut mixed, shares, GemmInputB::Unpacked(values), GemmOptions::default())
            .expect("the shapes fit");
        for (out, mixed) in out.chunks_mut(WIDTH).zip(mixed.chunks(HEAD_WIDTH)) {
            out[column..][..HEAD_WIDTH].copy_from_slice(mixed);
        }
    }
}

impl Linear {
    /// `matrix` has a row for each number of `bias`.
    pub(super) fn new(matrix: &[f32], bias: Vec<f32>) -> Linear {
        let matrix = NdTensorView::from_data([bias.len(), matrix.len() / bias.len()], matrix);
        Linear { matrix: Gemm::new().prepack_b(matrix.transposed()), bias }
    }

    pub(super) fn apply(&self, input: &[f32], out: &mut Vec<f32>) {
        *out = vec![0.0; input.len() / self.matrix.rows() * self.bias.len()];
        self.multiply(input, out, 0.0);
    }

    /// Sets `out` to the layer's output, plus `kept` times what it was.
    fn multiply(&self, input: &[f32], out: &mut [f32], kept: f32) {
        let shape = [input.len() / self.matrix.rows(), self.matrix.rows()];
        let input = GemmInputA::Unpacked(NdTensorView::from_data(shape, input));
        let bias = Some(BiasVector::Row(&self.bias));
        let options = GemmOptions { beta: kept, bias, ..GemmOptions::default() };
        Gemm::new()
            .gemm(out, input, GemmInputB::Packed(&self.matrix), options)
            .expect("the shapes fit");
    }
}

impl Norm {
    fn new(weights: Weights<'_>, name: &str) -> Norm {
        let [scale, bias] =
            ["weight", "bias"].map(|it| weights.vector(&format!("{name}.LayerNorm.{it}")));
        Norm { scale, bias }
    }

    fn apply(&self, rows: &mut [f32]) {
        for row in rows.chunks_mut(WIDTH) {
            let mean = Sum::new(row).dispatch() / WIDTH as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / WIDTH as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + EPSILON).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
