//! The checks of every back end that the settings or a guest name.

use super::{Checkup, Level};
use crate::backend::{Backends, Spec};
use crate::call::{Call, Failure, Reply};
use crate::cli::lines::{Detail, Lines};
use crate::config::Workspace;
use crate::error::{Error, Result};
use crate::roster::Guest;
use crate::session::Signals;
use crate::text;

const AREA: &str = "Back ends";

pub async fn check(
    workspace: &Workspace,
    guests: &[Guest],
    call: bool,
    report: &mut Checkup,
) -> Result<()> {
    let chosen = chosen(workspace, guests, report);
    // A default that names no back end is among the faults by now.
    let Ok(mut backends) = workspace.backends() else { return Ok(()) };
    let mut signals = Signals::new()?;
    let checks = async {
        for (spec, users) in &chosen {
            let who = format!("{} for {}", spec.name(), users.join(", "));
            if let Err(failure) = check_one(&mut backends, spec, &who, call, report).await {
                report.add(AREA, Level::Fault, explained(&who, &failure));
            }
        }
    };
    let outcome = tokio::select! {
        () = checks => Ok(()),
        _ = signals.recv() => Err(Error::interrupted()),
    };
    backends.close().await;
    outcome
}

/// Each back end once, with who uses it. One that still needs consent is not among them.
fn chosen(
    workspace: &Workspace,
    guests: &[Guest],
    report: &mut Checkup,
) -> Vec<(Spec, Vec<String>)> {
    let settings = &workspace.settings;
    let default = settings.backend.clone().unwrap_or_else(|| Spec::default().name());
    // Paperclip runs these with its own programs and keys.
    let here = |name: &Option<String>| name.clone().filter(|_| settings.epic.paperclip.is_none());
    let parts = [
        ("the party", Some(default)),
        ("Gaia", settings.moderator_backend.clone()),
        ("the dev worker", here(&settings.epic.dev_backend)),
        ("the QA worker", here(&settings.epic.qa_backend)),
    ];
    let own = guests
        .iter()
        .map(|guest| (guest.label.as_str(), workspace.backend_of(guest).ok().flatten()));
    let mut chosen: Vec<(Spec, Vec<String>)> = Vec::new();
    for (user, given) in parts.into_iter().chain(own) {
        match given.map(|given| given.parse::<Spec>()) {
            None => {}
            Some(Err(error)) => report.add(AREA, Level::Fault, format!("For {user}: {error}")),
            Some(Ok(spec)) => match chosen.iter_mut().find(|(known, _)| *known == spec) {
                Some((_, users)) => users.push(user.to_owned()),
                None => chosen.push((spec, vec![user.to_owned()])),
            },
        }
    }
    chosen
}

async fn check_one(
    backends: &mut Backends,
    spec: &Spec,
    who: &str,
    call: bool,
    report: &mut Checkup,
) -> Result<(), Failure> {
    let health = backends.examine(spec).await?;
    let advice =
        if call { "" } else { "\nNo model was asked. To try one, and any login, add --call." };
    report.add(AREA, Level::Ok, format!("{who}: {}{advice}", health.found));
    for doubt in &health.doubts {
        report.add(AREA, Level::Warning, explained(who, doubt));
    }
    if call {
        let reply = greet(backends, spec).await?;
        let said = text::shorten(&text::one_line(&reply.text), 60);
        report.add(AREA, Level::Ok, format!("{who} replied “{said}” ({})", reply.usage));
    }
    Ok(())
}

async fn greet(backends: &mut Backends, spec: &Spec) -> Result<Reply, Failure> {
    let call = Call {
        speaker: "Gaia".to_owned(),
        task: "doctor".to_owned(),
        prompt: "Say hello in one short sentence.".to_owned(),
        length: Some(32),
        ..Call::default()
    };
    let mut lines = Lines::new(Detail::Rounds);
    backends.call(spec, &call, &mut |progress| lines.progress(&progress)).await
}

fn explained(who: &str, failure: &Failure) -> String {
    let remedy =
        failure.remedy.as_deref().unwrap_or("Try again later, or choose another --backend.");
    format!("{who}: {}\n{remedy}", failure.cause)
}
