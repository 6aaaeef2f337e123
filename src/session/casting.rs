//! Having a model propose stakeholders, from a topic or from interview notes. Nothing is written here.

use serde_json::{Value, json};

use crate::backend::{Backends, Progress, Spec};
use crate::call::{Call, Capabilities};
use crate::config::Workspace;
use crate::error::{Error, Result};
use crate::party::{self, Document, GAIA};
use crate::roster::notes;
use crate::roster::proposal::{self, Belief, Proposal};
use crate::roster::stakeholders::NewStakeholder;
use crate::templates;
use crate::text::{self, chunks};

const FEWEST: usize = 4;
const MOST: usize = 6;
/// Each part of the notes is a call, so this bounds what an import can cost.
const MOST_PARTS: usize = 40;
const SMALL_BYTES: usize = 2_400;
const LARGE_BYTES: usize = 120_000;
/// A small model gives everyone the same few names, so its personas get these.
const NAMES: [&str; 16] = [
    "Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana", "Idris", "Jolene", "Kofi",
    "Leila", "Mateo", "Nadia", "Oskar", "Priya",
];
/// A small model makes everyone agree, so it is asked for the roles on each side in turn. Each side has
/// its question, the stance that its people are told, and the words with which they begin.
const SIDES: [[&str; 3]; 3] = [
    [
        "who would lose by this change, or find it harder",
        "You are against the change.",
        "This change worries me, because",
    ],
    ["who would gain by this change", "You are for the change.", "I want this change, because"],
    [
        "who would have to pay for this change or carry it out",
        "You would accept the change on one condition.",
        "I can accept this change only if",
    ],
];

#[derive(Debug, Default)]
pub struct Proposed {
    pub stakeholders: Vec<NewStakeholder>,
    pub warnings: Vec<String>,
}

/// Gaia's back end, ready for the calls of one casting. Close it afterwards.
pub struct Caster<'a> {
    backends: Backends,
    spec: Spec,
    capabilities: Capabilities,
    language: Option<String>,
    /// The names that the project's guests have, folded.
    taken: Vec<String>,
    tell: &'a dyn Fn(Progress),
}

impl<'a> Caster<'a> {
    pub fn new(workspace: &Workspace, tell: &'a dyn Fn(Progress)) -> Result<Self> {
        workspace.require_consent(&[])?;
        let roster = workspace.roster()?;
        Ok(Self {
            backends: workspace.backends()?,
            spec: workspace.speakers_backend(None)?,
            capabilities: Capabilities::default(),
            language: workspace.settings.language.clone().or_else(|| roster.language.clone()),
            taken: roster.guests().map(|guest| text::fold(&guest.name)).collect(),
            tell,
        })
    }

    pub async fn close(mut self) {
        self.backends.close().await;
    }

    /// Gives the bytes of material that one call can take.
    async fn prepare(&mut self) -> Result<usize> {
        self.capabilities = self.backends.prepare(&self.spec, &mut self.tell).await?;
        Ok((text::prompt_budget(self.capabilities.window) / 2).min(if self.capabilities.small {
            SMALL_BYTES
        } else {
            LARGE_BYTES
        }))
    }

    fn announce(&self, doing: String) {
        (self.tell)(Progress::Status(doing));
    }

    /// `small` is how a small model's reply starts, and the tokens after which it ends with its sentence.
    async fn ask(
        &mut self,
        template: &str,
        mut values: Value,
        small: Option<(&str, u32)>,
    ) -> Result<String> {
        values["language"] = json!(self.language);
        let call = Call {
            speaker: GAIA.to_owned(),
            task: "cast".to_owned(),
            prompt: templates::render(&format!("prompts/cast/{template}.md"), values)?,
            opening: small.map(|(opening, _)| opening.to_owned()),
            length: small.map(|(_, tokens)| tokens),
            precise: template != "topic",
            ..Call::default()
        };
        let reply = self.backends.call(&self.spec, &call, &mut self.tell).await?;
        Ok(text::reply::unwrapped(&reply.text, &[GAIA]).to_owned())
    }

    /// A small model's first sentence after its `opening`.
    async fn complete(&mut self, template: &str, values: Value, opening: &str) -> Result<String> {
        let reply = self.ask(template, values, Some((opening, 2))).await?;
        let rest = reply.strip_prefix(opening).unwrap_or(&reply);
        Ok(text::one_line(text::sentences(rest).next().unwrap_or_default()))
    }

    /// Four to six people whom a decision affects, and who would disagree about it.
    pub async fn for_topic(&mut self, topic: &str, documents: &[Document]) -> Result<Proposed> {
        let (topic, bytes) = (party::checked(topic, "topic")?, self.prepare().await?);
        let (excerpts, mut warnings) = party::excerpts(documents, &topic, bytes);
        let values = json!({"topic": text::shorten(&topic, bytes / 4), "documents": excerpts, "taken": text::shorten(&self.taken.join(", "), 1_000)});
        self.announce("Gaia is looking for the people whom this affects".to_owned());
        let given = [topic.as_str()]
            .into_iter()
            .chain(documents.iter().map(|document| document.text.as_str()))
            .collect::<Vec<_>>()
            .join("\n");
        let mut found = Vec::new();
        if self.capabilities.small {
            found = self.one_by_one(values, &given).await?;
        } else {
            for _ in 0..2 {
                let mut fresh = Vec::new();
                proposal::read(&self.ask("topic", values.clone(), None).await?, &mut fresh);
                fresh.retain(|person| !person.name.is_empty() && !person.role.is_empty());
                found = std::cmp::max_by_key(found, fresh, Vec::len);
                if found.len() >= FEWEST {
                    break;
                }
            }
        }
        // A party takes what a stakeholder's file says as given, so no invented figure may get into one.
        for person in &mut found {
            person.beliefs.retain(|belief| party::has_figures_of(&given, &belief.text));
        }
        found.truncate(MOST);
        warnings.extend((found.len() < FEWEST).then(|| {
            format!("The model proposed only {}.", text::count(found.len(), "stakeholder"))
        }));
        proposed(found.into_iter().map(|person| person.into_stakeholder(None)).collect(), warnings)
    }

    /// A small model cannot follow a format, so it lists roles and then speaks as each.
    async fn one_by_one(&mut self, mut values: Value, material: &str) -> Result<Vec<Proposal>> {
        let names: Vec<_> =
            NAMES.into_iter().filter(|name| !self.taken.contains(&text::fold(name))).collect();
        let mut found = Vec::<Proposal>::new();
        for (turn, [side, stance, opening]) in SIDES.into_iter().chain(SIDES).enumerate() {
            // It often names the same roles for every side. A list that has them already gets new ones.
            let mut list = "1.".to_owned();
            if turn >= SIDES.len() {
                if found.len() >= FEWEST {
                    break;
                }
                list.extend(
                    (2..).zip(&found).map(|(next, person)| format!(" {}\n{next}.", person.role)),
                );
            }
            values["side"] = json!(side);
            let listed = self.ask("small/roles", values.clone(), Some((&list, 30))).await?;
            let enough = found.len() + MOST / SIDES.len();
            for role in party::list_items(&listed)
                .iter()
                .map(|item| without_names(&role_in(item), material))
            {
                let is_new = found.iter().all(|other| {
                    text::fold(&other.role).trim_end_matches('s')
                        != text::fold(&role).trim_end_matches('s')
                });
                if role.is_empty() || !is_new || found.len() == enough {
                    continue;
                }
                self.announce(format!("Gaia is describing this one: {role}"));
                (values["role"], values["stance"]) = (json!(role), json!(stance));
                let view = self.ask("small/view", values.clone(), Some((opening, 30))).await?;
                let beliefs = text::sentences(&view)
                    .take(3)
                    .map(|sentence| Belief { text: text::one_line(sentence), ..Belief::default() })
                    .collect();
                values["stance"] = Value::Null;
                let expertise =
                    self.complete("small/view", values.clone(), "I know best how").await?;
                let name =
                    names.get(found.len()).map_or_else(|| role.clone(), |name| (*name).to_owned());
                found.push(Proposal {
                    name,
                    role,
                    expertise: format!("How {expertise}"),
                    beliefs,
                    ..Proposal::default()
                });
            }
        }
        Ok(found)
    }

    /// The people in interview notes or survey answers. Each belief rests on a quotation that is in the
    /// notes and, where they show who said what, among that person's words.
    pub async fn for_notes(&mut self, notes: &Document) -> Result<Proposed> {
        let bytes = self.prepare().await?;
        let parts = chunks::split(&notes.text, bytes);
        if parts.len() > MOST_PARTS {
            return Err(Error::new(format!(
                "{} is over the limit of {MOST_PARTS} parts of {} KB for this model",
                notes.name,
                bytes / 1_000
            ))
            .hint("Split the file, or choose a larger model with --backend."));
        }
        let mut found = Vec::<Proposal>::new();
        for (part, number) in parts.iter().zip(1..) {
            self.announce(format!("Gaia is reading part {number} of {}", parts.len()));
            let values = json!({"notes": part, "known": found.iter().map(|person| &person.name).collect::<Vec<_>>()});
            let reply = if self.capabilities.small {
                let listed = self.ask("small/people", values, Some(("1.", 60))).await?;
                party::list_items(&listed)
                    .iter()
                    .map(|item| format!("NAME: {}\n", role_in(item)))
                    .collect()
            } else {
                self.ask("notes", values, None).await?
            };
            proposal::read(&reply, &mut found);
        }
        found.truncate(crate::roster::stakeholders::CAP);
        let names: Vec<_> = found.iter().map(|person| person.name.clone()).collect();
        let everyone: Vec<_> = names.iter().map(String::as_str).collect();
        let (mut kept, mut warnings) = (Vec::new(), Vec::new());
        for mut person in found {
            let own_words = notes::said_by(&notes.text, &person.name, &everyone);
            if let (true, Some(words)) = (self.capabilities.small, &own_words) {
                self.quote(&mut person, words, &notes.text).await?;
            }
            let dropped = person.drop_unquoted(own_words.as_deref().unwrap_or(&notes.text));
            if person.beliefs.is_empty() {
                warnings.push(format!(
                    "{} is left out: no quotation of theirs was found in {}",
                    person.name, notes.name
                ));
                continue;
            }
            warnings.extend((dropped > 0).then(|| {
                format!(
                    "For {}, {} had no quotation of theirs in {}, and is left out",
                    person.name,
                    text::count(dropped, "belief"),
                    notes.name
                )
            }));
            person.role = Some(person.role)
                .filter(|role| !role.is_empty())
                .unwrap_or("Interviewee".to_owned());
            kept.push(person.into_stakeholder(Some(&notes.name)));
        }
        proposed(kept, warnings)
    }

    /// A small model only picks sentences, and those are the person's beliefs as they stand.
    async fn quote(&mut self, person: &mut Proposal, own_words: &str, notes: &str) -> Result<()> {
        self.announce(format!("Gaia is quoting {}", person.name));
        let from_name =
            chunks::start(&notes[notes.find(&person.name).unwrap_or(0)..], SMALL_BYTES / 4);
        let values = json!({"name": person.name, "notes": from_name});
        let role = role_in(
            &self.complete("small/role", values, &format!("{}'s job is", person.name)).await?,
        );
        // The model wraps the job in words of its own, so only the ending that the notes have counts.
        let words: Vec<_> = role.split(' ').collect();
        let mut endings = (0..words.len()).map(|start| words[start..].join(" "));
        person.role = text::capitalised(
            &endings
                .find(|ending| text::fold(from_name).contains(&text::fold(ending)))
                .unwrap_or_default(),
        );
        let values = json!({"name": person.name, "notes": chunks::start(own_words, SMALL_BYTES)});
        let picked = self.ask("small/quotations", values, Some(("1. \"", 90))).await?;
        let items = party::list_items(&picked);
        person.beliefs = items
            .iter()
            .flat_map(|item| text::sentences(item))
            .map(|sentence| Belief { quotation: sentence.to_owned(), ..Belief::default() })
            .collect();
        Ok(())
    }
}

/// An item of a list, without the explanation that a model puts after it.
fn role_in(item: &str) -> String {
    let head = item.split([':', '(', ',', '.', '–', '—']).next().unwrap_or_default();
    text::capitalised(head.split(" - ").next().unwrap_or_default().trim().trim_matches('"'))
}

/// A role without the name of anyone in the material, so that no invented belief is put on a real person.
fn without_names(role: &str, material: &str) -> String {
    let is_name = |word: &str| material.contains(word) && !material.contains(&word.to_lowercase());
    let words = role.split(' ').enumerate().filter(|(place, word)| *place == 0 || !is_name(word));
    words.map(|(_, word)| word).collect::<Vec<_>>().join(" ")
}

fn proposed(stakeholders: Vec<NewStakeholder>, mut warnings: Vec<String>) -> Result<Proposed> {
    if stakeholders.is_empty() {
        warnings.push("Try again, or choose a stronger model with --backend.".to_owned());
        return Err(Error::new("The model proposed no stakeholder who can be used")
            .hint(warnings.join("\n")));
    }
    Ok(Proposed { stakeholders, warnings })
}
