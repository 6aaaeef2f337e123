use std::fs;

use tempfile::TempDir;

use super::*;
use crate::config::rooms;

const USER: &str = ".home/config/config.yaml";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        files::replace(&folder.path().join(name), text.as_bytes()).unwrap();
    }
    folder
}

#[test]
fn a_choice_of_back_end_is_remembered() {
    let folder = folder(&[]);
    let mut workspace = Workspace::for_test(folder.path());
    assert_eq!(workspace.settings.backend, None);
    workspace.save_backend("cmd:say 'a: b' #1", Some("http://127.0.0.1:1/v1")).unwrap();
    assert_eq!(workspace.settings.backend.as_deref(), Some("cmd:say 'a: b' #1"));
    assert_eq!(Workspace::for_test(folder.path()).settings, workspace.settings);
}

#[test]
fn an_address_goes_with_the_choice_it_was_given_for() {
    let folder = folder(&[(USER, "base_url: http://127.0.0.1:1/\n")]);
    let mut workspace = Workspace::for_test(folder.path());
    for (backend, given, in_force) in [
        ("openai:a", None, Some("http://127.0.0.1:1/")),
        ("openai:b", Some("http://127.0.0.1:2/"), Some("http://127.0.0.1:2/")),
        ("openai:c", None, None),
    ] {
        workspace.save_backend(backend, given).unwrap();
        assert_eq!(workspace.settings.base_url.as_deref(), in_force);
        assert_eq!(Workspace::for_test(folder.path()).settings, workspace.settings);
    }
}

#[test]
fn remembering_changes_no_other_byte() {
    for (before, after) in [
        ("\u{feff}# mine\r\nrounds: 5", "\u{feff}# mine\r\nrounds: 5\r\nbackend: claude\r\n"),
        ("Backend: local # cheap\nvote: yes\n", "backend: claude # cheap\nvote: yes\n"),
        (
            "backend: >\n  local\n# kept\nbackends:\n  Bob: local\n",
            "backend: claude\n# kept\nbackends:\n  Bob: local\n",
        ),
    ] {
        for name in [USER, ".home/config/config.yml"] {
            let folder = folder(&[(name, before)]);
            Workspace::for_test(folder.path()).save_backend("claude", None).unwrap();
            assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), after);
        }
    }
}

#[test]
fn a_file_that_the_edit_would_harm_is_left_alone() {
    let folder = folder(&[(USER, "{rounds: 5}\n")]);
    let mut workspace = Workspace::for_test(folder.path());
    assert!(
        workspace
            .save_backend("claude", None)
            .unwrap_err()
            .message()
            .contains("without harming it")
    );
    assert_eq!(fs::read_to_string(folder.path().join(USER)).unwrap(), "{rounds: 5}\n");
    assert_eq!(workspace.settings.backend.as_deref(), Some("claude"));
}

#[test]
fn a_guests_own_back_end_is_given_out_only_with_consent() {
    let folder =
        folder(&[("custom/stakeholders/a.md", "---\nname: A\nrole: B\nbackend: cmd:one\n---\n")]);
    let mut workspace = Workspace::for_test(folder.path());
    let mut guests = workspace.roster().unwrap().stakeholders;
    assert!(workspace.require_consent(&[]).is_ok());
    assert!(workspace.require_consent(&guests).is_err());
    assert!(workspace.backend_of(&guests[0]).is_err());

    workspace.grant(&workspace.pending_consent(&guests)).unwrap();
    let workspace = Workspace::for_test(folder.path());
    assert_eq!(workspace.backend_of(&guests[0]).unwrap().as_deref(), Some("cmd:one"));
    guests[0].backend = Some("cmd:two".into());
    assert!(workspace.backend_of(&guests[0]).is_err());
}

#[test]
fn the_table_by_guest_wins_over_a_file_and_its_bare_name_means_the_agent() {
    let folder = folder(&[
        (USER, "backends:\n  winston: claude\n  DEV: codex\n  Rosa: local\n"),
        ("custom/stakeholders/winston.md", "---\nname: Winston\nrole: B\n---\n"),
        ("custom/stakeholders/rosa.md", "---\nname: Rosa\nrole: B\nbackend: cmd:x\n---\n"),
    ]);
    let workspace = Workspace::for_test(folder.path());
    let roster = workspace.roster().unwrap();
    let of = |name| workspace.backend_of(roster::find(roster.guests(), name).unwrap()).unwrap();
    assert_eq!(
        ["Winston", "[Stakeholder] Winston", "Amelia", "Rosa"].map(of),
        [Some("claude".into()), None, Some("codex".into()), Some("local".into())]
    );
    assert_eq!(workspace.pending_consent(&roster.stakeholders), []);
}

#[test]
fn consent_to_one_request_puts_only_that_into_force() {
    let folder = folder(&[("custom/party.yaml", "backend: claude\nread_project: true\n")]);
    let mut workspace = Workspace::for_test(folder.path());
    workspace.grant(&workspace.pending_consent(&[])[..1]).unwrap();
    assert_eq!(workspace.settings.backend.as_deref(), Some("claude"));
    assert!(!workspace.settings.read_project);
}

#[test]
fn a_room_lies_between_the_flags_and_the_project_until_it_is_left() {
    let folder = folder(&[
        ("custom/party.yaml", "rounds: 2\nlanguage: French\n"),
        (
            "custom/rooms/a.yaml",
            "scene: Monday\nguests: Bob\nsettings: {rounds: 7, language: Polish, backend: codex}\n",
        ),
    ]);
    let mut workspace = Workspace::for_test(folder.path());
    workspace.set("language", "Welsh").unwrap();
    let before = workspace.settings.clone();
    let room = rooms::find(&workspace.project, "A").unwrap();
    workspace.enter_room(&room, &workspace.roster().unwrap()).unwrap();
    assert_eq!(
        workspace.settings,
        Settings { rounds: 7, scene: Some("Monday".into()), ..before.clone() }
    );
    assert!(workspace.require_consent(&[]).is_err());
    workspace.leave_room().unwrap();
    assert_eq!(workspace.settings, before);
    assert!(workspace.require_consent(&[]).is_ok());
}

#[test]
fn a_flags_address_is_not_handed_on_to_the_next_choice() {
    let folder = tempfile::tempdir().unwrap();
    let mut workspace = Workspace::for_test(folder.path());
    workspace.set("backend", "openai:mine").unwrap();
    workspace.set("base_url", "http://127.0.0.1:1/v1").unwrap();
    workspace.save_backend("anthropic:other", None).unwrap();
    assert_eq!(workspace.settings.base_url, None);
}
