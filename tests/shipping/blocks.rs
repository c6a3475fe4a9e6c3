//! The fenced blocks of the README and the docs.

use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

#[derive(Debug)]
pub struct Block {
    pub page: String,
    pub language: String,
    pub text: String,
}

/// Each page's blocks stay in order.
pub fn all() -> Vec<Block> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    let (mut blocks, mut open) = (Vec::new(), None);
    for path in pages.chain([root.join("README.md")]) {
        for event in Parser::new(&fs::read_to_string(&path).unwrap()) {
            match (event, &mut open) {
                (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _) => {
                    let page = path.file_name().unwrap().display().to_string();
                    open = Some(Block { page, language: language.to_string(), text: String::new() });
                }
                (Event::Text(text), Some(block)) => block.text += &text,
                (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
                _ => {}
            }
        }
    }
    blocks
}
