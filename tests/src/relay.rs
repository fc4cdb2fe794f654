//! A loopback UDP relay that loses datagrams, between one client and a server.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

/// Relays until it is dropped.
pub struct Relay {
    /// What the client takes for the server's address.
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    stopped: AtomicBool,
    lost: AtomicUsize,
}

impl Relay {
    /// Starts one that loses the fraction `loss` of the datagrams in each direction.
    pub fn start(server: SocketAddr, loss: f64, seed: u64) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
        let relay = Self { address: socket.local_addr().unwrap(), shared: Arc::default() };
        let shared = Arc::clone(&relay.shared);
        thread::spawn(move || {
            let (mut random, mut client) = (fastrand::Rng::with_seed(seed), None);
            let mut bytes = vec![0; 1 << 16];
            while !shared.stopped.load(Ordering::Relaxed) {
                let Ok((len, from)) = socket.recv_from(&mut bytes) else { continue };
                if from != server {
                    client = Some(from);
                }
                if random.f64() < loss {
                    shared.lost.fetch_add(1, Ordering::Relaxed);
                } else if let Some(to) = if from == server { client } else { Some(server) } {
                    let _ = socket.send_to(&bytes[..len], to);
                }
            }
        });
        relay
    }

    /// How many datagrams it has lost on purpose.
    pub fn lost(&self) -> usize {
        self.shared.lost.load(Ordering::Relaxed)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::Relaxed);
    }
}
