//! A room of shell-script speakers, whose replies depend only on who is asked and when.

use std::path::PathBuf;

use crate::sandbox::Sandbox;

/// Each prompt is kept as `~/prompts/{task}-{round}-{speaker}`.
const SPEAKERS: &str = r#"
who=$GAIA_PARTY_SPEAKER task=$GAIA_PARTY_TASK round=$GAIA_PARTY_ROUND
prompt="$HOME/prompts/$task-$round-$who"
mkdir -p "$HOME/prompts"
cat > "$prompt"
FIRST
case $task in
  turn) echo "$who proposes plan$round." ;;
  summary)
    echo "Round $round in short."
    sed -n "s/^Turn \([0-9]*\), .*/IDEA: \1 | \1st \1nd \1rd/p" "$prompt" ;;
  vote) echo "RANKING: 1, 2" ;;
  closing) printf -- '- Plans were made.\nACTION: 1 | Winston | Write plan1 down\n' ;;
  draft) echo "The drafted text." ;;
esac
"#;

/// A `--backend` value. `first` is shell that runs before the usual reply, and may exit.
pub fn speakers(sandbox: &Sandbox, first: &str) -> String {
    sandbox.script("speakers.sh", &SPEAKERS.replace("FIRST", first))
}

pub fn prompt(sandbox: &Sandbox, name: &str) -> String {
    sandbox.read(sandbox.home.join("prompts").join(name))
}

pub fn journals(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(sandbox.home.join(".local/state")).into_iter().flatten();
    files
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
        .collect()
}

/// The text of the project's only transcript.
pub fn transcript(sandbox: &Sandbox) -> String {
    let mut files = sandbox.files();
    files.retain(|file| file.contains("party-mode-"));
    assert_eq!(files.len(), 1, "{files:?}");
    sandbox.read(&files[0])
}
