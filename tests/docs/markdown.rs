use gatehouse_harness::json;

use crate::{Desk, range, text_of};

#[test]
fn indexes_count_utf16_units() {
    let mut desk = Desk::new();
    desk.write_markdown("😀 **hi** ไทย");
    assert_eq!(desk.styled("bold"), [[4, 6]]);
}

#[test]
fn line_ends_and_file_marks_are_not_counted() {
    let mut desk = Desk::new();
    desk.write_markdown("a\r\n**b**");
    assert_eq!(desk.styled("bold"), [[3, 4]]);
    desk.write_markdown("\u{feff}c\u{c}**d**\u{1a}");
    assert_eq!(desk.styled("bold"), [[3, 4]]);
}

#[test]
fn nested_lists_have_real_levels_and_shift_nothing() {
    let mut desk = Desk::new();
    desk.write_markdown("1. a\n   - b\n     - c\n2. d\n   1. e\n\n## f *g*\n\n**h**");
    assert_eq!(desk.outline(), ["0 DECIMAL a", "1 ○ b", "2 ■ c", "0 DECIMAL d", "1 ALPHA e", "f g", "h"]);
    let items = desk.all("bullet");
    assert_eq!(items[0]["bullet"]["listId"], items[3]["bullet"]["listId"]);
    assert_eq!((desk.styled("italic"), desk.styled("bold")), (vec![[13, 14]], vec![[15, 16]]));
}

#[test]
fn three_tables_take_one_write() {
    let mut desk = Desk::new();
    desk.write_markdown(
        &["one", "two", "three"]
            .map(|word| format!("{word}\n\n| a | 😀 |\n|-|-|\n| | {word} |\n\n"))
            .concat(),
    );
    let tables: Vec<String> = desk.all("table").iter().map(text_of).collect();
    assert_eq!(tables, ["a\n😀\n\none\n", "a\n😀\n\ntwo\n", "a\n😀\n\nthree\n"]);
    assert!(desk.text().starts_with("one\na\n😀\n\none\ntwo\na\n"));
    assert_eq!(desk.batches().len(), 1);
}

#[test]
fn markdown_reads_back_as_it_was_written() {
    let mut desk = Desk::new();
    for text in [
        "# One\n\n###### Six\n\nSome **bold**, *slanted*, ***both***, ~~gone~~, <u>lined</u> and `a*b`.\n",
        "- [x] done\n  - note\n- plain\n",
        "```\nend  \n\n\n```\n\n<!-- page break -->\n\n[a](https://example.com/ \"A \\\"b\\\"\") ![c](https://example.com/c.png \"D\")\n",
        "0. a\n1. b\n\n   5. c\n   6. d\n      - e\n\n- (b)\tf\n- 2\\)\tg\n",
        "1. a\n\n   more\n\n   ```rust\n   fn a() {\n\n       b();\n   }\n   ```\n2. b\n\n1) again\n",
        "> quote\n>\n> > deeper\n>\n> - item\n\n---\n\nline<br>break\n",
        "```\none\n```\n\n````\n```\n````\n",
        "| a | b | c |\n| --- | :-: | --: |\n| x\\|y | `p\\|q` | **z**<br>w |\n",
        "![](https://example.com/a.png) [![](https://example.com/b.png)](https://example.com/) <https://example.com/x_y>\n",
        "\\# not \\*markup\\*, snake_case, Vec\\<String>\n\n1\\. no list\n\n日本<strong>「語」</strong>です\n",
        "[Down](#été-2) [next](#été-2-1)\n\n## Été 2\n\n## Été 2\n",
    ] {
        desk.write_markdown(text);
        assert_eq!(desk.markdown(), text);
    }
}

#[test]
fn alt_text_stays_with_its_image() {
    let mut desk = Desk::new();
    let image = |alt: &str| format!("![{alt}](https://example.com/a.png)");
    let (plan, bare) = (image("Plan \\[2\\] 😀"), image(""));
    let text = format!("- a\n  - {plan} {bare}\n\n| x |\n| --- |\n| {plan} |\n");
    desk.write_markdown(&text);
    assert_eq!(desk.markdown(), text);
    desk.edit(json!([{"insertText": {"location": {"index": 1}, "text": "new "}}]));
    assert_eq!(desk.markdown(), text.replacen("- a", "- new a", 1));

    desk.write_markdown(&image(&"😀".repeat(200)));
    assert_eq!(desk.markdown(), image(&"😀".repeat(200)) + "\n");
    desk.write_markdown(&bare);
    assert_eq!(desk.markdown(), bare + "\n");
}

#[test]
fn a_numbered_list_counts_on_after_an_interruption() {
    let mut desk = Desk::new();
    let text = "1. a\n2. b\n\n```\ncode\n```\n\n3. c\n\n- d\n\n4. **e**\n\n## f\n\n1. g\n";
    let outcome = desk.call("write", json!({"text": text, "markdown": true}));
    outcome.ok();
    let lists: Vec<_> = desk.all("listId").iter().map(|bullet| bullet["listId"].clone()).collect();
    let in_first: Vec<_> = lists.iter().map(|list| *list == lists[0]).collect();
    assert_eq!(in_first, [true, true, true, false, true, false]);
    assert_eq!(desk.markdown(), text);
}

#[test]
fn a_starting_number_that_the_api_cannot_set_is_typed() {
    let mut desk = Desk::new();
    for before in ["", "1. a\n\n| b |\n| --- |\n\n", "1. a\n\n```\n\tb\n```\n\n", "1. a\n2. b\n\nc\n\n"] {
        let text = format!("{before}2. z\n");
        desk.write_markdown(&text);
        assert_eq!((desk.outline().pop().unwrap(), desk.markdown()), ("2.\tz".to_owned(), text));
    }
}

#[test]
fn new_text_does_not_inherit_from_the_old() {
    let mut desk = Desk::new();
    for ending in ["# **head**", "- *item*", "> `quote`", "```\ncode\n```", "---", "| a |\n| --- |"] {
        desk.write_markdown(ending);
        desk.call("write", json!({"text": "plain", "markdown": true})).ok();
        assert_eq!(desk.markdown(), format!("{ending}\n\nplain\n"));
        desk.write_markdown(ending);
        desk.call("write", json!({"text": "plain", "replace": true})).ok();
        assert_eq!(desk.markdown(), "plain\n");
    }
}

#[test]
fn links_to_headings_follow_in_a_second_batch() {
    let mut desk = Desk::new();
    let outcome =
        desk.call("write", json!({"text": "[go](#the-end) [lost](#nowhere)\n\n# The End", "markdown": true}));
    assert!(outcome.ok()["headingLinks"] == 1 && outcome.stderr().contains("1 links to headings stay plain"));
    assert_eq!(desk.all("link")[0]["link"]["heading"]["id"], desk.all("headingId")[0]["headingId"]);
    assert_eq!((desk.styled("link"), desk.batches().len()), (vec![[1, 3]], 2));
}

#[test]
fn bare_urls_are_linked_unless_that_is_switched_off() {
    let mut desk = Desk::new();
    let text = "See https://example.com/a. `https://example.com/b` Vec<String>";
    desk.write_markdown(text);
    assert_eq!((desk.styled("link"), desk.text()), (vec![[5, 26]], text.replace('`', "") + "\n"));
    desk.call("write", json!({"text": text, "markdown": true, "replace": true, "autolink": false})).ok();
    assert!(desk.styled("link").is_empty());
}

#[test]
fn a_tag_that_nothing_closes_stays_text() {
    let mut desk = Desk::new();
    desk.write_markdown("FROM <table> in Box<S> or Vec<U><br><u>a</u>\n\nb");
    assert_eq!(desk.text(), "FROM <table> in Box<S> or Vec<U>\u{b}a\nb\n");
    assert_eq!((desk.styled("underline"), desk.styled("strikethrough").len()), (vec![[34, 35]], 0));
}

#[test]
fn front_matter_becomes_code_and_two_rules_stay_rules() {
    let mut desk = Desk::new();
    desk.write_markdown("---\r\ntitle: A <b> & c\r\ntags:\r\n  - d\r\n---\r\n# E\r\n");
    assert_eq!(desk.markdown(), "```yaml\ntitle: A <b> & c\ntags:\n  - d\n```\n\n# E\n");
    desk.write_markdown("---\nNote: a\n\n---\nb");
    assert_eq!(desk.markdown(), "---\n\nNote: a\n\n---\n\nb\n");
}

#[test]
fn html_keeps_nested_tables_and_drops_scripts() {
    let mut desk = Desk::new();
    let html = "<title>no</title><script>no()</script><p align=center>\n a  <span style='font-weight:700'>b</span>\
                <a href='javascript:no()'>c</a><table><tr><td rowspan=2>d<td><table><td>e</table><tr><td>f</table>";
    desk.call("write", json!({"text": html, "html": true})).ok();
    assert_eq!(desk.outline(), ["a bc", "d", "", "e", "", "", "f", ""]);
    assert_eq!(desk.all("table").iter().map(range).collect::<Vec<_>>(), [[6, 27], [13, 19]]);
    assert_eq!((desk.styled("bold"), desk.styled("link").len()), (vec![[3, 4]], 0));
    assert!(desk.markdown().contains(
        "| d | <table><tr><td>e</td></tr></table> |\n| --- | --- |\n| <!-- merged above --> | f |"
    ));
}

#[test]
fn a_paragraph_takes_the_direction_of_its_first_letter() {
    let mut desk = Desk::new();
    desk.write_markdown("1 שלום a\n\na שלום");
    let directions: Vec<_> = desk.all("direction").iter().map(|style| style["direction"].clone()).collect();
    assert_eq!(directions, ["RIGHT_TO_LEFT", "LEFT_TO_RIGHT"]);
}

#[test]
fn footnotes_are_read_at_the_end() {
    let mut desk = Desk::holding("Claim");
    let id =
        desk.edit(json!([{"createFootnote": {"location": {"index": 6}}}]))[0]["createFootnote"]["footnoteId"]
            .take();
    desk.call("insert_text", json!({"insertions": [{"text": "Source", "segment_id": id}]})).ok();
    assert_eq!(desk.markdown(), "Claim[^1]\n\n[^1]: Source\n");
}
