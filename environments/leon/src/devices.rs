//! The peripherals, at the addresses of QEMU's `leon3_generic`, and the clock that they share.

use std::ops::Range;

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{Cause, Console};

use crate::{
    HIGHEST_LEVEL,
    interrupts::InterruptController,
    timer::Timers,
    uart::{self, Uart},
};

/// The APB bus, and the AHB bus's plug-and-play area.
pub(crate) const DEVICE_RANGES: [Range<u64>; 2] = [0x8000_0000..0x8010_0000, 0xffff_f000..1 << 32];

/// A second APB bridge, where chips such as the S698PM have one. No slave is behind it, and a bridge
/// completes an access to an empty slot.
const EMPTY_BRIDGE: Range<u64> = 0x8010_0000..0x8020_0000;

const UART: u64 = 0x8000_0100;
const INTERRUPTS: u64 = 0x8000_0200;
const TIMERS: u64 = 0x8000_0300;

/// The nonzero words of the plug-and-play records, from which drivers learn what is where.
const PLUG_AND_PLAY: [(u64, u32); 9] = [
    (0xffff_f000, 0x0100_3000), // LEON3
    (0xffff_f800, 0x0100_6000), // the APB bridge
    (0xffff_f810, 0x8000_fff2),
    (0x800f_f000, 0x0100_d040), // IRQMP
    (0x800f_f004, 0x0020_fff1),
    (0x800f_f008, 0x0101_1006), // GPTIMER
    (0x800f_f00c, 0x0030_fff1),
    (0x800f_f010, 0x0100_c023), // APBUART
    (0x800f_f014, 0x0010_fff1),
];

#[derive(Clone)]
pub(crate) struct Devices {
    pub interrupts: InterruptController,
    timers: Timers,
    uart: Uart,
    /// The cycles spent powered down. Each other cycle executes one instruction.
    slept: u64,
}

impl Default for Devices {
    fn default() -> Devices {
        let interrupts = InterruptController::default();
        Devices { interrupts, timers: Timers::new(), uart: Uart::new(), slept: 0 }
    }
}

impl Devices {
    pub fn answer_at(address: Addr) -> bool {
        DEVICE_RANGES.iter().chain([&EMPTY_BRIDGE]).any(|range| range.contains(&address.0))
    }

    /// Whether two reads of `address` may differ with no write between them.
    pub fn may_change_at(address: Addr) -> bool {
        matches!(address.0 & !0xff, UART | INTERRUPTS | TIMERS)
    }

    /// Whether a device may yet interrupt a processor whose PIL is `level`.
    pub fn may_interrupt(&self, level: u8) -> bool {
        let lines = !(u16::MAX >> (HIGHEST_LEVEL - level)) | 1 << HIGHEST_LEVEL;
        self.next_interrupt_of(lines).is_some()
    }

    /// Brings the devices up to the moment when `instructions` have executed.
    pub fn catch_up(&mut self, instructions: u64, console: &mut dyn Console) {
        let now = instructions.wrapping_add(self.slept);
        self.interrupts.raise(self.timers.catch_up(now) | self.uart.catch_up(now, console));
    }

    /// The cycles until a device may raise a line that is not masked.
    pub fn next_interrupt(&self) -> Option<u64> {
        self.next_interrupt_of(u16::MAX)
    }

    fn next_interrupt_of(&self, lines: u16) -> Option<u64> {
        let lines = lines & self.interrupts.unmasked();
        let input = self.uart.next_interrupt().filter(|_| lines & uart::LINE != 0);
        self.timers.next_interrupt(lines).into_iter().chain(input).min()
    }

    /// Lets time pass until an interrupt is requested.
    pub fn sleep(&mut self, instructions: u64, console: &mut dyn Console) -> Result<(), Cause> {
        while self.interrupts.request().is_none() {
            let wait = self.next_interrupt().ok_or(Cause::PoweredDown)?;
            self.slept = self.slept.wrapping_add(wait);
            self.catch_up(instructions, console);
        }
        Ok(())
    }

    /// Reads the word that holds `address`.
    pub fn read(&mut self, address: Addr, console: &mut dyn Console) -> u32 {
        let (word, offset) = (address.0 & !3, address.0 as u8 & !3);
        match address.0 & !0xff {
            UART => self.uart.read(offset, console),
            INTERRUPTS => self.interrupts.read(offset),
            TIMERS => self.timers.read(offset),
            _ => PLUG_AND_PLAY.iter().find(|(at, _)| *at == word).map_or(0, |(_, value)| *value),
        }
    }

    /// Writes the word that holds `address`.
    pub fn write(&mut self, at: Addr, value: u32, console: &mut dyn Console) -> Result<(), Cause> {
        let offset = at.0 as u8 & !3;
        match at.0 & !0xff {
            UART => self.uart.write(offset, value, console)?,
            INTERRUPTS => self.interrupts.write(offset, value),
            TIMERS => self.timers.write(offset, value),
            _ => {}
        }
        Ok(())
    }
}
