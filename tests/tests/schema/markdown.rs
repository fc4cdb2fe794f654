//! The protocol reference.

use std::fs;

use lobby_schema::{Output, Schema};

use crate::{assert_contains, data, with_fields};

fn markdown(text: impl AsRef<[u8]>) -> String {
    Schema::parse("test.yaml", text.as_ref()).unwrap().render(Output::MARKDOWN).unwrap()
}

#[test]
fn layouts_give_sizes_bounds_and_the_offsets_that_are_fixed() {
    let page = markdown(fs::read(data("all-types.yaml")).unwrap());
    let expected = [
        "Size: 34 to 46 plain, 39 to 51 selective.",
        "| 5 | `region` | [`Region`](#region-enum) | 1 @ 24 | 1 @ 29 |",
        "| 0 | `blob` | vector of `u8`, up to 4 elements | 4 to 8 @ 2 | 4 to 8 @ 7 |",
        "| 1 | `tags` | vector of `string` | 4+ | 4+ |",
        "| 4 | `target` | optional [`Point`](#point-id-1101) | 1 to 7 | 1 to 12 |",
        "| 5 | `corners` | array of 2 [`Point`](#point-id-1101) | 12 | 22 |",
        "| 8 | `i` | `u8` | 1 @ 10 | 1 @ 16 |",
        "## `Point` (ID 1101)",
        "| 0x100 | `Ranked` |",
    ];
    expected.into_iter().for_each(|part| assert_contains(&page, part));
}

#[test]
fn doc_text_stays_text_in_a_table() {
    let cases = [
        (r"a | b\nc\n\nd", r"a \| b c<br>d"),
        ("`Vec<u8>`, `a|b`", r"`Vec<u8>`, \`a\|b\`"),
        ("<script> [x](y) &amp;", r"\<script\> \[x\](y) \&amp;"),
        (r"# max_len _x_\e", r"\# max_len \_x\_\u{1b}"),
        ("1. one", r"1\. one"),
    ];
    for (doc, expected) in cases {
        let page = markdown(with_fields(&format!("{{ name: a, type: u8, doc: \"{doc}\" }}")));
        assert_contains(&page, &format!("@ 7 | {expected} |\n"));
    }
}

#[test]
fn adding_a_message_only_adds_lines() {
    let before = with_fields("{ name: a, type: u8 }");
    let after = markdown(format!("{before}  - {{ name: MuchLongerName, id: 1 }}"));
    let mut remaining = after.lines();
    for line in markdown(before).lines() {
        assert!(remaining.any(|kept| kept == line), "{line:?} is gone from:\n{after}");
    }
}
