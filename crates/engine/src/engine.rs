//! Puts one user's services together. This is the only place that knows them all.

use std::sync::Arc;

use crate::history::History;
use tacit_access::{Places, Principal, Records, Result, Searcher, TeamOutbox, Writer};
use tacit_conversation::{RecentMessages, Tallies};
use tacit_curation::Schedule;
use tacit_embedding::Embeddings;
use tacit_intake::WritePath;
use tacit_knowledge::{Caller, Channel, Machine, MemberAccess, Role, User};

use crate::archive::Archive;
use crate::assessor::AssessorClient;
use crate::background::JobCount;
use crate::banks::BankManager;
use crate::browsing::Browsing;
use crate::consent::Permissions;
use crate::conversation::Conversations;
use crate::curation::Curator;
use crate::deep_search::DeepSearch;
use crate::documents::Documents;
use crate::health::Health;
use crate::packs::Packs;
use crate::projects::Projects;
use crate::publishing::Publishing;
use crate::recalling::Recalling;
use crate::remembering::Remembering;
use crate::reviews::Reviews;
use crate::shared::SharedParts;
use crate::sharing::Sharing;
use crate::team::TeamSync;
use crate::undoing::Undoing;
use crate::unfinished::UnfinishedWorkFinder;
use crate::usage::Usage;
use crate::watching::SourceWatch;

/// Builds a service from clones of the named variables. The fields after a semicolon get their defaults.
macro_rules! service {
    ($service:ident { $($part:ident),* $(; $($own:ident),*)? }) => {
        Arc::new($service { $($part: $part.clone(),)* $($($own: Default::default(),)*)? })
    };
}

/// All the services of one user. A home has one, and a server has one for each member.
pub struct Engine {
    pub remembering: Arc<Remembering>,
    pub reviews: Arc<Reviews>,
    pub undoing: Arc<Undoing>,
    pub recalling: Arc<Recalling>,
    pub browsing: Arc<Browsing>,
    pub usage: Arc<Usage>,
    pub conversations: Arc<Conversations>,
    pub history: Arc<History>,
    pub curator: Arc<Curator>,
    pub deep_search: Arc<DeepSearch>,
    pub documents: Arc<Documents>,
    pub publishing: Arc<Publishing>,
    pub source_watch: Arc<SourceWatch>,
    pub projects: Arc<Projects>,
    pub banks: Arc<BankManager>,
    pub permissions: Arc<Permissions>,
    pub archive: Arc<Archive>,
    pub team: Arc<TeamSync>,
    pub sharing: Arc<Sharing>,
    pub packs: Arc<Packs>,
    pub health: Arc<Health>,
    pub embeddings: Arc<Embeddings>,
    pub outbox: Arc<TeamOutbox>,
    principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) shared: Arc<SharedParts>,
}

impl Engine {
    /// Each service is given only what was made before it, so none can call back into one that calls it.
    pub(crate) fn new(shared: Arc<SharedParts>, user: User) -> Arc<Self> {
        let SharedParts { settings, ledger, embeddings, outbox, guard_index, follower, receipts, .. } = &*shared;
        let SharedParts { watcher, document_watcher, late_writes, lesson_changes, shutdown, studied, data, .. } =
            &*shared;
        let principal = Arc::new(Principal::new(user, shared.is_on_server));
        let tallies = Arc::new(Tallies::new(receipts.clone(), user.id, shared.is_on_server));
        let (recent_messages, schedule) = (Arc::<RecentMessages>::default(), Arc::<Schedule>::default());
        let restudies = JobCount::default();
        let records = Arc::new(Records::new(principal.clone(), ledger.reader()));
        let places = Arc::new(Places::new(
            principal.clone(),
            ledger.clone(),
            records.clone(),
            shared.source_cache.clone(),
            shared.aliases.clone(),
        ));
        let writer = Arc::new(Writer::new(
            principal.clone(),
            ledger.clone(),
            records.clone(),
            embeddings.clone(),
            outbox.clone(),
        ));
        let searcher = Arc::new(Searcher::new(
            records.clone(),
            places.clone(),
            embeddings.clone(),
            outbox.clone(),
            shared.claim_sets.clone(),
            guard_index.sections.clone(),
        ));
        let write_path = Arc::new(WritePath::new(
            principal.clone(),
            records.clone(),
            places.clone(),
            writer.clone(),
            searcher.clone(),
            embeddings.clone(),
        ));

        let remembering = service!(Remembering { records, places, writer, write_path, embeddings, schedule });
        let history = service!(History { records, places, writer, write_path, embeddings, schedule, tallies });
        let publishing =
            service!(Publishing { principal, records, places, writer, write_path, embeddings, remembering; history });
        let reviews = service!(Reviews { principal, records, places, writer, write_path, embeddings, publishing });
        let undoing = service!(Undoing { records, places, writer, embeddings, outbox, publishing });
        let unfinished = service!(UnfinishedWorkFinder { settings, principal, records, places, tallies });
        let recalling = service!(Recalling { settings, principal, records, places, searcher, receipts, unfinished });
        let browsing = service!(Browsing { settings, records, places, searcher });
        let usage = service!(Usage { settings, records, places, write_path, receipts });
        let sharing = service!(Sharing { principal, records, places, writer, embeddings, lesson_changes; offered });
        let assessor_client =
            service!(AssessorClient { settings, principal, records, writer, shutdown; answer_tokens });
        let deep_search =
            service!(DeepSearch { settings, records, places, searcher, embeddings, recalling, assessor_client });
        let curator = service!(Curator {
            settings, principal, records, places, writer, write_path, embeddings, assessor_client, schedule, sharing,
            shutdown, tallies; running, retries
        });
        let documents = service!(Documents {
            principal,
            records,
            places,
            writer,
            write_path,
            embeddings,
            publishing,
            restudies,
            shutdown,
            studied
        });
        let source_watch =
            service!(SourceWatch { principal, records, places, writer, curator, document_watcher, watcher });
        let projects = service!(Projects { records, places, writer, write_path, outbox, sharing });
        let banks = service!(BankManager { records, writer, write_path });
        let permissions = service!(Permissions { settings, records, writer });
        let archive = service!(Archive {
            settings, principal, ledger, records, places, writer, embeddings, follower, recent_messages, shutdown,
            tallies, data; upkeep
        });
        let team =
            service!(TeamSync { principal, ledger, records, writer, archive, embeddings, follower, outbox, sharing });
        let packs = service!(Packs { principal, ledger, records, writer, embeddings, follower, sharing });
        let health = service!(Health {
            settings,
            principal,
            ledger,
            records,
            places,
            archive,
            curator,
            embeddings,
            late_writes,
            outbox,
            receipts,
            restudies,
            tallies,
            watcher
        });
        let conversations = service!(Conversations {
            settings,
            principal,
            records,
            places,
            writer,
            write_path,
            curator,
            embeddings,
            guard_index,
            health,
            late_writes,
            outbox,
            publishing,
            recalling,
            recent_messages,
            reviews,
            schedule,
            tallies
        });
        Arc::new(Self {
            remembering,
            reviews,
            undoing,
            recalling,
            browsing,
            usage,
            conversations,
            history,
            curator,
            deep_search,
            documents,
            publishing,
            source_watch,
            projects,
            banks,
            permissions,
            archive,
            team,
            sharing,
            packs,
            health,
            embeddings: embeddings.clone(),
            outbox: outbox.clone(),
            principal,
            records,
            writer,
            shared,
        })
    }

    /// The engine of one of this organisation's members. Their stream is read into the views from now on.
    pub fn for_member(&self, user: User) -> Result<Arc<Self>> {
        self.records.log().open_streams([user.stream()]);
        let engine = Self::new(self.shared.clone(), user);
        engine.refresh()?;
        engine.curator.notice_backlog()?;
        engine.curator.rejudge_or_log();
        Ok(engine)
    }

    /// The user that every caller of this engine is, or acts for.
    pub fn user(&self) -> User {
        self.principal.user
    }

    pub fn member_access(&self) -> Option<MemberAccess> {
        self.principal.member_access()
    }

    pub fn caller(&self, role: Role, channel: Channel) -> Caller {
        self.principal.caller(role, channel)
    }

    pub fn machine(&self) -> Arc<Machine> {
        self.records.machine()
    }

    /// Changes after each commit, once reads can see it.
    pub fn commits(&self) -> tokio::sync::watch::Receiver<()> {
        self.shared.ledger.commits()
    }

    /// Brings the views up to what another node has appended.
    pub fn refresh(&self) -> Result<()> {
        self.writer.refresh()
    }

    /// For shutting down. It ends a pass at its next step, and an outside assessor's run at once.
    pub fn interrupt(&self) {
        self.shared.shutdown.request();
    }
}
