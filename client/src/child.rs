//! Runs a command so that nobody can tell it from running it directly, and keeps the ends of what it printed.
//!
//! It stays in this process group and keeps standard input, so the terminal's keys and job control reach it as usual.
//! Output that was going to a terminal goes through a pseudo-terminal, so that it keeps its colours and its buffering.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{OptionalActions, OutputModes, tcgetattr, tcgetwinsize, tcsetattr, tcsetwinsize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;

use crate::ends::Ends;

/// A background process may hold the output open for good, so after the command ends it is read only until it pauses.
const LINGER: Duration = Duration::from_millis(150);

pub fn run(program: &OsString, arguments: &[OsString]) -> io::Result<(ExitStatus, String)> {
    let (stdout, stderr) = (io::stdout(), io::stderr());
    let (out, to_out) = Relay::to(stdout.as_fd())?;
    let mut relays = vec![out];
    // Two relays to one place could swap lines.
    let to_err = if is_same_file(stdout.as_fd(), stderr.as_fd()) {
        to_out.try_clone()?
    } else {
        let (err, to_err) = Relay::to(stderr.as_fd())?;
        relays.push(err);
        to_err
    };

    let passed_on =
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2].into_iter().filter(|signal| !is_ignored(*signal));
    // Once the command has ended, a signal is for this process.
    let has_ended = Arc::<AtomicBool>::default();
    for signal in passed_on.clone() {
        signal_hook::flag::register_conditional_default(signal, has_ended.clone())?;
    }
    let mut signals = SignalsInfo::<WithOrigin>::new(passed_on)?;
    let mut child = Command::new(program).args(arguments).stdout(to_out).stderr(to_err).spawn()?;
    let (pid, signalling) = (Pid::from_child(&child), signals.handle());
    // What the terminal sends has reached the child already, as one of the group.
    let forward = std::thread::spawn(move || {
        let sent = signals
            .forever()
            .filter(|origin| origin.process.is_some())
            .filter_map(|origin| Signal::from_named_raw(origin.signal));
        sent.for_each(|signal| kill_process(pid, signal).unwrap_or_default());
    });
    let status = child.wait()?;
    has_ended.store(true, Ordering::SeqCst);
    signalling.close();
    let _ = forward.join();

    let size = || relays.iter().map(|relay| relay.kept.lock().map_or(0, |kept| kept.total())).sum::<usize>();
    let mut heard = (size(), Instant::now());
    let is_open = |relay: &Relay| !relay.thread.is_finished();
    // A slow reader holds a relay in its write, and what the command printed must all reach it.
    let is_held = |relay: &Relay| relay.is_writing.load(Ordering::SeqCst);
    while relays.iter().any(is_open) && (relays.iter().any(is_held) || heard.1.elapsed() < LINGER) {
        if size() != heard.0 || relays.iter().any(is_held) {
            heard = (size(), Instant::now());
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    // One after the other, since the two can cut into each other's lines.
    let outputs: Vec<String> =
        relays.iter().filter_map(|relay| relay.kept.lock().ok().map(|kept| kept.text())).collect();
    Ok((status, outputs.join("\n")))
}

/// Ends this process as the command ended: with its status, or by its signal.
pub fn end_like(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))
}

struct Relay {
    thread: JoinHandle<()>,
    is_writing: Arc<AtomicBool>,
    kept: Arc<Mutex<Ends>>,
}

impl Relay {
    /// Also returns the end that the command writes to.
    fn to(destination: BorrowedFd) -> io::Result<(Self, OwnedFd)> {
        let pipe = || io::pipe().map(|(reader, writer)| (reader.into(), writer.into()));
        let (source, end) =
            if destination.is_terminal() { terminal_like(destination).or_else(|_| pipe()) } else { pipe() }?;
        let (mut source, mut destination) = (File::from(source), File::from(destination.try_clone_to_owned()?));
        let (kept, is_writing) = (Arc::<Mutex<Ends>>::default(), Arc::<AtomicBool>::default());
        let (keeping, writing) = (kept.clone(), is_writing.clone());
        // If the reader has gone, closing the source gives the command the broken pipe that it would have had.
        let thread = std::thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            while let Ok(count @ 1..) = source.read(&mut buffer) {
                writing.store(true, Ordering::SeqCst);
                let _ = keeping.lock().map(|mut kept| kept.add(&buffer[..count]));
                let written = destination.write_all(&buffer[..count]);
                writing.store(false, Ordering::SeqCst);
                if written.is_err() {
                    break;
                }
            }
        });
        Ok((Self { thread, is_writing, kept }, end))
    }
}

fn terminal_like(real: BorrowedFd) -> io::Result<(OwnedFd, OwnedFd)> {
    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC)?;
    grantpt(&master).and_then(|()| unlockpt(&master))?;
    let end = rustix::fs::open(
        ptsname(&master, Vec::new())?,
        OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
        Mode::empty(),
    )?;
    // The real terminal turns line ends into what it needs, and that must happen only once.
    let mut modes = tcgetattr(real)?;
    modes.output_modes.remove(OutputModes::OPOST);
    tcsetattr(&end, OptionalActions::Now, &modes)?;
    tcsetwinsize(&end, tcgetwinsize(real)?)?;
    Ok((master, end))
}

fn is_same_file(one: BorrowedFd, other: BorrowedFd) -> bool {
    let identity = |file| rustix::fs::fstat(file).ok().map(|found| (found.st_dev, found.st_ino));
    identity(one) == identity(other)
}

/// Under `nohup` a signal is ignored, and the command must inherit that. Only Linux says so without `unsafe`.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
