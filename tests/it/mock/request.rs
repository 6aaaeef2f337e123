//! A request as the mock received it, and what can be asked of it in any wire format.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::net::TcpStream;

use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

#[derive(Debug, Clone)]
pub struct Request {
    /// From 0, in the order of arrival.
    pub number: usize,
    pub api: Api,
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

/// Any HTTP request, with a body that is JSON or null.
pub struct HttpRequest {
    pub method: String,
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

impl HttpRequest {
    pub fn read(socket: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(socket);
        let first = line(&mut reader)?;
        let [method, path] =
            [0, 1].map(|place| first.split(' ').nth(place).unwrap_or_default().to_owned());
        let mut headers = HashMap::new();
        while let Some((name, value)) = line(&mut reader)?.split_once(':') {
            headers.insert(name.to_lowercase(), value.trim().to_owned());
        }
        let mut body = Vec::new();
        if let Some(size) = headers.get("content-length") {
            reader.take(size.parse().unwrap()).read_to_end(&mut body)?;
        } else if headers.contains_key("transfer-encoding") {
            while let Ok(size) = u64::from_str_radix(&line(&mut reader)?, 16) {
                reader.by_ref().take(size).read_to_end(&mut body)?;
                line(&mut reader)?;
                if size == 0 {
                    break;
                }
            }
        }
        Ok(Self { method, path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
    }
}

impl Request {
    /// Anything but a request for a reply is given back as its path and headers, in one text.
    pub(super) fn read(socket: &TcpStream) -> io::Result<Result<Self, String>> {
        let HttpRequest { path, headers, body, .. } = HttpRequest::read(socket)?;
        let endpoint = path.split('?').next().unwrap_or_default();
        let api = [
            ("/chat/completions", Api::Chat),
            ("/responses", Api::Responses),
            ("/messages", Api::Anthropic),
            (":streamGenerateContent", Api::Gemini),
            ("/api/chat", Api::Ollama),
        ]
        .into_iter()
        .find_map(|(ending, api)| endpoint.ends_with(ending).then_some(api));
        let Some(api) = api.filter(|_| !body.is_null()) else {
            return Ok(Err(format!("{endpoint} {headers:?}")));
        };
        Ok(Ok(Self { number: 0, api, path, headers, body }))
    }

    pub(super) fn streams(&self) -> bool {
        self.api == Api::Gemini || self.body["stream"] == true
    }

    /// Every string of the body: prompts, history, tools and their results.
    pub fn text(&self) -> String {
        strings(&self.body)
    }

    pub fn system(&self) -> String {
        let fields = ["system", "instructions", "systemInstruction"];
        let apart = fields.map(|field| strings(&self.body[field]));
        let among = self.said_by(&["system", "developer"]);
        [apart.to_vec(), among].concat().join("\n")
    }

    /// The last message in the user's name.
    pub fn prompt(&self) -> String {
        self.said_by(&["user"]).pop().unwrap_or_default()
    }

    /// What the model is shown as its own earlier replies.
    pub fn history(&self) -> Vec<String> {
        self.said_by(&["assistant", "model"])
    }

    /// What each tool has returned so far. Its length tells a script which step is next.
    pub fn tool_results(&self) -> Vec<String> {
        let is_result = |part: &&Value| {
            part["role"] == "tool"
                || part["type"] == "tool_result"
                || part["type"].as_str().is_some_and(|kind| kind.ends_with("call_output"))
                || part["functionResponse"].is_object()
        };
        self.messages()
            .flat_map(|message| {
                let parts = items(&message["content"]).chain(items(&message["parts"]));
                parts.chain([message])
            })
            .filter(is_result)
            .map(strings)
            .collect()
    }

    fn messages(&self) -> impl Iterator<Item = &Value> {
        ["messages", "input", "contents"].into_iter().flat_map(|field| items(&self.body[field]))
    }

    fn said_by(&self, roles: &[&str]) -> Vec<String> {
        self.messages()
            .filter(|message| roles.iter().any(|role| message["role"] == *role))
            .map(|message| {
                let parts = items(&message["content"]).chain(items(&message["parts"]));
                let texts = parts.map(|part| &part["text"]).chain([&message["content"]]);
                texts.filter_map(Value::as_str).collect()
            })
            .collect()
    }
}

fn line(reader: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    reader.read_line(&mut line)?;
    Ok(line.trim_end().to_owned())
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(strings).collect(),
        Value::Object(fields) => fields.values().map(strings).collect(),
        _ => String::new(),
    }
}
