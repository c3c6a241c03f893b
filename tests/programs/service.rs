//! The notify protocol on a socket of the test's own, and `tacit service` against a stand-in for each manager.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixDatagram;

use serde_json::json;
use tacit_api::Home;

use crate::support::episodes::episode;
use crate::support::{PATIENCE, Tacit, eventually, files};

const UNIT: &str = ".config/systemd/user/tacitd.service";
const MANAGERS: [(&str, &str); 2] =
    [("systemctl", UNIT), ("launchctl", "Library/LaunchAgents/local.tacit.tacitd.plist")];

#[test]
fn the_daemon_tells_systemd_how_it_is_doing_and_its_children_cannot() {
    let tacit = Tacit::by_keyword();
    let assessor = tacit.install_script("assessor", "env > \"$0.env\"");
    tacit.curate_with(&format!("assessor = 'claude'\nprogram = '{}'", assessor.display()));
    tacit.text(&["stop"]);

    let path = tacit.root.join("notify");
    let socket = UnixDatagram::bind(&path).unwrap();
    // Read all the time, since a full socket would hold the daemon up.
    let (sender, messages) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 256];
        while let Ok(length) = socket.recv(&mut buffer) {
            let _ = sender.send(String::from_utf8_lossy(&buffer[..length]).trim().to_owned());
        }
    });
    let next = || messages.recv_timeout(PATIENCE).unwrap();
    let after = |skipped: &str| std::iter::repeat_with(next).find(|message| !message.starts_with(skipped)).unwrap();
    let mut command = tacit.program(env!("CARGO_BIN_EXE_tacitd"));
    let mut daemon = command.env("NOTIFY_SOCKET", &path).env("WATCHDOG_USEC", "150000").spawn().unwrap();

    assert_eq!(next(), "EXTEND_TIMEOUT_USEC=30000000");
    assert_eq!(after("EXTEND_TIMEOUT_USEC"), "READY=1");
    assert_eq!(tacit.json(&["status"])["pid"], daemon.id());
    assert_eq!([next(), next(), next()], ["WATCHDOG=1"; 3]);

    tacit.observe("c", episode("node a.js", "Error: Cannot find module 'zod'", "npm i zod"));
    tacit.run_with(&["curate"], "");
    let seen = fs::read_to_string(assessor.with_extension("env")).unwrap();
    assert!(seen.contains("TACIT_ASSESSOR") && !seen.contains("NOTIFY_SOCKET") && !seen.contains("WATCHDOG"));

    tacit.text(&["stop"]);
    assert!(daemon.wait().unwrap().success());
    assert_eq!(after("WATCHDOG"), "STOPPING=1");
}

#[test]
fn a_service_takes_the_daemon_over_obeys_start_and_stop_and_hands_it_back() {
    for (manager, unit) in MANAGERS {
        let tacit = Tacit::by_keyword();
        tacit.install_manager(manager);
        let (home, id) = (Home::at(&tacit.home), tacit.remember("The tide is out.", &[]));
        let is_managed = || tacit.json(&["service", "status"])["pid"] == tacit.json(&["status"])["pid"];
        assert_eq!(tacit.json(&["service", "status"]), json!({"installed": false}));

        let pid = tacit.json(&["service", "install"])["pid"].clone();
        assert!(is_managed() && tacit.user_file(unit).exists() && tacit.listed(&[]) == [&*id]);
        let again = tacit.json(&["service", "install"]);
        assert_eq!([&again["changed"], &again["pid"]], [&json!(false), &pid]);

        assert_eq!(tacit.json(&["stop"])["stopped"], true);
        assert!(tacit.json(&["service", "status"])["pid"].is_null());
        assert!(tacit.json(&["start"])["started"] == true && is_managed());

        // Restarting it is the manager's job, which the stand-in does not do.
        tacit.kill();
        fs::remove_file(tacit.root.join("bin/pid")).unwrap();
        tacit.text(&["run", "true"]);
        tacit.refuses(&["list"], "installed as a service", "tacit start");
        tacit.text(&["start"]);
        assert!(is_managed());
        tacit.text(&["stop"]);
        tacit.text(&["service", "install"]);
        assert!(is_managed() && !home.stopped_file().exists());

        tacit.text(&["service", "uninstall"]);
        eventually("the daemon is gone", || !home.is_locked());
        assert!(files(&tacit.user_file("")).keys().all(|path| !path.ends_with(unit)));
        assert_eq!(tacit.listed(&[]), [id]);
        assert_eq!(tacit.json(&["service", "uninstall"])["changed"], false);
    }
}

#[test]
fn a_service_gives_an_assessor_its_login_and_proxy_and_has_room_for_files() {
    let variables =
        [("CLAUDE_CONFIG_DIR", "/a/claude"), ("CODEX_HOME", "/a/codex"), ("https_proxy", "http://127.0.0.1:9")];
    for (manager, unit) in MANAGERS {
        let mut tacit = Tacit::by_keyword();
        let assessor = tacit.install_script("assessor", "env > \"$0.env\"; ulimit -Sn > \"$0.files\"");
        tacit.curate_with(&format!("assessor = 'claude'\nprogram = '{}'", assessor.display()));
        tacit.install_manager(manager);
        tacit.env.extend(variables.map(|(name, value)| (name, value.to_owned())));
        tacit.text(&["service", "install"]);
        assert_eq!(tacit.user_file(unit).metadata().unwrap().mode() & 0o077, 0);

        tacit.observe("c", episode("node a.js", "Error: Cannot find module 'zod'", "npm i zod"));
        tacit.run_with(&["curate"], "");
        let seen = |what| fs::read_to_string(assessor.with_extension(what)).unwrap();
        for (name, value) in variables {
            assert!(seen("env").lines().any(|line| line == format!("{name}={value}")), "{manager}: {name}");
        }
        assert!(seen("files").trim().parse::<u64>().unwrap() > 256, "{manager}");
    }
}

#[test]
fn an_install_that_fails_leaves_no_service_in_the_way() {
    let tacit = Tacit::by_keyword();
    tacit.refuses(&["service", "install"], "no service manager", "none is needed");
    tacit.install_manager("systemctl");
    for verb in ["daemon-reload", "start"] {
        fs::write(tacit.root.join("bin/refuse"), verb).unwrap();
        tacit.refuses(&["service", "install"], "Failed to connect to bus", "no service was installed");
        assert!(!tacit.user_file(UNIT).exists() && !tacit.root.join("bin/enabled").exists());
        tacit.text(&["list"]);
    }
    tacit.configure("nonsense = 1");
    tacit.refuses(&["service", "install"], "no key `nonsense`", "mend the file");
}

#[test]
fn stop_and_uninstall_work_without_the_managers_help() {
    let tacit = Tacit::unstarted();
    tacit.install_manager("systemctl");
    tacit.text(&["init", "--yes", "--service"]);
    fs::write(tacit.root.join("bin/refuse"), "stop\ndisable\ndaemon-reload").unwrap();
    assert_eq!(tacit.json(&["stop"])["stopped"], true);
    tacit.text(&["service", "uninstall"]);
    assert!(!tacit.user_file(UNIT).exists());
}

#[test]
fn another_homes_service_is_left_alone() {
    let (first, mut second) = (Tacit::unstarted(), Tacit::unstarted());
    first.install_manager("systemctl");
    let pid = first.json(&["service", "install"])["pid"].clone();
    second.env = first.env.clone();
    second.text(&["init"]);
    second.refuses(&["service", "install"], "not written for this home", "uninstall");
    second.text(&["service", "uninstall"]);
    second.text(&["stop"]);
    assert_eq!(first.json(&["service", "status"])["pid"], pid);
}
