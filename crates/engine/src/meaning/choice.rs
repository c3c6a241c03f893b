//! Loads the chosen model. When it changes, the old one keeps answering until the new one has embedded everything.

use std::sync::Arc;

use parking_lot::Mutex;
use tacit_index::Vectors;
use tacit_models::{Embedder, Model, Reranker};
use tacit_recall::Calibration;

use super::{Loaded, Space, Spaces};
use crate::{Call, Engine, Result};

impl Loaded {
    pub fn from_disk(model: &Model) -> Result<Self> {
        let embedder = Embedder::load(model)?;
        // Without the reranker there is still much to find by meaning.
        let reranker = Reranker::load(model).map_err(|error| format!("{error}; `tacit model default` fetches it"));
        let calibration = if embedder.is_multilingual() { Calibration::MULTILINGUAL } else { Calibration::DEFAULT };
        let reranking = super::Turns::new(Reranker::MOST_THREADS);
        Ok(Self { title: model.title(), embedder, reranker, reranking, calibration })
    }
}

impl Engine {
    /// Switches to a model that is on the disk, or to keywords alone. On an error nothing changes.
    pub fn use_model(&self, call: &Call, model: Option<&Model>) -> Result<()> {
        call.caller.must_be_person("choose the model")?;
        self.meaning.await_model(None);
        self.switch_to(model.map(Loaded::from_disk).transpose()?)
    }

    pub(crate) fn use_chosen_model(&self, loaded: Result<Option<Loaded>>) {
        if let Err(error) = loaded.and_then(|loaded| self.switch_to(loaded)) {
            self.meaning.report(format!("{error}; choose the model again with `tacit model`"));
        } else if self.settings.model.is_some() {
            self.meaning.discard_other_models_vectors();
        }
        self.meaning.spaces.lock().is_loading = false;
        self.meaning.loaded.notify_all();
    }

    fn switch_to(&self, model: Option<Loaded>) -> Result<()> {
        let Some(model) = model else {
            *self.meaning.spaces.lock() = Spaces::default();
            return Ok(());
        };
        self.adopt(Arc::new(model))
    }

    /// Uses the model that another engine has loaded, if it has one.
    pub(crate) fn use_model_of(&self, other: &Self) -> Result<()> {
        other.meaning.await_model(None);
        if let Some(space) = other.meaning.all().pop() {
            self.adopt(space.model.clone())?;
            self.meaning.discard_other_models_vectors();
        }
        Ok(())
    }

    fn adopt(&self, model: Arc<Loaded>) -> Result<()> {
        let (_embedding, embedder) = (self.meaning.embedding.write(), &model.embedder);
        let same = |space: &Arc<Space>| space.model.embedder.identity() == embedder.identity();
        let serving = self.meaning.spaces.lock().serving.clone().filter(|serving| !same(serving));

        std::fs::create_dir_all(&self.meaning.folder)?;
        let vectors =
            Vectors::open(&self.meaning.folder.join(embedder.identity()), embedder.dimensions(), &self.active_texts())?;
        let space = Some(Arc::new(Space { model, vectors, waiting: Mutex::default() }));
        let mut spaces = self.meaning.spaces.lock();
        (spaces.serving, spaces.next) = if serving.is_some() { (serving, space) } else { (space, None) };
        spaces.problem = None;
        drop(spaces);
        self.find_missing_vectors();
        Ok(())
    }
}
