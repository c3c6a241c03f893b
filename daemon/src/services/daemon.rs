use std::ops::ControlFlow;

use tacit_api::v1::daemon_service_server::DaemonService;
use tacit_api::v1::*;
use tacit_api::{Home, Reason};
use tacit_engine::{Call, Hub, Model};
use tacit_knowledge::Channel;
use tokio::sync::mpsc;
use tonic::{Request, Response};

use super::{Reply, Services, Stream};
use crate::call::run;
use crate::config::{self, Config};
use crate::convert::request::{self, folder};
use crate::convert::response;

#[tonic::async_trait]
impl DaemonService for Services {
    async fn get_status(&self, request: Request<GetStatusRequest>) -> Reply<GetStatusResponse> {
        // A remote caller is not shown the node's paths or the problems with its files.
        let (home, socket) = (!self.is_remote).then(|| (self.home.clone(), self.socket.display().to_string())).unzip();
        let path = |path: Option<std::path::PathBuf>| path.map(|path| path.display().to_string()).unwrap_or_default();
        self.answer(request, move |engine, call, asked| {
            // Count these first, because the summary waits for the model.
            let reviews = if call.caller.is_person() {
                engine.reviews.count_reviews(call, folder(&asked.folder), |_| true)? as u64
            } else {
                0
            };
            let (mut summary, machine) = (engine.health.summary(call, folder(&asked.folder))?, engine.machine());
            let unreadable = home.as_ref().and_then(|home| Config::read(&home.config_file()).err());
            summary.problems.extend(unreadable.map(|error| format!("the next start will fail: {error}")));
            Ok(GetStatusResponse {
                pid: home.as_ref().map_or(0, |_| std::process::id()),
                version: env!("CARGO_PKG_VERSION").into(),
                learnings: summary.learnings,
                rules: summary.rules,
                stale: summary.outdated,
                observations: summary.observations,
                pending: summary.pending,
                model: summary.model.serving,
                next_model: summary.model.next,
                consent: response::consent(engine),
                checkouts: summary.checkouts.iter().map(|checkout| response::checkout(checkout, &machine)).collect(),
                problems: summary.problems,
                config_file: path(home.as_ref().map(Home::config_file)),
                data_folder: path(home.as_ref().map(Home::data_folder)),
                socket: socket.unwrap_or_default(),
                team: machine.membership.as_ref().map(|membership| membership.organisation.clone()),
                outbox: engine.outbox.outbox_size()? as u64,
                assessor: summary.curation.assessor.name().into(),
                queued: summary.curation.queued as u64,
                reviews,
            })
        })
        .await
    }

    async fn diagnose(&self, request: Request<DiagnoseRequest>) -> Reply<DiagnoseResponse> {
        self.answer(request, |engine, call, _| {
            let found = engine.health.diagnose(call)?;
            let agents = found.agents.into_iter().map(|(agent, activity)| AgentActivity {
                agent,
                last_turn: activity.last_turn.and_then(response::time),
                last_tool_call: activity.last_tool_call.and_then(response::time),
            });
            let tools = found.failing_tools.into_iter();
            Ok(DiagnoseResponse {
                agents: agents.collect(),
                watched_folders: found.coverage.watched_folders as u32,
                unwatched_folders: found.coverage.unwatched_folders as u32,
                model_problem: found.model_problem,
                assessor_problem: found.assessor_problem,
                masked: found.masking.map(|masking| MaskedSecrets {
                    time: masking.at.and_then(response::time),
                    programs: masking.programs.into_iter().collect(),
                    learnings: masking.learnings.into_iter().collect(),
                }),
                failing_tools: tools
                    .map(|t| FailingTool { tool: t.tool, failures: t.failures, calls: t.calls })
                    .collect(),
            })
        })
        .await
    }

    async fn stop(&self, request: Request<StopRequest>) -> Reply<StopResponse> {
        self.require_person(&request, "stop the daemon")?;
        self.stopping.cancel();
        Ok(Response::new(StopResponse {}))
    }

    async fn open_page(&self, request: Request<OpenPageRequest>) -> Reply<OpenPageResponse> {
        self.require_person(&request, "open the web page")?;
        let OpenPageRequest { folder, port } = request.into_inner();
        let port = u16::try_from(port).map_err(|_| Reason::BadField.status("a port is at most 65535"))?;
        Ok(Response::new(OpenPageResponse { url: self.page.open((port > 0).then_some(port), folder).await? }))
    }

    async fn close_page(&self, request: Request<ClosePageRequest>) -> Reply<ClosePageResponse> {
        self.require_person(&request, "close the web page")?;
        Ok(Response::new(ClosePageResponse { was_open: self.page.close().await? }))
    }

    async fn get_consent(&self, request: Request<GetConsentRequest>) -> Reply<GetConsentResponse> {
        self.answer(request, |engine, call, _| {
            Ok(GetConsentResponse { consent: response::consent(engine), sample: engine.curator.next_evidence(call)? })
        })
        .await
    }

    async fn grant_consent(&self, request: Request<GrantConsentRequest>) -> Reply<GrantConsentResponse> {
        self.answer(request, |engine, call, asked| {
            engine.permissions.grant(call, request::required::<Switch, _>(asked.switch, "switch")?, asked.terms)?;
            Ok(GrantConsentResponse { consent: response::consent(engine) })
        })
        .await
    }

    async fn revoke_consent(&self, request: Request<RevokeConsentRequest>) -> Reply<RevokeConsentResponse> {
        self.answer(request, |engine, call, asked| {
            engine.permissions.revoke(call, request::required::<Switch, _>(asked.switch, "switch")?)?;
            Ok(RevokeConsentResponse { consent: response::consent(engine) })
        })
        .await
    }

    async fn describe_model(&self, request: Request<DescribeModelRequest>) -> Reply<DescribeModelResponse> {
        self.answer(request, |_, _, asked| {
            Ok(Model::parse(&asked.name)?.map_or_else(Default::default, |model| DescribeModelResponse {
                title: model.title(),
                download_bytes: model.missing_bytes(),
                folder: model.folder().display().to_string(),
            }))
        })
        .await
    }

    type ChooseModelStream = Stream<ChooseModelResponse>;

    async fn choose_model(&self, request: Request<ChooseModelRequest>) -> Reply<Self::ChooseModelStream> {
        let call = Call { deadline: None, ..self.require_person(&request, "choose the model")? };
        let asked = request.into_inner();
        // A browser cannot send its environment, so the daemon's own download settings are used.
        let ChooseModelRequest { name, endpoint, proxy, no_proxy } =
            if call.caller.channel == Channel::Web { ChooseModelRequest::from_env(asked.name) } else { asked };
        let (sender, receiver) = mpsc::channel(16);
        let (progress, stopping, config_file) = (sender.clone(), self.stopping.clone(), self.home.config_file());
        let node = self.node.clone();
        let chosen = run("ChooseModel", self.engine.clone(), call, move |engine, _| {
            let model = Model::parse(&name)?;
            // Check the configuration first, so that a choice that cannot be saved fails before the download.
            Config::read(&config_file)?;
            if let Some(model) = &model {
                model.download(&Hub { endpoint, proxy, no_proxy }, |now| {
                    // Skip an update if the client is behind, since only the latest one matters.
                    let _ = progress.try_send(Ok(ChooseModelResponse {
                        done_bytes: now.done,
                        total_bytes: now.total,
                        wait_seconds: now.wait.as_secs(),
                    }));
                    if progress.is_closed() || stopping.is_cancelled() {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                })?;
            }
            engine.embeddings.use_model(model.as_ref()).map_err(tacit_engine::Error::from)?;
            node.inspect(|node| node.close_all());
            Ok(config::save(&config_file, ["model", "name"], &name)?)
        });
        tokio::spawn(async move {
            if let Err(status) = chosen.await {
                let _ = sender.send(Err(status)).await;
            }
        });
        Ok(Response::new(receiver.into()))
    }

    async fn verify(&self, request: Request<VerifyRequest>) -> Reply<VerifyResponse> {
        self.answer_long_running(request, |engine, call, _| {
            let found = engine.archive.verify(call)?;
            Ok(VerifyResponse { events: found.events, log_faults: found.log_faults, view_faults: found.view_faults })
        })
        .await
    }

    async fn rebuild(&self, request: Request<RebuildRequest>) -> Reply<RebuildResponse> {
        self.answer_long_running(request, |engine, call, asked| {
            Ok(RebuildResponse { events: engine.archive.rebuild(call, asked.vectors)? })
        })
        .await
    }
}
