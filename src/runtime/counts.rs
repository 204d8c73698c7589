//! How many agents a population has had.

use crate::compiler::abi::PopulationHeader;

/// A population's counts. They always balance: `alive` is `ever` minus `died`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct PopulationCounts {
    /// Agents that are alive now.
    pub alive: u64,
    /// Initial agents and children so far.
    pub ever: u64,
    /// Agents that have died.
    pub died: u64,
    /// Births that the population's `limit` rejected.
    pub refused: u64,
    /// Ids below the next one that no agent has had, because an edited snapshot left gaps.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub skipped_ids: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl PopulationCounts {
    /// The id of the next child.
    pub fn get_next_id(&self) -> u64 {
        self.ever.saturating_add(self.skipped_ids)
    }

    pub(super) fn from_header(header: &PopulationHeader) -> Self {
        let (alive, died) = (u64::from(header.count), header.died);
        let ever = alive + died;
        Self { alive, ever, died, refused: header.refused, skipped_ids: header.next_id.saturating_sub(ever) }
    }

    pub(super) fn to_header(self) -> PopulationHeader {
        PopulationHeader::new(self.alive as u32, [self.get_next_id(), self.died, self.refused])
    }
}

/// The counts in a copy of the headers' buffer.
pub(super) fn decode_counts(words: &[u32]) -> Vec<PopulationCounts> {
    bytemuck::pod_collect_to_vec(words).iter().map(PopulationCounts::from_header).collect()
}
