//! QA's tasks: a story's review, and an epic's UAT document and retrospective.

use std::path::Path;

use super::reply_text;
use super::task_runner::{BEGUN, Halt, TaskRunner};
use crate::epic::layout;
use crate::epic::parties::hold::stamp;
use crate::epic::parties::{
    Approval, Earlier, Finding, Verdict, must_fix, window, without_reviews,
};
use crate::epic::supervisor::{Document, Outcome, Writing};
use crate::text::{self, chunks};

/// Of a reply that stands in for findings.
const REPLY_CHARS: usize = 16_000;

impl TaskRunner<'_> {
    /// Every part of the diff is read, and every part must be approved.
    pub async fn review(&mut self) -> Result<Outcome, Halt> {
        let budget = self.budget().await?;
        let (diff, workspace) = (self.reviewable()?, &self.setup.workspace);
        let story = without_reviews(&layout::read_story(&workspace.project, &self.file())?);
        let story = self.fitted(&story, budget / 2, &self.relative(&self.file()));
        let (notes, listed) = (diff.notes.join("\n"), Earlier::listed(&self.job.earlier_findings));
        let beside = chunks::quoted_size(&story)
            + chunks::quoted_size(&notes)
            + chunks::quoted_size(&listed);
        let parts = window::split_diff(&diff.text, budget.saturating_sub(beside).max(budget / 3));
        let mut earlier = Earlier::default();
        let (mut findings, mut objections): (Vec<Finding>, Vec<String>) = Default::default();
        for (index, part) in parts.iter().enumerate() {
            let mut frame = self.frame()?;
            frame.add("The story", &story);
            frame.add(titled("The change", index, parts.len()), part);
            frame.add("Notes on the change", &notes);
            frame.add(Earlier::TITLE, &listed);
            (frame.earlier, frame.in_parts) = (!listed.is_empty(), parts.len() > 1);
            if self.job.begun {
                frame.instructions += &format!("\n\n{BEGUN} Read the code that the story names.");
            }
            let (answer, reply) = self.ask(&frame).await?;
            earlier.hear(&reply, self.job.earlier_findings.len());
            match answer.verdict {
                Some(Verdict::Approved) => {}
                Some(Verdict::NeedsRework) if answer.findings.is_empty() => {
                    objections.push(match reply_text::body(&reply).as_str() {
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
        findings.extend(earlier.open(&self.job.earlier_findings));
        // The severity policy holds whatever the reviewer's last line says.
        for finding in must_fix(&findings).iter().map(Finding::to_string) {
            if !objections.contains(&finding) {
                objections.push(finding);
            }
        }
        if !objections.is_empty() {
            findings.retain(|finding| objections.contains(&finding.to_string()));
            self.to_mend = findings;
            return Ok(Outcome::Rework(objections));
        }
        let (fixed, unconfirmed) = Earlier::settle(&[&earlier], 1, &self.job.earlier_findings);
        let approval = Approval { findings, fixed, unconfirmed, notes: diff.notes };
        let record = approval.record(&self.relative(&self.file()), &stamp(&workspace.settings));
        self.writings.extend(record.map(Writing::Record));
        Ok(Outcome::Done(String::new()))
    }

    /// The UAT document or the retrospective. QA may only read, so its reply is the document.
    pub async fn write_up(&mut self) -> Result<Outcome, Halt> {
        let (setup, epic) = (self.setup, &self.held.key.epic);
        let facts = self.supervisor.facts();
        let mut material = setup.layout.epic_text(epic)?.unwrap_or_default();
        let files = setup.layout.story_files();
        for story in &setup.layout.board()?.epic(epic)?.stories {
            let text: Option<String> = files
                .find(&story.key)
                .map(|path| layout::read_story(&setup.workspace.project, &path))
                .transpose()?;
            material +=
                &format!("\n\n# {} ({})\n\n{}", story.key, story.written, text.unwrap_or_default());
        }
        let modified = |file: &Path| file.metadata().and_then(|file| file.modified()).ok();
        let before = modified(&self.file());
        let budget = self.budget().await?;
        let parts = chunks::split(
            &material,
            budget.saturating_sub(chunks::quoted_size(&facts)).max(budget / 2),
        );
        let (mut bodies, mut handoffs): (Vec<String>, Vec<String>) = Default::default();
        for (index, part) in parts.iter().enumerate() {
            let mut frame = self.frame()?;
            frame.add("The record of the run", &facts);
            frame.add(titled("The epic and its stories", index, parts.len()), part);
            let text: String = reply_text::document(&self.ask_until_done(&frame).await?);
            let (body, handoff): (&str, Option<String>) = match self.document() {
                Document::Uat => (&text, None),
                _ => reply_text::split_handoff(&text),
            };
            bodies.push(body.to_owned());
            handoffs.extend(handoff);
        }
        let body = bodies.join("\n\n").trim().to_owned();
        let mut write = |document: Document, text: String| {
            self.writings.push(Writing::Document { epic: epic.to_owned(), document, text })
        };
        if !handoffs.is_empty() && setup.workspace.settings.party.retrospective.generate_handoff {
            write(Document::Handoff, handoffs.join("\n\n"));
        }
        // A `cmd:` worker is free to write the file itself.
        if modified(&self.file()) == before {
            let text =
                if body.is_empty() { "QA reported this as done, and gave no text." } else { &body };
            self.writings.push(Writing::Document {
                epic: epic.to_owned(),
                document: self.document(),
                text: match self.document() {
                    Document::Uat => text.to_owned(),
                    _ => format!("{text}\n\n## The run\n\n{facts}"),
                },
            });
        }
        Ok(Outcome::Done(reply_text::opening(&body)))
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
