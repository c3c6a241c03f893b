//! Chooses between the sets of kernels.

#![allow(unsafe_code, reason = "calls to functions that need newer instructions, and one empty line of assembly")]

use crate::packed::Weights;
use crate::{Attention, Epilogue, Linear, Norm, Quantised, portable};

/// A set of kernels that this processor can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernels(InstructionSet);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Dotprod,
    #[cfg(target_arch = "aarch64")]
    I8mm,
}

macro_rules! dispatch {
    ($kernels:ident.$kernel:ident($($argument:ident),*)) => {
        match $kernels.0 {
            InstructionSet::Portable => portable::$kernel($($argument),*),
            // SAFETY: the function is safe but for needing its instructions. Only `usable` makes a set, on finding those.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { crate::avx2::$kernel($($argument),*) },
            // SAFETY: the same.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { crate::avx512::$kernel($($argument),*) },
            // SAFETY: the same.
            #[cfg(target_arch = "aarch64")]
            #[allow(unused_unsafe, reason = "these sets share the portable `f32` kernels")]
            InstructionSet::Dotprod => unsafe { crate::arm::dotprod::$kernel($($argument),*) },
            // SAFETY: the same.
            #[cfg(target_arch = "aarch64")]
            #[allow(unused_unsafe, reason = "the same")]
            InstructionSet::I8mm => unsafe { crate::arm::i8mm::$kernel($($argument),*) },
        }
    };
}

/// The sets that this processor supports, the fastest first.
#[cfg(target_arch = "x86_64")]
fn usable() -> &'static [InstructionSet] {
    use std::is_x86_feature_detected as has;
    match (has!("avx2") && has!("fma"), has!("avx512bw") && has!("avx512vl") && has!("avx512vnni")) {
        (true, true) => &[InstructionSet::Avx512, InstructionSet::Avx2, InstructionSet::Portable],
        (true, false) => &[InstructionSet::Avx2, InstructionSet::Portable],
        (false, _) => &[InstructionSet::Portable],
    }
}

#[cfg(target_arch = "aarch64")]
fn usable() -> &'static [InstructionSet] {
    use std::arch::is_aarch64_feature_detected as has;
    match (has!("dotprod"), has!("i8mm")) {
        (true, true) => &[InstructionSet::I8mm, InstructionSet::Dotprod, InstructionSet::Portable],
        (true, false) => &[InstructionSet::Dotprod, InstructionSet::Portable],
        (false, _) => &[InstructionSet::Portable],
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn usable() -> &'static [InstructionSet] {
    &[InstructionSet::Portable]
}

impl Kernels {
    pub fn best() -> Self {
        Self(usable()[0])
    }

    /// Every set that runs here, the best first.
    pub fn available() -> Vec<Self> {
        usable().iter().copied().map(Self).collect()
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            InstructionSet::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => "avx512",
            #[cfg(target_arch = "aarch64")]
            InstructionSet::Dotprod => "dotprod",
            #[cfg(target_arch = "aarch64")]
            InstructionSet::I8mm => "i8mm",
        }
    }

    /// See [`crate::dots`].
    pub fn dots(self, query: &[i8], rows: &[i8], out: &mut [i32]) {
        assert_eq!(rows.len(), query.len() * out.len());
        if query.is_empty() {
            return out.fill(0);
        }
        dispatch!(self.dots(query, rows, out));
    }

    /// Packs a matrix for this set. It has a row of inputs for each of `bias`, as PyTorch stores it.
    pub fn pack(self, matrix: &[f32], bias: &[f32]) -> Linear {
        Linear::pack(self, matrix, bias)
    }

    pub(crate) fn arrange(self, weights: &mut Weights) {
        match (self.0, weights) {
            #[cfg(target_arch = "aarch64")]
            (InstructionSet::Dotprod, weights) => crate::arm::dotprod::arrange(weights),
            #[cfg(target_arch = "aarch64")]
            (InstructionSet::I8mm, weights) => crate::arm::i8mm::arrange(weights),
            _ => {}
        }
    }

    /// Replaces what `out` holds with `rows`, each of `width` values.
    pub fn quantise(self, rows: &[f32], width: usize, out: &mut Quantised) {
        dispatch!(self.quantise(rows, width, out));
    }

    /// Multiplies each row of `input` by `linear`, and writes the result to the same row of `out` as `finish` says.
    pub fn multiply(self, input: &Quantised, linear: &Linear, finish: Epilogue, out: &mut [f32]) {
        assert_eq!(linear.kernels, self);
        dispatch!(self.multiply(input, linear, finish, out));
    }

    /// Layer normalisation of each row, in place.
    pub fn normalise(self, norm: &Norm, rows: &mut [f32]) {
        dispatch!(self.normalise(norm, rows));
    }

    /// Writes a row of `out` for each query.
    pub fn attend(self, attention: &Attention, out: &mut [f32]) {
        dispatch!(self.attend(attention, out));
    }
}

/// Returns `sum`, but hides where it came from. Otherwise the compiler reorders the sums of a matrix product, runs out
/// of registers, and loses a third of the speed.
#[cfg(target_arch = "x86_64")]
#[inline]
#[target_feature(enable = "avx2")]
pub fn in_order(mut sum: std::arch::x86_64::__m256i) -> std::arch::x86_64::__m256i {
    // SAFETY: the assembly is only a comment.
    unsafe { std::arch::asm!("/* {0} */", inout(ymm_reg) sum, options(nomem, nostack, preserves_flags)) };
    sum
}
