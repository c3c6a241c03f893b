//! The web page. It serves the same services as the socket, over gRPC-Web on the loopback address.
//!
//! Nothing listens until a person opens the page. Its port and token are then kept across restarts, so that an open tab
//! can reconnect, until the person closes the page.

mod auth;
mod credentials;
mod files;
mod listener;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use tacit_api::Reason;
use tacit_platform::files::remove_if_present;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::service::Routes;

use self::auth::PageAuth;
use self::credentials::PageCredentials;
use self::listener::Listening;

enum PageRequest {
    Open { port: Option<u16>, folder: String, link: oneshot::Sender<Result<String, Status>> },
    Close(oneshot::Sender<Result<bool, Status>>),
}

/// Lets the services open and close the page. It is a channel because the page's server owns the services, and a direct
/// reference would be a cycle.
#[derive(Clone)]
pub struct Page(mpsc::Sender<PageRequest>);

pub struct PageRequests(mpsc::Receiver<PageRequest>);

impl Page {
    pub fn new() -> (Self, PageRequests) {
        let (sender, receiver) = mpsc::channel(8);
        (Self(sender), PageRequests(receiver))
    }

    /// Returns a single-use link that opens the page for `folder`.
    pub async fn open(&self, port: Option<u16>, folder: String) -> Result<String, Status> {
        self.request(|link| PageRequest::Open { port, folder, link }).await
    }

    /// Returns whether it was open.
    pub async fn close(&self) -> Result<bool, Status> {
        self.request(PageRequest::Close).await
    }

    async fn request<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<Result<T, Status>>) -> PageRequest,
    ) -> Result<T, Status> {
        let (sender, receiver) = oneshot::channel();
        let _ = self.0.send(request(sender)).await;
        receiver.await.unwrap_or_else(|_| Err(Reason::Stopping.status("the daemon is stopping")))
    }
}

struct PageServer {
    routes: Routes,
    file: PathBuf,
    stopping: CancellationToken,
    open: Option<(Listening, Arc<PageAuth>)>,
}

/// Handles requests to open and close the page. `file` stores its port and token.
pub async fn run(PageRequests(mut requests): PageRequests, routes: Routes, file: PathBuf, stopping: CancellationToken) {
    let mut server = PageServer { routes, file, stopping, open: None };
    if let Err(error) = server.reopen().await {
        // Discard the token, because another program that has the port could read it from the person's browser.
        tracing::warn!(%error, "the web page stays closed; `tacit ui` opens it again");
        let _ = remove_if_present(&server.file);
    }
    while let Some(request) = requests.recv().await {
        match request {
            PageRequest::Open { port, folder, link } => drop(link.send(server.open(port, folder).await)),
            PageRequest::Close(was_open) => drop(was_open.send(server.close().await)),
        }
    }
}

impl PageServer {
    async fn reopen(&mut self) -> io::Result<()> {
        if let Some(credentials) = PageCredentials::read(&self.file).await? {
            self.serve(listener::bind(credentials.port).await?, credentials);
        }
        Ok(())
    }

    async fn open(&mut self, port: Option<u16>, folder: String) -> Result<String, Status> {
        if let Some((_, auth)) = self.open.as_ref().filter(|(_, auth)| port.is_none_or(|port| port == auth.port())) {
            return Ok(auth.link(folder));
        }
        let taken = |error| Reason::PortTaken.status(format!("cannot listen on that port: {error}"));
        let socket = listener::bind(port.unwrap_or(0)).await.map_err(taken)?;
        let credentials = PageCredentials::new(socket.local_addr().map_err(taken)?.port());
        credentials.save(&self.file).await.map_err(|error| self.cannot_write(error))?;
        Ok(self.serve(socket, credentials).link(folder))
    }

    async fn close(&mut self) -> Result<bool, Status> {
        let was_open = self.open.take().is_some();
        remove_if_present(&self.file).map_err(|error| self.cannot_write(error))?;
        Ok(was_open)
    }

    fn serve(&mut self, socket: tokio::net::TcpListener, credentials: PageCredentials) -> &PageAuth {
        let auth = Arc::new(PageAuth::new(credentials));
        let listening = listener::serve(socket, self.routes.clone(), auth.clone(), self.stopping.child_token());
        &self.open.insert((listening, auth)).1
    }

    fn cannot_write(&self, error: io::Error) -> Status {
        Reason::WriteFailed.status(format!("cannot write {}: {error}", self.file.display()))
    }
}
