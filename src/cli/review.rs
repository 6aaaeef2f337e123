//! `gaia-party review`

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Global, output, story};
use crate::epic::Status;
use crate::epic::git::Git;
use crate::epic::layout::Layout;
use crate::epic::parties::hold::{LOGS, kickoff_file, subject};
use crate::epic::parties::{Finding, Outcome, StoryKind};
use crate::epic::standalone_review::{self, Conclusion, Source};
use crate::epic::story::unticked_tasks;
use crate::epic::worker::Worker;
use crate::error::{Exit, Result};
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The story's file, or its id; without one, what is staged or else the branch is reviewed by itself
    story_file: Option<PathBuf>,
    /// Print the verdict and the findings as JSON
    #[arg(long, conflicts_with = "verbose")]
    json: bool,
    /// Review all that has changed since the branch left this revision, instead of what is staged
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Let the dev back end mend what must be fixed, and review again
    #[arg(long)]
    fix: bool,
    /// Who mends: an agent program or cmd:COMMAND [default: --backend]
    #[arg(long, value_name = "BACKEND", requires = "fix")]
    dev_backend: Option<String>,
    /// How many times to mend and review again [default: 3]
    #[arg(long, value_name = "N", requires = "fix")]
    max_retries: Option<String>,
    /// The board, where it is not found
    #[arg(long, value_name = "FILE")]
    status_file: Option<PathBuf>,
    #[command(flatten)]
    party: story::Args,
}

#[derive(Default, Serialize)]
struct VerdictJson<'a> {
    verdict: &'a str,
    signal: String,
    story: Option<&'a str>,
    base: Option<&'a str>,
    findings: Vec<FindingJson>,
    /// What the reviewers did not get to read.
    notes: Vec<String>,
    open_reviews: Vec<String>,
}

#[derive(Serialize)]
struct FindingJson {
    #[serde(flatten)]
    finding: Finding,
    must_fix: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace()?;
    workspace.set_given([
        ("epic.dev_backend", args.dev_backend.clone()),
        ("epic.max_retries", args.max_retries.clone()),
    ])?;
    let path =
        args.story_file.as_ref().map(|given| story::locate(&workspace, given)).transpose()?;
    let layout = Layout::find(&workspace.project, args.status_file.as_deref())?;
    if path.is_some() && layout.board_file.is_some() {
        layout.board()?;
    }
    let own = path.iter().flat_map(|path| {
        [path.clone(), kickoff_file(path)].into_iter().chain(layout.board_file.clone())
    });
    let source = Source {
        git: Git::open(&workspace.project.root)?,
        base: args.base.clone(),
        project: workspace.project.clone(),
        story: path.clone(),
        leave_out: own.chain([workspace.project.root.join(LOGS)]).collect(),
    }
    .or_the_branch()?;
    let key = source.subject()?.key;
    let mut verdict = VerdictJson {
        story: path.as_ref().map(|_| key.as_str()),
        base: source.base.as_deref(),
        verdict: "nothing-to-review",
        ..VerdictJson::default()
    };
    let Some(diff) = source.diff()? else {
        if args.json {
            output::json(&verdict)?
        } else {
            output::line("Nothing to review: only records, ticks and statuses are staged.")?
        }
        return Ok(Exit::Done);
    };
    if let (Some(base), None) = (&source.base, &args.base) {
        output::warn(format_args!(
            "Nothing is staged, so all that differs from {base} is reviewed."
        ));
    }
    // With no story there is no record to hold these.
    diff.notes.iter().filter(|_| path.is_none()).for_each(output::warn);
    verdict.notes = diff.notes;
    let mut party = args.party.clone();
    party.is_json = args.json;
    party.hold(global, workspace, StoryKind::Review, async |team| {
        let mut fixer =
            if args.fix { Some(standalone_review::fixer(team.workspace).await?) } else { None };
        let mut held = |outcome: &Outcome| {
            party.write(&source.project, outcome)?;
            outcome.failure.clone().map(story::not_held).iter().for_each(output::warn);
            let remarks = outcome.remarks.iter().filter(|_| path.is_none());
            outcome
                .findings
                .iter()
                .chain(remarks)
                .filter(|_| !args.json)
                .try_for_each(|finding| output::line(format_args!("  {finding}")))
        };
        let reviewed = standalone_review::review(
            team,
            &source,
            fixer.as_mut().map(|worker| worker as &mut dyn Worker),
            &mut held,
        )
        .await;
        if let Some(worker) = &mut fixer {
            worker.close().await;
        }
        let Conclusion { signal, status, outcome } = reviewed?;
        if let (Some(path), Some(status)) = (&path, status) {
            verdict.open_reviews = mark(&source, &layout, path, status)?;
        }
        if args.json {
            let listed = |findings: Vec<Finding>, must_fix: bool| {
                findings.into_iter().map(move |finding| FindingJson { finding, must_fix })
            };
            verdict.findings =
                listed(outcome.findings, true).chain(listed(outcome.remarks, false)).collect();
            verdict.verdict = match status {
                Some(Status::Done) => "approved",
                Some(_) => "needs-rework",
                None => "no-verdict",
            };
            verdict.signal = signal;
            output::json(&verdict)?;
        } else {
            output::line(signal)?;
        }
        Ok(if status == Some(Status::Done) { Exit::Done } else { Exit::Failed })
    })
}

/// Gives the story the status that its review has earned, and returns the reviews that GAIA still wants.
fn mark(source: &Source, layout: &Layout, path: &Path, status: Status) -> Result<Vec<String>> {
    let story = subject(&source.project, path)?;
    let mut open_reviews = Vec::new();
    match (status, unticked_tasks(&story.text)) {
        (Status::Done, 0) => open_reviews = layout.approve(&story.key, path)?,
        (Status::Done, open) => output::warn(format_args!(
            "The story keeps its status, as it has {}.",
            text::count(open, "unticked task")
        )),
        _ => layout
            .record_review(path, false)
            .and_then(|()| layout.set_status(&story.key, Some(path), status))?,
    }
    if !open_reviews.is_empty() {
        output::warn(format_args!(
            "The story {}",
            crate::epic::review_gate::resting(&open_reviews)
        ));
    }
    Ok(open_reviews)
}
