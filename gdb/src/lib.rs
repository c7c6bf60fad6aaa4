//! GDB's remote protocol, from both ends.

mod layout;
pub mod remote;
pub mod server;

/// What follows the `#` of a packet.
fn checksum(packet: &str) -> u8 {
    packet.bytes().fold(0, u8::wrapping_add)
}
