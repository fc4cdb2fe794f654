//! A bare loopback socket, with which a test plays a client or a server.

use std::net::{SocketAddr, UdpSocket};

use lobby_protocol::lobby::datagram;
use lobby_protocol::messages::Message;
use lobby_protocol::{Buffer, Form, Serializable};

use crate::process::PATIENCE;

/// A message's bytes.
pub fn encode(message: &impl Serializable, form: Form) -> Vec<u8> {
    let mut bytes = Buffer::new();
    message.write_object(&mut bytes, form).unwrap();
    bytes.as_slice().to_vec()
}

/// A UDP socket on a free loopback port.
pub struct Peer(UdpSocket);

impl Peer {
    /// Opens the socket.
    pub fn bind() -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(socket)
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }

    /// Sends one datagram.
    pub fn send(&self, to: SocketAddr, datagram: &[u8]) {
        self.0.send_to(datagram, to).unwrap();
    }

    /// Waits for a message, and gives it with its form and its sender.
    #[track_caller]
    pub fn receive(&self) -> (Message, Form, SocketAddr) {
        let mut bytes = vec![0; 1 << 16];
        let (len, from) = self.0.recv_from(&mut bytes).expect("a datagram");
        let (message, form) = datagram::decode(&bytes[..len]).expect("a readable message");
        (message, form, from)
    }
}
