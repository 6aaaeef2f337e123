//! A Paperclip server: who we are there, and its calls, with their faults put into words.

use std::time::Duration;

use reqwest::{Client, Method};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::KEY;
use crate::backend::{http_client, root_cause};
use crate::call::{Failure, FailureKind};
use crate::store::withheld;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(30);
const CAUSE_CHARS: usize = 300;

#[derive(Clone)]
pub struct Server {
    /// Without `/api`.
    pub url: String,
    pub version: String,
    /// Whether people sign in. Otherwise Paperclip takes any process on its machine for the board.
    pub is_authenticated: bool,
    /// The id of the person whose key this is.
    pub(super) user: String,
    key: Option<String>,
    client: Client,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Health {
    #[serde(default)]
    version: String,
    deployment_mode: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Caller {
    user_id: String,
}

impl Server {
    /// Checks the address and the key, and changes nothing.
    pub async fn connect(given: &str) -> Result<Self, Failure> {
        let unfit = |cause: String| Failure::new(FailureKind::Setup, cause);
        if given.contains(['@', '?', '#']) {
            return Err(unfit("Paperclip's address may have no password and no query".to_owned())
                .remedy(format!("Put the key in {KEY}.")));
        }
        let url = given.trim_end_matches('/').trim_end_matches("/api").to_owned();
        let mut server = Self {
            client: http_client(&url)
                .map_err(|cause| unfit(format!("Cannot call Paperclip: {cause}")))?,
            url,
            version: String::new(),
            is_authenticated: false,
            user: String::new(),
            key: withheld::key(KEY),
        };
        let health: Health = server.get("/health").await?;
        server.user = server.get::<Caller>("/cli-auth/me").await?.user_id;
        server.version = health.version;
        server.is_authenticated = health.deployment_mode == "authenticated";
        Ok(server)
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        self.call(Method::GET, path, None).await
    }

    pub(super) async fn create<T: DeserializeOwned>(
        &self,
        path: &str,
        body: Value,
    ) -> Result<T, Failure> {
        self.call(Method::POST, path, Some(body)).await
    }

    pub(super) async fn post(&self, path: &str, body: Value) -> Result<(), Failure> {
        self.create::<IgnoredAny>(path, body).await.map(drop)
    }

    pub(super) async fn patch(&self, path: &str, body: Value) -> Result<(), Failure> {
        self.call::<IgnoredAny>(Method::PATCH, path, Some(body)).await.map(drop)
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<T, Failure> {
        let url = &self.url;
        let mut request = self.client.request(method, format!("{url}/api{path}")).timeout(PATIENCE);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        if let Some(body) = &body {
            request = request.json(body);
        }
        let unreachable = |error: reqwest::Error| {
            if error.is_builder() {
                return self.refusal(401, "It holds a character that no key has");
            }
            Failure::new(
                FailureKind::Outage,
                format!("Cannot reach Paperclip at {url}: {}", root_cause(&error)),
            )
            .remedy("Check that the server is running, and its address.")
        };
        let response = request.send().await.map_err(unreachable)?;
        let (status, bytes) = (response.status(), response.bytes().await.map_err(unreachable)?);
        if !status.is_success() {
            let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
            let said = body["error"].as_str().or(status.canonical_reason()).unwrap_or_default();
            return Err(self.refusal(status.as_u16(), said));
        }
        serde_json::from_slice(&bytes).map_err(|_| {
            Failure::new(FailureKind::Setup, format!("{url} does not answer as Paperclip does"))
                .remedy("Give the address of Paperclip's board, such as http://localhost:3100.")
        })
    }

    fn refusal(&self, status: u16, said: &str) -> Failure {
        let said = self
            .key
            .as_ref()
            .map_or_else(|| said.to_owned(), |key| said.replace(key, crate::secrets::MASK));
        let said = text::shorten(&text::one_line(&said), CAUSE_CHARS);
        let answered = |kind| {
            Failure::new(kind, format!("Paperclip at {} answered {status}: {said}", self.url))
        };
        match status {
            401 => {
                let what = if self.key.is_some() { "refused the key" } else { "needs a key" };
                Failure::new(FailureKind::Setup, format!("Paperclip at {} {what}", self.url))
                    .remedy(format!("Set {KEY} to a board key. One lasts 30 days, and an agent's key will not do."))
            }
            403 => answered(FailureKind::Setup),
            408 | 429 | 500.. => answered(FailureKind::Outage),
            _ => answered(FailureKind::Crashed),
        }
    }
}
