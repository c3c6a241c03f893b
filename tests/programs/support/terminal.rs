//! Runs a command on a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use super::PATIENCE;

pub struct Terminal {
    child: Child,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    screen: Vec<u8>,
}

impl Terminal {
    pub fn run(mut command: Command) -> Self {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let side = || {
            File::options()
                .read(true)
                .write(true)
                .custom_flags(rustix::fs::OFlags::NOCTTY.bits() as i32)
                .open(&name)
                .unwrap()
        };
        let child =
            command.env("TERM", "xterm").env_remove("CI").stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();

        let keyboard = File::from(master);
        let (mut screen, (sender, output)) = (keyboard.try_clone().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        Self { child, keyboard, output, screen: Vec::new() }
    }

    /// Waits for the question, and returns all that was shown up to it.
    #[track_caller]
    pub fn answer(&mut self, question: &str, keys: &str) -> String {
        while !self.shown().contains(question) {
            let more = self
                .output
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|_| panic!("never asked {question}:\n{}", self.shown()));
            self.screen.extend(more);
        }
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self.shown()
    }

    /// Whether the command succeeded, and all that it showed.
    pub fn finish(mut self) -> (bool, String) {
        while let Ok(more) = self.output.recv_timeout(PATIENCE) {
            self.screen.extend(more);
        }
        (self.child.wait().unwrap().success(), self.shown())
    }

    fn shown(&self) -> String {
        String::from_utf8_lossy(&self.screen).into_owned()
    }
}
