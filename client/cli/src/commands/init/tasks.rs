//! What `init` does once the daemon is set up: connect agents, study documents, and learn from past conversations.

use tacit_agents::settings::Agent;
use tacit_api::v1::Switch;
use tacit_common::error::Result;
use tacit_common::output::{STRONG, aside, paint, wrapped};
use tacit_common::session::Session;

use super::Init;
use crate::ask;
use crate::commands::learn::{self, LearnArgs, Plan};
use crate::commands::{connect, study};

const ASK_FIRST: &str = "ask-first";

pub struct Tasks {
    pub agents: Vec<String>,
    pub ask_first: bool,
    pub study: bool,
    pub learn: Option<Plan>,
}

impl Tasks {
    pub fn of_flags(session: &Session, init: &Init) -> Result<Self> {
        let mut plan = None;
        if init.learn {
            learn::turn_on_switches(session, false)?;
            aside(plan.insert(Plan::new(session, &LearnArgs::default())?).text(session)?.trim_end());
        }
        let learn = plan.filter(|plan| !plan.is_empty());
        Ok(Self { agents: init.connect.clone(), ask_first: init.ask_first, study: init.study, learn })
    }

    /// Shows each task under its name, and asks once which to do.
    pub fn ask(session: &Session, init: &Init) -> Result<Self> {
        let mut names = Vec::new();
        let mut offer = |name: &'static str, about: &str| {
            aside(format_args!("\n{}\n{}", paint(STRONG, name), about.trim_end()));
            names.push(name);
        };
        let changes = Vec::from_iter(Agent::chosen(&init.connect)?.into_iter().filter_map(|agent| {
            // A problem with the agent's settings is reported again if the person chooses to connect it.
            let change = connect::preview(&agent, init.ask_first).unwrap_or_else(|problem| Some(problem.cause))?;
            Some((agent, change))
        }));
        changes.iter().for_each(|(agent, change)| offer(agent.name, &format!("  Connect {change}")));
        if !init.ask_first && changes.iter().any(|(agent, _)| agent.can_ask_first()) {
            let about = "With this, the agents that you connect ask you before they run `tacit` themselves.";
            offer(ASK_FIRST, &wrapped(&format!("{} {about}", connect::ACTS_AS_YOU), "  "));
        }
        if let Some(about) = study::offer(session).filter(|_| !init.study) {
            offer("study", &wrapped(&about, "  "));
        }
        let may_learn = learn::is_on(session, Switch::Remember)?;
        let plan =
            may_learn.then(|| Plan::new(session, &LearnArgs::default())).transpose()?.filter(|plan| !plan.is_empty());
        if let Some(plan) = &plan {
            offer("learn", &textwrap::indent(&plan.text(session)?, "  "));
        }

        let chosen = if names.is_empty() { names } else { ask::some_of("Do these?", &names)? };
        let agents = changes.iter().map(|(agent, _)| agent.name).filter(|name| chosen.contains(name));
        Ok(Self {
            agents: agents.map(String::from).collect(),
            ask_first: init.ask_first || chosen.contains(&ASK_FIRST),
            study: init.study || chosen.contains(&"study"),
            learn: plan.filter(|_| chosen.contains(&"learn")),
        })
    }
}
