//! C: runs the cross compiler, and recognises what compilers write.

use std::{
    io::{self, Write},
    path::Path,
    process::{Command, Stdio},
};

use sparcwalk_isa::Arch;

const COMPILERS: [&str; 4] =
    ["sparc64-linux-gnu-gcc", "sparc-linux-gnu-gcc", "sparc-elf-gcc", "sparc-gaisler-elf-gcc"];
const PACKAGES: &str = "on Debian or Ubuntu, install gcc-multilib-sparc64-linux-gnu";

/// The assembly for a C file, with `.loc` lines. An error may be several lines.
pub fn compile(name: &str, source: &[u8], arch: Option<Arch>) -> Result<Vec<u8>, String> {
    let target: &[&str] = match arch {
        Some(Arch::V9) => &["-m64"],
        Some(Arch::V8Plus) => &["-m32", "-mcpu=v9"],
        Some(Arch::V8) | None => &["-m32", "-mcpu=v8", "-mno-v8plus"],
    };
    let folder = Path::new(".").join(name).with_file_name("");
    let start = |compiler| {
        let mut command = Command::new(compiler);
        command.args(target).args(["-S", "-g1", "-w", "-fno-pie", "-fcommon", "-fno-builtin"]);
        command.args(["-fno-stack-protector", "-fno-diagnostics-show-caret", "-iquote"]);
        command.arg(&folder).args(["-o", "-", "-x", "c", "-"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().ok()
    };
    let mut child = (COMPILERS.into_iter().find_map(start))
        .ok_or(format!("C needs a SPARC cross compiler, and none is on the PATH; {PACKAGES}"))?;
    let input = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // A compiler that stops reading says why itself.
        scope.spawn(move || -> io::Result<()> {
            let Some(mut input) = input else { return Ok(()) };
            writeln!(input, "#line 1 \"{}\"", name.replace(['"', '\\'], "_"))?;
            input.write_all(source)
        });
        child.wait_with_output()
    });
    let output = output.map_err(|error| error.to_string())?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    match output.status.success() {
        true => Ok(output.stdout),
        false if complaint.contains("stubs-32.h") || complaint.contains("stdio.h: No such") => {
            Err(format!("the cross compiler lacks its 32-bit headers; {PACKAGES}"))
        }
        false => Err(format!("the compiler says:\n{}", complaint.trim_end())),
    }
}

/// Each offset in compiled text at which the code of a line of the C file begins.
pub fn lines(assembly: &[u8]) -> Vec<(u32, u32)> {
    let (mut headers, mut lines, mut offset) = (Vec::new(), vec![(0, 1)], 0);
    for line in assembly.split_inclusive(|byte| *byte == b'\n') {
        let text = String::from_utf8_lossy(line);
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            [".file", file, .., name] if name.ends_with(".h\"") => headers.push(file.to_owned()),
            [".loc", file, number, ..] if !headers.iter().any(|header| header == file) => {
                lines.extend(number.parse().map(|number| (offset, number)));
            }
            _ => {}
        }
        offset += line.len() as u32;
    }
    lines
}

/// Whether a statement is one with which a compiler signs its output.
pub fn is_signature(statement: &[u8]) -> bool {
    let has = |text: &str| memchr::memmem::find(statement, text.as_bytes()).is_some();
    statement.starts_with(b".ident") && (has("GCC") || has("clang"))
        || statement.starts_with(b".file") && [".c\"", ".cc\"", ".cpp\""].into_iter().any(has)
}

/// Whether compiled code is for the 64-bit ABI, which it does not say outright.
pub fn is_64_bit<'a>(statements: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut leaning = 0i64;
    for statement in statements {
        let text = String::from_utf8_lossy(statement).replace(['\t', ' '], "");
        let starts = |names: &[&str]| names.iter().any(|name| text.starts_with(name));
        let number_after = |mark: &str| {
            let rest = text.split_once(mark)?.1.trim_start_matches(['+', '-']);
            rest.split([']', ',']).next()?.parse::<u32>().ok()
        };
        // The bias makes every aligned offset from the sp odd.
        let offset = number_after("[%fp").or_else(|| number_after("[%sp"));
        if starts(&[".register", ".xword", ".uaxword", "ldx[%l7+", "sethi%h44(", "sethi%hh("]) {
            return true;
        } else if starts(&["ld[%l7+%"]) && text.contains("%gdop(") {
            return false;
        } else if let Some(offset) = offset.filter(|_| starts(&["ld[", "st%", "ldx[", "stx%"])) {
            return offset % 2 == 1;
        } else if let Some(size) = number_after("save%sp,") {
            if size < 128 || size % 16 != 0 {
                return false;
            }
            leaning += 1;
        } else if let Some(offset) = number_after("add%fp,") {
            leaning += if offset % 2 == 1 { 2 } else { -2 };
        }
    }
    leaning > 0
}
