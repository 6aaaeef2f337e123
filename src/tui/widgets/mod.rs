//! The parts that screens are made of. None of them knows what a party is doing.

mod choices;
mod conversation;
mod field;
mod form;
mod frame;
mod list;
pub mod markdown;
mod menu;
mod pager;
mod remark;
mod scroll;
pub mod wrap;

pub use choices::Choices;
pub use conversation::{Block, Conversation};
pub use field::Field;
pub use form::{Form, Question};
pub use frame::{bar, header, intro, paint, panel, popup, popup_width, rows, rule};
pub use list::{List, fuzzy};
pub use menu::Menu;
pub use pager::Pager;
pub use remark::Remark;
pub use scroll::Scroll;
