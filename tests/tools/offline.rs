//! Runs a test where nothing but loopback can be reached, so that a real agent can talk only to the scripted model.

use std::process::Command;

use crate::tool;

const INSIDE: &str = "TACIT_TEST_OFFLINE";

/// Starts the calling test again in a network namespace of its own, and runs `test` there.
pub fn offline(test: impl FnOnce()) {
    unshared("--net", || {
        assert!(Command::new(tool("bin/ip")).args(["link", "set", "lo", "up"]).status().unwrap().success());
        assert_only_loopback();
        test()
    })
}

/// The same for any namespace that `unshare` has a flag for.
pub fn unshared(flag: &str, test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    // The harness names each thread after its test.
    let name = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new(tool("bin/unshare"));
    command.args(["--user", "--map-root-user", flag]).arg(std::env::current_exe().unwrap());
    let output = command.args(["--exact", &name]).env(INSIDE, "1").output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && said.contains(" 1 passed;"), "{said}");
}

pub fn assert_only_loopback() {
    let table = std::fs::read_to_string("/proc/self/net/dev").unwrap();
    let interfaces: Vec<_> = table.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect();
    assert_eq!(interfaces, ["lo"]);
}
