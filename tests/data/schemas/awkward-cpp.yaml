# Names and doc text that a careless generator turns into C++ that does not compile.
protocol: std
messages:
  - name: Buffer
    id: 10
    flag_bytes: 4
    doc: "Ends with a backslash \\"
    fields:
      - { name: min, type: u8, doc: "a backslash and a space \\ " }
      - { name: max, type: u8, doc: "a trigraph ??/" }
      - { name: errno, type: u8, doc: "*/ /* \r#error \0 \u202e \\u12" }
      - { name: linux, type: u8 }
      - { name: unix, type: u8 }
      - { name: EOF, type: u8 }
      - { name: "NULL", type: u8 }
      - { name: assert, type: u8 }
      - { name: major, type: u8 }
      - { name: near, type: u8 }
      - { name: class, type: Object }
      - { name: and, type: vector<Change> }
      - { name: std, type: string }
      - { name: detail, type: optional<Field> }
      - { name: type_id, type: Use }
      - { name: mark_dirty, type: array<Visit; 2> }
      - { name: k_type_id, type: vector<bool> }
      - { name: visit_fields, type: Address }
      - { name: absorb, type: MessageBase }
      - { name: value, type: Access }
      - { name: objects, type: optional<optional<bool>> }
      - { name: flag_type, type: vector<array<bool; 2>> }
  - { name: Object, id: 11, fields: [{ name: object, type: T }] }
  - { name: Change, id: 12, fields: [{ name: change, type: vector<u8> }] }
  - { name: Visit, id: 13, fields: [{ name: visit, type: u8 }] }
  - { name: Use, id: 14 }
  - { name: Address, id: 15, fields: [{ name: address, type: address }] }
  - { name: MessageBase, id: 16 }
  - { name: Access, id: 17 }
  - { name: T, id: 18 }
  - { name: Decoder, id: 19 }
  - { name: SendMessage, id: 20 }
  - { name: e_o_f, id: 21 }
enums:
  - name: Field
    type: u64
    values:
      - { name: ERROR, value: 0, doc: "\\" }
      - { name: "NULL", value: 1 }
      - { name: n_a_n, value: 2 }
      - { name: B9600, value: 0xffffffffffffffff }
  - { name: IsFlags, type: u8, flags: true, values: [] }
  - { name: Failure, type: i32, flags: true, values: [{ name: Sign, value: -2147483648 }] }
