//! Both ends of HTTP/1.1 on a bare socket, so that a test decides when each byte is sent.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

/// No test waits this long unless it has failed.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Peer {
    socket: BufReader<TcpStream>,
    /// The first line that was received.
    pub(crate) start: String,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) body: String,
    is_whole: bool,
}

impl Peer {
    pub(crate) fn new(socket: TcpStream) -> Peer {
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        let (start, headers, body) = Default::default();
        Peer { socket: BufReader::new(socket), start, headers, body, is_whole: false }
    }

    pub(crate) fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Peer {
        self.try_send(bytes).unwrap();
        self
    }

    pub(crate) fn try_send(&mut self, bytes: impl AsRef<[u8]>) -> std::io::Result<()> {
        self.socket.get_mut().write_all(bytes.as_ref())
    }

    /// Sends a whole answer. Each of `headers` ends in CRLF.
    pub(crate) fn answer(mut self, status: u16, headers: &str, body: impl AsRef<[u8]>) {
        let (body, length) = (body.as_ref(), body.as_ref().len());
        let head = format!("HTTP/1.1 {status} X\r\n{headers}content-length: {length}\r\n");
        self.send([head.as_bytes(), b"connection: close\r\n\r\n", body].concat());
    }

    pub(crate) fn answer_json(self, body: impl ToString) {
        self.answer(200, "content-type: application/json\r\n", body.to_string());
    }

    /// Begins an answer that ends when this is dropped.
    pub(crate) fn begin_stream(&mut self) -> &mut Peer {
        self.send("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(
            self.socket.read_line(&mut line).unwrap(),
            0,
            "it hung up after {:?}",
            self.body
        );
        line.trim_end().to_owned()
    }

    fn read_head(&mut self) {
        if self.start.is_empty() {
            self.start = self.line();
            while let Some((name, value)) = self.line().split_once(": ") {
                self.headers.insert(name.to_lowercase(), value.to_owned());
            }
        }
    }

    fn read_more(&mut self) {
        self.read_head();
        let is_chunked = self.headers.contains_key("transfer-encoding");
        let length = match is_chunked {
            true => usize::from_str_radix(&self.line(), 16).unwrap(),
            false => self.headers.get("content-length").map_or(0, |it| it.parse().unwrap()),
        };
        let mut bytes = vec![0; length + if is_chunked { 2 } else { 0 }];
        self.socket.read_exact(&mut bytes).unwrap();
        self.body.push_str(str::from_utf8(&bytes[..length]).unwrap());
        self.is_whole = !is_chunked || length == 0;
    }

    /// Reads no further than it must for the body to hold `text`.
    pub(crate) fn read_until(&mut self, text: &str) -> &str {
        while !self.body.contains(text) {
            assert!(!self.is_whole, "{text:?} is not in {:?}", self.body);
            self.read_more();
        }
        &self.body
    }

    pub(crate) fn whole(mut self) -> Peer {
        while !self.is_whole {
            self.read_more();
        }
        self
    }

    /// Waits for the other end to hang up, and fails if it does not.
    pub(crate) fn expect_hang_up(mut self) {
        if let Err(error) = self.socket.read_to_end(&mut Vec::new()) {
            assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
        }
    }

    pub(crate) fn status(&self) -> u16 {
        self.start.split(' ').nth(1).unwrap().parse().unwrap()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{}", self.body))
    }

    /// The status and the code of one of the server's own errors.
    pub(crate) fn failure(&self) -> (u16, Value) {
        (self.status(), self.json()["error"]["code"].take())
    }
}
