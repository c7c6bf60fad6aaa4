use std::path::PathBuf;

use clap::Args;
use sparcwalk::{
    Error, Resume, SaveOptions, Session, StopAt,
    frames::{Addr, parse_number, software::image::ByteOrder},
};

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
        let program = self.guest.load()?;
        self.guest.inputs(&program).spare(&self.output)?;
        let byte_order = if self.little_endian { ByteOrder::Little } else { ByteOrder::Big };
        let options = SaveOptions { byte_order, prefix: self.prefix };
        let mut session = Session::start(&program, &self.guest.options())?;
        session.save_image(&self.at, &self.output, &options, &mut HostConsole::Direct)?;
        Ok(0)
    }
}

/// An image to resume.
#[derive(Args)]
#[command(next_help_heading = "Image")]
pub struct ImageOptions {
    /// Resume this image in the VM that the code map describes
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,

    /// Where its code zone starts, with the heap above it
    #[arg(long, value_name = "ADDRESS", requires = "image", value_parser = address)]
    image_base: Option<Addr>,

    /// The number of stack pages, instead of the image's own
    #[arg(long, value_name = "N", requires = "image")]
    image_pages: Option<u16>,

    /// The size of the code zone, instead of the image's own
    #[arg(long, value_name = "KIB", requires = "image")]
    image_code: Option<u16>,

    /// The size of eden, instead of the image's own
    #[arg(long, value_name = "BYTES", requires = "image")]
    image_eden: Option<u32>,

    /// The size of the objects, eden and free space together
    #[arg(long, value_name = "BYTES", requires = "image")]
    image_heap: Option<u64>,
}

impl ImageOptions {
    pub fn resume(&self) -> Option<Resume> {
        Some(Resume {
            file: self.image.clone()?,
            base: self.image_base,
            stack_pages: self.image_pages,
            code_kib: self.image_code,
            eden: self.image_eden,
            heap: self.image_heap,
        })
    }
}

fn address(text: &str) -> Result<Addr, &'static str> {
    parse_number(text).map(Addr).ok_or("an address is a number, such as 0x30000000")
}
