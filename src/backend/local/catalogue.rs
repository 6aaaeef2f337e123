//! The models that have names, and where each is published.

use crate::text;

#[derive(Clone)]
pub struct Named {
    pub name: &'static str,
    /// Of the download.
    pub size: &'static str,
    pub repository: &'static str,
    pub revision: &'static str,
    /// Each file's name and SHA-256, the weights last. Unless those are a GGUF file, they are converted.
    pub files: &'static [(&'static str, &'static str)],
}

const SMOLLM2_TOKENIZER: (&str, &str) =
    ("tokenizer.json", "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c");

/// The first is the default, and the second takes its place where it cannot be had.
pub type Catalogue = [Named; 4];

pub const ALL: Catalogue = [
    Named {
        name: "qwen3-1.7b",
        size: "1.1 GB",
        repository: "unsloth/Qwen3-1.7B-GGUF",
        revision: "d7f544eead698dbd1f15126ef60b45a1e1933222",
        files: &[(
            "Qwen3-1.7B-Q4_K_M.gguf",
            "b139949c5bd74937ad8ed8c8cf3d9ffb1e99c866c823204dc42c0d91fa181897",
        )],
    },
    Named {
        name: "smollm2-1.7b",
        size: "3.4 GB",
        repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        revision: "31b70e2e869a7173562077fd711b654946d38674",
        files: &[
            ("config.json", "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea"),
            SMOLLM2_TOKENIZER,
            (
                "model.safetensors",
                "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
            ),
        ],
    },
    Named {
        name: "smollm2-360m",
        size: "724 MB",
        repository: "HuggingFaceTB/SmolLM2-360M-Instruct",
        revision: "a10cc1512eabd3dde888204e902eca88bddb4951",
        files: &[
            ("config.json", "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee"),
            SMOLLM2_TOKENIZER,
            (
                "model.safetensors",
                "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
            ),
        ],
    },
    Named {
        name: "smollm2-135m",
        size: "269 MB",
        repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
        revision: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        files: &[
            ("config.json", "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"),
            SMOLLM2_TOKENIZER,
            (
                "model.safetensors",
                "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
            ),
        ],
    },
];

/// By our name for it, or by its repository's, with or without the owner.
pub fn find<'a>(catalogue: &'a Catalogue, model: &str) -> Option<&'a Named> {
    let wanted = text::fold(model);
    catalogue.iter().find(|named| {
        let repository = text::fold(named.repository);
        named.name == wanted
            || repository == wanted
            || repository.rsplit('/').next() == Some(&wanted)
    })
}

pub fn names() -> String {
    ALL.map(|named| named.name).join(", ")
}
