//! One answer, spelt in each of the five wire formats.

use serde_json::{Value, json};

use super::{Api, Request};

/// What every answer says it cost.
pub const INPUT_TOKENS: u64 = 120;
pub const OUTPUT_TOKENS: u64 = 7;

pub const REVOKED_KEY: &str = "sk-revoked-0123456789";

#[derive(Clone, Copy)]
pub enum Finish<'a> {
    Stop,
    Limit,
    Tool(&'a str, &'a Value),
}

pub struct Stream {
    api: Api,
    id: String,
    model: Value,
    said: String,
}

impl Stream {
    pub fn new(request: &Request) -> Self {
        Self {
            api: request.api,
            id: format!("mock_{}", request.number),
            model: request.body["model"].clone(),
            said: String::new(),
        }
    }

    pub fn content_type(&self) -> &'static str {
        match self.api {
            Api::Ollama => "application/x-ndjson",
            _ => "text/event-stream",
        }
    }

    pub fn error(&self, status: u16, message: &str) -> Value {
        match self.api {
            Api::Ollama => json!({"error": message}),
            Api::Gemini => json!({"error": {"code": status, "message": message}}),
            _ => json!({"type": "error", "error": {"type": "error", "message": message}}),
        }
    }

    /// A message of Anthropic's, which is also how its stream starts.
    pub fn message(&self, text: &str) -> Value {
        json!({
            "id": self.id, "type": "message", "role": "assistant", "model": self.model,
            "content": [{"type": "text", "text": text}], "stop_reason": "end_turn",
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        })
    }

    pub fn open(&self) -> String {
        self.spell(match self.api {
            Api::Chat => vec![self.choice(json!({"role": "assistant", "content": ""}), None)],
            Api::Responses => {
                vec![json!({"type": "response.created", "response": {"id": self.id}})]
            }
            Api::Anthropic => {
                let mut message = self.message("");
                message["content"] = json!([]);
                message["stop_reason"] = Value::Null;
                message["usage"]["output_tokens"] = 0.into();
                vec![json!({"type": "message_start", "message": message})]
            }
            Api::Gemini | Api::Ollama => vec![],
        })
    }

    pub fn say(&mut self, text: &str) -> String {
        let mut events = match self.api {
            Api::Chat => vec![self.choice(json!({"content": text}), None)],
            Api::Responses => vec![
                json!({"type": "response.output_item.added", "item": self.item("")}),
                json!({"type": "response.output_text.delta", "item_id": self.id, "delta": text}),
            ],
            Api::Anthropic => block(
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": text}),
            ),
            Api::Gemini => vec![candidate(json!({"text": text}))],
            Api::Ollama => {
                vec![json!({"message": {"role": "assistant", "content": text}, "done": false})]
            }
        };
        // Only the first words need the event that opens a block.
        if !self.said.is_empty() {
            events.drain(..events.len() - 1);
        }
        self.said.push_str(text);
        self.spell(events)
    }

    pub fn close(&self, finish: Finish) -> String {
        let (reason, tool) = match finish {
            Finish::Stop => (0, None),
            Finish::Limit => (1, None),
            Finish::Tool(name, input) => (2, Some((name, input))),
        };
        match self.api {
            Api::Chat => self.close_chat(["stop", "length", "tool_calls"][reason], tool),
            Api::Responses => self.close_response(finish),
            Api::Anthropic => {
                self.close_message(["end_turn", "max_tokens", "tool_use"][reason], tool)
            }
            Api::Gemini => {
                let mut last = candidate(match tool {
                    Some((name, input)) => json!({"functionCall": {"name": name, "args": input}}),
                    None => json!({"text": ""}),
                });
                last["candidates"][0]["finishReason"] =
                    ["STOP", "MAX_TOKENS", "STOP"][reason].into();
                last["usageMetadata"] = json!({
                    "promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS,
                    "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
                });
                self.spell(vec![last])
            }
            Api::Ollama => {
                let reason = ["stop", "length", "stop"][reason];
                self.spell(vec![json!({
                    "message": {"role": "assistant", "content": ""}, "done": true, "done_reason": reason,
                    "prompt_eval_count": INPUT_TOKENS, "eval_count": OUTPUT_TOKENS,
                })])
            }
        }
    }

    fn close_chat(&self, reason: &str, tool: Option<(&str, &Value)>) -> String {
        let delta = tool.map_or(json!({}), |(name, input)| {
            let function = json!({"name": name, "arguments": input.to_string()});
            json!({"tool_calls": [{"index": 0, "id": self.id, "type": "function", "function": function}]})
        });
        let usage = json!({"id": self.id, "choices": [], "usage": {
            "prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }});
        let events = vec![self.choice(delta, None), self.choice(json!({}), Some(reason)), usage];
        self.spell(events) + "data: [DONE]\n\n"
    }

    fn close_response(&self, finish: Finish) -> String {
        let item = match finish {
            Finish::Tool(name, Value::String(input)) => {
                json!({"type": "custom_tool_call", "call_id": self.id, "name": name, "input": input})
            }
            Finish::Tool(name, input) => {
                let mut call = json!({"type": "function_call", "call_id": self.id, "name": name, "arguments": input.to_string()});
                if let Some((namespace, name)) = name.split_once('.') {
                    (call["namespace"], call["name"]) = (namespace.into(), name.into());
                }
                call
            }
            Finish::Stop | Finish::Limit => self.item(&self.said),
        };
        let mut last = json!({"type": "response.completed", "response": {"id": self.id, "status": "completed", "model": self.model, "output": [], "usage": {
            "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }}});
        if matches!(finish, Finish::Limit) {
            last["type"] = "response.incomplete".into();
            last["response"]["status"] = "incomplete".into();
            last["response"]["incomplete_details"] = json!({"reason": "max_output_tokens"});
        }
        self.spell(vec![json!({"type": "response.output_item.done", "item": item}), last])
    }

    fn close_message(&self, reason: &str, tool: Option<(&str, &Value)>) -> String {
        let mut events = match tool {
            Some((name, input)) => block(
                json!({"type": "tool_use", "id": self.id, "name": name, "input": {}}),
                json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            ),
            None if self.said.is_empty() => block(
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": ""}),
            ),
            None => vec![],
        };
        events.extend([
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": OUTPUT_TOKENS}}),
            json!({"type": "message_stop"}),
        ]);
        self.spell(events)
    }

    fn choice(&self, delta: Value, reason: Option<&str>) -> Value {
        json!({"id": self.id, "model": self.model, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})
    }

    fn item(&self, text: &str) -> Value {
        json!({"id": self.id, "type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
    }

    fn spell(&self, events: Vec<Value>) -> String {
        let spell = |event: &Value| match (self.api, event["type"].as_str()) {
            (Api::Ollama, _) => format!("{event}\n"),
            (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
            (_, None) => format!("data: {event}\n\n"),
        };
        events.iter().map(spell).collect()
    }
}

/// The answer to a request for no reply: the list of models, which is `m1` alone. Any key
/// will do but [`REVOKED_KEY`].
pub fn models(request: &str) -> (u16, Value) {
    match request.split(' ').next().unwrap_or_default() {
        _ if request.contains(REVOKED_KEY) => {
            (401, json!({"error": {"message": format!("Bad key {REVOKED_KEY}")}}))
        }
        "/v1/models" => (200, json!({"data": [{"id": "m1", "max_model_len": 16_384}]})),
        "/v1beta/models" => (200, json!({"models": [{"name": "models/m1"}]})),
        "/api/tags" => (200, json!({"models": [{"name": "m1:latest"}]})),
        _ => (404, Value::Null),
    }
}

fn block(start: Value, delta: Value) -> Vec<Value> {
    vec![
        json!({"type": "content_block_start", "index": 0, "content_block": start}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
    ]
}

fn candidate(part: Value) -> Value {
    json!({"candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}}]})
}
