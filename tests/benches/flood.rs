//! A million forged senders for each type of message, against one lobby in memory.

use std::time::Duration;

use lobby_tests::flood::{Flood, MEMORY_BOUND, Volley};

const SENDERS: u32 = 1_000_000;
/// Longer than the expiry, so that every game has to be renewed during each flood.
const TIME: Duration = Duration::from_secs(25);

fn main() {
    let heap = allocation_counter::measure(|| {
        let mut flood = Flood::default();
        for volley in Volley::of_every_type().into_iter().chain([Volley::costliest()]) {
            let gain = flood.run(SENDERS, TIME, std::slice::from_ref(&volley));
            println!("{:<22} draws at most {gain:.2} times its bytes", volley.name);
            assert!(gain <= 3.0);
        }
    });
    println!("peak heap: {:.1} MiB", heap.bytes_max as f64 / f64::from(1 << 20));
    assert!(heap.bytes_max <= MEMORY_BOUND);
}
