use clap::Args;
use sparcwalk::{Error, frames::printable, gdb::Server};

use super::{
    console::HostConsole,
    crash::{Crash, program_is_optional},
    options::Guest,
    output::complain,
};

/// Let GDB debug a program, forwards and backwards
///
/// Waits on the loopback address for one GDB. The guest uses your standard input and output.
/// In GDB, `monitor help` lists the commands for frames, windows and checks.
#[derive(Args)]
#[command(after_help = "Example:
  sparcwalk debug shapes --port 1234
  gdb-multiarch shapes -ex 'target remote :1234'      in another terminal")]
#[command(mut_args = program_is_optional)]
pub struct Debug {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 1234)]
    port: u16,

    #[command(flatten)]
    crash: Crash,

    #[command(flatten)]
    guest: Guest,
}

impl Debug {
    pub fn execute(self) -> Result<u8, Error> {
        let start = self.crash.load(&self.guest, [])?;
        let (mut session, _) = start.session(&self.guest.options())?;
        session.crash().iter().for_each(|crash| complain(printable(&crash.fault)));
        let server = Server::listen(self.port)?;
        complain(format_args!("Waiting for GDB: target remote {}", server.address()));
        let ending = server.serve(&mut session, &mut HostConsole::Direct)?;
        if !self.crash.is_named() {
            let ending = ending.map_or("GDB killed the program".to_owned(), |end| end.to_string());
            let (name, stats) = (printable(&session.program().name), session.stats());
            complain(format_args!(
                "{name}: {ending} ({} instructions, {} spills, {} fills)",
                stats.instructions, stats.spills, stats.fills
            ));
        }
        Ok(0)
    }
}
