//! Runs the default models, so that one processor's results can be held to another's.
//!
//! - `print` writes this processor's vectors and scores.
//! - `compare` reads those, and fails unless every set of kernels here agrees.
//! - `trace` runs one query and one reranking on each set, between calls to `mark`, and prints the sets' names.

use std::hint::black_box;
use std::io;

use tacit_models::{Embedder, Kernels, Model, Reranker, TokenWeighting};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
/// A vector and a score for each of `TEXTS`.
type Outputs = Vec<(Vec<f32>, f32)>;

/// These two are the benchmark's.
const QUERY: &str = "how do i bring the database up to date before a release";
const TEXT: &str = "Run the migration script before you start the server, because the tests expect the new tables \
                    and fail with an error about a missing column when they are not there yet.";
const TEXTS: [&str; 4] = [TEXT, "", "error[E0502]: cannot borrow `self.items` as mutable", "Größe. 数据库迁移 🦀"];

fn main() -> Result<()> {
    let model = Model::parse("default")?.ok_or("there is no default model")?;
    match std::env::args().nth(1).as_deref() {
        Some("print") => Ok(serde_json::to_writer(io::stdout(), &outputs(&model, Kernels::best())?)?),
        Some("compare") => compare(&model, &serde_json::from_reader(io::stdin())?),
        Some("trace") => trace(&model),
        _ => Err("say print, compare or trace".into()),
    }
}

fn load(model: &Model, kernels: Kernels) -> Result<(Embedder, Reranker)> {
    Ok((Embedder::load_with(model, kernels)?, Reranker::load_with(model, kernels)?.ok_or("there is no reranker")?))
}

fn outputs(model: &Model, kernels: Kernels) -> Result<Outputs> {
    let (embedder, reranker) = load(model, kernels)?;
    Ok(embedder.embed(&TEXTS, TokenWeighting::Even)?.into_iter().zip(reranker.scores(QUERY, &TEXTS)?).collect())
}

fn compare(model: &Model, expected: &Outputs) -> Result<()> {
    for kernels in Kernels::available() {
        let (name, got) = (kernels.name(), outputs(model, kernels)?);
        assert_eq!(got.len(), expected.len());
        for ((vector, score), (expected_vector, expected_score)) in got.iter().zip(expected) {
            let cosine: f32 = vector.iter().zip(expected_vector).map(|(a, b)| a * b).sum();
            println!("{name}: cosine {cosine:.5}, score {score:.3} for {expected_score:.3}");
            assert!(cosine > 0.999 && (score - expected_score).abs() < 0.1);
        }
    }
    Ok(())
}

fn trace(model: &Model) -> Result<()> {
    for kernels in Kernels::available() {
        let (embedder, reranker) = load(model, kernels)?;
        mark();
        embedder.embed_query(QUERY)?;
        mark();
        reranker.scores(QUERY, &[TEXT; 8])?;
        mark();
        println!("{}", kernels.name());
    }
    Ok(())
}

/// An emulator's trace shows its name.
#[inline(never)]
fn mark() {
    black_box(());
}
