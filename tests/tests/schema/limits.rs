//! Each limit lets through what is at it, and refuses what is past it.

use crate::{assert_contains, report, rust, with_fields};

fn with_type(ty: &str) -> String {
    with_fields(&format!("{{ name: a, type: {ty} }}"))
}

/// Messages that each hold the next.
fn chain(length: usize) -> String {
    let link = |n| {
        format!("- {{ name: M{n}, id: {}, fields: [{{ name: a, type: M{} }}] }}\n", n + 10, n + 1)
    };
    let links: String = (1..length).map(link).collect();
    format!("protocol: p\nmessages:\n{links}- {{ name: M{length}, id: 1 }}\n")
}

#[test]
fn arrays_hold_1_to_4096_elements() {
    assert_contains(&rust(with_type("array<u8; 4096>")), "[u8; 4096]");
    for len in ["0", "4097", "-1", "99999999999999999999999"] {
        assert_contains(&report(with_type(&format!("array<u8; {len}>"))), "from 1 to 4096");
    }
}

#[test]
fn types_nest_32_deep() {
    let vectors = |n| with_type(&format!("{}u8{}", "vector<".repeat(n), ">".repeat(n)));
    assert_eq!(rust(vectors(31)).matches("Vec<").count(), 31);
    assert_contains(&rust(chain(32)), "pub struct M32");
    for text in [vectors(32), vectors(10_000), chain(33), chain(5000)] {
        assert_contains(&report(text), "limit of 32 levels");
    }
}

#[test]
fn a_value_takes_at_most_64_kib_even_within_a_vector() {
    assert_contains(&rust(with_type("array<u64; 4096>")), "[u64; 4096]");
    let huge = format!("{}u8{}", "array<".repeat(20), "; 4096>".repeat(20));
    for ty in ["array<array<u64; 4096>; 3>", "vector<array<array<u64; 4096>; 3>>", &huge] {
        assert_contains(&report(with_type(ty)), "limit of 64 KiB");
    }
}

#[test]
fn oversized_yaml_is_refused() {
    let aliases = format!("a: &a {}\nb: [{}]", "x".repeat(30_000), "*a, ".repeat(10_000));
    let doubling: String =
        (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    assert_contains(&report("[".repeat(80_000)), "limit of 32 levels");
    assert_contains(&report(aliases), "limit of 16 MiB");
    assert_contains(&report(format!("a0: &a0 []\n{doubling}")), "limit of 2000000 YAML nodes");
    assert_contains(&report(vec![b' '; (8 << 20) + 1]), "limit of 8 MiB");
}

#[test]
fn a_report_shows_100_mistakes_and_counts_the_rest() {
    let keys: String = (0..1000).map(|n| format!("key{n}: 1\n")).collect();
    let report = report(with_fields("") + &keys);
    assert_eq!(report.matches("--> test.yaml").count(), 100);
    assert_contains(&report, "has 1000 mistakes; the first 100 are shown");
}
