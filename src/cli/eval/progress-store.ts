/** What an evaluation keeps, so that the same command goes on from there. Each file is named for all that it depends on. */
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { Config } from '../../config/config.js';
import { UserError } from '../../errors.js';
import { BASE_SETTINGS } from '../../loop/check-results.js';
import { digest } from '../../loop/digest.js';
import { NO_SPEND, Spend } from '../../loop/spend/spend.js';
import type { HostEnvironment } from '../../process/launcher.js';
import { Rejection, Result, Validation, type Candidate, type Instance } from './instance.js';

/** Settings that change no result, or that follow from the base's latest commit, which may move between two runs. */
const NOT_MEASURED = ['log_level', 'consul_key', 'fresh', 'base_branch', 'config_file', 'detected'];
/** The agents' programs take their model, or its provider, from such variables. */
const CHOOSES_MODEL = /(^|_)(MODEL|BASE_URL)(_|$)|^CLAUDE_CODE_USE_/;

const Verdict = z.union([Validation, Rejection]);

export class ProgressStore {
  /** Holds the results, logs and spend under these settings. */
  readonly folder: string;
  /** Shared by all settings that run the checks in the same way, so two models get the same instances. */
  private readonly validations: string;

  constructor(root: string, config: Config, env: HostEnvironment) {
    const measured = { ...config, checks: config.checksDetected ? undefined : config.checks };
    const settings = Object.entries(measured).filter(([name]) => !NOT_MEASURED.includes(name));
    const variables = Object.entries(env).filter(([name]) => CHOOSES_MODEL.test(name));
    const ofChecks = [...BASE_SETTINGS, 'checks', 'final_checks', 'allowed_hosts'] as const;
    this.folder = join(root, 'results', digest(settings.sort(), variables.sort()));
    this.validations = join(root, 'validations', digest(ofChecks.map((name) => measured[name])));
  }

  validationOf(candidate: Candidate): Validation | Rejection | undefined {
    return read(join(this.validations, `${keyOf(candidate)}.json`), Verdict);
  }

  saveValidation(candidate: Candidate, verdict: Validation | Rejection): void {
    write(join(this.validations, `${keyOf(candidate)}.json`), verdict);
  }

  forgetValidation(candidate: Candidate): void {
    rmSync(join(this.validations, `${keyOf(candidate)}.json`), { force: true });
  }

  resultOf(instance: Instance): Result | undefined {
    return read(this.fileOf(instance, 'json'), Result);
  }

  saveResult(instance: Instance, result: Result): void {
    write(this.fileOf(instance, 'json'), result);
  }

  logOf(instance: Instance): string {
    return this.fileOf(instance, 'log');
  }

  /** The spend of every attempt under these settings, including those that were cut short and done again. */
  spend(): Spend {
    return read(join(this.folder, 'spend.json'), Spend) ?? NO_SPEND;
  }

  saveSpend(spend: Spend): void {
    write(join(this.folder, 'spend.json'), spend);
  }

  forgetResults(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  private fileOf(instance: Instance, extension: string): string {
    const name = instance.id.replace(/[^\w-]+/g, '_').slice(0, 80);
    return join(this.folder, `${name}-${digest(instance.id, keyOf(instance), instance.request.text)}.${extension}`);
  }
}

function keyOf({ parent, change }: Candidate): string {
  return digest(parent, change);
}

function read<Value>(file: string, schema: z.ZodType<Value>): Value | undefined {
  if (!existsSync(file)) return undefined;
  try {
    return schema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    throw new UserError(`${file} is damaged. Delete it, or start over with --fresh.`);
  }
}

function write(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, `${JSON.stringify(value)}\n`);
}
