//! The folders in which agent programs keep their settings and their conversations.

use std::path::PathBuf;

/// A program's own folder: where `variable` says, or else `usual` in the home folder.
pub fn home(variable: &str, usual: &str) -> Option<PathBuf> {
    std::env::var_os(variable)
        .filter(|set| !set.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(usual)))
}

/// The paths that `pattern` matches under `root`, where a program keeps its sessions.
pub fn under(root: Option<PathBuf>, pattern: &str) -> Vec<PathBuf> {
    let (Some(root), Ok(glob)) = (root, globset::Glob::new(pattern)) else {
        return Vec::new();
    };
    let matcher = glob.compile_matcher();
    let depth = pattern.split('/').count();
    walkdir::WalkDir::new(&root)
        .min_depth(depth)
        .max_depth(depth)
        .into_iter()
        .filter_map(|entry| Some(entry.ok()?.into_path()))
        .filter(|path| path.strip_prefix(&root).is_ok_and(|inside| matcher.is_match(inside)))
        .collect()
}

pub fn remove(path: PathBuf) {
    let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
}
