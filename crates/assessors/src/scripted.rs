//! A model on loopback that says what a test tells it to.
//!
//! It serves `POST /v1/chat/completions`, and `POST /v1/responses` as Codex needs it. Each request has its own thread.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use serde_json::{Value, json};

use crate::POLL;

#[derive(Clone, Debug)]
pub enum Reply {
    /// What the model writes. It always reports 100 tokens read and 20 written.
    Text(String),
    Status {
        code: u16,
        retry_after: Option<u32>,
        body: String,
    },
    /// Silence, until the model is dropped.
    Hang,
}

pub struct ScriptedModel {
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    script: Box<dyn Fn(&Value) -> Reply + Send + Sync>,
    requests: Mutex<Vec<Value>>,
    stopped: AtomicBool,
}

impl ScriptedModel {
    /// `script` is given the body of each request. Panics if no port is free.
    pub fn start(script: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port on loopback");
        let address = listener.local_addr().expect("a bound socket has an address");
        let shared = Arc::new(Shared { script: Box::new(script), requests: Mutex::default(), stopped: false.into() });
        let model = Self { address, shared: shared.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !shared.is_stopped()).flatten() {
                let shared = shared.clone();
                thread::spawn(move || shared.serve(&stream));
            }
        });
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The bodies so far, oldest first. Each is here before its reply is decided.
    pub fn requests(&self) -> Vec<Value> {
        self.shared.requests().clone()
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn requests(&self) -> MutexGuard<'_, Vec<Value>> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::SeqCst)
    }

    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        const JSON: &str = "Content-Type: application/json\r\n";
        let (line, body) = receive(stream)?;
        let (headers, wrap): (_, fn(&str) -> String) = match line.rsplit_once(' ') {
            Some(("POST /v1/chat/completions", _)) => (JSON, completion),
            Some(("POST /v1/responses", _)) => ("Content-Type: text/event-stream\r\n", events),
            _ => return send(stream, 404, JSON, "{}"),
        };
        let request: Value = serde_json::from_slice(&body)?;
        self.requests().push(request.clone());
        match (self.script)(&request) {
            Reply::Text(text) => send(stream, 200, headers, &wrap(&text)),
            Reply::Status { code, retry_after, body } => {
                let retry = retry_after.map(|seconds| format!("Retry-After: {seconds}\r\n")).unwrap_or_default();
                send(stream, code, &format!("{JSON}{retry}"), &body)
            }
            Reply::Hang => {
                while !self.is_stopped() {
                    thread::sleep(POLL);
                }
                Ok(())
            }
        }
    }
}

/// The request line and the body.
fn receive(stream: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head = lines.collect::<io::Result<Vec<_>>>()?;
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = Vec::new();
    reader.take(length.unwrap_or(0)).read_to_end(&mut body)?;
    Ok((head.into_iter().next().unwrap_or_default(), body))
}

fn send(mut stream: &TcpStream, code: u16, headers: &str, body: &str) -> io::Result<()> {
    let head = format!("HTTP/1.1 {code} Scripted\r\n{headers}Content-Length: {}\r\nConnection: close", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}

fn completion(text: &str) -> String {
    let choice = json!({ "index": 0, "message": { "role": "assistant", "content": text }, "finish_reason": "stop" });
    let usage = json!({ "prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120 });
    json!({ "object": "chat.completion", "choices": [choice], "usage": usage }).to_string()
}

fn events(text: &str) -> String {
    let content = json!([{ "type": "output_text", "text": text }]);
    let item = json!({ "type": "message", "id": "message", "role": "assistant", "content": content });
    let usage = json!({ "input_tokens": 100, "output_tokens": 20, "total_tokens": 120 });
    let event =
        |kind: &str, key: &str, value| format!("event: {kind}\ndata: {}\n\n", json!({ "type": kind, key: value }));
    [
        event("response.created", "response", json!({ "id": "response" })),
        event("response.output_item.done", "item", item),
        event("response.completed", "response", json!({ "id": "response", "usage": usage })),
    ]
    .concat()
}
