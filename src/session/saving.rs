//! Saving a party's transcript and its drafts. No file is ever replaced, except the party's own
//! transcript while nobody has done more to it than tick a box.

use std::mem;
use std::path::{Path, PathBuf};

use super::Session;
use crate::error::{Error, Result};
use crate::party::{Draft, Event, Party, Waiting};
use crate::store::{files, library, transcripts};
use crate::text;
use crate::transcript::{ActionItem, Transcript};

const NAME_CHARS: usize = 48;

impl Session {
    /// Whether there is anything that the saved transcript lacks.
    pub fn is_unsaved(&self) -> bool {
        let digest = text::digest(self.party().transcript().to_markdown().as_bytes());
        !self.party().rounds().is_empty()
            && self
                .party()
                .saved()
                .is_none_or(|(_, saved)| saved != digest)
    }

    /// Whether the limit on tokens has closed the party, which is then saved without asking.
    pub fn is_due_to_be_saved(&self) -> bool {
        let party = self.party();
        party.is_out_of_tokens()
            && party.saved().is_none()
            && party.waiting() == Some(Waiting::Closed)
    }

    /// Says why [`Self::save`] would fail in this place, before the party has cost anything.
    pub fn check_saving(&self, place: Option<&Path>) -> Result<()> {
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
    pub fn save(&mut self, place: Option<&Path>) -> Result<PathBuf> {
        let mut transcript = self.party().transcript();
        let markdown = transcript.to_markdown();
        let place = place.map(|typed| self.resolve(typed));
        let _lock = library::saved_file(&self.workspace.project, self.party())
            .and_then(|own| files::lock_folder_of(&own));
        let own = self
            .own_file()
            .filter(|(own, _)| place.as_ref().is_none_or(|place| place == own));
        let stem = format!("party-mode-{}", self.party().plan().date);
        let path = match (own, place) {
            (Some((own, ticked)), _) => {
                for item in &mut transcript.action_items {
                    item.done = ticked.contains(item);
                }
                files::replace(&own, transcript.to_markdown().as_bytes()).map(|()| own)?
            }
            (None, Some(place)) => create(place, &stem, &markdown)?,
            (None, None) => transcripts::save(&self.workspace.project, &transcript)?,
        };
        self.record(Event::Saved {
            path: path.display().to_string(),
            digest: text::digest(markdown.as_bytes()),
        });
        Ok(path)
    }

    /// Where the latest draft would go, as the facilitator would type it.
    pub fn draft_path(&self) -> Option<PathBuf> {
        let project = &self.workspace.project;
        let file = project
            .artifacts()
            .join(format!("{}.md", stem(self.party().draft()?)));
        Some(
            file.strip_prefix(&project.typed_in)
                .unwrap_or(&file)
                .to_owned(),
        )
    }

    pub fn save_draft(&self, place: &Path) -> Result<PathBuf> {
        let draft = self.party().draft().ok_or_else(|| {
            Error::new("There is no draft yet").hint("Type /gaia-create-prd or /gaia-quick-spec.")
        })?;
        create(self.resolve(place), &stem(draft), &draft.text)
    }

    /// The file that this party last saved, and the items that have been ticked in it since.
    fn own_file(&self) -> Option<(PathBuf, Vec<ActionItem>)> {
        let (path, digest) = (
            library::saved_file(&self.workspace.project, self.party())?,
            self.party().saved()?.1,
        );
        let file = files::read_text(&path, transcripts::KIND, transcripts::LIMIT).ok()?;
        if text::digest(file.as_bytes()) == digest {
            return Some((path, Vec::new()));
        }
        let mut read = Transcript::parse(&file)
            .ok()
            .filter(|read| read.to_markdown() == file)?;
        let ticked: Vec<ActionItem> = (read.action_items.iter_mut())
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
