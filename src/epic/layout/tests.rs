use std::fs;

use super::*;
use crate::epic::Status;

const BOARD: &str = "development_status:\n  epic-1: backlog\n  1-1-in: backlog\n  1-10-log: backlog\n  1-2-out: backlog\n";

fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, Project, Layout) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for (name, text) in files {
        files::replace(&root.join(name), text.as_bytes()).unwrap();
    }
    let project = Project::for_test(&root);
    let layout = Layout::find(&project, None).unwrap();
    (folder, project, layout)
}

#[test]
fn the_config_comes_before_the_usual_folders_and_case_is_ignored() {
    let (_folder, project, layout) = project(&[
        (
            "_bmad/bmm/config.yaml",
            "output_folder: out\r\nplanning_artifacts: \"{project-root}/Plans\"\r\nimplementation_artifacts: {project-root}/{output_folder}/work\r\n",
        ),
        ("plans/PRD.md", ""),
        ("docs/prd.md", ""),
        ("docs/Architecture/index.md", ""),
        ("out/work/Sprint-Status.yaml", BOARD),
        ("docs/sprint-status.yaml", ""),
    ]);
    let found = [&layout.prd, &layout.architecture, &layout.board_file]
        .map(|path| project.relative(path.as_ref().unwrap()));
    assert_eq!(found, ["plans/PRD.md", "docs/Architecture", "out/work/Sprint-Status.yaml"]);
    assert_eq!(project.relative(&layout.story_files().place("1-1-in")), "out/work/1-1-in.md");
}

#[test]
fn the_four_layouts_coexist() {
    let (_folder, _, layout) = project(&[
        ("docs/epics.md", "# Epics\nSee the folder.\n"),
        ("docs/epics-and-stories.md", "## Epic 1: A\none\n## Epic 2: B\ntwo\n"),
        ("docs/epics/index.md", "- [Epic 3](./third.md)\n"),
        ("docs/epics/third.md", "# Epic 3: C\nthree\n"),
        ("docs/epics/epic-1-more.md", "more\n"),
        ("docs/epics/epic-11.md", "eleven\n"),
    ]);
    assert_eq!(layout.epic_text("1").unwrap().unwrap(), "## Epic 1: A\none\n\nmore");
    assert_eq!(layout.epic_text("3").unwrap().unwrap(), "# Epic 3: C\nthree");
    assert_eq!(layout.epic_text("4").unwrap(), None);
}

#[test]
fn a_story_is_found_by_its_id_and_a_report_on_it_is_not() {
    let (_folder, project, layout) = project(&[
        ("docs/sprint-status.yaml", BOARD),
        ("docs/stories/1-10-log.md", ""),
        ("docs/stories/1-1-code-review.md", ""),
        ("docs/stories/Story-1.2.md", ""),
    ]);
    assert_eq!(layout.story_file("1-1-in"), None);
    assert_eq!(project.relative(&layout.story_files().place("1-1-in")), "docs/stories/1-1-in.md");
    assert_eq!(
        project.relative(&layout.story_file("1-2-out").unwrap()),
        "docs/stories/Story-1.2.md"
    );
}

#[test]
fn a_gaia_story_changes_status_in_its_file_and_on_the_board() {
    let file = ".gaia/artifacts/implementation-artifacts/epic-E8-rooms/E8-S2-swap/story.md";
    let (_folder, project, layout) = project(&[
        (".gaia/state/sprint-status.yaml", "\u{feff}stories:\n- key: E8-S2\n  status: review\n"),
        (file, "---\nstatus: review\n---\n"),
    ]);
    let path = layout.story_file("E8-S2").unwrap();
    layout.set_status(&story_name(&path), Some(&path), Status::Done).unwrap();
    let read = |name: &str| fs::read_to_string(project.root.join(name)).unwrap();
    assert_eq!(read(file), "---\nstatus: done\n---\n");
    assert_eq!(
        read(".gaia/state/sprint-status.yaml"),
        "\u{feff}stories:\n- key: E8-S2\n  status: done\n"
    );
}

#[test]
fn a_utf16_board_stays_utf16() {
    let (_folder, project, layout) = project(&[("docs/sprint-status.yaml", "")]);
    let path = project.root.join("docs/sprint-status.yaml");
    let encode = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    fs::write(&path, encode(BOARD)).unwrap();
    layout.set_on_board("1-1-in", Status::Review).unwrap();
    assert_eq!(fs::read(&path).unwrap(), encode(&BOARD.replace("in: backlog", "in: review")));
}

#[test]
fn a_project_s_files_cannot_send_stories_outside_it() {
    let board =
        "story_location: ../\ndevelopment_status:\n  epic-1: backlog\n  1-1/../../../x: backlog\n";
    let (_folder, project, layout) = project(&[("docs/sprint-status.yaml", board)]);
    assert_eq!(
        project.relative(&layout.story_files().place("1-1/../../../x")),
        "docs/1-1-..-..-..-x.md"
    );
}
