/** The settings as flags. A key is never one, since every user of a machine can read a command line. */
import { Option, type Command } from 'commander';
import type { Layer } from '../config/resolve.js';
import { KEY_NAMES, SETTING_GROUPS, SETTING_NAMES, Settings, type SettingName } from '../config/settings.js';

/** These concern a job's event, artifact or pull request, and would do nothing at a terminal. */
const ONLY_ON_GITHUB: SettingName[] = [
  'issue_number',
  'mode',
  'max_continuations',
  'max_parallel',
  'plan_first',
  'persist_context',
  'retention_days',
  'default_branch',
  'merge_strategy',
  'sign_commits',
  'notify',
];

const NOT_FLAGS = new Set([...KEY_NAMES, ...ONLY_ON_GITHUB]);
export const FLAG_NAMES = SETTING_NAMES.filter((name) => !NOT_FLAGS.has(name));

const TERMINAL_DESCRIPTIONS: Partial<Record<SettingName, string>> = {
  trigger_label: "With --issue: the label by which a maintainer approves the issue's text.",
  ralph_review_command: "With --issue: the comment that asks for the pull request's review threads.",
  allowed_bots: 'With --issue: bots whose text counts like that of a maintainer.',
  base_branch: 'The branch that work starts from. If unset, the one you are on at the first run.',
  working_directory: 'The folder of the repository where agents and checks run.',
  max_cost_usd: 'Dollars for this --name, over all its runs.',
  max_total_tokens: 'Tokens for this --name, over all its runs. The only cap on an agent that gives no price.',
};

const flagNameOf = (name: SettingName) => `--${name.replaceAll('_', '-')}`;

export function flagOf(name: SettingName): Option {
  const schema = Settings.shape[name];
  const defaultValue = schema.safeParse(undefined).data;
  const meaning = TERMINAL_DESCRIPTIONS[name] ?? schema.description ?? '';
  if (defaultValue === false) return new Option(flagNameOf(name), meaning);

  // Commander is not told the default, or it would beat ralph.yml.
  const shown = String(defaultValue ?? '');
  const value = defaultValue === true ? '<true|false>' : '<value>';
  const option = new Option(`${flagNameOf(name)} ${value}`, shown ? `${meaning} (default: ${shown})` : meaning);
  const isList = Array.isArray(schema.safeParse('item').data);
  return isList ? option.argParser((item, earlier?: string) => (earlier ? `${earlier}\n${item}` : item)) : option;
}

export function withSettingFlags(command: Command): Command {
  for (const { title, settings } of SETTING_GROUPS) {
    const heading = title === 'Trigger' ? 'Issue and project:' : `${title}:`;
    for (const name of FLAG_NAMES.filter((each) => each in settings)) {
      command.addOption(flagOf(name).helpGroup(heading));
    }
  }
  return command;
}

/** `parsed` is what commander made of the flags. */
export function flagLayer(parsed: object): Layer {
  const given = new Map<string, unknown>(Object.entries(parsed));
  const values = FLAG_NAMES.map((name) => [name, given.get(new Option(flagNameOf(name)).attributeName())] as const);
  return { values: Object.fromEntries(values), where: flagNameOf };
}

const PERSISTENT_GROUPS = ['Agents', 'Per role', 'Gates', 'Limits', 'Git', 'Isolation'];

/** The flags that a run keeps: a resume that forgot a check, a cap or a sandbox would ship or spend without it. */
export function persistentFlags({ values }: Layer): Record<string, string> {
  const groups = SETTING_GROUPS.filter(({ title }) => PERSISTENT_GROUPS.includes(title));
  // The state keeps the limit on iterations, which lasts only as long as the request.
  const names = groups.flatMap(({ settings }) => Object.keys(settings)).filter((name) => name !== 'max_iterations');
  const given = [...names, 'config_file', 'branch_prefix'].map((name) => [name, values[name]] as const);
  return Object.fromEntries(
    given.flatMap(([name, value]) => (typeof value === 'string' && value ? [[name, value]] : [])),
  );
}

/** A flag that is given again wins, even with an empty value. `kept` names the earlier flags that still apply. */
export function withEarlierFlags(flags: Layer, earlier: Record<string, string>): { flags: Layer; kept: string[] } {
  const kept = FLAG_NAMES.filter((name) => name in earlier && flags.values[name] === undefined);
  const values = { ...flags.values, ...Object.fromEntries(kept.map((name) => [name, earlier[name]])) };
  return { flags: { ...flags, values }, kept: kept.map(flagNameOf) };
}
