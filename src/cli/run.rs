//! `gaia-party run`: a party with no questions.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::gathering::{self, Gathering};
use super::lines::{self, Lines};
use super::{Global, block_on, output, trust};
use crate::error::{Context, Error, Exit, Result};
use crate::party::{Command, Event, Party, Waiting, messages};
use crate::session::{Session, Signals, Update};

#[derive(Debug, clap::Args)]
#[group(id = "run")]
pub struct Args {
    /// What to discuss, in quotation marks
    topic: String,
    #[command(flatten)]
    report: OutputArgs,
    #[command(flatten)]
    gathering: gathering::Args,
}

/// What becomes of an unattended party.
#[derive(Debug, Clone, clap::Args)]
pub struct OutputArgs {
    /// Save no transcript, and delete the journal once the party ends
    #[arg(long)]
    pub no_save: bool,
    /// Save the transcript in this folder or new file instead
    #[arg(short, long, value_name = "PATH", conflicts_with = "no_save")]
    pub output: Option<PathBuf>,
    /// Print one JSON event a line
    #[arg(long)]
    pub json: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let Gathering {
        mut workspace,
        roster,
        mut plan,
        ..
    } = args.gathering.gather(global, &args.topic)?;
    plan.rounds = plan.rounds.or(Some(workspace.settings.rounds));
    plan.no_save = args.report.no_save;
    if !plan.guests.is_empty() {
        trust::confirm(&mut workspace, &plan.guests)?;
    }
    block_on(async {
        let signals = Signals::new()?;
        unattended(
            Session::start(workspace, &roster, plan, false)?,
            signals,
            &args.report,
        )
        .await
    })
}

/// Runs a party to its planned end, and saves what there is.
pub async fn unattended(
    mut session: Session,
    mut signals: Signals,
    report: &OutputArgs,
) -> Result<Exit> {
    let report = &OutputArgs {
        no_save: report.no_save || (session.party().plan().no_save && report.output.is_none()),
        output: report
            .output
            .as_ref()
            .map(std::path::absolute)
            .transpose()
            .context("Cannot use that path")?,
        json: report.json,
    };
    if !report.no_save
        && let Err(error) = session.check_saving(report.output.as_deref())
    {
        output::warn(format_args!(
            "{error}\nThe transcript cannot be saved there. The party is kept, and `gaia-party resume {} --output PATH` saves it elsewhere.",
            session.id()
        ));
    }
    let mut lines = Lines::default();
    let ending = loop {
        let update = tokio::select! {
            update = session.next() => update,
            () = signals.recv() => Err(lines::interrupted(&session)),
        };
        let shown = match update {
            Ok(Update::Waiting(waiting)) => break Ok(waiting),
            Ok(Update::Event(event)) if report.json => print_event(&session, &event),
            Ok(update) if report.json => {
                lines.aside(&update);
                Ok(())
            }
            Ok(update) => lines.show(&session, &update),
            Err(error) => Err(error),
        };
        if let Err(error) = shown {
            break Err(error);
        }
    };
    session.close().await;
    lines.break_off()?;
    match ending {
        Ok(Waiting::Stopped(message)) if report.no_save => {
            session.forget().and(Err(Error::new(message)))
        }
        Ok(Waiting::Stopped(message)) => {
            let again = format!(
                "Once that is mended, `gaia-party resume {}` goes on. Its --backend can name another back end.",
                session.id()
            );
            // A back end that was never usable leaves nothing worth a file.
            if !session.party().failures().is_empty() || !session.party().turns().is_empty() {
                save(&mut session, report)?;
            }
            Err(Error::new(message).hint(again))
        }
        Ok(_) => {
            output::warn(format_args!(
                "{} ({})",
                messages::thanks(session.party()),
                session.party().total_spent()
            ));
            if report.no_save {
                return session.forget().map(|()| Exit::Done);
            }
            save(&mut session, report)?;
            match session.party().closing() {
                Some(_) => session.send(Command::End)?,
                None => output::warn("`gaia-party resume` tries the closing again."),
            }
            Ok(Exit::Done)
        }
        Err(error) => {
            if error.exit != Exit::Interrupted {
                session.discard_if_empty();
            }
            Err(error)
        }
    }
}

fn save(session: &mut Session, report: &OutputArgs) -> Result<()> {
    let path = session.save(report.output.as_deref()).map_err(|error| {
        let hint = format!(
            "The party is kept: `gaia-party resume {} --output PATH` saves it elsewhere.",
            session.id()
        );
        error.hint(hint)
    })?;
    if report.json {
        output::line(json!({ "event": "saved", "path": path }))
    } else {
        output::line(format_args!("\n{}", path.display()))
    }
}

/// The journal's event, less what is only there for a resume.
fn print_event(session: &Session, event: &Event) -> Result<()> {
    let party = session.party();
    let mut line = match event {
        Event::TakenUp(_) | Event::Rerouted(_) | Event::BodyRead { .. } | Event::Part { .. } => {
            return Ok(());
        }
        Event::Started(plan) => json!({
            "event": "started",
            "id": session.id(),
            "topic": plan.topic,
            "date": plan.date,
            "participants": plan.guests.iter().map(|guest| &guest.label).collect::<Vec<&String>>(),
        }),
        _ => serde_json::to_value(event).context("Cannot write JSON")?,
    };
    match event {
        Event::Failed { task, failure, .. } => {
            let message = messages::failed(task, failure);
            event.note().iter().for_each(output::warn);
            (line["speaker"], line["round"], line["message"]) =
                (json!(task.speaker()), json!(party.round()), json!(message));
        }
        Event::VoteClosed => {
            let standings = party.tally().into_iter().flat_map(|tally| tally.standings);
            line["tally"] = standings
                .map(|one| json!({ "percent": one.percent, "idea": one.idea }))
                .collect();
        }
        _ => {}
    }
    output::line(line)
}
