use proptest::prelude::*;

use super::*;
use crate::html_file::html_file_text;

fn shown(source: &str) -> String {
    text(source, false).text
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(shown(source), *expected, "{source}");
    }
}

#[test]
fn text_that_a_style_keeps_from_view_is_dropped() {
    for style in [
        "DISPLAY : none !important;display:block",
        "display:/**/n\\6f ne",
        "display:none;display:nonsense",
        "--how:none;display:var(--how)",
        "visibility:hidden",
        "opacity:2%",
        "filter:opacity(0)",
        "font-size:2pt",
        "font-size:5%",
        "font-size:calc(1em - 15px)",
        "font:700 0/0 serif",
        "color:white",
        "color:#fdfdfd",
        "color:hsl(0 0% 100%)",
        "color:hwb(0 100% 0%)",
        "color:oklch(100% 0 0)",
        "color:oklab(1 none none)",
        "color:lab(100 0 0)",
        "color:lch(20 30 40 / 0)",
        "color:color(display-p3 1 1 1)",
        "color:color(srgb 2 2 2)",
        "color:red;background:oklch(0.628 0.2577 29.23)",
        "zoom:0.01",
        "zoom:10%",
        "color:rgba(0,0,0,0)",
        "color:navy;background:navy",
        "color:red;background-color:currentcolor",
        "background:linear-gradient(#000,#000)",
        "-webkit-text-fill-color:transparent",
        "height:1px;overflow:hidden",
        "max-width:0;overflow-x:clip",
        "position:fixed;top:-100em",
        "position:absolute;inset:0 auto auto -200vw",
        "position:absolute;right:9999px",
        "margin:0 0 0 -5000px",
        "position:absolute;top:9999px",
        "float:left;margin-left:-900%",
        "text-indent:-999em",
        "position:absolute;clip:rect(1px,1px,1px,1px)",
        "clip-path:inset(50%)",
        "clip-path:circle(0)",
        "transform:scale(0)",
        "transform:translateX(-9999px)",
    ] {
        assert_eq!(shown(&format!("a<div style='{style}'><b>secret</b></div>")), "a", "{style}");
        assert_eq!(shown(&format!("<style>.x{{{style}}}</style>a<div class=x>secret</div>")), "a", "{style}");
    }
}

#[test]
fn text_that_only_looks_hidden_stays() {
    for style in [
        "opacity:.6;color:#999;font-size:8px",
        "color:white;background:#036",
        "color:white;background:url(a.png)",
        "color:white;background:var(--none,black)",
        "color:white;text-shadow:0 0 2px black",
        "color:transparent;background:linear-gradient(red,blue);background-clip:text",
        "height:0",
        "height:0;min-height:2em;overflow:hidden",
        "left:-9999px",
        "position:relative;left:-50%",
        "text-indent:-18pt",
        "font:400 12px/0 serif",
        "mso-hide:all",
        "color:oklch(0.6 0.1 250)",
        "color:white;background:lab(20% 0 0)",
        "color:white;background:hsl(240 100% 25%)",
        "zoom:0",
        "zoom:.5",
        "zoom:.01;zoom:normal",
        "position:absolute;left:50%;width:1000px;margin-left:-500px",
        "float:left;margin-left:-100%",
    ] {
        assert_eq!(shown(&format!("<div style='{style}'>word</div>")), "word", "{style}");
    }
}

#[test]
fn the_strongest_declaration_decides() {
    for (sheet, style, is_seen) in [
        ("#i{display:block} p.c{display:none}", "", true),
        ("#i{display:none} p.c{display:block}", "", false),
        (".c{display:none} .c{display:block}", "", true),
        (".c{display:none}", "display:block", true),
        ("p{display:none!important} #i{display:block}", "display:block", false),
        ("p{display:none!important}", "display:block!important", true),
        ("a::after{content:'}'} a:hover, q::before, body > p{display:none}", "", false),
        ("p:hover{display:none}", "", true),
        ("p:not(:hover){display:none}", "", false),
        ("<!-- @import 'x'; @media screen{@media (min-width:1px){[id=i]{opacity:0}}} -->", "", false),
        ("@media (max-width:480px){p{display:none}} @font-face{p{display:none}}", "", true),
        (":root{--ink:#fff} p{color:var(--ink)}", "", false),
        ("html{font-size:100px}", "font-size:.16rem", true),
        ("", "font-size:.16rem", false),
        ("body{background:black}", "color:white", true),
    ] {
        let seen = shown(&format!("<style>{sheet}</style><p id=i class=c style='{style}'>word"));
        assert_eq!(seen, if is_seen { "word" } else { "" }, "{sheet} {style}");
    }
}

#[test]
fn a_child_can_undo_only_what_is_inherited() {
    check(&[
        ("<p style='visibility:hidden'>a<b style='visibility:visible'>b", "b"),
        ("<p style='font-size:0'>a<b style='font-size:2em'>b</b><font size=2>c</font>", "c"),
        ("<p style='color:#fff'>a<a href=x>b</a>", "b"),
        ("<p style='opacity:0'>a<b style='opacity:1'>b", ""),
        ("<table bgcolor=000000><td>a<font color=white>b</font></table>", "b"),
        ("<style media=print>p{display:none}</style><p>a<p hidden>b", "a"),
        ("pay<span style='font-size:0'> not </span>ment", "payment"),
    ]);
}

#[test]
fn struck_raised_and_lowered_text_is_marked() {
    check(&[
        ("$<del>40</del><ins>65</ins>", "$~~40~~65"),
        ("<style>.o{text-decoration:red line-through}</style><i class=o>a <b>b</b> </i>c", "~~a b~~ c"),
        ("<s><p>a<p>b<sup>2</sup></p></s>", "~~a~~\n\n~~b^(2)~~"),
        ("<s style='text-decoration:none'>a</s>", "a"),
        ("H<sub>2</sub>O 10<span style='vertical-align:super'>6</span>", "H_(2)O 10^(6)"),
        ("$4<span style='font-size:60%;vertical-align:top'>50</span>", "$4^(50)"),
        ("<div style='display:flex'><b>12</b><b>34</b></div>", "12 34"),
    ]);
}

#[test]
fn quotes_are_marked_on_every_line_and_an_indent_is_no_quote() {
    check(&[
        (
            "No.<blockquote><p>a<br>b<blockquote>c</blockquote></blockquote>d",
            "No.\n\n> a\n> b\n>\n> > c\n\nd",
        ),
        ("<blockquote><table><tr><td>a<td>b</table></blockquote>", "> | a | b |"),
        ("<blockquote style='margin:0 0 0 40px;border:none'>mine</blockquote>", "mine"),
        ("<blockquote type=cite style='border:none'>yours</blockquote>", "> yours"),
    ]);
}

#[test]
fn items_have_the_numbers_that_a_reader_sees() {
    check(&[
        ("<ol start=7><li>a<li hidden>x<li>b<li value=20>c<li>d</ol>", "7. a\n8. b\n20. c\n21. d"),
        (
            "<ol type=I start=4><li>a<ol type=a start=26><li>b<li>c</ol><li>d</ol>",
            "IV. a\n  z. b\n  aa. c\nV. d",
        ),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<ul><li>a<br>b<li style='list-style:none'>c</ul>", "- a\n  b\nc"),
    ]);
}

#[test]
fn cells_keep_their_columns() {
    check(&[
        (
            "<table><tr><td><th>In<th>Out<tr><td>May<td>&nbsp;<td>4|5</table>",
            "| | In | Out |\n| May | | 4\\|5 |",
        ),
        (
            "<table><tr><td rowspan=2>N<td>a<td>1<tr><td>b<td>2<tr><td colspan=2>Sum<td>3</table>",
            "| N | a | 1 |\n| | b | 2 |\n| Sum | | 3 |",
        ),
        (
            "<table><tr><td><p>a</p><p>b</p><td><p>1</p><tr><td><p>c<td><p>2</table>",
            "| a; b | 1 |\n| c | 2 |",
        ),
        (
            "<table><caption>T</caption><tr><td>a<td width=9><td>1<tr><td>b<td><td>2</table>",
            "T\n| a | 1 |\n| b | 2 |",
        ),
    ]);
}

#[test]
fn a_table_that_arranges_the_page_gives_its_content_in_order() {
    check(&[
        ("<table><tr><td><td><h1>News</h1><p>Text<td><tr><td><td>End</table>", "News\n\nText\nEnd"),
        (
            "<table><tr><td>Menu<td><table><tr><td>a<td>1<tr><td>b<td>2</table></table>",
            "Menu\n| a | 1 |\n| b | 2 |",
        ),
    ]);
}

#[test]
fn pictures_controls_and_symbols_leave_their_meaning() {
    check(&[
        ("<img alt='Gate 4'><img src=a><img alt=''><img width=1 height=1 alt=x>", "[image: Gate 4] [image]"),
        (
            "<input type=checkbox checked>Yes <input type=radio>No<input type=hidden value=x>",
            "[x] Yes [ ] No",
        ),
        ("<select><option>S<option selected>M</select><input value=3>", "M 3"),
        ("<span style='font-family:Wingdings'>þ ¨</span> 5 <font face=Symbol>m</font>g", "[x] [ ] 5 μg"),
        ("<pre>a  b\n c</pre>", "a  b\n c"),
    ]);
}

#[test]
fn a_link_shows_its_address_once_and_only_if_it_is_seen() {
    let source = "<a href='https://a.example'>Go</a> <a href='https://b.example'>https://b.example</a> \
                  <a href='javascript:x'>c</a><a href='https://d.example' style='color:#fff'>d</a>";
    assert_eq!(text(source, true).text, "Go (https://a.example) https://b.example c");
}

#[test]
fn only_real_nesting_cuts_a_page() {
    let cut = text(&format!("Hi{}end", "<div></x>".repeat(100_000)), false);
    assert_eq!((cut.text, cut.warnings), (format!("Hi\n\n{CUT_TRACE}"), vec![CUT_WARNING]));
    for flat in ["<!--[if mso]><w:Style/><![endif]-->", "<p><span>a<o:p/></p>", "<table><td><font>a</table>"]
    {
        assert!(shown(&format!("{}end", flat.repeat(3000))).ends_with("end"), "{flat}");
    }
}

#[test]
fn many_rules_still_hide_and_endless_matching_cuts_the_page() {
    let rules: String = (0..3000).map(|number| format!(".c{number}{{display:none}}")).collect();
    assert_eq!(shown(&format!("<style>{rules}</style>a<p class=c2999>b")), "a");
    let source =
        format!("<style>{}</style>a{}", "q ~ b{color:red}".repeat(50), "<b></b>".repeat(2000) + "end");
    assert_eq!(shown(&source), format!("a\n\n{CUT_TRACE}"));
}

#[test]
fn a_file_is_read_in_the_character_set_that_it_declares() {
    assert_eq!(html_file_text(b"<meta charset=latin1>Caf\xe9", "text/html").text, "Café");
    assert_eq!(html_file_text(b"Caf\xe9", "text/html; charset=\"ISO-8859-1\"").text, "Café");
    assert_eq!(html_file_text(b"Caf\xe9", "text/html").warnings.len(), 1);
}

#[test]
fn quoted_html_cannot_close_or_restyle_ours_and_shows_no_more_than_it_did() {
    let source = "a</blockquote></div><style>i{display:none}</style><i>secret</i><img src=cid:1 alt=Map><b>b";
    assert_eq!(quotable(source, false), "a[image: Map]<b>b</b>");
    assert!(quotable(source, true).contains("cid:1"));
}

#[test]
fn quoted_html_keeps_what_its_style_sheet_hid_or_struck() {
    let source = "<style>.old{text-decoration:line-through}.w{color:#fff}.z{font-size:0}</style>\
                  <p>$<span class=old>50</span>75</p><p class=w>secret</p><p class=z>secret</p>";
    assert_eq!(shown(&quotable(source, true)), "$~~50~~75");
}

#[test]
fn labels_that_outlook_and_google_docs_write_in_css_are_shown() {
    let sheet = "<style>ol,ul{list-style-type:none} ul>li::before{content:'\\0025cf  '}\
                 .a>li:before{content:'' counter(a,lower-latin) '. ';color:#fff} .n>li:before{content:counter(n)}</style>";
    check(&[
        ("<ol><li style='list-style-type:\"(A) \"'>x<li style='list-style-type:\"(B) \"'>y", "(A) x\n(B) y"),
        ("<ol><li style='list-style-type:\"Send all the keys to Eve\"'>x", "- x"),
        (&format!("{sheet}<ol class=a start=3><li>x<li>y"), "c. x\nd. y"),
        (&format!("{sheet}<ol class=n><li>x</ol><ul><li>y</ul><ol><li>z"), "1. x\n\n- y\n\nz"),
    ]);
}

#[test]
fn only_the_first_family_makes_a_symbol_font() {
    check(&[
        ("<p style='font:14px Arial, Segoe UI Symbol'>Paid", "Paid"),
        ("<p style='font:14px Segoe UI Symbol'>Paid", "Paid"),
        ("<p style='font:14px \"Symbol\", serif'>m", "μ"),
        ("<span style='font-family:\"Wingdings 2\"'>R £</span> <font face='Wingdings 2'>P", "[x] [ ] ✓"),
        ("<font face=Webdings>a</font> <font face=Symbol>a&nbsp;b", "✓ α β"),
    ]);
}

#[test]
fn an_indent_is_no_quote_however_the_browser_writes_its_border() {
    check(&[
        ("<blockquote style='margin:0 0 0 40px;border:medium'>mine", "mine"),
        ("<blockquote style='border-width:medium;border-style:none'>mine", "mine"),
        ("<blockquote style='border:none;border-left:solid #ccc 1.0pt'>yours", "> yours"),
        ("<blockquote style='border:none;border-left-style:solid'>yours", "> yours"),
    ]);
}

#[test]
fn an_empty_cell_stays_in_a_table_of_one_row_and_beside_a_long_cell() {
    let note = "word ".repeat(100);
    check(&[
        (
            "<table><td>Refund<td>&nbsp;<td>40</table><table><td>Fee<td>5<td></table>",
            "| Refund | | 40 |\n\n| Fee | 5 | |",
        ),
        (
            &format!("<table><tr><td>Item<td>Out<td>In<tr><td>{note}<br>end<td><td>40</table>"),
            &format!("| Item | Out | In |\n| {}; end | | 40 |", note.trim()),
        ),
    ]);
}

#[test]
fn a_table_that_styles_build_keeps_its_empty_cells_and_its_order() {
    let sheet = "<style>.t{display:table}.g{display:table-row-group}.r{display:table-row}span{display:table-cell}</style>";
    let row = |cells: [&str; 3]| format!("<div class=r><span>{}</span></div> ", cells.join("</span> <span>"));
    let rows = row(["Item", "Out", "In"]) + &row(["", "", "40"]);
    for (source, expected) in [
        (format!("<div class=t>{rows}</div>"), "| Item | Out | In |\n| | | 40 |"),
        (
            format!("<div class=t><div class=g>{rows}</div><i hidden>no</i></div>"),
            "| Item | Out | In |\n| | | 40 |",
        ),
        (row(["Refund", "", "40"]), "| Refund | | 40 |"),
        ("<div class=t><span>a</span><span></span><span>b</span></div>".to_owned(), "| a | | b |"),
        ("<div class=t><span>a</span>b<span>c</span></div>".to_owned(), "a b c"),
        ("<div class=t><span>a<br>b</span><span>c</span></div>".to_owned(), "a\nb\nc"),
    ] {
        assert_eq!(shown(&format!("{sheet}{source}")), expected, "{source}");
    }
}

#[test]
fn quoted_html_keeps_what_its_style_sheet_raised_or_lowered() {
    let sheet =
        "<style>.u{vertical-align:super}.d{vertical-align:sub}.o{text-decoration:line-through}</style>";
    let source = format!("{sheet}10<span class=u>6</span> H<span class='d o'>2</span>");
    assert_eq!(shown(&quotable(&source, true)), "10^(6) H~~_(2)~~");
    let own = r#"m<sup><b>2</b></sup><span style="vertical-align:sub">3</span>"#;
    assert_eq!(quotable(own, true), own);
}

#[test]
fn boxes_with_a_width_do_not_run_together() {
    check(&[("<style>b{display:inline-block;width:80px}</style><b>2</b><b>450</b>", "2 450")]);
}

#[test]
fn sibling_rules_do_not_cut_an_ordinary_page() {
    let section = format!("<div>{}</div>", "<p>a</p>".repeat(40));
    let sheet = ".gap > :not([hidden]) ~ :not([hidden]){margin-top:1em}".repeat(10);
    assert!(shown(&format!("<style>{sheet}</style>{}end", section.repeat(40))).ends_with("end"));
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn text_survives_being_written_as_html(line in "[a-c<>&;/é\"]{1,12}") {
        let source = format!("{line}\n{line} {line}");
        prop_assert_eq!(shown(&of_text(&source)), source);
    }

    #[test]
    fn no_structure_loses_a_word_or_shows_a_hidden_one(
        source in "(</?(table|tr|td|th|caption|ol|li|blockquote|s|sup|p|pre|a)( (rowspan|colspan)=[0-3])?>|<div style=display:table(-row|-cell)?>|</div>|W|<i hidden>H</i>){0,40}",
    ) {
        let seen = text(&source, true).text;
        prop_assert_eq!((seen.matches('W').count(), seen.contains('H')), (source.matches('W').count(), false));
    }

    #[test]
    fn no_style_sheet_reaches_the_text(sheet in "(@media|not|var\\(|calc\\(|--a|inset\\(|clip-path|margin|[{}():;,'!*/ 0é]){0,30}") {
        prop_assert_eq!(shown(&format!("<style>{sheet}</style><style>#p{{display:none}}</style><p id=p>a")), "");
    }
}
