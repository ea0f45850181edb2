// The server's responses. Positions are in the stadium's coordinate frame.

/** In metres. */
type Point = [number, number];
type Side = "left" | "right";

/** Positions are in centimetres. */
interface FrameSnapshot {
  cycle: number;
  mode: string;
  score: [number, number];
  ball: [number, number];
  players: ([x: number, y: number, bodyDegrees: number, isGoalie: number] | null)[];
}

interface Match {
  session: string;
  source: string;
  names: [string, string];
  warnings: string[];
  frame_count: number;
  frames_per_chunk: number;
  events: { frame: number; kind: string; side: Side }[];
  decisions: [frame: number, player: number][];
}

interface ChainStep {
  stroke: string;
  text: string;
  from: Point;
  to: Point;
  probability: number;
}

interface Candidate {
  steps: ChainStep[];
  predicted_players: { player: number; step: number; position: Point }[];
  score: number;
  probability: number;
  terms: [value: number, contribution: number][];
  listed: boolean;
  played: boolean;
  grade: number;
  initial_rank: number | null;
  comparison_rank: number | null;
}

interface LabelSummary {
  qid: number;
  revision: string;
  source: string;
  cycle: number;
  decision: number | null;
  picks: string[];
  comment: string;
}

interface Inspection {
  generation: number;
  estimated_ball: Point | null;
  estimated_players: { player: number; position: Point; age: number }[];
  features: [name: string, description: string][];
  candidates: Candidate[];
  comparison_choice: { steps: ChainStep[]; agrees: boolean } | null;
  saved_label: LabelSummary | null;
}

interface Status {
  generation: number;
  model: string;
  comparison_model: string | null;
  reference_model: string | null;
  file: string;
  labels: LabelSummary[];
  can_undo: boolean;
  can_redo: boolean;
}

/** Lists of decision indices. */
interface Survey {
  uncertain_decisions: number[];
  disagreements: number[];
}
