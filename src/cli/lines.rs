//! A party as append-only lines: what is said on stdout, and all else on stderr.

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};

use super::output;
use crate::backend::Progress;
use crate::error::{Error, Exit, Result};
use crate::party::{Event, Party, Tally, Turn};
use crate::session::{Session, Update};
use crate::text;
use crate::transcript::UNASSIGNED;

const WITHDRAWN: &str = "[The words above are withdrawn.]";

#[derive(Default)]
pub struct Lines {
    spoken: Spoken,
    download: Option<(String, ProgressBar)>,
}

/// One reply, printed a sentence at a time. A line cannot be taken back, so where the reply turns
/// out to be another, that is said.
#[derive(Debug, Default)]
pub struct Spoken {
    printed: String,
}

impl Spoken {
    /// `so_far` is all that there is of the reply.
    pub fn update(&mut self, speaker: &str, so_far: &str) -> Result<()> {
        let ends = so_far.char_indices().rev().filter(|(at, c)| {
            matches!(c, '\n' | '。' | '！' | '？')
                || (*c == ' ' && so_far[..*at].ends_with(['.', '!', '?']))
        });
        let whole = ends
            .map(|(at, c)| so_far[..at + c.len_utf8()].trim_end())
            .next()
            .unwrap_or_default();
        if self.printed.starts_with(whole) {
            Ok(())
        } else {
            self.print(speaker, whole)
        }
    }

    pub fn finish(&mut self, speaker: &str, whole: &str) -> Result<()> {
        self.print(speaker, whole)?;
        self.printed.clear();
        output::line("")
    }

    pub fn withdraw(&mut self) -> Result<()> {
        if std::mem::take(&mut self.printed).is_empty() {
            Ok(())
        } else {
            output::line(format_args!("\n{WITHDRAWN}"))
        }
    }

    fn print(&mut self, speaker: &str, text: &str) -> Result<()> {
        if !text.starts_with(&self.printed) {
            self.withdraw()?;
        }
        if self.printed.is_empty() {
            output::write(format_args!("\n{speaker}: "))?;
        }
        output::write(indented(&text[self.printed.len()..]))?;
        text.clone_into(&mut self.printed);
        Ok(())
    }
}

/// Only a speaker's label starts a line, so that no reply can pose as another.
fn indented(text: &str) -> String {
    text.replace('\n', "\n  ").replace("\n  \n", "\n\n")
}

impl Lines {
    pub fn show(&mut self, session: &Session, update: &Update) -> Result<()> {
        match (update, session.calling()) {
            (Update::Progress(Progress::Text(more)), Some(task)) if task.is_speech() => {
                // What may be shown is trimmed, and so has lost the sign that a sentence is over.
                let tail = &more[more.trim_end().len()..];
                self.spoken
                    .update(task.speaker(), &(session.streamed() + tail))?;
            }
            (Update::Progress(Progress::Retrying { .. }) | Update::Calling, _) => {
                self.spoken.withdraw()?
            }
            (Update::Event(event), _) => self.event(session.party(), event)?,
            _ => {}
        }
        self.aside(update);
        Ok(())
    }

    /// The part of an update that goes to stderr.
    pub fn aside(&mut self, update: &Update) {
        match update {
            Update::Notice(notice) => output::warn(notice),
            Update::Progress(progress) => self.progress(progress),
            _ => {}
        }
    }

    pub fn progress(&mut self, progress: &Progress) {
        if let Progress::Download { name, done, total } = progress {
            return self.download(name, *done, *total);
        }
        self.download
            .take()
            .inspect(|(_, bar)| bar.finish_and_clear());
        match progress {
            Progress::Notice(words) | Progress::Status(words) if !words.is_empty() => {
                output::warn(words)
            }
            Progress::Retrying {
                attempt,
                of,
                wait_seconds,
                cause,
            } => {
                output::warn(format_args!(
                    "{cause}\nTrying again in {wait_seconds} s (attempt {attempt} of {of})"
                ));
            }
            _ => {}
        }
    }

    /// For when the party stops in the middle of a reply.
    pub fn break_off(&mut self) -> Result<()> {
        self.download
            .take()
            .inspect(|(_, bar)| bar.finish_and_clear());
        self.spoken.withdraw()
    }

    fn download(&mut self, name: &str, done: u64, total: u64) {
        self.download
            .take_if(|(shown, _)| shown != name)
            .inspect(|(_, bar)| bar.finish_and_clear());
        let (_, bar) = self.download.get_or_insert_with(|| {
            output::warn(format_args!("Downloading {name} ({})", HumanBytes(total)));
            let style =
                ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left");
            (
                name.to_owned(),
                ProgressBar::new(total)
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            )
        });
        bar.set_position(done);
    }

    fn event(&mut self, party: &Party, event: &Event) -> Result<()> {
        match event {
            Event::Started(plan) => {
                let labels: Vec<&str> = plan
                    .guests
                    .iter()
                    .map(|guest| guest.label.as_str())
                    .collect();
                output::line(format_args!(
                    "Topic: {}\nGuests: {}",
                    indented(&plan.topic),
                    labels.join(", ")
                ))?;
            }
            Event::RoundStarted { round, agenda } => {
                output::line(format_args!(
                    "\n== Round {round}: {} ==\n{}",
                    agenda.focus.title(),
                    agenda.question
                ))?;
                if let Some(challenger) = &agenda.challenger {
                    output::line(format_args!(
                        "The room agrees too easily, so {challenger} will argue the other side."
                    ))?;
                }
            }
            Event::Turn { speaker, text, .. } => self.spoken.finish(speaker, text)?,
            Event::Summary { text, .. } => self.spoken.finish("Gaia", text)?,
            Event::Failed { .. } | Event::SetAside { .. } => self.spoken.withdraw()?,
            Event::VoteClosed => output::line(
                party
                    .tally()
                    .as_ref()
                    .map_or("\nNobody voted.".to_owned(), tally),
            )?,
            Event::Closed { .. } => output::line(closing(party))?,
            Event::Drafted { draft, .. } => {
                output::line(format_args!("\n  {}", indented(&draft.text).trim_end()))?
            }
            _ => {}
        }
        match (event, event.note()) {
            (Event::Failed { .. }, Some(message)) => output::warn(message),
            (_, Some(note)) => output::line(format_args!("\n> {note}"))?,
            _ => {}
        }
        Ok(())
    }
}

fn tally(tally: &Tally) -> String {
    let bars = tally
        .standings
        .iter()
        .map(|one| format!("\n  {} {:>3}%  {}", one.bar(), one.percent, one.idea.text));
    format!(
        "\nThe vote, from {}:{}",
        text::count(tally.voters, "ballot"),
        bars.collect::<String>()
    )
}

pub fn closing(party: &Party) -> String {
    let mut lines = format!(
        "\n== Closing ==\n\nTakeaways\n  {}\n",
        indented(&party.takeaways())
    );
    for section in party.sections() {
        lines.push_str(&format!(
            "\n{}\n  {}\n",
            section.title,
            indented(&section.body)
        ));
    }
    lines + &actions(party)
}

pub fn actions(party: &Party) -> String {
    let items = party
        .actions()
        .iter()
        .zip(1_usize..)
        .map(|(action, number)| {
            format!(
                "\n  {number}. {}: {}",
                action.owner.as_deref().unwrap_or(UNASSIGNED),
                action.text
            )
        });
    match party.actions() {
        [] => "\nAction items: none".to_owned(),
        _ => format!("\nAction items{}", items.collect::<String>()),
    }
}

pub fn turn(party: &Party, number: usize) -> String {
    let said = |turn: &Turn| {
        format!(
            "\n{}, in round {}: {}",
            turn.speaker,
            turn.round,
            indented(&turn.text)
        )
    };
    party.turn(number).map(said).unwrap_or_default()
}

pub fn interrupted(session: &Session) -> Error {
    Error {
        exit: Exit::Interrupted,
        ..Error::new("Interrupted.").hint(format!(
            "`gaia-party resume {}` goes on from here.",
            session.id()
        ))
    }
}
