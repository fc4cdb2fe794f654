# Names, types and doc text that a careless generator turns into code that does not compile.
protocol: awkward
generate:
  rust: awkward.rs
messages:
  - name: Result
    id: 10
    doc: |
      Ends with */ or "quotes" | pipes <b>. See [nowhere], `Vec<u8>` and https://example.com/a_b.

          not rust at all

      ```
      panic!()
      ```
      - an item
      that runs on
      1. and another
      # Not a heading
    fields:
      - { name: type, type: i32, doc: "/ starts with a slash,\ttabs and \u202e turns" }
      - { name: self, type: vector<Self> }
      - { name: header, type: string, max_len: 32 }
      - { name: new, type: optional<Option> }
      - { name: uniqueId, type: u32 }
      - { name: gen, type: vector<string> }
      - { name: from_peer, type: address }
      - { name: len, type: u8 }
  - name: Option
    id: 11
    flag_bytes: 2
    fields:
      - { name: into_x, type: u8 }
      - { name: to_string, type: string }
      - { name: eq, type: bool }
      - { name: next, type: f32 }
      - { name: as_ref, type: Text }
      - { name: out, type: u8 }
      - { name: form, type: u8 }
      - { name: value, type: u8 }
      - { name: value_mut, type: u8 }
      - { name: foo, type: u8 }
  - { name: Vec, id: 12, fields: [{ name: long, type: array<u8; 4096> }] }
  - { name: String, id: 13, fields: [{ name: peers, type: array<address; 2> }] }
  - name: Header
    id: 14
    standalone: false
    fields:
      - { name: deep, type: vector<optional<vector<array<vector<optional<vector<string>>>; 40>>>> }
  - { name: Text, id: 15 }
  - { name: Self, id: 16 }
  - { name: Message, id: 17, fields: [{ name: kind, type: Form }, { name: bits, type: Some }] }
  - { name: Default, id: 18 }
  - { name: Serializable, id: 19 }
  - { name: Ok, id: 20 }
  - { name: Error, id: 21 }
  - { name: From, id: 22 }
  - { name: x_y_z, id: 23 }
  - { name: Type, id: 24 }
enums:
  - name: Form
    type: i64
    values:
      - { name: Self, value: -9223372036854775808, doc: "[unlinked] <tag>" }
      - { name: True, value: 1 }
      - { name: Null, value: 1 }
      - { name: NONE, value: 0 }
  - name: Some
    type: u64
    flags: true
    values:
      - { name: top-bit, value: 0x8000000000000000 }
      - { name: Empty, value: 0 }
  - { name: Unused, type: u8, values: [] }
  - { name: Err, type: i8, flags: true, values: [{ name: Sign, value: -128 }] }
  - { name: None, type: u8, values: [{ name: None, value: 0 }] }
