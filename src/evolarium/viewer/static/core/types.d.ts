// What the server sends, and what the page knows.

export type Value = boolean | number | string;
export type Point = [number, number];

export type Part = { colour: string | null; opacity: number } & (
  | { kind: "circle"; x: number; y: number; radius: number; outline: boolean; shaded: boolean }
  | { kind: "polygon"; points: Point[] }
  | { kind: "stroke"; points: Point[]; width: number }
);

export interface Shape {
  name: string;
  parts: Part[];
  /** How far the shape reaches from its centre, in sizes. */
  reach: number;
  isDisc: boolean;
  isShaded: boolean;
}

export interface Sprites {
  kind: "sprites";
  count: number;
  /** Too many to tell apart: they come without `angles` and `ids`. */
  crowd: boolean;
  individuals: boolean;
  /** The left, top and steps in world units of the grid that `x` and `y` count in. */
  grid: [number, number, number, number];
  shape: Shape;
  size: number;
  colour: string | null;
  opacity: number;
  glow: string | null;
  upright: boolean;
  label: string;
  x: Uint16Array;
  y: Uint16Array;
  sizes?: Float32Array;
  opacities?: Float32Array;
  colours?: Uint8Array;
  angles?: Float32Array;
  ids?: Float64Array;
}

export interface Lines {
  kind: "lines";
  count: number;
  colour: string;
  width: number;
  opacity: number;
  label: string;
  ends: Float32Array;
}

export interface Raster {
  kind: "raster";
  count: number;
  /** Cells in a row. */
  across: number;
  /** The left, top, width and height in world units of the cells that were sent. */
  box: [number, number, number, number];
  smooth: boolean;
  colour: string;
  opacity: number;
  label: string;
  colours: Uint8Array;
}

export type Layer = Sprites | Lines | Raster;

export interface Scene {
  width: number;
  height: number;
  background: string;
  background_bottom: string | null;
  antialias: boolean;
  wireframe: boolean;
  readings: Record<string, Value | null>;
  layers: Layer[];
}

export interface Rectangle {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** From world to screen: `x * zoom + left`. */
export interface Projection {
  zoom: number;
  left: number;
  top: number;
}

export type Cell = Value | null;
export type Panel = { title: string } & (
  | { kind: "facts"; values: [string, Cell][] }
  | { kind: "bars"; values: [string, number | null][]; low: number; high: number; colours: string[] }
  | { kind: "table"; headings: string[]; rows: Cell[][]; marked: number[] }
  | { kind: "arrows"; vectors: [string, Point][]; colours: string[] }
  | { kind: "wiring"; activations: number[][]; weights: number[][][]; inputs: string[]; outputs: string[] }
  | { kind: "circuit"; activations: number[]; links: number[][]; inputs: string[]; outputs: string[] }
);

export interface Individual {
  id: number;
  species: string;
  age: number;
  /** From a column named `energy`, where there is one. */
  energy: number | null;
  generation: number;
  young: number;
  parents: { id: number; alive: boolean }[];
  panels: Panel[];
  /** A sample of the genome, from -1 to 1. */
  genes: number[];
  gene_count: number;
  /** The genes that have names. */
  named_genes: [string, number][];
}

/** What is known of anyone, alive or not. */
export interface Line {
  is_born: boolean;
  /** The newest of them. */
  living_young: number[];
  living_young_count: number;
}

export interface Frame {
  /** The id of the run or the comparison. */
  of: string;
  number: number;
  tick: number;
  /** The number of the newest `look` that this frame answers. */
  look: number;
  changes?: number;
  /** The world, the arena of a challenge, the two arenas of "then and now", or two compared runs. */
  scenes: Scene[];
  inspected?: number;
  focus?: { x: number; y: number; size: number } | null;
  /** Left out when it is not due; null when the individual is dead. */
  individual?: Individual | null;
  line?: Line;
  /** Of each of two compared runs. */
  populations?: Record<string, number>[];
  challenge?: Challenge;
  then_and_now?: ThenAndNow;
}

export interface Challenge {
  stage: "ready" | "playing" | "out" | "over";
  turns: boolean;
  unit: string;
  /** Once it is over, how the person did. */
  outcome: string | null;
  /** Who the other teams are. */
  rivals: string;
  ticks_left: number;
  /** Whether only its senses are shown. */
  is_sensed: boolean;
  rounds: number;
  teams: { name: string; colour: string; size: number; alive: number; score: number; mean: number | null }[];
  /** The person's individual, where the whole arena is shown. */
  focus: { x: number; y: number; size: number } | null;
  /** Where the world has no picture of them: each one's name and value, and its share of its range. */
  senses: [string, number | null, number | null][];
}

/** What an individual settles on doing. */
export interface Responses {
  /** Of one that turns: the most radians that it turns in a tick, and the furthest that it moves. */
  gait: { top_turn: number; top_speed: number } | null;
  /** What the lines of each curve stand for. They go from -1 to 1. */
  lines: string[];
  /**
   * Rows of places round the individual, with null where it senses nothing. With a gait, each has its turn to the
   * right and its move ahead in a tick; without, its steering to the right and down, where 1 is full.
   */
  maps: { thing: string; reach: number; places: ([number, number] | null)[][] }[];
  curves: { sense: string; low: number; high: number; lines: number[][] }[];
}

export interface Parameter {
  key: string;
  value: Value;
  default: Value;
  kind: "bool" | "int" | "float" | "str";
  meaning: string;
  unit: string;
  live: boolean;
  low: number | null;
  high: number | null;
  choices: string[];
}

export interface Species {
  name: string;
  plural: string;
  colour: string;
  safe_colour: string;
  /** The names of its named genes. */
  genes: string[];
}

export interface Key {
  kind: "switch" | "action";
  key: string;
  label: string;
  default?: boolean;
}

/** A run in the library. */
export interface Label {
  id: string;
  name: string;
  world: string;
  preset: string | null;
  seed: string;
  /** How it differs from its preset. The tick is null for what was set at the start. */
  changes: { key: string; value: Value; tick: number | null }[];
  has_gene_files: boolean;
  /** The id is null if that run is no longer here. */
  forked_from: { id: string | null; name: string; tick: number } | null;
}

/** A run in the list of runs. */
export interface Entry extends Label {
  /** The world's. Null for a world that is not known here. */
  title: string | null;
  tick: number;
}

export interface Library {
  runs: Entry[];
  deleted: { key: string; name: string; tick: number }[];
  limits: { days: number; bytes: number };
}

/** A pupil's part in an experiment. */
export interface Task {
  experiment: number;
  treatment: string;
  changes: Record<string, Value>;
  seed: number;
  unit: "ticks" | "generations";
  end: number;
  run: string | null;
  status: "waiting" | "running" | "measuring" | "done" | "failed" | "unfinished";
  interventions: string[];
  failure: string | null;
}

export interface Lesson {
  is_teacher?: boolean;
  nickname?: string;
  is_held?: boolean;
  task?: Task | null;
}

export interface Mark {
  tick: number;
  text: string;
}

export interface Differences {
  settings: { key: string; unit: string; values: Value[] }[];
  /** For each run, what was done to it alone. */
  interventions: Mark[][];
  /** The tick at which each was last saved. */
  ends: number[];
}

export interface Run {
  id: string;
  world: string;
  title: string;
  description: string;
  folder: string;
  seed: number;
  has_food: boolean;
  /** In a published page, a note if the world has another history there than when installed. */
  other_history?: string | null;
  has_assays: boolean;
  challenges: { species: string; assay: string | null }[];
  species: Species[];
  /** The species whose kinds are tracked. */
  classified: { species: string; census_every: number }[];
  keys: Key[];
}

export interface KillCount {
  id: number;
  name: string;
  kills: number;
}

export interface Kind {
  id: number;
  name: string;
  role: string;
  colour: string;
  portrait: string;
  origin: "founded" | "split" | "succeeded";
  fate: "living" | "succeeded" | "merged" | "extinct";
  first_tick: number;
  last_tick: number | null;
  peak: number;
  parent: { id: number; name: string } | null;
  /** The kind that it changed or merged into. */
  heir: { id: number; name: string } | null;
  genes: [string, number | null][];
  meals: [string, number][];
  /** Of a living kind: the kinds that it kills in the next `ticks`, and those that kill it. */
  hunts: { ticks: number; prey: KillCount[]; hunters: KillCount[] } | null;
  /** Of a living kind with two parents: its matings of the last `ticks` with each living kind, itself too. */
  mates: { ticks: number; partners: { id: number; name: string; matings: number }[] } | null;
  count: number;
  /** Ids, the youngest first. */
  members: number[];
}

export interface Kinds {
  tree: string | null;
  news: { tick: number; taxon: number; text: string } | null;
  kind: Kind | null;
}

export interface Status {
  tick: number;
  /** The newest tick of the run. It is ahead of `tick` while the past is shown. */
  present: number;
  in_past: boolean;
  /** Whether the world's code has changed since the run was saved, so that only a branch can go on. */
  is_outdated?: boolean;
  generation: number | null;
  paused: boolean;
  speed: number | null;
  rate: number;
  skipping_to: number | null;
  pause_on_extinction?: boolean;
  pause_when?: { column: string; side: string; number: number } | null;
  /** Whether something was done at this very tick. */
  has_events?: boolean;
  /** Why the run paused by itself. */
  halted: string | null;
  /** Counts interventions and the like. A frame with the same count and tick is up to date. */
  changes: number;
  selected: number | null;
  population: Record<string, number>;
  rescues: Record<string, number>;
}

export interface Notice {
  number: number;
  text: string;
  is_error: boolean;
}

export interface Chart {
  title: string;
  unit: string;
  x_label: string;
  x: number[];
  lines: { label: string; species: string | null; y: (number | null)[]; now: number | null }[];
}

export interface RunCharts {
  charts: Chart[];
  /** The tick on show, and its place on the charts' axis. */
  tick: number;
  x: number;
  marks: (Mark & { x: number })[];
}

/** What is drawn behind the timeline. */
export interface Outline {
  ticks: number[];
  lines: Chart["lines"];
  marks: Mark[];
}

export interface ThenAndNow {
  species: string;
  tick: number;
  assay: string | null;
  unit: string;
  /** What each arena holds. */
  titles: string[];
  scores: (number | null)[];
  /** Whose score each is. */
  scored: (string | null)[];
  against: string;
  /** What to know of the arena. */
  note: string;
  error: string | null;
}

export interface Shares {
  species: string;
  ticks: number[];
  founders: number[];
  /** For each founder, at each tick. */
  shares: (number | null)[][];
  surviving: number;
  total: number;
}

export interface Test {
  species: string;
  assay: string;
  unit: string;
  verdict: string;
  change: "improved" | "maintained" | "declined" | null;
  higher_is_better: boolean | null;
  sentence: string;
  scored: string | null;
  /** The tick at which the span starts. */
  since: number | null;
  evolved: number | null;
  founders: number | null;
  by_run: { drops: number[] }[];
}

export interface Verdict {
  tick: number;
  /** Null once the test has ended. */
  progress: number | null;
  tests: Test[];
  notes: string[];
}

export interface Card {
  name: string;
  title: string;
  description: string;
  has_picture: boolean;
  presets: {
    name: string;
    description: string;
    featured: boolean;
    /** From the defaults. */
    changes: { key: string; value: Value; usual: Value; unit: string }[];
    fits_genes: boolean;
    evolved_by: string | null;
  }[];
  /** For each preset that has a run, the one to continue. */
  latest: Label[];
  has_genes: boolean;
  evolved_by: string | null;
}

/** What the page knows. Each entry is a topic that parts of the page can listen to. */
export interface State {
  connected: boolean;
  /** Why the server closed the line, if it said. */
  closing: string;
  /** Undefined until the server has said whether a run is open. */
  run: Run | null | undefined;
  /** Of the run on show, or of the two that are compared. */
  labels: Label[];
  /** How many commands the server has carried out or refused. */
  answered: number;
  /** Changes whenever the list of runs does. */
  library: number;
  /** For each run whose picture has been drawn anew, a number that changes with it. */
  pictures: Record<string, number>;
  /** Why own worlds' files cannot be loaded. */
  faults: string[];
  /** Null outside a classroom. */
  lesson: Lesson | null;
  differences: Differences | null;
  timeline: Outline[];
  status: Status | null;
  parameters: Parameter[];
  busy: string | null;
  notices: Notice[];
  refusal: { text: string } | null;
  verdict: Verdict | null;
  milestones: { text: string; tick: number; generation: number | null }[];
  frame: Frame | null;
  drawer: string | null;
  /** In a published page, whether the browser keeps the runs, or why not. */
  storage: "kept" | "refused" | "full" | "failed" | "newer";
  /** In a published page, the note that some kernels run as plain Python. */
  plain_kernels?: string | null;
  screen: "worlds" | "new" | "runs" | "run" | null;
  switches: Record<string, boolean>;
  drawing: boolean;
  safe: boolean;
  inspected: number | null;
  following: boolean;
  /** Whose ancestors were last on show, and whose genome Design one starts from. */
  traced: number | null;
  designed: number | null;
  /** Individuals to draw a ring round. */
  ringed: Set<number>;
  /** What a person does in a challenge. It goes to the server with the tab's look. */
  hand: { joystick: number[]; pace: number; only_senses: boolean };
  tool: "select" | "food" | "kill";
}

/** As much of a WebSocket as the page uses. */
export type Socket = Pick<WebSocket, "readyState" | "onopen" | "onmessage" | "onclose" | "send">;
