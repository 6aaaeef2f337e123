//! Stakeholders from a table with a row a person, and a survey's answers as notes.

use csv::StringRecord;

use super::stakeholders::{FIELD_LIMIT, NewStakeholder};
use super::table::{self, DELIMITERS, Header};
use crate::error::{Error, Result};
use crate::{text, yaml};

/// Each field with the headings that mean it, the surest first.
const NAME: &[&str] = &[
    "name",
    "full name",
    "display name",
    "stakeholder name",
    "stakeholder",
    "person",
    "participant",
];
const FIRST_NAME: &[&str] = &["first name", "given name", "forename"];
const LAST_NAME: &[&str] = &["last name", "surname", "family name"];
const ROLE: &[&str] = &["role", "job title", "job", "position", "occupation", "function", "title"];
const EXPERTISE: &[&str] = &["expertise", "background"];
const PERSONALITY: &[&str] = &["personality", "style"];
const PERSPECTIVE: &[&str] = &["perspective", "beliefs", "views", "concerns"];
const BLIND_SPOT: &[&str] = &["blind spot"];
const TAGS: &[&str] = &["tags", "tag", "groups", "group", "team", "department"];
/// A column with one of these words in its heading never reaches a file that a model will read.
const PRIVATE: [&str; 16] = [
    "email",
    "mail",
    "phone",
    "telephone",
    "tel",
    "mobile",
    "address",
    "postcode",
    "salary",
    "wage",
    "birth",
    "birthday",
    "dob",
    "iban",
    "ssn",
    "password",
];
const ROW_LIMIT: usize = 10_000;

#[derive(Debug, Default)]
pub struct Imported {
    pub stakeholders: Vec<NewStakeholder>,
    pub warnings: Vec<String>,
}

fn column(header: &Header, headings: &[&str]) -> Option<usize> {
    headings.iter().find_map(|heading| header.position(heading))
}

fn has_names(header: &Header) -> bool {
    column(header, NAME).or(column(header, FIRST_NAME)).is_some()
}

/// The columns that make a person's name. Beside a first name, `name` is the family name.
fn name_columns(header: &Header) -> Vec<usize> {
    let (whole, last) = (column(header, NAME), column(header, LAST_NAME));
    match column(header, FIRST_NAME) {
        Some(first) if whole.is_none() || last.is_none() => {
            [first].into_iter().chain(last.or(whole)).collect()
        }
        Some(_) => whole.into_iter().collect(),
        None => whole.into_iter().chain(last).collect(),
    }
}

/// A table's own headings, and its rows with the lines that they start on.
struct Sheet {
    header: Header,
    headings: Vec<String>,
    rows: Vec<(u64, StringRecord)>,
}

impl Sheet {
    fn read(file: &str, source: &str, header: Header) -> Result<Self> {
        let source = table::close_up(source, header.delimiter);
        let mut rows = table::rows(&source, header.delimiter).skip(header.row);
        let headings = rows.next().iter().flatten().map(text::one_line).collect();
        let filled = rows.filter(|row| !header.passes_over(row)).take(ROW_LIMIT + 1);
        let rows: Vec<_> = filled.map(|row| (table::line_of(&row, &source), row)).collect();
        if rows.len() > ROW_LIMIT {
            return Err(Error::new(format!("{file} is over the limit of {ROW_LIMIT} rows"))
                .hint("Save only the rows that you need."));
        }
        Ok(Self { header, headings, rows })
    }

    fn name(&self, row: &StringRecord) -> String {
        let parts: Vec<_> =
            name_columns(&self.header).into_iter().filter_map(|at| row.get(at)).collect();
        text::one_line(&parts.join(" "))
    }

    /// The columns that are not `taken`: those that may be passed on, and the private ones.
    fn others(&self, taken: &[usize], imported: &mut Vec<String>) -> Vec<usize> {
        let is_private = |at: &usize| {
            let (heading, mut cells) = (
                text::slug(&self.headings[*at]),
                self.rows.iter().filter_map(|(_, row)| row.get(*at)),
            );
            let is_address = |cell: &str| {
                !cell.trim().contains(' ')
                    && cell.split_once('@').is_some_and(|(_, host)| host.contains('.'))
            };
            // A long heading is a survey's question, which may well speak of the phone or the mail.
            (heading.split('-').count() <= 4
                && heading.split('-').any(|word| PRIVATE.contains(&word)))
                || cells.any(is_address)
        };
        let (private, others): (Vec<_>, Vec<_>) =
            (0..self.headings.len()).filter(|at| !taken.contains(at)).partition(is_private);
        let private: Vec<_> = private.into_iter().map(|at| self.headings[at].clone()).collect();
        imported.extend((!private.is_empty()).then(|| {
            format!(
                "These columns are left out, since they hold private details: {}",
                text::some_of(&private)
            )
        }));
        others
    }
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

/// A survey with a row for each respondent, written out as notes under their names or numbers.
pub fn survey_as_notes(
    file: &str,
    sheets: &[String],
    warnings: &mut Vec<String>,
) -> Result<String> {
    let (mut notes, mut count) = (String::new(), 0);
    for source in sheets.iter().map(|sheet| text::clean(sheet)) {
        // A title above the header has one cell, and the header is the first row with more.
        let width = |header: &Header| header.columns.iter().filter(|name| !name.is_empty()).count();
        let firsts = DELIMITERS.iter().rev().filter_map(|delimiter| {
            Header::candidates(&source, *delimiter).into_iter().find(|row| width(row) > 1)
        });
        let Some(header) =
            firsts.max_by_key(|header| (std::cmp::Reverse(header.row), width(header)))
        else {
            notes += &source;
            continue;
        };
        let sheet = Sheet::read(file, &source, header)?;
        let mut questions = sheet.others(&name_columns(&sheet.header), warnings);
        questions.retain(|at| yaml::key(&sheet.headings[*at]) != "timestamp");
        for (_, row) in &sheet.rows {
            count += 1;
            notes += &format!(
                "\n# {}\n",
                Some(sheet.name(row))
                    .filter(|name| !name.is_empty())
                    .unwrap_or(format!("Respondent {count}"))
            );
            let answers = questions
                .iter()
                .filter_map(|at| Some((&sheet.headings[*at], text::one_line(row.get(*at)?))));
            notes.extend(
                answers
                    .filter(|(_, answer)| !answer.is_empty())
                    .map(|(question, answer)| format!("Q: {question}\nA: {answer}\n")),
            );
        }
    }
    Ok(notes)
}
