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
# The pipe hides this command's failure, since the line exits with 0.
PIPED_COMMAND = "cat ledger.txt 2>&1 | cat"
BLOCKED_COMMAND = "cat secrets.txt"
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
    trigger: str = ""


AGENT_RULE = Rule("a1a1a1a1a1", AGENT, AGENT, "When a file is missing, try it as CSV.")
PROJECT_RULE = Rule(
    "b2b2b2b2b2", "main", "project-lessons", "When the build hangs, clear its cache."
)
# This rule is in AGENTS.md, which hosts load by themselves.
SHARED_RULE = Rule("b3b3b3b3b3", "main", "", "Weigh the crates before you stack them.")


def triggered(rule_id: str, text: str, trigger: str) -> Rule:
    return Rule(rule_id, "main", PROJECT_RULE.skill, text, f" <!-- {trigger} -->")


ERROR_RULE = triggered("c3", "Stock is kept as CSV.", 'on-error: "inventory.txt: No"')
PIPED_RULE = triggered("d4", "The ledger is on paper.", 'on-error: "ledger.txt: No"')
COMMAND_RULE = triggered("e5", "Count twice.", f'on-command: "{CORRECTED_COMMAND}"')
BLOCKING_RULE = triggered("f6", "Ask Ada", f'block-command: "{BLOCKED_COMMAND}"')
# Each command that an agent runs to meet the triggers, with the rule that it brings.
TRIGGERS = (
    (FAILED_COMMAND, ERROR_RULE),
    (PIPED_COMMAND, PIPED_RULE),
    (FAILED_COMMAND, None),
    (BLOCKED_COMMAND, BLOCKING_RULE),
    (CORRECTED_COMMAND, COMMAND_RULE),
)


def adopt(project: Project, rule: Rule) -> None:
    target, head = "AGENTS.md", ""
    if rule.skill:
        target = f".claude/skills/{rule.skill}/SKILL.md"
        head = f"---\nname: {rule.skill}\ndescription: Lessons from past runs.\n---\n\n"
    file = project.root / target
    before = file.read_text(encoding="utf-8") if file.exists() else head
    write(file, f"{before}- {rule.text} <!-- penta:{rule.id} -->{rule.trigger}\n")
    write(
        project.root / f".gepa/applied/{rule.id}.md",
        f"---\nid: {rule.id}\nkind: recovery\nrule: {rule.text}\n"
        f"target: {target}\nagents: [{rule.agent}]\n---\n",
    )


def set_up(project: Project) -> str:
    """Write the files, notes and rules, and return the relevant note's id."""
    write(project.root / "inventory.csv", "pallets,417\n")
    project.penta("init")
    # A memory as short as this one would otherwise be given whole.
    config = project.root / ".penta/config.md"
    write(config, "---\nformat: 1\ncontext: {whole_memory: false}\n---\n")
    write(project.root / "wiki/yard.md", f"# The yard\n\n{WIKI_FACT}\n")
    write(
        project.root / f".memory/agents/{RETIRED_AGENT}.md",
        "---\nstage: retired\noverride: {by: Ada, reason: Slow, stage: retired}\n---\n",
    )
    adopt(project, AGENT_RULE)
    adopt(project, PROJECT_RULE)
    adopt(project, SHARED_RULE)
    for rule in (ERROR_RULE, PIPED_RULE, COMMAND_RULE, BLOCKING_RULE):
        adopt(project, rule)
    project.penta("memory", "add", IRRELEVANT_NOTE)
    return str(project.penta("memory", "add", RELEVANT_NOTE)["id"])
