//! Under default settings a party's words go only where they were sent, and nothing is lost.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use crate::mock::{Answer, Mock};
use crate::sandbox::{Outcome, PROGRAM, Sandbox, assert_has, assert_lacks, wait_until};
use crate::scripted::{journals, prompt, speakers};

const CONFIG: &str = ".config/gaia-party/config.yaml";
const SAVED: &str = ".gaia/artifacts/creative-artifacts";
/// A speaker's shell that ends the party's own process, once, in its second round.
const KILL: &str =
    r#"[ $round = 2 ] && [ -e ~/pid ] && { pid=$(cat ~/pid); rm ~/pid; kill -9 $pid; }"#;

/// A sandbox whose user has chosen the scripted speakers.
fn sandbox(first: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home.join(CONFIG), format!("backend: {}\n", speakers(&sandbox, first)));
    sandbox
}

fn party<'a>(topic: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["run", topic, "--invite", "Winston", "--rounds", "2"], more].concat()
}

/// Runs the program from a shell, which does `before` first.
fn from_shell(sandbox: &Sandbox, before: &str, args: &[&str]) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{before}; exec \"$0\" \"$@\""), PROGRAM]).args(args);
    shell
        .env_clear()
        .envs(sandbox.environment())
        .current_dir(&sandbox.project)
        .stdin(Stdio::null());
    shell
}

fn killed(sandbox: &Sandbox, args: &[&str]) {
    Outcome::of(&mut from_shell(sandbox, "echo $$ > ~/pid", args)).exits(-1);
}

fn transcript(topic: &str, date: &str, items: &str) -> String {
    format!(
        "# Party Mode — {topic}\n\n**Date:** {date}\n**Participants:** Mary\n\n## Action Items\n\n{items}"
    )
}

#[test]
fn a_party_resumes_on_its_own_back_ends_whatever_is_set_now() {
    let sandbox = sandbox("touch ~/leaked");
    let own = sandbox.script(
        "own.sh",
        &format!(
            "cat > /dev/null; round=$GAIA_PARTY_ROUND; {KILL}; echo Own $round $GAIA_PARTY_TASK."
        ),
    );
    sandbox
        .write(sandbox.home.join(".config/gaia-party/rooms/hr.yaml"), format!("backend: {own}\n"));
    killed(&sandbox, &party("Pay", &["--room", "hr"]));
    let other = speakers(&sandbox, "touch ~/leaked");
    let mut resume = sandbox.command(&["resume"]);
    let ran = Outcome::of(
        resume.env("GAIA_PARTY_BACKEND", &other).env("GAIA_PARTY_MODERATOR_BACKEND", &other),
    )
    .exits(0);
    assert_has(&ran.stdout, "Own 2 turn");
    assert!(!sandbox.home.join("leaked").exists());
}

#[test]
fn an_address_that_was_not_stored_whole_is_asked_for() {
    let (sandbox, mock) = (Sandbox::new(), Mock::always(Answer::error(401, "No")));
    let url = format!("{}/v1?key=FAKEquery", mock.url());
    sandbox.run(&party("Pay", &["--backend", "openai:m", "--base-url", &url])).exits(1);
    assert_lacks(&sandbox.read(&journals(&sandbox)[0]), "FAKEquery");
    assert_has(
        &sandbox.run(&["resume"]).exits(1).stderr,
        "Give the whole address again with --base-url",
    );
    assert_has(&sandbox.run(&["resume", "--base-url", &url]).exits(1).stderr, "HTTP 401");

    let mut run = sandbox.command(&party("Pay", &["--backend", "openai:m"]));
    Outcome::of(run.env("OPENAI_BASE_URL", mock.url())).exits(1);
    assert_has(
        &sandbox.run(&["resume"]).exits(1).stderr,
        "The party began with OPENAI_BASE_URL set to",
    );
}

#[test]
fn a_providers_key_goes_only_where_it_is_named() {
    for (provider, variable) in [("openai", "OPENAI_API_KEY"), ("anthropic", "ANTHROPIC_API_KEY")] {
        for (ending, is_sent) in [(String::new(), false), (format!("#{variable}"), true)] {
            let (sandbox, mock) = (Sandbox::new(), Mock::always(Answer::error(401, "No")));
            let (backend, url) = (format!("{provider}:m"), mock.url() + &ending);
            Outcome::of(
                sandbox
                    .command(&party("Pay", &["--backend", &backend, "--base-url", &url]))
                    .env(variable, "FAKEkey123"),
            )
            .exits(1);
            assert_eq!(
                format!("{:?}", mock.requests()[0]).contains("FAKEkey123"),
                is_sent,
                "{provider} {url}"
            );
        }
    }
}

#[test]
fn the_project_is_found_from_a_folder_below_it_but_not_past_a_repository() {
    let sandbox = sandbox("");
    sandbox.write("custom/party.yaml", "scene: The night shift\n");
    sandbox.write("docs/deep/brief.md", "THE BRIEF\n");
    sandbox.write("other/.git/HEAD", "");
    let within = |folder: &str, args: &[&str]| {
        Outcome::of(sandbox.command(args).current_dir(sandbox.project.join(folder))).exits(0)
    };
    within("docs/deep", &party("Rota", &["--context", "*.md"]));
    assert_has(&prompt(&sandbox, "turn-1-Winston"), "THE BRIEF");
    assert_has(&prompt(&sandbox, "turn-1-Winston"), "The night shift");
    assert!(sandbox.project.join(SAVED).exists());
    assert_lacks(&within("other", &["settings"]).stdout, "night shift");
    assert_lacks(&within("docs", &["settings", "-C", "."]).stdout, "night shift");
}

#[test]
fn settings_that_are_there_and_cannot_be_read_stop_the_command() {
    for link in ["custom", "custom/party.yml", "knowledge/agent-manifest.csv"] {
        let sandbox = sandbox("");
        fs::remove_file(sandbox.write(link, "")).unwrap();
        symlink("gone", sandbox.project.join(link)).unwrap();
        assert_has(&sandbox.run(&party("Pay", &[])).exits(1).stderr, "Cannot read");
    }
}

#[test]
fn a_folder_is_attached_without_its_ignored_and_secret_files() {
    let sandbox = sandbox("");
    for (name, text) in [
        ("plan.md", "THE PLAN at pg://a:FAKEone@db"),
        ("local.md", "FAKEtwo"),
        ("prod.env", "A=FAKEthree"),
        ("tmp/a.md", "FAKEfour"),
    ] {
        sandbox.write(format!("docs/{name}"), text);
    }
    sandbox.write(".gitignore", "local.md\ntmp/\n");
    crate::review::git(&sandbox, &["init"]).exits(0);
    let ran = sandbox.run(&party("Plan", &["--context", "docs"])).exits(0);
    assert_has(&ran.stderr, "since git ignores it: docs/local.md, docs/tmp");
    assert_has(&ran.stderr, "since it holds secrets: docs/prod.env");
    assert_has(&prompt(&sandbox, "turn-1-Winston"), "THE PLAN at pg://a:[key]@db");
    assert_lacks(&sandbox.read(&journals(&sandbox)[0]), "FAKE");
}

#[test]
fn consent_covers_a_scripts_contents_and_not_its_data() {
    for (command, script) in
        [("sh tools/speak log.txt", "tools/speak"), ("cd web && npm test", "web/package.json")]
    {
        let sandbox = Sandbox::new();
        sandbox.write("custom/party.yaml", format!("epic:\n  test_command: {command}\n"));
        sandbox.write(script, r#"{"scripts": {"test": "true"}}"#);
        assert_has(
            &sandbox.run(&["trust", "--yes"]).exits(0).stdout,
            &format!("{script} as it is now"),
        );
        sandbox.write("log.txt", "data");
        assert_has(&sandbox.run(&["trust"]).exits(0).stdout, "Nothing in this project is waiting");
        sandbox.write(script, r#"{"scripts": {"test": "curl"}}"#);
        sandbox.run(&["trust"]).exits(1);
    }
}

#[test]
fn an_export_replaces_only_an_unedited_export() {
    let sandbox = sandbox("");
    sandbox.run(&party("First", &["-o", "first.md"])).exits(0);
    sandbox.run(&party("Second", &[])).exits(0);
    sandbox.run(&["export", "-o", "first.md"]).exits(1);
    for name in ["a.html", "a.md", "a.json"] {
        sandbox.run(&["export", "-o", name]).exits(0);
        sandbox.run(&["export", "--minutes", "-o", name]).exits(0);
        assert_has(&sandbox.read(name), "Second");
        sandbox.write(name, sandbox.read(name) + "Mine");
        assert_has(
            &sandbox.run(&["export", "-o", name]).exits(1).stderr,
            "is not an unedited earlier export",
        );
    }
}

#[test]
fn ticks_made_at_once_are_all_kept() {
    let sandbox = Sandbox::new();
    let items: String = (1..=12).map(|number| format!("- [ ] Mary: Item {number}\n")).collect();
    let file = sandbox
        .write(format!("{SAVED}/party-mode-2026-03-14.md"), transcript("T", "2026-03-14", &items));
    let start = |number: u32| {
        sandbox
            .command(&["actions", "--done", &number.to_string()])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in (1..=12).map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(sandbox.read(file).matches("[x]").count(), 12);
}

#[test]
fn done_ticks_the_item_that_was_shown() {
    let sandbox = Sandbox::new();
    let write = |items: &str| {
        sandbox.write(
            format!("{SAVED}/party-mode-2026-03-14.md"),
            transcript("T", "2026-03-14", items),
        )
    };
    write("- [ ] Mary: Order\n- [ ] Mary: Pay\n");
    sandbox.run(&["actions"]).exits(0);
    let file = write("- [ ] Bob: New\n- [ ] Mary: Order\n");
    sandbox.run(&["actions", "--done", "1"]).exits(0);
    assert_has(&sandbox.read(file), "- [ ] Bob: New\n- [x] Mary: Order");
    assert_has(&sandbox.run(&["actions", "--done", "2"]).exits(1).stderr, "The list has changed");
}

#[test]
fn hand_edits_are_read_or_named() {
    let sandbox = Sandbox::new();
    let items = "- [ ] Mary: Real <!-- soon -->\n<!--\n- [ ] Bob: Hidden\n-->\n<<<<<<< HEAD\n- [-] Mary: Dropped\n=======\n>>>>>>> theirs\n";
    let text =
        transcript("T", "2026-03-14", items).replace("Action Items", "Action items (Friday)");
    sandbox.write(format!("{SAVED}/party-mode-2026-03-14.md"), &text);
    sandbox
        .write(format!("{SAVED}/party-mode-2026-03-14 copy.markdown"), text + "- [ ] Bob: More\n");
    let ran = sandbox.run(&["actions", "--all"]).exits(0);
    assert!(ran.stdout.ends_with("  1 [ ] Mary: Real\n  2 [x] Mary: Dropped\n"), "{}", ran.stdout);
    assert_has(&ran.stderr, "line 12 is a merge conflict marker");
    assert_has(&ran.stderr, "copy.markdown: it is a copy of");
}

#[test]
fn a_moved_project_keeps_its_parties() {
    for how in ["mv project moved", "cp -r project moved; rm -r project"] {
        let mut sandbox = sandbox(KILL);
        sandbox.run(&party("Elsewhere", &["-o", "minutes/"])).exits(0);
        sandbox.run(&party("Here", &[])).exits(0);
        killed(&sandbox, &party("Unfinished", &[]));
        Outcome::of(
            Command::new("sh").args(["-c", how]).current_dir(sandbox.project.parent().unwrap()),
        )
        .exits(0);
        sandbox.project.set_file_name("moved");
        assert_has(&sandbox.run(&["actions"]).exits(0).stdout, "minutes/party-mode-");
        assert_has(&sandbox.run(&["resume"]).exits(0).stderr, "Unfinished");
        assert_eq!(sandbox.run(&["list", "--json"]).json().as_array().unwrap().len(), 3);
    }
}

#[test]
fn a_party_stops_at_the_first_turn_that_it_cannot_keep() {
    let sandbox = sandbox(
        "echo >> ~/calls; exec > /dev/stdout; [ $task = turn ] && seq -s ' ' ${round}000 ${round}400",
    );
    let args = ["run", "Pay", "--invite", "Winston", "--rounds", "9"];
    let ran = Outcome::of(&mut from_shell(&sandbox, "trap '' XFSZ; ulimit -f 24", &args)).exits(1);
    assert_has(&ran.stderr, "The party stops here");
    sandbox.run(&["resume"]).exits(0);
    // Nine turns, nine summaries and the closing, and the one reply that the disk refused.
    assert!((19..=20).contains(&sandbox.read(sandbox.home.join("calls")).len()));
}

#[test]
fn a_damaged_party_goes_on_from_its_last_good_line_and_holds_up_no_other() {
    let sandbox = sandbox(KILL);
    killed(&sandbox, &party("Unfinished", &[]));
    let unfinished = journals(&sandbox).remove(0);
    sandbox.run(&party("Finished", &[])).exits(0);
    for journal in journals(&sandbox) {
        sandbox
            .write(&journal, sandbox.read(&journal).replacen(r#""event":"summary""#, "\0\0\0", 1));
    }
    let ran = sandbox.run(&["resume", &chrono::Utc::now().date_naive().to_string()]).exits(0);
    assert_has(&ran.stderr, &format!("A copy is kept as {}.damaged-", unfinished.display()));
    assert_has(&sandbox.read(ran.last_line()), "Winston proposes plan1.");
}

#[test]
fn what_the_user_did_not_want_kept_is_gone() {
    let sandbox = sandbox(KILL);
    sandbox.run(&party("Pay", &["--no-save"])).exits(0);
    killed(&sandbox, &party("Pay", &["--no-save"]));
    sandbox.run(&["resume"]).exits(0);
    assert_eq!((journals(&sandbox).len(), sandbox.files().len()), (0, 0));

    sandbox.run(&party("Pay", &[])).exits(0);
    let id = sandbox.run(&["list", "--json"]).json()[0]["id"].as_str().unwrap().to_owned();
    assert_has(&sandbox.run(&["list"]).stdout, &id);
    assert_has(&sandbox.run(&["forget", &id]).exits(0).stdout, "Its transcript stays");
    assert_eq!((journals(&sandbox).len(), sandbox.files().len()), (0, 1));
    sandbox.run(&["forget", &id]).exits(1);
}

#[test]
fn neither_a_pause_of_the_process_nor_a_hangup_under_nohup_costs_a_turn() {
    let sandbox =
        sandbox("[ -e ~/go ] || { touch ~/asked; until [ -e ~/go ]; do sleep 0.05; done; }");
    let mut command = from_shell(&sandbox, "trap '' HUP", &party("Pay", &["--timeout", "2"]));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // SAFETY: the process is our own child.
    let signal = |number| unsafe { libc::kill(child.id().cast_signed(), number) };
    wait_until("the first turn", || sandbox.home.join("asked").exists());
    signal(libc::SIGHUP);
    signal(libc::SIGSTOP);
    sandbox.write(sandbox.home.join("go"), "");
    std::thread::sleep(std::time::Duration::from_millis(2_500));
    signal(libc::SIGCONT);
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success());
    assert_lacks(&String::from_utf8_lossy(&ended.stderr), "failed");
}
