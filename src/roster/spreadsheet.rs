//! Stakeholders from a table with a row a person.

use super::sheet::{NAME, Sheet, column, has_names, name_columns};
use super::stakeholders::{FIELD_LIMIT, NewStakeholder};
use super::table::Header;
use crate::error::{Error, Result};
use crate::text;

/// Each field with the headings that mean it, the surest first.
const ROLE: &[&str] = &["role", "job title", "job", "position", "occupation", "function", "title"];
const EXPERTISE: &[&str] = &["expertise", "background"];
const PERSONALITY: &[&str] = &["personality", "style"];
const PERSPECTIVE: &[&str] = &["perspective", "beliefs", "views", "concerns"];
const BLIND_SPOT: &[&str] = &["blind spot"];
const TAGS: &[&str] = &["tags", "tag", "groups", "group", "team", "department"];

#[derive(Debug, Default)]
pub struct Imported {
    pub stakeholders: Vec<NewStakeholder>,
    pub warnings: Vec<String>,
}

/// Reads each of the `sheets` that has a column of names and one of roles. Its other columns become
/// the stakeholder's briefing.
pub fn stakeholders(file: &str, sheets: &[String]) -> Result<Imported> {
    let mut imported = Imported::default();
    let mut has_header = false;
    for source in sheets.iter().map(|sheet| text::clean(sheet)) {
        if let Some(header) =
            Header::find(&source, |header| has_names(header) && column(header, ROLE).is_some())
        {
            has_header = true;
            read_people(file, &Sheet::read(file, &source, header)?, &mut imported);
        }
    }
    if !has_header {
        let has_only_names = sheets.iter().any(|sheet| Header::find(sheet, has_names).is_some());
        let missing =
            if has_only_names { "a column `role`" } else { "the columns `name` and `role`" };
        return Err(Error::new(format!("{file} has no header with {missing}"))
            .hint("Give the columns those headings. If it holds a survey's answers, add --notes, and a model will read them."));
    }
    Ok(imported)
}

fn read_people(file: &str, sheet: &Sheet, imported: &mut Imported) {
    let fields = [ROLE, EXPERTISE, PERSONALITY, PERSPECTIVE, BLIND_SPOT, TAGS]
        .map(|headings| column(&sheet.header, headings));
    let taken = [name_columns(&sheet.header), fields.iter().flatten().copied().collect()].concat();
    let others = sheet.others(&taken, &mut imported.warnings);
    for (line, row) in &sheet.rows {
        let cell = |at: usize| row.get(at).unwrap_or_default().trim();
        let (name, is_long) =
            (sheet.name(row), |at: &usize| cell(*at).chars().count() > FIELD_LIMIT);
        // What is too long for the frontmatter is kept whole in the briefing.
        let [role, expertise, personality, perspective, blind_spot, tags] =
            fields.map(|at| at.filter(|at| !is_long(at)).map(cell).unwrap_or_default().to_owned());
        let details = others
            .iter()
            .chain(fields.iter().flatten().filter(|at| is_long(at)))
            .filter(|at| !cell(**at).is_empty());
        let details = details.map(|at| {
            format!("{}: {}", sheet.headings[*at], cell(*at)).trim_start_matches(": ").to_owned()
        });
        let tags = tags.replace([';', '\n'], ",");
        let briefing = details.collect::<Vec<_>>().join("\n\n");
        let new = NewStakeholder {
            name,
            role,
            expertise,
            personality,
            perspective,
            blind_spot,
            tags,
            briefing,
        };
        match sheet
            .header
            .misfit(row, &[NAME, ROLE].concat())
            .or_else(|| new.to_markdown().err().map(|error| error.message()))
        {
            Some(fault) => {
                let who = Some(text::shorten(&new.name, 40))
                    .filter(|name| !name.is_empty())
                    .map(|name| format!(" ({name})"));
                imported.warnings.push(format!(
                    "Skipping row {line} of {file}{}: {fault}",
                    who.unwrap_or_default()
                ));
            }
            None => imported.stakeholders.push(new),
        }
    }
}
