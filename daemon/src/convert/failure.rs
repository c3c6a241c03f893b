//! Maps each of the engine's errors to the API's [`Reason`] for it.

use tacit_api::Reason;
use tacit_engine::{CitationError, Error, LedgerError, LogError, ModelError};
use tacit_knowledge::{Refusal, Status, Switch};
use tacit_team::Error as TeamError;

#[derive(Debug)]
pub struct Failure {
    pub reason: Reason,
    pub message: String,
}

impl Failure {
    pub fn new(reason: Reason, message: impl ToString) -> Self {
        Self { reason, message: message.to_string() }
    }
}

impl From<Failure> for tonic::Status {
    fn from(Failure { reason, mut message }: Failure) -> Self {
        // A status travels in a header, which has a size limit, and a message can quote the request.
        message.truncate(message.floor_char_boundary(1_000));
        reason.status(message)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let reason = match refusal {
            Refusal::Empty { .. } => Reason::Empty,
            Refusal::TooLong { .. } | Refusal::TooMany { .. } => Reason::TooLarge,
            Refusal::BadBank => Reason::BadBank,
            Refusal::BadProfile(_) => Reason::BadProfile,
            Refusal::NotAReference(_) => Reason::NotAReference,
            Refusal::BadGlob { .. } => Reason::BadPattern,
            Refusal::BadGuard(_) => Reason::BadGuard,
            Refusal::NotTheirWords => Reason::NotTheirWords,
            Refusal::NeedsPerson { .. } => Reason::NeedsPerson,
            Refusal::NeedsConsent(Switch::Remember) => Reason::NeedsRememberConsent,
            Refusal::NeedsConsent(Switch::Curate) => Reason::NeedsCurateConsent,
            Refusal::NeedsConsent(Switch::Use) => Reason::NeedsUseConsent,
            Refusal::OtherTerms(_) => Reason::OtherTerms,
            Refusal::ProjectOff => Reason::ProjectOff,
            Refusal::Covered { .. } => Reason::Covered,
            Refusal::UnknownPattern(_) => Reason::UnknownPattern,
            Refusal::NothingToSplit | Refusal::SameProject(_) | Refusal::TeamsProjects => Reason::CannotRegroup,
            Refusal::PrivateKey => Reason::PrivateKey,
            Refusal::Gate(_) => Reason::Internal,
            Refusal::ReadOnly => Reason::ReadOnly,
            Refusal::Unknown(_) => Reason::UnknownId,
            Refusal::NotInUse { status: Status::Forgotten, .. } => Reason::Forgotten,
            Refusal::NotInUse { .. } => Reason::Superseded,
            Refusal::NotForgotten(_) => Reason::NotForgotten,
            Refusal::WasErased => Reason::Erased,
            Refusal::OtherScope(_) | Refusal::SupersedesItself(_) => Reason::CannotSupersede,
            Refusal::NeedsAdmin { .. } => Reason::NeedsAdmin,
            Refusal::OutOfRange { .. } | Refusal::Ungrounded => Reason::BadField,
            Refusal::OverAllowance { .. } => Reason::OverAllowance,
            Refusal::UnknownMember(_) => Reason::UnknownMember,
            Refusal::UnknownToken(_) => Reason::UnknownToken,
            Refusal::HasJoined(_) => Reason::NameTaken,
            Refusal::LastAdmin(_) => Reason::LastAdmin,
            Refusal::Overtaken(_) => Reason::Overtaken,
            Refusal::ChangedSince { .. } => Reason::ChangedSince,
            Refusal::SourcesChanged(_) => Reason::SourcesChanged,
            Refusal::NothingToUndo => Reason::NothingToUndo,
            Refusal::NotContributing => Reason::NotContributing,
        };
        Self::new(reason, refusal)
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        let reason = match error {
            ModelError::UnknownName(_) => Reason::UnknownModel,
            ModelError::Download { .. } | ModelError::Cancelled => Reason::DownloadFailed,
            _ => Reason::UnusableModel,
        };
        Self::new(reason, error)
    }
}

impl From<crate::config::Error> for Failure {
    fn from(error: crate::config::Error) -> Self {
        Self::new(Reason::BadConfiguration, error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use CitationError::{Missing, NotAFile, Outside, TooLarge, Unreadable};
        let reason = match error {
            Error::Refused(refusal) => return refusal.into(),
            Error::Model(error) => return error.into(),
            Error::Ledger(error) => return error.into(),
            Error::Citation(Missing { .. } | NotAFile(_) | TooLarge(_) | Unreadable(..)) => Reason::NoSuchSource,
            Error::Citation(Outside { .. }) => Reason::OutsideCheckout,
            Error::Citation(CitationError::Unknown { .. } | CitationError::NoNames(..)) => Reason::UnknownName,
            Error::Citation(CitationError::Ambiguous { .. }) => Reason::AmbiguousName,
            Error::Citation(CitationError::Gone(_)) => Reason::SourceGone,
            Error::Git(_) => Reason::GitFailed,
            Error::UnknownRevision(_) => Reason::UnknownRevision,
            Error::NoDocuments(_) => Reason::NoDocuments,
            Error::Citation(_) => Reason::BadSpan,
            Error::Ambiguous { .. } => Reason::AmbiguousId,
            Error::SecretName(_) => Reason::SecretName,
            Error::Folder { .. } | Error::NoFolder => Reason::BadFolder,
            Error::UnknownProject(_) => Reason::UnknownProject,
            Error::UnknownObservation(_) | Error::UnknownEpisode(_) => Reason::UnknownObservation,
            Error::UnknownReview(_) => Reason::UnknownReview,
            Error::NeverGiven(_) => Reason::NotAReference,
            Error::EmptyBank(_) => Reason::EmptyBank,
            Error::ForeignCursor(_) => Reason::ForeignCursor,
            Error::NoCheckouts => Reason::NotOnServer,
            Error::OutboxFull(_) => Reason::OutboxFull,
            Error::PublishedFileChanged(_) => Reason::ChangedSince,
            Error::BadCommand(_) | Error::NotCited { .. } => Reason::BadField,
            Error::TurnedDown { ref reason, .. } => reason.parse().unwrap_or(Reason::NewerData),
            Error::RiskyPack(_) => Reason::BadPack,
            Error::UnknownPack(_) => Reason::UnknownPack,
            Error::BadExport(_) => Reason::BadExport,
            Error::CannotPublish { .. } => Reason::CannotPublish,
            Error::UnknownLine(_) => Reason::UnknownLine,
            Error::PublishedFile { .. } | Error::BadCitation => Reason::BadPublishedFile,
            Error::CannotShare { .. } => Reason::CannotShare,
        };
        Self::new(reason, error)
    }
}

impl From<LedgerError> for Failure {
    fn from(error: LedgerError) -> Self {
        let reason = match error {
            LedgerError::Refused(refusal) => return refusal.into(),
            LedgerError::Log(LogError::Unavailable(_)) => Reason::DatabaseUnavailable,
            LedgerError::Log(LogError::BadDatabase(_) | LogError::AlreadyMoved | LogError::DatabaseInUse) => {
                Reason::BadDatabase
            }
            LedgerError::Deadline => Reason::Deadline,
            LedgerError::Busy => Reason::Busy,
            LedgerError::Stopping => Reason::Stopping,
            LedgerError::Log(LogError::Newer { .. } | LogError::NewerEvent { .. }) => Reason::NewerData,
            LedgerError::Log(ref error) if error.is_damage() => Reason::DamagedLog,
            LedgerError::Log(ref error) if error.is_disk_full() => Reason::DiskFull,
            LedgerError::DiskFull => Reason::DiskFull,
            LedgerError::WriteFailed(_) | LedgerError::Log(_) | LedgerError::Io(_) => Reason::WriteFailed,
            LedgerError::Store(_) | LedgerError::Index(_) | LedgerError::ViewAhead => Reason::DamagedView,
        };
        Self::new(reason, error)
    }
}

impl From<LogError> for Failure {
    fn from(error: LogError) -> Self {
        Error::from(error).into()
    }
}

impl From<TeamError> for Failure {
    fn from(error: TeamError) -> Self {
        let reason = match error {
            TeamError::Engine(error) => return error.into(),
            TeamError::Server(ref status) => Reason::of(status).unwrap_or(Reason::ServerUnreachable),
            TeamError::BadToken | TeamError::SpentInvitation => Reason::BadToken,
            TeamError::RateLimited(_) => Reason::RateLimited,
            TeamError::UnknownOrganisation(_) => Reason::UnknownOrganisation,
            TeamError::NameTaken(_) => Reason::NameTaken,
            TeamError::BadInvitation => Reason::BadInvitation,
            TeamError::NotInTeam => Reason::NotInTeam,
            TeamError::InTeam(_) => Reason::InTeam,
            TeamError::OutboxNotEmpty(_) => Reason::OutboxNotEmpty,
            TeamError::Unreachable(_) => Reason::ServerUnreachable,
            TeamError::BadPack(_) => Reason::BadPack,
            TeamError::Certificate(_) | TeamError::Random(_) => Reason::Internal,
        };
        Self::new(reason, error)
    }
}
