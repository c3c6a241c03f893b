//! The reasons for which a command is turned down. A refused command changes nothing.

use crate::{Id, RejectionReason, Status, Switch};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{what} is empty")]
    Empty { what: &'static str },
    #[error("{what} has {length} characters, and the limit is {most}")]
    TooLong { what: &'static str, length: usize, most: usize },
    #[error("there are {count} {what}, and the limit is {most}")]
    TooMany { what: &'static str, count: usize, most: usize },
    #[error("a bank's name is 1 to 64 letters, digits, `-`, `_`, `.` or `+`")]
    BadBank,
    #[error("{0}")]
    BadProfile(String),
    #[error("{} is a rule, which goes with every task in its reach", .0.short())]
    NotAReference(Id),
    #[error("`{pattern}` is not a path pattern: {why}")]
    BadGlob { pattern: String, why: String },
    #[error("that is not a valid guard: {0}")]
    BadGuard(String),
    #[error("the quotation is not from a message that the user has lately typed in this project")]
    NotTheirWords,
    #[error("only a person can {to}")]
    NeedsPerson { to: &'static str },
    #[error("the `{0}` switch is off")]
    NeedsConsent(Switch),
    #[error("the terms of the `{0}` switch have changed since they were shown")]
    OtherTerms(Switch),
    #[error("global learnings are read-only")]
    ReadOnly,
    #[error("no learning has the id {0}")]
    Unknown(String),
    #[error("{} is {status}", id.short())]
    NotInUse { id: Id, status: Status },
    #[error("{} is not forgotten", .0.short())]
    NotForgotten(Id),
    #[error("this text was erased")]
    WasErased,
    #[error("{} has another scope, and a learning can only supersede one of its own", .0.short())]
    OtherScope(Id),
    #[error("this is the same learning as {}, so it cannot supersede it", .0.short())]
    SupersedesItself(Id),
    #[error("Tacit is turned off in this project")]
    ProjectOff,
    #[error("this folder is {privacy} because of {by}")]
    Covered { privacy: crate::Privacy, by: String },
    #[error("no folders are private or off by the pattern `{0}`")]
    UnknownPattern(String),
    #[error("this project has no other clone, so there is nothing to split")]
    NothingToSplit,
    #[error("both are the project {0} already")]
    SameProject(String),
    #[error("these projects cannot be merged, because the team keeps them apart")]
    TeamsProjects,
    #[error("that key belongs to another project's learning, and one of the two is private")]
    PrivateKey,
    #[error("the proposal was refused: {}", .0.explanation())]
    Gate(RejectionReason),
    #[error("only an admin can {to}")]
    NeedsAdmin { to: &'static str },
    #[error("{what} must last from {range}")]
    OutOfRange { what: &'static str, range: &'static str },
    #[error("the organisation has reached its limit of {most} {what}")]
    OverAllowance { what: &'static str, most: u32 },
    #[error("no member is called `{0}`")]
    UnknownMember(String),
    #[error("no token, or more than one, has an id that starts with `{0}`")]
    UnknownToken(String),
    #[error("{0} has joined already, so only they can invite another laptop of theirs")]
    HasJoined(String),
    #[error("{0} is the only admin")]
    LastAdmin(String),
    #[error("someone else has changed {} meanwhile", .0.short())]
    Overtaken(Id),
    #[error("{} has been changed since, {by}", id.short())]
    ChangedSince { id: Id, by: &'static str },
    #[error("what {} cites has changed again since it was shown", .0.short())]
    SourcesChanged(Id),
    #[error("there is no such change of yours to take back")]
    NothingToUndo,
    #[error("this principle can be shared only after all the fixes that it was drawn from")]
    Ungrounded,
    #[error("this project does not contribute to the team")]
    NotContributing,
}
