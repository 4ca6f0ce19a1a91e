// Declares the data that `src/overview/report` embeds in the page, as far as the script reads it.

export type Section<T> = { state: "read"; data: T } | { state: "off" } | { state: "failed"; data: Problem };

export interface PageData {
  project: string;
  tenant: string | null;
  tenant_option: string;
  private: boolean;
  since: string | null;
  made: string;
  last_tick: string | null;
  notices: Problem[];
  waiting: Bounded<Waiting>;
  agents: Section<Bounded<Agent>>;
  charts: Section<{ all: Series; agents: Record<string, Series> }>;
  cost: Section<Costs>;
  topics: Section<Topics> | null;
  errors: Section<Bounded<RepeatedError>>;
  suggestions: Section<Bounded<Lesson> & { reached: Reached; sampled: boolean }>;
  gates: Section<Bounded<Gate>>;
  tasks: Section<Bounded<Task>>;
  findings: Section<Bounded<Finding>>;
  runs: Section<Bounded<Run> & { linked: Run[] }>;
}

export interface Bounded<T> {
  total: number;
  items: T[];
}

export interface Problem {
  path?: string;
  line?: number | null;
  message: string;
  hint: string | null;
}

export interface Waiting {
  kind: "gate" | "harm" | "task" | "review" | "promotion" | "suggestion" | "finding";
  id: string;
  title: string;
  detail: string | null;
  since: string | null;
  agents: string[];
  commands: string[];
  change: { message: string; diff: string } | null;
  found: Located[];
}

export interface Located {
  severity: string | null;
  what: string;
  place: { name: string; line: number | null; text: string | null } | null;
}

export interface Series {
  total: Figures;
  uncharted: Figures;
  spans: Span[];
}

export interface Span {
  name: string;
  first: number;
  days: number;
  length: number;
  periods: Period[];
}

export interface Period extends Figures {
  first: number;
}

export interface Figures {
  runs: number;
  successes: number;
  failures: number;
  unknown: number;
  rate: { share: number; interval: { low: number; high: number }; words: string } | null;
  tokens: number;
  usd: number;
  cost: string;
}

export interface Agent {
  id: string;
  stage: string;
  earned: string;
  runs: number;
  success: string | null;
  rated_runs: number;
  due: boolean;
  next: string | null;
  requirements: Requirement[];
  override: { by: string; reason: string } | null;
}

export interface Requirement {
  measure: "successes" | "rate" | "high_quality" | "adopted";
  has: number;
  needs: number;
  met: boolean;
  figures: string[];
}

export interface Costs {
  total: string;
  tokens: number;
  prices_date: string;
  caveat: string | null;
  agents: Bounded<AgentCost>;
  models: Bounded<CostRow>;
}

export interface CostRow {
  name: string;
  tokens: number;
  cost: string;
}

export interface AgentCost extends CostRow {
  runs: number;
  tool_calls: number;
  tool_errors: number;
  hidden_failures: number;
}

export interface Topics extends Bounded<Topic> {
  strong: number;
  weak: number;
  rejected: number;
  conversations: number;
  older_runs: number;
  note_on_summaries: string | null;
  note_on_cost: string | null;
}

export interface Topic {
  id: string;
  kind: "failure" | "instruction" | "command" | "conflict";
  title: string | null;
  strong: boolean;
  stopped: boolean;
  sessions: number;
  wasted_calls: number;
  cost: string | null;
  last_seen: string | null;
  already_said: string | null;
  contradicts: string | null;
  cure: string | null;
  rule: { id: string; state: string } | null;
  verdict: Impact["verdict"] | null;
  agents: string[];
  trend: { from: string | null; conversations: number; came_up: number }[];
  trend_in_words: string | null;
  commands: Counted[];
  went_on_with: Counted[];
  instruction_lines: { place: string; text: string }[];
  links: Bounded<Link>;
  search: string | null;
}

export interface Counted {
  command: string;
  sessions: number;
}

export interface Link {
  run: string;
  agent: string;
  started: string | null;
  times: number;
  quote: string | null;
}

export interface RepeatedError {
  id: string;
  error: string;
  runs: number;
  times: number;
  last: string | null;
  agents: string[];
  links: Bounded<Link>;
  search: string;
}

export interface Reached {
  suggested: number;
  adopted: number;
  given: number;
  followed: number;
  helped: number;
}

export interface Lesson {
  id: string;
  kind: string;
  rule: string;
  target: string;
  agents: string[];
  status: "pending" | "applied" | "rejected";
  branch: string | null;
  topic?: { kind: string };
  evidence?: { early?: boolean };
  retires?: string;
  decided?: string;
  rejected?: { by?: string; reason?: string };
  explanation: string;
  cautions: string[];
  diff: string | null;
  impact: Impact | null;
  figures: ImpactFigures | null;
  reverted_on: string | null;
}

export interface Impact {
  adopted: string | null;
  rule: string;
  verdict: "helped" | "harmed" | "ignored" | "no_effect" | "not_needed" | "not_given" | "too_early";
  reason: string;
  applied: number;
  given: number;
  followed: number;
  not_followed: number;
  followed_unknown: number;
  measures: Comparison[];
  together_with: string[];
  topic: string | null;
  next: NextStep[];
}

export interface ImpactFigures {
  counts: string;
  followed: string;
  is_followed: boolean;
  cost: string[][] | null;
  measures: string[][];
}

export interface NextStep {
  what: string;
  command?: string;
  file?: string;
  comment?: string;
}

export interface Comparison {
  measure: "recurrence" | "recovery" | "calls_to_recover" | "success";
  better: boolean | null;
}

export interface Gate {
  id: string;
  opened: string;
  task: string;
  files: string[];
  verdict: string;
  reason: string;
  waits_for: "person" | "author" | "resume" | null;
  decided_by: string | null;
  branch: string | null;
  rounds: Round[];
}

export interface Round {
  roles: string[];
  findings: { severity: string; problem: string; quote?: string; missing?: string; roles: string[] }[];
  score: number;
  fault: string | null;
  passed: boolean;
}

export interface Task {
  id: string;
  title: string;
  state: string;
  reason: string | null;
  decided: boolean;
  added: string;
  attempts: number;
  agent: string | null;
  branch: string | null;
  gate: string | null;
  run: string | null;
}

export interface Finding {
  id: string;
  rule: string;
  severity: string;
  title: string;
  detail: string;
  path: string | null;
  next: string | null;
  decision: string;
  reason: string;
  opened: string;
}

export interface Run {
  id: string;
  agent: string;
  task?: string;
  outcome: string;
  verified: boolean;
  marked_by?: string;
  started?: string;
  archived: string | null;
  cost: string | null;
  duration: string | null;
  tokens?: number;
  tool_calls: number;
  tool_errors: number;
  hidden_failures?: number;
  source: string;
  model?: string;
  user?: string;
  conversation?: boolean;
  text_withheld?: boolean;
  timeline: TimelineEntry[] | null;
}

export interface TimelineEntry {
  kind: string;
  tool?: string;
  text: string;
  marks?: Record<string, string | null>;
}
