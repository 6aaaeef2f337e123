//! A real llama-server or Ollama on loopback, for as long as a test holds it.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub struct ModelServer {
    child: Child,
    pub url: String,
}

/// Ollama or one of llama.cpp's programs, which are installed on first use.
pub fn program(name: &str) -> Command {
    static LLAMA: LazyLock<PathBuf> = LazyLock::new(|| installed("llama"));
    static OLLAMA: LazyLock<PathBuf> = LazyLock::new(|| installed("ollama"));
    let mut command = Command::new(if name == "ollama" { &OLLAMA } else { &LLAMA }.join(name));
    command.env_clear().stdin(Stdio::null());
    command
}

fn installed(server: &str) -> PathBuf {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/install-server");
    let output = Command::new(script).arg(server).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Where real models stay between runs: a value for `XDG_CACHE_HOME`.
pub fn cache_home() -> PathBuf {
    std::env::var_os("XDG_CACHE_HOME")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cache"), PathBuf::from)
}

impl ModelServer {
    pub fn llama(model: &Path) -> Self {
        Self::start("/health", |address| {
            let mut command = program("llama-server");
            command
                .arg("--model")
                .arg(model)
                .args(["--host", "127.0.0.1", "--port", &address.port().to_string()])
                // Its threads spin while they wait for each other, which a busy machine cannot afford.
                .args(["--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--seed", "1"]);
            command
        })
    }

    /// Serves one model, made from `modelfile`, as `name`.
    pub fn ollama(home: &Path, name: &str, modelfile: &str) -> Self {
        let ollama = |url: String| {
            let mut command = program("ollama");
            command
                .env("HOME", home)
                .env("OLLAMA_HOST", url)
                .env("OLLAMA_NO_CLOUD", "1")
                .current_dir(home);
            command
        };
        let server = Self::start("/api/version", |address| {
            let mut command = ollama(address.to_string());
            command.arg("serve");
            command
        });
        std::fs::write(home.join("Modelfile"), modelfile).unwrap();
        let created = ollama(server.url.clone()).args(["create", name]).output().unwrap();
        assert!(created.status.success(), "{created:?}");
        server
    }

    fn start(health: &str, command: impl FnOnce(SocketAddr) -> Command) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let log = tempfile::NamedTempFile::new().unwrap();
        let child = command(address)
            .process_group(0)
            .stdout(Stdio::null())
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap();
        let mut server = Self { child, url: format!("http://{address}") };
        let healthy = || {
            let mut stream = TcpStream::connect(address).ok()?;
            stream
                .write_all(format!("GET {health} HTTP/1.0\r\nHost: {address}\r\n\r\n").as_bytes())
                .ok()?;
            let mut status = [0; 12];
            stream.read_exact(&mut status).ok()?;
            status.ends_with(b"200").then_some(())
        };
        let deadline = Instant::now() + Duration::from_secs(300);
        while healthy().is_none() {
            let alive = server.child.try_wait().unwrap().is_none() && Instant::now() < deadline;
            assert!(alive, "{}", String::from_utf8_lossy(&std::fs::read(&log).unwrap()));
            std::thread::sleep(Duration::from_millis(100));
        }
        server
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        // Ollama runs the model in a process of its own.
        // SAFETY: the call takes no pointers.
        unsafe { libc::kill(-self.child.id().cast_signed(), libc::SIGKILL) };
        let _ = self.child.wait();
    }
}
