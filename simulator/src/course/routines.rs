//! What each routine of the library does. Only its result registers change.

use sparcwalk_frames::Addr;
use sparcwalk_isa::FloatReg;
use sparcwalk_program::Routine::{self, *};

use super::call::{Call, Result};
use super::stdio::{self, STDERR, STDIN, STDOUT};
use super::{numbers::is_space, printf::two_decimals, scanf::scan, strings::compare};
use crate::{Cause, Exception};

const SIGABRT: u8 = 6;
/// What `time` gives, so that runs are the same.
const TIME: u64 = 0;
const F0: FloatReg = FloatReg::new(0);

/// What a routine gives back.
enum Outcome {
    Nothing,
    Word(i64),
    /// In `%o0` and `%o1`.
    Pair(u64, u64),
    Single(u32),
    Double(f64),
    Exit(u8),
}

use Outcome::{Double, Nothing, Pair, Single, Word};

fn address(value: u64) -> Outcome {
    Word(value as i64)
}

fn halves(value: u64) -> Outcome {
    Pair(value >> 32, value)
}

fn divisor<T: PartialEq + Default>(value: T) -> Result<T> {
    if value == T::default() { Err(Exception::DivisionByZero.into()) } else { Ok(value) }
}

impl Call<'_> {
    /// Gives the exit status if the routine ends the program.
    pub fn routine(&mut self, routine: Routine) -> Result<Option<u8>> {
        match self.perform(routine)? {
            Nothing => {}
            Word(value) => self.set_out(0, value as u64),
            Pair(first, second) => {
                self.set_out(0, first);
                self.set_out(1, second);
            }
            Single(bits) => self.hardware.cpu.fpu.set_word(F0, bits),
            // A NaN's bits depend on the host.
            Double(value) if value.is_nan() => self.hardware.cpu.fpu.set_double(F0, u64::MAX >> 1),
            Double(value) => self.hardware.cpu.fpu.set_double(F0, value.to_bits()),
            Outcome::Exit(status) => return Ok(Some(status)),
        }
        Ok(None)
    }

    fn perform(&mut self, routine: Routine) -> Result<Outcome> {
        Ok(match routine {
            Printf | Fprintf | PrintfChecked | FprintfChecked => {
                let descriptor =
                    if matches!(routine, Printf | PrintfChecked) { STDOUT } else { self.file()? };
                // The checked forms take more before the format, to no purpose here.
                self.course.effects.arguments +=
                    u32::from(matches!(routine, PrintfChecked | FprintfChecked));
                let text = self.format()?;
                Word(self.put(descriptor, &text)?)
            }
            Sprintf | Snprintf | SprintfChecked | SnprintfChecked => {
                let target = self.pointer()?;
                let room = if matches!(routine, Sprintf | SprintfChecked) {
                    u64::MAX
                } else {
                    self.word()?
                };
                self.course.effects.arguments +=
                    2 * u32::from(matches!(routine, SprintfChecked | SnprintfChecked));
                let text = self.format()?;
                if let Some(most) = room.checked_sub(1) {
                    self.store_string(target, &text[..most.min(text.len() as u64) as usize])?;
                }
                Word(text.len() as i64)
            }
            Scanf | Fscanf => {
                let descriptor = if routine == Scanf { STDIN } else { self.file()? };
                let format = self.text()?;
                let scanned = self.scan(descriptor, &format)?;
                Word(self.assign(scanned)?)
            }
            Sscanf => {
                let (input, format) = (self.text()?, self.text()?);
                Word(self.assign(scan(&format, &mut &input[..], self.word_size()))?)
            }
            Puts | Fputs | WriteString => {
                let mut text = self.text()?;
                text.extend((routine == Puts).then_some(b'\n'));
                let descriptor = if routine == Fputs { self.file()? } else { STDOUT };
                let written = self.put(descriptor, &text)?;
                if routine == WriteString { Nothing } else { Word(written) }
            }
            Putchar | Fputc => {
                let byte = self.word()? as u8;
                let descriptor = if routine == Putchar { STDOUT } else { self.file()? };
                Word(if self.put(descriptor, &[byte])? < 0 { -1 } else { byte.into() })
            }
            Getchar | Fgetc => {
                let descriptor = if routine == Getchar { STDIN } else { self.file()? };
                Word(self.get_char(descriptor)?)
            }
            Ungetc => {
                let (byte, descriptor) = (self.int()?, self.file()?);
                if byte != -1 {
                    *self.stream(descriptor) =
                        stdio::Stream { ahead: Some(byte as u8), has_ended: false };
                }
                Word(byte.into())
            }
            Gets | Fgets => {
                let target = self.pointer()?;
                let (most, descriptor) = match routine {
                    Gets => (u64::MAX, STDIN),
                    _ => (self.int()?.max(1) as u64 - 1, self.file()?),
                };
                let mut line = self.get(descriptor, most, Some(b'\n'))?;
                if line.is_empty() && most > 0 {
                    return Ok(Word(0));
                }
                line.pop_if(|last| routine == Gets && *last == b'\n');
                self.store_string(target, &line)?;
                address(target.0)
            }
            Fread | Fwrite => {
                let (start, size, count) = (self.pointer()?, self.word()?, self.word()?);
                let (length, descriptor) = (size.saturating_mul(count), self.file()?);
                let moved = if routine == Fread {
                    self.read_block(descriptor, start, length)?
                } else {
                    self.write_block(descriptor, start, length)?
                };
                address(moved.checked_div(size).unwrap_or(0))
            }
            Feof => Word(self.file().map(|file| self.stream(file).has_ended)?.into()),
            Perror => self.perror().map(|_| Nothing)?,
            Fopen => address(self.fopen()?),
            Fclose => Word(self.fclose()?),
            Fseek => {
                let (descriptor, offset, whence) = (self.file()?, self.word()?, self.word()?);
                Word(self.seek(descriptor, offset, whence)?.min(0))
            }
            Ftell => Word(self.file().and_then(|file| self.tell(file))?),
            Rewind => self.file().and_then(|file| self.seek(file, 0, 0)).map(|_| Nothing)?,
            Fflush => Word(0),
            Open => {
                let arguments = [self.word()?, stdio::linux_flags(self.word()?), 0o666];
                Word(self.system_or_minus_one(stdio::OPEN, arguments)?)
            }
            Creat => self.system_call(stdio::CREAT, 2)?,
            Read => {
                let (descriptor, buffer, most) = (self.word()?, self.pointer()?, self.word()?);
                let count = self.system_or_minus_one(stdio::READ, [descriptor, buffer.0, most])?;
                self.course.effects.stored.push(buffer..buffer.plus(count.max(0) as u64));
                Word(count)
            }
            Write => self.system_call(stdio::WRITE, 3)?,
            Close => self.system_call(stdio::CLOSE, 1)?,
            Lseek => self.system_call(stdio::LSEEK, 3)?,
            Exit => Outcome::Exit(self.word()? as u8),
            Abort => return Err(Cause::Killed(SIGABRT)),
            AssertFail => {
                let (claim, file, line) = (self.text()?, self.text()?, self.int()?);
                let middle = format!(":{line}: Assertion `");
                self.put(STDERR, &[&file, middle.as_bytes(), &claim, b"' failed.\n"].concat())?;
                return Err(Cause::Killed(SIGABRT));
            }

            Malloc => address(self.word().and_then(|size| self.allocate(size))?),
            Calloc => {
                let size = self.word()?.saturating_mul(self.word()?);
                address(self.allocate_zeros(size)?)
            }
            Realloc => {
                let (old, size) = (self.word()?, self.word()?);
                address(self.reallocate(old, size)?)
            }
            Free => self.word().map(|block| self.release(block)).map(|()| Nothing)?,
            Memmove => {
                let (target, source, length) = (self.pointer()?, self.pointer()?, self.word()?);
                self.copy(target, source, length).map(|()| address(target.0))?
            }
            Memset | Bzero => {
                let target = self.pointer()?;
                let byte = if routine == Memset { self.word()? as u8 } else { 0 };
                let length = self.word()?;
                self.fill(target, byte, length).map(|()| address(target.0))?
            }
            Memcmp => Word(self.memcmp()?),
            Memchr => address(self.memchr()?),
            Strlen => Word(self.text()?.len() as i64),
            Strcmp => Word(compare(&self.text()?, &self.text()?)),
            Strncmp => {
                let (left, right, most) = (self.pointer()?, self.pointer()?, self.word()?);
                Word(compare(&self.string_at(left, most)?, &self.string_at(right, most)?))
            }
            Strcasecmp => Word(compare(
                &self.text()?.to_ascii_lowercase(),
                &self.text()?.to_ascii_lowercase(),
            )),
            Strcpy | Stpcpy | Strncpy | Strcat | Strncat => {
                let appends = matches!(routine, Strcat | Strncat);
                let (start, end) =
                    self.copy_string(appends, matches!(routine, Strncpy | Strncat))?;
                address(if routine == Stpcpy { end.0 } else { start.0 })
            }
            Strchr => address(self.strchr()?),
            Strrchr => {
                address(self.search(|call, text| Ok(memchr::memrchr(call.word()? as u8, text)))?)
            }
            Strstr => {
                address(self.search(|call, text| Ok(memchr::memmem::find(text, &call.text()?)))?)
            }
            Strdup => {
                let text = self.text()?;
                let copy = self.allocate(text.len() as u64 + 1)?;
                if copy != 0 {
                    self.store_string(Addr(copy), &text)?;
                }
                address(copy)
            }
            Strtok => address(self.strtok()?),
            Strspn | Strcspn => {
                let (start, has) = (self.pointer()?, self.byte_set()?);
                Word(self.skip(start, |byte| has(byte) == (routine == Strspn))?.since(start))
            }
            Atoi | Atol => {
                let places = (self.pointer()?, Addr(0));
                let number = self.strtol(places, 10, true)?;
                if routine == Atoi { Word((number as i32).into()) } else { address(number) }
            }
            Strtol | Strtoul => {
                let (places, base) = ((self.pointer()?, self.pointer()?), self.int()?);
                address(self.strtol(places, base, routine == Strtol)?)
            }
            Atof | Strtod => {
                let start = self.pointer()?;
                let end = if routine == Atof { Addr(0) } else { self.pointer()? };
                Double(self.strtod((start, end))?)
            }

            Isalpha => self.is(u8::is_ascii_alphabetic)?,
            Isdigit => self.is(u8::is_ascii_digit)?,
            Isalnum => self.is(u8::is_ascii_alphanumeric)?,
            Isspace => self.is(|byte| is_space(*byte))?,
            Isupper => self.is(u8::is_ascii_uppercase)?,
            Islower => self.is(u8::is_ascii_lowercase)?,
            Ispunct => self.is(u8::is_ascii_punctuation)?,
            Isprint => self.is(|byte| (b' '..=b'~').contains(byte))?,
            Isxdigit => self.is(u8::is_ascii_hexdigit)?,
            Iscntrl => self.is(u8::is_ascii_control)?,
            Toupper | Tolower => {
                let code = self.int()?;
                let change = if routine == Toupper {
                    u8::to_ascii_uppercase
                } else {
                    u8::to_ascii_lowercase
                };
                Word(u8::try_from(code).map_or(code.into(), |byte| change(&byte).into()))
            }

            Labs if self.word_size() == 8 => Word((self.word()? as i64).wrapping_abs()),
            Abs | Labs => Word(self.int()?.wrapping_abs().into()),
            Rand => {
                self.course.seed = self.course.seed.wrapping_mul(1_103_515_245).wrapping_add(12345);
                Word((self.course.seed >> 16 & 0x7fff).into())
            }
            Srand => self.word().map(|seed| self.course.seed = seed as u32).map(|()| Nothing)?,
            Time => {
                let place = self.pointer()?;
                if place.0 != 0 {
                    self.store_number(place, TIME, self.word_size())?;
                }
                address(TIME)
            }
            Mul | Umul => {
                let (a, b) = (self.int()?, self.int()?);
                let product = match routine {
                    Mul => (i64::from(a) * i64::from(b)) as u64,
                    _ => u64::from(a as u32) * u64::from(b as u32),
                };
                Pair(product, product >> 32)
            }
            Div => Word(self.int()?.wrapping_div(divisor(self.int()?)?).into()),
            Rem => Word(self.int()?.wrapping_rem(divisor(self.int()?)?).into()),
            Udiv => address(self.word()? / divisor(self.word()?)?),
            Urem => address(self.word()? % divisor(self.word()?)?),
            LongMul => halves(self.long_long()?.wrapping_mul(self.long_long()?)),
            LongDiv | LongRem => {
                let (a, b) = (self.long_long()? as i64, divisor(self.long_long()? as i64)?);
                halves(if routine == LongDiv { a.wrapping_div(b) } else { a.wrapping_rem(b) } as u64)
            }
            LongUdiv => halves(self.long_long()? / divisor(self.long_long()?)?),
            LongUrem => halves(self.long_long()? % divisor(self.long_long()?)?),
            LongToDouble => Double(self.long_long()? as i64 as f64),
            DoubleToLong => halves(self.double()? as i64 as u64),
            Sqrt => Double(libm::sqrt(self.double()?)),
            Pow => Double(libm::pow(self.double()?, self.double()?)),
            Exp => Double(libm::exp(self.double()?)),
            Log => Double(libm::log(self.double()?)),
            Log10 => Double(libm::log10(self.double()?)),
            Sin => Double(libm::sin(self.double()?)),
            Cos => Double(libm::cos(self.double()?)),
            Tan => Double(libm::tan(self.double()?)),
            Atan => Double(libm::atan(self.double()?)),
            Atan2 => Double(libm::atan2(self.double()?, self.double()?)),
            Fabs => Double(self.double()?.abs()),
            Floor => Double(self.double()?.floor()),
            Ceil => Double(self.double()?.ceil()),
            Fmod => Double(libm::fmod(self.double()?, self.double()?)),

            WriteInt => {
                let text = self.int()?.to_string();
                self.put(STDOUT, text.as_bytes()).map(|_| Nothing)?
            }
            PrintFloat => {
                let value = f32::from_bits(self.hardware.cpu.fpu.word(F0));
                self.put(STDOUT, &two_decimals(value.into())).map(|_| Nothing)?
            }
            ReadInt => Word(self.read_int()?),
            InputInt => self.input(b"%d", "an integer", |word| Word(word.into()))?,
            InputFloat => self.input(b"%f", "a number", |word| Single(word as u32))?,
        })
    }

    /// A routine that hands its `count` arguments to the kernel.
    fn system_call(&mut self, number: u64, count: usize) -> Result<Outcome> {
        let mut arguments = [0; 3];
        for argument in &mut arguments[..count] {
            *argument = self.word()?;
        }
        self.system_or_minus_one(number, arguments).map(Word)
    }

    fn is(&mut self, test: fn(&u8) -> bool) -> Result<Outcome> {
        Ok(Word(u8::try_from(self.int()?).is_ok_and(|byte| test(&byte)).into()))
    }

    /// Reads a value, and ends the program if there is none.
    fn input(&mut self, format: &[u8], what: &str, give: fn(i32) -> Outcome) -> Result<Outcome> {
        Ok(match self.scan_word(format)? {
            Ok(word) => give(word),
            Err(-1) => Outcome::Exit(0),
            Err(_) => {
                self.put(STDERR, format!("the input is not {what}\n").as_bytes())?;
                Outcome::Exit(1)
            }
        })
    }
}
