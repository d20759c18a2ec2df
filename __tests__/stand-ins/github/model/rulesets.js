/**
 * `github.settings.rulesets` is a list of `{ branches, rules, bypass }`: a pattern such as `/^main$/`, rules as the
 * API gives them, and whether tokens may bypass them.
 */
export function createRulesets({ settings, repository }) {
  const numbered = () => settings.rulesets.map((ruleset, index) => ({ ...ruleset, id: index + 1 }));
  const of = (branch) => numbered().filter(({ branches }) => branches.test(branch));
  const binding = (branch) => of(branch).flatMap(({ rules, bypass }) => (bypass ? [] : rules));

  return {
    of,
    find: (id) => numbered().find((ruleset) => ruleset.id === Number(id)),
    /** The rule of this type that binds a token, if there is one. */
    rule: (branch, type) => binding(branch).find((rule) => rule.type === type),
    isSigned: (sha) => /^gpgsig /m.test(repository.git(['cat-file', 'commit', sha]).split('\n\n')[0]),
  };
}
