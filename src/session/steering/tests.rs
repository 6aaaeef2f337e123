use super::*;
use crate::config::Workspace;
use crate::party::{Event, Plan};
use crate::roster::{Guest, Kind};

/// Everyone but Bob and Ольга is in the room.
fn room() -> (Party, Roster) {
    let agent = |id, name| Guest::new(id, name, "Title", Kind::Agent { module: "dev".into() });
    let stakeholder = |id, name| {
        Guest::new(
            id,
            name,
            "Role",
            Kind::Stakeholder { tags: vec!["ops".into()], file: String::new() },
        )
    };
    let roster = Roster::new(
        String::new(),
        vec![
            agent("architect", "Winston"),
            agent("qa", "Quinn"),
            agent("solver", "Quinn"),
            agent("sm", "Bob"),
        ],
        vec![
            stakeholder("w", "Winston"),
            stakeholder("e", "Élodie Marchand"),
            stakeholder("l", "林美"),
            stakeholder("o", "Ольга"),
        ],
    );
    let guests = roster
        .guests()
        .filter(|guest| !["Bob", "Ольга"].contains(&guest.label.as_str()))
        .cloned()
        .collect();
    let mut party = Party::default();
    party.apply(&Event::Started(Box::new(Plan { guests, ..Plan::default() })));
    (party, roster)
}

fn parsed(typed: &str) -> Result<Parsed> {
    let (party, roster) = room();
    let folder = tempfile::tempdir().unwrap();
    parse(typed, &party, &roster, &Workspace::for_test(folder.path()).project)
}

#[test]
fn a_name_of_any_shape_is_told_from_its_question() {
    for (typed, speaker, question) in [
        ("@winston why not?", "Winston", "why not?"),
        ("@architect: why?", "Winston", "why?"),
        ("@[Stakeholder] Winston why?", "[Stakeholder] Winston", "why?"),
        ("@Quinn (qa) why?", "Quinn (qa)", "why?"),
        ("@élodie marchand, pourquoi ?", "Élodie Marchand", "pourquoi ?"),
        ("@林美为什么？", "林美", "为什么？"),
        ("@Winston ?", "Winston", "?"),
        ("@Winston", "Winston", ""),
    ] {
        let expected = Intent::Party(Command::Ask {
            speakers: vec![speaker.into()],
            question: question.into(),
        });
        assert_eq!(parsed(typed).unwrap().intent, expected, "{typed}");
    }
}

#[test]
fn a_slip_gets_an_error_that_says_what_to_type() {
    for (typed, part) in [
        ("@Quinn why?", "Quinn (qa)"),
        ("@Bob why?", "Type /invite Bob first."),
        ("@Winstn why?", "Winston"),
        ("@", "Which guest"),
        ("/topic", "Type /topic TOPIC"),
        ("/paus", "/pause"),
        ("/drop 1", "type /wrap"),
        ("/attach nothing.md", "nothing.md"),
    ] {
        let error = parsed(typed).unwrap_err().to_string();
        assert!(error.contains(part), "{typed}: {error}");
    }
}

#[test]
fn other_words_are_said_to_the_room() {
    for typed in [
        "invite all the staff to lunch",
        "/etc/hosts is wrong",
        "Run the two migrations in parallel",
        "mail a@b.c",
    ] {
        assert_eq!(
            parsed(typed).unwrap(),
            Parsed { intent: Intent::Party(Command::Say(typed.into())), notices: vec![] }
        );
    }
}

#[test]
fn a_request_to_speak_at_once_is_refused() {
    for typed in [
        "/parallel",
        "--parallel",
        "Can everyone answer at the same time?",
        "run the agents in parallel",
    ] {
        assert_eq!(
            parsed(typed).unwrap().notices,
            ["Parallel orchestration refused — /gaia-party is sequential-only."]
        );
    }
}

#[test]
fn a_tag_invites_with_or_without_the_slash() {
    for typed in ["invite all OPS", "/invite all ops"] {
        assert!(
            matches!(parsed(typed).unwrap().intent, Intent::Party(Command::Invite(guests)) if guests.len() == 4)
        );
    }
    let Parsed { intent, notices } = parsed("invite all spa").unwrap();
    assert!(
        intent == Intent::Nothing && notices[0].starts_with("Tag 'spa' matches no stakeholders")
    );
}

#[test]
fn every_command_in_the_help_is_known() {
    for help in HELP {
        let error = parsed(help.name).err().map(|error| error.message()).unwrap_or_default();
        assert!(!error.starts_with("There is no command"), "{}", help.name);
    }
}

#[test]
fn commands_names_and_tags_complete() {
    let (party, roster) = room();
    let lines = |typed| {
        complete(typed, &party, &roster)
            .into_iter()
            .map(|completion| completion.line)
            .collect::<Vec<_>>()
    };
    assert_eq!(lines("/to"), ["/topic ", "/tokens"]);
    assert_eq!(lines("@win"), ["@Winston ", "@[Stakeholder] Winston "]);
    assert_eq!(lines("@林"), ["@林美 "]);
    assert_eq!(lines("/dismiss MAR"), ["/dismiss Élodie Marchand"]);
    assert_eq!(lines("/invite "), ["/invite Bob", "/invite Ольга", "/invite all ops"]);
    assert!(lines("@Winston why").is_empty() && lines("hello").is_empty());
}

#[test]
fn the_name_of_a_choice_alone_is_that_choice() {
    assert_eq!(parsed("Help").unwrap().intent, Intent::Help);
    assert_eq!(parsed(" wrap up. ").unwrap().intent, Intent::Party(Command::WrapUp));
    let said = Command::Say("help me decide".into());
    assert_eq!(parsed("help me decide").unwrap().intent, Intent::Party(said));
}

#[test]
fn an_action_item_can_be_anyones() {
    for (typed, expected, notices) in [
        ("/add élodie: Book it", Some("Élodie Marchand"), 0),
        ("/add me: Book it", Some("Facilitator"), 0),
        ("/add Pat: Book it", Some("Pat"), 1),
        ("/add Meet at 10:30", None, 0),
        ("/add Ask the chef one thing: why", None, 0),
    ] {
        let parsed = parsed(typed).unwrap();
        let Intent::Party(Command::AddAction { owner, .. }) = parsed.intent else {
            panic!("{typed}");
        };
        assert_eq!((owner.as_deref(), parsed.notices.len()), (expected, notices));
    }
    assert!(parsed("/add Quinn: Book it").is_err());
}

#[test]
fn names_work_anywhere_in_a_line_and_answer_in_the_order_given() {
    let everyone: Vec<_> = room().0.guests().map(|guest| guest.label.clone()).collect();
    let everyone: Vec<_> = everyone.iter().map(String::as_str).collect();
    for (typed, speakers, question) in [
        ("What do you think, @winston?", &["Winston"][..], "What do you think, @winston?"),
        ("@林美 and @Winston, who pays?", &["林美", "Winston"], "who pays?"),
        ("@Winston @élodie @winston why?", &["Winston", "Élodie Marchand"], "why?"),
        (
            "Is @Winston's plan sound, @Élodie Marchand?",
            &["Winston", "Élodie Marchand"],
            "Is @Winston's plan sound, @Élodie Marchand?",
        ),
        ("@ALL: yes or no?", &everyone, "yes or no?"),
    ] {
        let speakers = speakers.iter().map(|label| label.to_string()).collect();
        assert_eq!(
            parsed(typed).unwrap().intent,
            Intent::Party(Command::Ask { speakers, question: question.into() }),
            "{typed}"
        );
    }
    for typed in ["Mail winston@architect.example", "We meet @ 5 or post to @ourhandle"] {
        assert_eq!(parsed(typed).unwrap().intent, Intent::Party(Command::Say(typed.into())));
    }
    assert!(parsed("And you, @Bob?").unwrap_err().to_string().contains("Type /invite Bob first."));
}
