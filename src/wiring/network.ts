/** Connects the network filter to the state, which holds the hosts that the preflight reached and those blocked. */
import { baseOf } from '../loop/check-results.js';
import type { Event } from '../loop/events.js';
import { withBlockedHosts } from '../loop/state/confinement.js';
import type { State } from '../loop/state.js';
import type { NetworkOptions } from '../process/network/closed-network.js';
import { allowedHostsLine } from '../report/remarks/confinement.js';
import { createSanitiser } from '../text/sanitiser.js';
import type { CommandHost } from './host.js';
import { ownFile } from './own-files.js';

export const relayScript = () => ownFile('relay.js');

export function networkFor(
  { config, log }: CommandHost,
  secrets: string[],
  currentState: () => State,
  record: (event: Event) => void,
): NetworkOptions {
  let printed: string | undefined;
  return {
    relayScript: relayScript(),

    learnedHosts() {
      const state = currentState();
      const learned = (state.head && baseOf({ state, config, head: state.head })?.hosts) ?? [];
      const line = allowedHostsLine(config.allowed_hosts ?? [], learned);
      if (line !== printed) log.say('ralph', line);
      printed = line;
      return learned;
    },

    onBlocked(hosts) {
      // A secret that an agent puts into a host's name arrives in lower case.
      const sanitiser = createSanitiser(secrets.map((secret) => secret.toLowerCase()));
      const before = currentState().confinement;
      const confinement = withBlockedHosts(
        before,
        hosts.map((host) => sanitiser.redact(host)),
      );
      const newlyBlocked = confinement.blockedHosts.slice(before?.blockedHosts.length);
      if (newlyBlocked.length > 0) {
        log.warn(`Blocked, since allowed_hosts does not cover it: ${newlyBlocked.join(', ')}`);
      }
      record({ type: 'confinement-changed', confinement });
    },
  };
}
