//! Gathers this server's news into numbered batches. Reading them back from the log paces it, puts
//! its chat lines in the order that all servers see, and shows that the log works.

use std::collections::VecDeque;
use std::time::Duration;

use lobby_protocol::lobby::channel::Frame;
use lobby_protocol::messages::{BatchMsg, LineMsg, MemberMsg, Want};
use lobby_protocol::{Buffer, Form, Serializable};

use crate::chat::Rooms;
use crate::clock::Time;
use crate::registry::watcher::Watcher;
use crate::registry::{Owner, Registry};
use crate::viewer::Viewer;

pub(crate) const HEARTBEAT: Duration = Duration::from_secs(1);
/// Without a batch read back for so long, the log counts as broken.
const SILENCE: Duration = Duration::from_millis(2500);
/// How long a line waits for its place in the log.
const LINE_PATIENCE: Duration = Duration::from_secs(1);
/// The most batches written and not yet read back, heartbeats aside.
pub(crate) const WINDOW: u64 = 8;
/// A batch ends at either limit, so that applying one is a short job.
const BATCH_MESSAGES: usize = 256;
const BATCH_BYTES: usize = 32 << 10;
/// Beyond so many waiting messages all are dropped, as a snapshot then says it in fewer.
const QUEUE_LIMIT: usize = 500_000;

/// Appends a batch to the log without blocking. It may lose it.
pub(crate) type Sink = Box<dyn FnMut(Buffer) + Send + Sync>;

pub(crate) struct Publisher {
    pub server: u64,
    sink: Sink,
    watcher: Watcher,
    queue: VecDeque<Vec<u8>>,
    /// The latest batch written, and the latest read back.
    sequence: u64,
    confirmed: u64,
    /// While the log works: when it will have been silent too long.
    healthy_until: Option<Time>,
    next_beat: Time,
    /// The batch in which the latest snapshot opens.
    snapshot_in: u64,
    owes_snapshot: bool,
    /// Whether the watcher may have something to say.
    has_news: bool,
    /// Lines that were published and not yet read back, each with the end of its patience.
    lines: VecDeque<(Time, LineMsg)>,
}

impl Publisher {
    pub(crate) fn new(server: u64, sink: Sink, registry: &mut Registry) -> Self {
        Self {
            server,
            sink,
            watcher: Watcher::of_own_games(registry),
            queue: VecDeque::new(),
            sequence: 0,
            confirmed: 0,
            healthy_until: None,
            next_beat: Time::default(),
            snapshot_in: 0,
            owes_snapshot: false,
            has_news: true,
            lines: VecDeque::new(),
        }
    }

    pub(crate) fn is_healthy(&self) -> bool {
        self.healthy_until.is_some()
    }

    pub(crate) fn next_due(&self) -> Time {
        let has_work = self.has_room() && (self.has_news || !self.queue.is_empty());
        let line = self.lines.front().map(|&(due, _)| due);
        let timers = [has_work.then(Time::default), line, self.healthy_until];
        timers.into_iter().flatten().fold(self.next_beat, Time::min)
    }

    pub(crate) fn beat_now(&mut self) {
        self.next_beat = Time::default();
    }

    /// The feed has grown. Returns the watcher's cursor.
    pub(crate) fn wake(&mut self) -> u64 {
        self.has_news = true;
        self.watcher.cursor()
    }

    pub(crate) fn note_wanted(&mut self, wanted: &[Want]) {
        if wanted.iter().any(|want| want.server() == self.server && want.seen() >= self.snapshot_in)
        {
            (self.owes_snapshot, self.has_news) = (true, true);
        }
    }

    pub(crate) fn confirm(&mut self, sequence: u64, now: Time) {
        self.confirmed = self.confirmed.max(sequence.min(self.sequence));
        if self.healthy_until.replace(now + SILENCE).is_none() {
            tracing::info!("Redis works: this server shares the lobby");
        }
    }

    pub(crate) fn publish(&mut self, message: &impl Serializable) {
        if self.queue.len() >= QUEUE_LIMIT {
            self.queue.clear();
            self.sequence += 1;
        }
        self.queue.push_back(Frame::new(message, Form::Full).as_bytes().to_vec());
    }

    /// Sends a line by way of the log. False if that is broken, and the line must stay here.
    pub(crate) fn publish_line(&mut self, line: &LineMsg, now: Time) -> bool {
        if self.is_healthy() {
            self.publish(line);
            self.lines.push_back((now + LINE_PATIENCE, line.clone()));
        }
        self.is_healthy()
    }

    /// The lines to say now that `line` was read back: itself, after any earlier ones that were lost.
    pub(crate) fn take_lines_up_to(&mut self, line: &LineMsg) -> Vec<LineMsg> {
        let count = self.lines.iter().position(|(_, own)| own == line).map_or(0, |index| index + 1);
        self.lines.drain(..count).map(|(_, line)| line).collect()
    }

    /// If the log has just turned out to be broken, gives the lines that waited for it.
    pub(crate) fn check_health(&mut self, now: Time) -> Vec<LineMsg> {
        let due = self.healthy_until.into_iter().chain(self.lines.front().map(|&(due, _)| due));
        if due.min().is_none_or(|due| due > now) {
            return Vec::new();
        }
        tracing::warn!(
            "Redis does not answer: this server goes on with its own hosts and chatters"
        );
        self.healthy_until = None;
        self.lines.drain(..).map(|(_, line)| line).collect()
    }

    /// Writes at most one batch.
    pub(crate) fn serve(
        &mut self,
        now: Time,
        registry: &mut Registry,
        rooms: &Rooms,
        viewer: &Viewer,
        wanted: Vec<Want>,
    ) {
        if self.has_room() {
            self.gather(registry, rooms, viewer);
        }
        if self.next_beat > now && (self.queue.is_empty() || !self.has_room()) {
            return;
        }
        let (mut messages, mut bytes) = (Vec::new(), 0);
        while messages.len() < BATCH_MESSAGES
            && bytes < BATCH_BYTES
            && let Some(message) = self.queue.pop_front()
        {
            bytes += message.len();
            messages.push(message);
        }
        (self.sequence, self.next_beat) = (self.sequence + 1, now + HEARTBEAT);
        let mut out = Buffer::new();
        if BatchMsg::new(self.server, self.sequence, wanted, messages)
            .write_object(&mut out, Form::Full)
            .is_ok()
        {
            (self.sink)(out);
        }
    }

    fn has_room(&self) -> bool {
        self.sequence - self.confirmed < WINDOW
    }

    /// Takes a batch's worth from the watcher. The rest waits in the feed, where changes merge.
    fn gather(&mut self, registry: &mut Registry, rooms: &Rooms, viewer: &Viewer) {
        // A snapshot under way is finished first, or a server that keeps asking would starve all.
        if self.owes_snapshot && self.watcher.is_live() {
            self.watcher.restart();
        }
        let mut work = 0;
        while self.has_news && self.queue.len() < BATCH_MESSAGES && work < 8 * BATCH_MESSAGES {
            let opens = self.watcher.will_open(registry);
            if opens && !self.queue.is_empty() {
                break;
            }
            let mut enqueue = |frame: &Frame| self.queue.push_back(frame.as_bytes().to_vec());
            match self.watcher.step(registry, viewer, &mut enqueue) {
                Some(looked_at) => work += looked_at,
                None => self.has_news = self.owes_snapshot,
            }
            if opens {
                (self.snapshot_in, self.owes_snapshot) = (self.sequence + 1, false);
                for (room, member) in
                    rooms.iter().filter(|(_, m)| matches!(m.owner, Owner::Session(_)))
                {
                    self.publish(&MemberMsg::new(room, &member.name, member.holder, true));
                }
            }
            work += 1;
        }
    }
}
