//! Deep search: walks the graph, and answers from what it found or says that it does not know.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use tacit_access::{Place, Places, Records, Result, Searcher};
use tacit_curation::outside::object;
use tacit_embedding::Embeddings;
use tacit_knowledge::{Facet, Label, Privacy, Refusal, limits};
use tacit_ledger::Call;
use tacit_recall::{DeepReply, GraphResult, Query, deep_prompt, describe_results};

use crate::assessor::AssessorClient;
use crate::recalling::Recalling;
use crate::settings::EngineSettings;

/// Searches that a language model may ask for.
const ROUNDS: usize = 3;
/// How near a question has to be to a cause's description, when no pattern knows its wording.
const CAUSE_COSINE: f32 = 0.4;

/// A model's answer with its citations, or why it cannot be used.
type Reasoned = std::result::Result<(Option<String>, Vec<GraphResult>), String>;

pub struct DeepAnswer {
    /// `None` if it does not know.
    pub text: Option<String>,
    /// What the answer rests on.
    pub findings: Vec<GraphResult>,
    /// Whether a language model wrote it.
    pub is_reasoned: bool,
    pub notices: Vec<String>,
}

/// Answers `tacit ask`, with the outside assessor if that is allowed.
pub struct DeepSearch {
    pub(crate) settings: Arc<EngineSettings>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) searcher: Arc<Searcher>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) recalling: Arc<Recalling>,
    pub(crate) assessor_client: Arc<AssessorClient>,
}

impl DeepSearch {
    pub fn ask(&self, call: &Call, folder: Option<&Path>, question: &str) -> Result<DeepAnswer> {
        limits::text("the question", question, 4 * limits::TEXT)?;
        let (place, question) = (self.places.place_to_read(call, folder)?, tacit_redact::mask(question).text);
        let privacy = place.privacy;
        if privacy == Privacy::Off {
            return Err(Refusal::ProjectOff.into());
        }
        let (findings, mut notices) = self.explore(call, &place, &question)?;
        let may_send = self.settings.curation.is_allowed(&self.records.machine())
            && call.caller.member_access.is_none_or(|member_access| !member_access.bars_assessor);
        if self.settings.curation.outside.is_some() && may_send && privacy == Privacy::On {
            match self.reason(call, &place, &question, findings.clone())? {
                Ok((text, findings)) => return Ok(DeepAnswer { text, findings, is_reasoned: true, notices }),
                Err(why) => notices.push(format!("answered without the outside assessor: {why}")),
            }
        }
        Ok(DeepAnswer { text: describe_results(&findings), findings, is_reasoned: false, notices })
    }

    fn explore(&self, call: &Call, place: &Place, question: &str) -> Result<(Vec<GraphResult>, Vec<String>)> {
        let taxonomy = &self.settings.curation.taxonomy;
        let by_meaning = || {
            let (at, cosine) = self
                .embeddings
                .nearest(question, &taxonomy.causes(None).map(|cause| cause.about.as_str()).collect::<Vec<_>>())?;
            taxonomy.causes(None).nth(at).filter(|_| cosine >= CAUSE_COSINE)
        };
        let cause =
            taxonomy.symptom(None, question).or_else(by_meaning).map(|cause| Label::new(Facet::Cause, &cause.name));
        let operation =
            taxonomy.operation_of(None, question).map(|operation| Label::new(Facet::Operation, &operation.name));
        let labels: Vec<Label> = cause.into_iter().chain(operation).collect();
        let error = self
            .recalling
            .mistake(place, "", question)
            .map(|mistake| self.recalling.recurrence(&mistake))
            .transpose()?
            .unwrap_or_default();
        self.searcher.searching(call, place, &Query::of(question), |search| search.explore(&labels, &error))
    }

    fn reason(&self, call: &Call, place: &Place, question: &str, mut findings: Vec<GraphResult>) -> Result<Reasoned> {
        let text = json!({"type": "string"});
        let schema = object(json!({"answer": text, "citations": {"type": "array", "items": text}, "search": text}));
        for _ in 0..ROUNDS {
            // Nothing from a private project goes to an outside assessor, even if it applies everywhere.
            let is_open = |id| {
                self.records.views().store.learning(id).is_ok_and(|found| {
                    found.is_some_and(|mut learning| {
                        learning
                            .projects_mut()
                            .into_iter()
                            .all(|project| place.machine.privacy(Some(*project)) == Privacy::On)
                    })
                })
            };
            findings.retain(|finding| is_open(finding.checked.learning.id));
            let prompt = deep_prompt(question, &schema, &findings);
            let answer = match self.assessor_client.send(
                &prompt,
                &schema,
                Vec::new(),
                findings.iter().map(|f| f.checked.learning.id).collect(),
            )? {
                Ok(answer) => answer,
                Err(failure) => return Ok(Err(failure.why)),
            };
            let search = match DeepReply::read(&answer, &findings) {
                Ok(DeepReply::Answer(text, cited)) => return Ok(Ok((Some(text.into()), cited))),
                Ok(DeepReply::Unknown) => return Ok(Ok((None, Vec::new()))),
                Ok(DeepReply::Search(words)) => words,
                Err(why) => return Ok(Err(why.into())),
            };
            for mut more in self.explore(call, place, search)?.0 {
                more.path.insert(1, format!("search:{}", &search[..search.floor_char_boundary(80)]));
                if findings.iter().all(|finding| finding.checked.learning.id != more.checked.learning.id) {
                    findings.push(more);
                }
            }
        }
        Ok(Err(format!("it had no answer after {ROUNDS} searches")))
    }
}
