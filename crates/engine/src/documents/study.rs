//! Learns from documents, and keeps what was learned in step with them.

use std::path::{Path, PathBuf};

use tacit_access::{Error, Place, Result};
use tacit_documents::documents_of;
use tacit_knowledge::{Command, Id, Privacy, Refusal, Study};
use tacit_ledger::{Call, Submission};
use tacit_sources::CitationError;

use crate::documents::Documents;

#[derive(Default)]
pub struct StudyRequest {
    /// If empty, the usual documents of the caller's checkout.
    pub paths: Vec<String>,
    pub everywhere: bool,
    pub dry_run: bool,
    pub stop: bool,
}

#[derive(Debug, Default)]
pub struct StudiedDocument {
    pub path: String,
    pub project: Option<Id>,
    pub learned: usize,
    pub known: usize,
    pub retired: usize,
    pub instructions: usize,
    pub outdated: usize,
    pub problem: Option<String>,
}

impl Documents {
    pub fn study(&self, call: &Call, folder: Option<&Path>, request: &StudyRequest) -> Result<Vec<StudiedDocument>> {
        let here = self.write_path.intake(call, folder)?.place;
        if request.everywhere || request.stop {
            call.caller.must_be_person("choose how far what is studied reaches, or stop a study")?;
        }
        // Check every path before learning anything.
        let mut chosen = request.paths.iter().map(|path| self.locate(call, &here, path)).collect::<Result<Vec<_>>>()?;
        if chosen.is_empty() {
            let is_in_none = || Error::Folder {
                path: here.folder.clone().unwrap_or_default(),
                why: "it is in no repository, so name what to study".into(),
            };
            chosen.push((here.root.clone().ok_or_else(is_in_none).map(|_| here.clone())?, None));
        }
        let mut documents = Vec::new();
        for (mut place, path) in chosen {
            if request.dry_run {
                let found = documents_of(&place.root_or_folder()?, path.as_deref())?.into_iter();
                let project = place.project().unwrap_or_default();
                let study = Study { project, path, everywhere: false, is_persons: true, is_left_out: false };
                let is_left_out =
                    |own: &str| study.path.as_deref() != Some(own) && place.machine.leaves_out(&study, own);
                documents.extend(
                    found
                        .filter(|document| !place.hides(&document.path) && !is_left_out(&document.path))
                        .map(|document| StudiedDocument { path: document.path, ..StudiedDocument::default() }),
                );
                continue;
            }
            if place.privacy == Privacy::Off {
                return Err(Refusal::ProjectOff.into());
            }
            let found = documents_of(&place.root_or_folder()?, path.as_deref())?;
            let project = self.write_path.watch_place(call, &mut place)?.project;
            let (everywhere, is_persons) = (request.everywhere, call.caller.is_person());
            let study = Study { project, path, everywhere, is_persons, is_left_out: false };
            let is_wider =
                |other: &Study| other.project == project && !other.is_left_out && !other.is_of_the_same(&study);
            let command = match request.stop {
                false => Command::StartStudy(study.clone()),
                true if study.path.is_some() && place.machine.studies.iter().any(is_wider) => {
                    Command::StartStudy(Study { is_left_out: true, ..study.clone() })
                }
                true => Command::StopStudy(study.clone()),
            };
            self.writer.submit(call, Submission::new(command))?;
            if !request.stop {
                let mut read = self.studied.lock();
                // Drop these documents from the cache, so that the report counts every passage.
                read.retain(|(_, path), _| found.iter().all(|document| document.path != *path));
                documents.extend(self.read_documents(&place, &study, &found, &mut read)?);
            }
        }
        Ok(documents)
    }

    /// The place that holds a path, and the path from that place's root.
    fn locate(&self, call: &Call, here: &Place, path: &str) -> Result<(Place, Option<String>)> {
        let missing = |_| CitationError::Missing { path: path.into(), nearest: None };
        let real: PathBuf = here.folder()?.join(path).canonicalize().map_err(missing)?;
        if !real.is_dir() && !tacit_documents::is_document(&real) {
            return Err(Error::NoDocuments(path.into()));
        }
        let mut place = self.places.place(call, if real.is_dir() { Some(&real) } else { real.parent() })?;
        let own = here.root_or_folder()?.path;
        if !real.starts_with(&own) && !call.caller.is_person() {
            return Err(CitationError::Outside { path: path.into(), root: own }.into());
        }
        // A subfolder of the caller's folder belongs to it, even if that is not a checkout yet.
        let is_below = real.starts_with(&own) && std::env::home_dir().is_none_or(|home| !home.starts_with(&own));
        if place.root.is_none() && is_below {
            place = here.clone();
        }
        let from_root = real.strip_prefix(place.root_or_folder()?.path).ok().and_then(Path::to_str).map(String::from);
        Ok((place, Some(from_root.ok_or_else(|| Error::NoDocuments(path.into()))?)))
    }
}
