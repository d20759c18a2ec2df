import type { Config } from '../config/config.js';
import { UserError } from '../errors.js';
import type { Request } from '../loop/request.js';
import type { State } from '../loop/state.js';
import type { Agenda } from './agenda.js';
import { familyAgenda } from './family/family.js';
import { hatsAgenda } from './hats/hats.js';
import { planAgenda } from './plan/plan.js';
import { proposalAgenda } from './proposal/proposal.js';
import { requestAgenda } from './request.js';
import type { AgendaName } from './slices.js';

const AGENDAS: Record<AgendaName, Agenda> = {
  request: requestAgenda,
  plan: planAgenda,
  hats: hatsAgenda,
  proposal: proposalAgenda,
  'sub-issues': familyAgenda,
};

/** What `agenda: auto` tries, in order, before it falls back on the whole request. */
const AUTOMATIC: AgendaName[] = ['plan', 'hats'];

/** Those that a maintainer's command can call for, the strongest first. */
const ON_COMMAND: AgendaName[] = ['sub-issues', 'plan', 'proposal'];

export function commandedAgenda(state: State, config: Config): AgendaName | undefined {
  return ON_COMMAND.find((name) => AGENDAS[name].takesOver?.(state, config));
}

export function agendaOf(state: State): Agenda {
  return AGENDAS[state.agenda];
}

export function chooseAgenda(request: Request, config: Config): AgendaName {
  const lackOf = (name: AgendaName) => AGENDAS[name].lacks?.(request, config);
  if (config.agenda === 'auto') return AUTOMATIC.find((name) => lackOf(name) === undefined) ?? 'request';

  const lack = lackOf(config.agenda);
  if (lack !== undefined) throw new UserError(`agenda is "${config.agenda}", but ${lack}`);
  return config.agenda;
}

/** Clears every agenda's slice, since one that is not in use may be chosen again. */
export function withSlicesCleared(state: State): State {
  return Object.values(AGENDAS).reduce((cleared, agenda) => agenda.clear?.(cleared) ?? cleared, state);
}
