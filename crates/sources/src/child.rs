//! Runs a program for its output, within limits.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

const MOST_OUTPUT_BYTES: u64 = 64 << 20;

/// `None` if it cannot be run, fails, says too much or takes too long. It is reaped in any case.
pub fn output(command: &mut Command, limit: Duration) -> Option<Vec<u8>> {
    let (has_succeeded, bytes) = run(command.stdout(Stdio::piped()).stderr(Stdio::null()), limit).ok()?;
    bytes.filter(|_| has_succeeded)
}

/// Why it fails, in its own words. `None` if it succeeds.
pub fn complaint(command: &mut Command, limit: Duration) -> Option<String> {
    match run(command.stdout(Stdio::null()).stderr(Stdio::piped()), limit) {
        Ok((true, _)) => None,
        Ok((false, Some(said))) => Some(String::from_utf8_lossy(&said).into_owned()),
        Ok((false, None)) => Some("it did not answer in time".into()),
        Err(error) => Some(format!("it cannot be run: {error}")),
    }
}

/// Whether it succeeded, and what it wrote to the one stream that is piped.
fn run(command: &mut Command, limit: Duration) -> std::io::Result<(bool, Option<Vec<u8>>)> {
    let mut child = command.stdin(Stdio::null()).spawn()?;
    let stdout = child.stdout.take().map(|pipe| Box::new(pipe) as Box<dyn Read + Send>);
    let pipe = stdout.or_else(|| Some(Box::new(child.stderr.take()?)));
    let (sender, receiver) = crossbeam_channel::bounded(1);
    let _ = std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        let length = pipe.and_then(|pipe| pipe.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes).ok());
        sender.send(length.is_some_and(|length| (length as u64) < MOST_OUTPUT_BYTES).then_some(bytes))
    });
    let bytes = receiver.recv_timeout(limit).ok().flatten();
    if bytes.is_none() {
        // It fails only for a child that has ended.
        let _ = child.kill();
    }
    Ok((child.wait().is_ok_and(|status| status.success()), bytes))
}
