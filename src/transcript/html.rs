//! A transcript as one page that runs nothing and loads nothing, whatever was said.

use std::collections::HashMap;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Tag, TagEnd};
use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;

use super::json::Said;
use super::{Entry, Transcript, outline};
use crate::error::Result;
use crate::templates;

/// As many as `assets/page.html` defines.
const COLOURS: usize = 10;

#[derive(Serialize)]
struct Page<'a> {
    title: &'a str,
    topic: String,
    date: &'a str,
    guests: Vec<Guest<'a>>,
    turns: usize,
    summary: String,
    sections: Vec<Section>,
    about: &'a str,
    people: Vec<&'a str>,
    appendices: Vec<Section>,
    actions: Vec<Action<'a>>,
    rounds: Vec<Round<'a>>,
    follow_up: Vec<Passage<'a>>,
}

#[derive(Clone, Copy, Serialize)]
struct Guest<'a> {
    label: &'a str,
    initial: &'a str,
    /// From 1; 0 for someone who was not at the party.
    colour: usize,
}

#[derive(Serialize)]
struct Section {
    title: String,
    html: String,
}

#[derive(Serialize)]
struct Action<'a> {
    owner: Option<Guest<'a>>,
    html: String,
    done: bool,
}

#[derive(Serialize)]
struct Round<'a> {
    number: u32,
    passages: Vec<Passage<'a>>,
}

#[derive(Serialize)]
struct Passage<'a> {
    kind: &'static str,
    guest: Option<Guest<'a>>,
    html: String,
}

impl Transcript {
    pub fn to_html(&self) -> Result<String> {
        let speakers: Vec<_> =
            self.entries().filter_map(|entry| Said::from(entry).speaker).collect();
        let mut colours = Colours::default();
        for label in self.participants.iter().map(String::as_str) {
            colours.assign(label);
        }
        speakers.iter().for_each(|label| colours.assign(label));
        let (memo, appendices) = self.memo_and_appendices();
        let sections = |wanted: Vec<&super::Section>| {
            wanted
                .into_iter()
                .map(|section| Section {
                    title: inline(&section.title),
                    html: block(&section.body),
                })
                .collect()
        };
        let page = Page {
            title: &self.topic,
            topic: inline(&self.topic),
            date: &self.date,
            guests: self.participants.iter().map(|label| colours.guest(label)).collect(),
            turns: speakers.len(),
            summary: block(&self.summary),
            sections: sections(memo),
            about: &self.about,
            people: self.people(),
            appendices: sections(appendices),
            actions: self
                .action_items
                .iter()
                .map(|item| Action {
                    owner: item.owner.as_deref().map(|owner| colours.guest(owner)),
                    html: inline(&item.action),
                    done: item.done,
                })
                .collect(),
            rounds: self
                .rounds
                .iter()
                .map(|round| Round {
                    number: round.number,
                    passages: colours.passages(&round.entries),
                })
                .collect(),
            follow_up: colours.passages(&self.follow_up),
        };
        Ok(templates::render("page.html", page)? + "\n")
    }
}

#[derive(Default)]
struct Colours<'a>(HashMap<&'a str, usize>);

impl<'a> Colours<'a> {
    fn assign(&mut self, label: &'a str) {
        let next = self.0.len() % COLOURS + 1;
        self.0.entry(label).or_insert(next);
    }

    fn guest(&self, label: &'a str) -> Guest<'a> {
        // Past `[Stakeholder]` and `Dr.`, which many would share.
        let name =
            label.split_whitespace().find(|word| !word.ends_with([']', '.'])).unwrap_or(label);
        Guest {
            label,
            initial: name.graphemes(true).next().unwrap_or_default(),
            colour: self.0.get(label).copied().unwrap_or_default(),
        }
    }

    fn passages(&self, entries: &'a [Entry]) -> Vec<Passage<'a>> {
        entries
            .iter()
            .map(Said::from)
            .map(|said| Passage {
                kind: said.kind,
                guest: said.speaker.map(|label| self.guest(label)),
                html: block(said.text),
            })
            .collect()
    }
}

fn block(markdown: &str) -> String {
    let mut links = Vec::new();
    let events = outline::parser(markdown).filter_map(|event| match event {
        Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Html("<p class=\"raw\">".into())),
        Event::End(TagEnd::HtmlBlock) => Some(Event::Html("</p>".into())),
        // People who write a line end in a reply mean one.
        Event::SoftBreak => Some(Event::HardBreak),
        // A reply's headings stay below the page's own.
        Event::Start(Tag::Heading { .. }) => Some(Event::Html("<h4>".into())),
        Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HeadingLevel::H4))),
        // An image becomes a link, so that opening the page tells nobody.
        Event::Start(
            Tag::Link { link_type, dest_url, title, id }
            | Tag::Image { link_type, dest_url, title, id },
        ) => {
            let kept = !links.contains(&true)
                && (link_type == LinkType::Email || super::escape::is_web_address(&dest_url));
            links.push(kept);
            kept.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            (links.pop() == Some(true)).then_some(Event::End(TagEnd::Link))
        }
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// One line, which stays one whatever it starts with: `1. Pricing` is no list here.
fn inline(markdown: &str) -> String {
    let html = block(&format!("x {markdown}"));
    html.trim_end()
        .strip_prefix("<p>x")
        .and_then(|html| html.strip_suffix("</p>"))
        .unwrap_or(&html)
        .trim()
        .to_owned()
}
