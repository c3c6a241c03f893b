//! Kernels for the dot-product extension, which all of Apple's processors and current ARM servers have.

use std::arch::aarch64::*;

use bytemuck::cast;

use super::OUTPUTS;
use super::instructions::{sdot, sdot_lane};
pub use super::quantise::quantise;
use crate::packed::{Block, PANEL, TILE, Weights};
pub use crate::portable::{attend, normalise};
use crate::product::Sums;
use crate::{Epilogue, Linear, Quantised, portable, product};

#[target_feature(enable = "dotprod")]
pub fn dots(query: &[i8], rows: &[i8], out: &mut [i32]) {
    let (query_chunks, query_rest) = query.as_chunks::<64>();
    for (row, out) in rows.chunks_exact(query.len()).zip(out) {
        let (chunks, rest) = row.as_chunks::<64>();
        let mut sums = [vdupq_n_s32(0); 4];
        for (a, b) in query_chunks.iter().zip(chunks) {
            let (a, b): ([int8x16_t; 4], [int8x16_t; 4]) = (cast(*a), cast(*b));
            sums = std::array::from_fn(|n| sdot(sums[n], a[n], b[n]));
        }
        *out = cast::<_, [i32; 16]>(sums).iter().sum::<i32>() + portable::dot(query_rest, rest);
    }
}

/// Makes the weights signed, by taking off the 128 that each was packed with.
pub fn arrange(weights: &mut Weights) {
    weights.0.as_flattened_mut().iter_mut().for_each(|pair| *pair ^= 0x8080);
}

#[target_feature(enable = "dotprod")]
pub fn multiply(input: &Quantised, linear: &Linear, finish: Epilogue, out: &mut [f32]) {
    product::multiply::<true>(input, linear, finish, out, |height, blocks, panel, _ahead, sums| match height {
        1 => tile::<1>(blocks, panel, sums),
        2 => tile::<2>(blocks, panel, sums),
        3 => tile::<3>(blocks, panel, sums),
        4 => tile::<4>(blocks, panel, sums),
        _ => tile::<TILE>(blocks, panel, sums),
    });
}

#[inline(never)]
#[target_feature(enable = "dotprod")]
fn tile<const ROWS: usize>(blocks: &[Block], panel: &[Weights], out: &mut Sums) {
    let add = |sums, weights, inputs, lane| match lane {
        0 => sdot_lane::<0>(sums, weights, inputs),
        1 => sdot_lane::<1>(sums, weights, inputs),
        2 => sdot_lane::<2>(sums, weights, inputs),
        _ => sdot_lane::<3>(sums, weights, inputs),
    };
    for part in 0..PANEL / OUTPUTS {
        let mut sums = [[vdupq_n_f32(0.0); 2]; ROWS];
        for (blocks, weights) in blocks.as_chunks::<ROWS>().0.iter().zip(panel) {
            let mut whole = [[vdupq_n_s32(0); 2]; ROWS];
            unroll!(half < 2, {
                let inputs = blocks.each_ref().map(|block| cast::<_, [int8x16_t; 2]>(block.values)[half]);
                unroll!(lane < 4, {
                    let [low, high]: [int8x16_t; 2] =
                        cast(weights.0[4 * half + lane].as_chunks::<{ 2 * OUTPUTS }>().0[part]);
                    unroll!(r < ROWS, {
                        whole[r] = [add(whole[r][0], low, inputs[r], lane), add(whole[r][1], high, inputs[r], lane)];
                    });
                });
            });
            for r in 0..ROWS {
                sums[r] = [0, 1].map(|n| vfmaq_n_f32(sums[r][n], vcvtq_f32_s32(whole[r][n]), blocks[r].scale));
            }
        }
        for r in 0..ROWS {
            out[r].as_chunks_mut::<OUTPUTS>().0[part] = cast(sums[r]);
        }
    }
}
