#![deny(warnings)]

use lobby_protocol::{Header, Serializable};

#[derive(Serializable)]
#[serializable(id = 40)]
struct Keywords {
    #[serializable(header)]
    r#struct: Header,
    r#type: String,
    r#match: Vec<u8>,
}

#[derive(Serializable)]
#[serializable(id = 41)]
struct Locals {
    #[serializable(header)]
    meta: Header,
    object: u8,
    value: u8,
    this: u8,
    header: u8,
    _source: u8,
}

mod own_prelude {
    #![allow(dead_code)]

    struct Result;
    struct Option;
    struct Ok;
    struct Err;
    struct Some;
    struct None;
    trait Default {}
    trait From {}

    #[lobby_protocol::wire_enum(u8, flags)]
    pub enum Field {
        Some = 1,
    }

    #[derive(lobby_protocol::Serializable)]
    #[serializable(id = 42)]
    pub struct Text {
        #[serializable(header)]
        header: lobby_protocol::Header,
        field: Field,
    }

    #[derive(lobby_protocol::Serializable)]
    #[serializable(id = 43)]
    pub struct Page {
        #[serializable(header)]
        header: lobby_protocol::Header,
        text: Text,
        #[serializable(max_len = 8)]
        title: lobby_protocol::Text,
    }

    #[derive(lobby_protocol::Protocol)]
    pub enum Any {
        Ok(Text),
        Error(Page),
    }
}

mod same_name {
    /// It holds another type of its own name, not itself.
    #[derive(lobby_protocol::Serializable)]
    #[serializable(id = 44)]
    pub struct PingMsg {
        #[serializable(header)]
        header: lobby_protocol::Header,
        inner: lobby_protocol::messages::PingMsg,
    }
}

fn main() {
    let mut keywords = Keywords::new("a", vec![]);
    keywords.set_type("b");
    keywords.match_mut().push(1);
    assert_eq!((keywords.r#type(), keywords.r#match()), ("b", &[1][..]));

    let mut locals = Locals::new(1, 2, 3, 4, 5);
    locals.set_value(9);
    assert_eq!([locals.object(), locals.value(), locals.this(), locals.header()], [1, 9, 3, 4]);

    use own_prelude::{Field, Page, Text};
    let mut page = Page::new(Text::new(Field(0)), "title");
    page.text_mut().set_field(Field::Some);
    assert_eq!(page.text().field(), Field::Some);
    assert_eq!(same_name::PingMsg::TYPE_ID, 44);
}
