//! A worker on another machine. Paperclip wakes it, and it does each order in its own clone.

use std::convert::Infallible;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{self, Sender};

use super::outage::{Outages, Pace};
use super::scratch::{Branch, OrderId, ScratchRemote};
use super::worker_token;
use crate::backend::{Progress, Spec};
use crate::call::{Failure, FailureKind, Reply};
use crate::config::Workspace;
use crate::epic::git::Git;
use crate::epic::parties::window;
use crate::epic::supervisor::Role;
use crate::epic::worker::{LocalWorker, WorkOrder, Worker};
use crate::error::{Context, Error, Result};
use crate::text::{self, chunks};

const REQUEST_TIME: Duration = Duration::from_secs(20);
const REQUEST_BYTES: usize = 4 << 20;
const QUEUED_ORDERS: usize = 64;
/// In git's own folder: the order at work, for a worker that is started again.
const ACCEPTED: &str = "gaia-party-order";

pub struct Host {
    scratch: ScratchRemote,
    worker: LocalWorker,
    backend: Spec,
    token: String,
}

#[derive(Deserialize)]
struct Message {
    order: WorkOrder,
}

impl Host {
    /// Checks the token, the clone, the remote and the back end.
    pub async fn open(
        workspace: &Workspace,
        remote: &str,
        report: &mut dyn FnMut(Progress),
    ) -> Result<Self> {
        let (token, git, backend) =
            (worker_token()?, Git::open(&workspace.project.root)?, workspace.default_backend()?);
        let mut host = Self {
            scratch: ScratchRemote::new(git, remote, workspace.project.secrets()),
            worker: LocalWorker::new(workspace, backend.clone(), backend.clone())?,
            backend,
            token,
        };
        host.require_own_clone()?;
        host.scratch.check().await?;
        host.worker.prepare(Role::Dev, report).await?;
        Ok(host)
    }

    /// Takes orders one at a time, until the future is dropped.
    pub async fn serve(&mut self, listener: TcpListener, say: &dyn Fn(String)) -> Result<()> {
        let (sender, mut orders) = mpsc::channel(QUEUED_ORDERS);
        let accepted = self.scratch.git.own_file(ACCEPTED)?;
        if let Some(left) = std::fs::read_to_string(&accepted).ok().and_then(|id| id.parse().ok()) {
            let _ = sender.try_send(left);
        }
        tokio::task::spawn_local(listen(listener, self.token.clone(), sender));
        while let Some(id) = orders.recv().await {
            std::fs::write(&accepted, id.to_string()).context("Cannot note the order")?;
            if let Err(failure) = self.take(&id, say).await {
                say(format!("The order {id} failed: {failure}"));
            }
        }
        Ok(())
    }

    pub async fn close(mut self) {
        self.worker.close().await;
    }

    /// Whether the clone stands on an order or a result, so that any change in it is a task's.
    fn is_on_an_order(&self) -> bool {
        self.scratch.git.branch().is_none() && self.scratch.git.loose_message("HEAD").is_some()
    }

    fn require_own_clone(&self) -> Result<()> {
        let git = &self.scratch.git;
        let changed = git.changed(&git.head_or_empty()?, &git.snapshot()?.tree, &[])?;
        if changed.is_empty() || self.is_on_an_order() {
            return Ok(());
        }
        Err(Error::new(format!(
            "The worker's clone has uncommitted changes: {}",
            text::some_of(&changed)
        ))
        .hint("Each task replaces the files here. Give the worker a clone of its own."))
    }

    /// An order that was cancelled, or has its result already, is passed over.
    async fn take(&mut self, id: &OrderId, say: &dyn Fn(String)) -> Result<(), Failure> {
        let outages = Outages::new(say);
        let is_due = async || {
            Ok(self.scratch.find(id, Branch::Order).await?.is_some()
                && self.scratch.find(id, Branch::Result).await?.is_none())
        };
        if !outages.outlast(is_due).await? {
            return Ok(());
        }
        outages.outlast(async || self.scratch.fetch(id, Branch::Order).await).await?;
        let message = self.scratch.git.loose_message(&id.commit).unwrap_or_default();
        let Message { order } =
            serde_json::from_str(&message).context("Its branch does not hold it")?;
        let task = format!("{} {}", order.kind.name(), order.story.key);
        say(format!("{task} has begun."));
        let entered = self.enter(id).map_err(Failure::setup);
        let outcome = match &entered {
            Ok(()) => self.work(id, &order).await,
            Err(failure) => Err(failure.clone()),
        };
        let (scratch, message) =
            (&self.scratch, serde_json::to_string(&outcome).context("Cannot write the result")?);
        let result = match entered {
            Ok(()) => scratch.git.commit_detached(&message)?,
            Err(_) => scratch.git.loose_commit(
                &format!("{}^{{tree}}", id.commit),
                Some(&id.commit),
                &message,
            )?,
        };
        say(outcome.as_ref().map_or_else(
            |failure| format!("{task} gave no reply: {failure}"),
            |_| format!("{task} is done."),
        ));
        if outages.outlast(async || scratch.find(id, Branch::Order).await).await?.is_some() {
            outages.outlast(async || scratch.push(&result, id, Branch::Result).await).await?;
        }
        Ok(())
    }

    /// Puts the order's files into the clone. After a kill, the work on this same order stays.
    fn enter(&self, id: &OrderId) -> Result<()> {
        let git = &self.scratch.git;
        self.require_own_clone()?;
        if git.head().as_ref() == Some(&id.commit) {
            return Ok(());
        }
        if self.is_on_an_order() {
            git.commit_detached("Left by an earlier task")?;
        }
        git.detach_at(&id.commit)
    }

    async fn work(&mut self, id: &OrderId, order: &WorkOrder) -> Result<Reply, Failure> {
        let unfit = |why: &str| {
            Failure::new(
                FailureKind::Setup,
                format!("The worker's back end {} {why}.", self.backend.name()),
            )
            .remedy("Start `gaia-party epic worker` with another --backend.")
        };
        if order.is_for_dev() && !self.backend.edits_files() {
            return Err(unfit("cannot edit files"));
        }
        let mut ignore = |_: Progress| {};
        let capabilities = self.worker.prepare(Role::Dev, &mut ignore).await?;
        if !capabilities.tools
            && chunks::split(&order.prompt, window::budget(capabilities)).len() > 1
        {
            return Err(unfit("cannot read a prompt of this length"));
        }
        let withdrawn = async {
            let mut pace = Pace::default();
            while self.scratch.find(id, Branch::Order).await != Ok(None) {
                pace.wait().await;
            }
        };
        tokio::select! {
            reply = self.worker.work(order, &mut ignore) => reply,
            () = withdrawn => Err(Failure::new(FailureKind::Cancelled, "The run has cancelled it.")),
        }
    }
}

async fn listen(listener: TcpListener, token: String, orders: Sender<OrderId>) {
    let proof = Sha256::digest(format!("Bearer {token}"));
    loop {
        let Ok((socket, _)) = listener.accept().await else {
            Pace::default().wait().await;
            continue;
        };
        let orders = orders.clone();
        let answer = hyper::service::service_fn(move |request| {
            let orders = orders.clone();
            async move {
                let mut response = Response::new(Full::<Bytes>::default());
                *response.status_mut() = accept(request, &proof, &orders).await;
                Ok::<_, Infallible>(response)
            }
        });
        let connection = hyper::server::conn::http1::Builder::new()
            .keep_alive(false)
            .serve_connection(TokioIo::new(socket), answer);
        tokio::task::spawn_local(tokio::time::timeout(REQUEST_TIME, connection));
    }
}

/// Paperclip waits only half a minute, so an order is accepted first and done afterwards.
async fn accept(request: Request<Incoming>, proof: &[u8], orders: &Sender<OrderId>) -> StatusCode {
    // Comparing digests takes a time that tells nothing of the token.
    let shown =
        request.headers().get("authorization").map(|value| Sha256::digest(value.as_bytes()));
    if shown.as_deref() != Some(proof) {
        return StatusCode::UNAUTHORIZED;
    }
    let id = request.uri().path().rsplit('/').next().and_then(|id| id.parse().ok());
    let id = id.filter(|_| request.method() == Method::POST);
    let _ = Limited::new(request.into_body(), REQUEST_BYTES).collect().await;
    match id.map(|id| orders.try_send(id)) {
        Some(Ok(())) => StatusCode::ACCEPTED,
        Some(Err(_)) => StatusCode::SERVICE_UNAVAILABLE,
        // Paperclip has woken the agent for something that is no task of a run's.
        None => StatusCode::NO_CONTENT,
    }
}
