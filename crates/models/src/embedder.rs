//! Turns texts into vectors with a BERT sentence model.

use std::collections::HashSet;

use tacit_kernels::Kernels;

use crate::files::{Files, sha256};
use crate::network::{Config, Network, OutputTokens, Sequence};
use crate::tokenizer::Tokenizer;
use crate::weights::Weights;
use crate::{BoxError, Error, Model, Result};

/// Sentence models are trained on no more than this.
const MOST_TOKENS: usize = 256;
/// Short texts are batched up to this many tokens. A batch shares the cost of reading the weights from memory, and must
/// be small enough for its activations to stay in the processor's cache.
const PASS_TOKENS: usize = 96;
/// Part of the identity. Change it with any change to the arithmetic that moves the vectors.
const ARITHMETIC: &str = "int8-2";

const COMMON_WORDS: &str = include_str!("../../../config/common-words.txt");
/// The weight of a common word, a punctuation mark or a special token, where other tokens have 1.
const COMMON_WORD_WEIGHT: f32 = 0.3;
/// A note's first token weighs this much more than its middle one, and its last token this much less.
const POSITION_SLOPE: f32 = 0.6;

/// How a text's tokens are weighed into one vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenWeighting {
    /// All tokens weigh the same, as in the model's training.
    Even,
    /// For a request: common words weigh less, since they say little about its subject.
    Topic,
    /// For a note: as `Topic`, and early words weigh more. A note opens with when it applies, which is the part that
    /// resembles a request.
    Opening,
}

/// Runs on the calling thread, and on any number of them at once.
pub struct Embedder {
    identity: String,
    tokenizer: Tokenizer,
    network: Network,
    pooled: OutputTokens,
    common: HashSet<u32>,
    multilingual: bool,
}

impl Embedder {
    pub fn load(model: &Model) -> Result<Self> {
        Self::load_with(model, Kernels::best())
    }

    pub fn load_with(model: &Model, kernels: Kernels) -> Result<Self> {
        let files = Files::of_embedder(model)?;
        let pooling = std::fs::read(model.folder().join("1_Pooling/config.json")).unwrap_or_default();
        let pools_first_token =
            serde_json::from_slice::<serde_json::Value>(&pooling).is_ok_and(|p| p["pooling_mode_cls_token"] == true);
        let pooled = if pools_first_token { OutputTokens::FirstToken } else { OutputTokens::EveryToken };
        let (a, b, c) = (&files.config.sha256, &files.tokenizer.sha256, &files.weights.sha256);
        let identity = sha256(format!("{a}{b}{c}{pools_first_token}{ARITHMETIC}").as_bytes())[..32].to_owned();

        let build = || -> std::result::Result<Self, BoxError> {
            let config = Config::parse(&files.config.content()?, MOST_TOKENS)?;
            let tokenizer = Tokenizer::parse(&files.tokenizer.content()?, &config)?;
            let network = Network::load(&mut Weights::open(files.weights.file, kernels)?, &config)?;
            let (common, multilingual) = (common_tokens(&tokenizer)?, config.vocab_size > 100_000);
            let embedder = Self { identity, tokenizer, network, pooled, common, multilingual };
            embedder.run(&["a trial"], TokenWeighting::Even)?;
            Ok(embedder)
        };
        build().map_err(Error::unsuitable(&model.folder()))
    }

    /// A hash of the model's files, wherever they are. It is the key under which vectors are cached.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub fn dimensions(&self) -> usize {
        self.network.width()
    }

    pub fn is_multilingual(&self) -> bool {
        self.multilingual
    }

    /// Whether the model understands the text's script. To an English model, all Chinese texts look much alike.
    pub fn reads(&self, text: &str) -> bool {
        let letters = || text.chars().filter(|c| c.is_alphabetic());
        let latin = letters().filter(|c| matches!(c, 'A'..='\u{24f}' | '\u{1e00}'..='\u{1eff}')).count();
        (self.multilingual && letters().next().is_some()) || latin * 4 > letters().count() * 3
    }

    /// A vector of unit length for each text. It does not depend on the other texts.
    pub fn embed(&self, texts: &[&str], emphasis: TokenWeighting) -> Result<Vec<Vec<f32>>> {
        self.run(texts, emphasis).map_err(Error::run)
    }

    /// The vector of a request.
    pub fn embed_query(&self, text: &str) -> Result<Vec<f32>> {
        Ok(self.embed(&[text], TokenWeighting::Topic)?.pop().unwrap_or_default())
    }

    fn run(&self, texts: &[&str], emphasis: TokenWeighting) -> std::result::Result<Vec<Vec<f32>>, BoxError> {
        let mut vectors = Vec::with_capacity(texts.len());
        let mut pass: Vec<Sequence> = Vec::new();
        for text in texts {
            let next = Sequence::single(self.tokenizer.encode(text)?);
            if pass.iter().map(Sequence::len).sum::<usize>() + next.len() > PASS_TOKENS {
                vectors.extend(self.pool(&std::mem::take(&mut pass), emphasis)?);
            }
            pass.push(next);
        }
        vectors.extend(self.pool(&pass, emphasis)?);
        Ok(vectors)
    }

    fn pool(&self, pass: &[Sequence], emphasis: TokenWeighting) -> std::result::Result<Vec<Vec<f32>>, BoxError> {
        let states = self.network.run(pass, self.pooled)?;
        let mut rows = states.chunks_exact(self.dimensions());
        let vector = |sequence: &Sequence| {
            let mut sum = vec![0.0; self.dimensions()];
            for (row, weight) in rows.by_ref().take(self.pooled.rows(sequence)).zip(self.weights(sequence, emphasis)) {
                sum.iter_mut().zip(row).for_each(|(sum, x)| *sum += weight * x);
            }
            let length = sum.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
            sum.iter().map(|x| x / length).collect()
        };
        Ok(pass.iter().map(vector).collect())
    }

    fn weights(&self, sequence: &Sequence, emphasis: TokenWeighting) -> impl Iterator<Item = f32> {
        let last = (sequence.len() - 1).max(1) as f32;
        sequence.ids.iter().enumerate().map(move |(at, id)| {
            let by_word =
                if emphasis != TokenWeighting::Even && self.common.contains(id) { COMMON_WORD_WEIGHT } else { 1.0 };
            let by_place = if emphasis == TokenWeighting::Opening {
                1.0 + POSITION_SLOPE - 2.0 * POSITION_SLOPE * at as f32 / last
            } else {
                1.0
            };
            by_word * by_place
        })
    }
}

/// The tokens that weigh less: `[CLS]` and `[SEP]`, and the common words and punctuation that are one token each.
fn common_tokens(tokenizer: &Tokenizer) -> std::result::Result<HashSet<u32>, BoxError> {
    let marks = tokenizer.encode("").unwrap_or_default();
    let mut common: HashSet<u32> = marks.iter().copied().collect();
    let punctuation = (b'!'..=b'~').filter(u8::is_ascii_punctuation).map(|mark| char::from(mark).to_string());
    for word in COMMON_WORDS.split_whitespace().map(String::from).chain(punctuation) {
        common.extend(Some(tokenizer.encode(&word)?).filter(|ids| ids.len() == marks.len() + 1).into_iter().flatten());
    }
    Ok(common)
}
