/** `ralph tools task`: a list of work that hats pass to each other. Closing a task is no claim that a gate reads. */
import { Option, type Command } from 'commander';
import { isUnfinished, TASK_STATUSES, type Task } from '../../agenda/hats/notes.js';
import { UserError } from '../../errors.js';
import { taskLine } from '../../prompts/hat-notes.js';
import { letters } from '../../text/near-miss.js';
import {
  commaList,
  formatOption,
  formatted,
  isWithinDays,
  newId,
  wholeNumber,
  type Formatted,
  type ToolCall,
} from './command.js';

interface TaskOptions extends Formatted {
  priority: number;
  description?: string;
  blockedBy?: string[];
  key?: string;
}

interface ListOptions extends Formatted {
  status?: string;
  days?: number;
  limit?: number;
  all?: boolean;
}

const MOVES = [
  { name: 'start', status: 'in_progress', said: 'Started' },
  { name: 'close', status: 'closed', said: 'Closed' },
  { name: 'fail', status: 'failed', said: 'Failed' },
  { name: 'reopen', status: 'open', said: 'Reopened' },
] as const;

export function addTaskCommands(parent: Command, call: ToolCall): void {
  const command = (usage: string) => parent.command(usage).addOption(formatOption());
  const creating = (usage: string) =>
    command(usage)
      .addOption(new Option('-p, --priority <number>', '1 (first) to 5').argParser(wholeNumber).default(3))
      .option('-d, --description <text>')
      .option('--blocked-by <ids>', 'separated by commas', commaList);

  creating('add <title>').action((title: string, options: TaskOptions) => ensure(title, options, call));
  creating('ensure <title>')
    .requiredOption('--key <key>', 'the task that has this key is updated, and no second one is made')
    .action((title: string, options: TaskOptions) => ensure(title, options, call));
  command('list')
    .option('-s, --status <status>', TASK_STATUSES.join(', '))
    .option('-d, --days <number>', 'made or finished in so many days', wholeNumber)
    .option('-l, --limit <number>', 'at most so many', wholeNumber)
    .option('-a, --all', 'also the closed and failed ones')
    .action((options: ListOptions) => printTasks(listed(options, call), options, 'No tasks found', call));
  command('ready')
    .option('-a, --all')
    .action((options: Formatted) => printTasks(ready(call.notes.tasks), options, 'No ready tasks', call));
  command('show <id>').action((id: string, options: Formatted) => {
    const task = find(id, call);
    call.print(formatted(task, options, [taskLine(task), task.description ?? ''].join('\n')));
  });
  for (const move of MOVES) parent.command(`${move.name} <id>`).action((id: string) => moveTask(id, move, call));
}

function ensure(title: string, options: TaskOptions, { notes, now, print }: ToolCall): void {
  const { key, description, blockedBy = [] } = options;
  const priority = Math.min(5, Math.max(1, options.priority));
  const earlier = key === undefined ? undefined : notes.tasks.find((each) => each.key === key);
  const id = newId('task', now, notes.tasks);
  const task = earlier ?? { id, title, key, status: 'open', priority, blocked_by: [], created: now.toISOString() };
  if (!earlier) notes.tasks.push(task);

  task.title = title;
  task.priority = priority;
  task.description = description ?? task.description;
  if (blockedBy.length > 0) task.blocked_by = blockedBy;
  const verb = key === undefined ? 'Created' : earlier ? 'Reused' : 'Ensured';
  print(formatted(task, options, `${verb} task ${task.id}`));
}

function listed({ status, days, limit, all }: ListOptions, { notes, now }: ToolCall): Task[] {
  const wanted = TASK_STATUSES.find((each) => letters(each) === letters(status ?? ''));
  if (status !== undefined && !wanted) throw new UserError(`--status must be one of ${TASK_STATUSES.join(', ')}.`);
  const tasks = notes.tasks
    .filter((task) => (wanted ? task.status === wanted : all === true || isUnfinished(task)))
    .filter(({ created, closed }) => isWithinDays(closed ?? created, days, now));
  return inOrder(tasks).slice(0, limit);
}

function ready(tasks: Task[]): Task[] {
  const closed = new Set(tasks.filter(({ status }) => status === 'closed').map(({ id }) => id));
  return inOrder(tasks.filter((task) => task.status === 'open' && task.blocked_by.every((id) => closed.has(id))));
}

function inOrder(tasks: Task[]): Task[] {
  const rank = ({ status }: Task) => TASK_STATUSES.indexOf(status);
  return tasks.toSorted((a, b) => rank(a) - rank(b) || a.priority - b.priority);
}

function printTasks(tasks: Task[], options: Formatted, ifNone: string, { print }: ToolCall): void {
  print(formatted(tasks, options, tasks.map(taskLine).join('\n') || ifNone));
}

function moveTask(id: string, { status, said }: (typeof MOVES)[number], call: ToolCall): void {
  const task = find(id, call);
  const now = call.now.toISOString();
  task.status = status;
  task.closed = isUnfinished(task) ? undefined : now;
  if (status === 'in_progress') task.started ??= now;
  call.print(`${said} task: ${task.id} - ${task.title}`);
}

function find(id: string, { notes }: ToolCall): Task {
  const task = notes.tasks.find((each) => each.id === id);
  if (!task) throw new UserError(`There is no task ${id}. \`ralph tools task list --all\` shows the ids.`);
  return task;
}
