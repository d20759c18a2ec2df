/** GitHub's time, in whole seconds. It follows the real clock, and runs ahead only to keep actions in order. */
export function createClock() {
  let seconds = 0;

  function advance(atLeast) {
    seconds = Math.max(seconds + atLeast, Math.floor(Date.now() / 1000));
    return new Date(seconds * 1000).toISOString().replace('.000', '');
  }

  return {
    now: () => advance(0),
    /** A moment strictly later than any that was handed out before. */
    tick: () => advance(1),
  };
}
