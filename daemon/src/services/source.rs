use tacit_api::v1::source_service_server::SourceService;
use tacit_api::v1::{self, *};
use tacit_engine::ConfirmOutcome;
use tonic::Request;

use super::{Reply, Services};
use crate::convert::request::{folder, if_set, seen};
use crate::convert::{response, source};

#[tonic::async_trait]
impl SourceService for Services {
    async fn confirm(&self, request: Request<ConfirmRequest>) -> Reply<ConfirmResponse> {
        self.answer(request, |engine, call, asked| {
            let request =
                tacit_engine::ConfirmRequest { text: asked.text, cites: asked.cites, seen: seen(asked.seen)? };
            let (learning, outcome, review) = match engine.remembering.confirm(
                call,
                folder(&asked.folder),
                if_set(&asked.request_id),
                &asked.id,
                request,
            )? {
                ConfirmOutcome::Written(written) => {
                    (written.learning, response::word::<v1::Outcome>(written.outcome), None)
                }
                ConfirmOutcome::Waits(learning, review) => (*learning, v1::Outcome::Unchanged.into(), review),
            };
            let learning = Some(response::learning(&learning, &engine.machine()));
            Ok(ConfirmResponse { learning, outcome, review: review.map(|id| id.to_string()) })
        })
        .await
    }

    async fn study(&self, request: Request<StudyRequest>) -> Reply<StudyResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let StudyRequest { folder: here, paths, everywhere, dry_run, stop } = asked;
            let study = tacit_engine::StudyRequest { paths, everywhere, dry_run, stop };
            let studied = engine.documents.study(call, folder(&here), &study)?;
            let documents = studied.into_iter().map(|document| source::document(document, &engine.machine()));
            Ok(StudyResponse { documents: documents.collect() })
        })
        .await
    }

    async fn list_documents(&self, request: Request<ListDocumentsRequest>) -> Reply<ListDocumentsResponse> {
        self.answer(request, |engine, call, _| {
            let machine = engine.machine();
            let documents = engine.documents.list(call)?.into_iter().map(|document| KnownDocument {
                project: response::project(Some(document.project), &machine),
                path: document.path,
                learnings: document.learnings as u32,
                studied: document.is_studied,
            });
            Ok(ListDocumentsResponse { documents: documents.collect() })
        })
        .await
    }

    async fn check(&self, request: Request<CheckRequest>) -> Reply<CheckResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let report = engine.documents.check(call, folder(&asked.folder), &asked.paths, asked.since.as_deref())?;
            Ok(source::check(report))
        })
        .await
    }

    async fn publish(&self, request: Request<PublishRequest>) -> Reply<PublishResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let (here, call) = (asked.folder.clone(), &call.named(if_set(&asked.request_id)));
            let report = engine.publishing.publish(call, folder(&here), &source::publish_request(asked)?)?;
            Ok(source::published(report, &engine.machine()))
        })
        .await
    }

    async fn locate(&self, request: Request<LocateRequest>) -> Reply<LocateResponse> {
        self.answer(request, |engine, call, asked| {
            let selection = asked.selection.map(source::selection).transpose()?;
            let located = engine.browsing.locate_anchors(call, folder(&asked.folder), &asked.path, selection)?;
            Ok(source::located(located, &engine.machine()))
        })
        .await
    }

    async fn note_git_change(&self, request: Request<NoteGitChangeRequest>) -> Reply<NoteGitChangeResponse> {
        self.answer(request, |engine, _, asked| {
            engine.source_watch.note_git_change(folder(&asked.folder))?;
            Ok(NoteGitChangeResponse {})
        })
        .await
    }
}
