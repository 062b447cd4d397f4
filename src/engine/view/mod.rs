//! What the interface shows. Reading a view changes nothing.

mod cost;
mod lore;
mod scenes;
mod settings;
mod status;

pub use cost::Estimate;
pub use scenes::{RecapState, SceneView};
pub use status::{ChatState, Outline, Status, Tally};
