//! Move ordering: the staged move picker and the history tables.

mod history;
mod picker;

pub use history::{History, HistoryContext, PieceTo, RecentMoves};
pub use picker::{MovePicker, QuietFilter};
