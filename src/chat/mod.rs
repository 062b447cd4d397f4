//! Plain facts about a chat and its text.

mod text;

pub use text::{Fingerprint, estimate_tokens, inert, prefix_within};
