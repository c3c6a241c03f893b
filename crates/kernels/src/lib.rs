//! The arithmetic of a BERT network and of a vector scan, with the instructions chosen at run time.
//!
//! Invariant: a row's result depends on no other row, to the last bit, except among the rows that attend to each other.
//! So a text has one vector, whatever it is batched with.
//!
//! Mismatched sizes are a bug in the caller, and cause a panic. No value in the data can cause one.

#[cfg(target_arch = "aarch64")]
mod arm;
mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dispatch;
mod functions;
mod norm;
mod packed;
mod portable;
mod product;

pub use attention::Attention;
pub use dispatch::Kernels;
pub use norm::Norm;
pub use packed::{Linear, Quantised, quantise_row};
pub use product::Epilogue;

/// The dot product of `query` with each of `out.len()` rows of its length. Components are in `-127..=127`.
pub fn dots(query: &[i8], rows: &[i8], out: &mut [i32]) {
    Kernels::best().dots(query, rows, out);
}
