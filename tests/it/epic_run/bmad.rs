//! A project as BMAD 6.12 lays it out.

use super::*;
use crate::mock::agents::{Agent, LATER_PATH, offline};
use crate::mock::{Answer, Mock};
use crate::sandbox::{assert_has, assert_lacks};

const PLANS: &str = "_bmad-output/planning-artifacts";
const SPEC: &str = "_bmad-output/implementation-artifacts/spec-1-1-sign-in.md";
const APPROVED: &str = "---\ntitle: 'Sign in'\nstatus: 'ready-for-dev' # draft | done\n---\n\n<frozen-after-approval reason=\"human-owned\">\n\nStatus: agreed\n\n## Intent\n\nKeep the paper log.\n\n</frozen-after-approval>\n\n## Tasks\n\n- [ ] Read the badge\n";
const MEMBERS: &str = "[[workflow.party_members]]\ncode = 'baker'\nname = 'Odile'\ntitle = 'Head baker'\npersona = 'Up at four.'\n\n[[workflow.party_groups]]\nid = 'shop'\nname = 'The shop'\nscene = 'Before opening.'\nmembers = ['pm', 'baker']\n";

impl Team {
    fn move_file(&self, from: &str, to: &str) {
        let (from, to) = (self.sandbox.project.join(from), self.sandbox.project.join(to));
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::rename(from, to).unwrap();
    }
}

#[test]
fn plans_are_found_where_the_layered_settings_and_the_skills_put_them() {
    let team = Team::new("");
    team.sandbox.write("_bmad/config.toml", "[core]\noutput_folder = 'out'\n[modules.bmm]\nplanning_artifacts = '{project-root}/nowhere'\n");
    team.sandbox.write("_bmad/custom/config.user.toml", "[modules.bmm]\nplanning_artifacts = '{output_folder}/plan'\nimplementation_artifacts = '{project-root}/work'\n");
    team.move_file(PLANS, "out/plan");
    team.move_file(STORIES, "work");
    team.move_file("out/plan/prd.md", "out/plan/prds/prd-desk-2026-12-01/prd.md");
    team.sandbox.write("out/plan/prds/prd-zoo-2026-02-30/prd.md", "An earlier one.");
    team.move_file(
        "out/plan/architecture.md",
        "out/plan/architecture/architecture-desk-2026-12-02/ARCHITECTURE-SPINE.md",
    );
    team.commit();
    team.run(&["--story", "1.1"]).exits(0);
    let prompt = team.prompt("create-story 1-1-sign-in 1");
    for path in [
        "work/1-1-sign-in.md",
        "(out/plan/prds/prd-desk-2026-12-01/prd.md)",
        "2026-12-02/ARCHITECTURE-SPINE.md)",
    ] {
        assert_has(&prompt, path);
    }

    team.move_file("out/plan/prds/prd-desk-2026-12-01/prd.md", "out/specs/spec-desk/SPEC.md");
    fs::remove_dir_all(team.sandbox.project.join("out/plan/prds")).unwrap();
    team.commit();
    team.run(&["--story", "1.2"]).exits(0);
    assert_has(&team.prompt("create-story 1-2-sign-out 1"), "(out/specs/spec-desk/SPEC.md)");
}

#[test]
fn an_approved_spec_is_the_story_and_its_frozen_part_stays() {
    let team = Team::new(
        r#"
        [ $task = dev-story ] && sed -i 's/Keep the paper/Burn the paper/; s/\[ \]/[x]/' "$GAIA_PARTY_STORY_FILE"
        [ $task = code-review ] && cp "$GAIA_PARTY_STORY_FILE" ~/reviewed
    "#,
    );
    team.sandbox.write(SPEC, APPROVED);
    team.commit();
    let ran = team.run(&["--story", "1.1"]).exits(0);
    assert_eq!(team.calls(), ["dev-story 1-1-sign-in", "code-review 1-1-sign-in"]);
    assert_has(
        &ran.stderr,
        "The frozen part of 1-1-sign-in was changed during a task, and is put back.",
    );
    let built = APPROVED.replace("[ ]", "[x]");
    assert_eq!(team.prompt("reviewed"), built.replace("ready-for-dev", "in-review"));
    assert_eq!(team.sandbox.read(SPEC), built.replace("ready-for-dev", "done"));
    assert_has(
        &team.sandbox.run(&["kickoff", "1.1", "--backend", &team.backend]).exits(0).stdout,
        SPEC,
    );
}

#[test]
fn a_template_names_a_skill_and_a_missing_one_is_refused() {
    let team = Team::new("");
    team.sandbox.write("custom/tasks/dev-story.md", "Follow {{ skills['bmad-build'] }}.");
    team.commit();
    assert_has(&team.run(&[]).exits(1).stderr, "custom/tasks/dev-story.md");
    team.sandbox.write(".agents/skills/bmad-build/SKILL.md", "Build.");
    team.commit();
    team.run(&["--story", "1.1"]).exits(0);
    assert_has(
        &team.prompt("dev-story 1-1-sign-in 1"),
        "Follow .agents/skills/bmad-build/SKILL.md.",
    );
}

#[test]
fn a_teams_party_members_are_guests_and_its_groups_are_rooms() {
    let sandbox = Sandbox::new();
    sandbox.write("_bmad/core/config.yaml", "");
    assert_has(&sandbox.run(&["roster"]).exits(0).stderr, "_bmad/_config/agent-manifest.csv");

    sandbox.write(
        "_bmad/config.toml",
        "[agents.bmad-agent-pm]\nname = 'Pia'\ntitle = 'Product Manager'\nprinciples = 'Ship on Fridays.'\n",
    );
    sandbox.write(
        "_bmad/custom/bmad-party-mode.toml",
        format!("\u{feff}{}", MEMBERS.replace('\n', "\r\n")),
    );
    sandbox.write(
        "_bmad/custom/bmad-party-mode.user.toml",
        "[[workflow.party_members]]\ncode = 'pm'\npersona = 'Counts crumbs.'\n",
    );
    let backend =
        sandbox.script("say.sh", "cat >> ~/prompts; echo \"$GAIA_PARTY_SPEAKER has a view.\"");
    let held = sandbox
        .run(&["run", "Plans", "--room", "The shop", "--rounds", "1", "--backend", &backend])
        .exits(0);
    assert_has(&held.stdout, "Pia has a view.");
    assert_has(&held.stdout, "Odile has a view.");
    for words in
        ["Before opening.", "Up at four.", "Counts crumbs.", "Product Manager", "Ship on Fridays."]
    {
        assert_has(&sandbox.read(sandbox.home.join("prompts")), words);
    }
    assert_lacks(&held.stderr, "lists no agents");
    assert_has(&sandbox.run(&["room", "list"]).exits(0).stdout, "shop");

    sandbox.write("custom/rooms/the-shop.yaml", "guests: [Odile]\nscene: After closing.\n");
    assert_has(&sandbox.run(&["room", "show", "the-shop"]).exits(0).stdout, "After closing.");
}

#[test]
#[ignore = "installs and runs BMAD and OpenCode 2"]
fn a_fresh_install_goes_through_roster_a_party_and_an_epic_on_opencode_2() {
    offline(|| {
        let (team, agent) = (Team::new(""), Agent::OpenCode2);
        let project = team.sandbox.project.clone();
        let _ = fs::remove_dir_all(project.join("_bmad"));
        let mut install = Command::new("bmad-method");
        install
            .args([
                "install",
                "--yes",
                "--modules",
                "bmm",
                "--tools",
                "claude-code",
                "--user-name",
                "Test",
                "--directory",
            ])
            .arg(&project);
        Outcome::of(
            install
                .env_clear()
                .envs(team.sandbox.environment())
                .env("PATH", &*LATER_PATH)
                .current_dir(&project),
        )
        .exits(0);
        team.move_file(
            &format!("{PLANS}/prd.md"),
            &format!("{PLANS}/prds/prd-desk-2026-12-01/prd.md"),
        );
        team.sandbox.write(SPEC, APPROVED);
        team.sandbox.write(
            "_bmad/custom/bmad-party-mode.toml",
            MEMBERS.replace("'baker']", "'baker', 'sec-hawk']"),
        );
        team.sandbox.write(
            "custom/tasks/dev-story.md",
            "Follow {{ skills['bmad-build-auto'] }} for {{ story_file }}.",
        );
        team.edit_board("  1-2-sign-out: \"backlog\"\n", "");

        let roster = team.sandbox.run(&["roster"]).exits(0);
        assert_has(&roster.stdout, "Source: _bmad/config.toml");
        assert_eq!(roster.stderr, "");
        let other = team.sandbox.home.join("other");
        team.git(&["worktree", "add", "--quiet", "--detach", other.to_str().unwrap()]);
        let steps = [
            agent.read(&project.join(".claude/skills/bmad-build-auto/SKILL.md")),
            Answer::Tool(
                "opencode_worktree_remove",
                serde_json::json!({"directory": other, "force": true}),
            ),
            agent.write(&project.join("src/badge.txt"), "the feature\n"),
        ];
        let mock = Mock::start(move |request| {
            let text = request.text();
            match steps.get(request.tool_results().len()) {
                Some(step) if text.contains("Follow .claude/skills") => step.clone(),
                _ if text.contains("RESULT: 1-1-sign-in approved") => {
                    Answer::text("RESULT: 1-1-sign-in approved")
                }
                _ if text.contains("RESULT: 1-1-sign-in done") => {
                    Answer::text("RESULT: 1-1-sign-in done")
                }
                _ if text.contains("RESULT: epic-1 done") => {
                    Answer::text("All went well.\nRESULT: epic-1 done")
                }
                _ => Answer::Text(format!("View {} is mine.", request.number)),
            }
        });
        let party = ["run", "Plans", "--room", "shop", "--rounds", "1", "--no-save"];
        let held = Outcome::of(
            agent
                .command(&team.sandbox, &mock, &party)
                .env("GAIA_PARTY_MODERATOR_BACKEND", "cmd:echo Noted."),
        )
        .exits(0);
        for name in ["John", "Odile", "Vex"] {
            assert_has(&held.stdout, &format!("{name}: View"));
        }
        team.commit();
        Outcome::of(&mut agent.command(&team.sandbox, &mock, &["epic", "run", "1"])).exits(0);
        assert_eq!(team.commits(), ["feat: complete story 1-1-sign-in", "docs: close epic 1"]);
        assert_eq!(team.git(&["ls-files", "src"]), "src/badge.txt\n");
        assert_eq!(team.sandbox.read(SPEC), APPROVED.replace("ready-for-dev", "done"));
        let results = mock
            .requests()
            .iter()
            .map(|request| request.tool_results())
            .max_by_key(Vec::len)
            .unwrap();
        assert_has(&results[0], "name: bmad-build-auto");
        assert_has(&results[1], "Permission denied");
        assert!(other.exists());
    });
}
