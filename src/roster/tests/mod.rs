//! The roster's rules, on text alone.

mod agents;
mod discovery;
mod fuzzing;
mod importing;
mod inviting;
mod typing;

use super::{Guest, Kind};

fn agent(id: &str, name: &str, module: &str) -> Guest {
    Guest::new(id, name, "Title", Kind::Agent { module: module.into() })
}

fn stakeholder(id: &str, name: &str, tags: &[&str]) -> Guest {
    let tags = tags.iter().map(|tag| tag.to_string()).collect();
    Guest::new(id, name, "Role", Kind::Stakeholder { tags, file: format!("{id}.md") })
}

fn labels<'a>(guests: impl IntoIterator<Item = &'a Guest>) -> Vec<&'a str> {
    guests.into_iter().map(|guest| guest.label.as_str()).collect()
}
