//! The files that git ignores, which a folder or a glob never attaches.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Git sets these for a hook, and they would send a command to the hook's repository.
pub const HOOK_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// The files and folders at or below `folder` that git ignores. Outside a repository there are none.
pub fn below(folder: &Path) -> Vec<PathBuf> {
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        for name in HOOK_VARIABLES {
            command.env_remove(name);
        }
        command.args(["-c", "core.fsmonitor=false"]).args(arguments);
        let output = command.current_dir(folder).stdin(Stdio::null()).output().ok()?;
        output.status.success().then_some(output.stdout)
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
