//! A deck as Markdown. What [`render`] writes, [`parse`] reads as the same content.

mod inline;
mod numbers;
pub mod parse;
pub mod render;
mod tags;

#[cfg(test)]
mod tests {
    use gatehouse_sdk::json;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::content::{Block, Content};
    use crate::text::{Bullet, Paragraph};

    fn again(source: &str) -> String {
        render::deck(&parse::deck(source).unwrap().slides.iter().map(render::slide).collect::<Vec<_>>())
    }

    #[test]
    fn markdown_comes_back_as_it_was_written() {
        for source in [
            "# 1. A *b*\n\n**c *d* e** ~~f~~ `g` [h](https://x.example/a_b) 2 * 3 <name> a_b [x]\nnext\n",
            "## T\n\n1. a\n   - b\n     1. c\n2. d\n\n- e\n\n### More\n\n> q\n\n```\nx\n\n---\n```\n",
            "a\n\n***\n\nb\n\n---\n\n<!-- -->\n\n---\n\n![p](https://x.example/p.png)\n\n<!--\nn\n\n---\nm\n-->\n",
            "| a | b |\n| :---: | ---: |\n| x \\| y | one<br>two |\n|  | z |\n",
        ] {
            assert_eq!(again(source), source);
        }
    }

    #[test]
    fn a_rule_under_text_parts_slides_and_makes_no_heading() {
        assert_eq!(again("---\r\na\r\n---\r\nb\r\n---\r\n"), "a\n\n---\n\nb\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn no_text_is_read_back_as_structure(runs in prop::collection::vec((r"[a1 \x0b*_`\[\]()<>!&#|~\\.=:-]{1,6}", 0..6), 1..4)) {
            let mut paragraph = Paragraph::default();
            for (text, style) in runs {
                let styles = json!([{}, {"bold": true}, {"italic": true}, {"strikethrough": true}, {"link": {"url": "https://x.example/(a"}}, {"fontFamily": "Courier New"}]);
                paragraph.push(&text, &styles[style as usize]);
            }
            prop_assume!(!paragraph.is_blank());
            let item = Paragraph { bullet: Some(Bullet { level: 0, is_numbered: false }), ..paragraph.clone() };
            let blocks = vec![Block::Text(vec![paragraph.clone(), item]), Block::Table(vec![vec![vec![paragraph.clone()]]])];
            let written = render::slide(&Content { title: vec![paragraph.clone()], level: 1, blocks, notes: None });
            let read = parse::deck(&written).unwrap().slides;
            let [Content { title, blocks, .. }] = &read[..] else { panic!("{written}") };
            let [Block::Text(body), Block::Table(rows)] = &blocks[..] else { panic!("{written}") };
            for found in [&title[0], &body[0], &body[1], &rows[0][0][0]] {
                prop_assert_eq!(inline::spans(found), inline::spans(&paragraph), "{}", written);
            }
        }
    }
}
