//! What the four scripts share: putting questions to the cast within the model's window, and
//! keeping note of all that went unread or unsaid.

use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;

use super::report::{RecordContent, Section, Voice};
use super::{Stamp, Subject, answer, record, window};
use crate::call::{Access, Capabilities, Failure, FailureKind};
use crate::party::{Act, Cue, GAIA};
use crate::roster::Guest;
use crate::{templates, text};

/// With more parts than this a party would run for days, or cost a fortune.
const MOST_PARTS: usize = 500;
/// Tokens of a small model's reply.
const SMALL_REPLY: u32 = 90;
const SMALL_NOTE: u32 = 45;

/// A scripted party, and the back end that speaks in it.
pub trait Stage {
    /// A reply for each cue, in order. An error ends the party.
    async fn perform(&mut self, act: Act) -> Result<Vec<Result<String, Failure>>, Failure>;
}

pub struct Floor<'a, S> {
    pub(super) stage: &'a mut S,
    pub(super) cast: &'a [Guest],
    pub(super) stamp: &'a Stamp,
    pub(super) small: bool,
    /// Bytes of material in one prompt.
    pub(super) budget: usize,
    /// What the party is, in a sentence.
    pub(super) setting: String,
    /// The name of its calls.
    pub(super) task: &'static str,
    pub(super) access: Access,
    notes: Vec<String>,
    /// Whether any guest has answered.
    answered: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Material {
    pub title: String,
    pub text: String,
}

impl Material {
    pub fn new(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            text: text.into(),
        }
    }
}

/// One question, as a capable model and as a small one is asked it.
#[derive(Debug, Clone, Copy)]
pub struct Question {
    pub full: &'static str,
    pub short: &'static str,
    /// The start of a small model's reply.
    pub opening: &'static str,
}

#[derive(Debug, Clone)]
pub struct Said {
    pub cue: Cue,
    pub reply: Result<String, Failure>,
}

impl Said {
    /// What the speaker added to the opening.
    pub fn continuation(&self) -> &str {
        let reply = self.reply.as_deref().unwrap_or_default();
        self.cue
            .opening
            .as_ref()
            .and_then(|opening| reply.strip_prefix(opening.trim()))
            .unwrap_or(reply)
    }
}

/// Those who spoke, without the lines that they addressed to the program.
pub fn voices(said: &[Said]) -> Vec<Voice> {
    let spoken = said.iter().filter_map(|said| {
        let text = answer::prose(said.reply.as_ref().ok()?, &said.cue.prompt);
        (!text.is_empty()).then(|| Voice {
            speaker: said.cue.speaker.clone(),
            text,
        })
    });
    spoken.collect()
}

/// The first word, in lower case: how a small model answers a question with few answers.
pub fn first_word(words: &str) -> String {
    let words = words.trim_start_matches(|c: char| !c.is_alphanumeric());
    words
        .split(|c: char| !c.is_alphanumeric())
        .next()
        .unwrap_or_default()
        .to_lowercase()
}

pub fn first_sentence(words: &str) -> &str {
    let words = words.trim_start_matches([':', ' ', '\n']);
    words.unicode_sentences().next().unwrap_or_default().trim()
}

pub fn render(name: &str, values: impl Serialize) -> Result<String, Failure> {
    templates::render(&format!("prompts/story/{name}.md"), values)
        .map_err(|error| Failure::new(FailureKind::Setup, error.message))
}

/// Refuses a text that needs too many calls, before the first of them.
pub fn within_limit(title: &str, parts: usize) -> Result<(), Failure> {
    match parts {
        0..=MOST_PARTS => Ok(()),
        _ => Err(Failure::new(
            FailureKind::Setup,
            format!(
                "{title} needs {parts} parts in this model's window, and the limit is {MOST_PARTS}"
            ),
        )
        .remedy("Use a model with a larger window, or give it less to read.")),
    }
}

impl<'a, S: Stage> Floor<'a, S> {
    /// `capabilities` is that of the least able back end in the budget.
    pub fn new(
        stage: &'a mut S,
        cast: &'a [Guest],
        capabilities: Capabilities,
        access: Access,
        stamp: &'a Stamp,
    ) -> Self {
        Self {
            stage,
            cast,
            stamp,
            access,
            small: capabilities.small,
            budget: window::budget(capabilities),
            setting: String::new(),
            task: "",
            notes: Vec::new(),
            answered: false,
        }
    }

    pub(super) fn labels(&self) -> Vec<String> {
        self.cast.iter().map(|guest| guest.label.clone()).collect()
    }

    /// The story, less the records that must not sway this party. A small model gets no
    /// record at all: it would repeat one, whatever it was asked.
    pub(super) fn story(&self, story: &Subject, unseen: &[&str]) -> Material {
        let unseen = if self.small {
            &[record::KICKOFF, record::REVIEW, record::ANALYSIS]
        } else {
            unseen
        };
        Material::new("The story", record::without(&story.text, unseen))
    }

    /// Something that the record must say about how the party went.
    pub(super) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(super) fn cue(
        &self,
        speaker: &str,
        material: &[Material],
        task: &str,
    ) -> Result<Cue, Failure> {
        #[derive(Serialize)]
        struct Frame<'a> {
            small: bool,
            setting: &'a str,
            material: Vec<&'a Material>,
            task: &'a str,
        }
        let material: Vec<&Material> = material
            .iter()
            .filter(|part| !part.text.trim().is_empty())
            .collect();
        Ok(Cue {
            speaker: speaker.to_owned(),
            task: self.task.to_owned(),
            prompt: render(
                "frame",
                Frame {
                    small: self.small,
                    setting: &self.setting,
                    material,
                    task,
                },
            )?,
            access: self.access.clone(),
            precise: speaker == GAIA,
            ..Cue::default()
        })
    }

    pub(super) fn question(
        &self,
        speaker: &str,
        material: &[Material],
        question: Question,
    ) -> Result<Cue, Failure> {
        Ok(if self.small {
            Cue {
                opening: Some(question.opening.to_owned()),
                length: Some(SMALL_REPLY),
                ..self.cue(speaker, material, question.short)?
            }
        } else {
            let task = format!(
                "{}\nYour words go into the record as they are: be specific and brief, and use no headings.",
                question.full
            );
            self.cue(speaker, material, &task)?
        })
    }

    /// The same question to each of the cast. A small model would copy what it heard.
    pub(super) fn round(
        &self,
        material: &[Material],
        question: Question,
        hears: bool,
    ) -> Result<Vec<Cue>, Failure> {
        let cue = |guest: &Guest| {
            Ok(Cue {
                hears: hears && !self.small,
                ..self.question(&guest.label, material, question)?
            })
        };
        self.cast.iter().map(cue).collect()
    }

    pub(super) async fn act(&mut self, title: &str, cues: Vec<Cue>) -> Result<Vec<Said>, Failure> {
        if cues.is_empty() {
            return Ok(Vec::new());
        }
        let act = Act {
            title: title.to_owned(),
            cues: cues.clone(),
        };
        let replies = self.stage.perform(act).await?;
        let mut all = Vec::new();
        for (cue, reply) in cues.into_iter().zip(replies) {
            let reply = reply.and_then(|reply| {
                if reply.contains(cue.prompt.trim()) {
                    Err(Failure::new(
                        FailureKind::Rejected,
                        "The reply repeated the prompt",
                    ))
                } else {
                    Ok(reply)
                }
            });
            match &reply {
                Ok(_) => self.answered |= cue.speaker != GAIA,
                Err(failure) => self.note(format!(
                    "{} failed in “{title}”: {}",
                    cue.speaker, failure.cause
                )),
            }
            all.push(Said { cue, reply });
        }
        Ok(all)
    }

    /// [`Self::act`], for a party that has nothing to go on if nobody answers.
    pub(super) async fn open_with(
        &mut self,
        title: &str,
        cues: Vec<Cue>,
    ) -> Result<Vec<Voice>, Failure> {
        let said = self.act(title, cues).await?;
        match said.last().map(|last| &last.reply) {
            Some(Err(failure)) if !self.answered => Err(failure.clone()),
            _ => Ok(voices(&said)),
        }
    }

    pub(super) async fn hear(
        &mut self,
        title: &str,
        cues: Vec<Cue>,
    ) -> Result<Vec<Voice>, Failure> {
        Ok(voices(&self.act(title, cues).await?))
    }

    /// What was said earlier, in a quarter of the budget.
    pub(super) fn talk(&mut self, title: &str, said: &[&[Voice]]) -> Material {
        let said = said.concat();
        let share = self.budget / 4 / said.len().max(1);
        let turns: Vec<String> = said
            .iter()
            .map(|voice| format!("{}: {}", voice.speaker, text::one_line(&voice.text)))
            .collect();
        let kept: Vec<&str> = turns
            .iter()
            .map(|turn| window::start(turn, share))
            .collect();
        if kept != turns {
            self.note("Later speakers heard only the start of the longer replies; this record has them whole.".to_owned());
        }
        Material::new(title, kept.join("\n"))
    }

    /// `whole` if it fits in `share` bytes; or else Gaia's notes, for which she reads all of it.
    pub(super) async fn fitted(
        &mut self,
        whole: Material,
        share: usize,
    ) -> Result<Material, Failure> {
        const NOTES: Question = Question {
            full: "The team cannot read all of this, and will work from your notes alone. Keep requirements, decisions, problems, findings and file names.",
            short: "Sum this up in two sentences.",
            opening: "This text says that",
        };
        let Material { title, mut text } = whole;
        if window::size(&text) <= share {
            return Ok(Material { title, text });
        }
        let mut of = title.clone();
        while window::size(&text) > share {
            let parts = window::split(&text, self.budget);
            within_limit(&title, parts.len())?;
            // Each pass at least quarters the text, whatever Gaia writes.
            let each = (share / parts.len()).max(self.budget / 16).min(share);
            let mut notes = String::new();
            for (index, part) in parts.iter().enumerate() {
                let name = format!("{of}, part {} of {}", index + 1, parts.len());
                let mut cue = self.question(GAIA, &[Material::new(&name, *part)], NOTES)?;
                if !self.small {
                    cue.prompt += &format!(" Write at most {} words.", (each / 10).min(1_500));
                }
                cue.task = "notes".to_owned();
                cue.length = cue.length.map(|_| SMALL_NOTE);
                for said in self.act(&name, vec![cue]).await? {
                    // Without this part, the party would judge what it has not read.
                    let note = said.reply?;
                    let kept = window::start(&note, each.saturating_sub(1)).trim_end();
                    if kept != note.trim_end() {
                        self.note(
                            "Some of Gaia's notes were too long, and were cut short.".to_owned(),
                        );
                    }
                    notes += kept;
                    notes.push('\n');
                }
            }
            if of == title {
                let parts = text::count(parts.len(), "part");
                self.note(format!("{title} was too long for the model's window. Gaia read it in {parts}, and the cast read her notes."));
            }
            of = format!("{title} (Gaia's notes)");
            text = notes;
        }
        Ok(Material { title: of, text })
    }

    pub(super) fn report(&self, title: impl Into<String>, sections: Vec<Section>) -> RecordContent {
        let small = self.small.then(|| {
            "A small model spoke here: check what it says before you rely on it.".to_owned()
        });
        RecordContent {
            title: title.into(),
            cast: self.labels(),
            facts: Vec::new(),
            notes: small.into_iter().chain(self.notes.clone()).collect(),
            sections,
        }
    }
}
