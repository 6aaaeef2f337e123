//! The full screen, through a real pseudo-terminal.

mod endings;
mod first_use;
mod party;

use crate::pty::{ENTER, Pty};
use crate::sandbox::Sandbox;

/// Speaks at once, except for a guest who has a file `hold-NAME` in the home folder: that one
/// says a few words and waits until the file has gone. Each call is logged there with its prompt.
const SPEAKER: &str = r#"
who=$GAIA_PARTY_SPEAKER round=$GAIA_PARTY_ROUND
echo "$GAIA_PARTY_TASK $who $round" >> "$HOME/calls"
cat > "$HOME/prompt-$GAIA_PARTY_TASK-$who"
case $GAIA_PARTY_TASK in
  summary) printf 'Round %s in brief.\n\nIDEA: 1 | Weigh the bins\nIDEA: 2 | Buy smaller trays\n' "$round";;
  closing) printf -- '- Measure first.\n\nACTION: 1 | Mary | Weigh the bins\nACTION: 2 | Bob | Weigh the trays\nACTION: 1 | Mary | Phone the mayor\n';;
  vote) echo 'RANKING: 1, 2';;
  turn|answer)
    printf 'Weigh the bins and trays, says %s in round %s, ' "$who" "$round"
    if [ -e "$HOME/hold-$who" ]; then echo $$ > "$HOME/held"; fi
    while [ -e "$HOME/hold-$who" ]; do sleep 0.05; done
    echo "and ends the $GAIA_PARTY_TASK.";;
  *) printf '# Bins\n\nA drafted page.\n';;
esac
"#;

fn backend(sandbox: &Sandbox) -> String {
    sandbox.script("speaker.sh", SPEAKER)
}

/// A party of Mary and Bob whose flags leave nothing to ask.
fn party(sandbox: &Sandbox, more: &[&str]) -> Pty {
    let backend = backend(sandbox);
    let args = ["Keep the buffet?", "--invite", "Mary,Bob", "--backend", &backend];
    Pty::start(sandbox, &[&args, more].concat())
}

fn closed_party(sandbox: &Sandbox) -> Pty {
    let mut pty = party(sandbox, &["--rounds", "1"]);
    pty.sees("Gaia checks in").enter("/wrap").sees("Save transcript");
    pty
}

fn save_and_finish(pty: &mut Pty) {
    pty.sees("▸ Save transcript").send(ENTER).sees("▸ Finish").send(ENTER).exits(0);
}

fn hold(sandbox: &Sandbox, guest: &str) {
    sandbox.write(sandbox.home.join(format!("hold-{guest}")), "");
}

fn release(sandbox: &Sandbox, guest: &str) {
    std::fs::remove_file(sandbox.home.join(format!("hold-{guest}"))).unwrap();
}

fn calls(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.home.join("calls")).unwrap_or_default()
}

fn transcripts(sandbox: &Sandbox) -> Vec<String> {
    let files = sandbox.files().into_iter();
    let saved = files.filter(|file| file.contains("party-mode-"));
    saved.map(|file| sandbox.read(file)).collect()
}
