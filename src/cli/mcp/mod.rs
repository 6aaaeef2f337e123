//! `gaia-party mcp`: parties as tools of a coding agent, over the Model Context Protocol on stdio.

mod held;
mod parties;
mod report;
mod tools;

use std::rc::Rc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use super::{Global, ask, block_on, output};
use crate::error::{Context, Error, Exit, Result};
use crate::session::Signals;
use parties::Parties;
use tools::Request;

/// Progress keeps a client from timing a call out.
const PROGRESS_EVERY: Duration = Duration::from_secs(5);

struct Server(Rc<Parties>);

pub fn run(global: &Global) -> Result<Exit> {
    if ask::attended() {
        output::warn(
            "This server waits for a coding agent on stdin. `gaia-party connect` sets one up, and Ctrl-C ends it.",
        );
    }
    block_on(async {
        let (parties, mut signals) = (Rc::new(Parties::new(global.clone())), Signals::new()?);
        let serve = async {
            match Server(Rc::clone(&parties)).serve(rmcp::transport::stdio()).await {
                Ok(service) => service.waiting().await.map(drop).context("The server failed"),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(cause) => {
                    Err(cause).context("The client does not speak the Model Context Protocol")
                }
            }
        };
        let served = tokio::select! {
            served = serve => served,
            () = signals.recv() => Err(Error::interrupted()),
        };
        parties.close().await;
        served.map(|()| Exit::Done)
    })
}

impl Server {
    /// Never ends, and tells the client now and then what the party is doing.
    async fn report_progress(&self, id: Option<&str>, context: &RequestContext<RoleServer>) -> ! {
        let mut seconds = 0.0;
        loop {
            tokio::time::sleep(PROGRESS_EVERY).await;
            seconds += PROGRESS_EVERY.as_secs_f64();
            if let Some(token) = context.meta.get_progress_token() {
                let mut progress = ProgressNotificationParam::new(token, seconds);
                progress.message = id.and_then(|id| self.0.activity(id));
                // A client that has gone ends the server by closing stdin.
                let _ = context.peer.notify_progress(progress).await;
            }
        }
    }

    async fn answer(
        &self,
        request: Request,
        context: &RequestContext<RoleServer>,
    ) -> Result<Value> {
        let id = request.id().map(str::to_owned);
        tokio::select! {
            biased;
            answer = self.0.answer(request) => answer,
            () = context.ct.cancelled() => Err(Error::new("The call was cancelled, and the party goes on")),
            never = self.report_progress(id.as_deref(), context) => never,
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("gaia-party", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    /// Some clients show their model only the text of a result, and others only its structured part.
    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if tools::all().iter().all(|tool| tool.name != call.name) {
            return Err(ErrorData::invalid_params(format!("There is no tool {}", call.name), None));
        }
        let answer = async {
            self.answer(Request::read(&call.name, call.arguments.unwrap_or_default())?, &context)
                .await
        };
        Ok(match answer.await {
            Ok(value) => CallToolResult::structured(value),
            Err(error) => CallToolResult::structured_error(json!({"error": error.to_string()})),
        }
        .into())
    }
}
