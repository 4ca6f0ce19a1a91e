//! `penta cluster promote`.

use crate::cli::page::Page;
use crate::cli::review::{proposed, what_next};
use crate::cli::{Door, Exit};
use crate::cluster::{self, Promotion};
use crate::kit::Result;

/// Propose the stage that an agent has earned, on a review branch
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  penta cluster promote sql-helper\n  penta cluster promote --due"
)]
pub struct Args {
    /// The agent's name, or the start of it
    #[arg(required_unless_present = "due", conflicts_with = "due")]
    agent: Option<String>,
    /// Propose every promotion that is due
    #[arg(long)]
    due: bool,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let project = door.project()?;
        match &self.agent {
            Some(agent) => door.show(&cluster::promote(project, agent)?, |page, one| {
                render(page, std::slice::from_ref(one))
            }),
            None => door.show(&cluster::promote_due(project)?, |page, all| render(page, all)),
        }
    }
}

fn render(page: &mut Page, promotions: &[Promotion]) {
    for promotion in promotions {
        proposed(
            page,
            &promotion.proposed,
            format_args!("{} from {} to {}", promotion.agent, promotion.from, promotion.to),
        );
    }
    match promotions {
        [] => {
            page.next("No promotion is due. See how near each agent is", "penta cluster list");
        }
        [one] => what_next(page, &one.proposed.branch),
        _ => what_next(page, "BRANCH"),
    }
}
