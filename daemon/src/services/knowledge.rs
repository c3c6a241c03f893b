use tacit_api::v1::knowledge_service_server::KnowledgeService;
use tacit_api::v1::{self, *};
use tacit_engine::{RecallQuery, ReceiptQuery};
use tonic::Request;

use super::{Reply, Services};
use crate::convert::request::{self, folder, if_set, size};
use crate::convert::{event, response, usage};

#[tonic::async_trait]
impl KnowledgeService for Services {
    async fn remember(&self, request: Request<RememberRequest>) -> Reply<RememberResponse> {
        self.answer(request, |engine, call, asked| {
            let statement = request::statement(asked.statement.unwrap_or_default())?;
            let written =
                engine.remembering.remember(call, folder(&asked.folder), if_set(&asked.request_id), statement)?;
            let learning = &written.learning.learning;
            let doubt =
                learning.reviews.iter().find(|review| review.concern == tacit_knowledge::ReviewKind::Contradiction);
            Ok(RememberResponse {
                review: doubt.map(|review| review.id(learning.id).to_string()),
                learning: Some(response::learning(&written.learning, &engine.machine())),
                outcome: response::word::<v1::Outcome>(written.outcome),
                masked: written.secrets as u32,
            })
        })
        .await
    }

    async fn remember_batch(&self, request: Request<RememberBatchRequest>) -> Reply<RememberBatchResponse> {
        self.answer(request, |engine, call, asked| {
            let (statements, places) = request::batch(asked.statements, request::statement)?;
            let answers =
                engine.remembering.remember_all(call, folder(&asked.folder), if_set(&asked.request_id), statements)?;
            Ok(RememberBatchResponse { results: response::batch(places, answers) })
        })
        .await
    }

    async fn edit(&self, request: Request<EditRequest>) -> Reply<EditResponse> {
        self.answer(request, |engine, call, asked| {
            let amendment = request::amendment(&asked)?;
            let (request_id, seen) = (if_set(&asked.request_id), request::seen(asked.seen)?);
            let written =
                engine.remembering.edit(call, folder(&asked.folder), request_id, &asked.id, amendment, seen)?;
            Ok(EditResponse {
                learning: Some(response::learning(&written.learning, &engine.machine())),
                outcome: response::word::<v1::Outcome>(written.outcome),
                masked: written.secrets as u32,
            })
        })
        .await
    }

    async fn edit_batch(&self, request: Request<EditBatchRequest>) -> Reply<EditBatchResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let (items, places) = request::batch(asked.items, request::batch_item)?;
            let (request_id, change) = (if_set(&asked.request_id), request::batch_change(asked.change)?);
            let answers = engine.remembering.edit_all(call, folder(&asked.folder), request_id, items, &change)?;
            Ok(EditBatchResponse { results: response::batch(places, answers) })
        })
        .await
    }

    async fn undo(&self, request: Request<UndoRequest>) -> Reply<UndoResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let (request_id, choice) = (if_set(&asked.request_id), request::undo_choice(asked.write.as_ref())?);
            let undone = engine.undoing.undo(call, folder(&asked.folder), request_id, choice, asked.dry_run)?;
            Ok(UndoResponse {
                action: undone.action.to_string(),
                summary: undone.summary,
                time: undone.made.and_then(|(at, _)| response::time(at)),
                channel: undone.made.map(|(_, channel)| channel.to_string()).unwrap_or_default(),
                learnings: response::learnings(&undone.learnings, &engine.machine()),
                queued: undone.is_queued,
            })
        })
        .await
    }

    async fn forget(&self, request: Request<ForgetRequest>) -> Reply<ForgetResponse> {
        self.answer(request, |engine, call, asked| {
            let (request_id, seen) = (if_set(&asked.request_id), request::seen(asked.seen)?);
            let written = engine.remembering.forget(call, folder(&asked.folder), request_id, &asked.id, seen)?;
            Ok(ForgetResponse {
                learning: Some(response::learning(&written.learning, &engine.machine())),
                outcome: response::word::<v1::Outcome>(written.outcome),
            })
        })
        .await
    }

    async fn request_change(&self, request: Request<RequestChangeRequest>) -> Reply<RequestChangeResponse> {
        self.answer(request, |engine, call, asked| {
            let amendment = request::requested_change(asked.clone())?;
            let review = engine.remembering.request_change(call, folder(&asked.folder), &asked.id, amendment)?;
            Ok(RequestChangeResponse { review: review.map(|id| id.to_string()) })
        })
        .await
    }

    async fn restore(&self, request: Request<RestoreRequest>) -> Reply<RestoreResponse> {
        self.answer(request, |engine, call, asked| {
            let written =
                engine.remembering.restore(call, folder(&asked.folder), if_set(&asked.request_id), &asked.id)?;
            Ok(RestoreResponse { learning: Some(response::learning(&written.learning, &engine.machine())) })
        })
        .await
    }

    async fn erase(&self, request: Request<EraseRequest>) -> Reply<EraseResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let erased = engine.archive.erase(call, &asked.id)?;
            Ok(EraseResponse {
                id: erased.id.to_string(),
                superseded_by: erased.superseded_by.map(|id| id.to_string()),
                queued: erased.is_queued,
                copies: response::strings(&erased.copies),
                shared_as: erased.shared_as.map(|id| id.to_string()),
                observations: erased.observations as u64,
                remains: response::remains(erased.remains),
            })
        })
        .await
    }

    async fn list_learnings(&self, request: Request<ListLearningsRequest>) -> Reply<ListLearningsResponse> {
        self.answer(request, |engine, call, asked| {
            let filter = request::filter(&asked)?;
            let page = engine.browsing.list(call, folder(&asked.folder), &filter, request::paging(&asked)?)?;
            Ok(ListLearningsResponse {
                learnings: response::learnings(&page.learnings, &engine.machine()),
                next_page_token: page.next.map(response::learnings_token).unwrap_or_default(),
            })
        })
        .await
    }

    async fn why(&self, request: Request<WhyRequest>) -> Reply<WhyResponse> {
        self.answer(request, |engine, call, asked| {
            let (why, machine) = (engine.browsing.why(call, folder(&asked.folder), &asked.id)?, engine.machine());
            let about = Some(why.learning.learning.id);
            Ok(WhyResponse {
                learning: Some(response::learning(&why.learning, &machine)),
                edges: why
                    .edges
                    .iter()
                    .map(|edge| Edge { id: edge.learning.to_string(), through: edge.through.clone() })
                    .collect(),
                sources: why.sources.map(|version| version.to_string()).unwrap_or_default(),
                evidence: response::evidence(&why, &machine),
                history: why.history.iter().map(|recorded| event::event(recorded, &machine, about)).collect(),
            })
        })
        .await
    }

    async fn search(&self, request: Request<SearchRequest>) -> Reply<SearchResponse> {
        self.answer(request, |engine, call, asked| {
            let (filter, limit) = (request::search_filter(&asked)?, size(asked.limit, 10));
            let (results, notices) =
                engine.browsing.search(call, folder(&asked.folder), &asked.query, &filter, limit)?;
            Ok(SearchResponse { results: response::learnings(&results, &engine.machine()), notices })
        })
        .await
    }

    async fn recall(&self, request: Request<RecallRequest>) -> Reply<RecallResponse> {
        self.answer(request, |engine, call, asked| {
            let budget = (asked.budget > 0).then_some(asked.budget as usize);
            let question = RecallQuery {
                command: None,
                kept_of_call: None,
                query: asked.query,
                bank: asked.bank,
                files: asked.files,
                budget,
                failed: asked.failed_input,
                agent: asked.agent,
                tool: asked.tool,
                explain: asked.explain,
                opens: asked.briefing,
                is_trial: false,
            };
            let ((context, receipt), machine) =
                (engine.recalling.recall(call, folder(&asked.folder), question)?, engine.machine());
            Ok(RecallResponse {
                rules: response::learnings(&context.rules, &machine),
                briefing: response::learnings(&context.briefing, &machine),
                references: response::learnings(&context.references, &machine),
                outdated: response::learnings(&context.outdated, &machine),
                receipt: Some(usage::receipt(&receipt, &machine)),
                explanations: context.explanations.iter().map(|one| usage::explanation(one, &machine)).collect(),
                unfinished: context.unfinished,
                text: context.text,
            })
        })
        .await
    }

    async fn list_receipts(&self, request: Request<ListReceiptsRequest>) -> Reply<ListReceiptsResponse> {
        self.answer(request, |engine, call, asked| {
            let folder = asked.folder.as_deref().and_then(folder);
            let conversation = asked.conversation.map(|id| request::id(&id, "conversation")).transpose()?;
            let (prefix, with_words, limit) = (asked.id, asked.words, size(asked.limit, 10));
            let receipts =
                engine.usage.receipts(call, folder, ReceiptQuery { prefix, conversation, with_words, limit })?;
            let machine = engine.machine();
            Ok(ListReceiptsResponse {
                receipts: receipts.iter().map(|receipt| usage::receipt(receipt, &machine)).collect(),
            })
        })
        .await
    }

    async fn observe(&self, request: Request<ObserveRequest>) -> Reply<ObserveResponse> {
        self.answer(request, |engine, call, asked| {
            let (reports, places) = request::batch(asked.observations, request::report)?;
            let answers =
                engine.remembering.observe(call, folder(&asked.folder), if_set(&asked.request_id), reports)?;
            Ok(ObserveResponse { results: response::batch(places, answers) })
        })
        .await
    }

    async fn watch(&self, request: Request<WatchRequest>) -> Reply<WatchResponse> {
        self.answer(request, |engine, call, asked| {
            let checkout = engine.projects.add(call, asked.folder.as_ref())?;
            Ok(WatchResponse { checkout: Some(response::checkout(&checkout, &engine.machine())) })
        })
        .await
    }
}
