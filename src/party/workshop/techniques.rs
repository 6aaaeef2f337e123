//! Techniques: methods of a phase or two, which can be run in the middle of any party.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::party::agenda::Phase;
use crate::party::rotation::ROUND_SIZE;
use crate::party::{Event, Party};
use crate::{roster, text};

#[derive(Debug, Deserialize)]
pub struct Technique {
    pub name: String,
    pub description: String,
    phases: Vec<Phase>,
}

/// A test checks that the file can be read.
pub static TECHNIQUES: LazyLock<Vec<Technique>> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("../../../knowledge/techniques.yaml")).unwrap_or_default()
});

/// The event that starts the technique of this name. Each of its phases takes one round.
pub(in crate::party) fn start(typed: &str) -> Result<Event> {
    let key = |name: &str| text::letters(name).replace('5', "five");
    let technique = TECHNIQUES
        .iter()
        .find(|technique| key(&technique.name) == key(typed))
        .ok_or_else(|| {
            let names: Vec<_> =
                TECHNIQUES.iter().map(|technique| technique.name.as_str()).collect();
            let all = format!("The techniques are: {}", names.join(", "));
            match typed.trim() {
                "" => Error::new("Type /technique NAME").hint(all),
                typed => Error::new(format!(
                    "There is no technique called '{}'",
                    text::shorten(typed, 40)
                ))
                .hint(roster::suggest(typed, names).unwrap_or(all)),
            }
        })?;
    let phases = technique
        .phases
        .iter()
        .map(|phase| Phase { speakers: Some(ROUND_SIZE.to_string()), ..phase.clone() });
    Ok(Event::TechniqueStarted { name: technique.name.clone(), phases: phases.collect() })
}

impl Party {
    /// Puts a technique's phases before the agenda's, and after those of an earlier technique.
    pub(in crate::party) fn queue_technique(&mut self, name: &str, phases: &[Phase]) {
        let workshop = &mut self.workshop;
        let place = workshop.queue.iter().take_while(|index| **index >= workshop.planned).count();
        for (offset, phase) in phases.iter().enumerate() {
            workshop.queue.insert(place + offset, workshop.phases.len());
            workshop.phases.push(phase.clone());
        }
        workshop.techniques.push(name.to_owned());
    }

    /// Gaia's offer when ideas dry up: a technique that this party has not tried.
    pub(in crate::party) fn offer_of_a_technique(&self) -> Option<String> {
        let untried: Vec<_> = TECHNIQUES
            .iter()
            .filter(|technique| !self.workshop.techniques.contains(&technique.name))
            .collect();
        let technique = untried.get((self.round() as usize).checked_rem(untried.len())?)?;
        Some(format!(
            "For fresh ideas, type /technique {}. {}.",
            technique.name, technique.description
        ))
    }
}
