//! `gaia-party mcp` and `connect`.

mod connect;
mod guards;
mod parties;
mod real_clients;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, assert_has, assert_lacks, wait_until};
use crate::scripted;

/// Shell for a speaker: Mary's turn waits until the test writes `~/go`.
const HOLDING: &str =
    r#"[ $who = Mary ] && { touch ~/held; until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.02; done; }"#;

/// A client in the revision 2025-11-25, and the server that it has started.
struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
    sent: u64,
}

impl Client {
    fn on(sandbox: &Sandbox, backend: &str) -> Self {
        Self::of(sandbox.command(&["mcp", "--backend", backend]))
    }

    fn of(mut command: Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, replies, sent: 0 };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        client.request("initialize", hello);
        client.write(json!({"method": "notifications/initialized"}));
        client
    }

    fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn send(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        self.write(json!({"id": self.sent, "method": method, "params": params}));
        self.sent
    }

    /// Every line on stdout must be a message.
    fn read_until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        self.replies
            .by_ref()
            .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
            .find(is_wanted)
            .unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.read_until(|message| message["id"] == id)
    }

    /// The structured part of a result, which the text must equal.
    #[track_caller]
    fn outcome(&mut self, tool: &str, arguments: Value, is_error: bool) -> Value {
        let result =
            self.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"]
                .take();
        assert_eq!(result["isError"], is_error, "{result}");
        assert_eq!(
            serde_json::from_str::<Value>(text(&result["content"][0]["text"])).unwrap(),
            result["structuredContent"]
        );
        result["structuredContent"].clone()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.outcome(tool, arguments, false)
    }

    #[track_caller]
    fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        text(&self.outcome(tool, arguments, true)["error"]).to_owned()
    }

    /// The id of a party of one round.
    #[track_caller]
    fn start(&mut self) -> Value {
        self.call(
            "party_start",
            json!({"topic": "Buffet?", "invite": ["Winston", "Mary"], "rounds": 1}),
        )["id"]
            .take()
    }

    /// Waits until the party is at rest, and gives the last result with all the new turns.
    #[track_caller]
    fn follow(&mut self, id: &Value, after: u64) -> Value {
        let (mut turns, mut after) = (Vec::new(), json!(after));
        loop {
            let mut result = self.call("party_wait", json!({"id": id, "after": after}));
            turns.append(result["turns"].as_array_mut().unwrap());
            after = result["after"].clone();
            if result["status"] != "talking" {
                result["turns"] = turns.into();
                return result;
            }
        }
    }

    #[track_caller]
    fn steer(&mut self, id: &Value, words: &str) {
        self.call("party_steer", json!({"id": id, "text": words}));
    }
}

/// `kill -9`, as Claude Code and Codex end a server.
impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn speakers(result: &Value) -> Vec<&str> {
    result["turns"].as_array().unwrap().iter().map(|turn| text(&turn["speaker"])).collect()
}
