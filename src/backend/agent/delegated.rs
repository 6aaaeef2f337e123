//! An OpenCode 1 that another program starts for us: what to start it with, and how to read its log.

use serde_json::{Value, json};

use super::dialect::Dialect;
use super::opencode::{self, OpenCode};
use super::reading::Reading;
use crate::backend::Progress;
use crate::backend::attempt::Reporter;
use crate::backend::process::Lines;
use crate::call::{Access, Failure, Usage};
use crate::secrets::Secrets;

/// What follows `opencode run --format json`.
pub fn arguments() -> Vec<&'static str> {
    OpenCode::One.arguments()
}

/// The variables that hold it to `access`, and give it a fresh context.
pub fn variables(access: &Access) -> Value {
    let mut rules = opencode::permissions(access);
    if *access != Access::Discussion {
        // Other people see this log, which has every file that it reads.
        rules["read"] =
            json!({"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"});
    }
    let agent = json!({"mode": "primary", "permission": rules});
    json!({opencode::SETTINGS: opencode::settings(Default::default(), agent), "OPENCODE_DB": ":memory:"})
}

pub struct Log<'a> {
    reading: Reading,
    reporter: Reporter<'a>,
    stdout: Lines,
    stderr: Lines,
    /// Whether the turn has failed, though the program would go on.
    pub is_hopeless: bool,
}

impl<'a> Log<'a> {
    pub fn new(report: &'a mut dyn FnMut(Progress), secrets: Secrets) -> Self {
        Self {
            reading: Reading::new(OpenCode::One.facts(), Usage::default()),
            reporter: Reporter::new(report, secrets),
            stdout: Lines::default(),
            stderr: Lines::default(),
            is_hopeless: false,
        }
    }

    pub fn read(&mut self, is_stderr: bool, chunk: &str) {
        if self.is_hopeless || chunk.is_empty() {
            return;
        }
        let lines = if is_stderr { &mut self.stderr } else { &mut self.stdout };
        let flow = lines.feed(chunk.as_bytes(), |line| {
            self.reading.read(&OpenCode::One, is_stderr, line, &mut self.reporter)
        });
        self.is_hopeless = flow.is_break();
    }

    pub fn report(&mut self, progress: Progress) {
        self.reporter.send(progress);
    }

    /// What it said after its last use of a tool.
    pub fn text(&self) -> &str {
        &self.reading.text
    }

    pub fn usage(&self) -> Usage {
        self.reading.usage
    }

    /// The failure that the program itself has told of.
    pub fn failure(&self) -> Option<Failure> {
        self.reading.verdict.clone()?.err()
    }
}
