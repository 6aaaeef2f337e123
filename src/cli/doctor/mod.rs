//! `gaia-party doctor`: everything that a party would trip over, found before there is one.

mod backends;
mod paperclip;
mod project;

use serde::Serialize;

use super::{Global, output};
use crate::backend::{self, Offer};
use crate::error::{ErrorKind, Exit, Result};
use crate::text;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Also ask each back end for one short reply, which may cost money or fetch a model
    #[arg(long)]
    call: bool,
    /// Also check this Paperclip server and our agents there
    #[arg(long, value_name = "URL")]
    paperclip: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Level {
    Ok,
    /// A party can be held as asked.
    Warning,
    /// Something that was asked for would not work, or someone would be left out.
    Fault,
}

#[derive(Debug, Serialize)]
struct Check {
    area: &'static str,
    level: Level,
    message: String,
    /// The detail, and how to mend it.
    advice: Option<String>,
}

#[derive(Debug, Default, Serialize)]
struct Checkup {
    checks: Vec<Check>,
    found: Vec<Offer>,
}

impl Checkup {
    /// As in every message of ours, the lines after the first are the advice.
    fn add(&mut self, area: &'static str, level: Level, words: impl ToString) {
        let words: String = words.to_string();
        let (message, advice): (&str, Option<&str>) = match words.split_once('\n') {
            Some((message, advice)) => (message, Some(advice)),
            None => (&words, None),
        };
        self.checks.push(Check {
            area,
            level,
            message: message.to_owned(),
            advice: advice.map(str::to_owned),
        });
    }

    fn count(&self, level: Level) -> usize {
        self.checks.iter().filter(|check| check.level == level).count()
    }

    fn print(&self) -> Result<()> {
        for area in self.checks.chunk_by(|one, other| one.area == other.area) {
            output::line(area[0].area)?;
            for check in area {
                let mark = match check.level {
                    Level::Ok => "ok",
                    Level::Warning => "warning",
                    Level::Fault => "FAULT",
                };
                output::line(format_args!("  {mark:<9}{}", check.message))?;
                for line in check.advice.iter().flat_map(|advice| advice.lines()) {
                    output::line(format_args!("{:11}{line}", ""))?;
                }
            }
        }
        if !self.found.is_empty() {
            output::line("\nFound on this machine, for --backend")?;
        }
        let width = self.found.iter().map(|offer| offer.spec.len()).max().unwrap_or(0);
        for offer in &self.found {
            let price = if offer.costs_money { "may cost money" } else { "free" };
            output::line(format_args!(
                "  {:<width$}  {} ({price})",
                offer.spec, offer.description
            ))?;
        }
        output::line(format_args!(
            "\n{}, {}.",
            text::count(self.count(Level::Fault), "fault"),
            text::count(self.count(Level::Warning), "warning")
        ))
    }
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    crate::epic::paperclip::withhold_keys();
    let mut report = Checkup {
        found: super::block_on(async { Ok(backend::offers().await) })?,
        ..Checkup::default()
    };
    match global.quiet_workspace() {
        Ok(mut workspace) => {
            workspace.set_given([("epic.paperclip", args.paperclip.clone())])?;
            project::settings(&workspace, &mut report);
            let guests = project::guests(&workspace, &mut report);
            project::folders(&workspace.project, &mut report);
            super::block_on(backends::check(&workspace, &guests, args.call, &mut report))?;
            super::block_on(paperclip::check(&workspace, &mut report))?;
        }
        Err(error) if error.kind == ErrorKind::Usage => return Err(error),
        Err(error) => report.add(
            project::SETTINGS,
            Level::Fault,
            format!("{error}\nThe other checks need the settings."),
        ),
    }
    if args.json {
        output::json(&report)?;
    } else {
        report.print()?;
    }
    Ok(match report.count(Level::Fault) {
        0 => Exit::Done,
        _ => Exit::Failed,
    })
}
