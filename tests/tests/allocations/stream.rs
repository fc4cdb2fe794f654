//! The stream queues.

use allocation_counter::measure;
use lobby_protocol::messages::{GameEntry, GameListMsg, Message, PingMsg, RegisterMsg};
use lobby_protocol::{Form, Serializable, StreamReader, StreamWriter};
use lobby_tests::peer::encode;

/// Allocations while the queues warm up, and then in 500 more messages. `take` gets the reader
/// after each piece, and tells whether it found a message.
fn allocations(
    message: &impl Serializable,
    take: impl Fn(&mut StreamReader<Message>) -> bool,
) -> [u64; 2] {
    let (mut writer, mut reader) = (StreamWriter::new(), StreamReader::new());
    [50, 500].map(|count| {
        let (mut queued, mut taken) = (0, 0);
        let counted = measure(|| {
            while taken < count {
                if queued < count && queued < taken + 3 {
                    writer.queue(message, Form::Full).unwrap();
                    queued += 1;
                }
                // A full slice refuses the rest, so most writes are partial.
                let mut wire = [0; 13];
                let mut room = &mut wire[..];
                let _ = writer.write_to(&mut room);
                let unused = room.len();
                reader.read_from(&mut &wire[..wire.len() - unused]).unwrap();
                taken += usize::from(take(&mut reader));
            }
        });
        counted.count_total
    })
}

#[test]
fn warm_queues_allocate_nothing() {
    let entry = GameEntry::new(1, 8, &"n".repeat(100), "race", PingMsg::default());
    let list = GameListMsg::new(vec![entry; 10]);
    let [cold, warm] = allocations(&list, |reader| reader.next_bytes().unwrap().is_some());
    assert!(cold > 0 && warm == 0, "{cold} allocations cold, {warm} warm");
}

#[test]
fn registration_with_short_names_is_also_decoded_without_allocating() {
    let game = RegisterMsg::new(1, 8, "Harbour", "race");
    let [cold, warm] = allocations(&game, |reader| reader.next_message().unwrap().is_some());
    assert!(cold > 0 && warm == 0, "{cold} allocations cold, {warm} warm");
}

#[test]
fn claimed_size_reserves_no_memory() {
    let list = encode(&GameListMsg::new(vec![]), Form::Full);
    let game = encode(&RegisterMsg::new(1, 8, "", ""), Form::Full);
    for (mut start, claim) in [(list, 5_000_u16), (game, 60_000)] {
        start.truncate(start.len() - 2);
        start.extend(claim.to_be_bytes());
        let counted = measure(|| {
            let mut reader = StreamReader::<Message>::new();
            for mut byte in start.chunks(1).chain([&[][..]]) {
                reader.read_from(&mut byte).unwrap();
                assert_eq!(reader.next_message().unwrap(), None);
            }
        });
        assert!(counted.bytes_max < 2048, "{counted:?}");
    }
}
