//! The examples that end each command's `--help` and manual page.

use clap::Command;

/// By the words that name a command: what to type after `gaia-party`. `#` starts an explanation.
const EXAMPLES: &[(&str, &str)] = &[
    (
        "",
        r#"# pick guests and a topic on the screen
        "Should we drop the buffet?" --tag hotel-ops
        run "Review this plan" --invite Winston,Mary --context docs/prd.md
        --backend claude  # speak through Claude Code
        resume  # go on with an unfinished party"#,
    ),
    (
        "run",
        r#"run "Should we drop the buffet?" --tag hotel-ops --rounds 4
        run "Review this plan" --module dev --context 'docs/*.md' --vote"#,
    ),
    ("resume", "resume\nresume 2026-03-14 --plain"),
    ("list", "list\nlist --search late check-out"),
    ("forget", "forget 20260314-4f2a9c"),
    ("roster", "roster\nroster --tag hotel-ops --personas"),
    ("cast", "cast \"Should we drop the buffet?\" --context brief.pdf"),
    ("stakeholder", "stakeholder new\nstakeholder import staff.xlsx"),
    (
        "stakeholder import",
        "stakeholder import staff.xlsx\nstakeholder import interviews.docx\nstakeholder import survey.csv --notes",
    ),
    (
        "stakeholder new",
        r#"stakeholder new  # ask for everything
        stakeholder new --name "Rosa Lima" --role "Night porter""#,
    ),
    (
        "room",
        r#"room save weekly-ops --tag hotel-ops --invite Winston
        --room weekly-ops "Late check-out""#,
    ),
    ("agenda", "agenda\nrun \"Less waste?\" --agenda brainstorm --tag hotel-ops"),
    ("agenda list", "agenda list --json"),
    ("agenda show", "agenda show brainstorm"),
    ("agenda techniques", "agenda techniques"),
    ("room list", "room list --json"),
    ("room show", "room show pre-mortem"),
    (
        "room save",
        r#"room save weekly-ops --tag hotel-ops --scene "Monday meeting"
        room save weekly-ops --stakeholders --vote --replace"#,
    ),
    ("settings", "settings\nsettings --json"),
    ("trust", "trust\ntrust --revoke"),
    ("replay", "replay party-mode-2026-03-14.md"),
    (
        "export",
        "export party-mode-2026-03-14.md --output party.html
        export party-mode-2026-03-14.md --format json --minutes",
    ),
    ("actions", "actions --owner Winston\nactions --done 2,5"),
    ("kickoff", "kickoff 1-2\nkickoff docs/1-2-login.md --party-agents Winston,Amelia"),
    (
        "review",
        "review 1-2  # what is staged
        review 1-2 --base main --fix --dev-backend claude",
    ),
    ("diagnose", "diagnose 1-2 --phase dev --message-file test.log"),
    ("retro", "retro 3"),
    ("epic", "epic status"),
    ("epic status", "epic status\nepic status --status-file docs/sprint-status.yaml --json"),
    (
        "epic run",
        r#"epic run --dry-run --dev-backend claude
        epic run 3 --dev-backend claude --test-command "npm test""#,
    ),
    (
        "epic resolve",
        r#"epic resolve skip
        epic resolve rewrite --note "Leave the migration out""#,
    ),
    ("epic worker", "epic worker --scratch-remote scratch --listen 0.0.0.0:7411"),
    ("connect", "connect claude --backend claude\nconnect codex --backend ollama:qwen3 --yes"),
    ("mcp", "mcp --backend claude  # the coding agent starts this"),
    ("doctor", "doctor\ndoctor --backend ollama:qwen3 --call"),
    ("completions", "completions fish > ~/.config/fish/completions/gaia-party.fish"),
    ("man", "man ~/.local/share/man/man1"),
];

/// Gives `command`, which `words` name, and each command below it their examples.
pub fn attach(command: Command, words: &str) -> Command {
    let command = command.mut_subcommands(|inner| {
        let words = format!("{words} {}", inner.get_name());
        attach(inner, words.trim_start())
    });
    match EXAMPLES.iter().find(|(name, _)| *name == words) {
        Some((_, examples)) => {
            let lines = examples.lines().map(|line| format!("\n  gaia-party {}", line.trim()));
            command.after_help(format!("Examples:{}", lines.collect::<String>()))
        }
        None => command,
    }
}

/// The examples that [`attach`] gave a command.
pub fn of(command: &Command) -> Vec<String> {
    let help = command.get_after_help().unwrap_or_default().to_string();
    let lines = help.lines().skip(1);
    lines.map(|line| line.trim().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::command;

    fn check(shown: &Command) {
        assert!(!of(shown).is_empty(), "`{shown}` needs an example");
        for example in of(shown) {
            assert!(example.len() <= 78, "{example} is wrapped at 80 columns");
            let words = shell_words::split(example.split(" > ").next().unwrap()).unwrap();
            if let Err(error) = command().try_get_matches_from(words) {
                panic!("{example}\n{error}");
            }
        }
        shown.get_subcommands().for_each(check);
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        check(&command());
    }
}
