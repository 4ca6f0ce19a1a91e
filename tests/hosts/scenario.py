"""Defines the project that every host works in: its agents, files, notes and rules."""

from dataclasses import dataclass

from project import Project, write

AGENT = "stock-counter"
SECOND_AGENT = "order-writer"
RETIRED_AGENT = "old-counter"
AGENTS = (AGENT, SECOND_AGENT, RETIRED_AGENT)
AGENT_DESCRIPTION = "Helps with stock."
AGENT_INSTRUCTIONS = "Do the task, then report."

PARENT_TASK = "Have somebody take stock."
CHILD_TASK = "Count the pallets in the warehouse inventory."
FAILED_COMMAND = "cat inventory.txt"
CORRECTED_COMMAND = "cat inventory.csv"
CHILD_FINDING = "There are 417 pallets."
CHILD_ANSWER = f"{CHILD_FINDING} [SUCCESS]"
PARENT_ANSWER = "Stock has been taken."

RELEVANT_NOTE = "The warehouse inventory lists damaged pallets too."
IRRELEVANT_NOTE = "Marketing newsletters go out on Thursdays."
# This fact is in no agent's context, so an agent can only get it by searching.
WIKI_FACT = "Forklifts are charged in bay nine."
WIKI_SEARCH = {"query": "forklift"}


@dataclass(frozen=True)
class Rule:
    id: str
    agent: str
    skill: str
    text: str


AGENT_RULE = Rule("a1a1a1a1a1", AGENT, AGENT, "When a file is missing, try it as CSV.")
PROJECT_RULE = Rule(
    "b2b2b2b2b2", "main", "project-lessons", "When the build hangs, clear its cache."
)


def adopt(project: Project, rule: Rule) -> None:
    target = f".claude/skills/{rule.skill}/SKILL.md"
    write(
        project.root / target,
        f"---\nname: {rule.skill}\ndescription: Lessons from past runs.\n---\n\n"
        f"- {rule.text} <!-- penta:{rule.id} -->\n",
    )
    write(
        project.root / f".gepa/applied/{rule.id}.md",
        f"---\nid: {rule.id}\nkind: recovery\nrule: {rule.text}\n"
        f"target: {target}\nagents: [{rule.agent}]\n---\n",
    )


def set_up(project: Project) -> str:
    """Write the files, notes and rules, and return the relevant note's id."""
    write(project.root / "inventory.csv", "pallets,417\n")
    project.penta("init")
    write(project.root / "wiki/yard.md", f"# The yard\n\n{WIKI_FACT}\n")
    write(
        project.root / f".memory/agents/{RETIRED_AGENT}.md",
        "---\nstage: retired\noverride: {by: Ada, reason: Slow, stage: retired}\n---\n",
    )
    adopt(project, AGENT_RULE)
    adopt(project, PROJECT_RULE)
    project.penta("memory", "add", IRRELEVANT_NOTE)
    return str(project.penta("memory", "add", RELEVANT_NOTE)["id"])
