//! The units that `tacit service install` writes, read by the real `systemd-analyze` and by Python's `plistlib`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::Tacit;
use crate::tool;

const ODD_IN_A_UNIT: &str = "/a b/100%h \"$x\" é\\";
const ODD_IN_XML: &str = "/a b/<&> é";

fn installed(manager: &str, folder: &str) -> (Tacit, PathBuf) {
    let mut tacit = Tacit::unstarted();
    tacit.env.insert("HF_HOME", folder.into());
    tacit.install_manager(manager);
    tacit.text(&["service", "install"]);
    let file = tacit.json(&["service", "status"])["file"].as_str().unwrap().into();
    (tacit, file)
}

#[test]
fn systemd_accepts_the_unit_and_reads_its_environment_as_it_was_meant() {
    let (tacit, unit) = installed("systemctl", ODD_IN_A_UNIT);
    let verify = |log_level| {
        let mut command = tacit.program(&tool("bin/systemd-analyze"));
        // It runs a manager of its own in test mode, which wants a runtime folder.
        command.args(["--user", "verify"]).arg(&unit).env("XDG_RUNTIME_DIR", &tacit.cwd);
        let output = command.env("SYSTEMD_LOG_LEVEL", log_level).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{said}");
        said
    };
    // A key that it does not know is only a warning.
    let warnings = verify("warning");
    assert!(!warnings.contains("tacitd"), "{warnings}");
    let dump = verify("debug");
    assert!(dump.contains(&format!("Environment: HF_HOME={ODD_IN_A_UNIT}\n")) && dump.contains("Type: notify"));
}

#[test]
fn the_plist_parses_and_holds_what_was_meant() {
    let (tacit, plist) = installed("launchctl", ODD_IN_XML);
    let script = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
    let output = tacit.program("python3").args(["-c", script]).arg(plist).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let job: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(job["ProgramArguments"], json!([std::fs::canonicalize(env!("CARGO_BIN_EXE_tacitd")).unwrap()]));
    assert_eq!(job["KeepAlive"], json!({"SuccessfulExit": false}));
    assert_eq!(job["EnvironmentVariables"]["HF_HOME"], ODD_IN_XML);
}

#[test]
fn systemd_accepts_the_servers_unit() {
    let tacit = Tacit::unstarted();
    let unit = include_str!("../../systemd/tacitd-server.service");
    tacit.write("tacitd-server.service", unit.replace("/usr/local/bin/tacitd", env!("CARGO_BIN_EXE_tacitd")));
    let output =
        tacit.program(&tool("bin/systemd-analyze")).args(["verify", "./tacitd-server.service"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !said.contains("tacitd"), "{said}");
}
