// The interface of a compiled bot, for Rust. It mirrors poker_bot.h, which says what each part means.

#[unsafe(no_mangle)]
#[allow(non_upper_case_globals)]
pub static poker_version: i32 = 1;

#[allow(dead_code)]
pub mod poker {
    use std::ffi::{c_char, CStr, CString};

    pub const MAX_SEATS: usize = 10;
    pub const MAX_CARDS: usize = 20;
    pub const NO_CARD: u8 = 255;

    macro_rules! numbered {
        ($number:expr;) => {};
        ($number:expr; $name:ident $($rest:ident)*) => {
            pub const $name: i32 = $number;
            numbered!($number + 1; $($rest)*);
        };
    }
    numbered!(0; FIXED_LIMIT SPREAD_LIMIT POT_LIMIT NO_LIMIT);
    numbered!(0; HAND_OVER BET BRING_IN OPEN DRAW DISCARD PASS ARRANGE SWAP);
    numbered!(0; EVENT_ANTE EVENT_BLIND);
    numbered!(3; EVENT_BOARD EVENT_FOLD EVENT_CHECK EVENT_CALL EVENT_BET EVENT_RAISE
        EVENT_RETURN EVENT_SHOW EVENT_MUCK EVENT_WIN EVENT_BRING_IN EVENT_DEAL_UP EVENT_TURN_UP
        EVENT_OUT EVENT_DISCARD EVENT_ROLL EVENT_PASS EVENT_DECLINE EVENT_MOVE_WILD
        EVENT_MOVE_FATAL EVENT_PENALTY EVENT_SCORE EVENT_PROTECTED EVENT_RAKE);

    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Move {
        pub kind: i64,
        pub amount: i64,
    }

    impl Move {
        pub const FOLD: Move = Move { kind: 0, amount: 0 };
        pub const CALL: Move = Move { kind: 1, amount: 0 };

        pub fn raise_to(amount: i64) -> Move {
            Move { kind: 2, amount }
        }

        pub fn choose(amount: i64) -> Move {
            Move { kind: 3, amount }
        }
    }

    #[repr(C)]
    #[derive(Clone, Copy, Debug)]
    pub struct Event {
        pub amount: i64,
        pub kind: i32,
        pub seat: i32,
        pub round: i32,
        pub card_count: i32,
        pub cards: [u8; MAX_CARDS],
    }

    #[repr(C)]
    pub struct View {
        pub decision: i32,
        pub to_choose: i32,
        pub round: i32,
        pub seat: i32,
        pub seats: i32,
        pub button: i32,
        pub live: u32,
        pub hole_count: i32,
        pub board_count: i32,
        pub hole: [u8; MAX_CARDS],
        pub board: [u8; MAX_CARDS],
        pub limit: i32,
        pub pot: i64,
        pub to_call: i64,
        pub min_raise_to: i64,
        pub max_raise_to: i64,
        pub big_raise_to: i64,
        pub stacks: [i64; MAX_SEATS],
        pub bets: [i64; MAX_SEATS],
        pub payouts: [i64; MAX_SEATS],
        pub hand_number: i64,
        pub match_length: i64,
        pub time_left: f64,
        variant: *const c_char,
        pub small_bet: i64,
        pub ante: i64,
        pub blinds: [i64; MAX_SEATS],
        pub players: [i32; MAX_SEATS],
        pub level: i32,
        pub players_left: i32,
        pub wild_cards: u32,
        pub wild_ranks: u32,
        pub fatal_ranks: u32,
        pub card_counts: [u8; MAX_SEATS],
        pub up_counts: [u8; MAX_SEATS],
        pub up_cards: [[u8; MAX_CARDS]; MAX_SEATS],
        randrange: extern "C" fn(u32) -> u32,
        random: extern "C" fn() -> f64,
        history: extern "C" fn(&mut usize) -> *const Event,
        equity: extern "C" fn(i32) -> f64,
        rank_hand: extern "C" fn() -> u32,
        default_move: extern "C" fn() -> Move,
        print: extern "C" fn(*const c_char),
    }

    fn c_text(text: &str) -> CString {
        CString::new(text.replace('\0', "")).unwrap()
    }

    impl View {
        pub fn variant(&self) -> &str {
            unsafe { CStr::from_ptr(self.variant) }.to_str().unwrap()
        }

        pub fn randrange(&self, bound: u32) -> u32 {
            (self.randrange)(bound)
        }

        pub fn random(&self) -> f64 {
            (self.random)()
        }

        pub fn history(&self) -> &[Event] {
            let mut count = 0;
            let events = (self.history)(&mut count);
            if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(events, count) } }
        }

        pub fn equity(&self, samples: i32) -> f64 {
            (self.equity)(samples)
        }

        pub fn rank_hand(&self) -> u32 {
            (self.rank_hand)()
        }

        pub fn default_move(&self) -> Move {
            (self.default_move)()
        }

        pub fn print(&self, line: &str) {
            (self.print)(c_text(line).as_ptr())
        }
    }

    #[repr(C)]
    pub struct Settings {
        number: extern "C" fn(*const c_char, f64) -> f64,
        text: extern "C" fn(*const c_char, *const c_char) -> *const c_char,
    }

    impl Settings {
        pub fn number(&self, name: &str, otherwise: f64) -> f64 {
            (self.number)(c_text(name).as_ptr(), otherwise)
        }

        pub fn text(&self, name: &str, otherwise: &str) -> String {
            let otherwise = c_text(otherwise);
            let found = (self.text)(c_text(name).as_ptr(), otherwise.as_ptr());
            unsafe { CStr::from_ptr(found) }.to_string_lossy().into_owned()
        }
    }
}
