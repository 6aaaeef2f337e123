//! The flags that plan a party, shared by the screen, `run` and the MCP server.

use super::{Global, invitation, output};
use crate::config::Workspace;
use crate::error::Result;
use crate::party::{Plan, messages};
use crate::roster::{Guest, Invited, Roster};
use crate::session::{memories, steering};
use crate::store::documents::{self, NamedBy};

pub const MOST_ROUNDS: i64 = 10_000;

#[derive(Debug, Default, clap::Args)]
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
    /// An earlier party whose decisions, dissent and action items this one knows; its guests are
    /// invited unless you name others
    #[arg(long, value_name = "FILE_OR_ID")]
    follow: Option<String>,
    /// Start without the memory of a room that has one
    #[arg(long)]
    fresh: bool,
    /// Seat a real person, whose words you type at their turn; can be repeated (not for run)
    #[arg(long, value_name = "NAME")]
    human: Vec<String>,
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
    #[arg(skip)]
    named_by: NamedBy,
}

/// What the flags have answered. The plan may still lack its guests or its topic.
pub struct Gathering {
    pub workspace: Workspace,
    pub roster: Roster,
    pub plan: Plan,
    /// What was said on stderr of the flags, where the full screen would hide it.
    pub notices: Vec<String>,
    /// The topic of the party that this one follows.
    pub earlier_topic: Option<String>,
}

impl Args {
    /// The flags that a model may give.
    pub fn of_a_model(
        invitation: invitation::Args,
        agenda: Option<String>,
        context: Vec<String>,
        rounds: Option<u32>,
    ) -> Self {
        Self { invitation, agenda, context, rounds, named_by: NamedBy::Model, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        let flags =
            self.teammates || self.vote || self.parallel || self.fresh || self.follow.is_some();
        let values = self.rounds.is_some() || self.language.is_some() || self.max_tokens.is_some();
        let lists = [&self.context, &self.option, &self.criterion, &self.human];
        !flags
            && !values
            && self.agenda.is_none()
            && lists.iter().all(|list| list.is_empty())
            && self.invitation.is_empty()
    }

    pub fn gather(&self, global: &Global, topic: &str, is_attended: bool) -> Result<Gathering> {
        let mut workspace = global.workspace()?;
        workspace.set_given([
            ("agenda", self.agenda.clone()),
            ("language", self.language.clone()),
            ("max_tokens", self.max_tokens.map(|most| most.to_string())),
            ("teammates", self.teammates.then(|| "true".to_owned())),
            ("vote", self.vote.then(|| "true".to_owned())),
        ])?;
        let mut notices = Vec::new();
        if self.parallel || steering::asks_for_parallel(topic) {
            notices.push(messages::PARALLEL_REFUSED.to_owned());
        }
        let roster = workspace.roster()?;
        roster.warnings.iter().for_each(output::warn);
        let followed = self
            .follow
            .as_ref()
            .map(|given| memories::followed(&workspace.project, given))
            .transpose()?;
        let mut invited = match &followed {
            _ if !self.invitation.is_empty() => self.invitation.invite(&mut workspace, &roster)?,
            Some((earlier, _)) => memories::returning_guests(&roster, earlier, is_attended)?,
            None => Invited::default(),
        };
        for name in &self.human {
            invited.add([&Guest::person(name)?]);
        }
        let (earlier_topic, memory) =
            followed.map(|(earlier, memory)| (earlier.topic, memory)).unzip();
        if workspace.settings.agenda.is_none()
            && !(self.option.is_empty() && self.criterion.is_empty())
        {
            workspace.set("agenda", "decide")?;
        }
        // A faulty agenda is refused before the facilitator is asked anything.
        let agenda = workspace.agenda(roster.guests().chain(&invited.guests))?;
        let attached = documents::attach(&workspace.project, &self.context, self.named_by)?;
        notices.extend(invited.warnings.into_iter().chain(attached.warnings));
        notices.iter().for_each(output::warn);
        let plan = Plan {
            topic: topic.to_owned(),
            guests: invited.guests,
            documents: attached.documents,
            rounds: self.rounds,
            memories: memory.into_iter().collect(),
            is_fresh: self.fresh,
            agenda,
            options: self.option.clone(),
            criteria: self.criterion.clone(),
            ..Plan::default()
        }
        .with_checked_options()?;
        Ok(Gathering { workspace, roster, plan, notices, earlier_topic })
    }
}
