//! The playground's WebAssembly module. `web/engine.js` writes it a request, and reads its answer.
//!
//! An instance serves one program, and is then dropped whole. So the program may live for ever.

mod audit;
mod edit;
mod error;
mod load;
mod player;
mod position;

use std::{cell::RefCell, path::PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use sparcwalk_isa::Hex;

use crate::{
    edit::Edit,
    error::Refusal,
    player::{Filter, Player},
};

/// `Requests` in `web/types.d.ts`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// Takes the bytes after the request's line as a file.
    Hold(PathBuf),
    Load(load::Settings),
    #[cfg(feature = "replay")]
    Replay(PathBuf),
    Input {
        text: String,
        ends: bool,
    },
    Edit {
        step: u64,
        edit: Edit,
    },
    Approach(u64),
    Scan {
        from: u64,
        to: u64,
        filter: Filter,
    },
    Show {
        index: u64,
        memory: Option<Hex>,
    },
    Audit(u64),
}

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::default();
    static PLAYER: RefCell<Option<Player>> = RefCell::default();
}

fn serve(message: &[u8], player: &mut Option<Player>) -> Result<Value, Refusal> {
    let mut parts = message.splitn(2, |byte| *byte == b'\n');
    match (serde_json::from_slice(parts.next().unwrap_or_default())?, player.as_mut()) {
        (Request::Hold(path), _) => Ok(load::hold(&path, parts.next().unwrap_or_default())),
        (Request::Load(settings), _) => load::load(&settings, player),
        #[cfg(feature = "replay")]
        (Request::Replay(path), _) => load::replay(&path),
        (_, None) => Err(Refusal::NoProgram),
        (Request::Input { text, ends }, Some(player)) => Ok(player.give_input(&text, ends)),
        (Request::Edit { step, edit }, Some(player)) => player.edit(step, edit),
        (Request::Approach(step), Some(player)) => Ok(player.approach(step).into()),
        (Request::Scan { from, to, filter }, Some(player)) => Ok(player.scan(from, to, &filter)),
        (Request::Show { index, memory }, Some(player)) => Ok(player.show(index, memory)),
        (Request::Audit(steps), Some(player)) => Ok(player.audit(steps)),
    }
}

/// Exporting a name counts as unsafe. The buffer stays Rust's own, and no pointer comes in.
#[allow(unsafe_code)]
mod exports {
    use super::{BUFFER, PLAYER, json, serve};

    /// Makes the buffer `length` bytes long, and says where it is.
    #[unsafe(no_mangle)]
    extern "C" fn buffer(length: usize) -> *mut u8 {
        BUFFER.with_borrow_mut(|buffer| {
            buffer.resize(length, 0);
            buffer.as_mut_ptr()
        })
    }

    /// Replaces the request in the buffer with its answer, and gives the length of that.
    #[unsafe(no_mangle)]
    extern "C" fn answer() -> usize {
        let answer = PLAYER.with_borrow_mut(|player| serve(&BUFFER.take(), player));
        let text = answer
            .map_or_else(|it| json!({ "error": it.to_string() }), |it| json!({ "value": it }))
            .to_string();
        let length = text.len();
        BUFFER.set(text.into_bytes());
        length
    }
}
