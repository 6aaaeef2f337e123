//! Our own copy of the real Paperclip, in authenticated mode, with the real OpenCode on the mock model.

use std::sync::LazyLock;

use super::*;
use crate::mock::Mock;
use crate::mock::agents::{self, Agent};

const URL: &str = "http://127.0.0.1:3100";
pub const WORKER: &str = "10.99.0.2:7411";

static FOLDER: LazyLock<String> = LazyLock::new(|| {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/install-paperclip");
    Outcome::of(&mut Command::new(script)).exits(0).last_line().to_owned()
});

/// Installs the server, and runs `test` where there is no network.
pub fn offline(test: impl FnOnce() + Send) {
    // Its Postgres has a socket in /tmp, so two servers collide even in two namespaces.
    let turn = fs::File::open(format!("{}/installed", *FOLDER)).unwrap();
    turn.lock().unwrap();
    agents::offline(test);
}

pub struct Paperclip {
    pub board: Board,
    process: Option<Background>,
    /// Its home folder has OpenCode's settings and the database.
    sandbox: Sandbox,
    opencode: Command,
}

impl Paperclip {
    pub fn start(mock: &Mock) -> Self {
        let sandbox = Sandbox::new();
        let opencode = Agent::OpenCode.command(&sandbox, mock, &[]);
        let mut server = Self {
            board: Board { url: URL.to_owned(), key: String::new() },
            process: None,
            sandbox,
            opencode,
        };
        server.launch(&["onboard", "--yes", "--no-install-service", "--bind", "lan"]);

        let post = |path: &str, cookie: &str, body: Value| {
            let (status, head, body) =
                http("POST", &format!("{URL}/api{path}"), cookie, &body).unwrap();
            assert!(status < 300, "{path}: {body}");
            (head, body)
        };
        let (head, _) = post(
            "/auth/sign-up/email",
            "",
            json!({"name": "Test", "email": "test@example.com", "password": "only-for-a-test"}),
        );
        let cookies = head
            .lines()
            .filter_map(|line| line.split_once(": "))
            .filter(|(name, _)| name.eq_ignore_ascii_case("set-cookie"));
        let cookie = format!(
            "Cookie: {}\r\n",
            cookies
                .map(|(_, value)| value.split(';').next().unwrap())
                .collect::<Vec<_>>()
                .join("; ")
        );
        post("/bootstrap/claim", &cookie, json!({}));
        server.board.key =
            text(&post("/board-api-keys", &cookie, json!({"name": "gaia-party"})).1["token"])
                .to_owned();
        server
    }

    pub fn restart(&mut self) {
        self.stop();
        self.launch(&["run"]);
    }

    fn launch(&mut self, args: &[&str]) {
        // Its Postgres refuses to run as root.
        let mut command = Command::new("/usr/bin/unshare");
        command
            .args([
                "--map-user=65534",
                "--map-group=65534",
                &format!("{}/node_modules/.bin/paperclipai", *FOLDER),
            ])
            .args(args)
            .current_dir(&self.sandbox.project)
            .stdin(std::process::Stdio::null())
            .env_clear()
            .envs(self.opencode.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .env("PATH", format!("{}/node/bin:{}", *FOLDER, *agents::PATH))
            .envs([
                ("PAPERCLIP_TELEMETRY_DISABLED", "1"),
                ("PAPERCLIP_UPDATE_CHECK", "0"),
                ("PAPERCLIP_ANNOUNCEMENTS_ENABLED", "false"),
                ("PAPERCLIP_NO_BROWSER", "1"),
                ("PAPERCLIP_DB_BACKUP_ENABLED", "false"),
                ("HEARTBEAT_SCHEDULER_INTERVAL_MS", "10000"),
            ])
            .env("PAPERCLIP_HTTP_ADAPTER_PRIVATE_ENDPOINT_ALLOWLIST", format!("http://{WORKER}"));
        let is_up = || {
            http("GET", &format!("{URL}/api/health"), "", &Value::Null)
                .is_some_and(|(.., health)| health["status"] == "ok")
        };
        self.process.insert(Background::start(command)).until("Paperclip is up", |_| is_up());
    }

    fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.signal(libc::SIGTERM);
            let _ = process.child.wait();
        }
    }
}

impl Drop for Paperclip {
    fn drop(&mut self) {
        self.stop();
    }
}
