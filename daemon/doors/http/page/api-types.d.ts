// What the API answers, for the type checker. docs/api.md describes each field.

type Label = "spam" | "ham";
type Verdict = Label | "unsure" | "not-ready" | "error";

interface Judgement {
  verdict: Verdict;
  posterior: number;
  prior: number;
  prior_log_odds: number;
  reason?: string;
}

interface Clue {
  token: string;
  field: string;
  weight: number;
}

interface Explanation extends Judgement {
  user: string;
  fields: Record<string, number>;
  for_spam: Clue[];
  for_ham: Clue[];
}

interface Status {
  ready: boolean;
  lacks: string | null;
  problem: string | null;
  spool_problem: string | null;
  spam_lessons: number;
  ham_lessons: number;
  users_ready_alone: number;
  corrections_to_spam: number;
  corrections_to_ham: number;
  last_feedback: string | null;
  prior: number;
  threshold: number;
  cluster?: { connected: boolean; outbox: number; problem: string | null };
}

type Period = Record<Verdict, number> & { start: string };

interface TeachReport {
  batch: number;
  items: { outcome: string; before: Judgement; after: Judgement }[];
}

interface Headline {
  from: string;
  to: string;
  subject: string;
}

interface Mark {
  label: Label;
  user: string;
  batch: number;
}

interface RecentMessage extends Headline {
  id: number;
  arrived: string;
  door: string;
  queue_id: string;
  recipient: string;
  on_arrival: Judgement;
  now: Judgement;
  taught: Mark | null;
  source?: string;
}

interface RecentList {
  held: number;
  capacity: number;
  matching: number;
  page_size: number;
  messages: RecentMessage[];
}

interface Band {
  messages: number;
  predicted: number;
  observed: number;
}

type Fates = Record<"caught" | "missed" | "wrongly_tagged" | "delivered", number>;

interface Forecast {
  threshold: number;
  prior: number;
  spam_scores: number;
  ham_scores: number;
  scores_needed: number;
  enough: boolean;
  biased: boolean;
  of_thousand: Fates | null;
  tag_is_right: number | null;
  reliability: Band[];
}

interface LessonCounts {
  spam: number;
  ham: number;
}

interface LessonListing extends LessonCounts {
  total_batches: number;
  batches: (LessonCounts & {
    batch: number; user: string; source: string; taught_at: string; training: boolean; mailboxes: boolean;
  })[];
  users: (LessonCounts & { user: string; last_taught_at: string })[];
}
