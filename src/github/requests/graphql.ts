/** GraphQL answers for what it can, and lists errors for the rest. Octokit throws the two together. */
import type { Octokit } from '@octokit/rest';
import { z } from 'zod';

const FieldError = z.object({ type: z.string().optional(), path: z.array(z.unknown()).default([]) });
export type FieldError = z.infer<typeof FieldError>;

export interface PartialAnswer {
  data: unknown;
  errors: FieldError[];
}

const ThrownAnswer = z.object({ data: z.looseObject({}), errors: z.array(FieldError) });

/** Gives an answer that has errors too, unless `isUsable` refuses it. Octokit's error is then thrown as it is. */
export async function queryAllowingErrors(
  api: Octokit,
  query: string,
  variables: Record<string, unknown>,
  isUsable: (answer: PartialAnswer) => boolean = () => true,
): Promise<PartialAnswer> {
  try {
    return { data: await api.graphql<unknown>(query, variables), errors: [] };
  } catch (error) {
    const answer = ThrownAnswer.safeParse(error).data;
    if (!answer || !isUsable(answer)) throw error;
    return answer;
  }
}

/** Whether GraphQL answered and listed errors, as opposed to a request that failed. */
export function isGraphQlError(error: unknown): boolean {
  return error instanceof Error && error.name === 'GraphqlResponseError';
}
