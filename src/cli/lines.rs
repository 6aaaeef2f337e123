//! A party as append-only lines: what is said on stdout, and all else on stderr.

use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::backend::{MODE_B_FALLBACK, Progress};
use crate::error::{Error, Result};
use crate::party::{Party, Turn};
use crate::session::{Session, Update};
use crate::text;
use crate::transcript::Section;

const WITHDRAWN: &str = "[The words above are withdrawn.]";

pub struct Lines {
    detail: Detail,
    spoken: Spoken,
    download: Option<(String, ProgressBar)>,
}

/// How much of a party is printed. Warnings always are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Warnings,
    /// The title of each round, on stderr.
    Rounds,
    Discussion,
    /// One JSON event a line.
    Events,
}

/// One reply, printed a sentence at a time. A line cannot be taken back, so where the reply turns
/// out to be another, that is said.
#[derive(Debug, Default)]
struct Spoken {
    printed: String,
}

impl Spoken {
    /// `so_far` is all that there is of the reply.
    pub fn update(&mut self, speaker: &str, so_far: &str) -> Result<()> {
        let whole = text::whole_sentences(so_far).unwrap_or_default();
        if self.printed.starts_with(whole) { Ok(()) } else { self.print(speaker, whole) }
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
    pub fn new(detail: Detail) -> Self {
        Self { detail, spoken: Spoken::default(), download: None }
    }

    pub fn show(&mut self, update: &Update) -> Result<()> {
        if matches!(
            update,
            Update::Calling { .. }
                | Update::Failed(_)
                | Update::Progress(Progress::Retrying { .. })
        ) {
            self.spoken.withdraw()?;
        }
        match (update, self.detail) {
            (Update::Notice(words) | Update::Failed(words), _) => output::warn(words),
            (Update::Progress(Progress::Status(_)), Detail::Warnings) => {}
            (Update::Progress(progress), _) => self.progress(progress),
            (Update::Event(event), Detail::Events) => output::line(event)?,
            (Update::Round { title, .. }, Detail::Rounds) => output::warn(title),
            (_, Detail::Discussion) => self.discussion(update)?,
            _ => {}
        }
        Ok(())
    }

    pub fn progress(&mut self, progress: &Progress) {
        if let Progress::Download { name, done, total } = progress {
            return self.download(name, *done, *total);
        }
        self.download.take().inspect(|(_, bar)| bar.finish_and_clear());
        match progress {
            Progress::Notice(words) | Progress::Status(words) if !words.is_empty() => {
                output::warn(words)
            }
            Progress::Fallback => output::warn(MODE_B_FALLBACK),
            Progress::Retrying { attempt, of, wait_seconds, cause } => {
                output::warn(format_args!(
                    "{cause}\nTrying again in {wait_seconds} s (attempt {attempt} of {of})"
                ));
            }
            _ => {}
        }
    }

    /// For when the party stops in the middle of a reply.
    pub fn break_off(&mut self) -> Result<()> {
        self.download.take().inspect(|(_, bar)| bar.finish_and_clear());
        self.spoken.withdraw()
    }

    fn download(&mut self, name: &str, done: u64, total: u64) {
        self.download
            .take_if(|(shown, _)| shown != name)
            .inspect(|(_, bar)| bar.finish_and_clear());
        let (_, bar) = self.download.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(
                "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
            );
            (
                name.to_owned(),
                ProgressBar::new(total)
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            )
        });
        bar.set_position(done);
    }

    fn discussion(&mut self, update: &Update) -> Result<()> {
        match update {
            Update::Began { topic, guests } => output::line(format_args!(
                "Topic: {}\nGuests: {}",
                indented(topic),
                guests.join(", ")
            )),
            Update::Round { title, question } => {
                output::line(format!("\n== {title} ==\n{question}").trim_end())
            }
            Update::Words { speaker, text } => self.spoken.update(speaker, text),
            Update::Said { speaker, text } => self.spoken.finish(speaker, text),
            Update::Note(note) => output::line(format_args!("\n> {note}")),
            Update::Voted(one) | Update::ActionsChanged(one) => section(one),
            Update::Closed(sections) => {
                output::line("\n== Closing ==").and_then(|()| sections.iter().try_for_each(section))
            }
            Update::Drafted(draft) => {
                output::line(format_args!("\n  {}", indented(draft).trim_end()))
            }
            _ => Ok(()),
        }
    }
}

pub fn section(section: &Section) -> Result<()> {
    output::line(format_args!("\n{}\n  {}", section.title, indented(&section.body)))
}

pub fn turn(party: &Party, number: usize) -> String {
    let said = |turn: &Turn| {
        format!("\n{}, in round {}: {}", turn.speaker, turn.round, indented(&turn.text))
    };
    party.turn(number).map(said).unwrap_or_default()
}

pub fn interrupted(session: &Session) -> Error {
    Error::interrupted().hint(format!("`gaia-party resume {}` goes on from here.", session.id()))
}
