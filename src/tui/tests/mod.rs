//! The screens, driven by key names and read as text.

mod dashboard;
mod discussion;
mod harness;
mod opening;
mod panic;
mod replay;
mod widgets;

use crate::roster::{Guest, Kind, Roster};

fn roster() -> Roster {
    let agent = |id: &str, name, title, module: &str| {
        let module = module.to_owned();
        Guest::new(id, name, title, Kind::Agent { module })
    };
    let stakeholder = |name: &str, role, tags: &[&str]| {
        let kind = Kind::Stakeholder {
            tags: tags.iter().map(ToString::to_string).collect(),
            file: format!("custom/stakeholders/{name}.md"),
        };
        Guest::new(name, name, role, kind)
    };
    let mut agents = vec![
        agent("analyst", "Mary", "Business Analyst", "lifecycle"),
        agent("architect", "Winston", "Architect", "lifecycle"),
        agent("dev", "Amelia", "Developer", "dev"),
    ];
    agents[0].icon = Some("🔎".into());
    agents[0].persona.style = "Talks like a detective.".into();
    agents[0].persona.convictions = vec!["I want evidence.".into()];
    agents[1].icon = Some("🏛️".into());
    let stakeholders = vec![
        stakeholder("田中", "Night Porter", &["hotel-ops", "nights"]),
        stakeholder("Winston", "Chief Engineer", &["hotel-ops"]),
    ];
    Roster::new("a test".into(), agents, stakeholders)
}
