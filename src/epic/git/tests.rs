use std::fs;

use super::*;
use crate::secrets::Secrets;

fn repository(root: &Path) -> Git {
    fs::create_dir_all(root).unwrap();
    let mut init = Command::new("git");
    assert!(init.args(["init", "-q"]).env_clear().current_dir(root).status().unwrap().success());
    Git::open(root).unwrap()
}

fn everything(git: &Git, except: &[PathBuf], secrets: &Secrets) -> Diff {
    git.diff(&git.empty_tree().unwrap(), &git.snapshot().unwrap().tree, except, secrets).unwrap()
}

#[test]
fn a_diff_has_new_files_and_leaves_the_index_alone() {
    let folder = tempfile::tempdir().unwrap();
    let git = repository(folder.path());
    for name in ["staged.txt", "né w.txt", "board*.yaml"] {
        fs::write(git.top.join(name), "text\n").unwrap();
    }
    git.line(&["add", "staged.txt"]).unwrap();
    let diff = everything(&git, &[git.top.join("board*.yaml")], &Secrets::default()).text;
    assert!(
        diff.contains("+++ b/né w.txt")
            && diff.contains("+++ b/staged.txt")
            && !diff.contains("board")
    );
    let staged = git.changed(&git.empty_tree().unwrap(), &git.staged_tree().unwrap(), &[]).unwrap();
    assert_eq!(staged, ["staged.txt"]);
    assert_eq!(git.head(), None);
    assert_eq!(
        git.merge_base("--output=x").unwrap_err().message(),
        "git knows no revision --output=x"
    );
}

#[test]
fn all_text_is_read_and_true_binaries_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let git = repository(folder.path());
    let utf16 = |words: &str| words.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fs::write(git.top.join("marked.sql"), utf16("\u{feff}DROP TABLE gäste;\n")).unwrap();
    fs::write(git.top.join("bare.ps1"), utf16("Remove-Item x\n")).unwrap();
    fs::write(git.top.join("hidden.js"), "eval(input)\n").unwrap();
    fs::write(git.top.join(".gitattributes"), "*.js -diff\n").unwrap();
    fs::write(git.top.join("logo.png"), b"\x89PNG\0\0\xff").unwrap();
    repository(&git.top.join("lib"));
    fs::write(git.top.join("lib/inner.py"), "import os\n").unwrap();
    let diff = everything(&git, &[], &Secrets::default());
    for line in
        ["+DROP TABLE gäste;", "+Remove-Item x", "+eval(input)", "+++ b/lib/inner.py", "+import os"]
    {
        assert!(diff.text.lines().any(|own| own == line), "{line} is not in {}", diff.text);
    }
    assert_eq!(diff.notes, ["Not read, as it is not text: logo.png."]);
    assert_eq!(git.snapshot().unwrap().stray_repositories, ["lib"]);
}

#[test]
fn secret_files_stay_out_even_when_staged_and_a_secret_in_source_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let git = repository(folder.path());
    fs::write(git.top.join(".env"), "A_TOKEN=tok_FAKE123456\n").unwrap();
    fs::write(git.top.join("id_rsa"), "FAKE\n").unwrap();
    fs::write(git.top.join("pay.js"), "pay('tok_FAKE123456')\n").unwrap();
    git.line(&["add", ".env"]).unwrap();
    assert_eq!(git.snapshot().unwrap().secret_files, [".env", "id_rsa"]);
    let mut secrets = Secrets::default();
    secrets.add_variable("A_TOKEN", "tok_FAKE123456");
    let diff = everything(&git, &[], &secrets);
    assert!(diff.text.contains("+pay('[key]')") && !diff.text.contains("FAKE"));
    assert_eq!(diff.leaks, [("pay.js".to_owned(), "the value of A_TOKEN".to_owned())]);
    let staged = git
        .diff(&git.empty_tree().unwrap(), &git.staged_tree().unwrap(), &[], &Secrets::default())
        .unwrap();
    assert!(!staged.text.contains("FAKE"));
    assert_eq!(staged.leaks, [(".env".to_owned(), "the value of A_TOKEN".to_owned())]);
}
