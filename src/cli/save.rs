use std::path::PathBuf;

use clap::Args;
use sparcwalk::{Error, SaveOptions, Session, StopAt, frames::software::image::ByteOrder};

use super::{console::HostConsole, options::Guest};

/// Run a VM to a stop, and write its heap as an image
///
/// The code map must describe the VM's objects and how it is saved. Any command resumes the
/// image with --image. The guest uses your standard input and output until it is saved.
#[derive(Args)]
#[command(after_help = "Examples, in scenarios/cog:
  sparcwalk save tour.s --code-map objects.map.json --at 'send#700' -o tour.image
  sparcwalk run resume.s --code-map objects.map.json --image tour.image")]
pub struct Save {
    /// Where to ask the VM for an image
    #[arg(long, value_name = "STOP")]
    at: StopAt,

    /// The image to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Write numbers with their lowest byte first
    #[arg(long)]
    little_endian: bool,

    /// Begin the file with this line, padded to 512 bytes
    #[arg(long, value_name = "LINE")]
    prefix: Option<String>,

    #[command(flatten)]
    guest: Guest,
}

impl Save {
    pub fn execute(self) -> Result<u8, Error> {
        let program = self.guest.load_sparing([&self.output])?;
        let byte_order = if self.little_endian { ByteOrder::Little } else { ByteOrder::Big };
        let options = SaveOptions { byte_order, prefix: self.prefix };
        let mut session = Session::start(&program, &self.guest.options())?;
        session.save_image(&self.at, &self.output, &options, &mut HostConsole::Direct)?;
        Ok(0)
    }
}
