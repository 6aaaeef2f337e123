//! A project and a home folder of a test's own, and the program run in them with an
//! empty environment.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_gaia-party");

pub struct Sandbox {
    _folder: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, project) = (root.join("home"), root.join("project"));
        fs::create_dir(&home).unwrap();
        fs::create_dir(&project).unwrap();
        Self { _folder: folder, home, project }
    }

    /// A sandbox whose project is a copy of `tests/fixtures/{name}`.
    pub fn from_fixture(name: &str) -> Self {
        let sandbox = Self::new();
        sandbox.copy(&fixture(name), "");
        sandbox
    }

    /// Copies the files under `source` into the project's folder `into`.
    pub fn copy(&self, source: &Path, into: &str) {
        for entry in walkdir::WalkDir::new(source) {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                let path = Path::new(into).join(entry.path().strip_prefix(source).unwrap());
                self.write(path, fs::read(entry.path()).unwrap());
            }
        }
    }

    /// Writes a file, by a path from the project or an absolute one.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    /// Every file of the project, sorted.
    pub fn files(&self) -> Vec<String> {
        walkdir::WalkDir::new(&self.project)
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| entry.path().strip_prefix(&self.project).unwrap().display().to_string())
            .collect()
    }

    /// A `--backend` value that runs this shell script for each call. It is kept outside the project.
    pub fn script(&self, name: &str, script: &str) -> String {
        format!("cmd:sh {}", self.write(self.home.join(name), script).display())
    }

    pub fn environment(&self) -> [(&'static str, String); 3] {
        [
            ("HOME", self.home.display().to_string()),
            ("PATH", "/usr/bin:/bin".to_owned()),
            ("TZ", "UTC".to_owned()),
        ]
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command
            .args(args)
            .env_clear()
            .envs(self.environment())
            .current_dir(&self.project)
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// Runs the program with `typed` as its standard input.
    pub fn run_typing(&self, args: &[&str], typed: &str) -> Outcome {
        let mut input = tempfile::NamedTempFile::new().unwrap();
        input.write_all(typed.as_bytes()).unwrap();
        Outcome::of(self.command(args).stdin(input.reopen().unwrap()))
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn last_line(&self) -> &str {
        self.stdout.lines().last().unwrap_or_default()
    }
}

/// The argument lists of the processes that have this sandbox's home folder.
pub fn processes(sandbox: &Sandbox) -> Vec<String> {
    let mark = format!("HOME={}\0", sandbox.home.display());
    let read = |path| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned());
    fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| {
            let folder = entry.ok()?.path();
            read(folder.join("environ"))?.contains(&mark).then(|| read(folder.join("cmdline")))?
        })
        .collect()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

/// Waits for something that is bound to happen. The deadline only ends a test that has failed.
#[track_caller]
pub fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
