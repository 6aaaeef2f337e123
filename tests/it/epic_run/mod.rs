//! `epic run` on a real repository, with shell scripts as its workers.

mod bmad;
mod board;
mod commits;
mod crashes;
mod daily;
mod decisions;
mod flow;
mod gaia;
mod paperclip;
mod parties;
mod preflight;
mod reading;
mod real_agents;
mod screen;
mod secrets;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use crate::sandbox::{Outcome, Sandbox};

const STORIES: &str = "_bmad-output/implementation-artifacts";
const BOARD: &str = "_bmad-output/implementation-artifacts/sprint-status.yaml";
const FIRST_STORY: &str = "_bmad-output/implementation-artifacts/1-1-sign-in.md";

/// `$this` is the task and its story, and `$times` counts the calls for it, this one included.
const BEFORE: &str = r#"
task=$GAIA_PARTY_TASK story=$GAIA_PARTY_STORY this="$GAIA_PARTY_TASK $GAIA_PARTY_STORY"
echo "$this" >> ~/calls
times=$(grep -cxF "$this" ~/calls)
cat > ~/"$this $times"
say() { printf "$1\nRESULT: $story $2\n"; exit; }
"#;

const USUALLY: &str = r#"
case $task in
  create-story) printf '# Story %s\n\nStatus: backlog\n\n## Criteria\n\n1. It works.\n' "$story" > "$GAIA_PARTY_STORY_FILE"; say Written. done;;
  dev-story) mkdir -p src; echo "attempt $times" >> "src/$story.txt"; say Built. done;;
  code-review) say "$GAIA_PARTY_SPEAKER finds it sound." approved;;
  uat) say '1. Sign in with a badge.' done;;
  retrospective) say "It went smoothly, says $GAIA_PARTY_SPEAKER.\n\n## Handoff\n### Gotchas\nBadges expire after $story." done;;
  *) echo "$GAIA_PARTY_SPEAKER gives view $times on $task, and would keep the badge reader simple.";;
esac
"#;

/// The story or epic whose result a task's prompt asks for.
fn result_key(prompt: &str) -> &str {
    prompt.split("`RESULT: ").nth(1).and_then(|rest| rest.split(' ').next()).unwrap_or_default()
}

/// A committed BMAD project with two epics, and one script for both roles.
struct Team {
    sandbox: Sandbox,
    backend: String,
}

impl Team {
    /// `twist` is shell that runs first in each call, and can answer with `say TEXT OUTCOME`.
    fn new(twist: &str) -> Self {
        let mut team =
            Self { sandbox: Sandbox::from_fixture("bmad-project"), backend: String::new() };
        team.backend = team.behave(twist);
        team.git(&["init", "--quiet"]);
        team.git(&["config", "user.name", "Test"]);
        team.git(&["config", "user.email", "test@example.com"]);
        team.commit();
        team
    }

    fn behave(&self, twist: &str) -> String {
        self.sandbox.script("worker.sh", &format!("{BEFORE}{twist}{USUALLY}"))
    }

    fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(args)
            .env_clear()
            .envs(self.sandbox.environment())
            .current_dir(&self.sandbox.project);
        Outcome::of(&mut git).exits(0).stdout
    }

    fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message", "By the team"]);
    }

    fn hook(&self, name: &str, script: &str) -> PathBuf {
        let path =
            self.sandbox.write(format!(".git/hooks/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    fn edit_board(&self, from: &str, to: &str) {
        self.sandbox.write(BOARD, self.sandbox.read(BOARD).replace(from, to));
    }

    fn args<'a>(&'a self, flags: &[&'a str]) -> Vec<&'a str> {
        [&["epic", "run", "--backend", &self.backend], flags].concat()
    }

    fn run(&self, flags: &[&str]) -> Outcome {
        self.sandbox.run(&self.args(flags))
    }

    fn resolve(&self, choice: &str) {
        self.sandbox.run(&["epic", "resolve", choice]).exits(0);
    }

    /// Every file and message that any commit has held.
    fn history(&self) -> String {
        self.git(&["log", "--all", "--patch"])
    }

    /// All that the workers were sent.
    fn prompts(&self) -> String {
        let files = fs::read_dir(&self.sandbox.home).unwrap().map(|entry| entry.unwrap().path());
        files
            .filter(|path| path.to_string_lossy().contains(' '))
            .map(|path| self.sandbox.read(path))
            .collect()
    }

    /// The subjects of the run's commits, the oldest first.
    fn commits(&self) -> Vec<String> {
        let log = self.git(&["log", "--reverse", "--format=%s"]);
        log.lines().filter(|subject| *subject != "By the team").map(str::to_owned).collect()
    }

    fn calls(&self) -> Vec<String> {
        let log = fs::read_to_string(self.sandbox.home.join("calls")).unwrap_or_default();
        log.lines().map(str::to_owned).collect()
    }

    fn times(&self, task: &str) -> usize {
        self.calls().iter().filter(|call| *call == task).count()
    }

    /// That of a task's first call, its second, and so on: `dev-story 1-1-sign-in 2`.
    fn prompt(&self, call: &str) -> String {
        self.sandbox.read(self.sandbox.home.join(call))
    }

    fn journal(&self) -> PathBuf {
        let mut files = walkdir::WalkDir::new(&self.sandbox.home)
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        files.find(|path| path.ends_with("epic-runs/1.jsonl")).unwrap()
    }

    /// Everything is done and committed, each story once, and the board is otherwise as it was.
    #[track_caller]
    fn assert_finished(&self) {
        let first =
            fs::read_to_string(crate::sandbox::fixture("bmad-project").join(BOARD)).unwrap();
        assert_eq!(
            self.sandbox.read(BOARD),
            first.replace("backlog", "done").replace("optional", "done")
        );
        assert_eq!(self.git(&["status", "--porcelain"]), "");
        let mut commits = self.commits();
        commits.retain(|subject| !subject.starts_with("chore(wip): "));
        assert_eq!(
            commits,
            [
                "feat: complete story 1-1-sign-in",
                "feat: complete story 1-2-sign-out",
                "docs: close epic 1",
                "feat: complete story 2-1-day-view",
                "docs: close epic 2"
            ]
        );
    }
}
