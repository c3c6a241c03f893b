//! The int8 forms of weights and activations.
//!
//! Without VNNI, widening every product to 32 bits would halve the speed, so they are summed in 16. A block of 32 inputs
//! has two such sums, or *lanes*: inputs 0 and 1 of every four go to the first, 2 and 3 to the second.
//!
//! Invariant: no sum overflows, whatever the values.
//! - A lane's sum is at most the product of the Euclidean lengths of its 16 weights and its 16 activations. Rounding
//!   adds at most 2 to a length, and `(WEIGHT_LIMIT + 2) * (ACTIVATION_LIMIT + 2) < 2^15`.
//! - AVX2 multiplies unsigned bytes by signed ones, so weights are stored plus 128. A lane starts at minus what that
//!   will add, and may wrap on the way.
//! - AVX2 adds neighbouring products with saturation. Two neighbouring activations come to at most 128 in magnitude,
//!   and `128 * 255 < 2^15`.
//!
//! Tested by `the_worst_values_do_not_overflow`.

use crate::Kernels;
use crate::functions::{ROUNDER, sum};

/// Inputs that share an activation scale. BERT has a few huge activations, and each coarsens only its own block.
pub const BLOCK: usize = 32;
/// Outputs that are computed together.
pub const PANEL: usize = 16;
/// Rows that are computed together.
pub const TILE: usize = 5;

const WEIGHT_LIMIT: f32 = 252.0;
/// A weight this many times its row's root mean square is kept apart. MiniLM has a few dozen.
const OUTLIER_RATIO: f32 = 12.0;
pub const ACTIVATION_LIMIT: f32 = 127.0;
const WEIGHT_OFFSET: i16 = 128;
/// Keeps a scale's reciprocal finite, and the squares that matter from underflowing.
pub const LEAST_EXTENT: f32 = 1e-12;

/// One block of one row of activations.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub values: [[i8; 4]; BLOCK / 4],
    /// What each lane starts at.
    pub start: [i16; 2],
    /// The starting value of both lanes together, for kernels that sum products in 32 bits.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only AVX-512 needs it"))]
    pub whole_start: i32,
    pub scale: f32,
}

impl Block {
    /// `sums` has the sum of each lane's values.
    #[inline(always)]
    pub fn new(values: [[i8; 4]; BLOCK / 4], sums: [i16; 2], scale: f32) -> Self {
        let start = sums.map(|sum| sum.wrapping_mul(-WEIGHT_OFFSET));
        Self { values, start, whole_start: i32::from(sums[0] + sums[1]) * i32::from(-WEIGHT_OFFSET), scale }
    }

    #[inline(always)]
    pub fn value(&self, n: usize) -> f32 {
        f32::from(self.values.as_flattened()[n]) * self.scale
    }
}

/// Rows of activations, ready to be multiplied.
#[derive(Default)]
pub struct Quantised {
    pub(crate) rows: usize,
    pub(crate) width: usize,
    /// By tile, then block, then row. The last tile may have fewer rows.
    pub(crate) blocks: Vec<Block>,
}

impl Quantised {
    #[inline(always)]
    pub(crate) fn fill(&mut self, rows: &[f32], width: usize, quantise: impl Fn(&[f32; BLOCK]) -> Block) {
        assert!(width > 0 && rows.len().is_multiple_of(width));
        (self.rows, self.width) = (rows.len() / width, width);
        let depth = width.div_ceil(BLOCK);
        self.blocks.resize(self.rows * depth, Block::default());
        for (rows, tile) in rows.chunks(TILE * width).zip(self.blocks.chunks_mut(TILE * depth)) {
            let height = tile.len() / depth;
            for (r, row) in rows.chunks_exact(width).enumerate() {
                let (whole, rest) = row.as_chunks();
                for (b, values) in whole.iter().enumerate() {
                    tile[b * height + r] = quantise(values);
                }
                if !rest.is_empty() {
                    tile[whole.len() * height + r] = quantise(&padded(rest));
                }
            }
        }
    }
}

/// One block of one panel's weights: for every four inputs, each output's two lanes, two weights to a `u16`.
/// The ARM kernels rearrange it.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Weights(pub [[u16; 2 * PANEL]; BLOCK / 4]);

/// A large weight that is kept as an `f32`. Quantising it would cost the rest of its row too much precision.
pub struct Outlier {
    pub input: usize,
    pub column: usize,
    /// In units of its column's scale.
    pub weight: f32,
}

/// The scales, biases and outliers of one panel's outputs.
#[derive(Default)]
pub struct Columns {
    pub scales: [f32; PANEL],
    pub biases: [f32; PANEL],
    pub outliers: Vec<Outlier>,
}

/// A matrix with a scale for each output, and a bias.
pub struct Linear {
    /// The set that the weights are arranged for.
    pub(crate) kernels: Kernels,
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    /// By panel, then block.
    pub(crate) weights: Vec<Weights>,
    pub(crate) columns: Vec<Columns>,
}

impl Linear {
    pub(crate) fn pack(kernels: Kernels, matrix: &[f32], bias: &[f32]) -> Self {
        assert!(!matrix.is_empty() && matrix.len().is_multiple_of(bias.len()));
        let (inputs, outputs) = (matrix.len() / bias.len(), bias.len());
        let (depth, panels) = (inputs.div_ceil(BLOCK), outputs.div_ceil(PANEL));
        let mut weights = vec![Weights([[0x8080; 2 * PANEL]; BLOCK / 4]); panels * depth];
        let mut columns: Vec<_> =
            bias.chunks(PANEL).map(|bias| Columns { biases: padded(bias), ..Default::default() }).collect();
        let mut blocks = vec![[0.0; BLOCK]; depth];
        for (output, row) in matrix.chunks_exact(inputs).enumerate() {
            let (panel, column) = (output / PANEL, output % PANEL);
            blocks.as_flattened_mut()[..inputs].copy_from_slice(row);
            let outliers = take_outliers(&mut blocks);
            let longest = blocks.iter().map(longer_lane).fold(0.0, f32::max);
            let scale = (extent(blocks.as_flattened()) / 127.0).max(longest / WEIGHT_LIMIT);
            let reciprocal = scale.recip();
            columns[panel].scales[column] = scale;
            columns[panel].outliers.extend(outliers.into_iter().map(|input| Outlier {
                input,
                column,
                weight: row[input] * reciprocal,
            }));
            for (block, packed) in blocks.iter().zip(&mut weights[panel * depth..]) {
                let bytes = block.map(|x| (i16::from(round(x * reciprocal)) + WEIGHT_OFFSET) as u8);
                for (n, pair) in bytes.as_chunks().0.iter().enumerate() {
                    packed.0[n / 2][2 * column + n % 2] = u16::from_le_bytes(*pair);
                }
            }
        }
        weights.iter_mut().for_each(|weights| kernels.arrange(weights));
        Self { kernels, inputs, outputs, weights, columns }
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }
}

/// Zeroes the outliers, and says where they were.
fn take_outliers(blocks: &mut [[f32; BLOCK]]) -> Vec<usize> {
    let row = blocks.as_flattened_mut();
    let limit = OUTLIER_RATIO * (sum(row, |x| x * x) / row.len() as f32).sqrt();
    let places: Vec<usize> = (0..row.len()).filter(|n| row[*n].abs() > limit).collect();
    places.iter().for_each(|n| row[*n] = 0.0);
    places
}

/// Writes `row` in `-127..=127`, and returns the scale that restores it.
pub fn quantise_row(row: &[f32], out: &mut [i8]) -> f32 {
    assert_eq!(row.len(), out.len());
    let scale = extent(row) / 127.0;
    let reciprocal = scale.recip();
    out.iter_mut().zip(row).for_each(|(out, x)| *out = round(x * reciprocal));
    scale
}

/// The greatest magnitude. Magnitudes order as their bits do, and a maximum of integers vectorises.
fn extent(values: &[f32]) -> f32 {
    f32::from_bits(values.iter().map(|x| x.abs().to_bits()).fold(LEAST_EXTENT.to_bits(), u32::max))
}

#[inline(always)]
pub fn longer_lane(block: &[f32; BLOCK]) -> f32 {
    let mut squares = [0.0; 4];
    for four in block.as_chunks::<4>().0 {
        squares.iter_mut().zip(four).for_each(|(square, x)| *square += x * x);
    }
    (squares[0] + squares[1]).max(squares[2] + squares[3]).sqrt()
}

/// Rounds to the nearest integer. Unlike a saturating `as` cast, this vectorises on every processor.
#[inline(always)]
pub fn round(x: f32) -> i8 {
    (x + ROUNDER).to_bits() as i8
}

#[inline(always)]
fn padded<const N: usize>(values: &[f32]) -> [f32; N] {
    let mut padded = [0.0; N];
    padded[..values.len()].copy_from_slice(values);
    padded
}
