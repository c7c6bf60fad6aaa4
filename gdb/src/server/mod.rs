//! Serves a [`Run`] to GDB, which may run it forwards and backwards.

mod auxv;
mod edit;
mod libraries;
mod memory;
mod monitor;
mod motion;
mod registers;
mod resume;
mod socket;
mod stub;
mod tasks;
mod thread_local;
mod timeline;
mod watchpoints;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use gdbstub::{
    conn::Connection,
    stub::{DisconnectReason, GdbStub},
};
use socket::GdbSocket;
use sparcwalk_session::{Ending, Error, Run};
use sparcwalk_simulator::Console;
use stub::Stub;
use timeline::Timeline;

/// Large packets make libraries quick to fetch.
const PACKET_SIZE: usize = 1 << 16;

/// Waits for one GDB on the loopback address.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    /// Listens on `port`, or on a free one if that is 0.
    pub fn listen(port: u16) -> Result<Server, Error> {
        let wanted = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let failed = |error| Error::in_file(wanted.to_string(), format!("cannot listen: {error}"));
        let listener = TcpListener::bind(wanted).map_err(failed)?;
        Ok(Server { address: listener.local_addr().map_err(failed)?, listener })
    }

    /// What to give GDB's `target remote`.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves the first GDB that connects, and gives how the program ended: `None` if GDB killed
    /// it. When GDB detaches, the program runs on to its end.
    pub fn serve(self, run: &mut Run, console: &mut dyn Console) -> Result<Option<Ending>, Error> {
        let Server { listener, address } = self;
        let failed = |cause: &dyn std::fmt::Display| {
            Error::in_file(address.to_string(), format!("the talk with GDB broke off: {cause}"))
        };
        let (mut socket, _) = listener.accept().map_err(|error| failed(&error))?;
        drop(listener);
        let connection = GdbSocket::new(&socket).map_err(|error| failed(&error))?;
        let mut stub = Stub::new(Timeline::new(run, console));
        let protocol = GdbStub::builder(connection).packet_buffer_size(PACKET_SIZE).build();
        let reason = stub.talk(protocol.map_err(|error| failed(&error))?);
        Ok(match reason.map_err(|error| failed(&error))? {
            DisconnectReason::Disconnect => Some(stub.timeline.finish()),
            DisconnectReason::Kill => {
                // GDB waits for an answer to `vKill`, and gdbstub gives none. It may have left.
                let _ = socket.write_all(b"$OK#9a");
                None
            }
            _ => stub.ending,
        })
    }
}
