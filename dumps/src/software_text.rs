//! The text form of a VM's software stacks.

use std::fmt::{self, Display, Formatter};

use crate::{
    ProcessDump, SoftwareDump, SoftwareFrameDump,
    text::{FAINT, FUNCTION, TITLE, WRONG, write_frames},
};

impl Display for SoftwareDump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.settled {
            writeln!(
                f,
                "\n{FAINT}The VM may be changing its own stack, so that is not judged.{FAINT:#}"
            )?;
        }
        self.processes.iter().try_for_each(|process| process.fmt(f))?;
        self.shortfall
            .iter()
            .try_for_each(|cause| writeln!(f, "\n{WRONG}Note:{WRONG:#} {cause}"))?;
        (self.unused_headroom.iter())
            .try_for_each(|bytes| writeln!(f, "\nEvery page has {bytes} bytes that it never used."))
    }
}

impl Display for ProcessDump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\n{TITLE}Process {}{TITLE:#}, {}", self.name, self.state.name())?;
        self.waits_on.iter().try_for_each(|list| write!(f, " on {list}"))?;
        self.priority.iter().try_for_each(|priority| write!(f, ", priority {priority}"))?;
        writeln!(f)?;
        write_frames(f, &self.frames, &self.violations)?;
        self.end_message
            .iter()
            .try_for_each(|message| writeln!(f, "\n{WRONG}The walk ends early:{WRONG:#} {message}"))
    }
}

impl Display for SoftwareFrameDump {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{FUNCTION}{}{FUNCTION:#}", self.function.as_deref().unwrap_or("??"))?;
        self.bci.iter().try_for_each(|bci| write!(f, ", bci {bci}"))?;
        write!(f, "  ({}", self.kind)?;
        self.size.iter().try_for_each(|size| write!(f, ", {size} bytes"))?;
        match self.page.zip(self.ip) {
            Some((page, ip)) => writeln!(f, ")\n   page {page}; fp {}; ip {ip}", self.address)?,
            None => writeln!(f, ")\n   in the heap at {}", self.address)?,
        }
        for slot in &self.slots {
            let place = slot.word.map_or(String::new(), |word| format!("fp{word:+}"));
            write!(f, "   │ {place:<6} {:<16} ", slot.name)?;
            match &slot.meaning {
                Some(meaning) => writeln!(f, "{meaning}  {FAINT}({}){FAINT:#}", slot.value)?,
                None => writeln!(f, "{}", slot.value)?,
            }
        }
        Ok(())
    }
}
