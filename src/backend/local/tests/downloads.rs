//! Fetching a model from a stand-in for the hub, on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use tempfile::TempDir;

use super::tiny::Tiny;
use super::{failure, notices, ready, talk};
use crate::backend::local::store::Store;
use crate::backend::local::{catalogue, hub};
use crate::backend::wire::{Frame, Progress};

const GGUF: &str = "Qwen3-1.7B-Q4_K_M.gguf";

#[derive(Default)]
struct Behaviour {
    /// Files whose name ends so are refused.
    refuses: Option<&'static str>,
    /// The most that one answer brings before the line drops.
    piece: Option<usize>,
    /// Requests that are answered before the server starts to fail.
    lasts: Option<usize>,
    ignores_ranges: bool,
    shows_a_page: bool,
    tag: u32,
    /// Whether some of each file is zeroed.
    corrupts: bool,
    /// How many requests meet a rate limit.
    limits: usize,
    /// The head of the last request.
    head: String,
    /// Each file asked for, and from which byte.
    asked: Vec<(String, usize)>,
}

struct Hub {
    folder: TempDir,
    endpoint: String,
    behaviour: Arc<Mutex<Behaviour>>,
}

impl Hub {
    fn new(behaviour: Behaviour) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let files = Tiny::new("llama", 64).save(&folder.path().join("hub"));
        fs::rename(Tiny::new("qwen3", 64).gguf(&files), files.join(GGUF)).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let behaviour = Arc::new(Mutex::new(behaviour));
        let shared = Arc::clone(&behaviour);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                shared.lock().unwrap().answer(stream, files.clone());
            }
        });
        Self { folder, endpoint, behaviour }
    }

    fn behaviour(&self) -> MutexGuard<'_, Behaviour> {
        self.behaviour.lock().unwrap()
    }

    fn launch(&self, model: Option<&str>) -> Vec<Frame> {
        self.launch_with(super::hub(&self.endpoint), model)
    }

    /// The catalogue has the checksums of the tiny files.
    fn launch_with(&self, hub: hub::Hub, model: Option<&str>) -> Vec<Frame> {
        let sum = |file: &str| {
            &*hub::checksum(&self.folder.path().join("hub").join(file)).unwrap().leak()
        };
        let catalogue = catalogue::ALL.map(|named| catalogue::Named {
            files: named
                .files
                .iter()
                .map(|(file, _)| (*file, sum(file)))
                .collect::<Vec<_>>()
                .leak(),
            ..named
        });
        talk(&Store::new(self.folder.path(), hub, catalogue), model, &[])
    }

    fn cached(&self, path: &str) -> PathBuf {
        self.folder.path().join("models/v1").join(path)
    }

    fn has_the_default_whole(&self) -> bool {
        fs::read(self.cached("qwen3-1.7b/model.gguf")).ok()
            == fs::read(self.folder.path().join("hub").join(GGUF)).ok()
    }
}

impl Behaviour {
    fn answer(&mut self, mut stream: TcpStream, files: PathBuf) {
        let head: Vec<_> = BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let name = head[0].split(' ').nth(1).unwrap().rsplit('/').next().unwrap();
        let from = head
            .iter()
            .find_map(|line| line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok())
            .filter(|_| !self.ignores_ranges);
        self.asked.push((name.to_owned(), from.unwrap_or(0)));
        self.head = head.join("\n");
        let mut file = fs::read(files.join(name)).unwrap();
        if self.corrupts {
            file.iter_mut().rev().take(100).for_each(|byte| *byte = 0);
        }
        let (status, body) = match from {
            _ if self.asked.len() <= self.limits => (429, &file[..0]),
            _ if self.refuses.is_some_and(|ending| name.ends_with(ending)) => (403, &file[..0]),
            _ if self.lasts.is_some_and(|lasts| self.asked.len() > lasts) => (503, &file[..0]),
            Some(from) if from >= file.len() => (416, &file[..0]),
            Some(from) => (206, &file[from..]),
            None => (200, &file[..]),
        };
        let kind = if self.shows_a_page { "text/html" } else { "application/octet-stream" };
        let head = format!(
            "HTTP/1.1 {status} -\r\ncontent-length: {}\r\ncontent-type: {kind}\r\netag: {}\r\nratelimit: \"resolvers\";r=0;t=2\r\nconnection: close\r\n\r\n",
            body.len(),
            self.tag
        );
        let sent = &body[..self.piece.unwrap_or(usize::MAX).min(body.len())];
        // The client may hang up on an answer that it does not want.
        let _ = stream.write_all(&[head.as_bytes(), sent].concat());
    }
}

#[test]
fn the_default_is_fetched_once_with_its_size_and_progress() {
    let hub = Hub::new(Behaviour::default());
    let frames = hub.launch(None);
    let size = fs::metadata(hub.cached("qwen3-1.7b/model.gguf")).unwrap().len();
    let bar = |done| Progress::Download { name: "qwen3-1.7b".to_owned(), done, total: size };
    let status = Progress::Status("Downloading qwen3-1.7b (1.1 GB, only this once)".to_owned());
    for progress in [status, bar(0), bar(size)] {
        assert!(frames.contains(&Frame::Progress(progress)), "{frames:?}");
    }
    assert_eq!(ready(&hub.launch(Some("Qwen3-1.7B"))), "qwen3-1.7b");
    assert_eq!(hub.behaviour().asked.len(), 1);
}

#[test]
fn a_refused_default_gives_way_to_the_smaller_model_until_it_can_be_had() {
    let hub = Hub::new(Behaviour { refuses: Some(".gguf"), ..Behaviour::default() });
    let frames = hub.launch(None);
    assert_eq!(ready(&frames), "smollm2-1.7b");
    assert!(notices(&frames)[0].contains(
        "refused (403 Forbidden), so smollm2-1.7b is used in its place. It is a download of 3.4 GB"
    ));
    assert!(!hub.cached("smollm2-1.7b/model.safetensors").exists());

    hub.behaviour().asked.clear();
    for name in [None, Some("HuggingFaceTB/SmolLM2-1.7B-Instruct"), Some("smollm2-1.7b-instruct")] {
        assert_eq!(ready(&hub.launch(name)), "smollm2-1.7b");
    }
    assert_eq!(hub.behaviour().asked, [(GGUF.to_owned(), 0)]);
    hub.behaviour().refuses = None;
    assert_eq!(ready(&hub.launch(None)), "qwen3-1.7b");
}

#[test]
fn a_hub_that_refuses_everything_is_asked_for_the_default_again() {
    let hub = Hub::new(Behaviour { refuses: Some(""), ..Behaviour::default() });
    failure(hub.launch(None).last(), "The download of smollm2-1.7b was refused");
    hub.behaviour().refuses = None;
    assert_eq!(ready(&hub.launch(None)), "qwen3-1.7b");
}

#[test]
fn a_line_that_keeps_dropping_still_brings_the_file() {
    let hub = Hub::new(Behaviour { piece: Some(30_000), ..Behaviour::default() });
    hub.launch(None);
    assert!(hub.has_the_default_whole() && hub.behaviour().asked.len() > 4);
}

#[test]
fn an_interrupted_download_goes_on_only_if_the_file_is_the_same() {
    for (tag, ignores_ranges, continues) in [(0, false, true), (1, false, false), (0, true, false)]
    {
        let hub =
            Hub::new(Behaviour { piece: Some(30_000), lasts: Some(1), ..Behaviour::default() });
        failure(hub.launch(None).last(), "Cannot download qwen3-1.7b: the server answered 503");
        assert!(!hub.cached("qwen3-1.7b/model.gguf").exists());
        *hub.behaviour() = Behaviour { tag, ignores_ranges, ..Behaviour::default() };
        hub.launch(None);
        assert!(hub.has_the_default_whole());
        assert_eq!(hub.behaviour().asked.last().unwrap().1 > 0, continues);
    }
}

#[test]
fn a_sign_in_page_is_not_kept_and_a_model_at_hand_stands_in() {
    let hub = Hub::new(Behaviour::default());
    hub.launch(Some("smollm2-1.7b"));
    hub.behaviour().shows_a_page = true;
    let frames = hub.launch(None);
    assert_eq!(ready(&frames), "smollm2-1.7b");
    assert!(notices(&frames)[0].contains("a web page came instead of the file"));
    hub.behaviour().shows_a_page = false;
    assert_eq!(ready(&hub.launch(None)), "qwen3-1.7b");
}

#[test]
fn parties_that_start_together_share_one_download() {
    let hub = Hub::new(Behaviour::default());
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(ready(&hub.launch(Some("smollm2-135m"))), "smollm2-135m"));
        }
    });
    assert_eq!(hub.behaviour().asked.len(), 3, "the weights, their settings and the tokenizer");
}

#[test]
fn a_cache_that_cannot_be_written_is_named() {
    let hub = Hub::new(Behaviour::default());
    fs::write(hub.folder.path().join("models"), "in the way").unwrap();
    failure(hub.launch(None).last(), "Cannot save qwen3-1.7b in");
}

#[test]
fn a_file_with_another_checksum_is_not_kept() {
    let hub = Hub::new(Behaviour { corrupts: true, ..Behaviour::default() });
    failure(hub.launch(None).last(), "The download of qwen3-1.7b has the wrong checksum");
    hub.behaviour().corrupts = false;
    hub.launch(None);
    assert!(hub.has_the_default_whole());
}

#[test]
fn a_download_is_pinned_carries_the_token_and_waits_out_a_rate_limit() {
    let hub = Hub::new(Behaviour { limits: 1, ..Behaviour::default() });
    let frames = hub.launch_with(
        hub::Hub { token: Some("hf_mine".to_owned()), ..super::hub(&hub.endpoint) },
        None,
    );
    assert!(
        frames
            .contains(&Frame::Progress(Progress::Status("The server asks to wait 2 s".to_owned())))
    );
    assert!(hub.has_the_default_whole());
    let head = hub.behaviour().head.clone();
    assert!(
        head.contains("/resolve/d7f544ee") && head.contains("authorization: Bearer hf_mine"),
        "{head}"
    );
}

#[test]
fn offline_nothing_is_asked_for() {
    let hub = Hub::new(Behaviour::default());
    let offline =
        || hub.launch_with(hub::Hub { is_offline: true, ..super::hub(&hub.endpoint) }, None);
    failure(offline().last(), "HF_HUB_OFFLINE is set");
    assert!(hub.behaviour().asked.is_empty());
    hub.launch(Some("smollm2-1.7b"));
    assert_eq!(ready(&offline()), "smollm2-1.7b");
}
