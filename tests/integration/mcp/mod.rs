//! Tests `penta mcp` by sending it raw JSON-RPC. This file has the client that the tests use.

mod protocol;
mod tools;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::runs::lines;
use crate::support::sandbox::{PENTA, Sandbox};

fn request(id: usize, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

/// Returns the parameters of an `initialize` request for a protocol version.
fn initialize(version: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client})
}

/// Returns the lines that a client sends to open a session and make these tool calls.
pub fn session_of<const N: usize>(calls: [(&str, Value); N]) -> String {
    let call = |((name, arguments), id)| {
        request(id, "tools/call", json!({"name": name, "arguments": arguments}))
    };
    let opening = request(0, "initialize", initialize("2025-11-25"));
    lines([opening].into_iter().chain(calls.into_iter().zip(1..).map(call)))
}

/// An MCP client that talks to its own `penta mcp` process.
struct Client {
    server: Child,
    replies: Receiver<String>,
    last_id: usize,
}

impl Client {
    /// Starts `penta mcp` with these options, and opens a session.
    fn open(repo: &Sandbox, options: &[&str]) -> Self {
        Self::start(&mut repo.command(PENTA, &[&["mcp"], options].concat())).initialized()
    }

    /// Starts a server without opening a session.
    fn start(command: &mut Command) -> Self {
        let mut server = command.spawn().unwrap();
        let (sender, replies) = mpsc::channel();
        let output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().try_for_each(|it| sender.send(it.unwrap())));
        Self { server, replies, last_id: 0 }
    }

    /// Opens the session with the `initialize` handshake.
    fn initialized(mut self) -> Self {
        self.ask("initialize", initialize("2025-11-25"));
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        self
    }

    fn send(&mut self, line: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// Sends a request and returns its response. Asserts that every line which the server prints
    /// before the response is JSON-RPC too.
    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(request(self.last_id, method, params).to_string());
        loop {
            let line = self.replies.recv_timeout(Duration::from_secs(120)).unwrap();
            let reply: Value = serde_json::from_str(&line).unwrap();
            assert_eq!(reply["jsonrpc"], "2.0");
            if reply["id"] == self.last_id {
                return reply;
            }
        }
    }

    /// Calls a tool and returns its structured result. Asserts that the call failed exactly if
    /// `is_error`, and that the text result says the same as the structured one.
    #[track_caller]
    fn call_and_check(&mut self, tool: &str, arguments: Value, is_error: bool) -> Value {
        let reply = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let result = &reply["result"];
        let body = &reply["result"]["structuredContent"];
        assert_eq!(result["isError"], is_error, "{reply:#}");
        assert_eq!(result["content"][0]["text"].as_str().unwrap(), body.to_string());
        body.clone()
    }

    /// Calls a tool that has to succeed, and returns its structured result.
    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.call_and_check(tool, arguments, false)
    }

    /// Calls a tool that has to fail, and returns the error's message and hint.
    #[track_caller]
    fn fails(&mut self, tool: &str, arguments: Value) -> String {
        let error = &self.call_and_check(tool, arguments, true)["error"];
        format!("{}\n{}", error["message"].as_str().unwrap(), error["hint"].as_str().unwrap())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // `wait` closes the server's standard input, which makes the server exit.
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}
