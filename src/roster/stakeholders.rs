//! Stakeholder files: which are taken within the cap and the token budget, what their
//! frontmatter says, and how a new one is written.

use super::guest::NAME_LIMIT;
use super::{Guest, Kind, Persona, frontmatter, names, persona};
use crate::error::{Error, Result};
use crate::text;
use crate::yaml::{self, Node};

pub const CAP: usize = 50;
/// Tokens of names, roles and tags that discovery never passes.
const BUDGET: usize = 5_000;
/// Tokens at which it stops looking at further files.
const ENOUGH: usize = 4_000;
/// The characters that a new file's longest fields may have.
pub const FIELD_LIMIT: usize = 1_000;
const LONG_LINES: usize = 100;
const FIELDS: [&str; 9] = [
    "name",
    "role",
    "tags",
    "expertise",
    "personality",
    "perspective",
    "blind_spot",
    "icon",
    "backend",
];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Discovery {
    pub stakeholders: Vec<Guest>,
    pub warnings: Vec<String>,
}

/// A stakeholder's own words about themselves, read when they first speak.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Body {
    pub text: String,
    /// For a file that is longer than is good for a prompt.
    pub warning: Option<String>,
}

/// A stakeholder who has no file yet. Only the name and the role are required.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NewStakeholder {
    pub name: String,
    pub role: String,
    pub expertise: String,
    pub personality: String,
    pub perspective: String,
    pub blind_spot: String,
    /// Between commas.
    pub tags: String,
    /// The file's body.
    pub briefing: String,
}

/// The last part of a path from the project.
fn file_name(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}

/// Goes through `files` in order of name. `head` gives the start of a file, or why it cannot,
/// and is asked only for files that are still in the running.
pub fn discover(
    mut files: Vec<String>,
    mut head: impl FnMut(&str) -> Result<String, String>,
) -> Discovery {
    let mut found = Discovery::default();
    files.sort_by_cached_key(|file| (text::fold(file_name(file)), file.clone()));
    if files.len() > CAP {
        found.warnings.push(format!(
            "Stakeholder cap exceeded: {} files found, using first {CAP} alphabetically",
            files.len()
        ));
        files.truncate(CAP);
    }
    let mut spent = 0;
    let mut left_out = Vec::new();
    for file in &files {
        let name = file_name(file);
        if spent >= ENOUGH {
            left_out.push(name);
            continue;
        }
        let read = head(file).and_then(|head| {
            let guest = read(file, &frontmatter::split(&head), &mut found.warnings)?;
            // The rest of a persona reaches a prompt only once its guest is invited.
            let cost = text::estimate_tokens(&format!(
                "{} {} {}",
                guest.name,
                guest.title,
                guest.tags().join(" ")
            ));
            if spent + cost > BUDGET {
                left_out.push(name);
            } else {
                found.stakeholders.push(guest);
                spent += cost;
            }
            Ok(())
        });
        if let Err(fault) = read {
            found.warnings.push(format!("Skipping {name}: {fault}"));
        }
    }
    if !left_out.is_empty() {
        found.warnings.push(format!(
            "Stakeholder token budget reached ({spent} of {BUDGET} tokens used): {} left out\n\
             Shorten the names, roles and tags of the others to make room for {}",
            text::count(left_out.len(), "file"),
            text::shorten(&left_out.join(", "), 200)
        ));
    }
    found
}

fn read(
    file: &str,
    parts: &frontmatter::Parts,
    warnings: &mut Vec<String>,
) -> Result<Guest, String> {
    let fields = (parts.fields()).map_err(|fault| format!("invalid YAML frontmatter\n{fault}"))?;
    let field = |name: &str| fields.get(name).map(Node::prose).unwrap_or_default();
    let missing: Vec<_> = (["name", "role"].into_iter())
        .filter(|name| text::one_line(&field(name)).is_empty())
        .collect();
    if let Some(first) = missing.first() {
        return Err(format!(
            "its frontmatter has no `{}`\nAdd a line `{first}: …` between the `---` lines.",
            missing.join("` and no `")
        ));
    }
    if field("name").chars().count() > NAME_LIMIT {
        return Err(format!("its `name` is over {NAME_LIMIT} characters"));
    }
    let name = file_name(file);
    warnings.extend(misspelt(&fields).map(|slip| format!("Stakeholder file {name} has {slip}")));

    let tags = fields.get("tags").map(Node::items).unwrap_or_default();
    let kind = Kind::Stakeholder {
        tags: (super::distinct(tags.iter().map(|tag| tag.trim_start_matches('#'))).into_iter())
            .map(str::to_owned)
            .collect(),
        file: file.to_owned(),
    };
    let id = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let mut guest = Guest::new(id, &field("name"), &field("role"), kind);
    guest.icon = super::guest::icon(&field("icon"));
    guest.backend = persona::backend(&fields);
    guest.persona = Persona {
        background: field("expertise"),
        style: field("personality"),
        convictions: match fields.get("perspective") {
            Some(list @ Node::List(_)) => list.items(),
            _ => persona::sentences(&field("perspective")),
        },
        blind_spot: field("blind_spot"),
    };
    Ok(guest)
}

/// Other tools keep fields of their own here, so only a near miss of one of ours is remarked on.
fn misspelt(fields: &Node) -> impl Iterator<Item = String> {
    let entries: &[(String, Node)] = match fields {
        Node::Table(entries) => entries,
        _ => &[],
    };
    (entries.iter())
        .filter(|(name, _)| !FIELDS.map(yaml::key).contains(&yaml::key(name)))
        .filter_map(|(name, _)| {
            let absent = FIELDS.into_iter().filter(|field| fields.get(field).is_none());
            let suggestion = names::suggest(name, absent)?;
            Some(format!("an unknown field `{name}`\n{suggestion}"))
        })
}

/// The body of the stakeholder file whose whole text is `source`.
pub fn body(file: &str, source: &str) -> Body {
    Body {
        text: frontmatter::split(source).body.trim().to_owned(),
        warning: (text::clean(source).lines().count() > LONG_LINES).then(|| {
            format!(
                "Stakeholder file {} exceeds {LONG_LINES} lines — consider trimming for optimal context usage.",
                file_name(file)
            )
        }),
    }
}

impl NewStakeholder {
    /// The text of the file.
    pub fn to_markdown(&self) -> Result<String> {
        let mut file = "---\n".to_owned();
        for (field, value, required, limit) in [
            ("name", &self.name, true, NAME_LIMIT),
            ("role", &self.role, true, 200),
            ("expertise", &self.expertise, false, FIELD_LIMIT),
            ("personality", &self.personality, false, FIELD_LIMIT),
            ("perspective", &self.perspective, false, FIELD_LIMIT),
            ("blind_spot", &self.blind_spot, false, FIELD_LIMIT),
            ("tags", &self.tags, false, 500),
        ] {
            let value = text::one_line(value);
            if value.chars().count() > limit {
                return Err(Error::usage(format!("The {field} is over {limit} characters"))
                    .hint("Keep it short, and write the rest in the file's body afterwards."));
            }
            match (value.is_empty(), required) {
                (true, true) => {
                    return Err(Error::usage(format!("The stakeholder's {field} is missing"))
                        .hint("A stakeholder needs a name and a role."));
                }
                (true, false) => {}
                (false, _) => file.push_str(&format!("{field}: {}\n", yaml::scalar(&value))),
            }
        }
        let briefing = text::clean(self.briefing.trim());
        Ok(if briefing.is_empty() { file + "---\n" } else { format!("{file}---\n\n{briefing}\n") })
    }

    /// What a facilitator reads before they agree to this stakeholder: each part under its title.
    pub fn parts(&self) -> Vec<(&'static str, &str)> {
        let parts = [
            ("Knows", &self.expertise),
            ("Talks", &self.personality),
            ("Holds", &self.perspective),
            ("Brief", &self.briefing),
        ];
        parts
            .into_iter()
            .filter(|(_, words)| !words.is_empty())
            .map(|(title, words)| (title, words.as_str()))
            .collect()
    }
}
