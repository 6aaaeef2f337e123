//! `gaia-party epic run`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::{Global, block_on, epic_lines, output, trust};
use crate::config::Workspace;
use crate::epic::runner as epic;
use crate::epic::runner::{Lock, OwnWorktree, Run, Setup, on_paperclip};
use crate::epic::supervisor::{Choice, OnFailure, Parties, RunRequest, Step};
use crate::error::{Error, Exit, Result};
use crate::party::messages;
use crate::session::Signals;
use crate::tui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The one epic to take; without it, every open epic in turn
    epic: Option<String>,
    /// Who writes stories and code: claude, codex, opencode, gemini-cli or cmd:COMMAND
    #[arg(long, value_name = "BACKEND")]
    dev_backend: Option<String>,
    /// Who reviews, and writes the UAT document and the retrospective
    #[arg(long, value_name = "BACKEND")]
    qa_backend: Option<String>,
    /// A shell command that must pass before a story is reviewed
    #[arg(long, value_name = "COMMAND")]
    test_command: Option<String>,
    /// Let the dev worker also run commands that start with this; repeats
    #[arg(long, value_name = "COMMAND")]
    allow_command: Vec<String>,
    /// Print the plan and the casts; call and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave the stories before this one alone
    #[arg(long, value_name = "ID")]
    start_from: Option<String>,
    /// Take only this story
    #[arg(long, value_name = "ID", conflicts_with_all = ["start_from", "max_stories"])]
    story: Option<String>,
    /// Stop after this many stories
    #[arg(long, value_name = "N")]
    max_stories: Option<NonZeroUsize>,
    /// Stop, and ask, once the run has used this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<String>,
    /// Work in a git worktree and on a branch of the run's own, and leave this checkout alone
    #[arg(long)]
    worktree: bool,
    /// Also skip a story whose file says it is done
    #[arg(long)]
    skip_done: bool,
    /// Take a story as done without a review
    #[arg(long, conflicts_with = "party_review")]
    skip_review: bool,
    /// Make no commits, not even the patrol's
    #[arg(long)]
    no_commit: bool,
    /// What to do when a story fails for good [default: escalate]
    #[arg(long, value_name = "WHAT")]
    on_failure: Option<OnFailure>,
    /// How often a story goes back to the dev worker [default: 3]
    #[arg(long, value_name = "N")]
    max_retries: Option<u32>,
    /// How long a task may take, in seconds or as 45m [default: 1h]
    #[arg(long, value_name = "TIME")]
    task_timeout: Option<String>,
    /// How often the patrol looks [default: 15m]
    #[arg(long, value_name = "TIME")]
    patrol_interval: Option<String>,
    /// Post each report here, as JSON
    #[arg(long, value_name = "URL")]
    webhook: Option<String>,
    /// Run the dev worker and QA as agents on this Paperclip server
    #[arg(long, value_name = "URL")]
    paperclip: Option<String>,
    /// The git remote through which tasks travel to a worker on another machine
    #[arg(long, value_name = "REMOTE")]
    scratch_remote: Option<String>,
    /// Print lines instead of showing the dashboard
    #[arg(long)]
    plain: bool,
    /// Among the lines, also print the workers' replies, statuses and commits
    #[arg(short, long)]
    verbose: bool,
    /// Refused: a run is sequential
    #[arg(long, hide = true)]
    parallel: bool,
    #[command(flatten)]
    party: PartyArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Parties")]
struct PartyArgs {
    /// Hold a kickoff party before each story
    #[arg(long)]
    party_kickoff: bool,
    /// Have the review party take the place of QA's review
    #[arg(long)]
    party_review: bool,
    /// Ask the failure party's advice when a story fails
    #[arg(long)]
    party_failure: bool,
    /// Have the retrospective party take the place of QA's retrospective
    #[arg(long)]
    party_retro: bool,
    /// All four
    #[arg(long)]
    party_all: bool,
    /// Their cast, instead of each one's own
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    party_agents: Vec<String>,
}

pub fn run(global: &Global, args: &Args, status_file: Option<&Path>) -> Result<Exit> {
    if args.parallel {
        output::warn(messages::PARALLEL_REFUSED);
    }
    let mut workspace = global.workspace()?;
    if let Some(url) = &args.webhook {
        workspace.set("epic.webhook", url)?;
    }
    let checkout = workspace.project.clone();
    let status_file = status_file.map(|path| checkout.locate(path));
    let mut worktree =
        if args.worktree { OwnWorktree::in_use(&checkout) } else { OwnWorktree::meant(&checkout) };
    if args.worktree && !args.dry_run && worktree.is_none() {
        // Asked here, so that the answer is kept for the project and not for one worktree.
        trust::confirm(&mut workspace, &[])?;
        workspace.set_given([("epic.paperclip", args.paperclip.clone())])?;
        block_on(on_paperclip::connect(&workspace))?;
        worktree = Some(OwnWorktree::create(&checkout)?);
    }
    let Some(worktree) = worktree else {
        return run_in(workspace, global, args, status_file);
    };
    output::warn(worktree.whereabouts());
    let status_file = status_file.map(|path| worktree.project.root.join(checkout.relative(&path)));
    let exit = workspace
        .move_to(worktree.project.clone())
        .and_then(|()| run_in(workspace, global, args, status_file));
    worktree.tidy().map_or(Ok(()), output::line)?;
    exit
}

fn run_in(
    workspace: Workspace,
    global: &Global,
    args: &Args,
    status_file: Option<PathBuf>,
) -> Result<Exit> {
    loop {
        if let Some(exit) = sit(workspace.clone(), global, args, status_file.clone())? {
            return Ok(exit);
        }
    }
}

/// One sitting of the run. `None` means that it has waited for an answer, and now has one.
fn sit(
    mut workspace: Workspace,
    global: &Global,
    args: &Args,
    status_file: Option<PathBuf>,
) -> Result<Option<Exit>> {
    let request = RunRequest { status_file, ..args.request(global) };
    // Locked first, so that a second run is told of the first and not of its unfinished work.
    let lock = if args.dry_run { None } else { Lock::take(&workspace.project)? };
    if lock.is_some() {
        epic::recover(&workspace.project)?.iter().for_each(output::warn);
        block_on(on_paperclip::take_answer(&workspace.project))?.iter().for_each(output::warn);
    }
    let unfinished = epic::unfinished(&workspace.project)?;
    let mut warnings = Vec::new();
    let request = epic::settle(&mut workspace, request, unfinished.as_ref(), &mut warnings)?;
    if !args.dry_run {
        trust::confirm(&mut workspace, &[])?;
    } else if !workspace.pending_consent(&[]).is_empty() {
        warnings.push("Some of this project's settings wait for `gaia-party trust`, and are left out of this plan.".to_owned());
    }
    warnings.iter().for_each(output::warn);
    let mut setup = Setup::prepare(workspace, request, unfinished.as_ref(), args.dry_run)?;
    setup.warnings.iter().for_each(output::warn);
    if unfinished.is_none() && setup.start.plan.epics.is_empty() {
        output::line(epic_lines::nothing_to_do(&setup.start.plan))?;
        return Ok(Some(Exit::Done));
    }
    let Some(lock) = lock else {
        output::line(epic_lines::plan(&setup, unfinished.as_ref()))?;
        return Ok(Some(Exit::Done));
    };
    let guests: Vec<_> = setup.casts.iter().flat_map(|(_, cast)| cast.clone()).collect();
    trust::confirm(&mut setup.workspace, &guests)?;
    block_on(follow(setup, lock, args))
}

async fn follow(setup: Setup, lock: Lock, args: &Args) -> Result<Option<Exit>> {
    epic::try_signing(&setup).await?;
    let (project, company) =
        (setup.workspace.project.clone(), on_paperclip::company(&setup).await?);
    let (mut run, mut updates) = Run::open(setup, lock, company)?;
    if args.verbose {
        output::warn(format_args!("The journal is {}", run.journal().display()));
    }
    let mut lines = epic_lines::Lines::new(args.verbose);
    let shows_screen = !super::party::is_plain(args.plain);
    let followed = if shows_screen {
        let (reports, shown) = tui::watch_epic_run(&mut run, &mut updates).await;
        reports.iter().for_each(|report| lines.report(report));
        shown
    } else {
        lines.follow(&mut run, &mut updates).await
    };
    // Someone who has left the screen does not want to wait.
    let questions = run.questions().filter(|_| !shows_screen);
    let supervisor = run.close().await;
    lines.catch_up(&mut updates);
    match (supervisor.next(), followed) {
        (_, Err(error)) if error.exit() != Exit::Interrupted => Err(error),
        (Step::Over, _) if supervisor.tally(None).failed > 0 => Ok(Some(Exit::Failed)),
        (Step::Over, _) => Ok(Some(Exit::Done)),
        (Step::Ask(question), _) => {
            let of_story = supervisor.job().is_some_and(|job| job.story.is_some());
            let choices = Choice::ALL
                .map(|choice| {
                    let takes_note = of_story && choice == Choice::Rewrite;
                    let note = if takes_note { "; --note says how" } else { "" };
                    format!("\n  {:<11} {}{note}", choice.name(), supervisor.effect_of(choice))
                })
                .concat();
            let lead = if question.may_pass() {
                "Mend the cause and run `gaia-party epic run` again, or answer"
            } else {
                "Answer"
            };
            output::line(format_args!("{lead} with `gaia-party epic resolve CHOICE`:{choices}"))?;
            let Some(questions) = questions else { return Ok(Some(Exit::Waiting)) };
            output::line(
                "Waiting for that, or for an answer on Paperclip's board. Ctrl-C leaves the question open.",
            )?;
            let mut signals = Signals::new()?;
            tokio::select! {
                waited = on_paperclip::wait_for_answer(&project, &supervisor, &questions) => waited?,
                () = signals.recv() => return Ok(Some(Exit::Waiting)),
            }
            // Another `epic run` may have taken it to its end.
            Ok(epic::unfinished(&project)?.is_none().then_some(Exit::Done))
        }
        _ => Err(Error::interrupted()
            .hint("Nothing is lost, and `gaia-party epic run` goes on from here.")),
    }
}

impl Args {
    fn request(&self, global: &Global) -> RunRequest {
        let PartyArgs { party_all: all, .. } = self.party;
        let settings = global.settings().into_iter().chain([
            ("epic.dev_backend", self.dev_backend.clone()),
            ("epic.qa_backend", self.qa_backend.clone()),
            ("epic.test_command", self.test_command.clone()),
            ("epic.max_retries", self.max_retries.map(|retries| retries.to_string())),
            ("epic.max_tokens", self.max_tokens.clone()),
            ("epic.paperclip", self.paperclip.clone()),
            ("epic.scratch_remote", self.scratch_remote.clone()),
            ("epic.task_timeout", self.task_timeout.clone()),
            ("epic.patrol_interval", self.patrol_interval.clone()),
        ]);
        RunRequest {
            epic: self.epic.clone(),
            start_from: self.start_from.clone(),
            story: self.story.clone(),
            max_stories: self.max_stories.map(NonZeroUsize::get),
            worktree: self.worktree,
            status_file: None,
            skip_done: self.skip_done,
            skip_review: self.skip_review,
            no_commit: self.no_commit,
            on_failure: self.on_failure,
            parties: Parties {
                kickoff: all || self.party.party_kickoff,
                review: all || self.party.party_review,
                failure: all || self.party.party_failure,
                retro: all || self.party.party_retro,
            },
            party_agents: self.party.party_agents.clone(),
            settings: settings
                .into_iter()
                .filter_map(|(name, value)| Some((name.to_owned(), value?)))
                .collect(),
            allowed_commands: self.allow_command.clone(),
            webhook: self.webhook.is_some(),
        }
    }
}
