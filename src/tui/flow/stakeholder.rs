//! `/gaia-create-stakeholder`, and the same form for a stakeholder whom Gaia has proposed.

use crate::config::{self, Workspace};
use crate::error::Result;
use crate::roster::Guest;
use crate::roster::stakeholders::NewStakeholder;
use crate::tui::dialogs::Dialogs;
use crate::tui::widgets::{Field, Form, Question};

pub async fn create(dialogs: &mut impl Dialogs, workspace: &Workspace) -> Result<Option<Guest>> {
    dialogs
        .fill(form(), |answers| {
            config::create_stakeholder(workspace, &answered(&NewStakeholder::default(), answers))
        })
        .await
}

pub async fn edit(
    dialogs: &mut impl Dialogs,
    workspace: &Workspace,
    proposed: &NewStakeholder,
) -> Result<Option<NewStakeholder>> {
    let form =
        Form::new("Edit the stakeholder", "", "keep", questions(proposed, Question::optional))
            .submitting_from_any_field();
    let checked = |answers| {
        let edited = answered(proposed, answers);
        edited
            .to_markdown()
            .and_then(|_| config::check_stakeholder_name(&workspace.project, &edited.name))
            .map(|_| edited)
    };
    dialogs.fill(form, checked).await
}

pub fn form() -> Form<6> {
    let intro = "Someone from your own world whose view the party should hear. They are saved in custom/stakeholders.";
    Form::new(
        "New stakeholder",
        intro,
        "create",
        questions(&NewStakeholder::default(), Question::required),
    )
}

/// `voice` says whether the expertise and the personality are required.
fn questions(held: &NewStakeholder, voice: fn(&'static str, Field) -> Question) -> [Question; 6] {
    [
        Question::required("Name", Field::line("what they are called").holding(&held.name)),
        Question::required(
            "Role",
            Field::line("their job, or their stake in this").holding(&held.role),
        ),
        voice(
            "Expertise",
            Field::paragraph("what they know that others do not")
                .holding(&held.expertise)
                .at_its_start(),
        ),
        voice(
            "Personality",
            Field::paragraph("how they think and talk").holding(&held.personality).at_its_start(),
        ),
        Question::optional(
            "Perspective",
            Field::paragraph("optional: what they will stand up for")
                .holding(&held.perspective)
                .at_its_start(),
        ),
        Question::optional(
            "Tags",
            Field::line("optional: hotel-ops, night-shift").holding(&held.tags),
        ),
    ]
}

fn answered(
    before: &NewStakeholder,
    [name, role, expertise, personality, perspective, tags]: [String; 6],
) -> NewStakeholder {
    NewStakeholder { name, role, expertise, personality, perspective, tags, ..before.clone() }
}
