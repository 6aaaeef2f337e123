//! The real agent programs: our own copies, with an empty home folder, in a network where the
//! mock is all there is.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::json;

use super::{Answer, Mock};
use crate::sandbox::{Outcome, Sandbox};

pub const KEY: &str = "sk-mock-0123456789abcdefghij";

/// The programs' folder comes first, so that no other copy is ever run.
pub static PATH: LazyLock<String> = LazyLock::new(|| installed("agents"));
/// With OpenCode 2, and BMAD's installer.
pub static LATER_PATH: LazyLock<String> = LazyLock::new(|| installed("later"));

fn installed(set: &str) -> String {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/install-agents");
    let installed = Outcome::of(Command::new(script).arg(set)).exits(0);
    let node = which::which("node").unwrap();
    let node = node.parent().unwrap().display();
    format!("{}:{node}:/usr/bin:/bin", installed.last_line())
}

/// Runs `test` in a network namespace that has only loopback. Start the mock inside it.
pub fn offline(test: impl FnOnce() + Send) {
    // The install needs the network that the test must not have.
    LazyLock::force(&PATH);
    LazyLock::force(&LATER_PATH);
    // A namespace belongs to one thread, and to the threads and processes that it starts.
    std::thread::scope(|scope| {
        scope.spawn(|| {
            isolate();
            test();
        });
    });
}

#[cfg(target_os = "linux")]
fn isolate() {
    // SAFETY: the one pointer is to a request that outlives the call.
    unsafe {
        assert_eq!(
            libc::unshare(libc::CLONE_NEWNET),
            0,
            "a network namespace needs root, or `unshare --map-root-user cargo test …`"
        );
        let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0);
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        assert_eq!(libc::ioctl(socket, libc::SIOCSIFFLAGS as _, &request), 0);
        libc::close(socket);
    }
}

#[cfg(not(target_os = "linux"))]
fn isolate() {
    panic!("the agent programs are only run in a network namespace, which needs Linux");
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    OpenCode,
    OpenCode2,
    Gemini,
}

impl Agent {
    pub fn backend(self) -> &'static str {
        match self {
            Self::Claude => "claude:sonnet",
            // Its tools depend on the model's name.
            Self::Codex => "codex:gpt-5.5",
            Self::OpenCode | Self::OpenCode2 => "opencode:mock/m1",
            Self::Gemini => "gemini-cli:gemini-2.5-pro",
        }
    }

    /// `gaia-party ARGS --backend …`, with the program set up to use `mock`. Call it [`offline`].
    pub fn command(self, sandbox: &Sandbox, mock: &Mock, args: &[&str]) -> Command {
        let mut command = sandbox.command(args);
        command
            .args(["--backend", self.backend()])
            .env("PATH", if self == Self::OpenCode2 { &*LATER_PATH } else { &*PATH });
        let url = mock.url();
        let settle = |file: &str, text: String| sandbox.write(sandbox.home.join(file), text);
        match self {
            Self::Claude => command
                .env("ANTHROPIC_BASE_URL", url)
                .env("ANTHROPIC_API_KEY", KEY)
                .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            Self::Codex => {
                let settings = format!(
                    "model_provider = 'mock'\n[model_providers.mock]\nname = 'mock'\n\
                     base_url = '{url}/v1'\nenv_key = 'MOCK_KEY'\nwire_api = 'responses'\n"
                );
                settle(".codex/config.toml", settings);
                command.env("MOCK_KEY", KEY)
            }
            Self::OpenCode | Self::OpenCode2 => {
                let settings = json!({"provider": {"mock": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": format!("{url}/v1"), "apiKey": "{env:MOCK_KEY}"},
                    "models": {"m1": {}, "m2": {}},
                }}});
                settle(".config/opencode/opencode.json", settings.to_string());
                command
                    .env("MOCK_KEY", KEY)
                    .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
                    .env("OPENCODE_DISABLE_AUTOUPDATE", "1")
            }
            Self::Gemini => {
                let settings = json!({
                    "security": {"auth": {"selectedType": "gemini-api-key"}},
                    "privacy": {"usageStatisticsEnabled": false},
                });
                settle(".gemini/settings.json", settings.to_string());
                command.env("GOOGLE_GEMINI_BASE_URL", url).env("GEMINI_API_KEY", KEY)
            }
        };
        command
    }

    /// The model's call to write a file. Most programs overwrite only a file they have read.
    pub fn write(self, file: &Path, content: &str) -> Answer {
        match self {
            Self::Claude => Answer::Tool("Write", json!({"file_path": file, "content": content})),
            Self::Codex => {
                let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
                let file = file.display();
                let patch =
                    format!("*** Begin Patch\n*** Add File: {file}\n{lines}*** End Patch\n");
                Answer::Tool("apply_patch", patch.into())
            }
            Self::OpenCode2 => Answer::Tool("write", json!({"path": file, "content": content})),
            Self::OpenCode => Answer::Tool("write", json!({"filePath": file, "content": content})),
            Self::Gemini => {
                Answer::Tool("write_file", json!({"file_path": file, "content": content}))
            }
        }
    }

    pub fn read(self, file: &Path) -> Answer {
        match self {
            Self::Claude => Answer::Tool("Read", json!({"file_path": file})),
            Self::Codex => self.shell(&format!("cat {}", file.display())),
            Self::OpenCode2 => Answer::Tool("read", json!({"path": file})),
            Self::OpenCode => Answer::Tool("read", json!({"filePath": file})),
            Self::Gemini => Answer::Tool("read_file", json!({"file_path": file})),
        }
    }

    pub fn shell(self, command: &str) -> Answer {
        let described = json!({"command": command, "description": "Run it"});
        match self {
            Self::Claude => Answer::Tool("Bash", described),
            Self::Codex => Answer::Tool("exec_command", json!({"cmd": command})),
            Self::OpenCode2 => Answer::Tool("shell", json!({"command": command})),
            Self::OpenCode => Answer::Tool("bash", described),
            Self::Gemini => Answer::Tool("run_shell_command", described),
        }
    }
}
