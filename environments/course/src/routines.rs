//! What each routine of the library does. Only its result registers change.

use Outcome::{Double, Nothing, Pair, Single, Word};
use sparcwalk_isa::FloatReg;
use sparcwalk_linux::SystemCall;
use sparcwalk_program::Routine::{self, *};
use sparcwalk_simulator::{Cause, Exception};

use crate::{
    call::{Call, Result},
    files::error_text,
    getopt::Style,
    heap::Static,
    numbers::is_space,
    printf::decimals,
    scanf::scan,
    stdio::{self, STDERR, STDIN, STDOUT},
    strings::{Form, compare},
};

const SIGABRT: u8 = 6;
/// What `system` gives when it finds no shell: the wait status of `exit(127)`.
const NO_SHELL: i64 = 127 << 8;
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

fn address(value: u64) -> Outcome {
    Word(value as i64)
}

fn halves(value: u64) -> Outcome {
    Pair(value >> 32, value)
}

fn single(value: f32) -> Outcome {
    // A NaN's bits depend on the host.
    Single(if value.is_nan() { u32::MAX >> 1 } else { value.to_bits() })
}

fn divisor<T: PartialEq + Default>(value: T) -> Result<T> {
    if value == T::default() { Err(Exception::DivisionByZero.into()) } else { Ok(value) }
}

impl Call<'_> {
    /// Gives the exit status if the routine ends the program.
    pub fn routine(&mut self, routine: Routine) -> Result<Option<u8>> {
        let outcome = self.perform(routine)?;
        self.update_file();
        match outcome {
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
            Printf | Fprintf | PrintfChecked | FprintfChecked | Vprintf | Vfprintf => {
                let has_file = matches!(routine, Fprintf | FprintfChecked | Vfprintf);
                let descriptor = if has_file { self.file()? } else { STDOUT };
                // The checked forms take more before the format, to no purpose here.
                self.course.effects.arguments +=
                    u32::from(matches!(routine, PrintfChecked | FprintfChecked));
                let text = self.format(matches!(routine, Vprintf | Vfprintf))?;
                Word(self.put(descriptor, &text)?)
            }
            Sprintf | Snprintf | SprintfChecked | SnprintfChecked | Vsprintf | Vsnprintf => {
                let target = self.pointer()?;
                let is_bounded = matches!(routine, Snprintf | SnprintfChecked | Vsnprintf);
                let room = if is_bounded { self.word()? } else { u64::MAX };
                self.course.effects.arguments +=
                    2 * u32::from(matches!(routine, SprintfChecked | SnprintfChecked));
                let text = self.format(matches!(routine, Vsprintf | Vsnprintf))?;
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
            Putchar | Fputc | Flsbuf => {
                let byte = self.word()? as u8;
                let descriptor = if routine == Putchar { STDOUT } else { self.file()? };
                Word(if self.put(descriptor, &[byte])? < 0 { -1 } else { byte.into() })
            }
            Getchar | Fgetc | Filbuf => {
                let descriptor = if routine == Getchar { STDIN } else { self.file()? };
                Word(self.get_char(descriptor)?)
            }
            Ungetc => {
                let (byte, descriptor) = (self.int()?, self.file()?);
                if byte != -1 {
                    let stream = self.stream(descriptor);
                    (stream.ahead, stream.has_ended) = (Some(byte as u8), false);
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
            Ferror => Word(self.file().map(|file| self.stream(file).has_failed)?.into()),
            Clearerr => {
                let stream = self.file().map(|file| self.stream(file))?;
                (stream.has_ended, stream.has_failed) = (false, false);
                Nothing
            }
            Fileno => address(self.file()?),
            Getline => Word(self.getline()?),
            Fdopen => address(self.word().and_then(|descriptor| self.fdopen(descriptor))?),
            Freopen => address(self.freopen()?),
            Strerror => {
                let errno = self.int()? as u64;
                address(self.store_static(Static::ErrorText(errno), error_text(errno).as_bytes())?)
            }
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
                Word(self.system_or_minus_one(SystemCall::Open, &arguments)?)
            }
            Creat => self.system_call(SystemCall::Creat, 2)?,
            Read => {
                let (descriptor, buffer, most) = (self.word()?, self.pointer()?, self.word()?);
                let count =
                    self.system_or_minus_one(SystemCall::Read, &[descriptor, buffer.0, most])?;
                self.course.effects.stored.push(buffer..buffer.plus(count.max(0) as u64));
                Word(count)
            }
            Write => self.system_call(SystemCall::Write, 3)?,
            Close => self.system_call(SystemCall::Close, 1)?,
            Lseek => self.system_call(SystemCall::Lseek, 3)?,
            Dup => self.system_call(SystemCall::Dup, 1)?,
            Dup2 => self.system_call(SystemCall::Dup2, 2)?,
            Unlink => self.system_call(SystemCall::Unlink, 1)?,
            Rename => self.system_call(SystemCall::Rename, 2)?,
            Access => self.system_call(SystemCall::Access, 2)?,
            Getpid => self.system_call(SystemCall::Getpid, 0)?,
            Isatty => Word(self.isatty()?.into()),
            Stat => Word(self.stat(SystemCall::Stat64)?),
            Fstat => Word(self.stat(SystemCall::Fstat64)?),
            System if self.word()? == 0 => Word(0),
            System => {
                self.console.notice("`system` runs nothing, as a guest has no shell");
                Word(NO_SHELL)
            }
            // A guest's environment is empty.
            Getenv => self.text().map(|_| Word(0))?,
            Setlocale => {
                let (_, name) = (self.int()?, self.optional_text()?);
                let is_known = matches!(&name[..], b"" | b"C" | b"POSIX");
                address(if is_known { self.store_static(Static::Locale, b"C")? } else { 0 })
            }
            // It is there to run the constructors, which `_start` has done.
            SunosMain => Nothing,
            Getopt => Word(self.getopt(Style::Short)?),
            PosixGetopt => Word(self.getopt(Style::Posix)?),
            GetoptLong => Word(self.getopt(Style::Long)?),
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
            Bcopy => {
                let (source, target, length) = (self.pointer()?, self.pointer()?, self.word()?);
                self.copy(target, source, length).map(|()| Nothing)?
            }
            Sbrk => {
                let change = self.word().map(|it| self.signed(it))?;
                self.move_break(|end| end.wrapping_add_signed(change))?.map_or(Word(-1), address)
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
            Strcmp | Strcasecmp | Strncmp | Strncasecmp => {
                let (left, right) = (self.pointer()?, self.pointer()?);
                let most =
                    if matches!(routine, Strncmp | Strncasecmp) { self.word()? } else { u64::MAX };
                let mut texts = [self.string_at(left, most)?, self.string_at(right, most)?];
                if matches!(routine, Strcasecmp | Strncasecmp) {
                    texts.iter_mut().for_each(|text| text.make_ascii_lowercase());
                }
                Word(compare(&texts[0], &texts[1]))
            }
            Strnlen | Strndup => {
                let (start, most) = (self.pointer()?, self.word()?);
                let text = self.string_at(start, most)?;
                address(if routine == Strnlen { text.len() as u64 } else { self.duplicate(&text)? })
            }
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
            Strdup => address(self.text().and_then(|text| self.duplicate(&text))?),
            Strtok | StrtokR => address(self.strtok(routine == StrtokR)?),
            Strpbrk => {
                let (start, has) = (self.pointer()?, self.byte_set()?);
                let end = self.skip(start, |byte| !has(byte))?;
                address(if self.load_number(end, 1)? == 0 { 0 } else { end.0 })
            }
            Strspn | Strcspn => {
                let (start, has) = (self.pointer()?, self.byte_set()?);
                Word(self.skip(start, |byte| has(byte) == (routine == Strspn))?.since(start))
            }
            Atoi => Word((self.strtol(Form::Ato, self.word_size(), true)? as i32).into()),
            Atol => address(self.strtol(Form::Ato, self.word_size(), true)?),
            Strtol | Strtoul => {
                address(self.strtol(Form::Strto, self.word_size(), routine == Strtol)?)
            }
            Atoll => self.strtol(Form::Ato, 8, true).map(|it| self.wide(it))?,
            Strtoll | Strtoull => {
                self.strtol(Form::Strto, 8, routine == Strtoll).map(|it| self.wide(it))?
            }
            Strtof => single(self.strtod(Form::Strto)?),
            Atof => Double(self.strtod(Form::Ato)?),
            Strtod => Double(self.strtod(Form::Strto)?),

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
            Isgraph => self.is(u8::is_ascii_graphic)?,
            Isblank => self.is(|byte| b" \t".contains(byte))?,
            Isascii => self.is(u8::is_ascii)?,
            Toupper => self.change_case(u8::to_ascii_uppercase)?,
            Tolower => self.change_case(u8::to_ascii_lowercase)?,

            Labs if self.word_size() == 8 => Word((self.word()? as i64).wrapping_abs()),
            Abs | Labs => Word(self.int()?.wrapping_abs().into()),
            Llabs => self.long_long().map(|it| self.wide((it as i64).unsigned_abs()))?,
            Rand => Word(self.course.generators.rand().into()),
            Random => Word(self.course.generators.random().into()),
            Drand48 => Double(self.course.generators.rand48() as f64 / (1u64 << 48) as f64),
            Lrand48 => address(self.course.generators.rand48() >> 17),
            Srand | Srandom | Srand48 => {
                let (seed, generators) = (self.word()? as u32, &mut self.course.generators);
                match routine {
                    Srand => generators.seed_rand(seed),
                    Srandom => generators.seed_random(seed),
                    _ => generators.seed_rand48(seed),
                }
                Nothing
            }
            Time => address(self.time()?),
            Clock => address(self.clock()?),
            Gettimeofday => self.gettimeofday().map(|()| Word(0))?,
            Difftime => {
                let (end, start) = (self.word()?, self.word()?);
                Double(self.signed(end) as f64 - self.signed(start) as f64)
            }
            Gmtime => address(self.gmtime()?),
            Mktime => Word(self.mktime()?),
            Asctime => address(self.asctime()?),
            Ctime => address(self.ctime()?),
            Strftime => address(self.strftime()?),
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
            LongToSingle => single(self.long_long()? as i64 as f32),
            SingleToLong => halves(self.single()? as i64 as u64),
            UnsignedToDouble => Double(self.long_long()? as f64),
            UnsignedToSingle => single(self.long_long()? as f32),
            DoubleToUnsigned => halves(self.double()? as u64),
            SingleToUnsigned => halves(self.single()? as u64),
            LongShiftLeft => halves(self.long_long()?.wrapping_shl(self.word()? as u32)),
            UnsignedShiftRight => halves(self.long_long()?.wrapping_shr(self.word()? as u32)),
            LongShiftRight => {
                halves((self.long_long()? as i64).wrapping_shr(self.word()? as u32) as u64)
            }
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
            Asin => Double(libm::asin(self.double()?)),
            Acos => Double(libm::acos(self.double()?)),
            Sinh => Double(libm::sinh(self.double()?)),
            Cosh => Double(libm::cosh(self.double()?)),
            Tanh => Double(libm::tanh(self.double()?)),
            Log2 => Double(libm::log2(self.double()?)),
            Cbrt => Double(libm::cbrt(self.double()?)),
            Round => Double(libm::round(self.double()?)),
            Trunc => Double(libm::trunc(self.double()?)),
            Rint => Double(libm::rint(self.double()?)),
            Hypot => Double(libm::hypot(self.double()?, self.double()?)),
            Fmin => Double(libm::fmin(self.double()?, self.double()?)),
            Fmax => Double(libm::fmax(self.double()?, self.double()?)),
            Ldexp => Double(libm::ldexp(self.double()?, self.int()?)),
            Modf => {
                let ((fraction, whole), place) = (libm::modf(self.double()?), self.pointer()?);
                self.store_number(place, whole.to_bits(), 8).map(|()| Double(fraction))?
            }
            Frexp => {
                let ((fraction, power), place) = (libm::frexp(self.double()?), self.pointer()?);
                self.store_number(place, power as u64, 4).map(|()| Double(fraction))?
            }
            Powf => single(libm::powf(self.single()?, self.single()?)),
            Sqrtf => single(libm::sqrtf(self.single()?)),
            Fabsf => single(libm::fabsf(self.single()?)),
            Expf => single(libm::expf(self.single()?)),
            Logf => single(libm::logf(self.single()?)),
            Sinf => single(libm::sinf(self.single()?)),
            Cosf => single(libm::cosf(self.single()?)),
            Floorf => single(libm::floorf(self.single()?)),
            Ceilf => single(libm::ceilf(self.single()?)),
            Roundf => single(libm::roundf(self.single()?)),

            WriteInt => {
                let text = self.int()?.to_string();
                self.put(STDOUT, text.as_bytes()).map(|_| Nothing)?
            }
            PrintFloat => {
                let value = f32::from_bits(self.hardware.cpu.fpu.word(F0));
                self.put(STDOUT, &decimals(2, value.into())).map(|_| Nothing)?
            }
            WriteFloat => {
                let value = self.single()?;
                self.put(STDOUT, &decimals(6, value.into())).map(|_| Nothing)?
            }
            ReadInt => Word(self.scan_word(b"%d")?.unwrap_or(0).into()),
            ReadFloat => Single(self.scan_word(b"%f")?.unwrap_or(0) as u32),
            InputInt => self.input(b"%d", "an integer", |word| Word(word.into()))?,
            InputFloat => self.input(b"%f", "a number", |word| Single(word as u32))?,
        })
    }

    /// A routine that hands its `count` arguments to the kernel.
    fn system_call(&mut self, number: SystemCall, count: usize) -> Result<Outcome> {
        let arguments: Vec<u64> = (0..count).map(|_| self.word()).collect::<Result<_>>()?;
        self.system_or_minus_one(number, &arguments).map(Word)
    }

    /// A `long long`.
    fn wide(&self, value: u64) -> Outcome {
        if self.word_size() == 8 { address(value) } else { halves(value) }
    }

    fn is(&mut self, test: fn(&u8) -> bool) -> Result<Outcome> {
        Ok(Word(u8::try_from(self.int()?).is_ok_and(|byte| test(&byte)).into()))
    }

    fn change_case(&mut self, change: fn(&u8) -> u8) -> Result<Outcome> {
        let code = self.int()?;
        Ok(Word(u8::try_from(code).map_or(code.into(), |byte| change(&byte).into())))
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
