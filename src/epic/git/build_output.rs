//! Which new files are build output, which belongs in `.gitignore` and not in a review or a commit.

use std::collections::{BTreeMap, HashSet};

const MEGABYTE: u64 = 1_000_000;
/// No reviewer can read a new file of this size, whatever it is.
const LARGEST_SOURCE: u64 = 10 * MEGABYTE;
/// Hosts of repositories object to a file of this size.
const LARGEST_ASSET: u64 = 50 * MEGABYTE;
const FOLDERS: &str = "dist build out target obj bin node_modules coverage htmlcov __pycache__ .venv venv .next .nuxt \
    .output .svelte-kit .parcel-cache .turbo .cache .gradle .tox _build _site storybook-static";
const PRODUCTS: &str = ".o .a .so .dylib .dll .exe .class .jar .war .pyc .wasm .bin .map .min.js .min.css bundle.js .log \
    .tar .tgz .gz .zip .whl .apk";
const ASSETS: &str = ".png .jpg .jpeg .gif .webp .avif .ico .svg .woff .woff2 .ttf .otf .mp3 .wav .ogg .mp4 .webm .mov .pdf";
const LOCKS: &str = ".lock .lockb -lock.json -lock.yaml .lock.json shrinkwrap.json go.sum";

pub struct NewFile {
    /// From the top of the repository.
    pub name: String,
    pub size: u64,
    pub is_program: bool,
}

/// Whether a file that starts with these bytes is a compiled program for Linux or macOS.
pub fn is_program(head: &[u8]) -> bool {
    head.starts_with(b"\x7fELF") || head.starts_with(b"\xcf\xfa\xed\xfe")
}

/// The folders and files that hold a megabyte or more of build output, and all the files in them.
pub fn among(files: &[NewFile]) -> (Vec<String>, HashSet<&str>) {
    let mut places: BTreeMap<&str, (u64, Vec<&str>)> = BTreeMap::new();
    for file in files {
        let lower = file.name.to_lowercase();
        let ends_in =
            |endings: &str| endings.split_whitespace().any(|ending| lower.ends_with(ending));
        let belongs = ends_in(ASSETS) || ends_in(LOCKS);
        let folder = file.name.match_indices('/').map(|(at, _)| &file.name[..=at]).find(|folder| {
            let last = folder.rsplit('/').nth(1).unwrap_or_default();
            FOLDERS.split_whitespace().any(|known| known == last)
        });
        let is_output = if belongs {
            file.size >= LARGEST_ASSET
        } else {
            file.is_program || ends_in(PRODUCTS) || file.size >= LARGEST_SOURCE
        };
        if let Some(place) = folder.or(is_output.then_some(&file.name)) {
            let (size, names) = places.entry(place).or_default();
            *size += if belongs && !is_output { 0 } else { file.size };
            names.push(&file.name);
        }
    }
    places.retain(|_, (size, _)| *size >= MEGABYTE);
    (
        places.keys().map(|place| (*place).to_owned()).collect(),
        places.into_values().flat_map(|(_, names)| names).collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_found_and_lock_files_and_assets_get_through() {
        let files = [
            ("web/dist/a.js", 600_000),
            ("web/dist/b.js", 600_000),
            ("public/app.min.js", 2_000_000),
            ("dump.sql", 45_000_000),
            ("package-lock.json", 3_000_000),
            ("assets/hero.png", 12_000_000),
            ("build/icon.png", 2_000_000),
            ("bin/setup", 300),
            ("tests/rates.csv", 2_000_000),
            ("src/main.o", 9_000),
        ]
        .map(|(name, size)| NewFile { name: name.to_owned(), size, is_program: false });
        let (places, names) = among(&files);
        assert_eq!(places, ["dump.sql", "public/app.min.js", "web/dist/"]);
        assert_eq!(names.len(), 4);
    }
}
