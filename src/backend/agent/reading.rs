//! What an agent program has said so far in one turn, and what that comes to.
//!
//! These programs print errors as answers and exit 0 on failure, so a reply needs all of: the
//! program's own word of success, exit status 0, and no failure after it.

use std::ops::ControlFlow;

use serde_json::Value;

use super::dialect::{Dialect, Facts};
use crate::backend::attempt::{self, ATTEMPTS, Outcome, Reporter, Retry, Setback};
use crate::backend::fault;
use crate::backend::process::Ended;
use crate::backend::wire::Progress;
use crate::call::{Failure, FailureKind, Reply, Usage};

pub(super) struct Reading {
    facts: &'static Facts,
    pub text: String,
    pub usage: Usage,
    /// The session's running totals, for programs that report only those.
    pub totals: Usage,
    pub session: Option<String>,
    pub verdict: Option<Result<(), Failure>>,
    /// Whether the program has already tried again by itself, so that we need not.
    pub retried: bool,
    pub used_tools: bool,
    /// Whether a request has started and not finished, for a program that says.
    pub mid_step: bool,
    /// The requests in a row that have failed.
    stumbles: u32,
    given_up: bool,
    progress: Vec<Progress>,
}

impl Reading {
    pub fn new(facts: &'static Facts, totals: Usage) -> Self {
        Self {
            facts,
            text: String::new(),
            usage: Usage::default(),
            totals,
            session: None,
            verdict: None,
            retried: false,
            used_tools: false,
            mid_step: false,
            stumbles: 0,
            given_up: false,
            progress: Vec::new(),
        }
    }

    /// An id goes back on a command line and into a file pattern, so it must look like one.
    pub fn note_session(&mut self, id: &Value) {
        if self.session.is_none()
            && let Some(id) = id.as_str()
            && id.len() >= 16
            && !id.starts_with('-')
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            self.session = Some(id.to_owned());
        }
    }

    pub fn say(&mut self, more: &str) {
        self.text.push_str(more);
        self.progress.push(Progress::Text(more.to_owned()));
    }

    pub fn withdraw(&mut self) {
        self.text.clear();
        self.progress.push(Progress::Withdrawn);
    }

    /// What was said before a tool ran is not the reply.
    pub fn use_tool(&mut self, name: &str, input: &Value) {
        self.withdraw();
        self.used_tools = true;
        self.stumbles = 0;
        let subject = ["command", "file_path", "filePath", "path", "pattern"]
            .into_iter()
            .find_map(|field| input[field].as_str())
            .unwrap_or_default();
        self.progress.push(Progress::Status(format!("{name} {subject}")));
    }

    /// The program is about to make its try number `attempt`.
    pub fn retrying(&mut self, attempt: u32, of: u32, wait_seconds: u64, cause: String) {
        self.withdraw();
        self.retried = true;
        self.progress.push(Progress::Retrying { attempt, of, wait_seconds, cause });
    }

    /// A request failed in a program that cannot be told how often to try: it gets our number.
    pub fn stumble(&mut self, failure: Failure, wait_seconds: u64) {
        self.stumbles += 1;
        if self.stumbles < ATTEMPTS {
            self.retrying(self.stumbles + 1, ATTEMPTS, wait_seconds, failure.cause);
        } else {
            self.give_up(failure);
        }
    }

    pub fn judge(&self, status: Option<u16>, said: &str) -> Failure {
        fault::judge(status, said, self.facts.login)
    }

    pub fn fail(&mut self, failure: Failure) {
        self.verdict = Some(Err(failure));
    }

    /// Fails, and stops a program that would go on.
    pub fn give_up(&mut self, failure: Failure) {
        self.fail(failure);
        self.given_up = true;
    }

    /// Takes in one line of the program's output, and says whether to keep listening.
    pub fn read(
        &mut self,
        dialect: &dyn Dialect,
        is_stderr: bool,
        line: &[u8],
        reporter: &mut Reporter,
    ) -> ControlFlow<()> {
        if is_stderr {
            dialect.read_stderr(&String::from_utf8_lossy(line), self);
        } else if let Ok(event) = serde_json::from_slice(line) {
            dialect.read(&event, self);
        }
        self.pass_on(reporter)
    }

    /// Reports what is new, and says whether to keep listening.
    fn pass_on(&mut self, reporter: &mut Reporter) -> ControlFlow<()> {
        self.progress.drain(..).for_each(|progress| reporter.send(progress));
        if reporter.overflowed() {
            self.give_up(attempt::too_long());
        }
        if self.given_up { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn outcome(&mut self, ended: Result<Option<Ended>, Failure>) -> Outcome {
        let failure = match (ended, self.verdict.take()) {
            (Ok(Some(ended)), Some(Ok(()))) if ended.status.success() => {
                return Ok(Reply {
                    text: std::mem::take(&mut self.text),
                    usage: self.usage,
                    ..Reply::default()
                });
            }
            (Err(failure), _) | (_, Some(Err(failure))) => failure,
            (Ok(Some(ended)), _) => self.crash(&ended),
            (Ok(None), _) => fault::unfinished_stream(),
        };
        let again = failure.kind == FailureKind::Outage && !self.retried;
        Err(Setback {
            failure: Failure { usage: self.usage, ..failure },
            retry: if again { Retry::Soon } else { Retry::Never },
        })
    }

    /// With no event to go by, stderr may still tell of a missing login or of another version.
    fn crash(&self, ended: &Ended) -> Failure {
        let crash = ended.crash(self.facts.title);
        let stderr = ended.stderr.to_lowercase();
        let remedy =
            if ["unknown option", "unknown argument", "unexpected argument", "unrecognized flag"]
                .iter()
                .any(|phrase| stderr.contains(phrase))
            {
                Some(format!("Update it: `npm install -g {}`.", self.facts.package))
            } else {
                let judged = self.judge(None, &crash.cause);
                if judged.kind == FailureKind::Setup { judged.remedy } else { None }
            };
        match remedy {
            Some(remedy) => Failure::new(FailureKind::Setup, crash.cause).remedy(remedy),
            None => crash,
        }
    }
}

pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The sum of the numbers at these JSON pointers.
pub(super) fn sum(value: &Value, pointers: &[&str]) -> u64 {
    pointers
        .iter()
        .filter_map(|pointer| value.pointer(pointer)?.as_u64())
        .fold(0, u64::saturating_add)
}

pub(super) fn number<T: TryFrom<u64>>(value: &Value) -> Option<T> {
    value.as_u64()?.try_into().ok()
}

/// The number that follows `words` in a message.
pub(super) fn number_after<T: std::str::FromStr>(message: &str, words: &str) -> Option<T> {
    let (_, rest) = message.split_once(words)?;
    let rest = rest.trim_start_matches([' ', ':']);
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::ExitStatus;

    use super::*;
    use crate::backend::agent::Program;
    use crate::fuzz::Fuzzer;
    use crate::secrets::Secrets;

    /// Every recording is read as each of the four programs, on both pipes.
    #[test]
    fn fuzz_agent_streams() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/recordings");
        let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
        let mut recordings: Vec<_> = files.map(|file| fs::read_to_string(file).unwrap()).collect();
        recordings.sort();
        let fuzzer = Fuzzer {
            samples: &recordings.iter().map(String::as_str).collect::<Vec<_>>(),
            words: &[
                "result",
                "error",
                "\\u001b[2J",
                "Reconnecting... ",
                "(",
                ")",
                "/",
                "status 4",
                "Attempt 1 Retrying after ",
            ],
            cases: 300,
        };
        fuzzer.run(|stream| {
            let mut understood = false;
            for dialect in Program::ALL.map(Program::dialect) {
                let mut show = |progress| {
                    if let Progress::Text(words) | Progress::Status(words) = progress {
                        assert!(!words.contains('\x1b'));
                    }
                };
                let mut reporter = Reporter::new(&mut show, Secrets::default());
                let mut reading = Reading::new(dialect.facts(), Usage::default());
                for line in stream.lines() {
                    dialect.read_stderr(line, &mut reading);
                    dialect.read(&serde_json::from_str(line).unwrap_or_default(), &mut reading);
                    let _ = reading.pass_on(&mut reporter);
                }
                let session = reading.session.as_deref().unwrap_or_default();
                assert!(!session.starts_with('-') && !session.contains(['/', '*', '.']));
                understood |= reading.verdict.is_some();
                let ended = Ended { status: ExitStatus::default(), stderr: stream.to_owned() };
                if reading.outcome(Ok(Some(ended))).is_ok() {
                    let marks = ["result", "turn.completed", "step_finish"];
                    assert!(marks.iter().any(|mark| stream.contains(mark)));
                }
            }
            understood
        });
    }
}
