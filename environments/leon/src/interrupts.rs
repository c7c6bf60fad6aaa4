//! GRLIB's IRQMP, for one processor. Bit N of each register stands for interrupt level N.

const LINES: u16 = 0xfffe;

const LEVEL: u8 = 0x00;
const PENDING: u8 = 0x04;
const FORCE: u8 = 0x08;
const CLEAR: u8 = 0x0c;
const PROCESSOR_MASK: u8 = 0x40;
const PROCESSOR_FORCE: u8 = 0x80;

#[derive(Clone, Default)]
pub(crate) struct InterruptController {
    /// The lines that come before all the others.
    urgent: u16,
    pending: u16,
    forced: u16,
    unmasked: u16,
    /// Requests from outside the guest, which no mask holds back.
    injected: u16,
}

impl InterruptController {
    pub fn raise(&mut self, lines: u16) {
        self.pending |= lines;
    }

    pub fn inject(&mut self, level: u8) {
        self.injected |= 1 << level;
    }

    pub fn unmasked(&self) -> u16 {
        self.unmasked
    }

    /// The level that the processor is asked to take.
    pub fn request(&self) -> Option<u8> {
        let waiting = (self.pending | self.forced) & self.unmasked | self.injected;
        let level = (waiting & self.urgent).checked_ilog2().or(waiting.checked_ilog2());
        level.map(|level| level as u8)
    }

    /// Ends one request, which the processor has taken.
    pub fn acknowledge(&mut self, level: u8) {
        let sources = [&mut self.injected, &mut self.forced, &mut self.pending];
        if let Some(source) = sources.into_iter().find(|source| **source >> level & 1 != 0) {
            *source &= !(1 << level);
        }
    }

    pub fn read(&self, offset: u8) -> u32 {
        u32::from(match offset {
            LEVEL => self.urgent,
            PENDING => self.pending,
            FORCE | PROCESSOR_FORCE => self.forced,
            PROCESSOR_MASK => self.unmasked,
            _ => 0,
        })
    }

    pub fn write(&mut self, offset: u8, value: u32) {
        let lines = value as u16 & LINES;
        match offset {
            LEVEL => self.urgent = lines,
            PENDING => self.pending = lines,
            FORCE => self.forced = lines,
            CLEAR => self.pending &= !lines,
            PROCESSOR_MASK => self.unmasked = lines,
            PROCESSOR_FORCE => self.forced = (self.forced | lines) & !((value >> 16) as u16),
            _ => {}
        }
    }
}
