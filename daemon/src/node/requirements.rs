//! The token that each RPC requires on a node's port, and whether the RPC adds to the log.
//!
//! Invariant: an RPC that is not listed here is refused. That keeps a new RPC unavailable until someone adds it, and
//! RPCs that read the node's own files are left out on purpose.

use tacit_knowledge::Switch::{self, Curate, Remember, Use};

#[derive(Clone, Copy, PartialEq)]
pub enum TokenRequirement {
    /// No token at all.
    Anyone,
    Invited,
    /// Any token with these scopes.
    Scoped(&'static [Switch]),
    Person,
    Admin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CallKind {
    /// It needs only the roster or the log, so no view is opened.
    NoViews,
    /// It is answered even if the log is full.
    ReadsOrRemoves,
    Adds,
    /// It reads. It also adds to the log if the token allows that and the log is not full.
    MayAdd,
}

pub fn of(path: &str) -> Option<(TokenRequirement, CallKind)> {
    use CallKind::*;
    use TokenRequirement::*;
    let (service, method) = path.strip_prefix('/')?.split_once('/')?;
    Some(match (service.strip_prefix("tacit.v1.").unwrap_or(service), method) {
        ("grpc.health.v1.Health", "Check" | "Watch") => (Anyone, NoViews),
        (
            "grpc.reflection.v1.ServerReflection" | "grpc.reflection.v1alpha.ServerReflection",
            "ServerReflectionInfo",
        ) => (Scoped(&[]), NoViews),

        ("KnowledgeService", "ListLearnings" | "Why" | "Search" | "Recall" | "ListReceipts")
        | ("ConversationService", "StartConversation" | "EndConversation")
        | ("EventService", "ListEvents" | "Subscribe")
        | ("CurationService", "Ask") => (Scoped(&[Use]), ReadsOrRemoves),
        ("ConversationService", "SubmitTurn" | "CheckToolCall" | "ReportToolCall" | "EndTurn") => {
            (Scoped(&[Use]), MayAdd)
        }
        ("KnowledgeService", "Observe") => (Scoped(&[Remember]), Adds),
        // These also need `use`, because their answers can reveal existing learnings.
        ("KnowledgeService", "Remember" | "RememberBatch" | "RequestChange")
        | ("ConversationService", "HandInLesson" | "KeepCorrection")
        | ("SourceService", "Confirm") => (Scoped(&[Remember, Use]), Adds),
        ("CurationService", "Curate") => (Scoped(&[Curate]), Adds),
        ("DaemonService", "GetStatus" | "GetConsent")
        | ("CurationService", "ListCaptures")
        | ("PackService", "ListPacks") => (Scoped(&[]), ReadsOrRemoves),

        ("KnowledgeService", "Edit" | "EditBatch") | ("BankService", "MoveBank") => (Person, Adds),
        ("KnowledgeService", "Forget" | "Restore" | "Erase" | "Undo")
        | ("CurationService", "GetDigest" | "ListReviews" | "SettleReview" | "TryGuards" | "GetGraph")
        | ("UsageService", "MarkUnhelpful" | "GetStats")
        | ("BankService", "ListBanks")
        | ("PackService", "BuildPack")
        | ("RosterService", "SetPolicy") => (Person, ReadsOrRemoves),
        ("SyncService", "Submit") => (Person, MayAdd),
        ("SyncService", "Follow" | "Contribute")
        | ("RosterService", "Invite" | "ListMembers" | "SetRole" | "RemoveMember" | "ListAudit")
        | ("RosterService", "IssueToken" | "ListTokens" | "RevokeToken") => (Person, NoViews),
        ("SyncService", "Enrol") => (Invited, NoViews),

        ("DaemonService", "GrantConsent" | "RevokeConsent" | "Verify" | "Rebuild")
        | ("CurationService", "SetCapture")
        | ("BankService", "SetBank")
        | ("PackService", "RemovePack") => (Admin, ReadsOrRemoves),
        ("PackService", "InstallPack") => (Admin, Adds),
        _ => return None,
    })
}
