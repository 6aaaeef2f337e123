//! What a party found, in the three output formats. Whatever a model said stays a quotation.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::policy::{Decision, Merged};
use super::{Advice, Finding, Severity};
use crate::config::settings::OutputFormat;
use crate::transcript::{inline, quotation};

/// Of the YAML and JSON, and in the comment that ends a record.
pub const VERSION: u32 = 1;

#[derive(Debug, Clone)]
pub struct RecordContent {
    pub title: String,
    pub cast: Vec<String>,
    pub facts: Vec<(&'static str, Value)>,
    pub notes: Vec<String>,
    pub sections: Vec<Section>,
}

pub type Section = (String, Body);

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Body {
    Voices(Vec<Voice>),
    /// Each is its speaker's to do.
    Actions(Vec<Voice>),
    Files(Vec<String>),
    Tables(Vec<Table>),
    Findings(Vec<Finding>),
    Merged(Vec<Merged>),
    Decision(Decision),
    Recommendation {
        action: Advice,
        basis: String,
        rationale: Vec<Voice>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Voice {
    pub speaker: String,
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct Table {
    pub reviewer: String,
    pub vote: String,
    pub findings: Vec<Row>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Row {
    /// That by which the discussion knows it.
    pub number: usize,
    #[serde(flatten)]
    pub finding: Finding,
}

impl RecordContent {
    /// Under a heading of this level, which is Markdown in every format, as its file is.
    pub fn render(&self, level: usize, date: &str, format: OutputFormat) -> String {
        let data = Data { report: self, date };
        // Neither can fail on strings, numbers and lists.
        let body = match format {
            OutputFormat::Markdown => self.markdown(level, date),
            OutputFormat::Yaml => fenced("yaml", &serde_yaml::to_string(&data).unwrap_or_default()),
            OutputFormat::Json => {
                fenced("json", &serde_json::to_string_pretty(&data).unwrap_or_default())
            }
        };
        format!("{}\n\n{body}", heading(level, &self.title))
    }

    fn markdown(&self, level: usize, date: &str) -> String {
        let mut head = vec![
            format!("**Date:** {date}"),
            format!("**Cast:** {}", inline(&self.cast.join(", "))),
        ];
        head.extend(self.facts.iter().map(|(name, value)| match value {
            Value::String(words) => format!("**{name}:** {}", inline(words)),
            other => format!("**{name}:** {other}"),
        }));
        head.extend(self.notes.iter().map(|note| format!("**Note:** {}", inline(note))));
        let mut blocks = vec![list(head)];
        for (title, body) in &self.sections {
            blocks.extend([heading(level + 1, title), body.markdown(level + 2)]);
        }
        blocks.join("\n\n")
    }
}

impl Body {
    fn markdown(&self, level: usize) -> String {
        let text = match self {
            Self::Voices(voices) if voices.is_empty() => "Nothing was said.".to_owned(),
            Self::Voices(voices) => quoted(voices),
            Self::Actions(actions) => list(
                actions
                    .iter()
                    .map(|one| format!("[ ] {}: {}", inline(&one.speaker), inline(&one.text))),
            ),
            Self::Files(files) => list(files.iter().map(|file| format!("`{}`", inline(file)))),
            Self::Tables(tables) => {
                tables.iter().map(|one| table(one, level)).collect::<Vec<_>>().join("\n\n")
            }
            Self::Findings(findings) => {
                list(findings.iter().map(|finding| inline(&finding.to_string())))
            }
            Self::Merged(findings) => list(findings.iter().map(merged)),
            Self::Decision(decision) => {
                let counts =
                    Severity::ALL.iter().zip([decision.high, decision.medium, decision.low]);
                let counts: Vec<_> =
                    counts.map(|(severity, count)| format!("{count} {severity}")).collect();
                let blocking: String =
                    decision.blocking.iter().map(|one| format!("\n  - {}", merged(one))).collect();
                list([
                    format!("**Findings:** {}, duplicates merged", counts.join(", ")),
                    format!(
                        "**Approvals:** {} of {}, {} needed",
                        decision.approvals, decision.reviewers, decision.needed
                    ),
                    format!("**Decision:** {}", decision.verdict),
                    format!(
                        "**Blocking issues:**{}",
                        if blocking.is_empty() { " None" } else { &blocking }
                    ),
                ])
            }
            Self::Recommendation { action, basis, rationale } => {
                format!(
                    "- **Action:** {action}\n- **Rationale:** {}\n\n{}",
                    inline(basis),
                    quoted(rationale)
                )
            }
        };
        match text.trim_end() {
            "" => "None.".to_owned(),
            text => text.to_owned(),
        }
    }
}

fn heading(level: usize, title: &str) -> String {
    format!("{} {}", "#".repeat(level), inline(title))
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

fn quoted(voices: &[Voice]) -> String {
    let each = voices
        .iter()
        .map(|voice| format!("**{}:**\n\n{}", inline(&voice.speaker), quotation(&voice.text)));
    each.collect::<Vec<_>>().join("\n\n")
}

fn merged(one: &Merged) -> String {
    inline(&format!("{} ({})", one.finding, one.found_by.join(", ")))
}

fn table(table: &Table, level: usize) -> String {
    let cell = |words: &str| inline(words).replace('|', "\\|");
    let rows: String = (table.findings.iter())
        .map(|Row { number, finding: one }| {
            format!(
                "\n| {number} | {} | {} | {} |",
                cell(&one.what),
                one.severity,
                cell(&one.recommendation)
            )
        })
        .collect();
    let body = if rows.is_empty() {
        "No findings.".to_owned()
    } else {
        format!("| # | Finding | Severity | Recommendation |\n|---|---|---|---|{rows}")
    };
    format!("{}\n\n{body}", heading(level, &format!("{}: {}", table.reviewer, table.vote)))
}

fn fenced(language: &str, data: &str) -> String {
    let longest = data.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", data.trim_end())
}

/// A report as one map, in the order of its Markdown, with the headings as keys.
struct Data<'a> {
    report: &'a RecordContent,
    date: &'a str,
}

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let key = |title: &str| crate::text::slug(title).replace('-', "_");
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &VERSION)?;
        map.serialize_entry("date", self.date)?;
        map.serialize_entry("cast", &self.report.cast)?;
        for (name, value) in &self.report.facts {
            map.serialize_entry(&key(name), value)?;
        }
        map.serialize_entry("notes", &self.report.notes)?;
        for (title, body) in &self.report.sections {
            map.serialize_entry(&key(title), body)?;
        }
        map.end()
    }
}
