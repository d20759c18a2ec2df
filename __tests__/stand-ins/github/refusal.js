/** GitHub saying no. Each service puts it into its own wire format. */
export class Refusal extends Error {
  constructor(status, message, errors) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export const notFound = (message = 'Not Found') => new Refusal(404, message);

export const invalid = (resource, message, field) =>
  new Refusal(422, 'Validation Failed', [{ resource, code: message ? 'custom' : 'invalid', field, message }]);

export function found(value, message) {
  if (!value) throw notFound(message);
  return value;
}
