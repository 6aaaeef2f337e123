//! A scripted party on the caller's back ends, with its replies spoken aloud and logged where
//! the settings ask for that.

use std::collections::HashMap;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{Host, LOGS};
use crate::backend::{self, Progress, Spec};
use crate::call::{Access, Capabilities, Failure, FailureKind, Story};
use crate::config::settings::{OutputFormat, Shared};
use crate::config::{Settings, read_body};
use crate::epic::parties::{Floor, Outcome, Record, RecordFormat, Stage, Stamp, StoryKind};
use crate::error::{Context, Error, Result};
use crate::party::{
    Act, Command, Conditions, Event, Finished, GAIA, Party, Plan, Script, Step, Task,
};
use crate::session::STREAMED_BYTES;
use crate::text;

/// For one reply to be read aloud.
const SPEECH_TIMEOUT: Duration = Duration::from_secs(600);

/// What there is to watch.
#[derive(Debug, Clone)]
pub enum Update {
    /// The title of the round that starts.
    Act(String),
    /// A call to this speaker has begun.
    Speaking(String),
    Progress(Progress),
    /// What may be shown of the reply so far. It is provisional.
    Words(String),
    /// The whole reply.
    Said(String),
    Warning(String),
}

pub struct Live<'a> {
    host: Host<'a>,
    party: Party,
    /// By speaker, Gaia included.
    backends: HashMap<String, Spec>,
    capabilities: Capabilities,
    speak: Option<Vec<String>>,
}

/// What a new record is marked with.
pub fn stamp(settings: &Settings) -> Stamp {
    Stamp {
        date: chrono::Local::now().date_naive().to_string(),
        id: format!("{:08x}", fastrand::u32(..)),
        format: match settings.party.settings.output_format {
            OutputFormat::Markdown => RecordFormat::Markdown,
            OutputFormat::Yaml => RecordFormat::Yaml,
            OutputFormat::Json => RecordFormat::Json,
        },
    }
}

pub async fn hold<'a>(
    host: Host<'a>,
    kind: StoryKind,
    about: Story,
    script: impl AsyncFnOnce(Floor<'_, Live<'a>>) -> Result<Outcome, Failure>,
) -> Result<Outcome> {
    let (workspace, cast) = (host.workspace, host.cast);
    let settings = &workspace.settings;
    let stamp = stamp(settings);
    let timeout: Option<u64> = match kind {
        StoryKind::Kickoff => Some(settings.party.kickoff.timeout),
        StoryKind::Review => Some(settings.party.review.timeout),
        StoryKind::Diagnose | StoryKind::Retro => None,
    };
    let log = format!(
        "{LOGS}/{}-{}-{}-{}.md",
        stamp.date,
        text::slug(&about.key),
        kind.name(),
        stamp.id
    );
    let plan = Plan {
        topic: format!("{} of {}", kind.title(), about.key),
        guests: cast.to_vec(),
        language: settings.language.clone().or(workspace.roster()?.language),
        date: stamp.date.clone(),
        script: Some(Script {
            story: Some(about),
            timeout,
        }),
        ..Plan::default()
    };
    let mut live = Live::new(host, plan)?;
    if let Err(failure) = live.prepare().await {
        return Ok(failure.into());
    }
    let access = if settings.read_project {
        Access::ReadOnly
    } else {
        Access::Discussion
    };
    let capabilities = live.capabilities;
    if capabilities.small && kind == StoryKind::Review {
        let warning = "A small model's review is no check of your code. Choose a stronger one with --backend.";
        (live.host.report)(Update::Warning(warning.to_owned()));
    }
    let mut outcome = script(Floor::new(&mut live, cast, capabilities, access, &stamp))
        .await
        .unwrap_or_else(Outcome::from);
    outcome.usage = live.party.total_spent();
    if settings.party.settings.log_discussions && !live.party.turns().is_empty() {
        let mut transcript = live.party.transcript();
        transcript.summary = format!("{}\n\n{}", outcome.signal, outcome.brief)
            .trim()
            .to_owned();
        outcome
            .records
            .push(Record::closed(&log, &transcript.to_markdown(), &stamp));
    }
    Ok(outcome)
}

impl<'a> Live<'a> {
    fn new(host: Host<'a>, plan: Plan) -> Result<Self> {
        let settings = &host.workspace.settings;
        let mut backends = HashMap::new();
        for guest in host.cast.iter().map(Some).chain([None]) {
            let spec = host
                .workspace
                .own_backend(guest)?
                .unwrap_or_else(|| host.backend.clone());
            backends.insert(guest.map_or(GAIA, |guest| &guest.label).to_owned(), spec);
        }
        let speak = match &settings.party.settings {
            Shared {
                tts_enabled: false, ..
            } => None,
            Shared {
                speak_command: Some(command),
                ..
            } => Some(shell_words::split(command).context("Cannot read speak_command")?),
            Shared {
                speak_command: None,
                ..
            } => {
                (host.report)(Update::Warning("tts_enabled is on, but there is no speak_command (such as espeak-ng), so nothing is spoken".to_owned()));
                None
            }
        };
        let mut party = Party::default();
        party.apply(&Event::Started(Box::new(plan)));
        party.apply(&Event::TakenUp(Conditions::default()));
        Ok(Self {
            host,
            party,
            backends,
            speak,
            capabilities: Capabilities {
                window: usize::MAX,
                small: false,
            },
        })
    }

    /// Readies every back end. All get the same prompts, so those are made for the least able.
    async fn prepare(&mut self) -> Result<(), Failure> {
        let Host {
            backends, report, ..
        } = &mut self.host;
        for spec in self.backends.values() {
            let mut progress = |progress: Progress| report(Update::Progress(progress));
            let own = backends
                .prepare(spec, &mut progress, &CancellationToken::new())
                .await?;
            self.capabilities = Capabilities {
                window: self.capabilities.window.min(own.window),
                small: self.capabilities.small || own.small,
            };
        }
        Ok(())
    }

    async fn call(&mut self, task: Task) -> Result<Event, Failure> {
        let Host {
            backends,
            report,
            backend,
            ..
        } = &mut self.host;
        let spec = self.backends.get(task.speaker()).unwrap_or(backend);
        let call = self
            .party
            .prompt(&task, self.capabilities)
            .map_err(unusable)?
            .call;
        report(Update::Speaking(task.speaker().to_owned()));
        let mut streamed = String::new();
        let mut progress = |progress: Progress| {
            match &progress {
                Progress::Text(more) if streamed.len() < STREAMED_BYTES => {
                    streamed.push_str(more);
                    report(Update::Words(self.party.visible(&task, &streamed)));
                }
                Progress::Withdrawn => streamed.clear(),
                _ => {}
            }
            report(Update::Progress(progress));
        };
        let own_backend = spec != *backend;
        match backends
            .call(spec, &call, &mut progress, &CancellationToken::new())
            .await
        {
            Err(failure) if failure.kind == FailureKind::Setup && !own_backend => Err(failure),
            outcome => Ok(self.party.conclude(Finished {
                task,
                outcome,
                own_backend,
            })),
        }
    }

    fn read_body(&mut self, speaker: String) -> Result<Event> {
        let guest = self
            .party
            .guest(&speaker)
            .ok_or_else(|| Error::new(format!("{speaker} is not in the cast")))?;
        let body = read_body(&self.host.workspace.project, guest)?;
        body.warning
            .into_iter()
            .for_each(|warning| (self.host.report)(Update::Warning(warning)));
        Ok(Event::BodyRead {
            speaker,
            body: body.text,
        })
    }

    /// Waits for the voice to finish, so that two never overlap. One that fails is not tried again.
    async fn speak(&mut self, reply: &str) {
        let Some(command) = &self.speak else {
            return;
        };
        let root = &self.host.workspace.project.root;
        let cause = match backend::run_command(
            command,
            reply,
            root,
            SPEECH_TIMEOUT,
            &self.host.workspace.project.secrets(),
        )
        .await
        {
            Ok(run) if run.passed => return,
            Ok(run) => text::shorten(run.output.trim(), 300),
            Err(failure) => failure.cause,
        };
        (self.host.report)(Update::Warning(format!(
            "speak_command failed, so the party goes on in silence\n{cause}"
        )));
        self.speak = None;
    }
}

impl Stage for Live<'_> {
    async fn perform(&mut self, act: Act) -> Result<Vec<Result<String, Failure>>, Failure> {
        (self.host.report)(Update::Act(act.title.clone()));
        for event in self
            .party
            .decide(&Command::Perform(act))
            .map_err(unusable)?
        {
            self.party.apply(&event);
        }
        let mut replies = Vec::new();
        loop {
            let event = match self.party.next() {
                Step::Record(event) => *event,
                Step::ReadBody(speaker) => self.read_body(speaker).map_err(unusable)?,
                Step::Call(task) => self.call(task).await?,
                Step::Wait(_) => return Ok(replies),
            };
            self.party.apply(&event);
            event
                .note()
                .into_iter()
                .for_each(|note| (self.host.report)(Update::Warning(note)));
            match event {
                Event::Turn { text, .. } => {
                    (self.host.report)(Update::Said(text.clone()));
                    self.speak(&text).await;
                    replies.push(Ok(text));
                }
                Event::Failed { failure, .. } => replies.push(Err(failure)),
                _ => {}
            }
        }
    }
}

fn unusable(error: Error) -> Failure {
    Failure {
        remedy: error.hint,
        ..Failure::new(FailureKind::Setup, error.message)
    }
}
