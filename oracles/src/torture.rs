//! GCC's `gcc.c-torture/execute` tests, from Debian's `gcc-12-source`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use sparcwalk_isa::Arch;

use crate::{binutil, output_of, qemu, stdout_of};

const ARCHIVE: &str = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz";

/// One test, built one way.
#[derive(Clone, Debug)]
pub struct TortureCase {
    /// Such as `v9-O2/ieee/mzero2`.
    pub name: String,
    /// Where the executable is kept between runs.
    pub executable: PathBuf,
    source: PathBuf,
    arch: Arch,
    options: &'static [&'static str],
}

/// What the reference tools make of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    /// GCC does not build it for this target.
    Unbuilt,
    /// It builds, and fails under QEMU.
    Fails,
    /// It exits with 0 under QEMU.
    Passes,
}

/// Every `nth` test at `-O0` and `-O2`, 64-bit and `-m32`. Sources and builds are kept in `cache`.
pub fn torture_cases(cache: &Path, nth: usize) -> Vec<TortureCase> {
    cases_built_with(cache, nth, &[&["-O0"], &["-O2"]])
}

/// As [`torture_cases`], but built for size and with stack probes.
pub fn probing_torture_cases(cache: &Path, nth: usize) -> Vec<TortureCase> {
    cases_built_with(cache, nth, &[&["-Os", "-fstack-clash-protection"]])
}

fn cases_built_with(
    cache: &Path,
    nth: usize,
    builds: &[&'static [&'static str]],
) -> Vec<TortureCase> {
    let root = unpack(cache);
    let mut sources: Vec<PathBuf> = [root.clone(), root.join("ieee")]
        .iter()
        .flat_map(|folder| fs::read_dir(folder).expect("the unpacked tests"))
        .map(|entry| entry.expect("a folder entry").path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "c"))
        .collect();
    sources.sort();
    let mut cases = Vec::new();
    for source in sources.iter().step_by(nth) {
        let test = source.strip_prefix(&root).expect("a test under the root").with_extension("");
        let ways = |arch| builds.iter().map(move |options| (arch, *options));
        for (arch, options) in [Arch::V9, Arch::V8Plus].into_iter().flat_map(ways) {
            let name = format!("{arch}{}/{}", options.concat(), test.display());
            cases.push(TortureCase {
                executable: cache.join(&name),
                name,
                source: source.clone(),
                arch,
                options,
            });
        }
    }
    cases
}

fn unpack(cache: &Path) -> PathBuf {
    let root = cache.join("source");
    if !root.exists() {
        fs::create_dir_all(cache).expect("a cache folder");
        let partial = tempfile::tempdir_in(cache).expect("a temporary folder");
        let only_tests = ["--strip-components=5", "--wildcards", "*/gcc.c-torture/execute/*"];
        stdout_of(
            Command::new("tar").args(["-xf", ARCHIVE, "-C"]).arg(partial.path()).args(only_tests),
        );
        // Another test may have got there first.
        assert!(fs::rename(partial.path(), &root).is_ok() || root.exists());
    }
    root
}

impl TortureCase {
    /// Builds it and runs it under QEMU, unless an earlier run has.
    pub fn reference(&self) -> Reference {
        let record = PathBuf::from(format!("{}.reference", self.executable.display()));
        let recorded = fs::read_to_string(&record).unwrap_or_default();
        let all = [Reference::Unbuilt, Reference::Fails, Reference::Passes];
        all.into_iter().find(|known| format!("{known:?}") == recorded).unwrap_or_else(|| {
            let found = self.build_and_run();
            fs::write(record, format!("{found:?}")).expect("a file in the cache");
            found
        })
    }

    /// A copy of the executable with no symbols, which lasts until it is dropped.
    pub fn stripped(&self) -> tempfile::TempPath {
        let copy = tempfile::NamedTempFile::new().expect("a temporary file").into_temp_path();
        stdout_of(binutil("strip").arg(&self.executable).arg("-o").arg(&copy));
        copy
    }

    fn build_and_run(&self) -> Reference {
        fs::create_dir_all(self.executable.parent().expect("a folder")).expect("a cache folder");
        let mut gcc = binutil("gcc");
        gcc.args([if self.arch.is_64_bit() { "-m64" } else { "-m32" }, "-w", "-static"]);
        gcc.args(self.options);
        gcc.args(self.own_options()).arg(&self.source).args(["-lm", "-o"]).arg(&self.executable);
        if !output_of(&mut gcc).status.success() {
            return Reference::Unbuilt;
        }
        let scratch = tempfile::tempdir().expect("a temporary folder");
        let mut qemu = qemu(self.arch);
        qemu.arg(&self.executable).current_dir(&scratch).stdin(Stdio::null());
        if output_of(&mut qemu).status.success() { Reference::Passes } else { Reference::Fails }
    }

    /// The options that the test asks for on every target.
    fn own_options(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(&fs::read(&self.source).expect("a test")).into_owned();
        let directives = text.lines().filter(|line| {
            (line.contains("dg-options") || line.contains("dg-additional-options"))
                && !line.contains("{ target")
        });
        let options =
            directives.filter_map(|line| line.split('"').nth(1)).flat_map(str::split_whitespace);
        let for_ieee = self.name.contains("/ieee/").then_some("-fno-inline");
        options.chain(for_ieee).map(str::to_owned).collect()
    }
}
