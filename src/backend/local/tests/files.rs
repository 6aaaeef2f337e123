//! `local:PATH`: what is accepted, and what is said of the rest.

use std::fs::{self, File};
use std::path::Path;

use super::tiny::Tiny;
use super::{failure, ready, store, talk};
use crate::backend::wire::{Frame, Progress};
use crate::call::FailureKind;

fn open(cache: &Path, model: &Path) -> Vec<Frame> {
    talk(&store(cache, ""), model.to_str(), &[])
}

fn converts(frames: &[Frame]) -> bool {
    frames.iter().any(|frame| matches!(frame, Frame::Progress(Progress::Status(status)) if status.starts_with("Preparing")))
}

#[track_caller]
fn assert_refused(cache: &Path, model: &Path, cause: &str) {
    let frames = open(cache, model);
    let failure = failure(frames.last(), cause);
    assert!(failure.kind == FailureKind::Setup && failure.remedy.is_some(), "{failure:?}");
}

#[test]
fn a_folder_is_converted_once_and_again_when_it_changes() {
    let root = tempfile::tempdir().unwrap();
    let folder = Tiny::new("llama", 64).save(&root.path().join("my model"));
    fs::write(folder.join("._model.safetensors"), "left by macOS").unwrap();
    assert!(converts(&open(root.path(), &folder)));
    for same in [folder.join(""), folder.join("model.safetensors")] {
        let frames = open(root.path(), &same);
        assert!(ready(&frames) == "my model" && !converts(&frames));
    }
    let config = fs::read_to_string(folder.join("config.json")).unwrap();
    fs::write(folder.join("config.json"), format!("\u{feff}{config}\r\n")).unwrap();
    let frames = open(root.path(), &folder);
    assert!(ready(&frames) == "my model" && converts(&frames));
}

#[test]
fn a_folder_stands_for_its_only_gguf_file() {
    let root = tempfile::tempdir().unwrap();
    assert_refused(root.path(), root.path(), "There is no embedded model");
    let file = Tiny::new("qwen3", 64).gguf(root.path());
    assert_eq!(ready(&open(root.path(), root.path())), "qwen3.gguf");
    fs::copy(file, root.path().join("OTHER.GGUF")).unwrap();
    assert_refused(root.path(), root.path(), "holds several models");
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let root = tempfile::tempdir().unwrap();
    let frames = open(root.path(), Path::new("gpt-9"));
    let remedy = failure(frames.last(), "called gpt-9").remedy.as_ref().unwrap();
    assert!(remedy.contains("qwen3-1.7b, smollm2-1.7b, smollm2-360m"), "{remedy}");
}

#[test]
fn a_damaged_or_foreign_gguf_file_is_explained() {
    let root = tempfile::tempdir().unwrap();
    let file = Tiny::new("qwen3", 64).gguf(root.path());
    let whole = fs::read(&file).unwrap();
    let changed = |from: &str, to: &str| {
        let at = whole.windows(from.len()).position(|bytes| bytes == from.as_bytes()).unwrap();
        [&whole[..at], to.as_bytes(), &whole[at + from.len()..]].concat()
    };
    for (bytes, cause) in [
        (Vec::new(), "not a GGUF file"),
        (b"<html>".to_vec(), "not a GGUF file"),
        (whole[..500].to_vec(), "not a GGUF file"),
        (whole[..whole.len() - 999].to_vec(), "cut short"),
        (changed("\x05\0\0\0\0\0\0\0qwen3", "\x05\0\0\0\0\0\0\0gemma"), "gemma"),
        (changed("\0qwen2", "\0bloom"), "of the kind bloom"),
        (changed("blk.1.ffn_up", "blk.1.ffn_xx"), "lacks the tensor blk.1.ffn_up"),
        (changed("<|im_start|>", "<|my_start|>"), "lacks ChatML"),
    ] {
        fs::write(&file, bytes).unwrap();
        assert_refused(root.path(), &file, cause);
    }
}

#[test]
fn a_damaged_or_foreign_folder_is_explained() {
    let root = tempfile::tempdir().unwrap();
    let fresh = || Tiny::new("llama", 64).save(&root.path().join("m"));
    for (from, to, cause) in [
        ("\"llama\"", "\"gemma\"", "its architecture is gemma"),
        ("null", "{}", "kind of attention"),
        (":272", ":200", "belongs to another model"),
        (":128", ":96", "wrong shape"),
        ("{", "", "its config.json is not"),
    ] {
        let config = fresh().join("config.json");
        fs::write(&config, fs::read_to_string(&config).unwrap().replace(from, to)).unwrap();
        assert_refused(root.path(), config.parent().unwrap(), cause);
    }
    let folder = fresh();
    File::create(folder.join("model.safetensors")).unwrap();
    assert_refused(root.path(), &folder, "its weights cannot be read");
    File::create(folder.join("tokenizer.json")).unwrap().set_len(1 << 30).unwrap();
    assert_refused(root.path(), &folder, "over the limit of 64 MiB");
    fs::remove_file(folder.join("tokenizer.json")).unwrap();
    assert_refused(root.path(), &folder, "its tokenizer.json cannot be opened");
}
