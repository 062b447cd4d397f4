//! Which lorebook entries were active for each reply.

use super::Engine;
use crate::lore::active::{self, CountedEntry};
use crate::lore::{ActiveEntry, LoreReport};
use crate::stored;
use crate::story::Scene;
use std::ops::RangeInclusive;

const KEY: &str = "activeLorebookEntries";

impl Engine {
    /// The host saves the chat right after, so this needs no save of ours.
    pub(super) fn record_active_lore(&mut self, index: usize, report: &LoreReport) {
        if self.session.is_active() && index < self.session.story.rows().len() {
            self.world.set_active_lore(index, &stored::to_value(&report.active_entries()));
        }
    }

    /// For one reply, by default the latest that has a record.
    pub fn active_lore(&self, index: Option<usize>) -> Vec<ActiveEntry> {
        let stored = |index: usize| self.world.extra(index, KEY, &[]);
        let found = index.map_or_else(|| (0..self.session.story.rows().len()).rev().find_map(stored), stored);
        active::read(found.unwrap_or_default())
    }

    pub fn still_active_lore(&self) -> Vec<ActiveEntry> {
        active::still_active(&self.active_lore(None))
    }

    pub fn active_lore_in(&self, range: RangeInclusive<usize>) -> Vec<CountedEntry> {
        let indices = range.take_while(|&index| index < self.session.story.rows().len());
        active::union(&indices.flat_map(|index| self.active_lore(Some(index))).collect::<Vec<_>>())
    }

    pub(super) fn lore_for_recap(&self, scene: &Scene, tokens: usize) -> String {
        // Our own book may by now hold this scene's facts, which the model would take as known, and later ones.
        let is_ahead = self
            .session
            .story
            .closed()
            .rev()
            .take_while(|(other, _)| other.end >= scene.end)
            .any(|(_, mark)| !mark.lore.is_empty());
        let is_untimely = |entry: &ActiveEntry| is_ahead && self.session.book.state.name.as_ref() == Some(&entry.world);
        active::prompt_block(&self.active_lore_in(scene.range()), tokens, &mut |entry| {
            self.world.entry_content(&entry.world, entry.uid).filter(|_| !is_untimely(entry))
        })
    }
}
