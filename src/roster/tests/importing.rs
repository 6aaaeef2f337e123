//! Spreadsheets and surveys as people export them.

use crate::roster::{spreadsheet, survey};

fn imported(sheet: &str) -> spreadsheet::Imported {
    spreadsheet::stakeholders("staff.csv", &[sheet.to_owned()]).unwrap()
}

fn notes(sheet: &str) -> String {
    survey::as_notes("survey.csv", &[sheet.to_owned()], &mut Vec::new()).unwrap()
}

#[test]
fn private_columns_are_left_out_however_their_headings_are_joined() {
    for heading in [
        "mobilePhone",
        "streetAddress",
        "DateOfBirth",
        "Birthdate",
        "Postal code",
        "Phone2",
        "DoB",
        "PostCode",
        "HOMEPHONE",
        "annual_salary",
    ] {
        let read = imported(&format!(
            "displayName,jobTitle,{heading},Hotel,Issues addressed\nRosa,Porter,0123,Lisbon,Noise"
        ));
        assert_eq!(
            read.stakeholders[0].briefing, "Hotel: Lisbon\n\nIssues addressed: Noise",
            "{heading}"
        );
        assert!(read.warnings[0].ends_with(heading));
    }
}

#[test]
fn a_name_is_given_once_and_a_row_may_start_with_a_number_sign() {
    for sheet in [
        "Full name,First name,Role\nRosa Lima,Rosa,Porter",
        "Full name,Surname,Role\nRosa Lima,Lima,Porter",
        "Name,First name,Role\nLima,Rosa,Porter",
        "ID,Name,Role\n#101,Rosa Lima,Porter",
        "Tags,Name,Role\n#ops,Rosa Lima,Porter",
        "Name,Display name,Role\n#Tom Old,,Chef\nRosa Lima,rosa_l,Porter",
    ] {
        assert_eq!(imported(sheet).stakeholders[0].name, "Rosa Lima", "{sheet}");
    }
}

#[test]
fn a_separator_in_a_title_or_an_answer_is_not_the_surveys() {
    let one_question =
        "What would you change?\nMore staff\nQuieter rooms; better coffee\nLater shifts";
    assert_eq!(notes(one_question), one_question);
    assert_eq!(
        notes(
            "Staff survey, March;;\nName;Change;Keep\nRosa;#1 is staff, then pay;Coffee\nTom;Shifts;\n"
        ),
        "\n# Rosa\nQ: Change\nA: #1 is staff, then pay\nQ: Keep\nA: Coffee\n\n# Tom\nQ: Change\nA: Shifts\n"
    );
}

#[test]
fn a_survey_with_short_rows_keeps_its_header_and_loses_its_addresses() {
    assert_eq!(
        notes(
            "Email,What matters,Comment\nrosa@hotel.example,Pay;Shifts\ntom@hotel.example,Pay;Coffee"
        ),
        "\n# Respondent 1\nQ: What matters\nA: Pay;Shifts\n\n# Respondent 2\nQ: What matters\nA: Pay;Coffee\n"
    );
    assert!(
        !notes("Email,Any comment?\nrosa@hotel.example\ntom@hotel.example\nal@hotel.example,No")
            .contains('@')
    );
}
