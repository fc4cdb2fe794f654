# Objects within containers within objects, where deltas are hardest to keep right.
protocol: nested
generate:
  rust: nested.rs
messages:
  - name: World
    id: 20
    flag_bytes: 8
    fields:
      - { name: leader, type: Squad }
      - { name: squads, type: vector<Squad> }
      - { name: grid, type: vector<vector<optional<Item>>> }
      - { name: chests, type: optional<array<vector<Item>; 2>> }
      - { name: switches, type: vector<bool> }
      - { name: heights, type: vector<optional<f64>> }
  - name: Squad
    id: 21
    flag_bytes: 4
    fields:
      - { name: name, type: string, max_len: 40 }
      - { name: banner, type: Item }
      - { name: bag, type: vector<Item> }
      - { name: badge, type: optional<Badge> }
  - name: Item
    id: 22
    standalone: false
    fields:
      - { name: count, type: i32 }
      - { name: weight, type: f32 }
  - { name: Badge, id: 23 }
