//! Ridge regression on a few embeddings, solved exactly.
//!
//! In the dual form the work depends only on the number of examples, and leaving one out has a
//! closed form, so cross-validation costs nothing more.

use crate::pack::concept::DIMENSIONS;
use crate::runtime::scorer::similarity;

/// How much a large weight costs.
const PENALTY: f64 = 0.3;

/// A constant feature's square. It is large, so that the bias is nearly free.
const BIAS: f64 = 10.0;

/// A text that is like none of the examples must be a `no`. So unrelated texts are fitted as that,
/// and together have this share of a side's weight.
const UNRELATED: f64 = 0.6;

/// An example that was not fitted scores nearer to `no` than one that was, which this makes up for.
const LEANING: f64 = 0.1;

/// Turns the regression's output, which aims at -1 and 1, into a logit.
const SHARPNESS: f64 = 5.0;

pub(super) struct Ridge {
    pub(super) weights: Vec<f64>,
    pub(super) bias: f64,
    /// The logit of each `yes` and then of each `no`, by a fit to all the others.
    pub(super) left_out: Vec<f64>,
}

/// The two sides count alike, whatever their sizes.
pub(super) fn fit(yes: &[Vec<f32>], no: &[Vec<f32>], unrelated: &[Vec<f32>]) -> Ridge {
    let side = (yes.len() + no.len()) as f64 / 2.0;
    // Each point, its target, and its weight.
    let mut points = Vec::from_iter(yes.iter().map(|it| (it, 1.0, side / yes.len() as f64)));
    points.extend(no.iter().map(|it| (it, -1.0, side / no.len() as f64)));
    points.extend(unrelated.iter().map(|it| (it, -1.0, side * UNRELATED / unrelated.len() as f64)));

    let mut matrix = Vec::new();
    for (at, (point, _, weight)) in points.iter().enumerate() {
        let products = points.iter().map(|other| f64::from(similarity(point, other.0)) + BIAS);
        matrix.push(Vec::from_iter(products));
        matrix[at][at] += PENALTY / weight;
    }
    invert(&mut matrix);

    let logit = |output: f64| SHARPNESS * (output + LEANING);
    let mut ridge =
        Ridge { weights: vec![0.0; DIMENSIONS], bias: logit(0.0), left_out: Vec::new() };
    for (at, (row, (point, target, _))) in matrix.iter().zip(&points).enumerate() {
        let share: f64 = row.iter().zip(&points).map(|(entry, point)| entry * point.1).sum();
        for (weight, number) in ridge.weights.iter_mut().zip(*point) {
            *weight += SHARPNESS * share * f64::from(*number);
        }
        ridge.bias += SHARPNESS * share * BIAS;
        ridge.left_out.push(logit(target - share / row[at]));
    }
    ridge.left_out.truncate(yes.len() + no.len());
    ridge
}

/// Gauss-Jordan elimination, in place. A positive definite matrix needs no pivoting.
fn invert(matrix: &mut [Vec<f64>]) {
    for at in 0..matrix.len() {
        let mut pivot = std::mem::take(&mut matrix[at]);
        let divisor = std::mem::replace(&mut pivot[at], 1.0);
        pivot.iter_mut().for_each(|entry| *entry /= divisor);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[at]);
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
        matrix[at] = pivot;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A unit vector that shares half of its length with the others of its `topic`.
    fn point(topic: usize, own: usize) -> Vec<f32> {
        let mut point = vec![0.0; DIMENSIONS];
        (point[topic], point[own]) = (0.5_f32.sqrt(), 0.5_f32.sqrt());
        point
    }

    fn unrelated() -> Vec<Vec<f32>> {
        (100..148).map(|own| point(own + 100, own)).collect()
    }

    fn logit(ridge: &Ridge, point: &[f32]) -> f64 {
        ridge.bias + ridge.weights.iter().zip(point).map(|(a, b)| a * f64::from(*b)).sum::<f64>()
    }

    #[test]
    fn what_is_like_neither_side_is_a_no_however_uneven_they_are() {
        let yes = Vec::from_iter((10..40).map(|own| point(0, own)));
        let ridge = fit(&yes, &[point(1, 50), point(1, 51)], &unrelated());
        assert!(logit(&ridge, &point(0, 99)) > 2.0);
        assert!(logit(&ridge, &point(1, 99)) < -2.0);
        assert!(logit(&ridge, &point(2, 99)) < -2.0);
    }

    #[test]
    fn an_example_on_the_wrong_side_is_misjudged_when_it_is_left_out() {
        let yes = Vec::from_iter((10..18).map(|own| point(0, own)));
        let no = Vec::from_iter((20..28).map(|own| point(usize::from(own != 27), own)));
        let ridge = fit(&yes, &no, &unrelated());
        let judged = Vec::from_iter(ridge.left_out.iter().map(|logit| *logit > 0.0));
        assert_eq!(judged, [&[true; 8][..], &[false; 7], &[true]].concat());
        assert!(logit(&ridge, &no[7]) < ridge.left_out[15] - 2.0);
    }
}
