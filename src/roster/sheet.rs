//! A sheet with a row a person: its names, and which of its columns a model may read.

use csv::StringRecord;

use super::table::{self, Header};
use crate::error::{Error, Result};
use crate::text;

/// Headings that mean a whole name, the surest first.
pub const NAME: &[&str] = &[
    "full name",
    "display name",
    "stakeholder name",
    "name",
    "stakeholder",
    "person",
    "participant",
];
/// The first so many of [`NAME`] cannot mean a part of a name.
const SURELY_WHOLE: usize = 3;
const FIRST_NAME: &[&str] = &["first name", "given name", "forename"];
const LAST_NAME: &[&str] = &["last name", "surname", "family name"];
/// A column with one of these words in its heading never reaches a file that a model will read.
const PRIVATE: [&str; 26] = [
    "email",
    "mail",
    "phone",
    "phones",
    "telephone",
    "tel",
    "mobile",
    "cellphone",
    "fax",
    "address",
    "street",
    "postcode",
    "postal",
    "zip",
    "zipcode",
    "salary",
    "wage",
    "birth",
    "birthday",
    "birthdate",
    "dob",
    "iban",
    "ssn",
    "passport",
    "password",
    "pin",
];
const ROW_LIMIT: usize = 10_000;

/// A table's own headings, and its rows with the lines that they start on.
pub struct Sheet {
    pub header: Header,
    pub headings: Vec<String>,
    pub rows: Vec<(u64, StringRecord)>,
}

pub fn column(header: &Header, headings: &[&str]) -> Option<usize> {
    headings.iter().find_map(|heading| header.position(heading))
}

pub fn has_names(header: &Header) -> bool {
    column(header, NAME).or(column(header, FIRST_NAME)).is_some()
}

/// The columns that make a person's name. Beside a first name, `name` is the family name.
pub fn name_columns(header: &Header) -> Vec<usize> {
    if let Some(whole) = column(header, &NAME[..SURELY_WHOLE]) {
        return vec![whole];
    }
    let (whole, last) = (column(header, NAME), column(header, LAST_NAME));
    match column(header, FIRST_NAME) {
        Some(first) if whole.is_none() || last.is_none() => {
            [first].into_iter().chain(last.or(whole)).collect()
        }
        Some(_) => whole.into_iter().collect(),
        None => whole.into_iter().chain(last).collect(),
    }
}

impl Sheet {
    pub fn read(file: &str, source: &str, header: Header) -> Result<Self> {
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

    pub fn name(&self, row: &StringRecord) -> String {
        let parts: Vec<_> =
            name_columns(&self.header).into_iter().filter_map(|at| row.get(at)).collect();
        text::one_line(&parts.join(" "))
    }

    /// The columns that are neither `taken` nor private. A warning names the private ones.
    pub fn others(&self, taken: &[usize], warnings: &mut Vec<String>) -> Vec<usize> {
        let is_address = |cell: &str| {
            !cell.trim().contains(' ')
                && cell.split_once('@').is_some_and(|(_, host)| host.contains('.'))
        };
        let is_private = |at: &usize| {
            is_private_heading(&self.headings[*at])
                || self.rows.iter().filter_map(|(_, row)| row.get(*at)).any(is_address)
        };
        let (private, others): (Vec<_>, Vec<_>) =
            (0..self.headings.len()).filter(|at| !taken.contains(at)).partition(is_private);
        let private: Vec<_> = private.into_iter().map(|at| self.headings[at].clone()).collect();
        warnings.extend((!private.is_empty()).then(|| {
            format!(
                "These columns are left out, since they hold private details: {}",
                text::some_of(&private)
            )
        }));
        others
    }
}

/// Directories export headings such as `mobilePhone` and `Phone2`, whose words have no space between them.
fn is_private_heading(heading: &str) -> bool {
    let mut spaced = String::new();
    for letter in heading.chars().filter(|c| !c.is_ascii_digit()) {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let words = text::slug(&spaced);
    let is_joined = |word: &str| {
        ["phone", "address", "birth", "salary"]
            .iter()
            .any(|part| word.starts_with(part) || word.ends_with(part))
    };
    // A long heading is a survey's question, which may well speak of the phone or the mail.
    words.split('-').count() <= 4
        && words.split('-').any(|word| PRIVATE.contains(&word) || is_joined(word))
}
