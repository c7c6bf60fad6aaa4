//! What the program headers say.

use std::ops::Range;

use object::{
    BigEndian, elf,
    read::elf::{FileHeader, ProgramHeader, SectionHeader},
};
use sparcwalk_executable::{ElfFacts, Permissions, Segment};
use sparcwalk_files::FILE_LIMIT;
use sparcwalk_isa::Addr;

use super::{ElfDamage, ElfError, ElfFile, ElfLimit, ElfPart, SegmentProblem};
use crate::limits::{ELF_MEMORY_BYTES, ELF_SEGMENTS};

impl<Header: FileHeader<Endian = BigEndian>> ElfFile<'_, Header> {
    pub(super) fn segments(&self) -> Result<Vec<Segment>, ElfError> {
        let mut headers: Vec<_> = self.headers_of(elf::PT_LOAD).collect();
        if headers.len() > ELF_SEGMENTS {
            return Err(ElfError::TooLarge(ElfLimit::Segments));
        }
        headers.sort_by_key(|header| address_of(*header));
        let mut segments: Vec<Segment> = Vec::new();
        let (mut memory, mut copied) = (0u64, 0);
        for header in headers {
            let (address, size) = (address_of(header), header.p_memsz(BigEndian).into());
            let bad = |problem| Err(ElfError::BadSegment { address, problem });
            if header.p_filesz(BigEndian).into() > size {
                return bad(SegmentProblem::LargerInFile);
            }
            if size == 0 {
                continue;
            }
            if address.0.checked_add(size).is_none_or(|end| self.arch.truncate(end) != end) {
                return bad(SegmentProblem::Wraps);
            }
            memory = memory.saturating_add(size);
            if memory > ELF_MEMORY_BYTES {
                return bad(SegmentProblem::TooMuchMemory);
            }
            if segments.last().is_some_and(|last| last.address.plus(last.size) > address) {
                return bad(SegmentProblem::Overlaps);
            }
            let bytes = match header.p_filesz(BigEndian).into() {
                0 => &[],
                _ => header
                    .data(BigEndian, self.bytes)
                    .map_err(|_| ElfError::Truncated(ElfPart::Segment))?,
            };
            copied += bytes.len();
            if copied > FILE_LIMIT.min(2 * self.bytes.len()) {
                return bad(SegmentProblem::RepeatsBytes);
            }
            segments.push(Segment {
                address,
                bytes: bytes.to_vec(),
                size,
                permissions: permissions_of(header),
            });
        }
        if segments.is_empty() {
            return Err(ElfError::Damaged(ElfDamage::NoSegments));
        }
        Ok(segments)
    }

    pub(super) fn facts(&self) -> Result<ElfFacts, ElfError> {
        let interpreter = match self.headers_of(elf::PT_INTERP).next() {
            Some(header) => header.interpreter(BigEndian, self.bytes)?,
            None => None,
        };
        let stack = self.headers_of(elf::PT_GNU_STACK).next();
        Ok(ElfFacts {
            header_address: self.address_of_offset(self.header.e_phoff(BigEndian).into()),
            header_size: self.header.e_phentsize(BigEndian),
            header_count: self.header.e_phnum(BigEndian),
            position_independent: self.header.e_type(BigEndian) == elf::ET_DYN,
            interpreter: interpreter.map(|path| String::from_utf8_lossy(path).into_owned()),
            // On SPARC, Linux lets a program that does not say run code on its stack.
            executable_stack: stack.is_none_or(|header| permissions_of(header).execute),
            load_addresses: (self.headers_of(elf::PT_LOAD))
                .map(|header| (address_of(header), Addr(header.p_paddr(BigEndian).into())))
                .collect(),
            code: self.sections_with(|flags| flags.contains(elf::SHF_EXECINSTR)),
            constants: self.sections_with(|flags| {
                flags.contains(elf::SHF_ALLOC) && !flags.contains(elf::SHF_WRITE)
            }),
        })
    }

    /// By rising address, less any that overlaps another: its code would be analysed again.
    fn sections_with(&self, wanted: fn(elf::SectionFlags) -> bool) -> Vec<Range<Addr>> {
        let is_wanted = |section: &&Header::SectionHeader| wanted(section.sh_flags(BigEndian));
        let range = |section: &Header::SectionHeader| {
            let start = Addr(section.sh_addr(BigEndian).into());
            start..start.plus(section.sh_size(BigEndian).into())
        };
        let mut ranges: Vec<_> = self.sections.iter().filter(is_wanted).map(range).collect();
        ranges.retain(|range| range.start < range.end);
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| next.start < kept.end);
        ranges
    }

    /// Where a byte of the file is mapped. Like Linux, it answers 0 for one that is not.
    fn address_of_offset(&self, offset: u64) -> Addr {
        let mapped = self.headers_of(elf::PT_LOAD).find_map(|header| {
            let (start, size) = header.file_range(BigEndian);
            let within = offset.checked_sub(start).filter(|within| *within < size)?;
            Some(address_of(header).plus(within))
        });
        mapped.unwrap_or_default()
    }

    fn headers_of(&self, kind: elf::ProgramType) -> impl Iterator<Item = &Header::ProgramHeader> {
        self.program_headers.iter().filter(move |header| header.p_type(BigEndian) == kind)
    }
}

fn address_of(header: &impl ProgramHeader<Endian = BigEndian>) -> Addr {
    Addr(header.p_vaddr(BigEndian).into())
}

fn permissions_of(header: &impl ProgramHeader<Endian = BigEndian>) -> Permissions {
    let flags = header.p_flags(BigEndian);
    Permissions {
        read: flags.contains(elf::PF_R),
        write: flags.contains(elf::PF_W),
        execute: flags.contains(elf::PF_X),
    }
}
