/** Which of the user's files each tree gets for its HOME, and how. It is decided before any child has run. */
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative } from 'node:path';
import { MIN_SECRET_LENGTH } from '../../text/sanitiser.js';
import { originalAt, type Original } from '../files/copy.js';
import type { Environment, SandboxName } from '../launcher.js';
import { isFolder, isInside, realPath } from '../paths.js';
import { privatePaths, SHARED_TEMP } from '../sandboxes/private-paths.js';
import type { SandboxContext } from '../sandboxes/sandbox.js';
import { addToPlan, takeFromBudget, planCopy, type FolderPlan, type Size } from './copy-plan.js';
import { credentialFiles, privateInTemp, runnersFiles } from './credential-files.js';
import { jobsPnpmStore, packageCaches, TOOLCHAINS, usualPnpmStore } from './package-caches.js';
import { SETTINGS_FILES, withoutCredentials } from './settings-files.js';

export interface PlanOptions {
  context: SandboxContext;
  host: 'action' | 'terminal';
  sandbox: SandboxName;
  /** The variables that children get. */
  env: Environment;
  secrets: string[];
  author: { name: string; email: string };
}

/** One of the user's folders, of which each tree gets a copy. */
export interface Area {
  /** The copy's name in a tree's own folder. */
  name: string;
  path: string;
  folder: FolderPlan;
}

export interface HomePlan {
  home: Area;
  /** The runner's temporary folder, and folders in /tmp that a variable names. */
  others: Area[];
  /** The sandbox shows each copy at the path of its original, so paths that earlier steps wrote down stay right. */
  isInPlace: boolean;
  /** What children see as it is, read-only in a sandbox. */
  uncopied: string[];
  credentials: string[];
  /** The runner's own files, and Ralph's. */
  ofRunner: string[];
  /** Package caches, by their area and their path in it. */
  caches: { area: Area; path: string }[];
  /** Where the job's own pnpm store is, if children can use that path. pnpm refuses to change packages from another. */
  jobsPnpmStore?: string;
}

const GIGABYTE = 1024 ** 3;
const SHARED_BY_TOOLS = ['.cache', '.config', '.local/share', '.local/state'];

const emptyFolder = (): FolderPlan => ({ entries: new Map() });
const existing = (paths: (string | undefined)[]) =>
  paths.flatMap((path) => (path && isAbsolute(path) && realPath(path)) || []);

export function planHome(options: PlanOptions): HomePlan {
  const { context, host, sandbox } = options;
  const home: Area = { name: 'home', path: realPath(context.realHome) ?? context.realHome, folder: emptyFolder() };
  const credentials = existing(privatePaths(context));
  const plan: HomePlan = { home, others: [], isInPlace: false, uncopied: [], credentials, ofRunner: [], caches: [] };
  if (host === 'terminal' && sandbox === 'none') return withLinksOnly(plan);

  const isOrdinary = isFolder(home.path) && !isInside(home.path, context.checkout) && !isInside('/tmp', home.path);
  // A container brings its own tools, and a person's HOME holds far more than one project needs.
  if (host === 'action' && sandbox !== 'container' && isOrdinary) addJobsFiles(plan, options);
  addCaches(plan, options);
  addSettings(plan, options);
  addPnpmStore(plan, options);
  return plan;
}

export function areaOf({ home, others, uncopied }: HomePlan, path: string): Area | undefined {
  const [area] = [home, ...others]
    .filter((each) => isInside(path, each.path))
    .sort((a, b) => b.path.length - a.path.length);
  return area && uncopied.some((each) => isInside(each, area.path) && isInside(path, each)) ? undefined : area;
}

/** With no sandbox at a terminal, agents have the user's HOME. The gates get links to what was there before them. */
function withLinksOnly(plan: HomePlan): HomePlan {
  const { path } = plan.home;
  const opened = SHARED_BY_TOOLS.map((name) => join(path, name));
  const { folder } = planCopy(path, {
    leftOut: [],
    opened,
    uncopied: [],
    budget: { bytes: 0, files: 0 },
    isInPlace: false,
  });
  return { ...plan, home: { ...plan.home, folder }, credentials: [] };
}

/** Adds whatever the job's earlier steps put in place, apart from credentials and the runner's own files. */
function addJobsFiles(plan: HomePlan, options: PlanOptions): void {
  const { context, sandbox, env } = options;
  const { RUNNER_TEMP, RUNNER_TOOL_CACHE, GITHUB_EVENT_PATH } = context.hostEnv;
  const [temp] = existing([RUNNER_TEMP]);
  const neverCopied = existing([context.checkout, RUNNER_TOOL_CACHE, temp, ...context.hidden]);

  plan.isInPlace = sandbox === 'bubblewrap';
  if (plan.isInPlace) addTemporaryAreas(plan, options, temp, neverCopied);

  const givenOtherwise = [...cachesOf(plan, options), ...settingsOf(plan, env), ...writablePaths(context)];
  plan.ofRunner = [...(temp ? runnersFiles(temp) : []), ...existing([GITHUB_EVENT_PATH, ...context.hidden])];
  const skipped = new Set([...givenOtherwise, ...plan.ofRunner, ...neverCopied, ...plan.credentials]);
  plan.credentials.push(...findCredentials(plan, options, temp, skipped));

  const rules = {
    leftOut: [...givenOtherwise, ...plan.ofRunner, ...plan.credentials, ...privatePaths(context), ...existing([temp])],
    opened: [...SHARED_BY_TOOLS.map((name) => join(plan.home.path, name)), ...givenOtherwise],
    uncopied: neverCopied,
    budget: { bytes: 3 * GIGABYTE, files: 100_000 },
    mayBeLarge: (path: string) => isToolsState(path, plan.home.path, existing(env.PATH?.split(delimiter) ?? [])),
    isInPlace: plan.isInPlace,
  };
  for (const area of [plan.home, ...plan.others]) {
    const { folder, uncopied } = planCopy(area.path, rules);
    area.folder = folder;
    plan.uncopied.push(...uncopied);
  }
}

/** Makes an area of the runner's temporary folder, and of each folder in /tmp that a variable names. */
function addTemporaryAreas(
  plan: HomePlan,
  options: PlanOptions,
  temp: string | undefined,
  neverCopied: string[],
): void {
  const { context } = options;
  const named = namedInSharedTemp(
    options,
    existing([plan.home.path, temp, context.checkout, ...writablePaths(context)]),
  );
  const isCopied = (path: string) => isFolder(path) && !neverCopied.some((each) => isInside(each, path));
  const tops = [...existing([temp]).filter((path) => !isInside(plan.home.path, path)), ...named.filter(isCopied)];
  plan.others = tops.map((path, index) => ({ name: `area-${index}`, path, folder: emptyFolder() }));
  plan.uncopied.push(...named.filter((path) => !isCopied(path)));
}

/** The files in the plan's areas that hold a credential. The `skipped` paths are not searched. */
function findCredentials(
  plan: HomePlan,
  { context, env, secrets }: PlanOptions,
  temp: string | undefined,
  skipped: Set<string>,
): string[] {
  const withheld = secrets.filter((each) => each.length >= MIN_SECRET_LENGTH && !passedValues(context).includes(each));
  const namedBySecret = existing(context.withheld.map((name) => context.hostEnv[name]));
  const named = existing(Object.values(env).flatMap((value) => value.split(delimiter)));
  const areas = [plan.home, ...plan.others];
  return [
    ...areas.flatMap(({ path }) => credentialFiles(path, withheld, (each) => skipped.has(each))),
    ...(temp && plan.isInPlace ? privateInTemp(temp, [...skipped, ...named], withheld) : []),
    ...namedBySecret.filter((path) => !isFolder(path) && areaOf(plan, path)),
  ];
}

/** Tools keep what they must write in dot folders. An installed toolchain works read-only. */
function isToolsState(path: string, home: string, onPath: string[]): boolean {
  const toolchains = [
    ...onPath,
    ...Object.values(TOOLCHAINS)
      .filter((name) => name !== '.local')
      .map((name) => join(home, name)),
  ];
  return /^\.[^.]/.test(relative(home, path)) && !toolchains.some((each) => isInside(each, path));
}

/** The sandbox hides /tmp, but a variable must not name something that is not there. */
function namedInSharedTemp({ context, env }: PlanOptions, shownOtherwise: string[]): string[] {
  const variables = Object.entries(env).filter(
    ([name, value]) => isAbsolute(value) && !/^(TMPDIR|TE?MP|(OLD)?PWD)$/.test(name),
  );
  const paths = [...new Set(existing(variables.map(([, value]) => value)))].filter(
    (path) =>
      SHARED_TEMP.some((folder) => path !== folder && isInside(path, folder)) &&
      ![...shownOtherwise, ...existing(privatePaths(context))].some((each) => isInside(path, each)),
  );
  return paths.filter((path) => !paths.some((other) => other !== path && isInside(path, other)));
}

function cachesOf({ home, isInPlace }: HomePlan, { context, sandbox, env }: PlanOptions): string[] {
  const keepsVariables = isInPlace || sandbox === 'none';
  const shared = [
    ...writablePaths(context),
    context.checkout,
    ...(sandbox === 'none' ? existing([jobsPnpmStore(env, home.path)]) : []),
  ];
  return packageCaches(keepsVariables ? env : {}, home.path).filter(
    (path) => !shared.some((each) => isInside(path, each)),
  );
}

function addCaches(plan: HomePlan, options: PlanOptions): void {
  const budget: Size = { bytes: 3 * GIGABYTE, files: 200_000 };
  for (const cache of cachesOf(plan, options)) {
    // A person's caches serve all their projects, so at a terminal a run starts its own.
    const source = options.host === 'action' ? realPath(cache) : undefined;
    const area = add(
      plan,
      cache,
      source !== undefined && takeFromBudget(source, budget) ? originalAt(source) : emptyFolder(),
    );
    if (area) plan.caches.push({ area, path: relative(area.path, cache) });
  }
}

function settingsOf({ home }: HomePlan, env: Environment): string[] {
  // actions/setup-node keeps its .npmrc in the runner's temporary folder.
  const named = existing([env.NPM_CONFIG_USERCONFIG, env.npm_config_userconfig]);
  return [...SETTINGS_FILES.map((name) => join(home.path, name)), ...named];
}

function addSettings(plan: HomePlan, { context, env, author }: PlanOptions): void {
  const writable = writablePaths(context);
  // Writing below a link would write into the folder that it leads to, which `addToPlan` refuses.
  if (!plan.isInPlace) for (const path of writable.filter(existsSync).sort().reverse()) add(plan, path, { link: path });

  for (const file of settingsOf(plan, env).filter((path) => !writable.some((each) => isInside(path, each)))) {
    const text = withoutCredentials(file, env, passedValues(context));
    if (text !== undefined) add(plan, file, { text });
    else if (existsSync(file)) plan.credentials.push(file);
  }
  // safe.directory: in a container job the checkout belongs to another user.
  const identity = `[user]\nname = ${JSON.stringify(author.name)}\nemail = ${JSON.stringify(author.email)}\n`;
  add(plan, join(plan.home.path, '.gitconfig'), { text: `${identity}[safe]\ndirectory = *\n` });
}

/** Without a `store-dir`, pnpm puts its store into the tree when HOME is another mount. */
function addPnpmStore(plan: HomePlan, { context, sandbox, env }: PlanOptions): void {
  const store = jobsPnpmStore(env, plan.home.path);
  const isReachable = plan.isInPlace ? areaOf(plan, store) !== undefined : sandbox === 'none' && existsSync(store);
  if (isReachable) plan.jobsPnpmStore = store;

  const file = join(plan.home.path, '.config/pnpm/rc');
  const own = withoutCredentials(file, env, passedValues(context)) ?? '';
  add(plan, file, { text: `store-dir=${plan.jobsPnpmStore ?? usualPnpmStore('~')}\n${own}` });
}

/** Adds the path to the area that holds it, and returns that area. Undefined if there is none. */
function add(plan: HomePlan, path: string, original: Original): Area | undefined {
  const area = areaOf(plan, path);
  if (!area || area.path === path) return undefined;
  addToPlan(area.folder, relative(area.path, path), original);
  return area;
}

function writablePaths({ writable }: SandboxContext): string[] {
  return writable.filter((path) => isAbsolute(path));
}

function passedValues({ passed, hostEnv }: SandboxContext): string[] {
  return passed.flatMap((name) => hostEnv[name] || []);
}
