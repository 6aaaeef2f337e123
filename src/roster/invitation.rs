//! The five ways to invite, and the guest list they add up to.

use super::{Guest, Roster, names};
use crate::error::{Error, Result};
use crate::text::{self, fold};

/// The modes combine, in the order of these fields.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Invitation {
    /// A: every agent.
    pub all: bool,
    /// B: the agents of these modules.
    pub modules: Vec<String>,
    /// C: labels, names or ids, or `all {tag}`. One entry may hold several, between commas.
    pub names: Vec<String>,
    /// D: every stakeholder.
    pub stakeholders: bool,
    /// E: the stakeholders with any of these tags.
    pub tags: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Invited {
    /// In speaking order, each once.
    pub guests: Vec<Guest>,
    pub warnings: Vec<String>,
}

impl Invited {
    /// Adds those who are not here yet. A real person takes the seat of a persona with their name.
    pub fn add<'a>(&mut self, guests: impl IntoIterator<Item = &'a Guest>) {
        for guest in guests {
            let is_same = |here: &&mut Guest| {
                here.label == guest.label
                    || ((here.is_person() || guest.is_person())
                        && fold(&here.name) == fold(&guest.name))
            };
            match self.guests.iter_mut().find(is_same) {
                Some(persona) if guest.is_person() => *persona = guest.clone(),
                Some(_) => {}
                None => self.guests.push(guest.clone()),
            }
        }
    }

    /// Adds another invitation's guests and warnings.
    pub fn join(&mut self, other: Self) {
        self.add(&other.guests);
        for warning in other.warnings {
            self.warn(warning);
        }
    }

    /// Whether anyone but real people is invited.
    pub fn has_personas(&self) -> bool {
        self.guests.iter().any(|guest| !guest.is_person())
    }

    /// Refuses a party with nobody in it. The warnings, which say why, go with the refusal.
    pub fn or_halt(self) -> Result<Self> {
        if !self.guests.is_empty() {
            return Ok(self);
        }
        let mut detail = self.warnings;
        detail.push(
            "Invite with --all, --module, --invite, --stakeholders, --tag or --room; `gaia-party roster` lists everyone."
                .to_owned(),
        );
        Err(Error::new(
            "Cannot start party: no agents or stakeholders selected. Select at least one participant.",
        )
        .hint(detail.join("\n")))
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

impl Roster {
    /// The guest list of a new party, which cannot be empty.
    pub fn invite(&self, invitation: &Invitation) -> Result<Invited> {
        self.select(invitation)?.or_halt()
    }

    /// Whoever the invitation covers, which may be nobody.
    pub fn select(&self, invitation: &Invitation) -> Result<Invited> {
        let mut invited = Invited::default();
        if invitation.all {
            invited.add(&self.agents);
        }
        for module in items(&invitation.modules) {
            self.add_module(module, &mut invited);
        }
        for entry in &invitation.names {
            self.add_names(entry, &mut invited)?;
        }
        if invitation.stakeholders {
            invited.add(&self.stakeholders);
            invited.warnings.extend(self.tip().map(str::to_owned));
        }
        for tag in items(&invitation.tags) {
            self.add_tag(tag, &mut invited);
        }
        Ok(invited)
    }

    fn add_module(&self, module: &str, invited: &mut Invited) {
        let wanted = Some(fold(module));
        let agents: Vec<_> =
            (self.agents.iter()).filter(|agent| agent.module().map(fold) == wanted).collect();
        if agents.is_empty() {
            let detail = detail(module, "modules", &self.modules());
            invited.warn(format!("Module '{module}' matches no agents{detail}"));
        }
        invited.add(agents);
    }

    fn add_tag(&self, tag: &str, invited: &mut Invited) {
        let wanted = fold(tag.trim_start_matches('#'));
        let tagged: Vec<_> = (self.stakeholders.iter())
            .filter(|guest| guest.tags().iter().any(|has| fold(has) == wanted))
            .collect();
        if tagged.is_empty() {
            let detail = detail(tag, "tags", &self.tags());
            invited.warn(format!("Tag '{tag}' matches no stakeholders{detail}"));
        }
        invited.add(tagged);
    }

    fn add_names(&self, entry: &str, invited: &mut Invited) -> Result<()> {
        let everyone: Vec<_> = self.guests().collect();
        let pieces: Vec<_> = entry.split(text::COMMAS).collect();
        let mut at = 0;
        while at < pieces.len() {
            // A name can hold a comma itself: "Pat Lee, Jr.".
            let joined = pieces.get(at..at + 2).and_then(|pair| {
                let both = fold(&pair.join(","));
                everyone.iter().find(|guest| fold(&guest.label) == both)
            });
            if let Some(guest) = joined {
                invited.add([*guest]);
                at += 2;
            } else {
                self.add_name(&everyone, &text::one_line(pieces[at]), invited)?;
                at += 1;
            }
        }
        Ok(())
    }

    fn add_name(&self, everyone: &[&Guest], name: &str, invited: &mut Invited) -> Result<()> {
        if name.is_empty() {
            return Ok(());
        }
        let request = after_word(name, "invite").unwrap_or(name);
        match after_word(request, "all") {
            Some(tag) if names::matching(everyone, name).is_empty() => match tag {
                "" => invited.add(&self.agents),
                tag => self.add_tag(tag, invited),
            },
            _ => invited.add([names::find(everyone.iter().copied(), name)?]),
        }
        Ok(())
    }
}

fn items(entries: &[String]) -> impl Iterator<Item = &str> {
    (entries.iter())
        .flat_map(|entry| entry.split(text::COMMAS))
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

/// The rest of `phrase`, where `word` is its first word.
fn after_word<'a>(phrase: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
    first.eq_ignore_ascii_case(word).then_some(rest)
}

/// A second line for a word that matched nothing.
fn detail(typed: &str, kind: &str, known: &[&str]) -> String {
    match names::suggest(typed, known.iter().copied()) {
        Some(suggestion) => format!("\n{suggestion}"),
        None if known.is_empty() => String::new(),
        None => format!("\nThe {kind} are: {}", known.join(", ")),
    }
}
