use super::*;
use crate::pty::{CTRL_C, CTRL_U, DOWN, ESC};
use crate::sandbox::{assert_has, assert_lacks};

/// The last choice, whatever this machine has to offer.
fn choose_another(pty: &mut Pty) -> &mut Pty {
    pty.sees("Who speaks for the guests?")
        .send(&DOWN.repeat(9))
        .send(ENTER)
        .sees("Another back end")
}

#[test]
fn the_back_end_is_asked_for_once_and_a_key_alone_spends_nothing() {
    let sandbox = Sandbox::new();
    let args = ["Keep the buffet?", "--invite", "Mary", "--rounds", "1"];
    let mock = crate::mock::Mock::always(crate::mock::Answer::Hang);
    let mut pty = Pty::start_with(
        &sandbox,
        &args,
        &[("OPENAI_API_KEY", "not-a-key"), ("OPENAI_BASE_URL", &mock.url())],
    );
    pty.sees("openai:m1").sees("May cost money");
    choose_another(&mut pty).enter("nonsense").sees("There is no back end called");
    pty.send(CTRL_U).enter(&backend(&sandbox)).sees("Gaia checks in").enter("/quit").exits(0);
    assert_has(&sandbox.read(sandbox.home.join(".config/gaia-party/config.yaml")), "speaker.sh");

    let mut pty = Pty::start(&sandbox, &args);
    pty.sees("Gaia checks in");
    assert_lacks(&pty.written(), "speaks");
}

#[test]
fn a_projects_command_runs_only_after_a_yes() {
    let sandbox = Sandbox::new();
    sandbox.write("custom/party.yaml", format!("backend: {}\n", backend(&sandbox)));
    let args = ["Keep the buffet?", "--invite", "Mary", "--rounds", "1"];
    let mut pty = Pty::start(&sandbox, &args);
    pty.sees("Allow this project's settings?").sees("runs a command").send(ENTER).send(ESC);
    pty.sees("invite them all").send(CTRL_C).exits(130);
    assert_eq!(calls(&sandbox), "");

    Pty::start(&sandbox, &args).sees("Allow this project's").send("y").sees("says Mary");
    Pty::start(&sandbox, &args).sees("says Mary");
}

#[test]
fn a_back_end_that_cannot_be_used_is_changed_without_leaving() {
    let sandbox = Sandbox::new();
    let args = ["Keep the buffet?", "--invite", "Mary", "--backend", "cmd:no-such-program"];
    let mut pty = Pty::start(&sandbox, &args);
    pty.sees("The party cannot go on").sees("no-such-program").send(ESC).send(DOWN).send(ENTER);
    choose_another(&mut pty).enter(&backend(&sandbox)).sees("Gaia checks in").sees("says Mary");
}

#[test]
fn an_interruption_hands_back_the_topic() {
    let sandbox = Sandbox::new();
    let mut pty = Pty::start(&sandbox, &["--all", "--backend", &backend(&sandbox)]);
    pty.sees("discuss?").send("A long thought").send(CTRL_C).exits(130);
    pty.sees("Typed and not sent: A long thought");
}

#[test]
fn plain_lines_ask_for_the_back_end_too() {
    let (sandbox, mock) = (Sandbox::new(), crate::mock::Mock::always(crate::mock::Answer::Hang));
    let variables = [("OPENAI_API_KEY", "not-a-key"), ("OPENAI_BASE_URL", &mock.url())];
    Pty::start_with(&sandbox, &["--plain"], &variables)
        .sees("Who shall speak")
        .sees("openai:m1")
        .sees("Its number:");
}
