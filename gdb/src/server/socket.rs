//! The socket to GDB.

use std::{
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    net::TcpStream,
};

use gdbstub::conn::{Connection, ConnectionExt};

const CTRL_C: u8 = 3;

/// gdbstub moves single bytes, so both directions are buffered.
pub(super) struct GdbSocket {
    reader: BufReader<TcpStream>,
    writer: BufWriter<TcpStream>,
}

impl GdbSocket {
    pub fn new(socket: &TcpStream) -> io::Result<GdbSocket> {
        socket.set_nodelay(true)?;
        let (reader, writer) = (socket.try_clone()?, socket.try_clone()?);
        Ok(GdbSocket { reader: BufReader::new(reader), writer: BufWriter::new(writer) })
    }

    /// Waits for input. If that is a packet that begins with `name`, takes it and gives the rest.
    pub fn take_packet(&mut self, name: &str) -> io::Result<Option<String>> {
        self.writer.flush()?;
        let body = self.reader.fill_buf()?.strip_prefix(b"$");
        if !body.is_some_and(|body| body.starts_with(name.as_bytes())) {
            return Ok(None);
        }
        let (mut packet, mut checksum) = (Vec::new(), [0; 2]);
        self.reader.by_ref().take(super::PACKET_SIZE as u64).read_until(b'#', &mut packet)?;
        self.reader.read_exact(&mut checksum)?;
        let arguments = String::from_utf8_lossy(&packet[1 + name.len()..]);
        Ok(Some(arguments.trim_end_matches('#').to_owned()))
    }

    /// Acknowledges a packet that was taken, and answers it.
    pub fn reply(&mut self, text: &str) -> io::Result<()> {
        write!(self.writer, "+${text}#{:02x}", crate::checksum(text))
    }

    /// Whether GDB has asked the running program to stop, or has gone.
    pub fn wants_stop(&mut self) -> bool {
        match self.peek() {
            Ok(None) => false,
            _ => !self.read().is_ok_and(|byte| byte != CTRL_C),
        }
    }
}

impl Connection for GdbSocket {
    type Error = io::Error;

    fn write(&mut self, byte: u8) -> io::Result<()> {
        self.writer.write_all(&[byte])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl ConnectionExt for GdbSocket {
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
