use tempfile::TempDir;

use super::*;

#[test]
fn the_body_is_read_when_it_is_asked_for_and_not_at_discovery() {
    let folder = TempDir::new().unwrap();
    let workspace = Workspace::for_test(folder.path());
    let path = folder.path().join("custom/stakeholders/a.md");
    let write = |body: &[u8]| {
        files::replace(&path, &[b"---\nname: A\nrole: B\n---\n", body].concat()).unwrap()
    };

    write(&vec![0xff; FILE_LIMIT as usize]);
    let roster = workspace.roster().unwrap();
    assert_eq!(roster.warnings, [""; 0]);
    let body = || read_body(&workspace.project, &roster.stakeholders[0]);
    assert!(body().unwrap_err().message().contains("over the limit of 1 MiB"));

    write(b"\nWritten later.\n\n---\n\nMore.\n");
    assert_eq!(body().unwrap().text, "Written later.\n\n---\n\nMore.");
    assert_eq!(read_body(&workspace.project, &roster.agents[0]).unwrap(), Body::default());
}
