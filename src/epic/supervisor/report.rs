//! The reports: when one is due, and its words.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::event::Cause;
use super::plan::STORY_TIME;
use super::{Ending, Event, HOUR, MINUTE, Millis, Outcome, Question, SECOND, Supervisor, Tally};
use crate::text::{self, count, one_line, shorten};

const BRIEF_FINDINGS: usize = 3;
const BRIEF_CHARS: usize = 160;

/// Its JSON is what a webhook gets.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "report", rename_all = "kebab-case")]
pub enum Report {
    Bootstrap {
        resumed: bool,
        epics: Vec<String>,
        stories: usize,
        layout: String,
        estimate_seconds: u64,
        left: Vec<String>,
    },
    Approved {
        story: String,
        retries: u32,
        reviewed: bool,
        /// The rows of GAIA's review gate that have yet to pass.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        open_reviews: Vec<String>,
        /// The `.env` files and private keys that stay on disk, in no commit.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        secret_files: Vec<String>,
    },
    Retry {
        story: String,
        retry: u32,
        of: u32,
        findings: Vec<String>,
    },
    /// The retry limit, or another reason to ask.
    Escalation(Question),
    /// The same trouble, under `--on-failure continue`.
    Failed(Question),
    EpicFinished {
        epic: String,
        tally: Tally,
        seconds: u64,
        retrospective: Option<String>,
    },
    Error {
        cause: String,
    },
    End {
        tally: Tally,
        seconds: u64,
        stopped: bool,
        /// The stories that were not run, since one that they depend on was not approved.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        waiting: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        secret_files: Vec<String>,
    },
}

impl Supervisor {
    /// Asked before `event` is applied.
    pub(super) fn report_on(&self, event: &Event, now: Millis) -> Option<Report> {
        let failure = || Some(Report::Failed(self.job.as_ref()?.failure.clone()?.1));
        Some(match event {
            Event::Started { start, .. } => {
                let plan = &start.plan;
                Report::Bootstrap {
                    resumed: self.begun.is_some(),
                    epics: plan.epics.iter().map(|epic| epic.id.clone()).collect(),
                    stories: plan.stories().count(),
                    layout: start.layout.clone(),
                    estimate_seconds: plan.estimate() / SECOND,
                    left: plan.left.clone(),
                }
            }
            Event::Finished { key, finish, .. } => {
                let (used, of) = (self.job.as_ref()?.retries_used(), self.policy().max_retries);
                match &finish.outcome {
                    Outcome::Rework(findings) if used < of => Report::Retry {
                        story: key.subject(),
                        retry: used + 1,
                        of,
                        findings: in_brief(findings),
                    },
                    _ => return None,
                }
            }
            Event::StoryClosed { story, ending: Ending::Approved } => Report::Approved {
                story: story.clone(),
                retries: self.job.as_ref()?.retries(),
                secret_files: self.observed.secret_files.clone(),
                reviewed: self.policy().review,
                open_reviews: self.job.as_ref()?.open_reviews.clone(),
            },
            Event::StoryClosed { ending: Ending::Failed, .. } => failure()?,
            Event::Heeded { .. } if !self.is_answered() => failure()?,
            Event::Escalated { question } => Report::Escalation(question.clone()),
            Event::EpicClosed => {
                let epic = self.epic.as_ref()?;
                Report::EpicFinished {
                    epic: epic.id.clone(),
                    tally: self.tally(Some(&epic.id)),
                    seconds: now.saturating_sub(epic.since) / SECOND,
                    retrospective: epic
                        .lessons
                        .as_deref()
                        .map(|lessons| shorten(&one_line(lessons), 2 * BRIEF_CHARS)),
                }
            }
            Event::Ended => Report::End {
                tally: self.tally(None),
                seconds: now.saturating_sub(self.begun?) / SECOND,
                stopped: self.stopped,
                waiting: self
                    .stories_to_go()
                    .filter(|story| !self.may_start(story))
                    .map(|story| story.waiting())
                    .collect(),
                secret_files: self.observed.secret_files.clone(),
            },
            _ => return None,
        })
    }

    /// What happened to the active epic's stories in this run, as a Markdown list.
    pub fn facts(&self) -> String {
        let mut facts = format!("In this run: {}.\n", self.tally(self.active_epic()));
        for story in self
            .closed_stories
            .iter()
            .filter(|story| Some(story.epic.as_str()) == self.active_epic())
        {
            let ending = match story.ending {
                Ending::Approved => "completed",
                Ending::Failed => "failed",
                Ending::Skipped => "skipped",
                Ending::TakenOver => "taken over by the team",
            };
            facts +=
                &format!("\n- {}: {ending}, {}", story.key, count(story.retries as usize, "retry"));
            if story.ending == Ending::Approved && !story.findings.is_empty() {
                facts += ", last sent back for:";
            }
            for finding in in_brief(&story.findings) {
                facts += &format!("\n  - {finding}");
            }
        }
        facts.trim_end().to_owned()
    }
}

fn in_brief(findings: &[String]) -> Vec<String> {
    let first = findings.iter().take(BRIEF_FINDINGS);
    let more = findings.len().checked_sub(BRIEF_FINDINGS).filter(|more| *more > 0);
    first
        .map(|finding| shorten(&one_line(finding), BRIEF_CHARS))
        .chain(more.map(|more| format!("and {more} more")))
        .collect()
}

/// `45 s`, `12 min`, `2 h 05 min`
pub fn duration(time: Millis) -> String {
    match time {
        ..MINUTE => format!("{} s", time / SECOND),
        MINUTE..HOUR => format!("{} min", time / MINUTE),
        _ => format!("{} h {:02} min", time / HOUR, time % HOUR / MINUTE),
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { completed, failed, skipped, retries } = self;
        write!(
            f,
            "{completed} completed, {failed} failed, {skipped} skipped, {}",
            count(*retries as usize, "retry")
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bootstrap { resumed, epics, stories, layout, estimate_seconds, left } => {
                write!(
                    f,
                    "{}: {} and {} to go, from {layout}. Roughly {}, at {} a story.",
                    if *resumed { "Going on" } else { "Starting" },
                    count(epics.len(), "epic"),
                    count(*stories, "story"),
                    duration(estimate_seconds * SECOND),
                    duration(STORY_TIME),
                )?;
                if left.is_empty() {
                    Ok(())
                } else {
                    write!(f, "\n  Left alone: {}", in_brief(left).join(", "))
                }
            }
            Self::Approved { story, retries, reviewed, open_reviews, secret_files } => {
                write!(
                    f,
                    "{} {story}",
                    if *reviewed { "Approved" } else { "Completed, unreviewed," }
                )?;
                match retries {
                    0 => f.write_str("."),
                    _ => write!(f, " after {}.", count(*retries as usize, "retry")),
                }?;
                if !open_reviews.is_empty() {
                    write!(f, "\n  It {}", crate::epic::review_gate::resting(open_reviews))?;
                }
                name_secrets(secret_files, "\n  ", "", f)
            }
            Self::Retry { story, retry, of, findings } => {
                write!(f, "{story} needs rework: retry {retry} of {of}.")?;
                findings.iter().try_for_each(|finding| write!(f, "\n  - {finding}"))
            }
            Self::Escalation(question) => write!(f, "Decision needed: {question}"),
            Self::Failed(question) if question.cause == Cause::RetryLimit => {
                write!(f, "Retry limit, going on: {question}")
            }
            Self::Failed(question) => write!(f, "Failed, going on: {question}"),
            Self::EpicFinished { epic, tally, seconds, retrospective } => {
                write!(f, "Epic {epic} finished in {}: {tally}.", duration(seconds * SECOND))?;
                (retrospective.iter().filter(|brief| !brief.is_empty()))
                    .try_for_each(|brief| write!(f, "\n  {brief}"))
            }
            Self::Error { cause } => write!(f, "The run cannot go on: {cause}"),
            Self::End { tally, seconds, stopped, waiting, secret_files } => {
                if !waiting.is_empty() {
                    writeln!(f, "Not run: {}", text::some_of(waiting))?;
                }
                name_secrets(secret_files, "", "\n", f)?;
                let how = if *stopped { "stopped" } else { "finished" };
                write!(f, "Run {how} after {}: {tally}.", duration(seconds * SECOND))
            }
        }
    }
}

fn name_secrets(
    files: &[String],
    before: &str,
    after: &str,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    if files.is_empty() {
        return Ok(());
    }
    write!(f, "{before}Left on disk and not committed, as secrets: {}{after}", text::some_of(files))
}
