//! The int8 instructions, for which stable Rust has no intrinsics.
//!
//! None is marked `pure`, since the compiler would then reorder them and run out of registers.

#![allow(unsafe_code, reason = "three instructions in assembly")]

use std::arch::aarch64::*;
use std::arch::asm;

macro_rules! accumulate {
    ($instruction:literal, $sums:ident, $a:ident, $b:ident $(, $lane:ident)?) => {{
        let mut sums = $sums;
        // SAFETY: it touches only these registers.
        unsafe {
            asm!(
                $instruction,
                inout(vreg) sums, in(vreg) $a, in(vreg) $b, $(const $lane,)?
                options(nomem, nostack, preserves_flags),
            );
        }
        sums
    }};
}

/// Adds the products of each lane's four bytes to that lane of `sums`.
#[inline]
#[target_feature(enable = "dotprod")]
pub fn sdot(sums: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {
    accumulate!("sdot {0:v}.4s, {1:v}.16b, {2:v}.16b", sums, a, b)
}

/// As [`sdot`], with lane `LANE` of `b` in place of all its lanes.
#[inline]
#[target_feature(enable = "dotprod")]
pub fn sdot_lane<const LANE: usize>(sums: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {
    accumulate!("sdot {0:v}.4s, {1:v}.16b, {2:v}.4b[{3}]", sums, a, b, LANE)
}

/// `a` and `b` are two rows of eight bytes each. Adds the dot products a0·b0, a0·b1, a1·b0 and a1·b1 to `sums`.
#[inline]
#[target_feature(enable = "i8mm")]
pub fn smmla(sums: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {
    accumulate!("smmla {0:v}.4s, {1:v}.16b, {2:v}.16b", sums, a, b)
}
