//! Who is calling, and which streams are theirs.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Id, Refusal};

/// A user in an organisation. A lone user has a personal one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct User {
    pub org: Id,
    pub id: Id,
}

impl User {
    /// The user that stands for a whole organisation when a server curates the organisation's stream.
    pub fn organisation(org: Id) -> Self {
        Self { org, id: org }
    }

    pub fn stream(self) -> StreamId {
        if self.id == self.org { StreamId::Org(self.org) } else { StreamId::User(self) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Person,
    Agent,
    Tool,
    Assessor,
}

/// The way a request came in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Channel {
    Cli,
    Api,
    Hook,
    Mcp,
    /// The daemon's own work, such as watching.
    Daemon,
    /// From a document.
    Study,
    Web,
    Editor,
    /// From the transcript of a past conversation.
    Learn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    /// The user who is calling, or on whose behalf an agent or a tool is calling.
    pub user: User,
    pub role: Role,
    pub channel: Channel,
    /// Set if the caller is in a team. It lasts for one call and is never stored.
    #[serde(skip)]
    pub member_access: Option<MemberAccess>,
}

/// What a caller may do as a member of a team.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberAccess {
    /// The member's identity on the team's server. A laptop also has a separate local user.
    pub user: User,
    pub is_admin: bool,
    /// Whether their changes to standards need an admin's approval.
    pub needs_approval: bool,
    /// The laptop's lease has expired, so its copy of the team's streams may not be read.
    pub is_lapsed: bool,
    /// On a server: nothing of this call may be kept.
    pub is_read_only: bool,
    /// On a server: the token lacks the scope `curate`, so nothing of this call may go to an outside assessor.
    pub bars_assessor: bool,
}

impl MemberAccess {
    /// `approval` is the organisation's [`crate::Policy::approval`], which does not apply to admins.
    pub fn new(user: User, is_admin: bool, approval: bool) -> Self {
        let needs_approval = approval && !is_admin;
        Self { user, is_admin, needs_approval, is_lapsed: false, is_read_only: false, bars_assessor: false }
    }

    pub fn streams(&self) -> [StreamId; 2] {
        [StreamId::Org(self.user.org), self.user.stream()]
    }
}

impl Caller {
    pub const fn new(user: User, role: Role, channel: Channel) -> Self {
        Self { user, role, channel, member_access: None }
    }

    /// The caller as the log stores it, without their team membership.
    pub fn recorded(self) -> Self {
        Self { member_access: None, ..self }
    }

    /// The caller's identity in their team, or their own if they have no team.
    pub fn member(&self) -> User {
        self.member_access.map_or(self.user, |member_access| member_access.user)
    }

    /// Whether `user` is the caller, on this machine or in their team.
    pub fn is_or_acts_as(&self, user: User) -> bool {
        [self.user, self.member()].contains(&user)
    }

    /// Whether other people read the stream too.
    pub fn shares(&self, stream: StreamId) -> bool {
        matches!(stream, StreamId::Pack(_))
            || self.member_access.is_some_and(|member_access| stream == StreamId::Org(member_access.user.org))
    }

    /// Whether the stream is a laptop's copy, which only the team's server appends to.
    pub fn follows(&self, stream: StreamId) -> bool {
        self.member_access
            .is_some_and(|member_access| member_access.user != self.user && member_access.streams().contains(&stream))
    }

    pub fn is_person(&self) -> bool {
        self.role == Role::Person
    }

    pub fn must_be_person(&self, to: &'static str) -> Result<(), Refusal> {
        if self.is_person() { Ok(()) } else { Err(Refusal::NeedsPerson { to }) }
    }

    /// The same as [`Self::stream`], as if they were in no team.
    pub fn own_stream(&self, scope: Scope) -> Result<StreamId, Refusal> {
        self.recorded().stream(scope)
    }

    /// The stream that this caller's writes for `scope` go to.
    pub fn stream(&self, scope: Scope) -> Result<StreamId, Refusal> {
        match scope {
            Scope::User => Ok(self.user.stream()),
            Scope::Org => Ok(StreamId::Org(self.member().org)),
            Scope::Global => Err(Refusal::ReadOnly),
        }
    }

    pub fn may_read(&self, stream: StreamId) -> bool {
        match stream {
            StreamId::Machine | StreamId::Pack(_) => true,
            StreamId::Roster(_) => false,
            _ if self.follows(stream) => self.member_access.is_some_and(|member_access| !member_access.is_lapsed),
            StreamId::Org(org) => org == self.user.org,
            StreamId::User(user) => user == self.user,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    User,
    Org,
    Global,
}

/// One owner's part of the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum StreamId {
    Machine,
    Org(Id),
    User(User),
    Pack(Id),
    /// An organisation's members and tokens. It stays on the server, and no view holds it.
    Roster(Id),
}

impl StreamId {
    pub fn scope(self) -> Scope {
        match self {
            Self::Machine | Self::User(_) => Scope::User,
            Self::Org(_) | Self::Roster(_) => Scope::Org,
            Self::Pack(_) => Scope::Global,
        }
    }

    pub fn parse(name: &str) -> Option<Self> {
        match name.split('/').collect::<Vec<_>>()[..] {
            ["machine"] => Some(Self::Machine),
            ["org", org] => Id::parse(org).map(Self::Org),
            ["user", org, id] => Some(Self::User(User { org: Id::parse(org)?, id: Id::parse(id)? })),
            ["pack", pack] => Id::parse(pack).map(Self::Pack),
            ["roster", org] => Id::parse(org).map(Self::Roster),
            _ => None,
        }
    }
}

impl fmt::Display for StreamId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Machine => f.write_str("machine"),
            Self::Org(org) => write!(f, "org/{org}"),
            Self::User(user) => write!(f, "user/{}/{}", user.org, user.id),
            Self::Pack(pack) => write!(f, "pack/{pack}"),
            Self::Roster(org) => write!(f, "roster/{org}"),
        }
    }
}
