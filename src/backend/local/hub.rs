//! Downloading a file from Hugging Face. It arrives as `NAME.part`, which a later attempt
//! continues, and takes its name only when its checksum is the one that we expect.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reqwest::header::{AUTHORIZATION, ETAG, RANGE};
use reqwest::{Client, Response, StatusCode};
use sha2::{Digest, Sha256};

use super::OnProgress;
use super::catalogue::Named;
use crate::backend::retry_after;
use crate::backend::wire::Progress;
use crate::error::Error;

/// Attempts in a row that may bring nothing new.
const ATTEMPTS: u32 = 3;
const REPORT_EVERY: Duration = Duration::from_millis(100);

/// The longest wait that a rate limit is granted. The hub counts requests in spans of this length.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub struct Hub {
    /// `HF_TOKEN`. It is not sent on to another host.
    pub token: Option<String>,
    /// `HF_HUB_OFFLINE`.
    pub is_offline: bool,
    pub endpoint: String,
    /// How long the server may stay silent.
    pub patience: Duration,
}

#[derive(Debug)]
pub enum Trouble {
    /// The hub answered that the file is not to be had.
    Refused(StatusCode),
    Network(String),
    /// The hub asks for a wait.
    Limited(Duration),
    Offline,
    /// The file's checksum is not the expected one.
    Altered,
    Disk(io::Error),
}

impl From<io::Error> for Trouble {
    fn from(cause: io::Error) -> Self {
        Self::Disk(cause)
    }
}

impl From<reqwest::Error> for Trouble {
    fn from(error: reqwest::Error) -> Self {
        Self::Network(crate::backend::root_cause(&error))
    }
}

impl Trouble {
    pub fn explain(&self, model: &str, folder: &Path) -> Error {
        match self {
            Self::Refused(status) => Error::new(format!("The download of {model} was refused ({status})"))
                .hint("Check HF_TOKEN if you set it. Set HF_ENDPOINT to a mirror that has the model, give a model on disk with --backend local:PATH, or choose another --backend."),
            Self::Network(cause) => Error::new(format!("Cannot download {model}: {cause}"))
                .hint("Check your connection, and HF_ENDPOINT if you set it, then run the command again: the download continues where it stopped. With no network, give a model on disk with --backend local:PATH."),
            Self::Limited(wait) => Error::new(format!("Cannot download {model}: the server asks to wait {} s", wait.as_secs()))
                .hint("Run the command again later, or set HF_TOKEN to get a higher limit."),
            Self::Offline => Error::new(format!("{model} is not in the cache, and HF_HUB_OFFLINE is set"))
                .hint("Unset it for one run, or give a model on disk with --backend local:PATH."),
            Self::Altered => Error::new(format!("The download of {model} has the wrong checksum, and was deleted"))
                .hint("Run the command again. If it happens again, check the mirror in HF_ENDPOINT."),
            Self::Disk(cause) => Error::new(format!("Cannot save {model} in {}: {cause}", folder.display()))
                .hint("Free some space or set XDG_CACHE_HOME to another folder, then run the command again."),
        }
    }
}

impl Hub {
    /// Fetches a file of `model` to `target`, unless it is there. The caller holds the folder's lock.
    pub fn fetch(
        &self,
        model: &Named,
        (file, sha256): (&str, &str),
        target: &Path,
        report: OnProgress,
    ) -> Result<(), Trouble> {
        if target.exists() {
            return Ok(());
        } else if self.is_offline {
            return Err(Trouble::Offline);
        }
        let url = |revision: &str| {
            format!(
                "{}/{}/resolve/{revision}/{file}",
                self.endpoint.trim_end_matches('/'),
                model.repository
            )
        };
        let partial = Partial {
            bytes: target.with_added_extension("part"),
            version: target.with_added_extension("version"),
        };
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            match self.download(&partial, &url(model.revision), model.name, report).await {
                // A mirror may keep only the main branch. The checksum holds there too.
                Err(Trouble::Refused(StatusCode::NOT_FOUND)) => {
                    self.download(&partial, &url("main"), model.name, report).await
                }
                outcome => outcome,
            }
        })?;
        let is_right = checksum(&partial.bytes)? == sha256;
        if is_right {
            fs::rename(&partial.bytes, target)?
        } else {
            fs::remove_file(&partial.bytes)?
        }
        fs::remove_file(&partial.version)?;
        if is_right { Ok(()) } else { Err(Trouble::Altered) }
    }

    /// `label` names the file to the user.
    async fn download(
        &self,
        partial: &Partial,
        url: &str,
        label: &str,
        report: OnProgress<'_>,
    ) -> Result<(), Trouble> {
        let token = self
            .token
            .iter()
            .filter_map(|token| Some((AUTHORIZATION, format!("Bearer {token}").parse().ok()?)));
        let client = Client::builder()
            .user_agent(concat!("gaia-party/", env!("CARGO_PKG_VERSION")))
            .default_headers(token.collect())
            .connect_timeout(Duration::from_secs(15))
            .read_timeout(self.patience)
            .build()?;
        let (mut furthest, mut fruitless) = (partial.len(), 0);
        loop {
            let outcome = partial.complete(&client, url, label, report).await;
            fruitless = if partial.len() > furthest { 0 } else { fruitless + 1 };
            furthest = furthest.max(partial.len());
            let wait = match outcome {
                Err(Trouble::Network(_)) if fruitless < ATTEMPTS => {
                    Duration::from_millis(400) * fruitless
                }
                Err(Trouble::Limited(wait)) if fruitless < ATTEMPTS && wait <= LONGEST_WAIT => {
                    report(Progress::Status(format!(
                        "The server asks to wait {} s",
                        wait.as_secs()
                    )));
                    wait
                }
                outcome => return outcome,
            };
            tokio::time::sleep(wait).await;
        }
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
                StatusCode::TOO_MANY_REQUESTS => {
                    return Err(Trouble::Limited(asked_wait(&response)));
                }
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

/// From `Retry-After: 30`, or from the hub's own `RateLimit: "resolvers";r=0;t=30`.
fn asked_wait(response: &Response) -> Duration {
    let own = || {
        let mut parts = response.headers().get("ratelimit")?.to_str().ok()?.split(';');
        parts.find_map(|part| part.trim().strip_prefix("t=")?.parse().ok()).map(Duration::from_secs)
    };
    retry_after(response.headers()).or_else(own).unwrap_or(Duration::from_secs(5))
}

/// A file's SHA-256, in hexadecimal.
pub fn checksum(file: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(file)?, Sha256::new(), vec![0; 1 << 20]);
    loop {
        match io::Read::read(&mut file, &mut buffer)? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            read => hasher.update(&buffer[..read]),
        }
    }
}
