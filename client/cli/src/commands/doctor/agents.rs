//! Checks one agent: its settings, and whether the command in them reaches this daemon.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use tacit_agents::adapters;
use tacit_agents::settings::entries::Entries;
use tacit_agents::settings::undo::UndoRecord;
use tacit_agents::settings::{Agent, SettingsFormat, SettingsReader, disk, edit};
use tacit_api::v1::AgentActivity;
use tacit_common::process::{Invocation, VARIABLES, quick};

use super::daemon::last_fired;
use super::finding::Finding;

const PROBE: &str = r#"{"hook_event_name":"TacitDoctor"}"#;
/// As long as the agent would wait.
const HOOK_TIMEOUT: Duration = Duration::from_secs(5);

/// `daemon` is the pid of one that answers. Without it, only the settings are checked.
pub fn examine(agent: &Agent, daemon: Option<u32>, activity: Option<&[AgentActivity]>) -> Vec<Finding> {
    let (name, connect) = (agent.name, format!("run `tacit connect {}`", agent.name));
    let (mut entries, mut texts) = (Entries::default(), Vec::new());
    for file in agent.files.iter().filter(|file| !matches!(file.format, SettingsFormat::Policy(_))) {
        let read = disk::read(&file.path)
            .and_then(|text| Ok((edit::entries(file.format, text.as_deref(), &UndoRecord::default())?, text)));
        let (found, text) = match read {
            Ok(read) => read,
            Err(reason) => {
                return vec![Finding::broken(name, format!("{}: {reason}", file.path.display()), "mend that file")];
            }
        };
        entries.hooks.extend(found.hooks);
        entries.adapted.extend(found.adapted);
        entries.server = entries.server.or(found.server);
        texts.push((file, text));
    }
    if entries.hooks.is_empty() && entries.adapted.is_empty() && entries.server.is_none() {
        let has_plugin = texts.iter().any(|(file, text)| {
            adapters::named(name).is_some_and(|it| it.has_plugin(&SettingsReader { file, text: text.as_deref() }))
        });
        if has_plugin {
            return examine_plugin(agent, activity);
        }
        return vec![Finding::warning(name, format!("{} is here, and not connected", agent.title), connect)];
    }

    let mut faults = faults(agent, &entries);
    if faults.is_empty() {
        let mut commands: Vec<_> = entries.hooks.iter().map(|hook| &hook.command).collect();
        commands.dedup();
        faults.extend(daemon.and_then(|pid| commands.iter().find_map(|command| probe(command, pid).err())));
    }
    let mut findings: Vec<_> = faults.iter().map(|fault| Finding::broken(name, fault, &connect)).collect();
    for (file, text) in &texts {
        let reader = SettingsReader { file, text: text.as_deref() };
        let setting = adapters::named(name).and_then(|adapter| adapter.disabling_setting(&reader, &entries.hooks));
        findings.extend(setting.map(|setting| {
            let mend = format!("change that in {}", file.path.display());
            Finding::broken(name, format!("`{setting}` turns Tacit off in {}", agent.title), mend)
        }));
    }
    if findings.is_empty() {
        let was_probed = daemon.is_some() && !entries.hooks.is_empty();
        findings.push(Finding::ok(
            name,
            if was_probed { "connected, and its hook reaches the daemon" } else { "connected" },
        ));
    }
    findings.extend(agent.hooks().and(activity).map(|activity| last_fired(agent, activity)));
    findings
}

fn examine_plugin(agent: &Agent, activity: Option<&[AgentActivity]>) -> Vec<Finding> {
    let found = if which::which("tacit").is_ok() {
        Finding::ok(agent.name, "connected by its plugin")
    } else {
        let mend = format!("add its folder to the PATH, or run `tacit connect {}`", agent.name);
        Finding::broken(agent.name, "its plugin runs `tacit`, which is not on the PATH", mend)
    };
    std::iter::once(found).chain(activity.map(|activity| last_fired(agent, activity))).collect()
}

/// The faults that show in the settings, without running anything.
fn faults(agent: &Agent, entries: &Entries) -> Vec<String> {
    let events = agent.hooks().into_iter().flat_map(|hooks| hooks.events).map(|(event, ..)| *event);
    let missing: Vec<_> = events.filter(|event| !entries.serves(event)).collect();
    let mut faults = Vec::new();
    faults.extend((!missing.is_empty()).then(|| format!("there is no hook for {}", missing.join(", "))));
    faults.extend(entries.server.is_none().then(|| "there is no entry for the MCP server".into()));

    let mut invocations = entries.hooks.iter().map(|hook| &hook.runs).chain(&entries.server);
    let gone = invocations.find(|tacit| which::which(&tacit.program).is_err());
    faults.extend(gone.map(|tacit| format!("it is set to run {}, which is not there", tacit.program)));
    if let (Some(server), Ok(own)) = (&entries.server, Invocation::client())
        && home_of(server) != home_of(&own)
    {
        faults.push("its MCP server uses another home of Tacit's".into());
    }
    faults
}

fn home_of(tacit: &Invocation) -> Option<std::path::PathBuf> {
    let variable = |name| tacit.variables.iter().find(|variable| variable.0 == name).map(|(_, value)| Path::new(value));
    let data =
        || variable("XDG_DATA_HOME").map(Into::into).or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    let folder =
        variable("TACIT_HOME").map(Into::into).or_else(|| data().map(|data: std::path::PathBuf| data.join("tacit")))?;
    Some(folder.canonicalize().unwrap_or(folder))
}

fn probe(command: &str, daemon: u32) -> Result<(), String> {
    let mut shell = Command::new("/bin/sh");
    // An agent that was not started from this shell has none of these, so the command must bring its own.
    for name in VARIABLES.iter().chain(&["TACIT_ASSESSOR"]) {
        shell.env_remove(name);
    }
    let answer = quick::run(shell.args(["-c", command]), PROBE, HOOK_TIMEOUT);
    let answer = answer.map_err(|error| format!("its hook cannot be run: {error}"))?;
    let answer = serde_json::from_str::<Value>(&answer.stdout).unwrap_or_default();
    match (answer["tacit"]["pid"].as_u64(), answer["tacit"]["problem"].as_str()) {
        (Some(pid), _) if pid == u64::from(daemon) => Ok(()),
        (Some(pid), _) => Err(format!("its hook reaches another daemon (pid {pid})")),
        (None, Some(problem)) => Err(format!("its hook does not reach the daemon: {problem}")),
        (None, None) => Err("its hook gives no answer, as one of another version would".into()),
    }
}
