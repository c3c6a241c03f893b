//! Scores how well texts answer a query, with a cross-encoder that reads the two together.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use tacit_kernels::{Epilogue, Kernels, Linear, Quantised};

use crate::files::Files;
use crate::network::{Config, Network, OutputTokens, Sequence};
use crate::tokenizer::Tokenizer;
use crate::weights::Weights;
use crate::{BoxError, Error, Model, Result};

/// The token limits of a query and of a query with its text. Both include `[CLS]` and `[SEP]`.
const QUERY_TOKENS: usize = 64;
const PAIR_TOKENS: usize = 160;

pub struct Reranker {
    kernels: Kernels,
    tokenizer: Tokenizer,
    network: Network,
    pooler: Linear,
    classifier: Vec<f32>,
    bias: f32,
    threads: usize,
}

impl Reranker {
    /// The most threads that one call of [`Self::scores`] uses.
    pub const MOST_THREADS: usize = 4;

    /// `None` for a model that has no reranker.
    pub fn load(model: &Model) -> Result<Option<Self>> {
        Self::load_with(model, Kernels::best())
    }

    pub fn load_with(model: &Model, kernels: Kernels) -> Result<Option<Self>> {
        let Some(repository) = model.published().and_then(|published| published.reranker.as_ref()) else {
            return Ok(None);
        };
        Self::build(Files::pinned(repository)?, kernels).map(Some).map_err(Error::unsuitable(&repository.folder()))
    }

    fn build(files: Files, kernels: Kernels) -> std::result::Result<Self, BoxError> {
        let config = Config::parse(&files.config.content()?, PAIR_TOKENS)?;
        let tokenizer = Tokenizer::parse(&files.tokenizer.content()?, &config)?;
        let mut weights = Weights::open(files.weights.file, kernels)?;
        let network = Network::load(&mut weights, &config)?;
        Ok(Self {
            kernels,
            tokenizer,
            pooler: weights.linear("bert.pooler.dense", network.width(), network.width())?,
            classifier: weights.floats("classifier.weight", &[1, network.width()])?,
            bias: weights.floats("classifier.bias", &[1])?[0],
            network,
            threads: thread::available_parallelism().map_or(1, |cores| cores.get().min(Self::MOST_THREADS)),
        })
    }

    /// A logit for each text: above zero, it probably answers the query. It does not depend on the other texts.
    pub fn scores(&self, query: &str, texts: &[&str]) -> Result<Vec<f32>> {
        let query = cut(self.tokenizer.encode(query).map_err(Error::run)?, QUERY_TOKENS);
        // The longest go first, so that the threads end together.
        let mut order: Vec<usize> = (0..texts.len()).collect();
        order.sort_by_key(|n| std::cmp::Reverse(texts[*n].len()));
        let (taken, scores) = (AtomicUsize::new(0), texts.iter().map(|_| OnceLock::new()).collect::<Vec<_>>());
        let work = || {
            while let Some(&n) = order.get(taken.fetch_add(1, Ordering::Relaxed)) {
                scores[n].get_or_init(|| self.score(&query, texts[n]));
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.threads.min(texts.len()) {
                // A thread that cannot start leaves its share to the others.
                drop(thread::Builder::new().name("rerank".into()).spawn_scoped(scope, work));
            }
            work();
        });
        scores.into_iter().filter_map(OnceLock::into_inner).map(|score| score.map_err(Error::run)).collect()
    }

    fn score(&self, query: &[u32], text: &str) -> std::result::Result<f32, BoxError> {
        let text_after_cls = self.tokenizer.encode(text)?.split_off(1);
        let pair = Sequence::pair(query, &cut(text_after_cls, PAIR_TOKENS - query.len()));
        let mut state = self.network.run(&[pair], OutputTokens::FirstToken)?;
        let mut input = Quantised::default();
        self.kernels.quantise(&state, state.len(), &mut input);
        self.kernels.multiply(&input, &self.pooler, Epilogue::Store, &mut state);
        Ok(state.iter().zip(&self.classifier).map(|(x, weight)| x.tanh() * weight).sum::<f32>() + self.bias)
    }
}

/// Truncates to `most` tokens, keeping the `[SEP]` at the end.
fn cut(mut ids: Vec<u32>, most: usize) -> Vec<u32> {
    if ids.len() > most {
        ids.drain(most - 1..ids.len() - 1);
    }
    ids
}
