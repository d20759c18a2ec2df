/** GitHub's own parser of workflows, and its evaluator of expressions. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { createScratch } from './scratch.js';

const actions = loadLibraries();

/** The parser imports JSON in a way that only a bundler accepts. */
function loadLibraries() {
  const scratch = createScratch();
  const outfile = join(scratch.root, 'libraries.cjs');
  const contents = `export { parseWorkflow, convertWorkflowTemplate, NoOperationTraceWriter } from '@actions/workflow-parser';
    export { Lexer, Parser, Evaluator, data } from '@actions/expressions';`;
  const resolveDir = fileURLToPath(new URL('.', import.meta.url));
  try {
    buildSync({ stdin: { contents, resolveDir }, bundle: true, platform: 'node', outfile, logLevel: 'error' });
    return createRequire(import.meta.url)(outfile);
  } finally {
    scratch.remove();
  }
}

export async function errorsIn(content) {
  const { context, value } = actions.parseWorkflow({ name: 'w.yml', content }, new actions.NoOperationTraceWriter());
  if (value) await actions.convertWorkflowTemplate(context, value);
  return context.errors.getErrors().map(({ message }) => message);
}

export function evaluate(expression, contexts) {
  const { Lexer, Parser, Evaluator, data } = actions;
  const tree = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), []).parse();
  return new Evaluator(tree, JSON.parse(JSON.stringify(contexts), data.reviver)).evaluate().coerceString();
}
