use insta::assert_snapshot;

use super::harness::Harness;
use crate::transcript::Transcript;
use crate::tui::screens::replay::{AfterReplay, Outcome, Player};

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

fn player() -> Harness<Player> {
    Harness::new(Player::new(&Transcript::parse(PARTY).unwrap()))
}

#[test]
fn a_replay_shows_words_as_it_plays_and_stops_at_the_end() {
    let mut harness = player();
    (0..10).for_each(|_| harness.screen.tick());
    harness.shows("Guests arrive");
    harness.hides("a form");
    (0..1000).for_each(|_| harness.screen.tick());
    assert_snapshot!(harness.picture());
    let leave = Outcome::Leave(AfterReplay::Continue);
    assert_eq!(harness.press("c"), Some(leave));
    harness.survives_any_size();
}

#[test]
fn a_higher_speed_shows_more_in_the_same_time() {
    let mut harness = player();
    harness.press("+ + +");
    (0..10).for_each(|_| harness.screen.tick());
    harness.shows("a form");
    harness.shows("8×");
}

#[test]
fn steps_go_a_turn_at_a_time_in_both_directions() {
    let mut harness = player();
    harness.press("Space → →");
    assert_snapshot!(harness.picture());
    harness.press("←");
    harness.shows("a form");
    harness.hides("door locks");
    harness.press("]");
    harness.shows("night shift");
    harness.hides("kiosk");
}

#[test]
fn search_finds_words_in_any_case_and_says_when_there_are_none() {
    let mut harness = player();
    harness.press("/");
    harness.write("KIOSK");
    harness.press("Enter");
    harness.shows("“KIOSK”: 1 of 2");
    harness.press("n");
    harness.shows("Pilot a kiosk");
    harness.press("/");
    harness.write("spa");
    harness.press("Enter");
    harness.shows("Nothing matches “spa”");
}

#[test]
fn rounds_are_offered_by_their_first_words() {
    let mut player = player().screen;
    assert_snapshot!(Harness::new(player.rounds()).picture_over(&mut player));
}

#[test]
fn the_help_lists_every_key() {
    let mut harness = player();
    harness.press("?");
    assert_snapshot!(harness.picture());
    assert_eq!(harness.press("Esc"), None);
    harness.hides("Help");
}
