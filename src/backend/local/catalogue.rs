//! The models that have names, and where each is published.

use crate::text;

pub struct Named {
    pub name: &'static str,
    /// Of the download.
    pub size: &'static str,
    pub repository: &'static str,
    /// A file that is ready to load. Without one, the repository's safetensors are converted.
    pub gguf: Option<&'static str>,
}

pub const DEFAULT: Named = Named {
    name: "qwen3-1.7b",
    size: "1.1 GB",
    repository: "unsloth/Qwen3-1.7B-GGUF",
    gguf: Some("Qwen3-1.7B-Q4_K_M.gguf"),
};

/// Takes the default's place where that cannot be had.
pub const FALLBACK: Named = Named {
    name: "smollm2-1.7b",
    size: "3.4 GB",
    repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    gguf: None,
};

const ALL: [Named; 4] = [
    DEFAULT,
    FALLBACK,
    Named {
        name: "smollm2-360m",
        size: "724 MB",
        repository: "HuggingFaceTB/SmolLM2-360M-Instruct",
        gguf: None,
    },
    Named {
        name: "smollm2-135m",
        size: "269 MB",
        repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
        gguf: None,
    },
];

/// By our name for it, or by its repository's, with or without the owner.
pub fn find(model: &str) -> Option<&'static Named> {
    let wanted = text::fold(model);
    ALL.iter().find(|named| {
        let repository = text::fold(named.repository);
        named.name == wanted
            || repository == wanted
            || repository.rsplit('/').next() == Some(&wanted)
    })
}

pub fn names() -> String {
    ALL.map(|named| named.name).join(", ")
}
