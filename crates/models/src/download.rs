//! Downloads a published model into the Hugging Face cache.
//!
//! A file gets its real name only once its checksum is right. Until then it is a `.partial` that the next attempt
//! continues.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use crate::catalogue::{PinnedFile, Repository};
use crate::files::HashedFile;
use crate::{Error, Model, Result};

/// A download gives up after this many attempts in a row that bring no new bytes.
const ATTEMPTS: u32 = 3;
/// The time limit of one request. ureq has no idle timeout, so this is how a stalled download gets resumed.
const REQUEST_TIME: Duration = Duration::from_secs(60);
/// The total time that one file may wait on rate limits. Hugging Face resets them every five minutes.
const MOST_WAITING: Duration = Duration::from_mins(11);

/// Where to download from. The caller reads these from the environment of the person who asked.
#[derive(Clone, Debug, Default)]
pub struct Hub {
    /// `HF_ENDPOINT`.
    pub endpoint: Option<String>,
    pub proxy: Option<String>,
    /// `NO_PROXY`: hosts, with commas between them.
    pub no_proxy: String,
}

#[derive(Clone, Copy, Debug)]
pub struct DownloadProgress {
    pub done: u64,
    pub total: u64,
    /// The time left to wait for the hub's rate limit. Zero while downloading.
    pub wait: Duration,
}

impl Model {
    /// Fetches the files that are missing or damaged. `report` can stop it, which keeps what has arrived.
    pub fn download(&self, hub: &Hub, mut report: impl FnMut(DownloadProgress) -> ControlFlow<()>) -> Result<()> {
        let (mut locks, mut needed) = (Vec::new(), Vec::new());
        for repository in self.repositories() {
            let damaged = || repository.files.iter().filter(|file| repository.open(file).is_err());
            if damaged().next().is_some() {
                locks.push(lock(repository)?);
                needed.extend(damaged().map(|file| (repository, file)));
            }
        }

        let endpoint = hub.endpoint.as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/');
        let (mut earlier, total) = (0, needed.iter().map(|(_, file)| file.size).sum());
        for (repository, file) in needed {
            let url = format!("{endpoint}/{}/resolve/{}/{}", repository.name, repository.commit, file.name);
            let mut report = |done, wait| report(DownloadProgress { done: earlier + done, total, wait });
            fetch(&agent(hub, &url)?, &url, file, &repository.folder().join(file.name), &mut report)?;
            earlier += file.size;
        }
        Ok(())
    }
}

/// Locks the repository's cache, since a daemon with another `TACIT_HOME` may be downloading the same model.
fn lock(repository: &Repository) -> Result<File> {
    let (folder, path) = (repository.folder(), repository.cache().join("tacit.lock"));
    fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
    File::create(&path).and_then(|lock| lock.lock().map(|()| lock)).map_err(Error::file(&path))
}

type Report<'a> = &'a mut dyn FnMut(u64, Duration) -> ControlFlow<()>;

fn fetch(agent: &Agent, url: &str, pinned: &PinnedFile, path: &Path, report: Report) -> Result<()> {
    let partial = path.with_added_extension("partial");
    let mut file = File::options().create(true).append(true).open(&partial).map_err(Error::file(&partial))?;
    let length = |file: &File| file.metadata().map(|metadata| metadata.len()).map_err(Error::file(&partial));

    let (mut furthest, mut failures, mut waited) = (length(&file)?, 0, Duration::ZERO);
    while length(&file)? < pinned.size {
        let from = length(&file)?;
        let why = match request(agent, url, from) {
            Ok(response) if !response.status().is_success() => {
                if let Some(wait) = requested_wait(&response, waited) {
                    waited = waited.saturating_add(wait);
                    if waited > MOST_WAITING {
                        let (status, seconds) = (response.status(), wait.as_secs());
                        return Err(failure(url, format!("the hub answers {status}; try again in {seconds} seconds")));
                    }
                    pause(wait, from, report)?;
                    continue;
                }
                let why = format!("the hub answers {}", response.status());
                if response.status().is_client_error() && response.status() != StatusCode::REQUEST_TIMEOUT {
                    return Err(failure(url, why));
                }
                why
            }
            Ok(response) => {
                // A server may ignore the range and send everything.
                let start = if response.status() == StatusCode::PARTIAL_CONTENT { from } else { 0 };
                let body = response.into_body().into_reader();
                file.set_len(start).map_err(Error::file(&partial))?;
                copy(body.take(pinned.size - start), &mut file, &partial, start, report)?
            }
            Err(error) => error.to_string(),
        };
        failures = if length(&file)? > furthest { 0 } else { failures + 1 };
        furthest = furthest.max(length(&file)?);
        if failures == ATTEMPTS {
            return Err(failure(url, why));
        }
        std::thread::sleep(Duration::from_millis(200) * failures);
    }

    if HashedFile::open(&partial)?.sha256 != pinned.sha256 {
        fs::remove_file(&partial).map_err(Error::file(&partial))?;
        return Err(failure(url, "what arrived does not have the published checksum"));
    }
    file.sync_all().and_then(|()| fs::rename(&partial, path)).map_err(Error::file(path))
}

fn request(agent: &Agent, url: &str, from: u64) -> std::result::Result<Response<Body>, ureq::Error> {
    let request = agent.get(url);
    if from > 0 { request.header("Range", format!("bytes={from}-")) } else { request }.call()
}

/// Hugging Face gives the seconds as in `RateLimit: "resolvers";r=0;t=55`, and other servers in `Retry-After`.
/// Without either, the wait doubles.
fn requested_wait(response: &Response<Body>, waited: Duration) -> Option<Duration> {
    let header = |name| response.headers().get(name)?.to_str().ok();
    let reset = || header("ratelimit")?.split([';', ',']).find_map(|part| part.trim().strip_prefix("t=")?.parse().ok());
    let asked = header("retry-after").and_then(|seconds| seconds.trim().parse().ok()).or_else(reset);
    let wait = match response.status() {
        StatusCode::TOO_MANY_REQUESTS => asked.map_or(waited, Duration::from_secs),
        StatusCode::SERVICE_UNAVAILABLE => Duration::from_secs(asked?),
        _ => return None,
    };
    Some(wait.max(Duration::from_secs(1)))
}

fn pause(mut wait: Duration, done: u64, report: Report) -> Result<()> {
    while !wait.is_zero() {
        if report(done, wait).is_break() {
            return Err(Error::Cancelled);
        }
        let step = wait.min(Duration::from_millis(250));
        std::thread::sleep(step);
        wait -= step;
    }
    Ok(())
}

/// Copies until the body ends or the connection breaks. Returns the reason to give if the file is still incomplete.
fn copy(mut body: impl Read, file: &mut File, path: &Path, mut done: u64, report: Report) -> Result<String> {
    let mut buffer = vec![0; 256 << 10];
    loop {
        if report(done, Duration::ZERO).is_break() {
            return Err(Error::Cancelled);
        }
        match body.read(&mut buffer) {
            Ok(0) => return Ok("the file ended early".into()),
            Ok(count) => {
                file.write_all(&buffer[..count]).map_err(Error::file(path))?;
                done += count as u64;
            }
            Err(error) => return Ok(error.to_string()),
        }
    }
}

fn agent(hub: &Hub, url: &str) -> Result<Agent> {
    let uri: ureq::http::Uri = url.parse().map_err(|error| failure(url, error))?;
    let host = uri.host().unwrap_or_default();
    let bypassed = hub.no_proxy.split(',').map(str::trim).any(|entry| {
        let domain = entry.trim_start_matches(['*', '.']);
        entry == "*" || host == domain || host.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'))
    });
    let proxy = hub.proxy.as_deref().filter(|_| !bypassed).map(Proxy::new).transpose().map_err(|e| failure(url, e))?;
    #[allow(deprecated, reason = "ring builds quickly; a public, checksummed file needs no post-quantum secrecy")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    // The platform's roots include a company proxy's.
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(provider);
    let config = Agent::config_builder()
        .proxy(proxy)
        .tls_config(tls.build())
        .user_agent(concat!("tacit/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_recv_response(Some(REQUEST_TIME))
        .timeout_recv_body(Some(REQUEST_TIME));
    Ok(config.build().into())
}

fn failure(url: &str, why: impl ToString) -> Error {
    Error::Download { url: url.into(), why: why.to_string() }
}
