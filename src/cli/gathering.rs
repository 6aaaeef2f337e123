//! The flags that plan a party, shared by the screen and by `run`.

use super::{Global, invitation, output};
use crate::config::Workspace;
use crate::error::Result;
use crate::party::{Plan, messages};
use crate::roster::{Invited, Roster};
use crate::session::steering;
use crate::store::documents;

const MOST_ROUNDS: i64 = 10_000;

#[derive(Debug, clap::Args)]
#[group(id = "gathering")]
#[command(next_help_heading = "Party")]
pub struct Args {
    /// How many rounds to hold [default for run: 3, or as many as it takes for everyone to speak]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_ROUNDS))]
    rounds: Option<u32>,
    /// Hold a workshop, such as brainstorm, decide or pre-mortem; `gaia-party agenda` lists them
    #[arg(long, value_name = "NAME")]
    agenda: Option<String>,
    /// An option to decide between; give two or more [implies --agenda decide]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    option: Vec<String>,
    /// A criterion to score the options by; can be repeated
    #[arg(long, value_name = "TEXT")]
    criterion: Vec<String>,
    /// A document, folder or glob that every speaker gets; can be repeated
    #[arg(long, value_name = "FILE_OR_GLOB")]
    context: Vec<String>,
    /// The language of the discussion
    #[arg(long, value_name = "L")]
    language: Option<String>,
    /// Each guest keeps one conversation, instead of a fresh context a turn
    #[arg(long)]
    teammates: bool,
    /// Wrap up and save once this many tokens are used
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,
    /// Have the guests rank the ideas before the closing
    #[arg(long)]
    vote: bool,
    /// Refused: turns are always taken one at a time
    #[arg(long)]
    parallel: bool,
    #[command(flatten)]
    pub invitation: invitation::Args,
}

/// What the flags have answered. The plan may still lack its guests or its topic.
pub struct Gathering {
    pub workspace: Workspace,
    pub roster: Roster,
    pub plan: Plan,
    /// What was said on stderr of the flags, where the full screen would hide it.
    pub notices: Vec<String>,
}

impl Args {
    pub fn is_empty(&self) -> bool {
        let flags = self.teammates || self.vote || self.parallel;
        let values = self.rounds.is_some() || self.language.is_some() || self.max_tokens.is_some();
        let lists = [&self.context, &self.option, &self.criterion];
        !flags
            && !values
            && self.agenda.is_none()
            && lists.iter().all(|list| list.is_empty())
            && self.invitation.is_empty()
    }

    pub fn gather(&self, global: &Global, topic: &str) -> Result<Gathering> {
        let mut workspace = global.workspace()?;
        for (name, flag) in [
            ("agenda", self.agenda.clone()),
            ("language", self.language.clone()),
            ("max_tokens", self.max_tokens.map(|most| most.to_string())),
            ("teammates", self.teammates.then(|| "true".to_owned())),
            ("vote", self.vote.then(|| "true".to_owned())),
        ] {
            flag.map_or(Ok(()), |value| workspace.set(name, value))?;
        }
        let mut notices = Vec::new();
        if self.parallel || steering::asks_for_parallel(topic) {
            notices.push(messages::PARALLEL_REFUSED.to_owned());
        }
        let roster = workspace.roster()?;
        roster.warnings.iter().for_each(output::warn);
        let invited = if self.invitation.is_empty() {
            Invited::default()
        } else {
            self.invitation.invite(&mut workspace, &roster)?
        };
        if workspace.settings.agenda.is_none()
            && !(self.option.is_empty() && self.criterion.is_empty())
        {
            workspace.set("agenda", "decide")?;
        }
        // A faulty agenda is refused before the facilitator is asked anything.
        let agenda = workspace.agenda(roster.guests().chain(&invited.guests))?;
        let attached = documents::attach(&workspace.project, &self.context)?;
        notices.extend(invited.warnings.into_iter().chain(attached.warnings));
        notices.iter().for_each(output::warn);
        let plan = Plan {
            topic: topic.to_owned(),
            guests: invited.guests,
            documents: attached.documents,
            rounds: self.rounds,
            agenda,
            options: self.option.clone(),
            criteria: self.criterion.clone(),
            ..Plan::default()
        }
        .with_checked_options()?;
        Ok(Gathering { workspace, roster, plan, notices })
    }
}
