//! Connections and signals.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{Semaphore, watch};

use super::failure::Failure;
use super::patience::Patient;
use super::{Server, routes};

/// How long a client who is being turned away has to say what it wanted.
const BUSY_PATIENCE: Duration = Duration::from_secs(2);

/// The most that a request's head may have, and that waits to be written to a client.
const BUFFER_BYTES: usize = 64 << 10;

pub(super) async fn listen(server: Arc<Server>) -> io::Result<()> {
    let options = &server.options;
    let listener = bind(&server)
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", options.listen)))?;
    let mut signals = Signals::new(&server)?;
    (options.tell)(&format!("listening on http://{}", listener.local_addr()?));

    let (usual, busy) = (routes::router(&server), routes::busy(&server));
    let places = Arc::new(Semaphore::new(options.max_connections));
    let stopping = watch::Sender::new(());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = signals.stop() => break,
        };
        let Ok((socket, _)) = accepted else {
            // It is out of files, until some connection ends.
            tokio::time::sleep(Duration::from_millis(20)).await;
            continue;
        };
        let place = places.clone().try_acquire_owned().ok();
        let (router, patience) = match place {
            Some(_) => (usual.clone(), options.client_timeout),
            None => (busy.clone(), BUSY_PATIENCE),
        };
        let (server, stopping) = (server.clone(), stopping.subscribe());
        tokio::spawn(async move {
            let _open = server.metrics.connection();
            converse(socket, router, patience, stopping).await;
            drop(place);
        });
    }

    drop(listener);
    (options.tell)("stopping once the open requests are answered");
    stopping.send_replace(());
    tokio::select! {
        () = stopping.closed() => {}
        () = signals.stop() => {}
    }
    Ok(())
}

fn bind(server: &Server) -> io::Result<TcpListener> {
    let address = server.options.listen;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(4096)
}

async fn converse(
    socket: TcpStream,
    router: Router,
    patience: Duration,
    mut stopping: watch::Receiver<()>,
) {
    // A sentence must not wait for the next to fill its packet. Without this it is only slower.
    let _ = socket.set_nodelay(true);
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(
            TokioIo::new(Patient::new(socket, patience)),
            TowerToHyperService::new(router),
        );
    let ended = tokio::select! {
        ended = &mut connection => ended,
        _ = stopping.changed() => {
            std::pin::Pin::new(&mut connection).graceful_shutdown();
            (&mut connection).await
        }
    };
    // Any other error is that the client has gone, and an idle client has asked nothing.
    let http1::Parts { io, read_buf, .. } = connection.into_parts();
    if ended.is_err_and(|error| error.is_timeout()) && !read_buf.is_empty() {
        let body = Failure::slow_client(patience).to_json().to_string();
        let answer = format!(
            "HTTP/1.1 408 Request Timeout\r\nconnection: close\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        let _ = io.into_inner().write_all(answer.as_bytes()).await;
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new(server: &Arc<Server>) -> io::Result<Signals> {
        use tokio::signal::unix::{SignalKind, signal};

        let (server, mut hangups) = (server.clone(), signal(SignalKind::hangup())?);
        tokio::spawn(async move {
            while hangups.recv().await.is_some() {
                tokio::task::block_in_place(|| server.reload());
            }
        });
        Ok(Signals([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    async fn stop(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new(_: &Arc<Server>) -> io::Result<Signals> {
        tokio::signal::windows::ctrl_c().map(Signals)
    }

    async fn stop(&mut self) {
        self.0.recv().await;
    }
}
