use super::*;
use crate::pty::{CTRL_U, DOWN, ESC, LEFT, RIGHT};
use crate::sandbox::{assert_has, assert_lacks};

#[test]
fn a_whole_party_goes_from_the_invitation_to_a_saved_transcript() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/the brief.md", "The marker is a purple giraffe.");
    hold(&sandbox, "Bob");
    let mut pty = Pty::start(&sandbox, &["--backend", &backend(&sandbox)]);
    pty.sees("Tip: Create stakeholder personas").enter("mary").enter("bob").send(ENTER);
    pty.sees("2 guests, in the order").send(ENTER);
    pty.sees("What shall the party discuss?").send("Keep the buffet?\t").enter("docs/missing.md");
    pty.sees("Cannot read the document").send(CTRL_U).enter("'docs/the brief.md'");

    pty.sees("Bob is speaking").sees("says Bob in round 1,");
    pty.paste("What about\nlunch?").sees("lunch?").send(ENTER).sees("then: your words");
    release(&sandbox, "Bob");
    pty.sees("Gaia checks in").send("@ma\t").enter("Why weigh?").sees("Back to you");
    pty.send(RIGHT).send(ENTER).sees("discuss next?").enter("And dinner?");
    pty.sees("Round 6").sees("Gaia checks in").send(LEFT).send(ENTER);

    pty.sees("Measure first.").send(RIGHT).send(ENTER).sees("It rests on what Mary said");
    pty.send("e").sees("Edit the action item").enter(" daily");
    pty.sees("a add").send(DOWN).send("r").sees("Who takes it on?").send(ENTER);
    pty.sees("a add").send(DOWN).send("d").sees("Drop this action item?").send(ENTER);
    pty.sees("a add").send(ESC).sees("▸ Action items").send(RIGHT).send(RIGHT).send(ENTER);
    pty.sees("Follow up with whom?").send(DOWN).send(ENTER).sees("Ask Bob").enter("Sure?");
    pty.sees("Type to Bob, one to one");
    save_and_finish(&mut pty);
    pty.sees("Thank you, Mary and Bob. The party is closed.");

    let [transcript] = &transcripts(&sandbox)[..] else { panic!() };
    for part in [
        "**Bob:** Weigh the bins and trays, says Bob in round 1, and ends the turn.",
        "**Facilitator:** What about\nlunch?",
        "**Facilitator:** @Mary Why weigh?",
        "> Topic changed to: And dinner?",
        "- [ ] Mary: Weigh the bins daily\n- [ ] Mary: Weigh the trays\n",
        "## Follow-up\n\n**Facilitator:** @Bob Sure?",
    ] {
        assert_has(transcript, part);
    }
    assert_lacks(transcript, "mayor");
    assert_has(&sandbox.read(sandbox.home.join("prompt-turn-Bob")), "purple giraffe");
    assert_eq!(sandbox.files().len(), 2);
}

#[test]
fn the_party_goes_on_behind_a_popup_and_esc_skips_a_turn() {
    let sandbox = Sandbox::new();
    hold(&sandbox, "Mary");
    hold(&sandbox, "Bob");
    let mut pty = party(&sandbox, &["--rounds", "1"]);
    pty.sees("says Mary").enter("/tokens").sees("written");
    release(&sandbox, "Mary");
    pty.sees("Bob is speaking").send(ESC).sees("Esc skip turn").send(ESC);
    pty.sees("The facilitator skipped Bob's turn").sees("Gaia checks in");
    assert_lacks(&pty.text(), "says Bob");
}

#[test]
fn an_agenda_and_its_options_are_chosen_before_the_party() {
    let sandbox = Sandbox::new();
    let mut pty = Pty::start(&sandbox, &["--backend", &backend(&sandbox)]);
    pty.sees("Who is coming").enter("mary").enter("bob").send(ENTER);
    pty.sees("The agenda is discussion")
        .send("a")
        .sees("Choose between options")
        .send(&DOWN.repeat(2))
        .send(ENTER);
    pty.sees("decide between?").enter("Keep it").enter("").sees("two different options");
    pty.send("\t").enter("; Drop it").enter("").sees("The agenda is decide").send(ENTER);
    pty.sees("What shall the party discuss?").enter("Buffet?").sees("What next?");
    save_and_finish(&mut pty);
    assert_has(&transcripts(&sandbox)[0], "\n| Drop it | – | – |");
}

#[test]
fn a_stakeholder_is_created_invited_and_kept_in_a_room() {
    let sandbox = Sandbox::new();
    let mut pty = Pty::start(&sandbox, &["--backend", &backend(&sandbox)]);
    pty.sees("Who is coming").enter("/gaia-create-stakeholder").sees("Expertise");
    pty.enter("Ольга").enter("Baker").enter("Bread").enter("Blunt").enter("").enter("kitchen");
    pty.sees("Wrote custom/stakeholders/ольга.md").send(ENTER).sees("1 guest,").send("s");
    pty.sees("Save as a room").enter("Bakery").sees("Saved custom/rooms/bakery.yaml");
    pty.send(crate::pty::CTRL_C).exits(130);

    let mut pty = Pty::start(&sandbox, &["--backend", &backend(&sandbox)]);
    pty.sees("Who is coming").send(&DOWN.repeat(5)).send(ENTER).enter("bakery");
    pty.sees("Ольга  Baker").send(ENTER).enter("Rye?").sees("says Ольга");
}

#[test]
fn a_draft_is_saved_only_where_the_facilitator_agrees() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/prd.md", "mine");
    let mut pty = closed_party(&sandbox);
    pty.enter("/gaia-quick-spec").sees("Quick spec draft").send(ESC).sees("Ctrl-L");
    assert_eq!(sandbox.files(), ["docs/prd.md"]);
    pty.enter("/gaia-create-prd bins").sees("PRD draft").send(ENTER).sees("prd-bins.md");
    pty.send(CTRL_U).enter("docs/prd.md").sees("already exists");
    pty.send(CTRL_U).enter("docs/bins.md").sees("Saved docs/bins.md");
    assert_has(&sandbox.read("docs/bins.md"), "A drafted page.");
    assert_eq!(sandbox.read("docs/prd.md"), "mine");
}

#[test]
fn a_saved_party_is_replayed_and_continued() {
    let sandbox = Sandbox::new();
    save_and_finish(&mut closed_party(&sandbox));
    let file = sandbox.files().remove(0);
    let made = calls(&sandbox);

    let mut pty = Pty::start(&sandbox, &["--backend", &backend(&sandbox)]);
    pty.sees("Who is coming").send(&DOWN.repeat(9)).send(ENTER).sees("1 of 1").send(ENTER);
    pty.sees("Replay")
        .sees("says Mary")
        .send("q")
        .sees("1 of 1")
        .send(ESC)
        .sees("Who is coming")
        .send(ESC)
        .exits(0);
    assert_eq!(calls(&sandbox), made);

    let mut pty = Pty::start(&sandbox, &["replay", &file, "--backend", &backend(&sandbox)]);
    pty.sees("Replay").send("c").sees("We are back where").send(ENTER);
    pty.sees("Round 4").sees("Gaia checks in").enter("/wrap");
    save_and_finish(&mut pty);
    let both = transcripts(&sandbox).concat();
    assert_eq!(both.matches("says Mary in round 1,").count(), 2);
    assert_eq!(both.matches("says Mary in round 4,").count(), 1);
}

#[test]
fn the_limit_on_tokens_wraps_up_and_saves() {
    let sandbox = Sandbox::new();
    party(&sandbox, &["--max-tokens", "10"]).sees("of 10 tokens").sees("✓ Saved");
    assert_has(&transcripts(&sandbox)[0], "Measure first.");
}

#[test]
fn a_wider_window_brings_the_ledger() {
    let sandbox = Sandbox::new();
    let mut pty = party(&sandbox, &["--rounds", "1", "--tag", "spa", "--parallel"]);
    pty.sees("Gaia checks in").resize(140, 40).sees("Ledger · 2 points");
    pty.sees("Tag 'spa' matches no stakeholders").sees("Parallel orchestration refused");
}

#[test]
fn no_color_and_a_hostile_reply_put_no_codes_on_the_terminal() {
    let sandbox = Sandbox::new();
    let backend = sandbox.script("loud.sh", r"printf 'a\033]0;title\007b\033[31mc'");
    let args = ["Hi", "--invite", "Mary", "--rounds", "1", "--backend", &backend];
    let mut pty = Pty::start_with(&sandbox, &args, &[("NO_COLOR", "1")]);
    pty.sees("Gaia checks in").sees("abc");
    for code in ["title", "[31m", "[38;"] {
        assert_lacks(&pty.written(), code);
    }
}

#[test]
fn a_cast_is_edited_on_the_screen_and_a_person_joins_it_and_the_party_is_followed_up() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home.join("cast"), crate::casting::five());
    let script = format!("[ $GAIA_PARTY_TASK = cast ] && exec cat ~/cast\n{SPEAKER}");
    let flags = ["--rounds", "1", "--backend", &sandbox.script("caster.sh", &script)];
    let mut pty = Pty::start(&sandbox, &flags);
    pty.sees("casts some from your topic")
        .send("\x07")
        .sees("propose stakeholders")
        .enter("Keep the buffet?");
    pty.sees("Eli — Cook")
        .send("ddde")
        .sees("Edit the stakeholder")
        .enter("pa")
        .sees("Deepa — Cook");
    assert_eq!(sandbox.files(), [""; 0]);
    pty.send(ENTER).sees("Wrote 2 files").send(ENTER).sees("2 guests, in the order");
    pty.send("p")
        .sees("Add a real person")
        .enter("Rosa")
        .sees("3 guests, in the order")
        .send(ENTER);
    pty.sees("start the party").send(ENTER).sees("Rosa's turn").enter("I count the trays.");
    pty.sees("Gaia checks in").enter("/wrap");
    save_and_finish(&mut pty);
    assert_has(&transcripts(&sandbox)[0], "**Participants:** Deepa, Eli, Rosa");

    let mut pty = Pty::start(&sandbox, &flags);
    pty.sees("Past parties")
        .send(&DOWN.repeat(9))
        .sees("Search this project")
        .send(ENTER)
        .sees("follow it up")
        .send("\x06");
    pty.sees("3 guests, in the order").send(ENTER).sees("start the party").enter("And lunch?");
    pty.sees("Is there news on the open items?")
        .send(ENTER)
        .sees("Rosa's turn")
        .send(ENTER)
        .sees("Rosa passed");
    assert_has(&sandbox.read(sandbox.home.join("prompt-turn-Eli")), "Measure first.");
}
