//! Quantises activations with NEON.

use std::arch::aarch64::*;

use bytemuck::cast;

use crate::Quantised;
use crate::packed::{ACTIVATION_LIMIT, BLOCK, Block, LEAST_EXTENT};

#[target_feature(enable = "neon")]
pub fn quantise(rows: &[f32], width: usize, out: &mut Quantised) {
    out.fill(rows, width, |block| quantise_block(block));
}

#[inline]
#[target_feature(enable = "neon")]
fn quantise_block(block: &[f32; BLOCK]) -> Block {
    let pairs: [[float32x4_t; 2]; 4] = cast(*block);
    let (mut widest, mut squares) = (vdupq_n_f32(LEAST_EXTENT), vdupq_n_f32(0.0));
    for [a, b] in pairs {
        widest = vmaxnmq_f32(widest, vpaddq_f32(vabsq_f32(a), vabsq_f32(b)));
        squares = vfmaq_f32(vfmaq_f32(squares, a, a), b, b);
    }
    let lengths = vsqrtq_f32(vpaddq_f32(squares, squares));
    let scale = vmaxnmvq_f32(vmaxnmq_f32(widest, lengths)) / ACTIVATION_LIMIT;

    let reciprocal = scale.recip();
    let round = |x| vreinterpretq_s16_s32(vcvtnq_s32_f32(vmulq_n_f32(x, reciprocal)));
    let [a, b, c, d] = pairs.map(|[a, b]| vreinterpretq_s8_s16(vuzp1q_s16(round(a), round(b))));
    let bytes = [vuzp1q_s8(a, b), vuzp1q_s8(c, d)];

    // Even elements belong to the first lane, and odd ones to the second.
    let added = vpadalq_s8(vpaddlq_s8(bytes[0]), bytes[1]);
    let added = vadd_s16(vget_low_s16(added), vget_high_s16(added));
    let [sums, _]: [[i16; 2]; 2] = cast(vadd_s16(added, vext_s16::<2>(added, added)));
    Block::new(cast(bytes), sums, scale)
}
