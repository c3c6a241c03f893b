//! Compares every set of kernels that this processor has with plain arithmetic.

use fastrand::Rng;
use tacit_kernels::{Attention, Epilogue, Kernels, Norm, Quantised, quantise_row};

fn for_each_set(check: impl Fn(Kernels, &mut Rng)) {
    for kernels in Kernels::available() {
        println!("{}", kernels.name());
        check(kernels, &mut Rng::with_seed(1));
    }
}

fn random(rng: &mut Rng, count: usize, extent: f32) -> Vec<f32> {
    (0..count).map(|_| (rng.f32() * 2.0 - 1.0) * extent).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[track_caller]
fn assert_close(got: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(got.len(), expected.len());
    for (n, (got, expected)) in got.iter().zip(expected).enumerate() {
        assert!((got - expected).abs() <= tolerance, "value {n} is {got}, not {expected}");
    }
}

/// The output holds ones beforehand.
fn multiply(kernels: Kernels, rows: &[f32], matrix: &[f32], bias: &[f32], finish: Epilogue) -> Vec<f32> {
    let width = matrix.len() / bias.len();
    let (mut input, mut out) = (Quantised::default(), vec![1.0; rows.len() / width * bias.len()]);
    kernels.quantise(rows, width, &mut input);
    kernels.multiply(&input, &kernels.pack(matrix, bias), finish, &mut out);
    out
}

fn plain_product(rows: &[f32], matrix: &[f32], bias: &[f32]) -> Vec<f32> {
    let width = matrix.len() / bias.len();
    rows.chunks(width).flat_map(|row| matrix.chunks(width).zip(bias).map(|(w, bias)| dot(row, w) + bias)).collect()
}

/// `scripts/test-arm` says which sets each emulated processor must get.
#[test]
fn the_best_set_comes_first_and_the_portable_one_last() {
    let names: Vec<_> = Kernels::available().into_iter().map(Kernels::name).collect();
    assert_eq!((names[0], names[names.len() - 1]), (Kernels::best().name(), "portable"));
    if let Ok(expected) = std::env::var("TACIT_TEST_KERNELS") {
        assert_eq!(names.join(" "), expected);
    }
}

#[test]
fn dots_are_exact() {
    for_each_set(|kernels, rng| {
        for (width, count) in [(0, 3), (1, 1), (31, 5), (32, 0), (33, 4), (384, 9), (1001, 3)] {
            for pick in [|rng: &mut Rng| rng.i8(-127..=127), |rng: &mut Rng| if rng.bool() { 127 } else { -127 }] {
                let query: Vec<i8> = (0..width).map(|_| pick(rng)).collect();
                let rows: Vec<i8> = (0..width * count).map(|_| pick(rng)).collect();
                let mut out = vec![7; count];
                kernels.dots(&query, &rows, &mut out);
                let plain = |r| (0..width).map(|n| i32::from(query[n]) * i32::from(rows[r * width + n])).sum();
                assert_eq!(out, (0..count).map(plain).collect::<Vec<i32>>());
            }
        }
    });
}

#[test]
fn products_are_close_and_rows_independent() {
    for_each_set(|kernels, rng| {
        for (inputs, outputs) in [(1, 1), (5, 3), (32, 16), (33, 17), (312, 50), (1536, 33)] {
            for count in 0..14 {
                let (rows, bias) = (random(rng, count * inputs, 1.0), random(rng, outputs, 1.0));
                let matrix = random(rng, inputs * outputs, (inputs as f32).sqrt().recip());
                let got = multiply(kernels, &rows, &matrix, &bias, Epilogue::Store);
                assert_close(&got, &plain_product(&rows, &matrix, &bias), 0.02);
                let alone = rows.chunks(inputs).flat_map(|row| multiply(kernels, row, &matrix, &bias, Epilogue::Store));
                assert_eq!(got, alone.collect::<Vec<_>>());
            }
        }
    });
}

#[test]
fn the_worst_values_do_not_overflow() {
    for_each_set(|kernels, rng| {
        // A sum is greatest for a row that meets itself, and a pair when all its weight is in two neighbours.
        let mut rows = Vec::new();
        for filled in 0..=32 {
            for sign in [1.0, -1.0] {
                rows.extend((0..32).map(|n| if n < filled { sign } else { 0.0 }));
                rows.extend((0..32).map(|n| if n < filled { sign * (1.0 - rng.f32() / 50.0) } else { 0.0 }));
                rows.extend((0..32).map(|n| if n < filled && rng.bool() { sign } else { -sign }));
            }
        }
        let bias = vec![0.0; rows.len() / 32];
        assert_close(
            &multiply(kernels, &rows, &rows, &bias, Epilogue::Store),
            &plain_product(&rows, &rows, &bias),
            0.8,
        );
    });
}

#[test]
fn an_outlier_coarsens_only_its_own_block() {
    for_each_set(|kernels, rng| {
        let (mut row, mut matrix) = (random(rng, 96, 1.0), random(rng, 96, 0.1));
        row[40] = 1e4;
        matrix[32..64].fill(0.0);
        let got = multiply(kernels, &row, &matrix, &[0.0], Epilogue::Store);
        assert_close(&got, &plain_product(&row, &matrix, &[0.0]), 0.02);
    });
}

#[test]
fn a_huge_weight_does_not_coarsen_its_row() {
    for_each_set(|kernels, rng| {
        let (mut rows, mut matrix) = (random(rng, 7 * 400, 1.0), random(rng, 20 * 400, 0.05));
        matrix[18 * 400 + 77] = 50.0;
        // Alone in its block, an activation is exact.
        rows.chunks_mut(400).zip([0.0, 1.0, -2.0].iter().cycle()).for_each(|(row, x)| {
            row[64..96].fill(0.0);
            row[77] = *x;
        });
        let got = multiply(kernels, &rows, &matrix, &[0.0; 20], Epilogue::Store);
        assert_close(&got, &plain_product(&rows, &matrix, &[0.0; 20]), 0.03);
    });
}

#[test]
fn products_are_finished_as_asked() {
    // The normal distribution, by the midpoint rule.
    let normal = |x: f64| {
        let density = |n| (-(x * (f64::from(n) + 0.5) / 4000.0).powi(2) / 2.0).exp() / std::f64::consts::TAU.sqrt();
        0.5 + (0..4000).map(density).sum::<f64>() * x / 4000.0
    };
    for_each_set(|kernels, _| {
        let bias: Vec<f32> = (-100..=100).map(|n| n as f32 / 9.0).collect();
        let check = |finish, plain: &dyn Fn(f32) -> f32| {
            let got = multiply(kernels, &[0.0], &vec![0.0; bias.len()], &bias, finish);
            assert_close(&got, &bias.iter().map(|x| plain(*x)).collect::<Vec<_>>(), 1e-5);
        };
        check(Epilogue::Store, &|x| x);
        check(Epilogue::Add, &|x| x + 1.0);
        check(Epilogue::Relu, &|x| x.max(0.0));
        check(Epilogue::Gelu, &|x| x * normal(x.into()) as f32);
    });
}

#[test]
fn a_quantised_row_is_within_half_a_step() {
    for row in [random(&mut Rng::with_seed(1), 77, 3.0), vec![0.0; 5]] {
        let mut bytes = vec![0; row.len()];
        let scale = quantise_row(&row, &mut bytes);
        assert_close(&bytes.iter().map(|x| f32::from(*x) * scale).collect::<Vec<_>>(), &row, 3.0 / 254.0);
    }
}

#[test]
fn rows_are_normalised() {
    for_each_set(|kernels, rng| {
        for width in [1, 7, 16, 50, 384] {
            let norm = Norm { gain: random(rng, width, 2.0), bias: random(rng, width, 1.0), epsilon: 1e-5 };
            let mut rows = random(rng, 3 * width, 10.0);
            let mut plain = Vec::new();
            for row in rows.chunks(width) {
                let mean = row.iter().sum::<f32>() / width as f32;
                let deviation = (row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / width as f32 + 1e-5).sqrt();
                plain.extend((0..width).map(|n| (row[n] - mean) / deviation * norm.gain[n] + norm.bias[n]));
            }
            kernels.normalise(&norm, &mut rows);
            assert_close(&rows, &plain, 1e-4);
        }
    });
}

#[test]
fn attention_is_a_softmax_over_each_head() {
    for_each_set(|kernels, rng| {
        // The last has scores whose exponentials would overflow.
        let cases =
            [(1, 1, 1, 1, 1.0), (1, 9, 2, 32, 2.0), (17, 17, 3, 26, 2.0), (35, 35, 12, 32, 2.0), (5, 6, 2, 7, 20.0)];
        for (asking, count, heads, size, extent) in cases {
            let width = heads * size;
            let (queries, keys) = (random(rng, asking * width, extent), random(rng, count * width, extent));
            let values = random(rng, count * width, 1.0);
            let mut plain = Vec::new();
            for (n, query) in queries.chunks(size).enumerate() {
                let start = n % heads * size;
                let score = |key: &[f32]| f64::from(dot(query, &key[start..])) / (size as f64).sqrt();
                let weights: Vec<f64> = keys.chunks(width).map(|key| score(key).exp()).collect();
                let mixed =
                    |d: usize| weights.iter().zip(values.chunks(width)).map(|(w, v)| w * f64::from(v[d])).sum::<f64>();
                plain.extend((start..start + size).map(|d| (mixed(d) / weights.iter().sum::<f64>()) as f32));
            }
            let mut out = vec![0.0; queries.len()];
            kernels.attend(&Attention { queries: &queries, keys: &keys, values: &values, width, heads }, &mut out);
            assert_close(&out, &plain, 2e-4);
        }
    });
}
