//! Questions to the server, repeated until they are answered or given up.

use std::time::{Duration, Instant};

use lobby_protocol::Form;
use lobby_protocol::messages::{GameEntry, GameListMsg, PingMsg, RequestListMsg};

use super::Stamp;
use crate::link::Link;
use crate::{Event, Game, RequestId};

const REPEAT: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Question {
    /// Is anybody there? Any message answers it.
    Probe,
    Ping(RequestId),
    List(RequestId, usize),
}

#[derive(Debug)]
struct Request {
    question: Question,
    /// Each has its own stamp, so that a late pong is timed from the ping that it answers.
    attempts: Vec<(Instant, Stamp)>,
}

impl Request {
    fn due(&self, now: Instant) -> Instant {
        self.attempts.last().map_or(now, |&(sent, _)| sent + REPEAT)
    }

    fn send(&mut self, now: Instant, stamp: Stamp, form: Form, link: &mut Link) {
        self.attempts.push((now, stamp));
        match self.question {
            Question::Probe | Question::Ping(_) => link.send(&PingMsg::new(stamp.0, stamp.1), form),
            Question::List(_, limit) => {
                link.send(&RequestListMsg::new(limit.try_into().unwrap_or(i16::MAX)), form);
            }
        }
    }

    fn give_up(&self, asked: Instant, link: &mut Link) {
        link.miss(asked);
        if let Question::Ping(request) | Question::List(request, _) = self.question {
            link.events.push_back(Event::TimedOut { request });
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Requests(Vec<Request>);

impl Requests {
    pub(super) fn add(&mut self, question: Question) {
        self.0.push(Request { question, attempts: Vec::new() });
    }

    pub(super) fn is_probing(&self) -> bool {
        self.0.iter().any(|request| request.question == Question::Probe)
    }

    pub(super) fn end_probe(&mut self) {
        self.0.retain(|request| request.question != Question::Probe);
    }

    pub(super) fn deadline(&self, now: Instant) -> Option<Instant> {
        self.0.iter().map(|request| request.due(now)).min()
    }

    pub(super) fn advance(&mut self, now: Instant, stamp: Stamp, form: Form, link: &mut Link) {
        self.0.retain_mut(|request| {
            let asked = request.attempts.first().map_or(now, |&(sent, _)| sent);
            let expired = asked + PATIENCE <= now;
            if expired {
                request.give_up(asked, link);
            } else if request.due(now) <= now {
                request.send(now, stamp, form, link);
            }
            !expired
        });
    }

    pub(super) fn take_pong(&mut self, now: Instant, stamp: Stamp, link: &mut Link) {
        self.answer(link, |open| {
            let Question::Ping(request) = open.question else { return None };
            let (sent, _) = open.attempts.iter().find(|attempt| attempt.1 == stamp)?;
            Some(Event::Pong { request, round_trip: now.saturating_duration_since(*sent) })
        });
    }

    /// A list does not say which request it answers, so it ends the oldest that it could.
    pub(super) fn take_list(&mut self, list: &GameListMsg, link: &mut Link) {
        let entries = list.game_entries();
        self.answer(link, |open| match open.question {
            Question::List(request, limit) if !open.attempts.is_empty() => {
                let games = entries.iter().take(limit).map(game).collect();
                Some(Event::Listed { request, games })
            }
            _ => None,
        });
    }

    fn answer(&mut self, link: &mut Link, event_for: impl Fn(&Request) -> Option<Event>) {
        let mut open = self.0.iter().enumerate();
        if let Some((index, event)) = open.find_map(|(i, request)| Some((i, event_for(request)?))) {
            self.0.remove(index);
            link.events.push_back(event);
        }
    }
}

/// Negative numbers, which no sound server sends, count as zero.
fn game(entry: &GameEntry) -> Game {
    let ping = entry.ping_result();
    let seconds = Duration::from_secs(ping.seconds().try_into().unwrap_or(0));
    let ping = seconds + Duration::from_micros(ping.microseconds().try_into().unwrap_or(0));
    Game {
        name: entry.game_name().to_owned(),
        game_type: entry.game_type().to_owned(),
        players: entry.num_players().try_into().unwrap_or(0),
        max_players: entry.max_players().try_into().unwrap_or(0),
        ping: (!ping.is_zero()).then_some(ping),
    }
}
