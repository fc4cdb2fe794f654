//! A flood that is just large enough to overflow the lobby's tables.

use std::time::Duration;

use allocation_counter::measure;
use lobby_tests::flood::{Flood, MEMORY_BOUND, Volley};

#[test]
fn forged_senders_fill_the_tables_and_then_cost_nothing_more() {
    // Each `RegisterMsg` takes a row in every table that an unproven sender can fill.
    let mut volleys = Volley::of_every_type();
    let game = volleys.iter().find(|volley| volley.name == "RegisterMsg Full").unwrap().clone();
    volleys.resize(200, game);

    let mut flood = Flood::default();
    let [filling, full] = [110_000, 20_000].map(|senders| {
        measure(|| assert!(flood.run(senders, Duration::from_secs(2), &volleys) <= 3.0))
    });
    assert!(filling.bytes_max <= MEMORY_BOUND, "{filling:?}");
    assert!(full.bytes_current < 256 << 10, "{full:?}");
}
