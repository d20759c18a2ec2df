version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule:
      interval: weekly
    groups:
      minor:
        update-types: [minor, patch]
        # Each is pinned in src/agents too, and is raised by hand along with that.
        exclude-patterns: ['@anthropic-ai/claude-code', '@openai/codex']
    ignore:
      # typescript-eslint does not support later versions.
      - dependency-name: typescript
        versions: ['>=6.1']
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
