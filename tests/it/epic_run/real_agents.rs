//! The real OpenCode builds and the real Claude Code reviews, on a model that is a script.

use std::path::Path;

use super::*;
use crate::mock::agents::{Agent, offline};
use crate::mock::{Answer, Api, Mock, Request};
use crate::sandbox::assert_has;

/// One tool call, and then a result that rests on what the tool gave back.
fn model(request: &Request, project: &Path) -> Answer {
    let prompt = request.text();
    let key = result_key(&prompt);
    let result =
        |words: &str, outcome: &str| Answer::text(format!("{words}\nRESULT: {key} {outcome}"));
    let (code, test) =
        (project.join(format!("src/{key}.txt")), project.join(format!("src/{key}.test")));
    let story = project.join(format!("{STORIES}/{key}.md"));
    match (request.api == Api::Anthropic, request.tool_results().first()) {
        (false, None) if prompt.contains("Write the file for story") => {
            Agent::OpenCode.write(&story, "# Story\n\nStatus: backlog\n")
        }
        (false, None) if prompt.contains("The badge has no test") => {
            Agent::OpenCode.write(&test, "a test\n")
        }
        (false, None) => Agent::OpenCode.write(&code, "the feature\n"),
        (false, Some(_)) => result("Written.", "done"),
        (true, _) if key.starts_with("epic-") => {
            result("All went well.\n## Handoff\nBadges expire.", "done")
        }
        (true, None) => Agent::Claude.read(&code),
        (true, Some(read)) if !read.contains("the feature") => {
            result("I cannot read it.", "blocked - no file")
        }
        (true, Some(_)) if key == "1-1-sign-in" && !prompt.contains("+a test") => {
            result("FINDING: HIGH | The badge has no test | Add one", "needs-rework")
        }
        (true, Some(_)) => result("Sound.", "approved"),
    }
}

#[test]
#[ignore = "installs and runs OpenCode and Claude Code"]
fn opencode_and_claude_code_take_two_epics_to_the_end() {
    offline(|| {
        let team = Team::new("");
        team.edit_board("  1-2-sign-out: \"backlog\"\n", "");
        team.commit();
        let project = team.sandbox.project.clone();
        let mock = Mock::start(move |request| model(request, &project));
        let for_claude = Agent::Claude.command(&team.sandbox, &mock, &[]);
        let mut command = Agent::OpenCode.command(
            &team.sandbox,
            &mock,
            &["epic", "run", "--qa-backend", Agent::Claude.backend()],
        );
        command.envs(for_claude.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let ran = Outcome::of(&mut command).exits(0);
        assert_has(&ran.stdout, "1-1-sign-in needs rework: retry 1 of 3.");
        assert_eq!(
            team.commits(),
            [
                "feat: complete story 1-1-sign-in",
                "docs: close epic 1",
                "feat: complete story 2-1-day-view",
                "docs: close epic 2"
            ]
        );
        assert_eq!(
            team.git(&["ls-files", "src"]),
            "src/1-1-sign-in.test\nsrc/1-1-sign-in.txt\nsrc/2-1-day-view.txt\n"
        );
        assert_eq!(team.git(&["status", "--porcelain"]), "");
        assert_eq!(team.sandbox.read(BOARD).matches(": done").count(), 6);
        assert!(
            mock.requests()
                .iter()
                .any(|request| request.api == Api::Chat
                    && request.text().contains("> Badges expire."))
        );
    });
}
