//! Why a call failed, in a form that a program can act on.

use std::collections::HashMap;

use strum::{Display, EnumString};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

/// The reason in a failure's `google.rpc.ErrorInfo`. Later versions add to these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Reason {
    Empty,
    TooLarge,
    BadField,
    BadBank,
    BadProfile,
    BadPattern,
    BadGuard,
    NotTheirWords,
    BadFolder,
    SecretName,
    NeedsPerson,
    NeedsRememberConsent,
    NeedsCurateConsent,
    NeedsUseConsent,
    OtherTerms,
    ReadOnly,
    UnknownId,
    AmbiguousId,
    UnknownProject,
    UnknownObservation,
    UnknownReview,
    EmptyBank,
    NotAReference,
    ProjectOff,
    Covered,
    UnknownPattern,
    CannotRegroup,
    PrivateKey,
    Forgotten,
    Superseded,
    NotForgotten,
    Erased,
    CannotSupersede,
    NoSuchSource,
    OutsideCheckout,
    BadSpan,
    UnknownName,
    AmbiguousName,
    SourceGone,
    GitFailed,
    UnknownRevision,
    NoDocuments,
    ForeignCursor,
    UnknownModel,
    DownloadFailed,
    UnusableModel,
    BadConfiguration,
    PortTaken,
    Deadline,
    Busy,
    Stopping,
    WriteFailed,
    NewerData,
    DamagedLog,
    DamagedView,
    Internal,
    /// The token is missing, expired, revoked or another server's. Which, it does not say.
    BadToken,
    NeedsScope,
    NeedsAdmin,
    NotOnServer,
    RateLimited,
    OverAllowance,
    UnknownMember,
    UnknownToken,
    UnknownOrganisation,
    UnknownQueued,
    NameTaken,
    LastAdmin,
    Overtaken,
    ChangedSince,
    SourcesChanged,
    NothingToUndo,
    NotContributing,
    BadInvitation,
    NotInTeam,
    InTeam,
    OutboxNotEmpty,
    OutboxFull,
    ServerUnreachable,
    DatabaseUnavailable,
    BadDatabase,
    NotAServer,
    BadPack,
    UnknownPack,
    PackInstalled,
    DiskFull,
    BadExport,
    CannotPublish,
    UnknownLine,
    BadPublishedFile,
    CannotShare,
}

impl Reason {
    pub fn status(self, message: impl Into<String>) -> Status {
        let details = ErrorDetails::with_error_info(self.to_string(), "tacit", HashMap::new());
        Status::with_error_details(self.code(), message, details)
    }

    /// `None` if the failure did not come from Tacit, or its reason is from a later version.
    pub fn of(status: &Status) -> Option<Self> {
        status.get_details_error_info()?.reason.parse().ok()
    }

    fn code(self) -> Code {
        use Reason::*;
        match self {
            Empty | TooLarge | BadField | BadBank | BadProfile | BadPattern | BadGuard | BadFolder | BadSpan
            | BadInvitation | BadDatabase | BadPack | BadExport | SecretName | NotTheirWords | AmbiguousId
            | AmbiguousName | UnknownName | UnknownRevision | UnknownModel | NoSuchSource | NoDocuments
            | OutsideCheckout | CannotSupersede => Code::InvalidArgument,
            NeedsPerson | NeedsScope | NeedsAdmin | ReadOnly => Code::PermissionDenied,
            NeedsRememberConsent | NeedsCurateConsent | NeedsUseConsent | OtherTerms | Forgotten | Superseded
            | NotForgotten | Erased | UnusableModel | BadConfiguration | NewerData | ProjectOff | SourceGone
            | GitFailed | NotAReference | PortTaken | Covered | UnknownPattern | CannotRegroup | PrivateKey
            | NotOnServer | LastAdmin | NotContributing | NotInTeam | InTeam | OutboxNotEmpty | NotAServer
            | CannotPublish | BadPublishedFile | CannotShare => Code::FailedPrecondition,
            UnknownId | UnknownProject | UnknownObservation | UnknownReview | EmptyBank | UnknownMember
            | UnknownToken | UnknownOrganisation | UnknownQueued | UnknownPack | UnknownLine | NothingToUndo => {
                Code::NotFound
            }
            ForeignCursor => Code::OutOfRange,
            Deadline => Code::DeadlineExceeded,
            Busy | DiskFull | RateLimited | OverAllowance | OutboxFull => Code::ResourceExhausted,
            DownloadFailed | Stopping | ServerUnreachable | DatabaseUnavailable => Code::Unavailable,
            BadToken => Code::Unauthenticated,
            NameTaken | PackInstalled => Code::AlreadyExists,
            Overtaken | ChangedSince | SourcesChanged => Code::Aborted,
            DamagedLog => Code::DataLoss,
            WriteFailed | DamagedView | Internal => Code::Internal,
        }
    }
}
