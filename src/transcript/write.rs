//! A transcript as the Markdown file that a party saves.

use pulldown_cmark::{Event, Tag};

use super::escape::{self, Place};
use super::outline::{self, FACILITATOR, MODERATOR_SUMMARY, UNASSIGNED};
use super::{ActionItem, Entry, LEDGER, Transcript, actions};
use crate::text;

impl Transcript {
    pub fn to_markdown(&self) -> String {
        let participants: Vec<_> =
            self.participants.iter().map(|label| escape::label(label, ",")).collect();
        let mut blocks = vec![
            format!("# Party Mode — {}", inline(&self.topic)),
            format!(
                "**Date:** {}\n**Participants:** {}",
                inline(&self.date),
                participants.join(", ")
            ),
        ];
        blocks.extend((!self.about.is_empty()).then(|| format!("> {}", inline(&self.about))));
        for round in &self.rounds {
            blocks.push(format!("## Round {}", round.number));
            blocks.extend(round.entries.iter().map(entry));
        }
        blocks.push("## Summary".to_owned());
        blocks.push(escape::block(&self.summary, Place::Summary, str::to_owned));
        let (memo, appendices) = self.memo_and_appendices();
        for section in memo {
            blocks.push(format!("### {}", inline(&section.title)));
            blocks.push(escape::block(&section.body, Place::Summary, str::to_owned));
        }
        blocks.push("## Action Items".to_owned());
        let items: Vec<_> = self.action_items.iter().map(|item| self.action_line(item)).collect();
        blocks.push(if items.is_empty() { "None.".to_owned() } else { items.join("\n") });
        if !self.follow_up.is_empty() {
            blocks.push("## Follow-up".to_owned());
            blocks.extend(self.follow_up.iter().map(entry));
        }
        for appendix in appendices {
            blocks.extend([
                format!("## {LEDGER}"),
                escape::block(&appendix.body, Place::Summary, str::to_owned),
            ]);
        }
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }

    fn action_line(&self, item: &ActionItem) -> String {
        let owner = match item.owner.as_deref() {
            None => format!("{UNASSIGNED}:"),
            Some(owner) => {
                let written = escape::label(owner, ":");
                if actions::reads_as_owner(&written, &self.participants) {
                    format!("{written}:")
                } else {
                    format!("**{written}:**")
                }
            }
        };
        let mark = if item.done { 'x' } else { ' ' };
        format!("- [{mark}] {owner} {}", inline(&item.action))
    }
}

/// Anyone's words, on one line of Markdown.
pub fn inline(words: &str) -> String {
    escape::inline(text::clean(words).replace('\n', " ").trim())
}

fn entry(entry: &Entry) -> String {
    match entry {
        Entry::Turn { speaker, text } => {
            let mut label = escape::label(speaker, "");
            // A file may have a speaker called Facilitator. An escaped colon looks the same, and tells them apart.
            if [FACILITATOR, MODERATOR_SUMMARY]
                .iter()
                .any(|role| role.eq_ignore_ascii_case(speaker))
            {
                label.push('\\');
            }
            labelled(&label, text)
        }
        Entry::Facilitator(text) => labelled(FACILITATOR, text),
        Entry::Summary(text) => labelled(MODERATOR_SUMMARY, text),
        Entry::Note(text) => quotation(text),
    }
}

/// Anyone's words as a quotation, which nothing in them can break out of.
pub fn quotation(text: &str) -> String {
    escape::block(text, Place::Round, |body| {
        body.split('\n')
            .map(|line| match line {
                "" => ">".to_owned(),
                _ => format!("> {line}"),
            })
            .collect::<Vec<_>>()
            .join("\n")
    })
}

fn labelled(label: &str, text: &str) -> String {
    escape::block(text, Place::Round, |body| {
        // A list, a table or code only keeps its shape at the start of a line.
        let gap = match outline::parser(body).next() {
            None if body.is_empty() => "",
            Some(Event::Start(Tag::Paragraph)) => " ",
            _ => "\n\n",
        };
        format!("**{label}:**{gap}{body}")
    })
}
