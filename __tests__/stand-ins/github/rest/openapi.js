import { createRequire } from 'node:module';
import { cachedExtract, once } from '../cache.js';

const require = createRequire(import.meta.url);

/** The named operations of GitHub's published OpenAPI description: where each lives, and checks of its traffic. */
export function loadOperations(ids) {
  const { operations, schemas } = cachedExtract(
    '@octokit/openapi/generated/api.github.com.json',
    (text) => extract(JSON.parse(text), ids),
    [ids, String(extract), String(toJsonSchema)],
  );

  const ajv = once(() => {
    const Ajv = require('ajv');
    const validator = new Ajv({ strict: false, validateSchema: false, inlineRefs: false, code: { optimize: false } });
    require('ajv-formats')(validator);
    validator.addFormat('repo.nwo', true).addFormat('uri-template', true);
    for (const [name, schema] of Object.entries(schemas)) validator.addSchema(schema, name);
    return validator;
  });

  function problems(schema, value) {
    const validate = ajv().compile(schema);
    return validate(value) ? [] : validate.errors.map(({ instancePath, message }) => `${instancePath} ${message}`);
  }

  return operations.map(({ id, method, path, query, body, responses }) => ({
    id,
    method,
    pattern: new RegExp(`^${path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),

    requestProblems: (call) => [
      ...undeclared(call.query, query),
      ...undeclared(call.json, propertiesOf(body)),
      ...(body ? problems(body, call.json ?? {}) : []),
    ],

    responseProblems({ status = 200, json }) {
      if (!(status in responses)) return [`status ${status} is not described`];
      return responses[status] ? problems(responses[status], JSON.parse(JSON.stringify(json))) : [];
    },
  }));
}

const propertiesOf = (body) =>
  [body?.else ?? body, ...(body?.oneOf ?? [])].flatMap((schema) => Object.keys(schema?.properties ?? {}));

const undeclared = (given, declared) =>
  Object.keys(given ?? {})
    .filter((name) => !declared.includes(name))
    .map((name) => `has no parameter "${name}"`);

function extract({ paths, components }, ids) {
  const schemas = {};
  const nameOf = (ref) => ref.split('/').at(-1);
  const resolve = (node, kind) => (node.$ref ? components[kind][nameOf(node.$ref)] : node);

  function include(ref) {
    const name = nameOf(ref);
    if (!(name in schemas)) {
      // Reserved first, as some schemas refer to themselves.
      schemas[name] = {};
      schemas[name] = toJsonSchema(components.schemas[name], include);
    }
    return name;
  }

  function jsonOf(message) {
    const schema = message?.content?.['application/json']?.schema;
    return schema ? toJsonSchema(schema, include) : null;
  }

  const operations = Object.entries(paths)
    .flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => ({ path, method, operation })))
    .filter(({ operation }) => ids.includes(operation.operationId))
    .map(({ path, method, operation: { operationId, parameters = [], requestBody, responses } }) => ({
      id: operationId,
      method: method.toUpperCase(),
      path,
      query: parameters.map((p) => resolve(p, 'parameters')).flatMap((p) => (p.in === 'query' ? [p.name] : [])),
      body: jsonOf(requestBody),
      responses: Object.fromEntries(
        Object.entries(responses)
          .filter(([status]) => status < 400)
          .map(([status, response]) => [status, jsonOf(resolve(response, 'responses'))]),
      ),
    }));
  return { operations, schemas };
}

/** OpenAPI 3.0 differs from JSON Schema in `nullable`, and has keywords that only document. */
function toJsonSchema(node, include) {
  if (node.$ref) return { $ref: include(node.$ref) };
  const convert = (child) => toJsonSchema(child, include);
  const schema = {};
  for (const [keyword, value] of Object.entries(node)) {
    if (['nullable', 'description', 'title', 'example', 'examples', 'discriminator'].includes(keyword)) continue;
    if (['oneOf', 'anyOf', 'allOf'].includes(keyword)) schema[keyword] = value.map(convert);
    else if (['items', 'additionalProperties'].includes(keyword) && typeof value === 'object') {
      schema[keyword] = convert(value);
    } else if (keyword === 'properties') {
      schema.properties = Object.fromEntries(Object.entries(value).map(([name, child]) => [name, convert(child)]));
    } else schema[keyword] = value;
  }
  return node.nullable ? { if: { type: 'null' }, else: schema } : schema;
}
