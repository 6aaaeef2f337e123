//! A stakeholder whom a model has proposed, before anything that they rest on is checked.

use super::notes;
use super::stakeholders::{FIELD_LIMIT, NewStakeholder};
use crate::text;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Proposal {
    pub name: String,
    pub role: String,
    pub expertise: String,
    pub personality: String,
    pub beliefs: Vec<Belief>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Belief {
    /// It is empty where the quotation is to speak for itself.
    pub text: String,
    pub quotation: String,
}

/// Adds the people in a reply of `NAME:`, `ROLE:` and other such lines to `found`. One who is there
/// already gains the new beliefs.
pub fn read(reply: &str, found: &mut Vec<Proposal>) {
    let mut current = None;
    for (tag, value) in reply.lines().filter_map(text::reply::labelled) {
        let (tag, value) = (
            tag.trim_matches(|c: char| !c.is_alphabetic()),
            text::one_line(value.trim_matches([' ', '*'])),
        );
        if tag == "name" {
            current = found
                .iter()
                .position(|known| text::fold(&known.name) == text::fold(&value))
                .or(Some(found.len()));
            found.extend(
                (current == Some(found.len()))
                    .then(|| Proposal { name: value, ..Proposal::default() }),
            );
            continue;
        }
        let Some(person) = current.and_then(|index| found.get_mut(index)) else { continue };
        match (tag, person.beliefs.last_mut()) {
            ("role", _) if person.role.is_empty() => person.role = value,
            ("expertise", _) => person.expertise = value,
            ("personality", _) => person.personality = value,
            ("quote", Some(belief)) if belief.quotation.is_empty() => belief.quotation = value,
            ("quote", _) => person.beliefs.push(Belief { quotation: value, ..Belief::default() }),
            ("belief", _) => person.beliefs.push(Belief { text: value, ..Belief::default() }),
            _ => {}
        }
    }
}

impl Proposal {
    /// Keeps the beliefs whose quotation is in `source`, in its spelling, and counts the others.
    pub fn drop_unquoted(&mut self, source: &str) -> usize {
        let mut dropped = 0;
        for belief in std::mem::take(&mut self.beliefs) {
            match notes::quotation(source, &belief.quotation) {
                Some(quotation) if self.beliefs.iter().any(|kept| kept.quotation == quotation) => {}
                Some(quotation) => self.beliefs.push(Belief { quotation, ..belief }),
                None => dropped += 1,
            }
        }
        dropped
    }

    /// The quotations become the briefing, under the name of the file that they are from.
    pub fn into_stakeholder(self, quoted_from: Option<&str>) -> NewStakeholder {
        let mut perspective = String::new();
        for belief in &self.beliefs {
            let words = if belief.text.is_empty() { &belief.quotation } else { &belief.text };
            if perspective.chars().count() + words.chars().count() + 2 <= FIELD_LIMIT {
                perspective += &format!(
                    "{words}{} ",
                    if words.ends_with(char::is_alphanumeric) { "." } else { "" }
                );
            }
        }
        let quotations: String =
            self.beliefs.iter().map(|belief| format!("\n\n> {}", belief.quotation)).collect();
        NewStakeholder {
            name: text::shorten(&self.name, 60),
            role: text::shorten(&self.role, 200),
            expertise: text::shorten(&self.expertise, FIELD_LIMIT),
            personality: text::shorten(&self.personality, FIELD_LIMIT),
            perspective: perspective.trim_end().to_owned(),
            briefing: quoted_from
                .map(|file| format!("Their own words, from {file}:{quotations}"))
                .unwrap_or_default(),
            ..NewStakeholder::default()
        }
    }
}
