// What the parts of the worker hand to one another. Quell's side is in quell-run's protocol module.

/** Texts that stand for files, by absolute path. */
type Texts = Record<string, string>;

interface Start {
  root: string;
  temp: string;
  hit_limit: number;
  watched: { path: string; text: string }[];
  settings: {
    framework: 'jest' | 'vitest' | 'mocha' | 'node:test';
    /** The runner's arguments, and those of them that name test files. */
    arguments: string[];
    paths: string[];
    /** What node needs for the project's code to load. */
    node_flags: string[];
  };
}

/** One pass over some tests of a file, in a fresh state. */
interface Pass {
  /** The tests to run; null for all but those in `skip`. */
  names: string[] | null;
  skip: string[];
  switches: number[];
  stopsAtFailure: boolean;
}

/** What is done in one start of the runner on one test file. */
interface Job {
  kind: 'survey' | 'existing' | 'candidates' | 'probes';
  root: string;
  temp: string;
  /** Relative to the root. */
  file: string;
  passes: Pass[];
  hitLimit: number;
}

interface Batch {
  probes: { code: string; seed: number }[];
  operands: number[];
  inDetail: boolean;
  switches: number[];
  /** Modules have to be loaded anew. */
  isFresh: boolean;
}

/** The agent's end of the line to the host. */
interface Link {
  /** Null when the host has nothing more. */
  receive(): Promise<any>;
  send(message: object): void;
}

/** Is told of a file's tests as the runner goes through them. */
interface Observer {
  /** The name of a test, from its own title and its groups'. Ask once for each, in order. */
  name(titles: string[]): string;
  wants(name: string): boolean;
  begin(name: string): void;
  end(name: string, status: string, error?: unknown): void;
}

/** A started runner, as the agent inside it sees it. */
interface Stage {
  /** Makes the project's modules load anew, and gives the globals that they will see. */
  refresh(): Promise<any>;
  /** Loads a file or package as the test file would. */
  load(specifier: string): Promise<any>;
  /** Loads the test file and runs it. Rejects if it does not load. */
  runTests(observer: Observer): Promise<void>;
}

/** A runner, as the host sees it. */
interface Adapter {
  /** Whether one job may hold several passes. */
  canRepeat: boolean;
  testFiles(): Promise<string[]>;
  /** Starts the runner with an agent in it, and ends with the agent. Gives what the runner complained of. */
  execute(file: string, line: Line): Promise<unknown>;
}

/** The host's end of the line to an agent. */
interface Line {
  /** For an agent in this process. */
  local(): Link;
  /** For an agent elsewhere: the environment that lets it connect. */
  remote(): Record<string, string>;
}
