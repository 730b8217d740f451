// What payloads/descent.py and protocol/descent_routes.py send.

import type { Panel } from "../core/types.js";

export interface Ancestor {
  id: number;
  born: number;
  kind: string | null;
  role: string | null;
  origin: "founder" | "copy" | "mutation" | "crossover" | "rescue" | "import" | null;
  /** The parent that the line does not follow. */
  other_parent: number | null;
  genes: [string, number][];
  changes: string[];
  /** An SVG. In a long line, only some have one at first. */
  portrait: string | null;
}

export interface Ancestry {
  id: number;
  species: string;
  /** How it was chosen, such as "a typical living Calitum". */
  who: string;
  reaches_founder: boolean;
  assay: string | null;
  assays: string[];
  /** The scale of the portraits. */
  reach: number;
  /** From the founder to the individual itself. */
  ancestors: Ancestor[];
}

export interface Member {
  portrait: string;
  panels: Panel[];
}

export interface Step {
  id: number;
  born: number;
  change: string;
  with: number;
  without: number;
  effect: number;
  verdict: "mattered" | "not shown";
  sentence: string;
}

export interface Findings {
  title: string | null;
  conclusion: string;
  steps: Step[];
  notes: string[];
}

export interface Scoring {
  progress: number;
  failure: string | null;
  findings: Findings | null;
}

export interface Picture {
  svg: string;
  /** Where each ancestor stands in it. */
  x: number[];
  /** How far down the portraits and their labels reach. */
  strip_end: number;
}

export interface Specimen {
  id: number;
  species: string;
  genome: number[];
  genes: { name: string; value: number; low: number | null; high: number | null }[];
}

/** Each pair is of the original and of the design. */
export interface Preview {
  portraits: [string, string];
  roles: [string, string];
  genes: [string, number][];
}

export interface Descendants {
  species: string;
  tick: number;
  count: number;
  ticks: number[];
  /** Of the species' living genes. Null while none of the species are alive. */
  shares: (number | null)[];
  alive: number;
  /** Some of the living who descend from them. */
  members: number[];
}

/** Empty while the run is still being counted. */
export interface Distribution {
  gene?: string;
  humps?: string;
  map?: string;
}
