//! Kernels for the int8 matrix extension, where one instruction multiplies eight inputs of two rows by two outputs.

use std::arch::aarch64::*;
use std::array::from_fn;

use bytemuck::cast;

pub use super::dotprod::{attend, dots, normalise, quantise};
use super::instructions::smmla;
use super::{OUTPUTS, dotprod};
use crate::packed::{Block, PANEL, TILE, Weights};
use crate::product::Sums;
use crate::{Epilogue, Linear, Quantised, product};

/// Makes the weights signed, and puts eight of each output's side by side.
pub fn arrange(weights: &mut Weights) {
    dotprod::arrange(weights);
    let steps: [[[u32; PANEL]; 2]; 4] = cast(weights.0);
    weights.0 = cast(steps.map(|[first, second]| from_fn::<_, PANEL, _>(|output| [first[output], second[output]])));
}

#[target_feature(enable = "neon,i8mm")]
pub fn multiply(input: &Quantised, linear: &Linear, finish: Epilogue, out: &mut [f32]) {
    product::multiply::<true>(input, linear, finish, out, |height, blocks, panel, _ahead, sums| match height {
        1 => tile::<1, 1>(blocks, panel, sums),
        2 => tile::<2, 1>(blocks, panel, sums),
        3 => tile::<3, 2>(blocks, panel, sums),
        4 => tile::<4, 2>(blocks, panel, sums),
        _ => tile::<TILE, 3>(blocks, panel, sums),
    });
}

/// An odd row is paired with itself.
#[inline(never)]
#[target_feature(enable = "neon,i8mm")]
fn tile<const ROWS: usize, const PAIRS: usize>(blocks: &[Block], panel: &[Weights], out: &mut Sums) {
    for part in 0..PANEL / OUTPUTS {
        let mut sums = [[vdupq_n_f32(0.0); OUTPUTS / 2]; PAIRS];
        for (blocks, weights) in blocks.as_chunks::<ROWS>().0.iter().zip(panel) {
            let pairs: [[&Block; 2]; PAIRS] = from_fn(|p| [&blocks[2 * p], &blocks[(2 * p + 1).min(ROWS - 1)]]);
            let mut whole = [[vdupq_n_s32(0); OUTPUTS / 2]; PAIRS];
            unroll!(step < 4, {
                let eight = |block: &Block| cast::<_, [int8x8_t; 4]>(block.values)[step];
                let inputs = pairs.map(|[first, second]| vcombine_s8(eight(first), eight(second)));
                let weights: [int8x16_t; OUTPUTS / 2] = cast(weights.0[2 * step + part]);
                unroll!(n < OUTPUTS / 2, {
                    unroll!(p < PAIRS, {
                        whole[p][n] = smmla(whole[p][n], inputs[p], weights[n]);
                    });
                });
            });
            for (p, [first, second]) in pairs.into_iter().enumerate() {
                let scales = vcombine_f32(vdup_n_f32(first.scale), vdup_n_f32(second.scale));
                sums[p] = from_fn(|n| vfmaq_f32(sums[p][n], vcvtq_f32_s32(whole[p][n]), scales));
            }
        }
        for r in 0..ROWS {
            let row = sums[r / 2].map(|both| cast::<_, [float32x2_t; 2]>(both)[r % 2]);
            out[r].as_chunks_mut::<OUTPUTS>().0[part] = cast(row);
        }
    }
}
