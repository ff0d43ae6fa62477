//! The native half of the JavaScript package: a C interface with one call.
//!
//! The host writes a JSON request and then its payload to [`input`], runs [`call`], and reads the
//! answer at [`output`]. `js/src/module.ts` is that host.

#[cfg(feature = "compiler")]
mod compiler;
#[cfg(not(feature = "compiler"))]
mod interpreter;

use std::cell::RefCell;

use hedgerow::ErrorKind;
use serde_json::json;

#[cfg(feature = "compiler")]
use self::compiler::State;
#[cfg(not(feature = "compiler"))]
use self::interpreter::State;

thread_local! {
    static INPUT: RefCell<Vec<u8>> = RefCell::default();
    static OUTPUT: RefCell<Vec<u8>> = RefCell::default();
    static STATE: RefCell<State> = RefCell::default();
}

/// Why a request has no answer.
struct Refusal {
    kind: ErrorKind,
    message: String,
}

impl Refusal {
    fn malformed(cause: impl ToString) -> Refusal {
        Refusal { kind: ErrorKind::Malformed, message: cause.to_string() }
    }
}

fn text(payload: &[u8]) -> Result<&str, Refusal> {
    str::from_utf8(payload).map_err(Refusal::malformed)
}

unsafe extern "C" {
    /// Runs the static constructors, by which salsa finds its queries. Unless something calls it,
    /// the linker has every export do so.
    safe fn __wasm_call_ctors();
}

/// To be called once, first. After a panic, which traps, the output is its message.
#[unsafe(no_mangle)]
pub extern "C" fn start() {
    __wasm_call_ctors();
    std::panic::set_hook(Box::new(|panic| OUTPUT.set(panic.to_string().into_bytes())));
}

/// Where to write the next request and its payload, of `length` bytes in all.
#[unsafe(no_mangle)]
pub extern "C" fn input(length: usize) -> *mut u8 {
    OUTPUT.take();
    INPUT.set(vec![0; length]);
    INPUT.with_borrow_mut(|input| input.as_mut_ptr())
}

/// Answers the request in the input's first bytes. If false, the output is `{kind, message}`.
#[unsafe(no_mangle)]
pub extern "C" fn call(request_length: usize) -> bool {
    let input = INPUT.take();
    let (request, payload) = input.split_at(request_length);
    let answer = serde_json::from_slice(request)
        .map_err(Refusal::malformed)
        .and_then(|request| STATE.with_borrow_mut(|state| state.answer(request, payload)));
    let is_answered = answer.is_ok();
    OUTPUT.set(answer.unwrap_or_else(|Refusal { kind, message }| {
        json!({ "kind": kind, "message": message }).to_string().into_bytes()
    }));
    is_answered
}

/// Where the last answer is.
#[unsafe(no_mangle)]
pub extern "C" fn output() -> *const u8 {
    OUTPUT.with_borrow(|output| output.as_ptr())
}

/// How many bytes it has.
#[unsafe(no_mangle)]
pub extern "C" fn output_length() -> usize {
    OUTPUT.with_borrow(Vec::len)
}
