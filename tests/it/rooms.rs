//! `room`: saved guest lists, with their scenes and settings.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, fixture};

fn room(sandbox: &Sandbox, name: &str) -> Value {
    sandbox.run(&["room", "show", name, "--json"]).exits(0).json()
}

#[test]
fn the_built_in_rooms_fill_up_on_any_roster() {
    for sandbox in [Sandbox::new(), Sandbox::from_fixture("hotel")] {
        let listed = sandbox.run(&["room", "--json"]).exits(0).json();
        assert_eq!(listed["rooms"].as_array().unwrap().len(), 3);
        for name in ["design-review", "idea-storm", "Pre Mortem"] {
            let room = room(&sandbox, name);
            assert_eq!(
                (room["guests"].as_array().unwrap().len(), &room["warnings"]),
                (6, &json!([]))
            );
            assert_ne!(room["scene"], "");
        }
    }
    assert_has(
        &Sandbox::new().run(&["roster", "--room", "premortum"]).exits(1).stderr,
        "Did you mean pre-mortem?",
    );
}

#[test]
fn a_saved_room_comes_back_and_is_never_overwritten_unasked() {
    let sandbox = Sandbox::from_fixture("hotel");
    let save = [
        "room",
        "save",
        "Weekly Ops",
        "--invite",
        "qa,[S] theo",
        "--tag",
        "finance",
        "--scene",
        "Monday: rain",
        "--rounds",
        "5",
        "--vote",
    ];
    assert_eq!(sandbox.run(&save).exits(0).stdout, "custom/rooms/weekly-ops.yaml\n");
    let saved = fs::read_to_string(fixture("settings-v1/custom/rooms/weekly-ops.yaml")).unwrap();
    assert_eq!(sandbox.read("custom/rooms/weekly-ops.yaml"), saved);
    let shown = room(&sandbox, "weekly-ops");
    assert_eq!(shown["guests"], json!(["Quinn (qa)", "[Stakeholder] theo", "Ольга"]));
    assert_eq!(
        (&shown["scene"], &shown["settings"]),
        (&json!("Monday: rain"), &json!({"rounds": "5", "vote": "true"}))
    );

    let again = ["room", "save", "weekly-ops", "--room", "weekly-ops", "--module", "dev"];
    assert_has(&sandbox.run(&again).exits(1).stderr, "--replace");
    assert_eq!(sandbox.read("custom/rooms/weekly-ops.yaml"), saved);
    sandbox.run(&[&again[..], &["--replace"]].concat()).exits(0);
    let grown = room(&sandbox, "weekly-ops");
    assert_eq!(
        (&grown["guests"][3], &grown["scene"], &grown["settings"]),
        (&json!("Dr. Okafor"), &shown["scene"], &shown["settings"])
    );
}

#[test]
fn a_rooms_faults_cost_no_more_than_they_must() {
    let sandbox = Sandbox::new();
    sandbox
        .write("custom/rooms/idea-storm.yml", "guests: [Bob, Gone]\nmodules: testing\nsceen: x\n");
    sandbox.write("custom/rooms/newer.yaml", "version: 2\n");
    let own = sandbox.run(&["room", "show", "idea-storm", "--json"]).exits(0);
    assert_eq!(own.json()["guests"], json!(["Bob", "Murat", "Fern", "Anselm"]));
    assert_has(&own.stderr, "a guest short: Nobody is called 'Gone'");
    assert_has(&own.stderr, "Did you mean scene?");
    sandbox.write("custom/rooms/crowd.yaml", format!("guests: {}", "Bob, ".repeat(1001)));
    let listed = sandbox.run(&["room", "list"]).exits(0);
    assert_has(
        &listed.stderr,
        "`guests` in custom/rooms/crowd.yaml must be a list of at most 1000",
    );
    assert_has(&listed.stdout, "(custom/rooms/idea-storm.yml)");
    assert_has(&listed.stderr, "Skipping the room newer: custom/rooms/newer.yaml has version '2'");
}
