//! Kernels for 64-bit ARM. Vectors are loaded and stored by casting arrays, so no pointer is ever read.
//!
//! Only integer products need more than NEON. The portable `f32` kernels are already NEON with fused multiply-adds.

/// A loop of at most five turns, written out. The compiler leaves one that holds assembly, with its sums in memory.
macro_rules! unroll {
    ($index:ident < $count:expr, $body:block) => {
        unroll!($index < $count, $body, 0 1 2 3 4)
    };
    ($index:ident < $count:expr, $body:block, $($turn:literal)*) => {{
        const { assert!($count <= [$($turn),*].len()) };
        $(if let Some($index) = (0..$count).nth($turn) $body)*
    }};
}

pub mod dotprod;
pub mod i8mm;
mod instructions;
mod quantise;

/// Outputs that are computed together. Any more would not fit in the registers.
const OUTPUTS: usize = 8;
