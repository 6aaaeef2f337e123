//! Our side of the embedded model: one process that keeps it loaded for the whole party.

use async_trait::async_trait;

use super::attempt::{Limit, Outcome, Reporter};
use super::frames;
use super::process::{self, Process};
use super::wire::Frame;
use crate::backend::{Backend, Health, Options};
use crate::call::{Call, Capabilities, Failure, FailureKind};

const WHO: &str = "The embedded model";

pub struct EmbeddedModel {
    model: Option<String>,
    options: Options,
    /// Only ever an idle process: one that is interrupted is not put back.
    loaded: Option<(Process, Capabilities)>,
}

impl EmbeddedModel {
    pub fn new(model: Option<String>, options: &Options) -> Result<Self, Failure> {
        if !cfg!(feature = "local") {
            return Err(Failure::new(
                FailureKind::Setup,
                "This gaia-party was built without the embedded model",
            )
            .remedy("Choose another --backend, or build it with the cargo feature `local`."));
        }
        Ok(Self { model, options: options.clone(), loaded: None })
    }
}

#[async_trait(?Send)]
impl Backend for EmbeddedModel {
    /// Starts the process, unless it is running, and waits while it downloads and loads.
    async fn prepare(
        &mut self,
        reporter: &mut Reporter<'_>,
        limit: Limit<'_>,
    ) -> Result<Capabilities, Failure> {
        if let Some((process, capabilities)) = &mut self.loaded
            && process.is_running()
        {
            return Ok(*capabilities);
        }
        self.loaded = None;
        let mut command = process::own("__local");
        command.arg("--").arg(&self.options.cache).args(&self.model);
        let mut process = Process::start(command)?;
        match frames::exchange(&mut process, b"", WHO, reporter, limit).await? {
            Frame::Ready(own) => {
                // A setting made for a server cannot give the embedded model a larger window.
                let adjusted = self.options.adjust(own);
                let capabilities =
                    Capabilities { window: own.window.min(adjusted.window), ..adjusted };
                self.loaded = Some((process, capabilities));
                Ok(capabilities)
            }
            Frame::Failed { failure, .. } => Err(failure),
            Frame::Done(_) | Frame::Window(_) | Frame::Progress(_) => Err(frames::out_of_step()),
        }
    }

    async fn examine(&self) -> Result<Health, Failure> {
        #[cfg(feature = "local")]
        self.model.as_deref().map_or(Ok(()), super::local::check_name).map_err(Failure::setup)?;
        Ok(Health::new("built in; its model is fetched when it is first needed"))
    }

    async fn ask(&mut self, call: &Call, reporter: &mut Reporter<'_>, limit: Limit<'_>) -> Outcome {
        let (mut process, capabilities) = self.loaded.take().ok_or_else(frames::out_of_step)?;
        let last =
            frames::exchange(&mut process, &frames::line(call)?, WHO, reporter, limit).await?;
        self.loaded = Some((process, capabilities));
        frames::outcome(last)
    }

    async fn close(&mut self) {
        if let Some((process, _)) = self.loaded.take() {
            process.stop().await;
        }
    }
}
