//! The options by which a command resumes a VM's image.

use std::path::PathBuf;

use clap::Args;
use sparcwalk::{Resume, frames::Addr};

use super::values::address;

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
