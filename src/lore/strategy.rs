//! How a lorebook entry is activated.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(export, export_to = "types.ts"))]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    Constant,
    Vectorized,
    #[default]
    Normal,
}

impl Strategy {
    pub const ALL: [Self; 3] = [Self::Constant, Self::Vectorized, Self::Normal];

    pub fn name(self) -> &'static str {
        match self {
            Self::Constant => "constant",
            Self::Vectorized => "vectorized",
            Self::Normal => "normal",
        }
    }
}

/// The only place that decides. Each argument says whether the field is the boolean `true`, not merely truthy.
pub fn of(constant_is_strictly_true: bool, vectorized_is_strictly_true: bool) -> Strategy {
    match (constant_is_strictly_true, vectorized_is_strictly_true) {
        (true, _) => Strategy::Constant,
        (false, true) => Strategy::Vectorized,
        (false, false) => Strategy::Normal,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constant_wins_and_neither_is_normal() {
        let names = [(true, true), (true, false), (false, true), (false, false)].map(|(c, v)| of(c, v).name());
        assert_eq!(names, ["constant", "constant", "vectorized", "normal"]);
    }
}
