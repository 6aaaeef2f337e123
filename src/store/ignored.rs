//! The files that git ignores, which a folder or a glob never attaches.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// Git sets these for a hook, and they would send a command to the hook's repository.
pub const HOOK_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

fn git(folder: &Path, arguments: &[impl AsRef<OsStr>]) -> Option<Output> {
    let mut command = Command::new("git");
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command.args(["-c", "core.fsmonitor=false"]).args(arguments);
    command.current_dir(folder).stdin(Stdio::null()).output().ok()
}

/// The files and folders at or below `folder` that git ignores. Outside a repository there are none.
pub fn below(folder: &Path) -> Vec<PathBuf> {
    let git = |arguments: &[&str]| {
        git(folder, arguments).filter(|output| output.status.success()).map(|output| output.stdout)
    };
    let tracks_nothing = || git(&["ls-files"]).is_some_and(|files| files.is_empty());
    if git(&["check-ignore", "--quiet", "."]).is_some() && tracks_nothing() {
        return vec![folder.to_owned()];
    }
    let listed =
        git(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])
            .unwrap_or_default();
    let names = listed.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    names.map(|name| folder.join(OsStr::from_bytes(name))).collect()
}

/// Whether a repository of the project at `root` ignores this file. It is `None` if git cannot say.
pub fn is_ignored(root: &Path, file: &Path) -> Option<bool> {
    let mut asked = file;
    for top in file.ancestors().skip(1).filter(|folder| folder.join(".git").exists()) {
        let arguments = [OsStr::new("check-ignore"), OsStr::new("--quiet"), asked.as_os_str()];
        match git(top, &arguments)?.status.code()? {
            0 => return Some(true),
            1 if root.starts_with(top) => break,
            // The repository around this one may ignore all of it.
            1 => asked = top,
            _ => return None,
        }
    }
    Some(false)
}
