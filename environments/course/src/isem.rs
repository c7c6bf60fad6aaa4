//! The traps of ISEM, the instructional SPARC emulator. Each uses `%r8` and changes nothing else.

use sparcwalk_simulator::Cause;

use crate::{
    call::{Call, Result},
    stdio::{STDIN, STDOUT},
};

pub(crate) const LAST_TRAP: u8 = 6;

impl Call<'_> {
    /// A decimal number, with the line break that ends it.
    fn read_line_of_int(&mut self) -> Result<i64> {
        let number = self.scan_word(b"%d")?;
        if self.stream(STDIN).ahead.take_if(|byte| *byte == b'\r').is_some() {
            self.peek(STDIN)?;
        }
        self.stream(STDIN).ahead.take_if(|byte| *byte == b'\n');
        Ok(number.unwrap_or(0).into())
    }

    /// Gives the exit status if the trap ends the program.
    pub fn isem_trap(&mut self, number: u8) -> Result<Option<u8>> {
        let output = match number {
            0 => return Ok(Some(0)),
            1 => vec![self.word()? as u8],
            4 => format!("{:08x}", self.word()?).into_bytes(),
            6 => self.text()?,
            2 | 5 => {
                let value =
                    if number == 2 { self.get_char(STDIN)? } else { self.read_line_of_int()? };
                self.set_out(0, value as u64);
                return Ok(None);
            }
            _ => return Err(Cause::UnknownTrap(number)),
        };
        self.put(STDOUT, &output).map(|_| None)
    }
}
