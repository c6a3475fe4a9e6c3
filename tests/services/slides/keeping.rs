//! A write loses nothing of its text or of the deck, or it is refused.

use std::time::Duration;

use gatehouse_harness::json;

use super::support::Desk;

#[test]
fn a_character_that_slides_would_drop_is_refused_before_anything_is_written() {
    let mut desk = Desk::with("\u{feff}# {{a}}\r\n\r\nBody\u{1a}");
    assert_eq!(desk.text(), "# {{a}}\n\nBody\n");
    desk.rig.google.clear_log();
    for text in ["# \u{f0fc}", "- &#xf0fc;", "| \u{f0fc} |\n|-|", "<!-- \u{f0fc} -->"] {
        desk.host.call("slides_create", json!({"title": "New", "text": text})).fails(2, "U+F0FC");
        desk.call("add", json!({"text": text})).fails(2, "U+F0FC");
        desk.call("replace", json!({"slide": 1, "text": text})).fails(2, "U+F0FC");
    }
    desk.call("fill_template", json!({"values": [{"name": "a", "value": "\u{1b}[1m"}]})).fails(2, "U+001B");
    assert!(desk.rig.google.writes().is_empty());
}

#[test]
fn no_word_number_or_link_of_the_markdown_is_lost() {
    let mut desk = Desk::with("# T");
    for (text, read) in [
        ("| a | b |\n|-|-|\n| 1 | 2 | 3 |", "| a | b |\n| --- | --- |\n| 1 | 2 \\| 3 |"),
        ("[Ann]: Yes", "\\[Ann\\]: Yes"),
        ("Fact[^1]\n\n[^1]: source", "Fact[^1]\n\n\\[^1\\]: source"),
        ("List<b> and Vec<i>", "List<b> and Vec<i>"),
        ("3. a\n4. b", "3\\. a\n\n4\\. b"),
        ("1. a\n\ntext\n\n2. b", "1. a\n\ntext\n\n2\\. b"),
        (
            "[![Logo](https://example.com/a.png)](https://example.com/)",
            "[Logo](https://example.com/)\n\n![Logo](https://example.com/a.png)",
        ),
    ] {
        desk.call("replace", json!({"slide": 1, "text": format!("# T\n\n{text}")})).ok();
        let text = desk.text();
        assert_eq!(text, format!("# T\n\n{read}\n"));
        assert_eq!(desk.call("replace", json!({"slide": 1, "text": text})).ok()["changed"], false);
    }
}

#[test]
fn notes_stay_until_a_comment_replaces_them() {
    let mut desk = Desk::with("# A\n\n<!-- Say hello -->");
    desk.call("replace", json!({"slide": 1, "text": "# B"})).ok();
    assert_eq!(desk.text(), "# B\n\n<!-- Say hello -->\n");
    desk.call("replace", json!({"slide": 1, "text": "# B\n\n<!-- -->"})).ok();
    assert_eq!(desk.text(), "# B\n");
}

#[test]
fn edits_at_once_all_survive() {
    let mut desk = Desk::with("# A\n---\n# B");
    desk.rig.google.set_delay(Duration::from_millis(20));
    let calls = [
        ("slides_replace", json!({"slide": 1, "text": "# C"})),
        ("slides_replace", json!({"slide": 2, "text": "# D"})),
        ("slides_add", json!({"text": "# E\n\n<!-- Note -->"})),
        ("slides_add", json!({"text": "# E\n\n<!-- Note -->"})),
    ];
    let calls = calls.map(|(tool, mut arguments)| {
        arguments["presentation_id"] = json!(desk.id);
        desk.host.begin_call(tool, arguments)
    });
    for call in calls {
        desk.host.finish_call(call).ok();
    }
    assert_eq!((desk.titles(), desk.text().matches("Note").count()), ("CDEE".into(), 2));
}

#[test]
fn a_table_that_gains_a_row_keeps_its_colours_and_is_refused_if_it_has_merged_cells() {
    let mut desk = Desk::with("| a | b |\n|-|-|\n| c | d |");
    let fill = json!({"solidFill": {"color": {"rgbColor": {"red": 1}}}});
    desk.edit(json!([{"updateTableCellProperties": {
        "objectId": desk.stored()[0]["pageElements"][1]["objectId"],
        "tableRange": {"location": {"rowIndex": 1, "columnIndex": 1}, "rowSpan": 1, "columnSpan": 1},
        "tableCellProperties": {"tableCellBackgroundFill": fill},
        "fields": "tableCellBackgroundFill",
    }}]));
    desk.call("replace", json!({"slide": 1, "text": "| a | b |\n|-|-|\n| x | y |\n| c | d |"})).ok();
    let cell = &desk.stored()[0]["pageElements"][1]["table"]["tableRows"][2]["tableCells"][1];
    assert_eq!(
        cell["tableCellProperties"]["tableCellBackgroundFill"]["solidFill"]["color"],
        fill["solidFill"]["color"]
    );

    desk.alter(|deck| {
        deck.slides[0]["pageElements"][1]["table"]["tableRows"][0]["tableCells"][0]["columnSpan"] = 2.into()
    });
    desk.call("replace", json!({"slide": 1, "text": "| a | b |\n|-|-|\n| c | d |"})).fails(2, "merged cells");
}

#[test]
fn a_table_with_borders_of_its_own_is_not_resized() {
    let border = |weight: u32| {
        let grey = json!({"red": 0.61960787, "green": 0.61960787, "blue": 0.61960787});
        json!([{"tableBorderCells": [{"location": {}, "tableBorderProperties": {
            "tableBorderFill": {"solidFill": {"color": {"rgbColor": grey}, "alpha": 1}},
            "weight": {"magnitude": weight, "unit": "EMU"},
            "dashStyle": "SOLID",
        }}]}])
    };
    let mut desk = Desk::with("| a | b |\n|-|-|\n| c | d |");
    let longer = json!({"slide": 1, "text": "| a | b |\n|-|-|\n| x | y |\n| c | d |"});
    desk.alter(|deck| deck.slides[0]["pageElements"][1]["table"]["verticalBorderRows"] = border(38100));
    desk.call("replace", longer.clone()).fails(2, "borders");
    desk.alter(|deck| deck.slides[0]["pageElements"][1]["table"]["verticalBorderRows"] = border(9525));
    desk.call("replace", longer).ok();
}
