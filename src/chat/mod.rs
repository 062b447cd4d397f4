//! Plain facts about a chat and its text.

mod message;
mod text;
mod transcript;

pub use message::{Chat, MAX_MESSAGE_CHARACTERS, Message, Patch, Role, Stamp};
pub use text::{Fingerprint, estimate_tokens, inert, prefix_within};
pub use transcript::{HEADER_BYTES, Names, transcript};

/// Milliseconds since the Unix epoch, as JavaScript counts them.
pub type Millis = f64;
