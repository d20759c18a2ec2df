import { z } from 'zod';

/** Object ids reach git's command line, and a state may have been downloaded. */
export const ObjectId = z.string().regex(/^[0-9a-f]{40,64}$/);
