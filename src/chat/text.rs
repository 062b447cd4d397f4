//! Measuring text, and keeping it from being run.

use serde::{Deserialize, Serialize};

/// A 32-bit FNV-1a hash. Fingerprints are stored in chats, so the algorithm is part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, export_to = "types.ts"))]
pub struct Fingerprint(pub u32);

impl Fingerprint {
    pub const EMPTY: Self = Self(0x811c_9dc5);

    pub fn of(text: &str) -> Self {
        Self::EMPTY.feed(text.as_bytes())
    }

    /// The fingerprint of a sequence that goes on with `next`.
    pub fn then(self, next: Self) -> Self {
        self.feed(&next.0.to_le_bytes())
    }

    fn feed(self, bytes: &[u8]) -> Self {
        Self(bytes.iter().fold(self.0, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
    }
}

impl Default for Fingerprint {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// SillyTavern's own estimate. Its tokenizers cost a server request for each string, and know only the live model.
const BYTES_PER_TOKEN: f64 = 3.35;

pub fn estimate_tokens(bytes: usize) -> usize {
    (bytes as f64 / BYTES_PER_TOKEN).ceil() as usize
}

/// The longest start of `text` within `tokens`, ending at a space where one is near.
pub fn prefix_within(text: &str, tokens: usize) -> &str {
    let limit = (tokens as f64 * BYTES_PER_TOKEN) as usize;
    if text.len() <= limit {
        return text;
    }
    let cut = &text[..text.floor_char_boundary(limit)];
    cut.rfind(char::is_whitespace).filter(|&space| space > limit / 2).map_or(cut, |space| &cut[..space])
}

/// Makes text safe for a place where SillyTavern runs macros, such as an injected prompt or a lorebook entry.
///
/// The host has no escape that both of its macro engines honour, so an invisible word joiner breaks up each
/// `{{`, `}}`, `<USER>` and the like.
pub fn inert(text: &str) -> String {
    const ANGLE_MACROS: [&str; 5] = ["USER>", "BOT>", "CHAR>", "GROUP>", "CHARIFNOTGROUP>"];
    if !text.bytes().any(|byte| matches!(byte, b'{' | b'}' | b'<')) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        safe.push(letter);
        let rest = &text[at + letter.len_utf8()..];
        let opens = |name: &&str| rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let is_live = match letter {
            // The host turns `\{` into `{`, and some text is expanded twice.
            '{' | '}' => rest.starts_with([letter, '\\']),
            '<' => ANGLE_MACROS.iter().any(opens),
            _ => false,
        };
        if is_live {
            safe.push('\u{2060}');
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingerprints_are_fnv_1a() {
        assert_eq!(Fingerprint::of("foobar"), Fingerprint(0xbf9c_f968));
    }

    #[test]
    fn a_prefix_ends_between_words_or_characters() {
        assert_eq!(prefix_within("seven herons waded", 4), "seven herons");
        assert_eq!(prefix_within("七只苍鹭涉水", 3), "七只苍");
    }

    #[test]
    fn macros_are_broken_up_once() {
        let safe = inert(r"{{{setvar::a::1}} \{\{x\}\} <user> <b>");
        assert_eq!(safe.replace('\u{2060}', "|"), r"{|{|{setvar::a::1}|} \{|\{x\}|\} <|user> <b>");
        assert_eq!(inert(&safe), safe);
    }
}
