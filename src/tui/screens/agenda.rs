//! The choice of an agenda, and the options of a decision.

use crate::party::agenda::Agenda;
use crate::text;
use crate::tui::widgets::{Field, Form, Menu, Question};

pub fn menu(agendas: Vec<Agenda>, guests: usize) -> Menu<Agenda> {
    let intro = format!(
        "The calls are an estimate for {}. A small model makes more, and shorter ones.",
        text::count(guests, "guest")
    );
    agendas.into_iter().fold(Menu::new("Choose an agenda", &intro), |menu, agenda| {
        let (label, about) = (
            format!("{} (~{} calls)", agenda.name, agenda.calls(guests)),
            agenda.description.clone(),
        );
        menu.choice(agenda, &label, &about)
    })
}

pub fn options_form() -> Form<2> {
    let questions = [
        Question::optional("Options", Field::paragraph("optional: Keep the buffet; Plated menu")),
        Question::optional("Criteria", Field::paragraph("optional: Cost; Guest ratings")),
    ];
    Form::new(
        "What is there to decide between?",
        "Put a semicolon between them. Gaia proposes whatever you leave empty.",
        "keep",
        questions,
    )
}
