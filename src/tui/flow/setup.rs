//! What is asked before anything is run or spent: consent to a project's settings, and who is
//! to speak for the guests.

use crate::backend::{self, Offer, Spec};
use crate::config::{ConsentRequest, Workspace};
use crate::error::{Error, Result};
use crate::roster::Guest;
use crate::tui::dialogs::Dialogs;
use crate::tui::theme;
use crate::tui::widgets::{Field, Form, Menu, Pager, Question, wrap};

/// Asks whatever is still open, and says whether a party with these guests may now start.
pub async fn ask_consent_and_backend(
    dialogs: &mut impl Dialogs,
    workspace: &mut Workspace,
    guests: &[Guest],
) -> Result<bool> {
    // Consent first, since the project may name a back end.
    Ok(consent(dialogs, workspace, guests).await?
        && (workspace.settings.backend.is_some() || choose_backend(dialogs, workspace).await?))
}

pub async fn consent(
    dialogs: &mut impl Dialogs,
    workspace: &mut Workspace,
    guests: &[Guest],
) -> Result<bool> {
    ask_consent(dialogs, workspace.pending_consent(guests), |pending| workspace.grant(pending))
        .await
}

/// Shows what is `pending`, if anything is, and says whether all of it has been granted.
pub async fn ask_consent(
    dialogs: &mut impl Dialogs,
    pending: Vec<ConsentRequest>,
    grant: impl FnOnce(&[ConsentRequest]) -> Result<()>,
) -> Result<bool> {
    if pending.is_empty() {
        return Ok(true);
    }
    if !dialogs.ask(&mut consent_page(pending.clone())).await? {
        return Ok(false);
    }
    match grant(&pending) {
        Ok(()) => Ok(true),
        Err(error) => dialogs.tell(&error).await.map(|()| false),
    }
}

/// Enter does not accept it: one press too many on the screen before must allow nothing.
pub fn consent_page(pending: Vec<ConsentRequest>) -> Pager {
    let page = move |width: usize| {
        let mut lines = wrap::styled("This project's files ask for:", theme::PLAIN, width);
        for request in &pending {
            let what = format!("\n{}: {} ({})", request.place, request.setting, request.effect);
            lines.extend(wrap::styled(&what, theme::STRONG, width));
            lines.extend(wrap::styled(&request.value, theme::CODE, width));
            for (name, _) in &request.scripts {
                let script = format!("This covers {} as it is now.", crate::text::one_line(name));
                lines.extend(wrap::styled(&script, theme::PLAIN, width));
            }
        }
        let advice = "\nNothing has been run. If you trust whoever wrote these files, press y. \
            You will be asked again if any of it changes.";
        lines.extend(wrap::styled(advice, theme::PLAIN, width));
        lines
    };
    Pager::new("Allow this project's settings?", page).offering("y Y", "allow all of it")
}

pub async fn choose_backend(dialogs: &mut impl Dialogs, workspace: &mut Workspace) -> Result<bool> {
    let mut menu = backend_menu(&backend::offers().await);
    while let Some(choice) = dialogs.ask(&mut menu).await? {
        let chosen = match choice {
            Some(spec) => Some([spec, String::new()]),
            None => dialogs.fill(backend_form(), usable).await?,
        };
        if let Some([spec, address]) = chosen {
            let address = Some(address.as_str()).filter(|url| !url.is_empty());
            if let Err(error) = workspace.save_backend(&spec, address) {
                dialogs.tell(&error).await?;
            }
            return Ok(workspace.settings.backend.is_some());
        }
    }
    Ok(false)
}

fn usable([spec, address]: [String; 2]) -> Result<[String; 2]> {
    spec.parse::<Spec>()?;
    if address.is_empty()
        || ["http://", "https://"].iter().any(|scheme| address.starts_with(scheme))
    {
        Ok([spec, address])
    } else {
        Err(Error::usage("That is no server's address")
            .hint("Write it like http://localhost:8000/v1."))
    }
}

pub fn backend_menu(offers: &[Offer]) -> Menu<Option<String>> {
    let intro = "Gaia needs a language model to give the guests their voices. These were \
        found on this computer. Your choice is remembered, and nothing is spent before a party starts.";
    let menu = Menu::new("Who speaks for the guests?", intro);
    let menu = offers.iter().fold(menu, |menu, offer| {
        let price = if offer.costs_money { "May cost money" } else { "Free" };
        let detail = format!("{price} · {}", offer.description);
        menu.choice(Some(offer.spec.clone()), &offer.spec, &detail)
    });
    menu.choice(None, "Another…", "An API, a server of your own, or any program")
}

fn backend_form() -> Form<2> {
    Form::new(
        "Another back end",
        "openai:MODEL, anthropic:MODEL, gemini:MODEL, ollama:MODEL, claude, codex, opencode, \
         gemini-cli or cmd:COMMAND. An API's key is read from its usual environment variable.",
        "use it",
        [
            Question::required("Back end", Field::line("openai:MODEL")),
            Question::optional("Address", Field::line("only for a server of your own")),
        ],
    )
    .submitting_from_any_field()
}

/// The back end in force, with nothing secret in it.
pub fn backend_name(workspace: &Workspace) -> Option<String> {
    let spec: Spec = workspace.settings.backend.as_ref()?.parse().ok()?;
    Some(spec.name())
}
