//! Holding a party through the tools.

use super::*;
use crate::sandbox::processes;

#[test]
fn a_party_is_started_steered_and_finished() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/brief.md", "The buffet wastes 40 kg a day.");
    let mut client = Client::on(
        &sandbox,
        &scripted::speakers(&sandbox, r#"[ $task = answer ] && echo "It costs 5.""#),
    );
    let roster = client.call("roster", json!({}));
    assert_eq!(roster["agents"], sandbox.run(&["roster", "--json"]).json()["agents"]);
    assert_has(&format!("{} {}", roster["rooms"], roster["agendas"]), "brainstorm");

    let start = json!({"topic": "Buffet?", "invite": ["Winston", "Mary"], "context": "docs", "rounds": 1, "room": "", "agenda": null, "tags": ["no-such-tag"]});
    let started = client.call("party_start", start);
    let id = &started["id"];
    assert_eq!(
        (&started["guests"], &started["documents"]),
        (&json!(["Winston", "Mary"]), &json!(["docs/brief.md"]))
    );
    assert_has(&started["notices"].to_string(), "no-such-tag");
    let first = client.follow(id, 0);
    assert_eq!(
        (text(&first["status"]), speakers(&first), &first["after"]),
        ("check_in", vec!["Winston", "Mary"], &json!(2))
    );
    assert_eq!(
        first["turns"][0],
        json!({"round": 1, "speaker": "Winston", "text": "Winston proposes plan1."})
    );
    assert_has(text(&first["summary"]), "Round 1 in short");
    assert_has(&scripted::prompt(&sandbox, "turn-1-Mary"), "40 kg");

    client.steer(id, "@mary what does it cost?");
    assert_eq!(speakers(&client.follow(id, 2)), ["Mary"]);
    client.steer(id, "save");
    client.follow(id, 3);
    client.steer(id, "/topic Late check-out?");
    assert_eq!(client.follow(id, 0)["status"], "check_in");
    assert_eq!(sandbox.files(), ["docs/brief.md"]);

    let finished = client.call("party_finish", json!({"id": id}));
    assert_has(text(&finished["memo"]), "Winston: Write plan1 down");
    let transcript = sandbox.read(text(&finished["transcript"]));
    for said in ["what does it cost?", "save", "Late check-out?"] {
        assert_has(&transcript, said);
    }
    assert_eq!(client.call("party_finish", json!({"id": id})), finished);
    assert_eq!(client.follow(id, 0)["status"], "finished");
    assert_has(&client.refusal("party_steer", json!({"id": id, "text": "/continue"})), "finished");
    assert_eq!(
        client.call("party_list", json!({}))["parties"],
        sandbox.run(&["list", "--json"]).json()
    );
    assert_eq!(scripted::transcript(&sandbox), transcript);
}

#[test]
fn a_party_survives_the_death_of_its_server() {
    let sandbox = Sandbox::new();
    let backend = scripted::speakers(&sandbox, &format!("echo $task $who >> ~/calls; {HOLDING}"));
    let mut client = Client::on(&sandbox, &backend);
    let id = client.start();
    wait_until("Mary speaks", || sandbox.home.join("held").exists());
    drop(client);
    wait_until("the children have gone", || processes(&sandbox).is_empty());
    sandbox.write(sandbox.home.join("go"), "");

    assert_eq!(speakers(&Client::on(&sandbox, &backend).follow(&id, 0)), ["Winston", "Mary"]);
    assert_eq!(sandbox.read(sandbox.home.join("calls")).matches("turn Winston").count(), 1);
    Client::on(&sandbox, &backend).call("party_finish", json!({"id": id}));
    assert_has(&scripted::transcript(&sandbox), "Write plan1 down");
}

#[test]
fn a_remark_that_was_accepted_during_a_turn_survives_a_kill() {
    let sandbox = Sandbox::new();
    let backend = scripted::speakers(&sandbox, HOLDING);
    let mut client = Client::on(&sandbox, &backend);
    let id = client.start();
    wait_until("Mary speaks", || sandbox.home.join("held").exists());
    let steering = client.send("tools/call", json!({"name": "party_steer", "arguments": {"id": id, "text": "Mind the cost."}, "_meta": {"progressToken": 1}}));
    client.read_until(|message| message["method"] == "notifications/progress");
    sandbox.write(sandbox.home.join("go"), "");
    client.read_until(|message| message["id"] == steering);
    drop(client);
    Client::on(&sandbox, &backend).call("party_finish", json!({"id": id}));
    assert_has(&scripted::transcript(&sandbox), "Mind the cost.");
}

#[test]
fn a_memo_says_who_was_not_heard() {
    let sandbox = Sandbox::new();
    let mut client =
        Client::on(&sandbox, &scripted::speakers(&sandbox, "[ $who = Mary ] && exit 1"));
    let id = client.start();
    assert_has(
        text(&client.call("party_finish", json!({"id": id}))["memo"]),
        "before it heard Mary.",
    );
}

#[test]
fn cancelling_ends_the_call_and_not_the_party() {
    let sandbox = Sandbox::new();
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, HOLDING));
    let id = client.start();
    let wait = json!({"name": "party_wait", "arguments": {"id": id, "after": 0}, "_meta": {"progressToken": "p"}});
    let waiting = client.send("tools/call", wait);
    client.read_until(|message| message["params"]["message"] == "Mary is speaking");
    let finishing =
        client.send("tools/call", json!({"name": "party_finish", "arguments": {"id": id}}));
    client.call("party_list", json!({}));
    for request in [waiting, finishing] {
        client
            .write(json!({"method": "notifications/cancelled", "params": {"requestId": request}}));
    }
    client.call("party_list", json!({}));
    sandbox.write(sandbox.home.join("go"), "");
    wait_until("the party is saved", || {
        sandbox.run(&["list", "--json"]).json()[0]["finished"] == true
    });
    assert_has(&scripted::transcript(&sandbox), "Mary proposes plan1.");
}

#[test]
fn closing_stdin_ends_the_server_and_keeps_the_party() {
    let sandbox = Sandbox::new();
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, HOLDING));
    client.start();
    wait_until("Mary speaks", || sandbox.home.join("held").exists());
    client.server.stdin = None;
    assert!(client.server.wait().unwrap().success());
    assert_eq!(processes(&sandbox), [""; 0]);
    assert_eq!(sandbox.run(&["list", "--json"]).json()[0]["state"], "unfinished");
}

#[test]
fn a_workshop_closes_by_itself_and_is_saved_by_finish() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "custom/agendas/quick.yaml",
        "phases:\n  - title: Views\n    ask: What do you think?\n",
    );
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, ""));
    let id = client.call(
        "party_start",
        json!({"topic": "Buffet?", "invite": "Winston, Mary", "agenda": "quick"}),
    )["id"]
        .take();
    assert_eq!(client.follow(&id, 0)["status"], "closed");
    client.call("party_finish", json!({"id": id}));
    assert_has(&scripted::transcript(&sandbox), "Views");
}

#[test]
fn a_closing_that_fails_is_an_error_and_is_tried_again() {
    let sandbox = Sandbox::new();
    let failing =
        r#"[ $task = closing ] && [ ! -e ~/mended ] && { echo "out of order" >&2; exit 1; }"#;
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, failing));
    let id = client.start();
    assert_has(&client.refusal("party_finish", json!({"id": id})), "out of order");
    sandbox.write(sandbox.home.join("mended"), "");
    assert_has(text(&client.call("party_finish", json!({"id": id}))["memo"]), "Plans were made");
}

#[test]
fn a_back_end_that_cannot_be_used_is_named_at_each_wait() {
    let sandbox = Sandbox::new();
    let mut client = Client::on(&sandbox, "anthropic:m");
    let id = client.start();
    for _ in 0..2 {
        assert_has(
            &client.refusal("party_wait", json!({"id": id, "after": 0})),
            "ANTHROPIC_API_KEY",
        );
    }
}

#[test]
fn long_turns_come_a_page_at_a_time() {
    let sandbox = Sandbox::new();
    let wordy = r#"[ $task = turn ] && { seq -f "$who%g," 2000; exit; }"#;
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, wordy));
    let id = client.start();
    assert_eq!(speakers(&client.follow(&id, 0)), ["Winston", "Mary"]);
    let first = client.call("party_wait", json!({"id": id, "after": 0}));
    assert_eq!((speakers(&first), text(&first["status"])), (vec!["Winston"], "talking"));
}

#[test]
fn only_three_parties_talk_at_once_and_one_at_rest_makes_room() {
    let sandbox = Sandbox::new();
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, HOLDING));
    let ids = [client.start(), client.start(), client.start()];
    assert_has(
        &client.refusal("party_start", json!({"topic": "More?", "invite": ["Mary"]})),
        "3 parties are talking",
    );
    sandbox.write(sandbox.home.join("go"), "");
    client.follow(&ids[0], 0);
    client.start();
    client.steer(&ids[0], "/continue");
    assert_eq!(client.follow(&ids[0], 2)["turns"][0]["round"], 2);
}

#[test]
fn wrong_arguments_say_what_to_do_next() {
    let sandbox = Sandbox::new();
    let mut client = Client::on(&sandbox, &scripted::speakers(&sandbox, ""));
    let id = client.start();
    client.follow(&id, 0);
    for (tool, arguments, words) in [
        ("party_start", json!({"topic": "Buffet?"}), "`roster` lists them"),
        ("party_start", json!({"invite": ["Mary"]}), "`topic`"),
        ("party_start", json!({"topic": "Buffet?", "invite": ["Mary"], "rounds": 0}), "from 1 to"),
        (
            "party_start",
            json!({"topic": "Buffet?", "invite": ["Mary"], "agenda": "/etc/passwd"}),
            "no agenda",
        ),
        ("party_start", json!({"topic": "Buffet?", "room": "../x"}), "no room"),
        ("party_wait", json!({"id": text(&id)[..4], "after": 0}), "party_list"),
        ("party_wait", json!({"id": id, "after": 9}), "2 turns"),
        ("party_steer", json!({"id": id, "text": "@Amelia why?"}), "Amelia"),
        ("party_steer", json!({"id": id, "text": "Wrap up."}), "Finish the party"),
    ] {
        assert_has(&client.refusal(tool, arguments), words);
    }
    assert_eq!(client.request("tools/call", json!({"name": "trust"}))["error"]["code"], -32602);
}
