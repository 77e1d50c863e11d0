// Calls, but raises a share of the time.
include!(concat!(env!("POKER_INCLUDE"), "/poker_bot.rs"));

use poker::{Move, Settings, View};
use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

static SHARE: OnceLock<f64> = OnceLock::new();

#[unsafe(no_mangle)]
pub extern "C" fn poker_load(settings: &Settings) -> *const c_char {
    SHARE.get_or_init(|| settings.number("share", 0.25));
    std::ptr::null()
}

#[unsafe(no_mangle)]
pub extern "C" fn poker_act(_self: *mut c_void, view: &View) -> Move {
    if view.max_raise_to > 0 && view.random() < *SHARE.get().unwrap() {
        return Move::raise_to(view.min_raise_to);
    }
    Move::CALL
}
