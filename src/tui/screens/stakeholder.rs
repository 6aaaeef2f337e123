//! `/gaia-create-stakeholder`

use crate::config::{self, Workspace};
use crate::error::Result;
use crate::roster::Guest;
use crate::roster::stakeholders::NewStakeholder;
use crate::tui::dialogs::Dialogs;
use crate::tui::widgets::{Field, Form, Question};

pub const COMMAND: &str = "/gaia-create-stakeholder";

pub async fn create(dialogs: &mut impl Dialogs, workspace: &Workspace) -> Result<Option<Guest>> {
    dialogs
        .fill(form(), |[name, role, expertise, personality, perspective, tags]| {
            let new = NewStakeholder { name, role, expertise, personality, perspective, tags };
            config::create_stakeholder(workspace, &new)
        })
        .await
}

pub fn form() -> Form<6> {
    Form::new(
        "New stakeholder",
        "Someone from your own world whose view the party should hear. They are saved in \
         custom/stakeholders.",
        "create",
        [
            Question::required("Name", Field::line("what they are called")),
            Question::required("Role", Field::line("their job, or their stake in this")),
            Question::required("Expertise", Field::paragraph("what they know that others do not")),
            Question::required("Personality", Field::paragraph("how they think and talk")),
            Question::optional(
                "Perspective",
                Field::paragraph("optional: what they will stand up for"),
            ),
            Question::optional("Tags", Field::line("optional: hotel-ops, night-shift")),
        ],
    )
}
