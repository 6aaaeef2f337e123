//! The topic of a new party, and its documents.

use crate::party::Document;
use crate::store::Project;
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
        Question::required("Topic", Field::paragraph("Should we…? How might we…?")),
        Question::optional("Documents", Field::line("optional: brief.pdf, costs.xlsx, notes/*.md")),
    ];
    Form::new("What shall the party discuss?", &intro, START, questions).hasty()
}

/// Paths as people give them: one with spaces in it, several between commas or spaces, or
/// quoted as a terminal quotes a file that is dropped on it.
pub fn paths(project: &Project, typed: &str) -> Vec<String> {
    let exists = |path: &str| project.locate(path.as_ref()).exists();
    let quoted = typed.contains(['{', '\'', '"']) && shell_words::split(typed).is_ok();
    let pieces = if exists(typed) || quoted { vec![typed] } else { typed.split(',').collect() };
    let split = |piece: &str| match shell_words::split(piece) {
        Ok(words)
            if !exists(piece) && words.iter().any(|word| exists(word) || word.contains('*')) =>
        {
            words.iter().map(|word| word.trim_end_matches(',').to_owned()).collect()
        }
        _ => vec![piece.to_owned()],
    };
    pieces.into_iter().map(str::trim).flat_map(split).filter(|path| !path.is_empty()).collect()
}
