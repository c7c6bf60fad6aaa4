//! The client side of GDB's remote serial protocol.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{TcpStream, ToSocketAddrs},
    time::{Duration, Instant},
};

use sparcwalk_isa::Addr;

use super::error::StubError;

/// No reply to our requests comes near this many bytes.
const LONGEST_PACKET: usize = 1 << 20;
/// A run-length count is sent with this added.
const REPEAT_BIAS: u8 = 29;

pub(super) struct Stub {
    stream: BufReader<TcpStream>,
    timeout: Duration,
    /// After a failure the two sides may be out of step, so nothing more is sent.
    failure: Option<StubError>,
}

impl Stub {
    pub fn connect(address: &str, timeout: Duration) -> Result<Stub, StubError> {
        let mut result = Err(io::ErrorKind::AddrNotAvailable.into());
        for found in address.to_socket_addrs().map_err(|error| StubError::Address(error.into()))? {
            result = result.or_else(|_| TcpStream::connect_timeout(&found, timeout));
        }
        let configure = |stream: TcpStream| {
            stream.set_nodelay(true).and(stream.set_write_timeout(Some(timeout))).map(|()| stream)
        };
        let stream =
            result.and_then(configure).map_err(|error| StubError::Connect(error.into()))?;
        Ok(Stub { stream: BufReader::new(stream), timeout, failure: None })
    }

    /// Why the connection was lost, if it was.
    pub fn failure(&self) -> Option<&StubError> {
        self.failure.as_ref()
    }

    /// Sends a packet and gives the reply, which is empty if the stub lacks that request.
    pub fn request(&mut self, packet: &str) -> Result<String, StubError> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let seconds = self.timeout.as_secs_f64();
        let explain = |error: io::Error| match error.kind() {
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock
                if packet.starts_with(['c', 'C']) =>
            {
                StubError::NoStop { seconds }
            }
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => StubError::NoAnswer { seconds },
            _ => StubError::Connection(error.into()),
        };
        self.exchange(packet)
            .map_err(explain)
            .inspect_err(|cause| self.failure = Some(cause.clone()))
    }

    fn exchange(&mut self, packet: &str) -> io::Result<String> {
        let deadline = Instant::now() + self.timeout;
        let framed = format!("${packet}#{:02x}", crate::checksum(packet));
        self.send(&framed)?;
        let mut is_acknowledged = false;
        loop {
            match self.byte(deadline)? {
                b'+' => is_acknowledged = true,
                b'-' if !is_acknowledged => self.send(&framed)?,
                b'$' => match self.packet(deadline)? {
                    // What comes unasked is the stop that our connecting caused.
                    Some(_) if !is_acknowledged => {}
                    Some(output) if output.starts_with('O') && output != "OK" => {}
                    Some(reply) => return Ok(reply),
                    None => {}
                },
                _ => {}
            }
        }
    }

    fn send(&mut self, text: &str) -> io::Result<()> {
        self.stream.get_mut().write_all(text.as_bytes())
    }

    fn byte(&mut self, deadline: Instant) -> io::Result<u8> {
        if self.stream.buffer().is_empty() {
            let left = deadline.checked_duration_since(Instant::now()).filter(|it| !it.is_zero());
            self.stream.get_ref().set_read_timeout(Some(left.ok_or(io::ErrorKind::TimedOut)?))?;
        }
        let byte =
            *self.stream.fill_buf()?.first().ok_or_else(|| io::Error::other("it hung up"))?;
        self.stream.consume(1);
        Ok(byte)
    }

    /// Reads the rest of a packet. If it is damaged, asks for it again and gives `None`.
    fn packet(&mut self, deadline: Instant) -> io::Result<Option<String>> {
        let (mut body, mut sum, mut repeats) = (Vec::new(), 0u8, false);
        loop {
            let byte = self.byte(deadline)?;
            match (byte, body.last().copied()) {
                (b'#', _) => break,
                (_, Some(last)) if repeats => {
                    body.resize(body.len() + usize::from(byte.saturating_sub(REPEAT_BIAS)), last);
                }
                (b'*', _) => {}
                _ => body.push(byte),
            }
            (sum, repeats) = (sum.wrapping_add(byte), byte == b'*' && !repeats);
            if body.len() > LONGEST_PACKET {
                return Err(io::Error::other(format!("a packet is over {LONGEST_PACKET} bytes")));
            }
        }
        let stated = [self.byte(deadline)?, self.byte(deadline)?];
        let is_whole = hex::decode(stated).is_ok_and(|stated| stated == [sum]);
        // A stub may hang up straight after its last packet.
        let _ = self.send(if is_whole { "+" } else { "-" });
        Ok(is_whole.then(|| String::from_utf8_lossy(&body).into_owned()))
    }

    /// Whether the stub carried out a command.
    pub fn command(&mut self, packet: &str) -> Result<bool, StubError> {
        Ok(self.request(packet)? == "OK")
    }

    /// `None` unless all of it can be read.
    pub fn read(&mut self, address: Addr, length: usize) -> Result<Option<Vec<u8>>, StubError> {
        let mut bytes = Vec::new();
        while bytes.len() < length {
            let (from, left) = (address.plus(bytes.len() as u64), length - bytes.len());
            // An error such as `E14` has an odd length.
            match hex::decode(self.request(&format!("m{:x},{left:x}", from.0))?) {
                Ok(part) if (1..=left).contains(&part.len()) => bytes.extend(part),
                _ => return Ok(None),
            }
        }
        Ok(Some(bytes))
    }

    pub fn write(&mut self, address: Addr, bytes: &[u8]) -> Result<bool, StubError> {
        self.command(&format!("M{:x},{:x}:{}", address.0, bytes.len(), hex::encode(bytes)))
    }
}
