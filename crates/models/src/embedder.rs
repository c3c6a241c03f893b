//! Runs a BERT sentence model on candle.

use candle_core::{DType, Device, IndexOp, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use tokenizers::{Tokenizer, TruncationParams};

use crate::catalogue::{CONFIG, TOKENIZER, WEIGHTS, sha256};
use crate::{Error, Model, Result};

/// Sentence models are trained on no more than this.
const MOST_TOKENS: usize = 256;
/// Tokens in one pass, padding included. It bounds the memory, and how long a recall can wait behind a pass.
const PASS_TOKENS: usize = 512;

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Embedder {
    identity: String,
    tokenizer: Tokenizer,
    network: BertModel,
    dimensions: usize,
    pools_first_token: bool,
    multilingual: bool,
}

impl Embedder {
    pub fn load(model: &Model) -> Result<Self> {
        let ((config, a), (tokenizer, b), (weights, c)) =
            (model.read(CONFIG)?, model.read(TOKENIZER)?, model.read(WEIGHTS)?);
        let pooling = std::fs::read(model.folder().join("1_Pooling/config.json")).unwrap_or_default();
        let pools_first_token =
            serde_json::from_slice::<serde_json::Value>(&pooling).is_ok_and(|p| p["pooling_mode_cls_token"] == true);
        let identity = sha256(format!("{a}{b}{c}{pools_first_token}").as_bytes())[..32].to_owned();

        let build = || -> std::result::Result<Self, Failure> {
            let config: Config = serde_json::from_slice(&config)?;
            let mut tokenizer = Tokenizer::from_bytes(tokenizer)?;
            let max_length = MOST_TOKENS.min(config.max_position_embeddings);
            // Some tokenizers pad every text to a fixed length, which multiplies the work.
            tokenizer
                .with_padding(None)
                .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
            let network = BertModel::load(laid_out(&weights)?, &config)?;
            let (dimensions, multilingual) = (config.hidden_size, config.vocab_size > 100_000);
            let embedder = Self { identity, tokenizer, network, dimensions, pools_first_token, multilingual };
            embedder.run(&["a trial"])?;
            Ok(embedder)
        };
        build().map_err(|why| Error::Unsuitable { folder: model.folder(), why: first_line(&why) })
    }

    /// The same for the same files, wherever they are. Vectors are kept under it.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Whether the text's vector says what it means. To an English model, all Chinese texts look much alike.
    pub fn reads(&self, text: &str) -> bool {
        let letters = || text.chars().filter(|c| c.is_alphabetic());
        let latin = letters().filter(|c| matches!(c, 'A'..='\u{24f}' | '\u{1e00}'..='\u{1eff}')).count();
        (self.multilingual && letters().next().is_some()) || latin * 4 > letters().count() * 3
    }

    /// A vector of unit length for each text.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.run(texts).map_err(|why| Error::Run(first_line(&why)))
    }

    fn run(&self, texts: &[&str]) -> std::result::Result<Vec<Vec<f32>>, Failure> {
        let mut tokens = Vec::new();
        for (n, text) in texts.iter().enumerate() {
            tokens.push((n, self.tokenizer.encode_fast(*text, true)?.get_ids().to_vec()));
        }
        // Texts of like length share a pass, so that little of it is padding.
        tokens.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
        let mut vectors = vec![Vec::new(); texts.len()];
        let mut rest = &tokens[..];
        while let Some((_, longest)) = rest.first() {
            let pass;
            (pass, rest) = rest.split_at((PASS_TOKENS / longest.len().max(1)).clamp(1, rest.len()));
            // Inside candle's pool, a pass changes threads once and not for every product.
            let states = Device::Cpu.with_context(|| self.states(pass, longest.len()))?;
            for (row, (n, ids)) in pass.iter().enumerate() {
                let pooled = if self.pools_first_token { 1 } else { ids.len() };
                let sum: Vec<f32> = states.i((row, ..pooled))?.sum(0)?.to_vec1()?;
                let length = sum.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
                vectors[*n] = sum.iter().map(|x| x / length).collect();
            }
        }
        Ok(vectors)
    }

    fn states(&self, pass: &[(usize, Vec<u32>)], width: usize) -> candle_core::Result<Tensor> {
        let padded = |value: fn(u32) -> u32| {
            let rows = pass
                .iter()
                .flat_map(|(_, ids)| ids.iter().map(move |id| value(*id)).chain(std::iter::repeat(0)).take(width));
            Tensor::from_vec(rows.collect(), (pass.len(), width), &Device::Cpu)
        };
        self.network.forward(&padded(|id| id)?, &padded(|_| 0)?, Some(&padded(|_| 1)?))
    }
}

/// Stores each layer's matrix by columns. candle multiplies by its transpose, and would rearrange it on every pass.
fn laid_out(weights: &[u8]) -> candle_core::Result<VarBuilder<'static>> {
    let mut tensors = candle_core::safetensors::load_buffer(weights, &Device::Cpu)?;
    for (_, matrix) in tensors.iter_mut().filter(|(name, tensor)| name.contains("layer.") && tensor.rank() == 2) {
        *matrix = matrix.to_dtype(DType::F32)?.t()?.contiguous()?.t()?;
    }
    Ok(VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu))
}

/// candle appends a backtrace to its messages.
fn first_line(error: &Failure) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
