//! Past conversations and their findings, to and from the API.

use std::path::PathBuf;

use tacit_api::v1::past_step::What;
use tacit_api::v1::{self, PastMessage};
use tacit_engine::{Findings, FolderState, PastEvent, PastStep, PossibleCorrection, PrecedingTurn};
use tacit_knowledge::Machine;

use super::{request, response};

pub fn placed_folder(state: FolderState) -> v1::PlacedFolder {
    let left_out = |state: v1::FolderState| v1::PlacedFolder { state: state.into(), ..Default::default() };
    match state {
        FolderState::Included { root, former_root } => v1::PlacedFolder {
            state: v1::FolderState::Included.into(),
            root: path(root),
            former_root: former_root.map(path),
        },
        FolderState::Elsewhere => left_out(v1::FolderState::Elsewhere),
        FolderState::Off => left_out(v1::FolderState::Off),
        FolderState::Gone => left_out(v1::FolderState::Gone),
    }
}

/// `None` if it lacks a key, a valid time, or both a call and a message.
pub fn step(v1::PastStep { conversation, subagent, folder, at, key, what }: v1::PastStep) -> Option<PastStep> {
    let event = match what.filter(|_| !key.is_empty())? {
        What::Call(call) => {
            PastEvent::Call { report: Box::new(request::report(call.observation?).ok()?), files: call.files }
        }
        What::Message(PastMessage { text, is_first, follows_work, refused }) => {
            let preceding = match (follows_work, is_first) {
                (true, _) => PrecedingTurn::AfterWork,
                (false, true) => PrecedingTurn::Opening,
                (false, false) => PrecedingTurn::AfterTalk,
            };
            PastEvent::Message { text, preceding, refused }
        }
    };
    Some(PastStep { conversation, subagent, folder: folder.into(), at: request::time(at?).ok()?, key, event })
}

pub fn correction(said: PossibleCorrection) -> v1::PossibleCorrection {
    let PossibleCorrection { text, conversation, root, at, chance, refused } = said;
    v1::PossibleCorrection { text, conversation, root: path(root), at: response::time(at), chance, refused }
}

pub fn correction_from_request(said: v1::PossibleCorrection) -> Option<PossibleCorrection> {
    let v1::PossibleCorrection { text, conversation, root, at, chance, refused } = said;
    Some(PossibleCorrection { text, conversation, root: root.into(), at: request::time(at?).ok()?, chance, refused })
}

pub fn findings(Findings { mistakes, corrections }: Findings, machine: &Machine) -> v1::GetFindingsResponse {
    let mistakes = mistakes.iter().map(|mistake| v1::RepeatedMistake {
        lesson: Some(response::learning(mistake, machine)),
        conversations: mistake.learning.occurrences.conversations,
        wasted_calls: mistake.learning.occurrences.wasted_calls,
    });
    let corrections = corrections.into_iter().map(|repeated| v1::RepeatedCorrection {
        said: repeated.said.into_iter().map(correction).collect(),
        conversations: repeated.conversations as u32,
    });
    v1::GetFindingsResponse { mistakes: mistakes.collect(), corrections: corrections.collect() }
}

fn path(path: PathBuf) -> String {
    path.display().to_string()
}
