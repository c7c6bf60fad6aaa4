//! Stands in for `jar.rs` in WebAssembly, which runs no Java and so need not build a zip reader.

use std::borrow::Cow;

use crate::{ClassError, error::Cause};

pub enum Jar {}

impl Jar {
    pub fn new(label: String, _: Cow<'static, [u8]>) -> Result<Jar, ClassError> {
        Err(ClassError::new(label, Cause::NoJava))
    }

    pub fn label_of(&self, _: &str) -> String {
        match *self {}
    }

    pub fn read(&mut self, _: &str) -> Result<Option<Vec<u8>>, ClassError> {
        match *self {}
    }

    pub fn classes(&self) -> Vec<String> {
        match *self {}
    }

    pub fn main_class(&mut self) -> Result<Option<String>, ClassError> {
        match *self {}
    }
}
