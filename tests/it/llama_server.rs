//! A real llama-server on loopback, for as long as a test holds it.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub struct LlamaServer {
    child: Child,
    pub url: String,
}

/// One of llama.cpp's programs, which are installed on first use.
pub fn program(name: &str) -> Command {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/install-llama");
        let output = Command::new(script).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    });
    let mut command = Command::new(FOLDER.join(name));
    command.env_clear().stdin(Stdio::null());
    command
}

/// Where real models stay between runs: a value for `XDG_CACHE_HOME`.
pub fn cache_home() -> PathBuf {
    std::env::var_os("XDG_CACHE_HOME")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cache"), PathBuf::from)
}

impl LlamaServer {
    pub fn start(model: &Path) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let log = tempfile::NamedTempFile::new().unwrap();
        let child = program("llama-server")
            .arg("--model")
            .arg(model)
            .args(["--host", "127.0.0.1", "--port", &address.port().to_string()])
            // Its threads spin while they wait for each other, which a busy machine cannot afford.
            .args(["--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--seed", "1"])
            .stdout(Stdio::null())
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap();
        let mut server = Self { child, url: format!("http://{address}") };
        let healthy = || {
            let mut stream = TcpStream::connect(address).ok()?;
            stream.write_all(b"GET /health HTTP/1.0\r\n\r\n").ok()?;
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

impl Drop for LlamaServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
