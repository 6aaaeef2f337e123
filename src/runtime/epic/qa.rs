//! QA's tasks: a story's review, and an epic's UAT document and retrospective.

use super::Setup;
use super::prompts::Frame;
use super::shift::{Halt, Shift};
use crate::epic::parties::{Finding, Verdict, must_fix, window};
use crate::epic::run::{Document, Outcome, Writing, prose};
use crate::runtime::layout;
use crate::text;
use std::path::Path;
use std::time::SystemTime;

/// Of a reply that stands in for findings.
const REPLY_CHARS: usize = 16_000;

impl Shift<'_> {
    /// Every part of the diff is read, and every part must be approved.
    pub async fn review(&mut self) -> Result<Outcome, Halt> {
        let room: usize = self.room().await?;
        let story: String = self.fitted(
            &layout::read_story(&self.file())?,
            room / 2,
            &self.relative(&self.file()),
        );
        let parts: Vec<String> = window::split_diff(
            &self.reviewable()?,
            room.saturating_sub(window::size(&story)).max(room / 3),
        );
        let (mut findings, mut objections): (Vec<Finding>, Vec<String>) = Default::default();
        for (index, part) in parts.iter().enumerate() {
            let mut frame: Frame = self.frame()?;
            frame.add("The story", &story);
            frame.add(titled("The change", index, parts.len()), part);
            if part.is_empty() || self.has_unknown_start()? {
                frame.instructions += "\n\nWork on this story began before the run, and no diff of that work is known. Read the code that the story names.";
            }
            let (answer, reply) = self.ask(&frame).await?;
            match answer.verdict {
                Some(Verdict::Approved) => {}
                Some(Verdict::NeedsRework) if answer.findings.is_empty() => {
                    objections.push(match prose::body(&reply).as_str() {
                        "" => "The reviewer asked for rework, and gave no reason.".to_owned(),
                        words => text::shorten(words, REPLY_CHARS),
                    })
                }
                Some(Verdict::NeedsRework) => {
                    objections.extend(answer.findings.iter().map(Finding::to_string))
                }
                Some(Verdict::Blocked(reason)) => return Ok(Outcome::Blocked(reason)),
                Some(Verdict::Done) | None => return Err(self.no_result("approved")),
            }
            findings.extend(answer.findings);
        }
        // The severity policy holds whatever the reviewer's last line says.
        for finding in must_fix(&findings).iter().map(Finding::to_string) {
            if !objections.contains(&finding) {
                objections.push(finding);
            }
        }
        Ok(if objections.is_empty() {
            Outcome::Done(String::new())
        } else {
            Outcome::Rework(objections)
        })
    }

    /// The UAT document or the retrospective. QA may only read, so its reply is the document.
    pub async fn write_up(&mut self) -> Result<Outcome, Halt> {
        let (setup, epic): (&Setup, &str) = (self.setup, &self.held.key.epic);
        let facts: String = self.supervisor.facts();
        let mut material: String = setup.layout.epic_text(epic)?.unwrap_or_default();
        let files = setup.layout.story_files();
        for story in &setup.layout.board()?.epic(epic)?.stories {
            let text: Option<String> = files
                .find(&story.key)
                .map(|path| layout::read_story(&path))
                .transpose()?;
            material += &format!(
                "\n\n# {} ({})\n\n{}",
                story.key,
                story.written,
                text.unwrap_or_default()
            );
        }
        let modified = |file: &Path| file.metadata().and_then(|file| file.modified()).ok();
        let before: Option<SystemTime> = modified(&self.file());
        let room: usize = self.room().await?;
        let parts: Vec<&str> = window::split(
            &material,
            room.saturating_sub(window::size(&facts)).max(room / 2),
        );
        let (mut bodies, mut handoffs): (Vec<String>, Vec<String>) = Default::default();
        for (index, part) in parts.iter().enumerate() {
            let mut frame: Frame = self.frame()?;
            frame.add("The record of the run", &facts);
            frame.add(titled("The epic and its stories", index, parts.len()), part);
            let text: String = prose::document(&self.ask_until_done(&frame).await?);
            let (body, handoff): (&str, Option<String>) = match self.document() {
                Document::Uat => (&text, None),
                _ => prose::split_handoff(&text),
            };
            bodies.push(body.to_owned());
            handoffs.extend(handoff);
        }
        let body: String = bodies.join("\n\n").trim().to_owned();
        let mut write = |document: Document, text: String| {
            self.writings.push(Writing::Document {
                epic: epic.to_owned(),
                document,
                text,
            })
        };
        if !handoffs.is_empty()
            && setup
                .workspace
                .settings
                .party
                .retrospective
                .generate_handoff
        {
            write(Document::Handoff, handoffs.join("\n\n"));
        }
        // A `cmd:` worker is free to write the file itself.
        if modified(&self.file()) == before {
            let text: &str = if body.is_empty() {
                "QA reported this as done, and gave no text."
            } else {
                &body
            };
            self.writings.push(Writing::Document {
                epic: epic.to_owned(),
                document: self.document(),
                text: match self.document() {
                    Document::Uat => text.to_owned(),
                    _ => format!("{text}\n\n## The run\n\n{facts}"),
                },
            });
        }
        Ok(Outcome::Done(prose::opening(&body)))
    }
}

fn titled(title: &str, index: usize, parts: usize) -> String {
    match parts {
        1 => title.to_owned(),
        _ => format!(
            "{title}, part {} of {parts}: keep to this part, since each gets its own turn",
            index + 1
        ),
    }
}
