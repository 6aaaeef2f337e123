use tempfile::TempDir;

use super::*;
use crate::config::Workspace;

fn project(files: &[(&str, &[u8])]) -> (TempDir, Project) {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let project = Workspace::for_test(folder.path()).project;
    (folder, project)
}

fn names(project: &Project, patterns: &[&str]) -> Result<Vec<String>> {
    let patterns: Vec<_> = patterns.iter().map(|pattern| pattern.to_string()).collect();
    Ok(attach(project, &patterns, NamedBy::Person)?
        .documents
        .into_iter()
        .map(|document| document.name)
        .collect())
}

#[test]
fn files_folders_and_globs_attach_in_order_and_once() {
    let (_folder, project) = project(&[
        ("plans/b.md", b"b"),
        ("plans/A.MD", b"a"),
        ("plans/deep/c.md", b"c"),
        ("plans/.env", b"KEY=1"),
        ("plans/.old/d.md", b"d"),
        ("plan [v2].txt", b"p"),
    ]);
    let names = |patterns| names(&project, patterns).unwrap();
    assert_eq!(names(&["plans/b.md", "./plans/*.md"]), ["plans/b.md", "plans/A.MD"]);
    assert_eq!(names(&["**/{c,d}.md"]), ["plans/deep/c.md"]);
    assert_eq!(names(&["plans"]), ["plans/A.MD", "plans/b.md", "plans/deep/c.md"]);
    assert_eq!(names(&["plans/.old/*", "plan [v2].txt"]), ["plans/.old/d.md", "plan [v2].txt"]);
}

#[test]
fn the_text_arrives_decoded_and_harmless() {
    let (_folder, project) = project(&[("a.md", b"\xef\xbb\xbfone\r\n\x1b[2Jtwo")]);
    assert_eq!(
        attach(&project, &["a.md".into()], NamedBy::Person).unwrap().documents[0].text,
        "one\ntwo"
    );
}

#[test]
fn what_a_glob_catches_by_mistake_warns_and_what_is_named_is_refused() {
    let (_folder, project) = project(&[("a.md", b"a"), ("b.png", b"\x89PNG\0"), ("d.md", b" \n")]);
    let attached = attach(&project, &["*".into()], NamedBy::Person).unwrap();
    assert_eq!((attached.documents.len(), attached.warnings.len()), (1, 2));
    for (pattern, fault) in [
        ("b.png", "is not text"),
        ("d.md", "is empty"),
        ("gone.md", "Cannot read the document"),
        ("*.rst", "No text file matches *.rst"),
        ("*.png", "No text file matches *.png"),
        ("{a,b", "is not a valid pattern"),
        ("", "needs a file"),
    ] {
        let said = names(&project, &[pattern]).unwrap_err().to_string();
        assert!(said.contains(fault), "{pattern}: {said}");
    }
}

#[cfg(unix)]
#[test]
fn a_glob_follows_no_link_out_of_the_project() {
    let (_elsewhere, outside) = project(&[("secret.md", b"s")]);
    let (_folder, project) = project(&[("a.md", b"a")]);
    std::os::unix::fs::symlink(outside.root.join("secret.md"), project.root.join("b.md")).unwrap();
    std::os::unix::fs::symlink(&outside.root, project.root.join("c")).unwrap();
    std::os::unix::fs::symlink("a.md", project.root.join("d.txt")).unwrap();
    let attached = attach(&project, &["**/*.md".into()], NamedBy::Person).unwrap();
    assert_eq!(attached.documents.len(), 1);
    assert_eq!(
        attached.warnings,
        [
            "Not attached, since it is a link to a folder or to nothing: c",
            "Not attached: b.md is a link that leads out of the project"
        ]
    );
    assert_eq!(names(&project, &["*.txt"]).unwrap(), ["d.txt"]);
}

#[test]
fn each_limit_refuses() {
    let full = vec![b'x'; TEXT_LIMIT as usize];
    let over = [&full[..], b"x"].concat();
    let small: Vec<_> = (0..=COUNT_LIMIT).map(|at| format!("many/{at}")).collect();
    let mut files: Vec<_> = small.iter().map(|name| (name.as_str(), &b"x"[..])).collect();
    files.extend(["big/1", "big/2", "big/3", "big/4"].map(|name| (name, &full[..])));
    files.push(("over", &over));
    let (_folder, project) = project(&files);
    let fault = |patterns| names(&project, patterns).unwrap_err().message();
    assert!(fault(&["over"]).contains("limit of 4 MiB"));
    assert!(fault(&["many/*"]).contains("limit of 500 files or 16 MiB"));
    assert!(fault(&["big", "many/0"]).starts_with("With many/0 the documents are over"));
}
