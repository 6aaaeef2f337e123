//! A sheet with a row a person: its names, and which of its columns a model may read.

use csv::StringRecord;

use super::table::{self, Header};
use crate::error::{Error, Result};
use crate::text;

/// Headings that mean a name, the surest first.
pub const NAME: &[&str] = &[
    "name",
    "full name",
    "display name",
    "stakeholder name",
    "stakeholder",
    "person",
    "participant",
];
/// Those of them that cannot mean a part of a name.
const WHOLE_NAME: &[&str] = &["full name", "display name", "stakeholder name"];
const FIRST_NAME: &[&str] = &["first name", "given name", "forename"];
const LAST_NAME: &[&str] = &["last name", "surname", "family name"];
/// A column with one of these words in its heading never reaches a file that a model will read.
const PRIVATE: [&str; 34] = [
    "homephone",
    "workphone",
    "mobilephone",
    "phonenumber",
    "emailaddress",
    "homeaddress",
    "streetaddress",
    "dateofbirth",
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
    let (name, whole) = (column(header, NAME), column(header, WHOLE_NAME));
    let parts = match (column(header, FIRST_NAME), column(header, LAST_NAME)) {
        (Some(_), Some(_)) if name.is_some() => [name, None],
        (first @ Some(_), last @ Some(_)) => [first, last],
        (None, None) => [name, None],
        _ if whole.is_some() => [whole, None],
        (first @ Some(_), None) => [first, name],
        (None, last) => [name, last],
    };
    parts.into_iter().flatten().collect()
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
pub fn is_private_heading(heading: &str) -> bool {
    let mut spaced = String::new();
    for letter in heading.chars().filter(|c| !c.is_ascii_digit()) {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    // A long heading is a survey's question, which may well speak of the phone or the mail.
    let is_private = |words: &String| {
        words.split('-').count() <= 4 && words.split('-').any(|word| PRIVATE.contains(&word))
    };
    [text::slug(heading), text::slug(&spaced)].iter().any(is_private)
}
