use super::stage::Stage;
use crate::transcript::Transcript;
use crate::tui::screens::replay::{AfterReplay, Outcome, Player};
use insta::assert_snapshot;

const PARTY: &str = "# Party Mode — Should check-in go digital?

**Date:** 2026-03-14
**Participants:** Maria, Winston, 田中

## Round 1

**Maria:** Guests arrive **tired**. They want a face, and not a form.

**Winston:** Two things decide it:

- the door locks
- the `PMS` interface

**Moderator summary:** Warmth against plumbing.

## Round 2

**Facilitator:** What about the night shift?

> Participant Maria failed this round — skipping

**田中:** 夜勤は一人です。A kiosk would help.

## Summary

Pilot a kiosk at night.

## Action Items

- [ ] Winston: Ask the lock vendor
";

fn player() -> Stage<Player> {
    Stage::new(Player::new(&Transcript::parse(PARTY).unwrap()))
}

#[test]
fn a_replay_shows_words_as_it_plays_and_stops_at_the_end() {
    let mut stage = player();
    (0..10).for_each(|_| stage.screen.tick());
    stage.shows("Guests arrive");
    stage.hides("a form");
    (0..1000).for_each(|_| stage.screen.tick());
    assert_snapshot!(stage.picture());
    let leave = Outcome::Leave(AfterReplay::Continue);
    assert_eq!(stage.press("c"), Some(leave));
    stage.survives_any_size();
}

#[test]
fn a_higher_speed_shows_more_in_the_same_time() {
    let mut stage = player();
    stage.press("+ + +");
    (0..10).for_each(|_| stage.screen.tick());
    stage.shows("a form");
    stage.shows("8×");
}

#[test]
fn steps_go_a_turn_at_a_time_in_both_directions() {
    let mut stage = player();
    stage.press("Space → →");
    assert_snapshot!(stage.picture());
    stage.press("←");
    stage.shows("a form");
    stage.hides("door locks");
    stage.press("]");
    stage.shows("night shift");
    stage.hides("kiosk");
}

#[test]
fn search_finds_words_in_any_case_and_says_when_there_are_none() {
    let mut stage = player();
    stage.press("/");
    stage.write("KIOSK");
    stage.press("Enter");
    stage.shows("“KIOSK”: 1 of 2");
    stage.press("n");
    stage.shows("Pilot a kiosk");
    stage.press("/");
    stage.write("spa");
    stage.press("Enter");
    stage.shows("Nothing matches “spa”");
}

#[test]
fn rounds_are_offered_by_their_first_words() {
    let mut player = player().screen;
    assert_snapshot!(Stage::new(player.rounds()).picture_over(&mut player));
}

#[test]
fn the_help_lists_every_key() {
    let mut stage = player();
    stage.press("?");
    assert_snapshot!(stage.picture());
    assert_eq!(stage.press("Esc"), None);
    stage.hides("Help");
}
