//! Files that differ from `clean.yaml` by one change.

use std::fs;

use crate::{assert_contains, data, report, rust};

fn clean() -> String {
    fs::read_to_string(data("clean.yaml")).unwrap().replace("\r\n", "\n")
}

#[test]
fn other_spellings_give_the_same_code() {
    let files: Vec<_> = fs::read_dir(data("same")).unwrap().map(|file| file.unwrap()).collect();
    assert_eq!(files.len(), 4);
    for file in files {
        assert_eq!(rust(fs::read(file.path()).unwrap()), rust(clean()), "{file:?}");
    }
}

#[test]
fn utf16_merge_keys_and_empty_keys_give_the_same_code() {
    let clean = clean();
    let utf16: Vec<_> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let merged = clean
        .replacen("{ name: x, type: i32 }", "&x { name: x, type: i32 }", 1)
        .replace("{ name: y, type: i32 }", "{ <<: *x, name: y }");
    assert_eq!(rust(utf16), rust(&clean));
    assert_eq!(rust(merged), rust(&clean));
    assert_eq!(rust(format!("{clean}enums:\ngenerate:\n...")), rust(&clean));
}

#[test]
fn each_refused_file_gets_one_error_with_place_and_cause() {
    let cases = [
        ("refused/contains-itself-in-a-vector", "18:31", "`Round` contains itself"),
        ("refused/contains-itself", "18:31", "`Round` contains itself"),
        ("refused/cpp-type", "8:26", "`int32_t` is `i32` here"),
        ("refused/duplicate-id", "11:9", "ID 16 is already used by `Spawn`"),
        ("refused/duplicate-key", "12:5", "duplicate key `id`"),
        ("refused/empty-name", "10:10", "the name is empty"),
        ("refused/enum-named-like-a-message", "20:11", "`Spawn` is defined twice"),
        ("refused/enum-value-too-large", "23:29", "256 does not fit in `u8`"),
        ("refused/misspelt-key", "9:39", "did you mean `max_len`?"),
        ("refused/misspelt-type", "18:31", "did you mean `Spawn`?"),
        ("refused/newer-format", "2:10", "unsupported format version 99"),
        ("refused/ninth-field", "26:17", "set `flag_bytes: 2`"),
        ("refused/reserved-id", "11:9", "ID 9 is reserved"),
        ("either/case-collision", "8:17", "both need the name `player_id`"),
        ("either/enums-differ-by-case", "24:11", "both need the name `Hud`"),
        ("either/keyword-beside-its-escape", "8:17", "both need the name `type`"),
        ("either/setter-collision", "8:17", "both need the name `set_x`"),
    ];
    for (name, place, cause) in cases {
        let report = report(fs::read(data(&format!("{name}.yaml"))).unwrap());
        assert_contains(&report, &format!("--> test.yaml:{place}\n"));
        assert_contains(&report, cause);
        assert_eq!(report.matches("error:").count(), 1, "{report}");
    }
}

// The example that holds these cases compiles them.
#[test]
fn keywords_prelude_names_and_markup_are_accepted() {
    let cases = [
        ("keyword-fields", "r#type: i32,\n    self_field: i32,"),
        ("prelude-names", "Message_(Message_),"),
        ("doc-looks-like-code", r"See \[nowhere\]."),
    ];
    for (name, expected) in cases {
        let path = format!("{}/examples/awkward/schemas/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
        assert_contains(&rust(fs::read(path).unwrap()), expected);
    }
}

#[test]
fn a_damaged_file_is_compiled_or_refused_with_a_place() {
    let pieces = [
        "[", "]", "{", "}", ":", "- ", "\n", "\t", "\"", "'", "|", ">", "&a ", "*a", "!", "!!",
        "%", "#", "?", ",", "\\", "<<", "---", "é", "\u{2028}", "\u{feff}", "\0", " ",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let mut text = clean();
        for _ in 0..random.usize(1..4) {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            match random.u8(..6) {
                0 => text.truncate(at),
                _ => text.insert_str(at, pieces[random.usize(..pieces.len())]),
            }
        }
        match lobby_schema::Schema::parse("test.yaml", text.as_bytes()) {
            Ok(_) => assert_contains(&rust(&text), "pub enum Message"),
            Err(error) => assert_contains(&error.to_string(), "--> test.yaml:"),
        }
    }
}
