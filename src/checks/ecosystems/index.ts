import { cargo } from './cargo.js';
import { cmake } from './cmake.js';
import { deno } from './deno.js';
import { dotnet } from './dotnet.js';
import type { Ecosystem } from './ecosystem.js';
import { elixir } from './elixir.js';
import { go } from './go.js';
import { javascript } from './javascript/index.js';
import { gradle } from './jvm/gradle.js';
import { maven } from './jvm/maven.js';
import { php } from './php.js';
import { python } from './python/index.js';
import { tox } from './python/tox.js';
import { ruby } from './ruby.js';
import { swift } from './swift.js';
import { just } from './task-runners/just.js';
import { make } from './task-runners/make.js';
import { task } from './task-runners/task.js';

/** Of two that would run the same tests, the earlier counts. Task runners come last, since they defer to the others. */
export const ECOSYSTEMS: Ecosystem[] = [
  javascript,
  deno,
  cargo,
  go,
  python,
  tox,
  maven,
  gradle,
  ruby,
  php,
  dotnet,
  elixir,
  swift,
  cmake,
  make,
  just,
  task,
];
