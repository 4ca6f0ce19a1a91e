//! The task queue, and the worker that turns a task into a review branch.
//!
//! A task is stored only as its [`step`]s in the event log. [`history`] replays them, and [`queue`]
//! works out which tasks are ready. [`work`] takes one: it wins the task's [`claim`], holds a
//! [`lease`], makes an [`attempt`], has [`verify`] judge it, and delivers the [`result`]. A step
//! that only one clone may take goes through the claim on its way to the journal.

mod add;
mod attempt;
mod case_draft;
mod change;
mod claim;
mod claim_store;
mod consent;
mod grants;
mod history;
mod kept;
mod lease;
mod queue;
mod result;
mod schedule;
mod secret_values;
mod secrets;
mod step;
mod verify;
mod verify_fix;
mod work;

pub use add::{NewTask, add};
pub use case_draft::case_draft;
pub use change::{cancel, change, retry};
pub use claim::fetch;
pub use consent::{choose_kernel, is_kernel_chosen};
pub use grants::grants;
pub use history::{History, State, StepWithText, Task};
pub use kept::list as kept_work;
pub use queue::{find, list};
pub use secrets::allow_result;
pub use step::{Change, Step};
pub use work::{Event, Until, WorkOptions, work};
