//! Connects penta's tools to the official MCP SDK, which implements the protocol.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{QuitReason, RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::Caller;
use super::reply::Reply;
use super::tool::{Effect, ToolEntry};
use super::tools::ALL;
use crate::base::{Context, Error, Result, text};

const INSTRUCTIONS: &str = "This project's memory, wiki and record of its sub-agents. Use `search` \
    before working something out again, and `memory_add` for what the next agent should know. To \
    delegate, `route` finds an agent and `context` gives its briefing. To learn from the \
    project's history, start with `topics`. Reviews and stages are a person's to decide, so no \
    tool here lands a change.";

/// Runs the MCP server until the client closes standard input.
pub fn serve(caller: Caller) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    runtime.could_not("start the server")?.block_on(async {
        let server = Server { caller };
        let session = match server.serve(rmcp::transport::stdio()).await {
            Ok(session) => session,
            // A client may disconnect right after `server/discover`, which is not an error.
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(cause) => {
                let cause = text::line(&cause.to_string(), 200);
                let error = Error::new(format!("could not open the MCP session: {cause}"));
                return Err(error.hint("have an MCP client start this command"));
            }
        };
        match session.waiting().await {
            Err(fault) | Ok(QuitReason::JoinError(fault)) => Err(fault).could_not("go on serving"),
            Ok(_) => Ok(()),
        }
    })
}

struct Server {
    caller: Caller,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("penta", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(ALL.iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = ALL.iter().find(|tool| tool.name == request.name) else {
            let asked = text::code(&request.name, 80);
            let known = ALL.map(|it| it.name).join(", ");
            let message = format!("there is no tool {asked}; the tools are {known}");
            return Err(ErrorData::invalid_params(message, None));
        };
        let caller = self.caller.clone();
        let arguments = request.arguments.unwrap_or_default();
        // Each call gets its own thread, so that a call which waits for a lock delays no other
        // call.
        let reply = tokio::task::spawn_blocking(move || caller.call(tool, arguments.into())).await;
        let reply = reply.could_not("finish the call").unwrap_or_else(Reply::failure);
        let result = match reply.failed {
            true => CallToolResult::structured_error(reply.body),
            false => CallToolResult::structured(reply.body),
        };
        Ok(result.into())
    }
}

fn describe(tool: &ToolEntry) -> Tool {
    let (description, arguments) = (tool.describe)();
    let hints = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads)
        .destructive(tool.effect == Effect::Removes)
        .open_world(false);
    Tool::new(tool.name, description, arguments).annotate(hints)
}
