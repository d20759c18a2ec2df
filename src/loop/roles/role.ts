import type { Config } from '../../config/config.js';
import type { SettingName, Settings } from '../../config/settings.js';
import type { Round } from '../gates/gate.js';
import type { JsonSchema } from '../ports/agent.js';
import type { ChangedFile } from '../ports/diff.js';
import type { Verdict } from '../state.js';

/** The names of the settings whose value, if they have one, is a `Value`. */
type SettingOf<Value> = { [Name in SettingName]-?: Settings[Name] extends Value ? Name : never }[SettingName];

/** One kind of agent call. */
export interface RoleDefinition {
  /** A role that may not edit is run read-only, by `reviewer_agent`. */
  mayEdit: boolean;
  settings: {
    model: SettingOf<string | undefined>;
    maxTurns: SettingOf<number | undefined>;
    tools: SettingOf<string[]>;
  };
  /** What people are told during a call: a few words at a terminal, and a sentence in the status comment. */
  display: { phase: string; sentence(iterationsDone: number): string };
}

/** The answerer and the planner have no settings of their own, and use these too. */
export const REVIEWER_SETTINGS: RoleDefinition['settings'] = {
  model: 'reviewer_model',
  maxTurns: 'max_turns_reviewer',
  tools: 'reviewer_tools',
};

/** What a judge's answer says, in the same terms for every judge. */
interface Judgement {
  passed: boolean;
  feedback: string | undefined;
  /** The judge refuses for the same reason as the last time. */
  repeated?: boolean;
  /** A title for the pull request. */
  title?: string;
  sections?: Verdict['sections'];
}

/** The parts of a judge's prompt that do not come from the state. */
export interface Material {
  change: string;
  background: string | undefined;
  /** The judge's last verdict on this work. `since` is undefined if what has changed after it is not known. */
  earlier: { verdict: Verdict; since: ChangedFile[] | undefined } | undefined;
  /** The working directory, from the root. */
  prefix: string;
}

/** A role whose verdict is a gate. */
export interface JudgeDefinition extends RoleDefinition {
  /** The gate's name in feedback, the history and reports. */
  gate: string;
  isEnabled(config: Config): boolean;
  /** Whether it is also asked about a branch that changes nothing. */
  judgesEmptyChange: boolean;
  /** All that a verdict depends on besides the change. While these stay the same, the judge is not asked again. */
  rememberedBy(round: Round): unknown[];
  /** Whether it is shown the request, and so also what the request links to, its images, and its own last verdict. */
  readsRequest: boolean;
  prompt(round: Round, material: Material): string;
  answerSchema: JsonSchema;
  /** Undefined if the answer does not fit the schema. */
  readAnswer(answer: unknown): Judgement | undefined;
}
