//! A workshop's board of ideas and its decision table, as they are written and read back.

use serde::Serialize;

use super::{FACILITATOR, LEDGER, Transcript, outline};
use crate::text;

/// The titles of their sections.
pub const IDEAS: &str = "Ideas";
pub const DECISION: &str = "Decision table";
const CHOICE: &str = "The choice:";
const EMPTY_CELL: &str = "–";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Idea {
    pub text: String,
    pub speaker: Option<String>,
    pub cluster: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Decision {
    pub criteria: Vec<String>,
    pub options: Vec<ScoredOption>,
    /// It is `None` after a tie, and where nobody scored.
    pub choice: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ScoredOption {
    pub name: String,
    /// One for each criterion.
    pub scores: Vec<Option<f64>>,
    pub mean: Option<f64>,
}

/// A heading for each cluster, in the order in which they first come, with its ideas below.
pub fn board(ideas: &[Idea]) -> String {
    let mut clusters = Vec::<(&str, String)>::new();
    for Idea { text, speaker, cluster } in ideas {
        let (name, speaker) =
            (cluster.as_deref().unwrap_or_default(), speaker.as_deref().unwrap_or_default());
        let line = format!("\n- {text} ({speaker})");
        match clusters.iter_mut().find(|(other, _)| *other == name) {
            Some((_, lines)) => lines.push_str(&line),
            None => clusters.push((name, line)),
        }
    }
    clusters
        .iter()
        .map(|(name, lines)| format!("#### {name}\n{lines}"))
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// A Markdown table, in which no cell can end itself or its row.
pub fn table(heads: &[impl AsRef<str>], rows: impl Iterator<Item = Vec<Option<String>>>) -> String {
    let cell = |words: &str| {
        format!(" {} |", text::one_line(words).replace('\\', "\\\\").replace('|', "\\|"))
    };
    let head: String = heads.iter().map(|head| cell(head.as_ref())).collect();
    let row = |cells: Vec<Option<String>>| {
        format!(
            "\n|{}",
            cells
                .iter()
                .map(|words| cell(words.as_deref().unwrap_or(EMPTY_CELL)))
                .collect::<String>()
        )
    };
    format!("|{head}\n|{}{}", "---|".repeat(heads.len()), rows.map(row).collect::<String>())
}

fn cells(row: &str) -> Option<Vec<String>> {
    let (mut rest, mut cells) = (row.trim().strip_prefix('|')?, Vec::new());
    while !rest.is_empty() {
        let (cell, more) = outline::split_unescaped(rest, '|').unwrap_or((rest, ""));
        cells.push(cell.trim().replace("\\|", "|").replace("\\\\", "\\"));
        rest = more;
    }
    Some(cells)
}

impl Decision {
    pub fn to_markdown(&self) -> String {
        let heads: Vec<_> = ["Option"]
            .into_iter()
            .chain(self.criteria.iter().map(String::as_str))
            .chain(["Mean"])
            .collect();
        let row = |option: &ScoredOption| {
            let figures = option
                .scores
                .iter()
                .chain([&option.mean])
                .map(|score| score.map(|score| format!("{score:.1}")));
            [Some(option.name.clone())].into_iter().chain(figures).collect()
        };
        let choice = self.choice.as_ref().map(|choice| format!("\n\n**{CHOICE}** {choice}"));
        table(&heads, self.options.iter().map(row)) + &choice.unwrap_or_default()
    }

    fn read(body: &str) -> Option<Self> {
        let mut rows = body.lines().filter_map(cells);
        let heads = rows.next()?;
        let criteria = heads.get(1..heads.len().checked_sub(1)?)?.to_vec();
        let option = |row: Vec<String>| {
            let figure = |column: usize| {
                row.get(column)?
                    .trim_matches('*')
                    .replace(',', ".")
                    .parse()
                    .ok()
                    .filter(|score: &f64| score.is_finite())
            };
            Some(ScoredOption {
                name: row.first()?.clone(),
                scores: (1..=criteria.len()).map(figure).collect(),
                mean: figure(criteria.len() + 1),
            })
        };
        let options = rows.skip(1).filter_map(option).collect();
        let choice = body
            .lines()
            .filter_map(outline::lead_in)
            .find(|(label, _)| CHOICE.trim_end_matches(':').eq_ignore_ascii_case(label));
        Some(Self { criteria, options, choice: choice.map(|(_, choice)| choice.trim().to_owned()) })
    }
}

impl Transcript {
    fn section(&self, title: &str) -> Option<&str> {
        self.sections
            .iter()
            .rfind(|section| section.title.eq_ignore_ascii_case(title))
            .map(|section| section.body.as_str())
    }

    pub fn decision(&self) -> Option<Decision> {
        Decision::read(self.section(DECISION)?)
    }

    /// The ideas on the board or, in a party without one, those that still stand in the ledger.
    pub fn ideas(&self) -> Vec<Idea> {
        let Some(board) = self.section(IDEAS) else {
            let lines = self
                .section(LEDGER)
                .unwrap_or_default()
                .lines()
                .filter_map(|line| line.strip_prefix("- Idea: "));
            let stands = |line: &&str| {
                !["; merged", "; superseded", "; settled"]
                    .iter()
                    .any(|ending| line.ends_with(ending))
            };
            return lines.filter(stands).map(|line| self.idea(line, None)).collect();
        };
        let (mut cluster, mut ideas) = (None, Vec::new());
        for line in board.lines().map(str::trim) {
            match (
                outline::heading(line),
                line.strip_prefix(['-', '*', '+']).and_then(|rest| rest.strip_prefix(' ')),
            ) {
                (Some((_, name)), _) => cluster = Some(name),
                (None, Some(item)) => ideas.push(self.idea(item.trim(), cluster)),
                (None, None) => {}
            }
        }
        ideas
    }

    /// Reads `words (speaker)` and `words (speaker, round 2)`, after a vote's bar if there is one.
    fn idea(&self, line: &str, cluster: Option<&str>) -> Idea {
        let line = line
            .split_once("% ")
            .filter(|_| line.starts_with(['█', '░']))
            .map_or(line, |(_, words)| words);
        let signed = |speaker: &str| {
            let at = line
                .rfind(&format!(" ({speaker}, round "))
                .or_else(|| Some(line.strip_suffix(&format!(" ({speaker})"))?.len()))?;
            Some((at, speaker.to_owned()))
        };
        let (end, speaker) = self
            .participants
            .iter()
            .map(String::as_str)
            .chain([FACILITATOR])
            .filter_map(signed)
            .max()
            .unzip();
        Idea {
            text: line[..end.unwrap_or(line.len())].to_owned(),
            speaker,
            cluster: cluster.map(str::to_owned),
        }
    }
}
