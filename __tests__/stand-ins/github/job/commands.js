const COMMANDS = new Set(
  `add-mask add-matcher add-path debug echo endgroup error group notice remove-matcher save-state set-env set-output
   stop-commands warning`.split(/\s+/),
);

const SYNTAXES = [
  { syntax: 'current', pattern: /^\s*::([^\s:]+)(?: (.*?))?::(.*)$/s, separator: ',' },
  // The old syntax counts anywhere in a line.
  { syntax: 'legacy', pattern: /##\[([^\s\]]+)(?: (.*?))?\](.*)$/s, separator: ';' },
];

const unescape = (text) => text.replace(/%(0D|0A|25|3A|2C|3B|5D)/g, (escape) => decodeURIComponent(escape));

/** The workflow commands that the runner would act on, as `{ name, properties, message, syntax }`. */
export function parseCommands(output) {
  const commands = [];
  let resumeToken;
  for (const line of output.split(/\r\n|\r|\n/)) {
    const command = parseLine(line, (name) => (resumeToken ? name === resumeToken : COMMANDS.has(name.toLowerCase())));
    if (!command) continue;
    if (!resumeToken) commands.push(command);
    resumeToken = command.name === 'stop-commands' ? command.message : undefined;
  }
  return commands;
}

function parseLine(line, isKnown) {
  for (const { syntax, pattern, separator } of SYNTAXES) {
    const [, name, properties = '', message] = pattern.exec(line) ?? [];
    if (!name || !isKnown(name)) continue;
    const pairs = properties.split(separator).flatMap((pair) => [...pair.trim().matchAll(/^(.+?)=(.*)$/g)]);
    return {
      name: name.toLowerCase(),
      properties: Object.fromEntries(pairs.map(([, key, value]) => [key, unescape(value)])),
      message: unescape(message),
      syntax,
    };
  }
  return undefined;
}

/** The `name=value` and `name<<delimiter` entries of GITHUB_OUTPUT, GITHUB_STATE or GITHUB_ENV. */
export function parseFileCommands(text) {
  const entries = text.matchAll(/^(?:([^=\n]+?)<<(.+)\n([^]*?)\n?^\2$|([^=\n]+)=(.*)$)/gm);
  return Object.fromEntries([...entries].map(([, name, , value, key, line]) => (name ? [name, value] : [key, line])));
}
