/** `ralph tools memory`: what hats have learned, for later hats. */
import { Option, type Command } from 'commander';
import { MEMORY_TYPES, type Memory } from '../../agenda/hats/notes.js';
import { UserError } from '../../errors.js';
import { latestThatFit } from '../../prompts/blocks.js';
import { memoryLine } from '../../prompts/hat-notes.js';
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

const CHARS_PER_TOKEN = 4;
const USUAL_RESULTS = 10;

interface AddOptions extends Formatted {
  type: Memory['memory_type'];
  tags?: string[];
}

interface Filters extends Formatted {
  type?: string[];
  tags?: string[];
  recent?: number;
  last?: number;
  all?: boolean;
  budget?: number;
}

export function addMemoryCommands(parent: Command, call: ToolCall): void {
  const withTags = (usage: string, format = formatOption()) =>
    parent.command(usage).addOption(format).option('--tags <tags>', 'separated by commas', commaList);
  const filtering = (usage: string, format?: Option) =>
    withTags(usage, format).option('-t, --type <types>', MEMORY_TYPES.join(', '), commaList);
  const printAll = (memories: Memory[], options: Formatted) =>
    call.print(formatted(memories, options, memories.map(memoryLine).join('\n') || 'No memories found'));

  withTags('add <content>')
    .addOption(new Option('-t, --type <type>').choices(MEMORY_TYPES).default('pattern'))
    .action((content: string, options: AddOptions) => add(content, options, call));
  filtering('list')
    .option('--last <number>', 'only the latest so many', wholeNumber)
    .action((options: Filters) => printAll(latest(matching('', options, call), options.last), options));
  filtering('search [query]')
    .option('--all', `more than the latest ${USUAL_RESULTS}`)
    .action((query: string | undefined, options: Filters) => {
      printAll(latest(matching(query ?? '', options, call), options.all ? undefined : USUAL_RESULTS), options);
    });
  filtering('prime', formatOption('markdown'))
    .option('--budget <tokens>', 'only the latest that fit; 0 for all', wholeNumber)
    .option('--recent <days>', 'made in so many days', wholeNumber)
    .action((options: Filters) => {
      const memories = matching('', options, call);
      const fitting = latestThatFit(memories.map(memoryLine), (options.budget || Infinity) * CHARS_PER_TOKEN);
      printAll(latest(memories, fitting.length), options);
    });
  parent
    .command('show <id>')
    .addOption(formatOption())
    .action((id: string, options: Formatted) => {
      const memory = find(id, call);
      call.print(formatted(memory, options, memoryLine(memory)));
    });
  parent.command('delete <id>').action((id: string) => {
    call.notes.memories.splice(call.notes.memories.indexOf(find(id, call)), 1);
    call.print(`Memory deleted: ${id}`);
  });
  parent
    .command('init')
    .option('--force', 'delete every memory')
    .action(({ force }: { force?: boolean }) => {
      if (force) call.notes.memories = [];
      call.print('Memories are ready.');
    });
}

function add(content: string, options: AddOptions, { notes, now, print }: ToolCall): void {
  const memory = {
    id: newId('mem', now, notes.memories),
    memory_type: options.type,
    content,
    tags: options.tags ?? [],
    created: now.toISOString().slice(0, 10),
  };
  notes.memories.push(memory);
  print(formatted(memory, options, `Memory stored: ${memory.id}`));
}

function matching(query: string, { type, tags, recent }: Filters, { notes, now }: ToolCall): Memory[] {
  const lower = (text: string) => text.toLowerCase();
  return notes.memories
    .filter((memory) => [memory.content, ...memory.tags].some((text) => lower(text).includes(lower(query))))
    .filter((memory) => !type || type.includes(memory.memory_type))
    .filter((memory) => !tags || memory.tags.some((tag) => tags.map(lower).includes(lower(tag))))
    .filter((memory) => isWithinDays(memory.created, recent, now));
}

function latest(memories: Memory[], count = Infinity): Memory[] {
  return memories.slice(Math.max(0, memories.length - count));
}

function find(id: string, { notes }: ToolCall): Memory {
  const memory = notes.memories.find((each) => each.id === id);
  if (!memory) throw new UserError(`There is no memory ${id}. \`ralph tools memory list\` shows the ids.`);
  return memory;
}
