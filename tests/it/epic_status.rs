//! `epic status` on boards as teams keep them.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

#[test]
fn odd_ids_find_their_epics() {
    let sandbox = Sandbox::from_fixture("boards");
    let shown = sandbox.run(&["epic", "status", "--status-file", "odd-ids.yaml"]).exits(0);
    assert_eq!(
        shown.stdout,
        "\
Epic 1        █████████████░░░░░░░   2/3  in-progress
    moved-to-11.1     1-10-audit-log
Epic 11       ░░░░░░░░░░░░░░░░░░░░   0/3  In progress
  > in progress       11-1-7-day-view
    backlog           11-2a-export-csv
    deferred          11-2b-export-pdf
Epic 2.5      ░░░░░░░░░░░░░░░░░░░░   0/1  backlog
    backlog           2.5-1-cleanup
Epic 3a       ░░░░░░░░░░░░░░░░░░░░   0/1  backlog
    backlog           3a-1-search
Epic 3a-plus  ░░░░░░░░░░░░░░░░░░░░   0/1  backlog
    backlog           3a-plus-1-facets
Epic 4        ░░░░░░░░░░░░░░░░░░░░   0/1  backlog
    awaiting-operator e4-s1-roles
Unclassified (in no epic, so never run)
    done              spike-new-printer

6 epics, 10 stories: 2 done, 5 open, 3 neither
Next: 11-1-7-day-view
"
    );
}

#[test]
fn a_gaia_list_has_the_same_json_as_a_map() {
    let sandbox = Sandbox::from_fixture("boards");
    let shown = sandbox.run(&["epic", "status", "--json", "--status-file", "gaia-list.yaml"]);
    assert_eq!(
        shown.exits(0).json(),
        json!({"epics": [
            {"id": "8", "status": "in-progress", "retrospective": null, "stories": [
                {"key": "E8-S1", "status": "done"}, {"key": "E8-S2", "status": "ready-for-dev"}]},
            {"id": "9", "status": "backlog", "retrospective": null, "stories": [{"key": "E9-S1", "status": "backlog"}]}],
            "unclassified": [], "next": "E8-S2"})
    );
}

#[test]
fn a_board_that_cannot_be_used_is_refused_with_the_cause() {
    let sandbox = Sandbox::from_fixture("boards");
    sandbox.write("notes.yaml", "title: notes\n");
    sandbox.write("huge.yaml", vec![b'#'; 32 * 1024 * 1024 + 1]);
    for (file, cause) in [
        ("merge-conflict.yaml", "merge-conflict.yaml: line 3 is a merge conflict marker"),
        ("notes.yaml", "neither a `development_status:` map nor a `stories:` list"),
        ("huge.yaml", "over the limit of 32 MiB"),
        ("absent.yaml", "Cannot read the board"),
    ] {
        assert_has(&sandbox.run(&["epic", "status", "--status-file", file]).exits(1).stderr, cause);
    }
    assert_has(&sandbox.run(&["epic", "status"]).exits(1).stderr, "This project has no board");
}

#[test]
fn escape_codes_on_a_board_stay_off_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "docs/sprint-status.yaml",
        "development_status:\n epic-1: \x1b[2Jx\n 1-1-\x1b]0;t\x07a: review\n",
    );
    let shown = sandbox.run(&["epic", "status"]).exits(0);
    assert_has(&shown.stdout, "1-1-a");
    assert_lacks(&shown.stdout, "\x1b");
}
