//! When a party is saved or discarded, and how. No file is ever replaced, except the party's own
//! transcript while nobody has done more to it than tick a box.

use std::mem;
use std::path::{Path, PathBuf};

use super::state::State;
use super::{Aftermath, Mode, Update};
use crate::error::{Error, ErrorKind, Result};
use crate::party::{Command, Draft, Event, Waiting};
use crate::store::{files, journal, library, transcripts};
use crate::text;
use crate::transcript::{ActionItem, Transcript};

const NAME_CHARS: usize = 48;

impl State {
    /// Does what is due when the party has nothing more to do, and says whether it now waits.
    pub fn comes_to_rest(&mut self, reason: &Waiting) -> Result<bool> {
        let party = self.party();
        if party.plan().story.is_some() {
            return Ok(true);
        }
        let (is_over_its_limit, has_closing) =
            (party.is_out_of_tokens() && party.saved().is_none(), party.closing().is_some());
        match (reason, self.mode == Mode::Attended) {
            (Waiting::Stopped(message), false) => return Err(self.give_up(message)?),
            (_, false) => {
                if self.written.is_empty() {
                    self.save_unattended()?;
                }
                if !has_closing {
                    self.tell(Update::Notice(
                        "`gaia-party resume` tries the closing again.".to_owned(),
                    ));
                }
                if !has_closing || *reason == Waiting::Ended {
                    return Ok(true);
                }
                self.carry_out(&Command::End)?;
            }
            (Waiting::Ended, _) => return Ok(true),
            (Waiting::Person(_), _) if self.is_winding_up => self.carry_out(&Command::Pass)?,
            (Waiting::Closed, _) if self.is_winding_up => {
                if self.is_unsaved() {
                    self.save(None)?;
                }
                self.carry_out(&Command::End)?;
            }
            // Gaia has only asked for news of an earlier party's items.
            (Waiting::CheckIn(_), _) if self.is_winding_up && party.rounds().is_empty() => {
                self.carry_out(&Command::Continue)?
            }
            _ if self.is_winding_up => self.carry_out(&Command::WrapUp)?,
            (Waiting::Closed, _) if is_over_its_limit => {
                if let Err(error) = self.save(None) {
                    self.tell(Update::Notice(format!(
                        "{error}\nType /save PATH to save the transcript elsewhere."
                    )));
                }
                return Ok(self.party().saved().is_none());
            }
            _ => return Ok(true),
        }
        Ok(false)
    }

    /// Saves what there is of an unattended party that cannot go on, and gives the error to end with.
    fn give_up(&mut self, message: &str) -> Result<Error> {
        if self.is_unwanted() {
            return Ok(Error::new(message));
        }
        // A back end that was never usable leaves nothing worth a file.
        if !self.party().failures().is_empty() || !self.party().turns().is_empty() {
            self.save_unattended()?;
        }
        Ok(Error::new(message).hint(format!("Once that is mended, `gaia-party resume {}` goes on. Its --backend can name another back end.", self.id())))
    }

    /// Whether the party is to leave no transcript, and no journal once it has ended.
    fn is_unwanted(&self) -> bool {
        matches!(&self.mode, Mode::Unattended { output, no_save } if *no_save || (self.party().plan().no_save && output.is_none()))
    }

    fn output(&self) -> Option<PathBuf> {
        match &self.mode {
            Mode::Unattended { output, .. } => output.clone(),
            Mode::Attended => None,
        }
    }

    fn save_unattended(&mut self) -> Result<()> {
        if self.is_unwanted() {
            return Ok(());
        }
        let saved = self.save(self.output().as_deref());
        saved.map_err(|error| {
            error.hint(format!(
                "The party is kept: `gaia-party resume {} --output PATH` saves it elsewhere.",
                self.id()
            ))
        })
    }

    /// Deletes the journal of a party that was not to be kept, or in which nothing was ever said.
    /// An interruption keeps every journal, and so does an error where a facilitator typed the topic.
    pub fn tidy_up(&mut self, error: Option<&Error>) -> Aftermath {
        let (party, has_stopped) =
            (self.party(), matches!(self.party().waiting(), Some(Waiting::Stopped(_))));
        let is_discarded = match error {
            Some(error) if error.kind == ErrorKind::Interrupted => false,
            _ if party.plan().story.is_some() => true,
            Some(_) if has_stopped => self.is_unwanted(),
            Some(_) => party.turns().is_empty() && self.mode != Mode::Attended,
            None => party.turns().is_empty() || self.is_unwanted(),
        };
        let is_gone = is_discarded && journal::delete(self.journal.path()).is_ok();
        Aftermath {
            is_resumable: !is_gone && (!party.is_finished() || self.is_unsaved()),
            written: self.written.clone(),
        }
    }

    /// Says now, before the party has cost anything, if its transcript has nowhere to go.
    pub fn warn_if_unsavable(&mut self) {
        if !self.is_unwanted()
            && let Err(error) = self.check_saving(self.output().as_deref())
        {
            let advice = match self.mode {
                Mode::Attended => {
                    "The transcript will need another place, which /save PATH gives it.".to_owned()
                }
                Mode::Unattended { .. } => format!(
                    "The transcript cannot be saved there. The party is kept, and `gaia-party resume {} --output PATH` saves it elsewhere.",
                    self.id()
                ),
            };
            self.tell(Update::Notice(format!("{error}\n{advice}")));
        }
    }

    pub fn is_unsaved(&self) -> bool {
        let digest = text::digest(self.party().transcript().to_markdown().as_bytes());
        !self.party().rounds().is_empty()
            && self.party().saved().is_none_or(|(_, saved)| saved != digest)
    }

    fn check_saving(&self, place: Option<&Path>) -> Result<()> {
        let Some(place) = place.map(|typed| self.resolve(typed)) else {
            return files::check_writable(&self.workspace.project.artifacts());
        };
        if place.is_file() && self.own_file().is_none_or(|(own, _)| own != place) {
            return Err(Error::new(format!("{} already exists", place.display())));
        }
        files::check_writable(if place.is_dir() {
            &place
        } else {
            place.parent().unwrap_or(&place)
        })
    }

    /// Saves in the usual place or, given one, in another folder or new file.
    pub fn save(&mut self, place: Option<&Path>) -> Result<()> {
        let mut transcript = self.party().transcript();
        let markdown = transcript.to_markdown();
        let place = place.map(|typed| self.resolve(typed));
        let _lock = library::saved_file(&self.workspace.project, self.party())
            .and_then(|own| files::lock_folder_of(&own));
        let own =
            self.own_file().filter(|(own, _)| place.as_ref().is_none_or(|place| place == own));
        let path = match (own, place) {
            (Some((own, ticked)), _) => {
                for item in &mut transcript.action_items {
                    item.done = ticked.contains(item);
                }
                files::replace(&own, transcript.to_markdown().as_bytes()).map(|()| own)?
            }
            (None, Some(place)) => create(place, &transcripts::stem(&transcript.date), &markdown)?,
            (None, None) => {
                transcripts::save(&self.workspace.project, &transcript.date, &markdown)?
            }
        };
        self.record(Event::Saved {
            path: path.display().to_string(),
            digest: text::digest(markdown.as_bytes()),
        });
        self.wrote(path);
        Ok(())
    }

    fn wrote(&mut self, path: PathBuf) {
        self.written.retain(|earlier| *earlier != path);
        self.written.push(path.clone());
        self.tell(Update::Saved(path));
    }
    pub fn draft_path(&self) -> Option<PathBuf> {
        let project = &self.workspace.project;
        let file = project.artifacts().join(format!("{}.md", stem(self.party().draft()?)));
        Some(file.strip_prefix(&project.typed_in).unwrap_or(&file).to_owned())
    }

    pub fn save_draft(&mut self, place: &Path) -> Result<()> {
        let draft = self.party().draft().ok_or_else(|| {
            Error::new("There is no draft yet").hint("Type /gaia-create-prd or /gaia-quick-spec.")
        })?;
        create(self.resolve(place), &stem(draft), &draft.text).map(|path| self.wrote(path))
    }

    /// The file that this party last saved, and the items that have been ticked in it since.
    fn own_file(&self) -> Option<(PathBuf, Vec<ActionItem>)> {
        let (path, digest) =
            (library::saved_file(&self.workspace.project, self.party())?, self.party().saved()?.1);
        let file = files::read_text(&path, transcripts::KIND, transcripts::LIMIT).ok()?;
        if text::digest(file.as_bytes()) == digest {
            return Some((path, Vec::new()));
        }
        let mut read = Transcript::parse(&file).ok().filter(|read| read.to_markdown() == file)?;
        let ticked: Vec<_> = (read.action_items.iter_mut())
            .filter_map(|item| mem::take(&mut item.done).then(|| item.clone()))
            .collect();
        (text::digest(read.to_markdown().as_bytes()) == digest).then_some((path, ticked))
    }

    /// No shell has seen a path typed to the party, so `~` is still there.
    fn resolve(&self, typed: &Path) -> PathBuf {
        match (typed.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.workspace.project.typed_in.join(typed),
        }
    }
}

fn stem(draft: &Draft) -> String {
    let words = format!("{} {}", draft.workflow.title(), draft.idea);
    text::slug(&text::shorten(&words, NAME_CHARS))
}

fn create(place: PathBuf, stem: &str, text: &str) -> Result<PathBuf> {
    if place.is_dir() || place.to_string_lossy().ends_with('/') {
        files::create_numbered(&place, stem, text.as_bytes())
    } else {
        files::create(&place, text.as_bytes()).map(|()| place)
    }
}
