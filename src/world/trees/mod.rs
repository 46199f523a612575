//! Trees: their generated branches and leaves, where they stand, and how much detail each gets.

mod instances;
mod model;

pub(crate) use instances::TreeInstance;
pub(crate) use model::{BranchPoint, LeafPoint, TreeModel};
