//! Makes a class file safe to hand to cafebabe.
//!
//! That parser follows constants, annotations and nested attributes to any depth, and panics on
//! a descriptor that is not Unicode. So the constants are checked first, and every attribute that
//! a runtime has no use for is dropped unread.

use crate::ConstantIndex;
use crate::error::{Cause, Checked, ensure};
use crate::limits::{TEXT_BYTES, VERSIONS};

pub const MAGIC: [u8; 4] = [0xca, 0xfe, 0xba, 0xbe];

const OF_CLASS: &[&str] = &["SourceFile", "BootstrapMethods", "InnerClasses"];
const OF_FIELD: &[&str] = &["ConstantValue"];
const OF_METHOD: &[&str] = &["Code"];
const OF_CODE: &[&str] = &["StackMapTable", "LineNumberTable", "LocalVariableTable"];

/// A class file that has passed.
pub struct Screened {
    pub bytes: Vec<u8>,
    /// The index of each constant that cafebabe lists, which it does not give.
    pub indexes: Vec<ConstantIndex>,
    /// No less than its names and strings, each counted as often as it is mentioned.
    pub text: usize,
}

pub fn screen(bytes: &[u8]) -> Checked<Screened> {
    ensure!(bytes.starts_with(&MAGIC), Cause::BadMagic);
    let mut input = Input(&bytes[MAGIC.len()..]);
    check_version(input.number()?, input.number()?)?;
    let pool = read_pool(&mut input)?;
    let sizes = text_sizes(&pool)?;
    let listed = |index: &u16| pool[usize::from(*index)].level.is_some_and(|level| level > 0);
    let indexes = (0..pool.len() as u16).filter(listed).collect();
    let output = bytes[..bytes.len() - input.0.len()].to_vec();
    let mut copier = Copier { pool, text: sizes.iter().sum(), sizes, output };
    copier.class(&mut input)?;
    ensure!(copier.text <= TEXT_BYTES, Cause::TooMuchText);
    Ok(Screened { bytes: copier.output, indexes, text: copier.text })
}

fn check_version(minor: u16, major: u16) -> Checked {
    ensure!(VERSIONS.contains(&major), Cause::Version(major));
    ensure!(minor != u16::MAX, Cause::Preview(major));
    ensure!(minor == 0 || major < 56, Cause::MinorVersion(major, minor));
    Ok(())
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, length: usize) -> Checked<&'a [u8]> {
        self.0.split_off(..length).ok_or(Cause::Truncated)
    }

    fn number(&mut self) -> Checked<u16> {
        self.take(2).map(number)
    }

    fn length(&mut self) -> Checked<usize> {
        Ok(usize::from(self.number()?) << 16 | usize::from(self.number()?))
    }
}

fn number(bytes: &[u8]) -> u16 {
    u16::from_be_bytes([bytes[0], bytes[1]])
}

/// A constant.
#[derive(Default)]
struct Entry<'a> {
    /// It may refer only to lower levels, of which text is 0. `None` in an unused place.
    level: Option<u8>,
    text: &'a [u8],
    references: &'a [u8],
    /// It is text that only a string may hold, or else a string.
    may_break_unicode: bool,
}

fn read_pool<'a>(input: &mut Input<'a>) -> Checked<Vec<Entry<'a>>> {
    let count = usize::from(input.number()?);
    let mut pool = vec![Entry::default()];
    while pool.len() < count {
        let tag = input.take(1)?[0];
        // The level, the bytes of plain data, and the references after them (JVMS 4.4).
        let (level, data, references) = match tag {
            1 => (0, usize::from(input.number()?), 0),
            3 | 4 => (1, 4, 0),
            5 | 6 => (1, 8, 0),
            7 | 8 | 16 | 19 | 20 => (1, 0, 1),
            12 => (1, 0, 2),
            9..=11 => (2, 0, 2),
            17 | 18 => (2, 2, 1),
            15 => (3, 1, 1),
            _ => return Err(Cause::UnknownTag(pool.len(), tag)),
        };
        let data = input.take(data)?;
        let text = if tag == 1 { data } else { &[] };
        pool.push(Entry {
            level: Some(level),
            text,
            references: input.take(2 * references)?,
            may_break_unicode: tag == 8 || cesu8::from_java_cesu8(text).is_err(),
        });
        if matches!(tag, 5 | 6) {
            pool.push(Entry::default());
        }
    }
    ensure!(pool.len() == count, Cause::PoolOverrun(count));
    Ok(pool)
}

/// How much text each constant stands for, once its references are checked and followed.
fn text_sizes(pool: &[Entry]) -> Checked<Vec<usize>> {
    let mut sizes: Vec<usize> = pool.iter().map(|entry| entry.text.len()).collect();
    for level in 1..=3 {
        for (index, entry) in pool.iter().enumerate().filter(|(_, it)| it.level == Some(level)) {
            for target in entry.references.chunks(2).map(number).map(usize::from) {
                let fits = pool.get(target).is_some_and(|target| {
                    target.level.is_some_and(|lower| lower < level)
                        && (entry.may_break_unicode || !target.may_break_unicode)
                });
                ensure!(fits, Cause::BadReference(index, target));
                sizes[index] += sizes[target];
            }
        }
    }
    Ok(sizes)
}

/// Copies what follows the constants.
struct Copier<'a> {
    pool: Vec<Entry<'a>>,
    sizes: Vec<usize>,
    /// No less than the text that has been mentioned so far.
    text: usize,
    output: Vec<u8>,
}

impl Copier<'_> {
    /// Copies bytes of which any pair may be the index of a constant.
    fn copy(&mut self, bytes: &[u8]) {
        let mentioned =
            bytes.windows(2).filter_map(|pair| self.sizes.get(usize::from(number(pair))));
        self.text += mentioned.sum::<usize>();
        self.output.extend(bytes);
    }

    fn count(&mut self, input: &mut Input) -> Checked<usize> {
        let count = input.number()?;
        self.output.extend(count.to_be_bytes());
        Ok(count.into())
    }

    fn class(&mut self, input: &mut Input) -> Checked {
        self.copy(input.take(6)?);
        let interfaces = self.count(input)?;
        self.copy(input.take(2 * interfaces)?);
        for wanted in [OF_FIELD, OF_METHOD] {
            for _ in 0..self.count(input)? {
                self.copy(input.take(6)?);
                self.attributes(input, wanted)?;
            }
        }
        self.attributes(input, OF_CLASS)?;
        ensure!(input.0.is_empty(), Cause::TrailingBytes);
        Ok(())
    }

    fn attributes(&mut self, input: &mut Input, wanted: &[&str]) -> Checked {
        let count_at = self.output.len();
        let mut kept = Vec::new();
        for _ in 0..self.count(input)? {
            let index = input.number()?;
            let length = input.length()?;
            let body = input.take(length)?;
            let name = self.pool.get(usize::from(index)).filter(|entry| entry.level == Some(0));
            let name = name.ok_or(Cause::UnnamedAttribute)?.text;
            let Some(&name) = wanted.iter().find(|wanted| wanted.as_bytes() == name) else {
                continue;
            };
            let may_repeat = matches!(name, "LineNumberTable" | "LocalVariableTable");
            ensure!(may_repeat || !kept.contains(&name), Cause::RepeatedAttribute(name.to_owned()));
            kept.push(name);
            self.output.extend(index.to_be_bytes());
            self.output.extend([0; 4]);
            let start = self.output.len();
            match name {
                "Code" => self.code(Input(body))?,
                "LineNumberTable" => self.output.extend(body),
                _ => self.copy(body),
            }
            let length = (self.output.len() - start) as u32;
            self.output[start - 4..start].copy_from_slice(&length.to_be_bytes());
        }
        self.output[count_at..][..2].copy_from_slice(&(kept.len() as u16).to_be_bytes());
        Ok(())
    }

    fn code(&mut self, mut input: Input) -> Checked {
        self.output.extend(input.take(4)?);
        let length = input.length()?;
        self.output.extend((length as u32).to_be_bytes());
        self.output.extend(input.take(length)?);
        let handlers = self.count(&mut input)?;
        self.copy(input.take(8 * handlers)?);
        self.attributes(&mut input, OF_CODE)?;
        ensure!(input.0.is_empty(), Cause::CodeAttributeTooLong);
        Ok(())
    }
}
