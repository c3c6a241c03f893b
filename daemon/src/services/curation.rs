use tacit_api::MOST_ITEMS;
use tacit_api::v1::curation_service_server::CurationService;
use tacit_api::v1::*;
use tacit_engine::{Trigger, profiles};
use tonic::Request;

use super::{Reply, Services};
use crate::convert::request::{self, folder, required};
use crate::convert::{curation, event, guard, response};

#[tonic::async_trait]
impl CurationService for Services {
    async fn curate(&self, request: Request<CurateRequest>) -> Reply<CurateResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let (report, details) =
                engine.curator.curate(call, if asked.dry_run { Trigger::DryRun } else { Trigger::Asked })?;
            Ok(CurateResponse {
                observations: report.observations as u64,
                learned: report.learned as u64,
                revised: report.revised as u64,
                changes: details.iter().flat_map(|details| curation::changes(details, &engine.machine())).collect(),
                refused: details.iter().flat_map(event::refused).collect(),
                stopped: report.stopped,
            })
        })
        .await
    }

    async fn get_digest(&self, request: Request<GetDigestRequest>) -> Reply<GetDigestResponse> {
        self.answer(request, |engine, call, asked| {
            let digest = engine.curator.digest(call, request::days(asked.days, 7))?;
            Ok(GetDigestResponse {
                changes: curation::changes(&digest, &engine.machine()),
                refused: event::refused(&digest),
                sendings: digest.into_inner().requests.into_iter().map(curation::assessor_request).collect(),
            })
        })
        .await
    }

    async fn list_reviews(&self, request: Request<ListReviewsRequest>) -> Reply<ListReviewsResponse> {
        self.answer(request, |engine, call, asked| {
            let (open, machine) = (engine.reviews.reviews(call, folder(&asked.folder))?, engine.machine());
            Ok(ListReviewsResponse {
                reviews: open.iter().take(MOST_ITEMS).map(|open| curation::review(open, &machine)).collect(),
            })
        })
        .await
    }

    async fn settle_review(&self, request: Request<SettleReviewRequest>) -> Reply<SettleReviewResponse> {
        self.answer(request, |engine, call, asked| {
            let verdict = required::<Verdict, _>(asked.verdict, "verdict")?;
            let (request_id, seen) = (request::if_set(&asked.request_id), request::seen(asked.seen)?);
            let settled = engine.reviews.settle(call, folder(&asked.folder), request_id, &asked.id, verdict, seen)?;
            Ok(SettleReviewResponse { learning: Some(response::learning(&settled, &engine.machine())) })
        })
        .await
    }

    async fn try_guards(&self, request: Request<TryGuardsRequest>) -> Reply<TryGuardsResponse> {
        self.answer(request, |engine, call, asked| {
            let guards = guard::from_request(asked.guards)?;
            let trials = engine.reviews.try_guards(call, folder(&asked.folder), guards, asked.everywhere)?;
            Ok(TryGuardsResponse { trials: trials.iter().map(guard::trial).collect() })
        })
        .await
    }

    async fn ask(&self, request: Request<AskRequest>) -> Reply<AskResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let (answer, machine) =
                (engine.deep_search.ask(call, folder(&asked.folder), &asked.question)?, engine.machine());
            let findings = answer.findings.iter().map(|finding| curation::finding(finding, &machine)).collect();
            Ok(AskResponse { answer: answer.text, findings, reasoned: answer.is_reasoned, notices: answer.notices })
        })
        .await
    }

    async fn get_graph(&self, request: Request<GetGraphRequest>) -> Reply<GetGraphResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let graph = engine.browsing.graph(call, folder(&asked.folder), asked.bank.as_deref())?;
            Ok(curation::graph(graph, &engine.machine()))
        })
        .await
    }

    async fn list_captures(&self, request: Request<ListCapturesRequest>) -> Reply<ListCapturesResponse> {
        self.answer(request, |engine, _, _| {
            let shipped = profiles().iter().map(|p| Profile {
                name: p.name.clone(),
                tools: p.tools.clone(),
                keeps: p.keeps().into(),
            });
            Ok(ListCapturesResponse {
                profiles: shipped.collect(),
                captures: engine.machine().captures.values().map(curation::capture).collect(),
            })
        })
        .await
    }

    async fn set_capture(&self, request: Request<SetCaptureRequest>) -> Reply<SetCaptureResponse> {
        self.answer(request, |engine, call, asked| {
            let capture = request::capture(asked.capture.unwrap_or_default())?;
            if asked.reset {
                engine.permissions.reset_capture(call, &capture.tool)
            } else {
                engine.permissions.set_capture(call, capture)
            }?;
            Ok(SetCaptureResponse {})
        })
        .await
    }

    async fn set_privacy(&self, request: Request<SetPrivacyRequest>) -> Reply<SetPrivacyResponse> {
        self.answer(request, |engine, call, asked| {
            let privacy = required::<Privacy, _>(asked.privacy, "privacy")?;
            if !asked.patterns.is_empty() {
                engine.projects.set_patterns(call, &asked.patterns, privacy)?;
                return Ok(SetPrivacyResponse { checkout: None });
            }
            let checkout = engine.projects.set_privacy(call, asked.folder.as_ref(), privacy)?;
            Ok(SetPrivacyResponse { checkout: Some(response::checkout(&checkout, &engine.machine())) })
        })
        .await
    }

    async fn get_project(&self, request: Request<GetProjectRequest>) -> Reply<GetProjectResponse> {
        self.answer(request, |engine, call, asked| {
            let (here, machine) = (engine.projects.project_at(call, asked.folder.as_ref())?, engine.machine());
            let patterns = machine.patterns().iter();
            Ok(GetProjectResponse {
                checkout: here.checkout.map(|checkout| response::checkout(&checkout, &machine)),
                privacy: response::word::<Privacy>(here.privacy),
                covered_by: here.covered_by,
                patterns: patterns
                    .map(|(pattern, privacy)| PrivacyPattern {
                        pattern: pattern.clone(),
                        privacy: response::word::<Privacy>(privacy),
                    })
                    .collect(),
            })
        })
        .await
    }

    async fn split_project(&self, request: Request<SplitProjectRequest>) -> Reply<SplitProjectResponse> {
        self.answer(request, |engine, call, asked| {
            let ((checkout, left), machine) =
                (engine.projects.split_project(call, asked.folder.as_ref())?, engine.machine());
            Ok(SplitProjectResponse {
                checkout: Some(response::checkout(&checkout, &machine)),
                left: response::project(Some(left.id), &machine),
            })
        })
        .await
    }

    async fn merge_projects(&self, request: Request<MergeProjectsRequest>) -> Reply<MergeProjectsResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            let merger = engine.projects.merge_projects(call, asked.folder.as_ref(), &asked.other, asked.dry_run)?;
            let [absorbed, kept] = [merger.from, merger.into]
                .map(|project| Some(Project { id: project.id.to_string(), name: project.name }));
            Ok(MergeProjectsResponse {
                absorbed,
                kept,
                learnings: merger.learnings as u64,
                privacy: response::word::<Privacy>(merger.privacy),
            })
        })
        .await
    }
}
