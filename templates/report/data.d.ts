// Declares the data that `src/overview/report` embeds in the page, as far as the script reads it.

export type Section<T> = { state: "read"; data: T } | { state: "off" } | { state: "failed"; data: Problem };

export interface PageData {
  project: string;
  tenant: string | null;
  since: string | null;
  made: string;
  last_tick: string | null;
  notices: Problem[];
  waiting: Bounded<Waiting>;
  agents: Section<Bounded<Agent>>;
  days: Section<Day[]>;
  cost: Section<Costs>;
  errors: Section<Bounded<RecurringError>>;
  suggestions: Section<Bounded<Lesson>>;
  gates: Section<Bounded<Gate>>;
  tasks: Section<Bounded<Task>>;
  findings: Section<Bounded<Finding>>;
  runs: Section<Bounded<Run>>;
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
}

export interface Tally {
  successes: number;
  failures: number;
  unknown: number;
  unverified: number;
}

export interface Day extends Tally {
  day: number | null;
  agent: string;
}

export interface Agent extends Tally {
  id: string;
  stage: string;
  earned: string;
  runs: number;
  counted: number;
  due: boolean;
  next: string | null;
  progress: Requirement[];
  override: { by: string; reason: string } | null;
}

export interface Requirement {
  measure: "successes" | "rate" | "high_quality" | "adopted";
  has: number;
  needs: number;
}

export interface Costs {
  total: string;
  prices_date: string;
  caveat: string | null;
  agents: Bounded<CostRow>;
  models: Bounded<CostRow>;
}

export interface CostRow {
  name: string;
  tokens: number;
  cost: string;
}

export interface RecurringError {
  error: string;
  tasks: number;
  recovered: number;
  last: string | null;
  agents: string[];
  examples: string[];
  suggestions: string[];
}

export interface Lesson {
  id: string;
  kind: string;
  rule: string;
  target: string;
  agents: string[];
  status: "pending" | "applied" | "rejected";
  topic?: { kind: string };
  retires?: string;
  decided?: string;
  rejected?: { by?: string; reason?: string };
  explanation: string;
  diff: string | null;
  impact: Impact | null;
  sampled: boolean;
}

export interface Impact {
  verdict: "helped" | "harmed" | "ignored" | "no_effect" | "not_needed" | "not_given" | "too_early";
  reason: string;
  applied: number;
  given: number;
  followed: number;
  not_followed: number;
  followed_unknown: number;
  cost: { before: Cost; since: Cost } | null;
  measures: Comparison[];
  together_with: string[];
  topic: string | null;
  next: NextStep[];
}

export interface Cost {
  conversations: number;
  came_up: number;
  calls: number;
  tokens: number | null;
}

export interface NextStep {
  what: string;
  command?: string;
  file?: string;
  comment?: string;
}

export interface Comparison {
  measure: "recurrence" | "recovery" | "calls_to_recover" | "success";
  with: Side;
  without: Side;
  effect: { estimate: number; interval: { low: number; high: number } } | null;
  better: boolean | null;
}

export interface Side {
  runs: number;
  mean: number | null;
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
  duration_ms?: number;
  tokens?: number;
  tool_calls: number;
  tool_errors: number;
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
}
