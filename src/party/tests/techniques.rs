//! What a facilitator can run in the middle of a party: a technique, and a vote on their own options.

use super::workshops::{willing, workshop};
use super::*;

#[test]
fn every_technique_takes_a_round_a_phase_and_then_the_discussion_goes_on() {
    assert!(TECHNIQUES.len() >= 20);
    for (technique, capabilities) in
        TECHNIQUES.iter().flat_map(|technique| [(technique, LARGE), (technique, SMALL)])
    {
        let mut table = Table::new(plan(5), true, capabilities).with(willing);
        table
            .make_calls(1)
            .send(Command::Technique(technique.name.to_uppercase().replace('-', " ")))
            .run();
        let rounds = table.party.rounds();
        let count = rounds.iter().filter(|round| round.plan.phase.is_some()).count();
        assert!((1..=2).contains(&count) && rounds[1].plan.phase == Some(0), "{}", technique.name);
        assert_eq!(table.speakers()[..2], ["Ann Ben Cy", "Dee Eli Ann"]);
        has(table.prompt("Dee", 2), &rounds[1].plan.question);
        table.send(Command::Continue).run();
        assert_eq!(table.party.rounds().last().unwrap().plan.phase, None);
    }
}

#[test]
fn a_technique_in_a_blind_phase_gives_none_of_it_away_and_the_phase_goes_on_after_it() {
    let mut table = Table::new(
        workshop("phases: [{title: Roses, ask: What works?, blind: true}]", 6),
        true,
        LARGE,
    )
    .with(willing);
    table.make_calls(1).send(Command::Technique("yes and".into())).run();
    assert_eq!(
        table.party.rounds().iter().map(|round| round.plan.focus.as_str()).collect::<Vec<_>>(),
        ["Roses", "Yes, and", "Roses"]
    );
    lacks(table.prompt("Fay", 2), &words_of(1));
    lacks(table.prompt("Fay", 3), &words_of(1));
}

#[test]
fn an_unknown_technique_is_refused_with_a_suggestion() {
    let refusal = |name: &str| {
        Table::attended(2).party.decide(&Command::Technique(name.into())).unwrap_err().to_string()
    };
    has(&refusal("scampr"), "Did you mean scamper?");
    has(&refusal(""), "five-whys");
}

#[test]
fn gaia_offers_a_technique_when_ideas_dry_up() {
    let mut table = Table::attended(2).with(|party, task| {
        (party.round() > 1 && !task.is_speech()).then(|| Ok("Same again.\nNOTHING NEW".into()))
    });
    let Waiting::CheckIn(message) = table.run() else { panic!() };
    let name = message.split_once("type /technique ").unwrap().1.split('.').next().unwrap();
    table.send(Command::Technique(name.into())).run();
    assert_eq!(table.party.rounds()[3].plan.phase, Some(0));
}

#[test]
fn a_vote_on_the_facilitators_options_is_kept_when_another_follows() {
    let mut table = Table::attended(2).with(|party, task| {
        let Task::Vote { speaker } = task else { return None };
        let place = party.ballot(speaker).iter().position(|idea| idea.text == "Hire Ann")?;
        Some(Ok(format!("## Ranking\n\n{}", place + 1)))
    });
    table.run();
    table.send(Command::VoteOn(["Wait", "Hire Ann", "wait"].map(String::from).to_vec())).run();
    has(&table.calls.last().unwrap().prompt, ". Hire Ann");
    let bars = "- ██████████ 100% Hire Ann (Facilitator)\n- ░░░░░░░░░░ 0% Wait (Facilitator)\n";
    has(&table.markdown(), &format!("### Vote\n\n{bars}"));
    table.send(Command::VoteOn(vec!["Red".into(), "Blue".into()])).run();
    has(&table.markdown(), &format!("An earlier vote:\n\n{bars}"));
    has(
        &table.party.decide(&Command::VoteOn(vec!["A, B".into()])).unwrap_err().to_string(),
        "semicolon",
    );
}
