//! The command line: arguments in, an exit code out. One file a subcommand.

mod actions;
mod agenda;
mod ask;
mod call;
mod cast;
mod children;
mod completions;
mod connect;
mod diagnose;
mod doctor;
mod epic;
mod epic_lines;
mod epic_run;
mod epic_status;
mod epic_worker;
mod examples;
mod export;
mod forget;
mod gathering;
mod import;
mod invitation;
mod kickoff;
mod lines;
mod list;
mod man;
mod mcp;
mod output;
mod party;
mod plain;
mod proposals;
mod replay;
mod resume;
mod retro;
mod review;
mod room;
mod roster;
mod run;
mod settings;
mod stakeholder;
mod story;
mod trust;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::config::Workspace;
use crate::error::{Exit, Result};
use crate::store::Project;

/// Think with a room of AI personas.
#[derive(Debug, Parser)]
#[command(name = "gaia-party", version)]
#[command(override_usage = "gaia-party [OPTIONS] [TOPIC]\n       gaia-party <COMMAND> [OPTIONS]")]
struct Cli {
    #[command(flatten)]
    party: party::Args,
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Option<Command>,
}

/// The flags that every command takes.
#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Everywhere")]
struct Global {
    /// The project's folder [default: the nearest project at or above the current folder]
    #[arg(short = 'C', long, global = true, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Who speaks: local[:MODEL], openai:MODEL, anthropic:MODEL, gemini:MODEL, ollama:MODEL,
    /// claude, codex, opencode, gemini-cli or cmd:COMMAND
    #[arg(long, global = true)]
    backend: Option<String>,
    /// The address of an HTTP back end, such as http://localhost:8000/v1
    #[arg(long, global = true, value_name = "URL")]
    base_url: Option<String>,
    /// How long a turn may take
    #[arg(long, global = true, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: Option<u64>,
    /// The agent manifest to use instead of the project's
    #[arg(long, global = true, value_name = "FILE")]
    manifest: Option<PathBuf>,
}

impl Global {
    fn project(&self) -> Result<Project> {
        Project::open(self.project.as_deref())
    }
    /// The project with its settings, these flags on top. Warnings about them go to stderr.
    fn workspace(&self) -> Result<Workspace> {
        let workspace = self.quiet_workspace()?;
        workspace.warnings.iter().for_each(output::warn);
        Ok(workspace)
    }

    fn quiet_workspace(&self) -> Result<Workspace> {
        let project = self.project()?;
        let variable = |name: &str| std::env::var(name).ok();
        let mut workspace = Workspace::open(project, self.manifest.clone(), variable)?;

        workspace.set_given(self.settings())?;
        Ok(workspace)
    }

    fn settings(&self) -> [(&'static str, Option<String>); 3] {
        [
            ("backend", self.backend.clone()),
            ("base_url", self.base_url.clone()),
            ("timeout", self.timeout.map(|seconds| seconds.to_string())),
        ]
    }
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Hold a party with no questions, save it, and print the path
    Run(run::Args),
    /// Go on with the latest unfinished party, or the one named
    Resume(resume::Args),
    /// List this project's parties, finished or not
    List(list::Args),
    /// Delete a party's journal, with all that was said and attached; a saved transcript stays
    Forget(forget::Args),
    /// List who can be invited, or whom some invitation flags would invite
    Roster(roster::Args),
    /// Have Gaia propose the stakeholders whom a decision affects
    Cast(cast::Args),
    /// Create stakeholder personas, by hand or from a file
    #[command(subcommand)]
    Stakeholder(stakeholder::Command),
    /// List, show or save rooms: a guest list, a scene and settings under one name
    Room(room::Args),
    /// List or show agendas: the methods that a workshop can follow
    Agenda(agenda::Args),
    /// Show every setting, and where its value comes from
    Settings(settings::Args),
    /// Review and allow what this project's files ask to run or reach
    Trust(trust::Args),
    /// Play a saved party again, with no back end
    Replay(replay::Args),
    /// Write a saved party as Word, Markdown, JSON, CSV or one HTML page
    Export(export::Args),
    /// List the open action items of this project's parties, or tick them
    Actions(actions::Args),
    /// Plan a story with the architect, the developer and the test architect
    Kickoff(kickoff::Args),
    /// Review a story's code as a party; exits 1 unless it passes
    Review(review::Args),
    /// Find out why a story failed, and whether to retry, skip or escalate it
    Diagnose(diagnose::Args),
    /// Look back on an epic, and write the handoff for the next
    Retro(retro::Args),
    /// Follow a BMAD or GAIA board, or run its epics unattended
    Epic(epic::Args),
    /// Let Claude Code, Codex or OpenCode hold parties, by adding this program to its configuration
    Connect(connect::Args),
    /// Serve parties to a coding agent, over the Model Context Protocol on stdio
    Mcp,
    /// Check the guests, the settings and the back ends, and say how to mend each fault
    Doctor(doctor::Args),
    /// Print completions for a shell
    Completions(completions::Args),
    /// Write the manual pages into a folder
    Man(man::Args),
}

/// The whole command line, as help, completions and the manual describe it.
fn command() -> clap::Command {
    examples::attach(Cli::command(), "")
}

fn parse() -> Cli {
    let parsed = command().try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches));
    parsed.unwrap_or_else(|mut error| {
        let stray = error.get(ContextKind::InvalidArg).map(ToString::to_string);
        if error.kind() == ErrorKind::UnknownArgument
            && stray.is_some_and(|word| !word.starts_with('-'))
        {
            let tip = "put a topic, a name or a path of several words in quotation marks";
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        error.exit()
    })
}

pub fn main() -> ExitCode {
    let done = children::asked().map_or_else(|| dispatch(parse()), children::run);
    let exit = done.unwrap_or_else(|error| {
        output::warn(&error);
        error.exit()
    });
    ExitCode::from(exit as u8)
}

fn dispatch(cli: Cli) -> Result<Exit> {
    if cli.command.is_some() {
        cli.party.refuse_before_a_command()?;
    }
    match cli.command {
        Some(Command::Run(args)) => run::run(&cli.global, &args),
        Some(Command::Resume(args)) => resume::run(&cli.global, &args),
        Some(Command::List(args)) => list::run(&cli.global, &args),
        Some(Command::Forget(args)) => forget::run(&cli.global, &args),
        Some(Command::Replay(args)) => replay::run(&cli.global, &args),
        Some(Command::Export(args)) => export::run(&cli.global, &args),
        Some(Command::Actions(args)) => actions::run(&cli.global, &args),
        Some(Command::Kickoff(args)) => kickoff::run(&cli.global, &args),
        Some(Command::Review(args)) => review::run(&cli.global, &args),
        Some(Command::Diagnose(args)) => diagnose::run(&cli.global, &args),
        Some(Command::Retro(args)) => retro::run(&cli.global, &args),
        Some(Command::Epic(args)) => epic::run(&cli.global, &args),
        Some(Command::Roster(args)) => roster::run(&cli.global, &args),
        Some(Command::Stakeholder(command)) => stakeholder::run(&cli.global, command),
        Some(Command::Cast(args)) => cast::run(&cli.global, &args),
        Some(Command::Agenda(args)) => agenda::run(&cli.global, &args),
        Some(Command::Room(args)) => room::run(&cli.global, &args),
        Some(Command::Settings(args)) => settings::run(&cli.global, &args),
        Some(Command::Trust(args)) => trust::run(&cli.global, &args),
        Some(Command::Connect(args)) => connect::run(&cli.global, &args),
        Some(Command::Mcp) => mcp::run(&cli.global),
        Some(Command::Doctor(args)) => doctor::run(&cli.global, &args),
        Some(Command::Completions(args)) => completions::run(&args),
        Some(Command::Man(args)) => man::run(&args),
        None => party::run(&cli.global, &cli.party),
    }
}

/// Runs the asynchronous part of a command. One thread is enough: turns are sequential.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    use crate::error::Context;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .context("Cannot start")?;
    let result = tokio::task::LocalSet::new().block_on(&runtime, work);
    // A read of the terminal may still be waiting, and would keep us from exiting.
    runtime.shutdown_background();
    result
}
