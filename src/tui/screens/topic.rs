//! The topic of a new party, and its documents.

use crate::party::Document;
use crate::text;
use crate::tui::widgets::{Field, Form, Question};

pub const START: &str = "start the party";

pub fn form(attached: &[Document]) -> Form<2> {
    let mut intro =
        "A question works best. Every guest is given any documents that you name.".to_owned();
    if !attached.is_empty() {
        let names: Vec<_> = attached.iter().map(|document| document.name.as_str()).collect();
        intro += &format!("\nAttached already: {}", text::shorten(&names.join(", "), 200));
    }
    let questions = [
        question(),
        Question::optional("Documents", Field::line("optional: brief.pdf, costs.xlsx, notes/*.md")),
    ];
    Form::new("What shall the party discuss?", &intro, START, questions).submitting_from_any_field()
}

pub fn question() -> Question {
    Question::required("Topic", Field::paragraph("Should we…? How might we…?"))
}
