use tacit_api::MOST_ITEMS;
use tacit_api::v1::history_service_server::HistoryService;
use tacit_api::v1::*;
use tacit_knowledge::limits;
use tonic::Request;

use super::{Reply, Services};
use crate::convert::history;
use crate::convert::request::folder;

const MOST_CORRECTIONS: usize = 10_000;

#[tonic::async_trait]
impl HistoryService for Services {
    async fn place_folders(&self, request: Request<PlaceFoldersRequest>) -> Reply<PlaceFoldersResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let [folders, moved_from] =
                [asked.folders, asked.moved_from].map(|paths| Vec::from_iter(paths.into_iter().map(Into::into)));
            let states = engine.history.place_folders(call, folder(&asked.folder), asked.all, &folders, &moved_from)?;
            Ok(PlaceFoldersResponse { folders: states.into_iter().map(history::placed_folder).collect() })
        })
        .await
    }

    async fn report_history(&self, request: Request<ReportHistoryRequest>) -> Reply<ReportHistoryResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            limits::count("steps", asked.steps.len(), MOST_ITEMS)?;
            let sent = asked.steps.len();
            let steps = Vec::from_iter(asked.steps.into_iter().filter_map(history::step));
            let malformed = (sent - steps.len()) as u32;
            let report = engine.history.report(call, steps)?;
            Ok(ReportHistoryResponse {
                added: report.added,
                known: report.known,
                left_out: report.left_out,
                rejected: report.rejected + malformed,
                corrections: report.corrections.into_iter().map(history::correction).collect(),
            })
        })
        .await
    }

    async fn get_findings(&self, request: Request<GetFindingsRequest>) -> Reply<GetFindingsResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            limits::count("corrections", asked.corrections.len(), MOST_CORRECTIONS)?;
            let sentences = asked.corrections.into_iter().filter_map(history::correction_from_request).collect();
            let findings = engine.history.findings(call, folder(&asked.folder), asked.all, sentences)?;
            Ok(history::findings(findings, &engine.machine()))
        })
        .await
    }

    async fn dismiss_correction(&self, request: Request<DismissCorrectionRequest>) -> Reply<DismissCorrectionResponse> {
        self.answer(request, |engine, call, asked| {
            engine.history.dismiss(call, &asked.texts)?;
            Ok(DismissCorrectionResponse {})
        })
        .await
    }
}
