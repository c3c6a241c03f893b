//! Tacit for a team: a server's [`Node`], a laptop's [`Link`] to it, and the file format of packs.
//!
//! Invariant: each organisation has its own log, views and engine, and a call's token selects them. The data of two
//! organisations is never stored together, so no code here has to filter by organisation.

mod invitation;
mod link;
mod node;
pub mod pack;
mod secret;
pub mod tls;

pub use invitation::Invitation;
pub use link::{Link, LinkState};
pub use node::{AuditEntry, AuditPage, AuthenticatedMember, EventPage, Node, NodeSettings, OrganisationSummary};
use tacit_knowledge::Refusal;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] tacit_engine::Error),
    /// The message is the same whether the token is unknown, revoked or expired.
    #[error("the token is not valid")]
    BadToken,
    #[error("the organisation has exceeded its limit of {0} calls a second")]
    RateLimited(u32),
    #[error("no organisation is called `{0}`")]
    UnknownOrganisation(String),
    #[error("there is an organisation called `{0}` already")]
    NameTaken(String),
    #[error("the invitation is incomplete or not valid")]
    BadInvitation,
    #[error("the invitation has been used, has expired or was revoked")]
    SpentInvitation,
    #[error("this home is in no team")]
    NotInTeam,
    #[error("this home is in the team {0} already")]
    InTeam(String),
    #[error("{0} command(s) in the outbox have not been applied by the server")]
    OutboxNotEmpty(usize),
    #[error("cannot reach the team's server: {0}")]
    Unreachable(String),
    /// An error that the team's server returned.
    #[error("{}", .0.message())]
    Server(#[from] tonic::Status),
    #[error("the pack cannot be used: {0}")]
    BadPack(String),
    #[error("cannot make a certificate: {0}")]
    Certificate(#[from] rcgen::Error),
    #[error("cannot get random numbers from the system: {0}")]
    Random(#[from] getrandom::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Engine(refusal.into())
    }
}

impl From<tacit_ledger::Error> for Error {
    fn from(error: tacit_ledger::Error) -> Self {
        Self::Engine(error.into())
    }
}

impl From<tacit_log::Error> for Error {
    fn from(error: tacit_log::Error) -> Self {
        Self::Engine(error.into())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Engine(error.into())
    }
}
