// What the teacher's board is sent. The Python side is classroom/classroom.py, board_routes.py and gathering.py.

import type { Parameter, Task, Value } from "../core/types.js";

export interface Pupil {
  number: number;
  nickname: string;
  is_here: boolean;
  run: { id: string; world: string; title: string; tick: number; is_moving: boolean } | null;
  task: Task | null;
}

export interface Treatment {
  name: string;
  changes: Record<string, Value>;
}

export type Assignment = Task & { nickname: string | null; value: number | null; is_set_aside: boolean };

export interface Comparison {
  a: string;
  b: string;
  pairs: number;
  mean_a: number | null;
  mean_b: number | null;
  /** Neither is given while runs are awaited. */
  verdict?: string;
  sentence?: string;
  by_seed: { seed: number; a: number; b: number }[];
}

export interface Experiment {
  number: number;
  world: string;
  title: string;
  preset: string | null;
  saved_run: string | null;
  unit: string;
  end: number;
  treatments: Treatment[];
  measure: string;
  is_over: boolean;
  assignments: Assignment[];
  /** The runs that the test waits for. */
  awaited: number;
  comparison: { comparisons: Comparison[]; notes: string[]; is_score: boolean } | null;
  /** Whether the comparison is of all the results so far. */
  is_compared: boolean;
}

export interface Board {
  addresses: string[];
  is_private: boolean;
  is_open: boolean;
  is_held: boolean;
  places: number;
  pupils: Pupil[];
  returning: { pupil: number; number: number }[];
  gathering: { changes: string };
  experiments: number[];
  /** The one that is under way. */
  current: number | null;
  experiment: Experiment | null;
}

export interface Choices {
  parameters: Parameter[];
  measures: [string, string][];
  unit: string;
  length: number;
}

export interface AssayTest {
  species: string;
  assay: string;
  verdict: string;
  change: string | null;
  sentence: string;
}

export interface RunSummary {
  seed: string;
  preset: string | null;
  tick: number;
  generation: number | null;
  settings: { key: string; value: Value; since: number }[];
  interventions: string[];
  digest: string;
  is_short: boolean;
  measures: Record<string, number | null>;
  kinds: { name: string; role: string; colour: string; count: number }[];
  /** How many there are. */
  trees: number;
  verdict: { tests: AssayTest[]; notes: string[] } | null;
}

export interface Row {
  pupil: number;
  nickname: string;
  run: string;
  name: string;
  summary: RunSummary | null;
  failure: string | null;
}

/** One that has results. */
export type FullRow = Row & { summary: RunSummary };

export interface Gathered {
  is_busy: boolean;
  world: string;
  title: string;
  unit: "ticks" | "generations";
  at: number | null;
  with_tests: boolean;
  measure: string | null;
  measures: [string, string][];
  rows: Row[];
}

export interface WorldChoice {
  name: string;
  title: string;
  unit: "ticks" | "generations";
}
