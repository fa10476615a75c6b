//! The MCP server: the protocol's side of each call.

mod brief;
mod call;
mod tools;

use std::sync::Arc;

use anyhow::Result;
use quell_engine::{Event, Project};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::{Mutex, mpsc};

use crate::flags::Shared;
use crate::{interrupt, project};
use call::{Call, Session};

const INSTRUCTIONS: &str = "\
Quell answers, by running the code, whether a test would notice if the code were wrong. \
After changing source, call `find` on it. Where it cannot prove a test itself, write one and give it \
to `check_test`. Before finishing, call `gate`, and never weaken a test to make it pass. \
No tool changes a project file unless `fix` or `write` is true.";

struct Server {
    /// Calls take turns, so that two never write the same test file.
    session: Arc<Mutex<Session>>,
}

pub fn serve(shared: &Shared) -> Result<()> {
    let here = std::env::current_dir()?.canonicalize()?;
    let root = Project::root_above(&here).unwrap_or(here);
    let session = Arc::new(Mutex::new(Session::new(root, project::options(shared)?)));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let service =
            Server { session: Arc::clone(&session) }.serve(rmcp::transport::stdio()).await?;
        let stop = service.cancellation_token();
        interrupt::cancel_on_signal()?.on_cancel(move || stop.cancel());
        service.waiting().await?;
        // The end of the service cancels a running call. Its workers must be gone before we are.
        session.lock().await.reset();
        Ok(())
    });
    // A thread may still be waiting for stdin.
    runtime.shutdown_background();
    served
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("quell", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(|tool| tool.describe()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::ALL.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(
                format!("no tool is named {}", request.name),
                None,
            ));
        };
        let mut session = self.session.lock().await;
        if context.ct.is_cancelled() {
            return Ok(failure("cancelled".to_owned()));
        }
        let (sender, events) = mpsc::unbounded_channel();
        let call = Call::new(&session, sender);
        let arguments = request.arguments.unwrap_or_default();
        let work = tokio::task::spawn_blocking(move || (tool.run)(arguments, &call));
        tokio::select! {
            () = report_progress(events, &context) => {}
            () = context.ct.cancelled() => session.reset(),
        }
        Ok(match work.await {
            Ok(Ok(result)) => CallToolResult::structured(brief::clipped(result)).into(),
            Ok(Err(error)) => failure(error.to_string()),
            Err(panic) => {
                session.reset();
                failure(format!("Quell failed: {panic}"))
            }
        })
    }
}

/// An error that the agent gets to read.
fn failure(message: String) -> CallToolResponse {
    CallToolResult::error(vec![ContentBlock::text(message)]).into()
}

/// Ends when the call does, as that closes the channel.
async fn report_progress(
    mut events: mpsc::UnboundedReceiver<Event>,
    context: &RequestContext<RoleServer>,
) {
    let (mut label, mut done, mut total) = ("", 0, None);
    // The protocol wants a number that only rises, so it counts events and the message counts steps.
    let mut sent = 0.0;
    while let Some(event) = events.recv().await {
        match event {
            Event::Started { stage, steps } => (label, done, total) = (stage.label(), 0, steps),
            Event::Advanced { steps } => done += steps,
            Event::Detail(_) => continue,
        }
        let Some(token) = context.meta.get_progress_token() else { continue };
        let message = total.map_or(label.to_owned(), |total| format!("{label} {done}/{total}"));
        sent += 1.0;
        let progress = ProgressNotificationParam::new(token, sent).with_message(message);
        // A client that has gone cancels the call by itself.
        let _ = context.peer.notify_progress(progress).await;
    }
}
