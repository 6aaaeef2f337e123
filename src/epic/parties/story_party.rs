//! What the four story parties share: following an agenda within the model's window, and keeping
//! note of all that went unread or unsaid.

use serde::Serialize;

use super::cast::{Role, speaking_for};
use super::report::{Body, RecordContent, Section, Voice};
use super::{Stamp, Subject, answer, record, window};
use crate::call::{Access, Capabilities, Failure, FailureKind};
use crate::party::agenda::{Agenda, EVERYONE, MODERATOR, Phase};
use crate::party::{GAIA, Plan, Question};
use crate::roster::Guest;
use crate::templates;
use crate::text::{self, chunks};

/// With more parts than this a party would run for days, or cost a fortune.
const MOST_PARTS: usize = 500;
/// Tokens of a small model's reply.
const SMALL_REPLY: u32 = 90;
const SMALL_NOTE: u32 = 45;

const FOR_THE_RECORD: &str =
    "Your words go into the record as they are: be specific and brief, and use no headings.";

/// Holds one round of a story party. The session does this, and tests script it.
pub trait Ask {
    /// Gives a reply for each question, in order. An error ends the party.
    async fn ask(
        &mut self,
        title: &str,
        questions: &[Question],
    ) -> Result<Vec<Result<String, Failure>>, Failure>;
}

/// A phase that has been held.
pub struct Held {
    pub phase: Phase,
    pub said: Vec<Said>,
}

impl Held {
    /// The section of the record that this phase yields, as its speakers said it.
    pub fn section(&self) -> Section {
        (
            self.phase.yields.as_ref().unwrap_or(&self.phase.title).clone(),
            Body::Voices(voices(&self.said)),
        )
    }

    pub fn is_step(&self, step: &str) -> bool {
        self.phase.step.as_deref() == Some(step)
    }
}

pub struct StoryParty<'a, S> {
    session: &'a mut S,
    pub(super) agenda: Agenda,
    pub(super) cast: &'a [Guest],
    pub(super) stamp: &'a Stamp,
    pub(super) small: bool,
    /// Whether every back end in the room can read the project's files.
    has_tools: bool,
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
        Self { title: title.into(), text: text.into() }
    }
}

#[derive(Debug, Clone)]
pub struct Said {
    pub question: Question,
    pub reply: Result<String, Failure>,
}

impl Said {
    /// What the speaker added to the opening.
    pub fn continuation(&self) -> &str {
        let reply = self.reply.as_deref().unwrap_or_default();
        self.question
            .opening
            .as_ref()
            .and_then(|opening| reply.strip_prefix(opening.trim()))
            .unwrap_or(reply)
    }
}

/// Those who spoke, without the lines that they addressed to the program.
pub fn voices(said: &[Said]) -> Vec<Voice> {
    let spoken = said.iter().filter_map(|said| {
        let text = answer::prose(said.reply.as_ref().ok()?, &said.question.prompt);
        (!text.is_empty()).then(|| Voice { speaker: said.question.speaker.clone(), text })
    });
    spoken.collect()
}

/// The first word, in lower case: how a small model answers a question with few answers.
pub fn first_word(words: &str) -> String {
    let words = words.trim_start_matches(|c: char| !c.is_alphanumeric());
    words.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase()
}

pub fn first_sentence(words: &str) -> &str {
    text::sentences(words.trim_start_matches([':', ' ', '\n'])).next().unwrap_or_default()
}

pub fn render(name: &str, values: impl Serialize) -> Result<String, Failure> {
    templates::render(&format!("prompts/story/{name}.md"), values).map_err(Failure::setup)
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

impl<'a, S: Ask> StoryParty<'a, S> {
    /// `capabilities` is that of the least able back end in the room.
    pub fn new(
        session: &'a mut S,
        plan: &'a Plan,
        capabilities: Capabilities,
        stamp: &'a Stamp,
    ) -> Self {
        Self {
            session,
            agenda: plan.agenda.clone(),
            cast: &plan.guests,
            stamp,
            access: if plan.read_project { Access::ReadOnly } else { Access::Discussion },
            small: capabilities.small,
            has_tools: capabilities.tools,
            budget: window::budget(capabilities),
            setting: String::new(),
            task: "",
            notes: Vec::new(),
            answered: false,
        }
    }

    /// Holds the agenda's phases in order. `material` is what they can hear, by name.
    pub(super) async fn follow_agenda(
        &mut self,
        material: &[(&str, Material)],
    ) -> Result<Vec<Held>, Failure> {
        let phases = self.agenda.phases.clone();
        let roles: Vec<_> =
            phases.iter().filter_map(|phase| Role::named(phase.speakers())).collect();
        let mut holders = speaking_for(&roles, self.cast).into_iter();
        let mut held = Vec::new();
        for phase in phases {
            let speakers = match phase.speakers() {
                EVERYONE => self.labels(),
                MODERATOR => vec![GAIA.to_owned()],
                _ => holders.next().into_iter().collect(),
            };
            let mut questions = Vec::new();
            for speaker in &speakers {
                questions.extend(self.question_in(&phase, speaker, material, &held)?);
            }
            let said = self.ask(&phase.title, questions).await?;
            // With no answer from anyone, the later phases would have nothing to go on.
            if let Some(Said { reply: Err(failure), .. }) = said.last()
                && phase.speakers() == EVERYONE
                && !self.answered
            {
                return Err(failure.clone());
            }
            held.push(Held { phase, said });
        }
        Ok(held)
    }

    /// `None` where the speaker would be given nothing at all to go on.
    fn question_in(
        &mut self,
        phase: &Phase,
        speaker: &str,
        material: &[(&str, Material)],
        earlier: &[Held],
    ) -> Result<Option<Question>, Failure> {
        let small = if self.small { phase.small.as_ref() } else { None };
        let hears = small.and_then(|small| small.hears.as_ref()).unwrap_or(&phase.hears);
        let is_heard = |name: &str| hears.iter().any(|heard| heard == name);
        let mut given: Vec<_> = material
            .iter()
            .filter(|(name, part)| is_heard(name) && !part.text.is_empty())
            .map(|(_, part)| part.clone())
            .collect();
        let mut heard: Vec<_> = earlier
            .iter()
            .filter(|held| is_heard(&held.phase.title))
            .flat_map(|held| voices(&held.said))
            .collect();
        // A small model copies a colleague's words, and takes on their promises.
        heard.retain(|voice| small.is_none() || speaker == GAIA || voice.speaker == speaker);
        if !heard.is_empty() {
            given.push(self.talk("The discussion", &heard));
        }
        if given.is_empty() {
            return Ok(None);
        }
        let question = match small {
            Some(small) => self.short_question(speaker, &given, &small.ask, &small.opening)?,
            None => Question {
                hears: !phase.blind,
                ..self.question(speaker, &given, &format!("{}\n{FOR_THE_RECORD}", phase.ask))?
            },
        };
        Ok(Some(Question { task: phase.name.clone().unwrap_or(question.task), ..question }))
    }

    pub(super) fn labels(&self) -> Vec<String> {
        self.cast.iter().map(|guest| guest.label.clone()).collect()
    }

    /// The story, less the records that must not sway this party. A small model gets no
    /// record at all: it would repeat one, whatever it was asked.
    pub(super) fn story(&self, story: &Subject, unseen: &[&str]) -> Material {
        let unseen = if self.small { &record::ALL } else { unseen };
        Material::new("The story", record::without(&story.text, unseen))
    }

    /// Lets the cast read the code where their back end can, and gives the architecture in a quarter
    /// of the budget. A small model's notes on a longer one would cost much and say little.
    pub(super) async fn open_the_project(&mut self, story: &Subject) -> Result<Material, Failure> {
        self.access = Access::ReadOnly;
        if self.has_tools {
            self.setting += " You may read the project's code.";
        }
        let title = "The architecture";
        if self.small && chunks::quoted_size(&story.architecture) > self.budget / 4 {
            self.note(
                "The architecture was too long for the model's window, and was not read."
                    .to_owned(),
            );
            return Ok(Material::new(title, ""));
        }
        self.fitted(Material::new(title, &story.architecture), self.budget / 4).await
    }

    /// Something that the record must say about how the party went.
    pub(super) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(super) fn question(
        &self,
        speaker: &str,
        material: &[Material],
        task: &str,
    ) -> Result<Question, Failure> {
        #[derive(Serialize)]
        struct Frame<'a> {
            small: bool,
            setting: &'a str,
            material: Vec<&'a Material>,
            task: &'a str,
        }
        let material: Vec<_> =
            material.iter().filter(|part| !part.text.trim().is_empty()).collect();
        Ok(Question {
            speaker: speaker.to_owned(),
            task: self.task.to_owned(),
            prompt: render(
                "frame",
                Frame { small: self.small, setting: &self.setting, material, task },
            )?,
            access: self.access.clone(),
            precise: speaker == GAIA,
            ..Question::default()
        })
    }

    /// A question for a small model, whose reply starts with `opening`.
    pub(super) fn short_question(
        &self,
        speaker: &str,
        material: &[Material],
        ask: &str,
        opening: &str,
    ) -> Result<Question, Failure> {
        Ok(Question {
            opening: Some(opening.to_owned()),
            length: Some(SMALL_REPLY),
            ..self.question(speaker, material, ask)?
        })
    }

    pub(super) async fn ask(
        &mut self,
        title: &str,
        questions: Vec<Question>,
    ) -> Result<Vec<Said>, Failure> {
        if questions.is_empty() {
            return Ok(Vec::new());
        }
        let replies = self.session.ask(title, &questions).await?;
        let mut all = Vec::new();
        for (question, reply) in questions.into_iter().zip(replies) {
            let reply = reply.and_then(|reply| {
                if reply.contains(question.prompt.trim()) {
                    Err(Failure::new(FailureKind::Rejected, "The reply repeated the prompt"))
                } else {
                    Ok(reply)
                }
            });
            match &reply {
                Ok(_) => self.answered |= question.speaker != GAIA,
                Err(failure) => self
                    .note(format!("{} failed in “{title}”: {}", question.speaker, failure.cause)),
            }
            all.push(Said { question, reply });
        }
        Ok(all)
    }

    /// What was said earlier, in a quarter of the budget.
    pub(super) fn talk(&mut self, title: &str, said: &[Voice]) -> Material {
        let share = self.budget / 4 / said.len().max(1);
        let turns: Vec<_> = said
            .iter()
            .map(|voice| format!("{}: {}", voice.speaker, text::one_line(&voice.text)))
            .collect();
        let kept: Vec<_> = turns.iter().map(|turn| chunks::start(turn, share)).collect();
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
        const NOTES: &str = "The team cannot read all of this, and will work from your notes alone. Keep requirements, decisions, problems, findings and file names.";
        let Material { title, mut text } = whole;
        if chunks::quoted_size(&text) <= share {
            return Ok(Material { title, text });
        }
        let mut of = title.clone();
        while chunks::quoted_size(&text) > share {
            let parts = chunks::split(&text, self.budget);
            within_limit(&title, parts.len())?;
            // Each pass at least quarters the text, whatever Gaia writes.
            let each = (share / parts.len()).max(self.budget / 16).min(share);
            let mut notes = String::new();
            for (index, part) in parts.iter().enumerate() {
                let name = format!("{of}, part {} of {}", index + 1, parts.len());
                let part = [Material::new(&name, *part)];
                let mut question = if self.small {
                    Question {
                        length: Some(SMALL_NOTE),
                        ..self.short_question(
                            GAIA,
                            &part,
                            "Sum this up in two sentences.",
                            "This text says that",
                        )?
                    }
                } else {
                    self.question(
                        GAIA,
                        &part,
                        &format!(
                            "{NOTES}\n{FOR_THE_RECORD} Write at most {} words.",
                            (each / 10).min(1_500)
                        ),
                    )?
                };
                question.task = "notes".to_owned();
                for said in self.ask(&name, vec![question]).await? {
                    // Without this part, the party would judge what it has not read.
                    let note = said.reply?;
                    let kept = chunks::start(&note, each.saturating_sub(1)).trim_end();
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
