//! The entries of a jar.

use std::borrow::Cow;
use std::io::Cursor;

use zip::ZipArchive;
use zip::result::ZipError;

use super::folder::read_within;
use crate::ClassError;
use crate::error::{Cause, Checked, ensure};
use crate::limits::{FILE_BYTES, JAR_BYTES, JAR_ENTRIES};

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const DIRECTORY_ENTRY: &[u8] = b"PK\x01\x02";

pub struct Jar {
    label: String,
    archive: ZipArchive<Cursor<Cow<'static, [u8]>>>,
    inflated: usize,
}

impl Jar {
    pub fn new(label: String, bytes: Cow<'static, [u8]>) -> Result<Jar, ClassError> {
        // The archive reads its whole directory at once, so its entries are counted first.
        if memchr::memmem::find_iter(&bytes, DIRECTORY_ENTRY).nth(JAR_ENTRIES).is_some() {
            return Err(ClassError::new(label, Cause::TooManyEntries));
        }
        match ZipArchive::new(Cursor::new(bytes)) {
            Ok(archive) => Ok(Jar { label, archive, inflated: 0 }),
            Err(error) => Err(ClassError::new(label, Cause::NotJar(error.to_string()))),
        }
    }

    /// How messages name an entry.
    pub fn label_of(&self, entry: &str) -> String {
        format!("{}!/{entry}", self.label)
    }

    pub fn read(&mut self, entry: &str) -> Result<Option<Vec<u8>>, ClassError> {
        self.inflate(entry).map_err(|cause| ClassError::new(self.label_of(entry), cause))
    }

    fn inflate(&mut self, entry: &str) -> Checked<Option<Vec<u8>>> {
        let file = match self.archive.by_name(entry) {
            Err(ZipError::FileNotFound) => return Ok(None),
            found => found.map_err(|error| Cause::Unreadable(error.to_string()))?,
        };
        ensure!(self.inflated <= JAR_BYTES, Cause::InflatesTooFar);
        let mut bytes = Vec::new();
        let outcome = read_within(file, FILE_BYTES, &mut bytes);
        self.inflated += bytes.len();
        outcome.map(|()| Some(bytes))
    }

    /// The classes that it seems to hold, by name.
    pub fn classes(&self) -> Vec<String> {
        let entries = self.archive.file_names().filter_map(Result::ok);
        let mut names: Vec<_> =
            entries.filter_map(|entry| Some(entry.strip_suffix(".class")?.to_owned())).collect();
        names.retain(|name| !name.starts_with("META-INF/") && name != "module-info");
        names.sort();
        names
    }

    /// The `Main-Class` of its manifest, in internal form.
    pub fn main_class(&mut self) -> Result<Option<String>, ClassError> {
        let Some(manifest) = self.read(MANIFEST)? else { return Ok(None) };
        // A long value goes on after a line break and a space, even within a character.
        let mut lines: Vec<Vec<u8>> = Vec::new();
        let parts = manifest.split(|byte| *byte == b'\n');
        let parts = parts.map(|part| part.strip_suffix(b"\r").unwrap_or(part));
        let parts = parts.flat_map(|part| part.split(|byte| *byte == b'\r'));
        // The main section ends at the first blank line.
        for part in parts.take_while(|part| !part.is_empty()) {
            match (part.strip_prefix(b" "), lines.last_mut()) {
                (Some(rest), Some(line)) => line.extend(rest),
                _ => lines.push(part.to_vec()),
            }
        }
        Ok(lines.iter().find_map(|line| {
            let line = String::from_utf8_lossy(line);
            let (key, value) = line.trim_start_matches('\u{feff}').split_once(':')?;
            key.eq_ignore_ascii_case("Main-Class").then(|| value.trim().replace('.', "/"))
        }))
    }
}
