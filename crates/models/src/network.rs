//! BERT's forward pass, on int8 weights.
//!
//! The tokens of several texts are rows of one matrix, with no padding. Only attention knows where a text ends.

use serde::Deserialize;
use tacit_kernels::{Attention, Epilogue, Kernels, Linear, Norm, Quantised};

use crate::BoxError;
use crate::weights::{Table, Weights, all_finite};

#[derive(Deserialize)]
pub struct Config {
    pub vocab_size: usize,
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    intermediate_size: usize,
    hidden_act: String,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
    position_embedding_type: Option<String>,
    /// The length of the longest sequence that will be run.
    #[serde(skip)]
    pub most_tokens: usize,
}

impl Config {
    pub fn parse(json: &[u8], most_tokens: usize) -> Result<Self, BoxError> {
        let config: Self = serde_json::from_slice(json)?;
        let Self { hidden_size: width, num_attention_heads: heads, max_position_embeddings: positions, .. } = config;
        let others = [config.vocab_size, config.num_hidden_layers, config.intermediate_size, config.type_vocab_size];
        if [width, heads, positions].contains(&0) || others.contains(&0) {
            return Err("one of the sizes in its config.json is zero".into());
        }
        if !width.is_multiple_of(heads) {
            return Err(format!("its {heads} attention heads cannot share {width} dimensions evenly").into());
        }
        if let Some(kind) = config.position_embedding_type.as_ref().filter(|kind| *kind != "absolute") {
            return Err(format!("its position embeddings are {kind}, not absolute").into());
        }
        Ok(Self { most_tokens: most_tokens.min(positions), ..config })
    }

    fn activation(&self) -> Result<Epilogue, BoxError> {
        match self.hidden_act.as_str() {
            // The approximations are nearer to GELU than int8 can tell.
            "gelu" | "gelu_new" | "gelu_pytorch_tanh" | "geluapproximate" => Ok(Epilogue::Gelu),
            "relu" => Ok(Epilogue::Relu),
            other => Err(format!("its activation is {other}, not gelu or relu").into()),
        }
    }
}

/// The tokens of a text, or of two. There is at least one.
pub struct Sequence {
    pub ids: Vec<u32>,
    second_starts: usize,
}

impl Sequence {
    pub fn single(ids: Vec<u32>) -> Self {
        Self { second_starts: ids.len(), ids }
    }

    pub fn pair(first: &[u32], second: &[u32]) -> Self {
        Self { ids: [first, second].concat(), second_starts: first.len() }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }
}

/// Which tokens' final states are needed. Computing only the first token's saves five sixths of the last layer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputTokens {
    EveryToken,
    FirstToken,
}

impl OutputTokens {
    pub fn rows(self, sequence: &Sequence) -> usize {
        match self {
            Self::EveryToken => sequence.len(),
            Self::FirstToken => 1,
        }
    }
}

pub struct Network {
    kernels: Kernels,
    width: usize,
    heads: usize,
    activation: Epilogue,
    words: Table,
    positions: Vec<f32>,
    segments: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
    attention_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

/// Buffers that the layers of a pass share.
#[derive(Default)]
struct Scratch {
    input: Quantised,
    queries: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
    attended: Vec<f32>,
    expanded: Vec<f32>,
}

impl Layer {
    fn load(weights: &mut Weights, config: &Config, n: usize) -> Result<Self, BoxError> {
        let (width, inner, epsilon) = (config.hidden_size, config.intermediate_size, config.layer_norm_eps);
        let name = |part| format!("encoder.layer.{n}.{part}");
        Ok(Self {
            query: weights.linear(&name("attention.self.query"), width, width)?,
            key: weights.linear(&name("attention.self.key"), width, width)?,
            value: weights.linear(&name("attention.self.value"), width, width)?,
            merge: weights.linear(&name("attention.output.dense"), width, width)?,
            attention_norm: weights.norm(&name("attention.output.LayerNorm"), width, epsilon)?,
            expand: weights.linear(&name("intermediate.dense"), width, inner)?,
            contract: weights.linear(&name("output.dense"), inner, width)?,
            output_norm: weights.norm(&name("output.LayerNorm"), width, epsilon)?,
        })
    }
}

impl Network {
    pub fn load(weights: &mut Weights, config: &Config) -> Result<Self, BoxError> {
        let width = config.hidden_size;
        let mut positions =
            weights.floats("embeddings.position_embeddings.weight", &[config.max_position_embeddings, width])?;
        positions.truncate(config.most_tokens * width);
        positions.shrink_to_fit();
        Ok(Self {
            kernels: weights.kernels,
            width,
            heads: config.num_attention_heads,
            activation: config.activation()?,
            words: weights.table("embeddings.word_embeddings.weight", config.vocab_size, width)?,
            positions,
            segments: weights.floats("embeddings.token_type_embeddings.weight", &[config.type_vocab_size, width])?,
            norm: weights.norm("embeddings.LayerNorm", width, config.layer_norm_eps)?,
            layers: (0..config.num_hidden_layers).map(|n| Layer::load(weights, config, n)).collect::<Result<_, _>>()?,
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The last layer's states, a row for each token that is wanted.
    pub fn run(&self, pass: &[Sequence], wanted: OutputTokens) -> Result<Vec<f32>, BoxError> {
        let mut states = self.look_up(pass).ok_or("a token is outside the network's tables")?;
        let mut scratch = Scratch::default();
        for (n, layer) in self.layers.iter().enumerate() {
            let wanted = if n + 1 == self.layers.len() { wanted } else { OutputTokens::EveryToken };
            self.attend(layer, pass, wanted, &mut states, &mut scratch);
            self.feed_forward(layer, &mut states, &mut scratch);
        }
        if all_finite(&states) { Ok(states) } else { Err("its output is not a number".into()) }
    }

    fn look_up(&self, pass: &[Sequence]) -> Option<Vec<f32>> {
        let mut states = Vec::with_capacity(pass.iter().map(Sequence::len).sum::<usize>() * self.width);
        for sequence in pass {
            for (n, id) in sequence.ids.iter().enumerate() {
                let position = self.positions.chunks_exact(self.width).nth(n)?;
                let segment = self.segments.chunks_exact(self.width).nth(usize::from(n >= sequence.second_starts))?;
                states.extend(self.words.row(*id as usize)?.zip(position).zip(segment).map(|((a, b), c)| a + b + c));
            }
        }
        self.kernels.normalise(&self.norm, &mut states);
        Some(states)
    }

    /// Leaves only the wanted rows in `states`.
    fn attend(
        &self,
        layer: &Layer,
        pass: &[Sequence],
        wanted: OutputTokens,
        states: &mut Vec<f32>,
        scratch: &mut Scratch,
    ) {
        let Self { kernels, width, heads, .. } = *self;
        let Scratch { input, queries, keys, values, attended, .. } = scratch;
        kernels.quantise(states, width, input);
        kernels.multiply(input, &layer.key, Epilogue::Store, sized(keys, states.len()));
        kernels.multiply(input, &layer.value, Epilogue::Store, sized(values, states.len()));
        if wanted == OutputTokens::FirstToken {
            keep_first_tokens(pass, width, states);
            kernels.quantise(states, width, input);
        }
        kernels.multiply(input, &layer.query, Epilogue::Store, sized(queries, states.len()));

        let attended = sized(attended, states.len());
        let (mut asking, mut all) = (0..0, 0..0);
        for sequence in pass {
            asking = asking.end..asking.end + wanted.rows(sequence) * width;
            all = all.end..all.end + sequence.len() * width;
            let (queries, keys, values) = (&queries[asking.clone()], &keys[all.clone()], &values[all.clone()]);
            kernels.attend(&Attention { queries, keys, values, width, heads }, &mut attended[asking.clone()]);
        }
        kernels.quantise(attended, width, input);
        kernels.multiply(input, &layer.merge, Epilogue::Add, states);
        kernels.normalise(&layer.attention_norm, states);
    }

    fn feed_forward(&self, layer: &Layer, states: &mut [f32], scratch: &mut Scratch) {
        let Self { kernels, width, activation, .. } = *self;
        let (input, inner) = (&mut scratch.input, layer.expand.outputs());
        let expanded = sized(&mut scratch.expanded, states.len() / width * inner);
        kernels.quantise(states, width, input);
        kernels.multiply(input, &layer.expand, activation, expanded);
        kernels.quantise(expanded, inner, input);
        kernels.multiply(input, &layer.contract, Epilogue::Add, states);
        kernels.normalise(&layer.output_norm, states);
    }
}

fn keep_first_tokens(pass: &[Sequence], width: usize, states: &mut Vec<f32>) {
    let mut start = 0;
    for (n, sequence) in pass.iter().enumerate() {
        states.copy_within(start..start + width, n * width);
        start += sequence.len() * width;
    }
    states.truncate(pass.len() * width);
}

fn sized(buffer: &mut Vec<f32>, length: usize) -> &mut [f32] {
    buffer.resize(length, 0.0);
    buffer
}
