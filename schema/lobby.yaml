# yaml-language-server: $schema=schema.json
# The lobby's protocol. After an edit, run `cargo schema generate`.
# IDs below 1024 belong to the lobby: give your own messages IDs from 1024 up.
protocol: lobby
version: 1
generate:
  rust: ../lobby-protocol/src/generated.rs
  markdown: ../docs/messages.md
messages:
  - name: PingMsg
    id: 1
    doc: A timestamp, which the receiver returns in a PongMsg. In a GameEntry, a length of time.
    fields:
      - { name: seconds, type: i64, doc: Whole seconds. }
      - { name: microseconds, type: i32, doc: The rest. The value -5555 marks a challenge. }
  - name: PongMsg
    id: 2
    doc: Answers a PingMsg with its fields, its flag and its unique ID.
    fields:
      - { name: seconds, type: i64, doc: As in the ping. }
      - { name: microseconds, type: i32, doc: As in the ping. }
  - name: RegisterMsg
    id: 3
    doc: Puts a game on the list, or updates it.
    fields:
      - { name: num_players, type: i16, doc: Players in the game now. }
      - { name: max_players, type: i16, doc: Places in the game. }
      - { name: game_name, type: string, doc: 1 to 128 bytes without control characters. }
      - { name: game_type, type: string, doc: 0 to 64 bytes without control characters. }
  - name: RequestListMsg
    id: 4
    doc: Asks for a GameListMsg.
    fields:
      - { name: max_list, type: i16, doc: The most entries wanted. No limit if not flagged. }
  - name: GameEntry
    id: 5
    standalone: false
    doc: One game in a GameListMsg.
    fields:
      - { name: num_players, type: i16, doc: Players in the game now. }
      - { name: max_players, type: i16, doc: Places in the game. }
      - { name: game_name, type: string, doc: The name that its host gave it. }
      - { name: game_type, type: string, doc: The type that its host gave it. }
      - name: ping_result
        type: PingMsg
        doc: The latest round trip from the lobby to the host, or zero before the first.
  - name: GameListMsg
    id: 6
    doc: Answers a RequestListMsg.
    fields:
      - name: game_entries
        type: vector<GameEntry>
        doc: The oldest games that fit in one datagram, oldest first.
  - name: ErrorMsg
    id: 7
    doc: Says why a message was refused. It is never answered.
    fields:
      - { name: error_msg, type: string, doc: The cause in words. }
