//! All that is found out before a run starts. Nothing here calls a model or writes a file.

use std::path::{Path, PathBuf};

use super::ownership::has_only_new_records;
use super::prompts;
use super::story_facts::Files;
use crate::backend::Spec;
use crate::config::{Settings, Workspace};
use crate::epic::git::Git;
use crate::epic::layout::Layout;
use crate::epic::paperclip;
use crate::epic::parties::StoryKind;
use crate::epic::parties::hold::cast;
use crate::epic::supervisor::{Parties, Plan, Policy, RunRequest, SECOND, Start, Supervisor};
use crate::error::{Error, Result};
use crate::roster::Guest;
use crate::secrets;
use crate::text::{self, count};

pub struct Setup {
    pub workspace: Workspace,
    pub(super) layout: Layout,
    pub(super) git: Git,
    pub start: Start,
    /// Those of `--allow-command`, whole. The journal has them without their secrets.
    pub(super) allowed_commands: Vec<String>,
    pub dev: Spec,
    pub qa: Spec,
    /// Of the parties.
    pub party_backend: Spec,
    pub casts: Vec<(StoryKind, Vec<Guest>)>,
    pub warnings: Vec<String>,
}

impl Setup {
    /// A run that goes on with an `unfinished` one leaves a dirty worktree to the patrol.
    pub fn prepare(
        workspace: Workspace,
        mut request: RunRequest,
        unfinished: Option<&Supervisor>,
        dry_run: bool,
    ) -> Result<Self> {
        let mut warnings = Vec::new();
        let settings = &workspace.settings;
        let first = |names: &[&Option<String>]| -> Result<Spec> {
            let name = names.iter().find_map(|name| name.as_ref());
            name.map_or(Ok(Spec::default()), |name| name.parse())
        };
        let (general, epic) = (&settings.backend, &settings.epic);
        let dev = first(&[&epic.dev_backend, general])?;
        let qa = first(&[&epic.qa_backend, general, &epic.dev_backend])?;
        // A party is held on this machine.
        let here = |name: &Option<String>| name.clone().filter(|name| !name.starts_with("worker:"));
        let party_backend = first(&[general, &here(&epic.qa_backend), &here(&epic.dev_backend)])?;
        let mut policy = policy(&request, settings);

        let layout = Layout::find(&workspace.project, request.status_file.as_deref())?;
        let board = layout.board();
        let git = Git::open(&workspace.project.root);
        let mut lacks = missing_plans(&layout);
        lacks.extend(board.as_ref().err().cloned());
        match (&git, unfinished) {
            (Err(error), _) => lacks.push(error.clone()),
            // The run would not work in this worktree.
            (Ok(_), None) if dry_run && request.worktree => {}
            (Ok(git), None) => {
                let unfit = unfit(git, policy.commit)?;
                lacks.extend(if unfit.is_some() {
                    unfit
                } else {
                    unclean(git, &workspace.project.root)?
                });
            }
            // It can be ended from anywhere, but what lies there is not its work.
            (Ok(git), Some(earlier)) if earlier.is_stopped() => {
                policy.commit &= astray(git, earlier).or(unfit(git, true)?).is_none()
            }
            (Ok(git), Some(earlier)) => {
                lacks.extend(astray(git, earlier).or(unfit(git, policy.commit)?))
            }
        }
        lacks.extend(prompts::check(&workspace.project));
        if !dev.edits_files() {
            let lack = Error::new(format!("The dev back end {} cannot edit files", dev.name()))
                .hint("Give --dev-backend claude, codex, opencode, gemini-cli or cmd:COMMAND.");
            // The plan is worth seeing before a back end has been chosen.
            if dry_run { warnings.push(lack.to_string()) } else { lacks.push(lack) }
        }
        let is_remote = dev.worker().or(qa.worker()).is_some();
        if epic.paperclip.is_some() {
            lacks.extend(paperclip::check_roles(&dev, &qa, epic.scratch_remote.as_deref()));
        } else if is_remote {
            lacks.push(
                Error::new("A worker on another machine is woken by Paperclip")
                    .hint("Give --paperclip URL."),
            );
        }
        if is_remote
            && git.as_ref().is_ok_and(|git| git.ignores(&layout.story_files().place("1-1")))
        {
            lacks.push(
                Error::new(
                    "git ignores the stories, so they cannot travel to a worker on another machine",
                )
                .hint("Take their folder out of .gitignore, and commit it."),
            );
        }
        if !lacks.is_empty() {
            let list: String = lacks
                .iter()
                .map(|lack| format!("\n- {}", lack.to_string().replace('\n', "\n  ")))
                .collect();
            return Err(Error::new(format!("The run cannot start:{list}")));
        }
        let (board, git) = (board?, git?);

        let found = Files::new(&workspace, &layout);
        let plan = Plan::of(&board, &request, &found)?;
        for epic in
            plan.epics.iter().filter(|epic| epic.stories.iter().any(|story| !story.has_file))
        {
            if layout.epic_text(&epic.id)?.is_none() {
                warnings.push(format!("No heading or file of the plans is named for epic {}, so its stories rest on what the dev worker finds.", epic.id));
            }
        }
        let reviewer = if policy.parties.review { &party_backend } else { &qa };
        if policy.review && reviewer.is_local() {
            warnings.push("The embedded model is too small to review code. Choose another with --qa-backend or --backend.".to_owned());
        } else if policy.review
            && dev.edits_files()
            && is_same_model(&dev, &qa)
            && !policy.parties.review
        {
            warnings.push("QA uses the same model as the dev worker, and will miss what it misses. Choose another with --qa-backend.".to_owned());
        }
        if policy.commit && !git.knows_author() {
            warnings.push("git does not know who you are, and will refuse to commit. Set user.name and user.email with `git config`.".to_owned());
        }
        if !request.party_agents.is_empty() && policy.parties == Parties::default() {
            warnings.push("--party-agents has no effect, as no party is held. Add --party-all, or the flag of one party.".to_owned());
        }
        let Parties { kickoff, review, failure, retro } = policy.parties;
        let casts = [
            (StoryKind::Kickoff, kickoff),
            (StoryKind::Review, review),
            (StoryKind::Diagnose, failure),
            (StoryKind::Retro, retro),
        ]
        .into_iter()
        .filter(|(_, held)| *held)
        .map(|(kind, _)| Ok((kind, cast(&workspace, kind, &request.party_agents)?)));
        let (casts, known) = (casts.collect::<Result<_>>()?, workspace.project.secrets());
        let storable = request
            .allowed_commands
            .iter()
            .map(|command| secrets::storable(command, &known))
            .collect();
        Ok(Self {
            casts,
            allowed_commands: std::mem::replace(&mut request.allowed_commands, storable),
            start: Start {
                layout: describe(&workspace, &layout),
                request,
                policy,
                plan,
                missing: None,
                branch: git.branch(),
            },
            workspace,
            layout,
            git,
            dev,
            qa,
            party_backend,
            warnings,
        })
    }
}

fn policy(request: &RunRequest, settings: &Settings) -> Policy {
    let party = &settings.party;
    let mut parties = request.parties.with(Parties {
        kickoff: party.kickoff.enabled,
        review: party.review.enabled,
        failure: party.failure_analysis.enabled && party.failure_analysis.auto_trigger,
        retro: party.retrospective.enabled,
    });
    parties.review &= !request.skip_review;
    Policy {
        max_retries: settings.epic.max_retries,
        max_tokens: settings.epic.max_tokens,
        task_timeout: settings.epic.task_timeout * SECOND,
        patrol_interval: settings.epic.patrol_interval * SECOND,
        on_failure: request.on_failure.unwrap_or_default(),
        review: !request.skip_review,
        commit: !request.no_commit,
        parties,
    }
}

fn missing_plans(layout: &Layout) -> Vec<Error> {
    let plans = [
        (layout.prd.is_none(), "PRD", "prd.md or SPEC.md"),
        (layout.architecture.is_none(), "architecture", "architecture.md"),
        (layout.epic_files.is_empty(), "epic source", "epics.md, epics-and-stories.md or epics/"),
    ];
    let missing = plans.into_iter().filter(|(missing, ..)| *missing);
    missing
        .map(|(_, what, name)| {
            Error::new(format!("This project has no {what}"))
                .hint(format!("Put {name} in _bmad-output/planning-artifacts or docs."))
        })
        .collect()
}

fn unclean(git: &Git, root: &Path) -> Result<Option<Error>> {
    let now = git.snapshot()?;
    let mut changes = git.changed(&git.head_or_empty()?, &now.tree, &[])?;
    changes.extend(now.build_output);
    changes
        .retain(|file| git.top().join(file).starts_with(root) && !has_only_new_records(git, file));
    Ok((!changes.is_empty()).then(|| {
        let changed = count(changes.len(), "uncommitted change");
        Error::new(format!(
            "The git worktree is not clean, with {changed}: {}",
            text::some_of(&changes)
        ))
        .hint("Commit your work first, so that it is not taken for a story's.")
    }))
}

/// Why no run can work in this worktree as it is.
fn unfit(git: &Git, commits: bool) -> Result<Option<Error>> {
    Ok(if git.is_merging()? {
        Some(
            Error::new("The git worktree has unresolved conflicts, or a merge under way")
                .hint("Finish or abort the merge first."),
        )
    } else if commits && git.branch().is_none() {
        Some(
            Error::new("HEAD is detached, so the run's commits would be on no branch")
                .hint("Make one with `git switch -c NAME`, or add --no-commit."),
        )
    } else {
        None
    })
}

/// Why the worktree is no place for an unfinished run's commits.
pub(super) fn astray(git: &Git, earlier: &Supervisor) -> Option<Error> {
    let branch =
        earlier.start().branch.as_ref().filter(|branch| git.branch().as_ref() != Some(branch))?;
    let error = Error::new(format!("An unfinished run is on another branch, {branch}"));
    Some(error.hint("Switch back to go on with it, or end it with `gaia-party epic resolve stop`."))
}

/// `claude:sonnet` and `opencode:anthropic/sonnet` are one model.
fn is_same_model(dev: &Spec, qa: &Spec) -> bool {
    let model = |spec: &Spec| Some(spec.name().rsplit_once([':', '/'])?.1.to_owned());
    dev == qa || model(dev).is_some_and(|name| Some(name) == model(qa))
}

/// The epic files, with shards named by their folder.
fn describe(workspace: &Workspace, layout: &Layout) -> String {
    let name =
        |file: &PathBuf| match file.ancestors().skip(1).take(2).find(|folder| {
            folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("epics"))
        }) {
            Some(folder) if folder != workspace.project.root => {
                format!("{}/", workspace.project.relative(folder))
            }
            _ => workspace.project.relative(file),
        };
    let mut names: Vec<_> = layout.epic_files.iter().map(name).collect();
    names.dedup();
    names.join(" and ")
}
