//! A running server, and the port that it forwards to.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use crate::http::{PATIENCE, Peer};
use crate::support::Scratch;
use crate::wire::{Heard, Script, Wire};

pub(crate) const POLICY: &str = include_str!("shop.policy");

pub(crate) struct Rig {
    pub(crate) scratch: Scratch,
    pub(crate) process: Child,
    upstream: TcpListener,
    address: String,
    told: Receiver<String>,
}

impl Rig {
    pub(crate) fn new(flags: &[&str]) -> Rig {
        Rig::with(POLICY, "", flags)
    }

    pub(crate) fn with(policy: &str, token: &str, flags: &[&str]) -> Rig {
        let (scratch, upstream) = (Scratch::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        upstream.set_nonblocking(true).unwrap();
        let url = format!("http://{}", upstream.local_addr().unwrap());
        let usual = ["serve", "-p", "shop.policy", "--listen", "127.0.0.1:0", "--upstream", &url];
        let mut command = scratch.write("shop.policy", policy).command(&[&usual, flags].concat());
        command.env("HEDGEROW_SERVE_TOKEN", token).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let (lines, (tell, told)) = (BufReader::new(process.stderr.take().unwrap()), channel());
        thread::spawn(move || lines.lines().map_while(Result::ok).try_for_each(|it| tell.send(it)));
        let mut rig = Rig { scratch, process, upstream, address: String::new(), told };
        rig.address = rig.wait_to_be_told("listening on").rsplit('/').next().unwrap().to_owned();
        rig
    }

    /// All that the server prints, up to the end of the next line with `text`.
    pub(crate) fn wait_to_be_told(&self, text: &str) -> String {
        let mut told = String::new();
        while !told.contains(text) {
            let line = self.told.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("{told}"));
            told.extend(["\n", &line]);
        }
        told
    }

    pub(crate) fn signal(&self, signal: libc::c_int) {
        // SAFETY: it takes only numbers, and the process is a child that has not been waited for.
        assert_eq!(unsafe { libc::kill(self.process.id() as libc::pid_t, signal) }, 0);
    }

    pub(crate) fn connect(&self) -> Peer {
        Peer::new(TcpStream::connect(&self.address).unwrap())
    }

    /// Sends a request such as `GET /healthz`. Each of `headers` ends in CRLF.
    pub(crate) fn send(&self, request: &str, headers: &str, body: impl AsRef<[u8]>) -> Peer {
        let (mut client, body) = (self.connect(), body.as_ref());
        let host = if headers.contains("host:") { "" } else { "host: localhost\r\n" };
        let head =
            format!("{request} HTTP/1.1\r\n{host}{headers}content-length: {}\r\n\r\n", body.len());
        client.send([head.as_bytes(), body].concat());
        client
    }

    pub(crate) fn get(&self, path: &str) -> Peer {
        self.send(&format!("GET {path}"), "", "").whole()
    }

    pub(crate) fn post(&self, path: &str, body: impl ToString) -> Peer {
        self.send(&format!("POST {path}"), "", body.to_string())
    }

    /// The upstream's end of the next request, which has been read.
    pub(crate) fn forwarded(&self) -> Peer {
        let start = Instant::now();
        loop {
            if let Ok((socket, _)) = self.upstream.accept() {
                socket.set_nonblocking(false).unwrap();
                return Peer::new(socket).whole();
            }
            assert!(start.elapsed() < PATIENCE, "nothing was forwarded");
            thread::sleep(Duration::from_millis(1));
        }
    }

    pub(crate) fn has_forwarded(&self) -> bool {
        self.upstream.accept().is_ok()
    }

    /// The client's end and the upstream's end of a stream that has begun.
    pub(crate) fn open_stream(&self, wire: Wire) -> (Peer, Peer) {
        let client = self.post(wire.path(), wire.request("Hello.", true));
        let mut upstream = self.forwarded();
        upstream.begin_stream();
        (client, upstream)
    }

    /// What the client gets if the upstream sends `events`, and hangs up.
    pub(crate) fn relay(&self, wire: Wire, events: impl AsRef<[u8]>) -> String {
        let (client, mut upstream) = self.open_stream(wire);
        upstream.send(events);
        drop(upstream);
        client.whole().body
    }

    pub(crate) fn hear(&self, wire: Wire, is_streamed: bool, script: &Script) -> Heard {
        if is_streamed {
            return wire.read(true, &self.relay(wire, wire.events(script).concat()));
        }
        let client = self.post(wire.path(), wire.request("Hello.", false));
        self.forwarded().answer_json(wire.whole(script));
        wire.read(false, &client.whole().body)
    }

    /// Shows that whatever went before has cost the next client nothing.
    pub(crate) fn expect_to_serve(&self) {
        assert_eq!(self.hear(Wire::Chat, true, &Script::says(&["Hi. ", "Bye"])).text, "Hi. Bye");
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
