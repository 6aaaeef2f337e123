//! Downloading a file from Hugging Face. It arrives as `NAME.part`, which a later attempt
//! continues, and takes its name only when it is whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reqwest::header::{ETAG, RANGE};
use reqwest::{Client, Response, StatusCode};

use super::OnProgress;
use crate::backend::wire::Progress;
use crate::error::Error;

/// Attempts in a row that may bring nothing new.
const ATTEMPTS: u32 = 3;
const REPORT_EVERY: Duration = Duration::from_millis(100);

pub struct Hub {
    pub endpoint: String,
    /// How long the server may stay silent.
    pub patience: Duration,
}

#[derive(Debug)]
pub enum Trouble {
    /// The hub answered that the file is not to be had.
    Refused(StatusCode),
    Network(String),
    Disk(io::Error),
}

impl From<io::Error> for Trouble {
    fn from(cause: io::Error) -> Self {
        Self::Disk(cause)
    }
}

impl From<reqwest::Error> for Trouble {
    fn from(error: reqwest::Error) -> Self {
        // The outer errors only say that a request failed.
        let mut cause: &dyn std::error::Error = &error;
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        Self::Network(cause.to_string())
    }
}

impl Trouble {
    pub fn explain(&self, model: &str, folder: &Path) -> Error {
        match self {
            Self::Refused(status) => Error::new(format!("The download of {model} was refused ({status})"))
                .hint("Set HF_ENDPOINT to a mirror that has it, give a model on disk with --backend local:PATH, or choose another --backend."),
            Self::Network(cause) => Error::new(format!("Cannot download {model}: {cause}"))
                .hint("Check your connection, and HF_ENDPOINT if you set it, then run the command again: the download continues where it stopped. With no network, give a model on disk with --backend local:PATH."),
            Self::Disk(cause) => Error::new(format!("Cannot save {model} in {}: {cause}", folder.display()))
                .hint("Free some space or set XDG_CACHE_HOME to another folder, then run the command again."),
        }
    }
}

impl Hub {
    /// Fetches `file` of `repository` to `target`, unless it is there. The caller holds the
    /// folder's lock. `label` names the file to the user.
    pub fn fetch(
        &self,
        repository: &str,
        file: &str,
        target: &Path,
        label: &str,
        report: OnProgress,
    ) -> Result<(), Trouble> {
        if target.exists() {
            return Ok(());
        }
        let url =
            format!("{}/{repository}/resolve/main/{file}", self.endpoint.trim_end_matches('/'));
        let partial = Partial {
            bytes: target.with_added_extension("part"),
            version: target.with_added_extension("version"),
        };
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let client = Client::builder()
                .user_agent(concat!("gaia-party/", env!("CARGO_PKG_VERSION")))
                .connect_timeout(Duration::from_secs(15))
                .read_timeout(self.patience)
                .build()?;
            let (mut furthest, mut fruitless) = (partial.len(), 0);
            loop {
                match partial.complete(&client, &url, label, report).await {
                    Err(Trouble::Network(cause)) => {
                        fruitless = if partial.len() > furthest { 0 } else { fruitless + 1 };
                        furthest = furthest.max(partial.len());
                        if fruitless == ATTEMPTS {
                            return Err(Trouble::Network(cause));
                        }
                        tokio::time::sleep(Duration::from_millis(400) * fruitless).await;
                    }
                    outcome => return outcome,
                }
            }
        })?;
        fs::rename(&partial.bytes, target)?;
        Ok(fs::remove_file(&partial.version)?)
    }
}

struct Partial {
    bytes: PathBuf,
    /// Which version of the file the bytes belong to.
    version: PathBuf,
}

impl Partial {
    fn len(&self) -> u64 {
        fs::metadata(&self.bytes).map_or(0, |file| file.len())
    }

    async fn complete(
        &self,
        client: &Client,
        url: &str,
        label: &str,
        report: OnProgress<'_>,
    ) -> Result<(), Trouble> {
        let mut done = self.len();
        let mut response = match done {
            0 => client.get(url),
            _ => client.get(url).header(RANGE, format!("bytes={done}-")),
        }
        .send()
        .await?;
        let continues = response.status() == StatusCode::PARTIAL_CONTENT
            && fs::read_to_string(&self.version)
                .is_ok_and(|stored| stored == version(&response, done));
        if !continues {
            if matches!(
                response.status(),
                StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE
            ) {
                response = client.get(url).send().await?;
            }
            match response.status() {
                StatusCode::OK => done = 0,
                status if matches!(status.as_u16(), 401 | 403 | 404 | 410 | 451) => {
                    return Err(Trouble::Refused(status));
                }
                status => return Err(Trouble::Network(format!("the server answered {status}"))),
            }
            // Kept, a hotel's sign-in page would pass for the file from then on.
            if response
                .headers()
                .get("content-type")
                .is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"))
            {
                return Err(Trouble::Network("a web page came instead of the file".to_owned()));
            }
            File::create(&self.bytes)?;
            fs::write(&self.version, version(&response, 0))?;
        }
        let total = response.content_length().map(|rest| done + rest);
        let mut tell = |done: u64| {
            report(Progress::Download {
                name: label.to_owned(),
                done,
                total: total.unwrap_or(done),
            })
        };
        let mut file = File::options().append(true).open(&self.bytes)?;
        let mut told = Instant::now();
        tell(done);
        while let Some(chunk) = response.chunk().await? {
            file.write_all(&chunk)?;
            done += chunk.len() as u64;
            if told.elapsed() >= REPORT_EVERY {
                tell(done);
                told = Instant::now();
            }
        }
        tell(done);
        Ok(file.sync_all()?)
    }
}

/// The tag and whole size of the file of which `response` brings all after `done` bytes.
fn version(response: &Response, done: u64) -> String {
    let tag = response.headers().get(ETAG).and_then(|tag| tag.to_str().ok()).unwrap_or_default();
    format!("{tag} {}", done + response.content_length().unwrap_or(0))
}
