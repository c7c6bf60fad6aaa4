//! The socket to GDB.

use std::{
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    net::TcpStream,
};

use gdbstub::conn::{Connection, ConnectionExt};

const CTRL_C: u8 = 3;

/// gdbstub moves single bytes, so both directions are buffered.
pub(super) struct Link {
    reader: BufReader<TcpStream>,
    writer: BufWriter<TcpStream>,
}

impl Link {
    pub fn new(socket: &TcpStream) -> io::Result<Link> {
        socket.set_nodelay(true)?;
        let (reader, writer) = (socket.try_clone()?, socket.try_clone()?);
        Ok(Link { reader: BufReader::new(reader), writer: BufWriter::new(writer) })
    }

    /// Whether GDB has asked the running program to stop, or has gone.
    pub fn wants_stop(&mut self) -> bool {
        match self.peek() {
            Ok(None) => false,
            _ => !self.read().is_ok_and(|byte| byte != CTRL_C),
        }
    }
}

impl Connection for Link {
    type Error = io::Error;

    fn write(&mut self, byte: u8) -> io::Result<()> {
        self.writer.write_all(&[byte])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl ConnectionExt for Link {
    fn read(&mut self) -> io::Result<u8> {
        self.writer.flush()?;
        self.reader.by_ref().bytes().next().unwrap_or_else(|| Err(closed()))
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        self.writer.flush()?;
        self.reader.get_ref().set_nonblocking(true)?;
        let first = self.reader.fill_buf().map(|bytes| bytes.first().copied());
        self.reader.get_ref().set_nonblocking(false)?;
        match first {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            first => first?.map(Some).ok_or_else(closed),
        }
    }
}

fn closed() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "GDB closed the connection")
}
