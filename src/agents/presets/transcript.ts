import type { Activity } from '../../loop/ports/log.js';
import type { Usage } from '../../loop/spend/spend.js';
import { activity, fileActivity, shellActivity } from '../text/activity.js';
import { MAX_ANSWER_CHARS } from '../text/limits.js';
import type { ModelError, Report } from './preset.js';

/** Follows one run of a preset's program. */
export class PresetTranscript {
  /** The model's last message. What a tool printed is never part of it, so a file cannot supply the answer. */
  text = '';
  hasReply = false;
  /** Undefined if there was none, or if the model spoke after it. */
  error: ModelError | undefined;
  /** Whether `text` came in fragments, and more may follow. */
  isMessageOpen = false;
  private tokens = 0;
  private costUsd = 0;

  add(report: Report): void {
    const opening = this.isMessageOpen ? this.text : '';
    this.isMessageOpen = report.kind === 'fragment';
    switch (report.kind) {
      case 'used':
        this.tokens += report.tokens;
        this.costUsd += report.costUsd ?? 0;
        return;
      case 'error':
        // The first error is the cause. A program may follow it with a vaguer one.
        this.error ??= report;
        return;
      case 'message':
      case 'fragment':
        this.text = (opening + report.text).slice(-MAX_ANSWER_CHARS);
        this.hasReply = true;
        this.error = undefined;
        return;
      case 'tool':
        this.hasReply = true;
    }
  }

  /** A program gives a cost of 0 for a model whose price it does not know. */
  get usage(): Usage {
    return { costUsd: this.costUsd || 'unpriced', tokens: this.tokens };
  }
}

export function activitiesIn(report: Report): Activity[] {
  switch (report.kind) {
    case 'message':
    case 'fragment':
      return [activity('think', report.text)];
    case 'tool': {
      const { command, file_path, filePath, path = file_path ?? filePath } = report.input;
      const onFile = typeof path === 'string' && fileActivity(report.name, path);
      if (onFile) return [onFile];
      const [subject = ''] = Object.values(report.input).filter((value) => typeof value === 'string');
      return [typeof command === 'string' ? shellActivity(command) : activity('tool', `${report.name} ${subject}`)];
    }
    case 'error':
      return [activity('FAIL', report.message)];
    case 'used':
      return [];
  }
}
