import picomatch from 'picomatch';

/** Matches paths at any depth. */
export const anywhere = (globs: string[]) =>
  picomatch(
    globs.map((glob) => `**/${glob}`),
    { dot: true },
  );
