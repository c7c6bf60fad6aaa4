//! The `.dwo` files into which `-gsplit-dwarf` moves all of a unit but its lines.

use std::path::{Path, PathBuf};

use gimli::{BigEndian, Dwarf, Reader as _};
use object::{Object, ObjectSection};
use sparcwalk_files::{Granted, read_file};

use super::{DebugInfo, Reader, check_size};

pub(super) struct Split {
    pub dwarf: Dwarf<Reader>,
    pub unit: gimli::Unit<Reader>,
}

impl DebugInfo {
    /// Lets it read the `.dwo` files of split DWARF, if they lie under one of `folders`.
    pub fn searching(self, folders: &[PathBuf]) -> DebugInfo {
        DebugInfo { folders: Granted::new(folders), ..self }
    }

    /// The folders in which it looks for `.dwo` files.
    pub fn folders(&self) -> &[PathBuf] {
        self.folders.places()
    }

    pub(super) fn split_name(&self, skeleton: &gimli::Unit<Reader>) -> Option<String> {
        skeleton.dwo_id?;
        let name = self.dwarf.attr_string(skeleton, skeleton.dwo_name().ok()??).ok()?;
        Some(name.to_string_lossy().ok()?.into_owned())
    }

    /// Looks where the compiler wrote the file, and then in each folder.
    pub(super) fn open_split(&self, skeleton: &gimli::Unit<Reader>) -> Option<Split> {
        let name = PathBuf::from(self.split_name(skeleton)?);
        let built_in = skeleton.comp_dir.as_ref().and_then(|it| it.to_string_lossy().ok());
        let as_built = Path::new(built_in.as_deref().unwrap_or_default()).join(&name);
        let last = name.file_name()?;
        let moved =
            self.folders().iter().flat_map(|folder| [folder.join(&name), folder.join(last)]);
        ([as_built].into_iter().chain(moved))
            .filter_map(|path| path.canonicalize().ok())
            .filter(|path| self.folders.admit(path).is_ok())
            .find_map(|path| self.read_split(&read_file(&path).ok()?, skeleton))
    }

    /// `None` unless it comes from the same compilation as the skeleton.
    fn read_split(&self, bytes: &[u8], skeleton: &gimli::Unit<Reader>) -> Option<Split> {
        let file = object::File::parse(bytes).ok()?;
        check_size(&file).ok()?;
        let mut dwarf = Dwarf::load(|id| {
            let section = id.dwo_name().and_then(|name| file.section_by_name(name));
            let bytes = section.and_then(|it| it.uncompressed_data().ok()).unwrap_or_default();
            let is_admitted = self.budget.admits::<u8>(bytes.len());
            is_admitted.then(|| Reader::new(bytes.into(), BigEndian)).ok_or(())
        })
        .ok()?;
        dwarf.make_dwo(&self.dwarf);
        let mut headers = dwarf.units();
        let mut unit = std::iter::from_fn(|| headers.next().ok()?)
            .take(MOST_UNITS)
            .find_map(|header| dwarf.unit(header).ok().filter(|it| it.dwo_id == skeleton.dwo_id))?;
        unit.copy_relocated_attributes(skeleton);
        Some(Split { dwarf, unit })
    }
}

/// A file holds one compilation unit, perhaps after units of types.
const MOST_UNITS: usize = 4096;
