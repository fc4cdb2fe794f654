//! One promise of the API in each test.

use std::collections::HashSet;
use std::thread;

use lobby_protocol::messages::ErrorMsg;
use lobby_protocol::{Buffer, Cause, Form, Header, Reader, Serializable, default_object};

use crate::world::{Any, Item, Marker, Player, Rules, Team, World};
use crate::{bytes_of, send, state_of};

#[derive(Serializable, Clone, Debug, Default, PartialEq)]
#[serializable(id = 40)]
struct Score {
    #[serializable(header)]
    header: Header,
    points: i32,
    player: String,
}

fn clean_player() -> Player {
    let bag = ["rope", "lamp", "map"].map(|label| Item::new(1.0, label)).to_vec();
    let mut player = Player::new("ada", Team::Red, Item::default(), bag, None, Marker::new());
    player.clear_dirty();
    player
}

fn bag_flags(player: &Player) -> Vec<u8> {
    player.bag().iter().map(Item::dirty_flags).collect()
}

#[test]
fn delta_carries_only_the_changed_field() {
    let (mut score, mut copy) = (Score::new(0, "ada"), Score::default());
    assert_eq!(score.dirty_flags(), 0b11);
    send(&score, &mut copy, Form::Full).unwrap();
    score.clear_dirty();
    score.set_points(7);
    assert_eq!((score.dirty_flags(), bytes_of(&score, Form::Delta).len()), (0b01, 11));
    send(&score, &mut copy, Form::Delta).unwrap();
    assert_eq!((copy.points(), copy.player(), copy.unique_id()), (7, "ada", score.unique_id()));
}

#[test]
fn reading_adds_the_carried_fields_to_the_flags() {
    let mut score = Score::default();
    score.clear_dirty();
    let mut copy = score.clone();
    score.set_points(1);
    copy.set_player("bo");
    send(&score, &mut copy, Form::Delta).unwrap();
    assert_eq!((copy.points(), copy.player(), copy.dirty_flags()), (1, "bo", 0b11));
}

#[test]
fn plain_read_keeps_the_unique_id() {
    let mut copy = Score::default();
    let id = copy.unique_id();
    send(&Score::new(3, "ada"), &mut copy, Form::Plain).unwrap();
    assert_eq!((copy.unique_id(), copy), (id, Score::new(3, "ada")));
}

#[test]
fn full_form_refuses_a_partial_object_at_any_depth() {
    let mut player = clean_player();
    player.set_name("bo");
    player.set_team(Team(9));
    player.hand_mut().set_weight(2.0);
    player.set_bag(vec![]);
    player.set_hat(Some(Item::default()));
    player.set_badge(Marker::new());
    assert_eq!((player.dirty_flags(), player.is_complete()), (0b11_1111, false));
    let bytes = bytes_of(&player, Form::Delta);
    let error = player.read_object(&mut Reader::new(&bytes), Form::Full).unwrap_err();
    assert_eq!((error.cause(), error.path()), (Cause::Incomplete, "Player.hand"));
}

#[test]
fn setting_an_equal_value_marks_nothing() {
    let mut player = clean_player();
    let same = player.clone();
    player.set_name("ada");
    player.set_team(Team::Crimson);
    player.set_hand(same.hand().clone());
    player.set_bag(same.bag().to_vec());
    player.set_hat(None);
    player.hand_mut().set_label("");
    player.bag_mut().swap(1, 1);
    player.bag_mut().retain(|_| true);
    assert!(!player.is_dirty());
}

#[test]
fn floats_change_by_their_bits() {
    for (old, new, dirty) in [(f32::NAN, f32::NAN, false), (0.0, -0.0, true)] {
        let mut item = Item::new(old, "");
        item.clear_dirty();
        item.set_weight(new);
        assert_eq!(item.is_dirty(), dirty, "{old} to {new}");
    }
}

#[test]
fn equal_object_with_another_id_is_a_change() {
    let mut player = clean_player();
    player.set_hand(Item::default());
    assert_eq!((player.dirty_flags(), player.hand().is_complete()), (0b100, true));
}

#[test]
fn unchanged_element_costs_seven_bytes() {
    let mut player = clean_player();
    player.bag_mut().get_mut(1).unwrap().set_weight(2.0);
    assert_eq!(bytes_of(&player, Form::Delta).len(), 7 + 4 + 7 + (7 + 4) + 7);
}

#[test]
fn only_new_and_moved_elements_travel_complete() {
    let mut player = clean_player();
    player.bag_mut().swap(0, 2);
    assert_eq!(bag_flags(&player), [3, 0, 3]);
    player.clear_dirty();
    player.bag_mut().insert(2, Item::default());
    assert_eq!(bag_flags(&player), [0, 0, 3, 3]);
    player.clear_dirty();
    player.bag_mut().swap_remove(0);
    assert_eq!(bag_flags(&player), [3, 0, 0]);
    player.mark_dirty();
    assert_eq!(bag_flags(&player), [3, 3, 3]);
}

#[test]
fn clone_is_exact_but_equality_sees_only_values() {
    let mut player = clean_player();
    player.hand_mut().set_label("axe");
    assert_eq!(state_of(&player.clone()), state_of(&player));
    let mut other = player.clone();
    other.set_unique_id(!player.unique_id());
    assert_eq!(other, player);
}

#[test]
fn partial_message_decodes_with_only_its_fields_dirty() {
    let mut item = Item::new(1.0, "rope");
    item.clear_dirty();
    let mut target = item.clone();
    item.set_weight(2.0);
    let Ok(Any::Item(update)) = Any::decode(&bytes_of(&item, Form::Delta), Form::Delta) else {
        panic!("not an item");
    };
    assert_eq!((update.dirty_flags(), update.label()), (0b01, ""));
    target.apply(&update).unwrap();
    assert_eq!(target, item);
}

#[test]
fn misdirected_element_is_placed_and_changes_nothing() {
    let mut player = clean_player();
    let mut copy = player.clone();
    copy.bag_mut().pop();
    player.set_name("bo");
    player.bag_mut().get_mut(0).unwrap().set_weight(2.0);
    let before = state_of(&copy);
    let bytes = [vec![0xff], bytes_of(&player, Form::Delta)].concat();
    let mut input = Reader::new(&bytes);
    input.read_u8().unwrap();
    let error = copy.read_object(&mut input, Form::Delta).unwrap_err();
    assert_eq!(
        error.to_string(),
        "a partial object has nothing to update (Player.bag[2], byte 36)"
    );
    assert_eq!((state_of(&copy), input.position()), (before, 1));
}

#[test]
fn failed_write_names_the_field_and_leaves_the_buffer() {
    let mut out = Buffer::new();
    out.write_u8(7);
    let mut player = clean_player();
    player.bag_mut().get_mut(2).unwrap().set_label(&"x".repeat(41));
    let error = player.write_object(&mut out, Form::Full).unwrap_err();
    assert_eq!(error.to_string(), "length 41 is over the limit of 40 (Player.bag[2].label)");
    let error = ErrorMsg::new(&"x".repeat(65_536)).write_object(&mut out, Form::Plain).unwrap_err();
    assert_eq!(error.cause(), Cause::TooLong { len: 65_536, limit: 65_535 });
    assert_eq!(out.as_slice(), [7]);
}

#[test]
fn count_beyond_the_bytes_present_is_refused() {
    #[derive(Serializable)]
    #[serializable(id = 41)]
    struct Pages {
        #[serializable(header)]
        header: Header,
        pages: Vec<[u8; 60_000]>,
    }

    // Taken at its word, it would need 4 GB.
    let mut input = Reader::new(&[0, 41, 0, 8, 0xff, 0xff, 1]);
    let error = Pages::new(vec![]).read_object(&mut input, Form::Plain).unwrap_err();
    assert_eq!(error.cause(), Cause::Truncated { needed: 60_000, available: 1 });
}

#[test]
fn wide_flag_is_one_big_endian_integer() {
    let mut world: World = default_object();
    world.set_unique_id(5);
    world.clear_dirty();
    world.set_open(true);
    world.blob_mut().push(0xab);
    assert_eq!(hex::encode(bytes_of(&world, Form::Delta)), "00670000000508020100080001ab");
}

#[test]
fn unique_ids_differ_across_threads() {
    let make = || Vec::from_iter((0..1000).map(|_| Marker::new().unique_id()));
    let threads = [(); 4].map(|()| thread::spawn(make));
    let ids: HashSet<_> = threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect();
    assert_eq!(ids.len(), 4000);
}

#[test]
fn enums_show_known_names_and_unknown_numbers() {
    let shown = format!("{:?}", (Team::Crimson, Team(9), Rules::Fog | Rules(0x8000), Rules(0)));
    assert_eq!(shown, "(Red, Team(9), Fog | 0x8000, 0x0)");
}

#[test]
fn numbers_are_big_endian_and_a_short_read_stays_put() {
    let mut out = Buffer::new();
    out.write_i16(-2);
    out.write_f32(1.5);
    assert_eq!(out.as_slice(), [0xff, 0xfe, 0x3f, 0xc0, 0, 0]);
    let mut input = Reader::new(out.as_slice());
    assert_eq!(input.read_i16(), Ok(-2));
    assert_eq!(input.read_i64().unwrap_err().offset(), Some(2));
    assert_eq!(input.read_f32(), Ok(1.5));
}
