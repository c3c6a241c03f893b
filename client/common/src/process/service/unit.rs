//! Fits the units in `systemd/` and `launchd/` to this installation.

use tacit_api::Home;

use super::ServiceManager;
use crate::process::Invocation;

const SYSTEMD: &str = include_str!("../../../../../systemd/tacitd.service");
const LAUNCHD: &str = include_str!("../../../../../launchd/local.tacit.tacitd.plist");
/// The program that both shipped units name.
const SHIPPED_PROGRAM: &str = "/usr/local/bin/tacitd";
/// What an assessor needs to find its login and to reach its model.
const ASSESSOR_VARIABLES: &[&str] = &[
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "ALL_PROXY",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "all_proxy",
    "https_proxy",
    "http_proxy",
    "no_proxy",
];

pub fn stamp(home: &Home) -> String {
    format!("Written by `tacit service install` for the home {}.", home.id())
}

pub fn render(manager: ServiceManager, home: &Home, mut daemon: Invocation) -> String {
    // A manager's own PATH has only the system's folders, where an assessor and its `node` seldom are.
    let path = std::env::var("PATH").unwrap_or_default();
    let folders = path.split(':').filter(|folder| folder.starts_with('/') && !folder.contains(char::is_control));
    daemon.variables.push(("PATH".into(), folders.collect::<Vec<_>>().join(":")));
    for name in ASSESSOR_VARIABLES {
        let value = std::env::var(name).ok().filter(|value| !value.contains(char::is_control));
        daemon.variables.extend(value.map(|value| (name.to_string(), value)));
    }

    let (shipped, program) = (program_line(manager, SHIPPED_PROGRAM), program_line(manager, &daemon.program));
    let variables = daemon.variables.iter();
    match manager {
        ServiceManager::Systemd => {
            let variables: String = variables
                .map(|(name, value)| format!("\nEnvironment={}", quoted(&format!("{name}={value}"))))
                .collect();
            format!("# {}\n{}", stamp(home), SYSTEMD.replacen(&shipped, &(program + &variables), 1))
        }
        ServiceManager::Launchd => {
            let variables: String = variables
                .map(|(name, value)| format!("    <key>{name}</key>\n    <string>{}</string>\n", escaped(value)))
                .collect();
            let stamp = stamp(home);
            let rest =
                format!("\n  <!-- {stamp} -->\n  <key>EnvironmentVariables</key>\n  <dict>\n{variables}  </dict>");
            LAUNCHD.replacen(&shipped, &(program + &rest), 1)
        }
    }
}

pub fn program_line(manager: ServiceManager, program: &str) -> String {
    match manager {
        ServiceManager::Systemd => format!("ExecStart={}", quoted(program)),
        ServiceManager::Launchd => format!("<array><string>{}</string></array>", escaped(program)),
    }
}

/// As in systemd.syntax(7), with no specifiers.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
