// What the teacher's board is sent. The Python side is classroom/classroom.py and board_routes.py.

import type { Parameter, Task, Value } from "../types.js";

export interface Pupil {
  number: number;
  nickname: string;
  is_here: boolean;
  run: { id: string; title: string; tick: number; is_moving: boolean } | null;
  task: Task | null;
}

export interface Treatment {
  name: string;
  changes: Record<string, Value>;
}

export type Deal = Task & { nickname: string | null; value: number | null };

export interface Comparison {
  a: string;
  b: string;
  verdict: string;
  sentence: string;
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
  deals: Deal[];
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
  experiments: number[];
  experiment: Experiment | null;
}

export interface Choices {
  parameters: Parameter[];
  measures: [string, string][];
  unit: string;
  length: number;
}
