//! `penta mcp`, spoken to in raw JSON-RPC.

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

fn initialize(version: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client})
}

/// All that a client sends in a session with these tool calls.
pub fn session_of<const N: usize>(calls: [(&str, Value); N]) -> String {
    let call = |((name, arguments), id)| {
        request(id, "tools/call", json!({"name": name, "arguments": arguments}))
    };
    let opening = request(0, "initialize", initialize("2025-11-25"));
    lines([opening].into_iter().chain(calls.into_iter().zip(1..).map(call)))
}

struct Client {
    server: Child,
    replies: Receiver<String>,
    last_id: usize,
}

impl Client {
    fn open(repo: &Sandbox, options: &[&str]) -> Self {
        Self::start(&mut repo.command(PENTA, &[&["mcp"], options].concat())).initialized()
    }

    fn start(command: &mut Command) -> Self {
        let (mut server, (sender, replies)) = (command.spawn().unwrap(), mpsc::channel());
        let output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().try_for_each(|it| sender.send(it.unwrap())));
        Self { server, replies, last_id: 0 }
    }

    fn initialized(mut self) -> Self {
        self.ask("initialize", initialize("2025-11-25"));
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        self
    }

    fn send(&mut self, line: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// The response to a request. Whatever comes before it has to be protocol too.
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

    #[track_caller]
    fn outcome(&mut self, tool: &str, arguments: Value, is_error: bool) -> Value {
        let reply = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let (result, body) = (&reply["result"], &reply["result"]["structuredContent"]);
        assert_eq!(result["isError"], is_error, "{reply:#}");
        assert_eq!(result["content"][0]["text"].as_str().unwrap(), body.to_string());
        body.clone()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.outcome(tool, arguments, false)
    }

    /// The message and the hint of a call that has to fail.
    #[track_caller]
    fn fails(&mut self, tool: &str, arguments: Value) -> String {
        let error = &self.outcome(tool, arguments, true)["error"];
        format!("{}\n{}", error["message"].as_str().unwrap(), error["hint"].as_str().unwrap())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes the server's input, which is what ends it.
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}
