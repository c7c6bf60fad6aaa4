//! GRLIB's APBUART, joined to the console. Sending takes no time.
//!
//! Input must arrive at the same step on every run, so the simulator waits for it. It does so only
//! when the guest shows that it wants some.

use std::{io, mem};

use sparcwalk_simulator::{Cause, Console, Stream, signal::SIGPIPE};

pub(crate) const LINE: u16 = 1 << 3;

const DATA: u8 = 0x00;
const STATUS: u8 = 0x04;
const CONTROL: u8 = 0x08;
const SCALER: u8 = 0x0c;

const DATA_READY: u32 = 1 << 0;
/// Both the shift register and the queue.
const TRANSMITTER_EMPTY: u32 = 1 << 1 | 1 << 2;

const RECEIVE: u32 = 1 << 0;
const TRANSMIT: u32 = 1 << 1;
const RECEIVE_INTERRUPT: u32 = 1 << 2;
const TRANSMIT_INTERRUPT: u32 = 1 << 3;
/// The rest are for queues, which this one lacks, or reserved.
const WRITABLE_CONTROL: u32 = 0x001f_f9ff;

/// A guest that reads the status this often with nothing to send is waiting to receive.
const POLLS_OF_A_READER: u8 = 16;
/// Ten bits at 115,200 baud, on a 40 MHz clock.
const CYCLES_PER_BYTE: u64 = 3472;

#[derive(Clone, Default)]
pub(crate) struct Uart {
    control: u32,
    scaler: u32,
    received: Option<u8>,
    input_ended: bool,
    polls: u8,
    /// How long the receiver has waited to interrupt.
    waited: u64,
    now: u64,
    raised: bool,
}

impl Uart {
    /// As a boot loader leaves it.
    pub fn new() -> Uart {
        Uart { control: RECEIVE | TRANSMIT, ..Uart::default() }
    }

    /// Runs up to cycle `now`, and gives its line if that has been raised.
    pub fn catch_up(&mut self, now: u64, console: &mut dyn Console) -> u16 {
        let elapsed = now.wrapping_sub(mem::replace(&mut self.now, now));
        match self.next_interrupt() {
            Some(wait) if wait <= elapsed => self.receive(console),
            Some(_) => self.waited += elapsed,
            None => {}
        }
        if mem::take(&mut self.raised) { LINE } else { 0 }
    }

    /// The cycles until the next byte arrives, if its arrival would interrupt.
    pub fn next_interrupt(&self) -> Option<u64> {
        (self.can_receive() && self.control & RECEIVE_INTERRUPT != 0)
            .then(|| CYCLES_PER_BYTE - self.waited)
    }

    fn can_receive(&self) -> bool {
        self.control & RECEIVE != 0 && self.received.is_none() && !self.input_ended
    }

    fn receive(&mut self, console: &mut dyn Console) {
        if self.can_receive() {
            let mut byte = [0];
            self.received = matches!(console.read(&mut byte), Ok(1)).then_some(byte[0]);
            self.input_ended = self.received.is_none();
            self.raised |= !self.input_ended && self.control & RECEIVE_INTERRUPT != 0;
            (self.polls, self.waited) = (0, 0);
        }
    }

    pub fn read(&mut self, offset: u8, console: &mut dyn Console) -> u32 {
        match offset {
            DATA => {
                self.receive(console);
                self.received.take().unwrap_or(0).into()
            }
            STATUS => {
                self.polls = self.polls.saturating_add(1);
                if self.polls >= POLLS_OF_A_READER {
                    self.receive(console);
                }
                TRANSMITTER_EMPTY | if self.received.is_some() { DATA_READY } else { 0 }
            }
            CONTROL => self.control,
            SCALER => self.scaler,
            _ => 0,
        }
    }

    pub fn write(&mut self, offset: u8, value: u32, to: &mut dyn Console) -> Result<(), Cause> {
        match offset {
            DATA if self.control & TRANSMIT != 0 => {
                let sent = to.write(Stream::Stdout, &[value as u8]);
                // A guest cannot learn that nobody listens, and might print for ever.
                if sent.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
                    return Err(Cause::Killed(SIGPIPE));
                }
                self.polls = 0;
                self.raised |= self.control & TRANSMIT_INTERRUPT != 0;
            }
            CONTROL => self.control = value & WRITABLE_CONTROL,
            SCALER => self.scaler = value,
            _ => {}
        }
        Ok(())
    }
}
