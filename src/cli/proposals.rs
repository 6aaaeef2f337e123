//! Proposed stakeholders in lines: they are shown, edited or dropped, and only then written.

use super::{ask, output};
use crate::config::{self, Workspace};
use crate::error::{Error, Exit, Result};
use crate::roster::stakeholders::NewStakeholder;
use crate::session::casting::Proposed;
use crate::text;

const QUESTION: &str =
    "\nEnter writes these. Or type `edit N`, `drop N`, or `no` to write nothing:";

pub fn settle(
    workspace: &Workspace,
    Proposed { mut stakeholders, warnings }: Proposed,
    asks: bool,
) -> Result<Exit> {
    warnings.iter().for_each(output::warn);
    show(&stakeholders)?;
    if asks && !review(&mut stakeholders)? {
        output::warn(
            "Nothing was written. With --yes, the stakeholders are written without a question.",
        );
        return Ok(Exit::Done);
    }
    output::line("")?;
    write(workspace, &stakeholders)
}

/// Prints the path of each file that it writes.
pub fn write(workspace: &Workspace, stakeholders: &[NewStakeholder]) -> Result<Exit> {
    let created = config::create_stakeholders(workspace, stakeholders)?;
    created.warnings.iter().chain(&workspace.roster()?.warnings).for_each(output::warn);
    if created.guests.is_empty() {
        return Err(Error::new("No stakeholder was written")
            .hint("No file is ever replaced. To change a stakeholder, edit their file."));
    }
    created.guests.iter().try_for_each(|guest| output::line(guest.file().unwrap_or_default()))?;
    output::warn(format_args!(
        "Wrote {}. `gaia-party \"TOPIC\" --stakeholders` invites them.",
        text::count(created.guests.len(), "stakeholder")
    ));
    Ok(Exit::Done)
}

fn show(stakeholders: &[NewStakeholder]) -> Result<()> {
    for (new, number) in stakeholders.iter().zip(1..) {
        output::line(format_args!("\n{number}. {} — {}", new.name, new.role))?;
        for (title, words) in new.parts() {
            output::line(format_args!(
                "   {title}: {}",
                words.replace("\n\n", "\n").replace('\n', "\n     ")
            ))?;
        }
    }
    Ok(())
}

/// Whether the facilitator wants those who are left to be written.
fn review(stakeholders: &mut Vec<NewStakeholder>) -> Result<bool> {
    while !stakeholders.is_empty() {
        let Some(answer) = ask::line(QUESTION)?.map(|answer| text::fold(&answer)) else {
            return Ok(false);
        };
        let (verb, numbers) = answer.split_once(' ').unwrap_or((&answer, ""));
        let place = |number: &str| {
            number.parse::<usize>().ok()?.checked_sub(1).filter(|place| *place < stakeholders.len())
        };
        let places: Option<std::collections::BTreeSet<_>> =
            numbers.split([' ', ',']).filter(|number| !number.is_empty()).map(place).collect();
        match (verb, places.filter(|places| !places.is_empty())) {
            ("" | "y" | "yes", _) if numbers.is_empty() => return Ok(true),
            ("n" | "no", _) => return Ok(false),
            ("drop" | "d", Some(places)) => {
                places.iter().rev().for_each(|place| drop(stakeholders.remove(*place)))
            }
            ("edit" | "e", Some(places)) => {
                places.iter().try_for_each(|place| edit(&mut stakeholders[*place]))?
            }
            _ => {
                output::warn(format_args!(
                    "Give `edit` or `drop` a number from 1 to {}.",
                    stakeholders.len()
                ));
                continue;
            }
        }
        show(stakeholders)?;
    }
    Ok(false)
}

fn edit(new: &mut NewStakeholder) -> Result<()> {
    output::warn("Type the new words, or press Enter to keep the old ones.");
    let fields = [
        ("Name", &mut new.name),
        ("Role", &mut new.role),
        ("Expertise", &mut new.expertise),
        ("Personality", &mut new.personality),
        ("Perspective", &mut new.perspective),
        ("Tags", &mut new.tags),
    ];
    for (title, words) in fields {
        if let Some(typed) = ask::line(&format!("{title} [{}]:", text::shorten(words, 60)))?
            .filter(|typed| !typed.is_empty())
        {
            *words = typed;
        }
    }
    Ok(())
}
