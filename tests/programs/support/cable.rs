//! A TCP connection that a test can cut.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

pub struct Cable {
    pub url: String,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    /// `None` while it is cut.
    ends: Mutex<Option<Vec<TcpStream>>>,
    is_deaf: AtomicBool,
}

impl Cable {
    pub fn to(port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cable = Self { url: format!("https://{}", listener.local_addr().unwrap()), state: Arc::default() };
        cable.mend();
        let state = cable.state.clone();
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let mut ends = state.ends.lock().unwrap();
                let Some((ends, far)) = ends.as_mut().zip(TcpStream::connect(("127.0.0.1", port)).ok()) else {
                    continue;
                };
                let copy = |end: &TcpStream| end.try_clone().unwrap();
                carry(copy(&near), copy(&far), Arc::default());
                carry(copy(&far), copy(&near), state.clone());
                ends.extend([near, far]);
            }
        });
        cable
    }

    pub fn cut(&self) {
        self.state.ends.lock().unwrap().take().into_iter().flatten().for_each(|end| drop(end.shutdown(Shutdown::Both)));
    }

    /// Requests arrive, and their answers are lost.
    pub fn lose_answers(&self) {
        self.state.is_deaf.store(true, SeqCst);
    }

    pub fn mend(&self) {
        self.cut();
        self.state.is_deaf.store(false, SeqCst);
        *self.state.ends.lock().unwrap() = Some(Vec::new());
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, state: Arc<State>) {
    std::thread::spawn(move || {
        let (mut buffer, _) = ([0; 16_384], to.set_nodelay(true));
        while let Ok(count @ 1..) = from.read(&mut buffer)
            && (state.is_deaf.load(SeqCst) || to.write_all(&buffer[..count]).is_ok())
        {}
        let _ = to.shutdown(Shutdown::Both);
    });
}
