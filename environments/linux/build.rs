//! Writes out the names of the system calls. The crate that has them does not build for WebAssembly.

use std::{env, fs, path::Path};

use syscalls::{sparc, sparc64};

fn main() {
    let numbers = || 0..=sparc::Sysno::last().id().max(sparc64::Sysno::last().id()) as usize;
    let tables: [Vec<_>; 2] = [
        numbers().map(|number| sparc::Sysno::new(number).map(|it| it.name())).collect(),
        numbers().map(|number| sparc64::Sysno::new(number).map(|it| it.name())).collect(),
    ];
    let file = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("names.rs");
    fs::write(file, format!("[&{:?}, &{:?}]", tables[0], tables[1]))
        .expect("cargo made the folder");
    println!("cargo::rerun-if-changed=build.rs");
}
