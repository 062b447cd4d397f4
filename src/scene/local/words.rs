//! Words as hashes, and sets of them, with no allocation for each.

#[derive(Clone, Copy)]
pub struct Word {
    /// Ignores case.
    pub hash: u32,
    /// The hash of the first few letters, which stands in for a stem in any language.
    pub stem: u32,
    pub start: usize,
    pub end: usize,
    pub letters: usize,
    pub is_capitalised: bool,
    /// One character of a script that does not space its words.
    pub is_glyph: bool,
}

const STEM_LETTERS: usize = 5;

pub fn mix(hash: u32, next: u32) -> u32 {
    (hash.rotate_left(13) ^ next).wrapping_add(1).wrapping_mul(0x9e37_79b1)
}

/// Thai, Lao, kana, Han, and Hangul, whose words carry their particles.
pub fn is_glyph(letter: char) -> bool {
    matches!(letter, '\u{e01}'..='\u{eff}' | '\u{3041}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

pub fn words(text: &str) -> impl Iterator<Item = Word> {
    let mut letters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, mut letter) = letters.find(|&(_, letter)| is_glyph(letter) || letter.is_alphanumeric())?;
        let is_glyph = is_glyph(letter);
        let is_capitalised = letter.is_uppercase();
        let mut word = Word { hash: 0, stem: 0, start, end: start, letters: 0, is_capitalised, is_glyph };
        loop {
            word.hash = mix(word.hash, lower(letter).into());
            word.end += letter.len_utf8();
            word.letters += 1;
            if word.letters <= STEM_LETTERS {
                word.stem = word.hash;
            }
            match letters.next_if(|&(_, next)| !is_glyph && !self::is_glyph(next) && next.is_alphanumeric()) {
                Some((_, next)) => letter = next,
                None => return Some(word),
            }
        }
    })
}

fn lower(letter: char) -> char {
    if letter.is_ascii() { letter.to_ascii_lowercase() } else { letter.to_lowercase().next().unwrap_or(letter) }
}

const BLOCKS: usize = 128;

/// A set of hashes as 8,192 bits. The few collisions only blur a similarity.
#[derive(Clone)]
pub struct WordSet([u64; BLOCKS]);

impl WordSet {
    pub const EMPTY: Self = Self([0; BLOCKS]);

    pub fn insert(&mut self, hash: u32) {
        let bit = (hash >> 19) as usize;
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    pub fn shared(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(own, other)| (own & other).count_ones()).sum::<u32>() as f32
    }

    /// The cosine of the two sets, less what collisions alone would give, and damped for tiny sets.
    pub fn likeness(&self, other: &Self) -> f32 {
        let pairs = self.size() * other.size();
        (self.shared(other) - pairs / (BLOCKS * 64) as f32) / (pairs.sqrt() + 2.0)
    }

    pub fn size(&self) -> f32 {
        self.shared(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_end_at_punctuation_and_glyphs_stand_alone() {
        let text = "*Später*, Anna说好。";
        let found: Vec<_> = words(text).map(|word| &text[word.start..word.end]).collect();
        assert_eq!(found, ["Später", "Anna", "说", "好"]);
    }

    #[test]
    fn a_stem_ignores_case_and_endings() {
        let found: Vec<_> = words("Лестница лестницей").collect();
        assert!(found[0].stem == found[1].stem && found[0].hash != found[1].hash);
    }
}
